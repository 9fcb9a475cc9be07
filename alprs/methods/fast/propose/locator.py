"""Rows whose characters are too small or too blurred to be blobs, found by the plate's look.

A regression on the gradient histograms of a patch says whether a plate's text is near its middle,
and where. The patch is moved there and asked again, as in cascaded pose regression (Dollár,
Welinder and Perona 2010).
"""

import math
from collections.abc import Sequence
from operator import mul
from typing import NamedTuple

import cv2
import numpy as np

from alprs.core.arrays import Floats
from alprs.core.results import Box
from alprs.methods.fast.classify.quadratic import Quadratic
from alprs.methods.fast.classify.softmax import softmax
from alprs.methods.fast.describe.gradients import describe_pictures
from alprs.methods.fast.describe.kernels import CELL, CHANNELS
from alprs.methods.fast.propose.bands import Band, find_bands
from alprs.methods.fast.propose.pyramid import Pyramid
from alprs.methods.fast.propose.rows import Proposal, measure_pyramid
from alprs.methods.fast.straighten.strip import StripScale, cut_patches

PATCH = StripScale(pitch=40, character_height=8, height=24)
"""A patch is cut like a row whose one character is the whole text."""
PATCH_SIZE = 2 * PATCH.pitch * PATCH.height // CELL**2 * CHANNELS
_TEXT = Box(20, 8, PATCH.pitch, PATCH.character_height)
KINDS = 3
"""The first outputs: dark text, light text, and none."""
POSE_SPREADS = 0.12, 0.35, 0.2, 0.25, 0.6, 0.2
"""The other outputs come in these units: u and v of the text's middle, the logarithms of its
width and height, its slope, and the logarithm of its width in pitches against USUAL_PITCHES."""
USUAL_PITCHES = 7

_LEAST_CHANCES, _STRICT_CHANCES = (0.04, 0.2, 0.45), (0.04, 0.6, 0.7)
"""To go on after each round."""
_MOST_KEPT = 8
_IN_PIXELS = "x", "y", "length", "height", "pitch"
_LARGEST_TURNED = 500_000
_KEPT_MERIT = 0.35
_WILDEST_POSE, _STEEPEST, _LEAST_PITCH = 6, 0.9, 2.8


class Patch(NamedTuple):
    """Where a text is thought to be, in pixels of the photo. It is sheared, not turned."""

    x: float
    y: float
    width: float
    rise: float
    """How much y grows over the width."""
    height: float


def band_patch(x: float, y: float, zoom: float) -> Patch:
    return Patch(x, y, PATCH.pitch * zoom, 0, PATCH.character_height * zoom)


def band_about(row: Proposal) -> Band:
    return row.x, row.y, row.height / PATCH.character_height


def describe_patches(pyramid: Pyramid, patches: Sequence[Patch]) -> Floats:
    """(patches, PATCH_SIZE)"""
    to_photo = [(width, 0, x, rise, height, y, 0, 0, 1) for x, y, width, rise, height in patches]
    pictures = cut_patches(pyramid, np.array(to_photo, np.float64).reshape(-1, 3, 3), PATCH)
    return describe_pictures(pictures, _TEXT, CELL)[1].reshape(-1, PATCH_SIZE)


def reranked(pyramid: Pyramid, rows: Sequence[Proposal], locator: Quadratic) -> list[Proposal]:
    """Rows of blobs, best first, with less merit for those that do not look to be on a plate."""
    if not rows:
        return []
    patches = [band_patch(*band_about(row)) for row in rows]
    kinds = softmax(locator.scores(describe_patches(pyramid, patches))[:, :KINDS])
    shares = _KEPT_MERIT + (1 - _KEPT_MERIT) * np.sqrt(kinds)
    weighed = [
        row._replace(merit=row.merit * by_polarity[int(row.light)])
        for row, by_polarity in zip(rows, shares.tolist(), strict=True)
    ]
    return sorted(weighed, key=lambda row: -row.merit)


def locate_rows(
    pyramid: Pyramid, bands: Sequence[Band], locator: Quadratic, *, strict: bool = False
) -> list[Proposal]:
    """Likeliest first. A row's merit is the chance that it is a plate's.

    With `strict`, only likely rows are wanted, so the others are given up sooner.
    """
    patches = [band_patch(*band) for band in bands]
    rows: list[Proposal] = []
    for least in _STRICT_CHANCES if strict else _LEAST_CHANCES:
        patches, rows = move_patches(pyramid, patches, locator, least) if patches else ([], [])
    return rows


def locate_sideways(pyramid: Pyramid, count: int, locator: Quadratic) -> list[Proposal]:
    """Rows that run down the photo, at the `count` strongest bands of its smaller levels."""
    skipped = sum(level.size > _LARGEST_TURNED for level in pyramid[:-1])
    turned = tuple(map(cv2.transpose, pyramid[skipped:]))
    rows = locate_rows(turned, find_bands(measure_pyramid(turned), count), locator, strict=True)
    zoom = 2**skipped
    return [
        row._replace(sideways=True, **{name: getattr(row, name) * zoom for name in _IN_PIXELS})
        for row in rows
    ]


def move_patches(
    pyramid: Pyramid, patches: Sequence[Patch], locator: Quadratic, least_chance: float
) -> tuple[list[Patch], list[Proposal]]:
    """One round: the likeliest patches, each moved onto its text, and those texts as rows."""
    outputs = locator.scores(describe_patches(pyramid, patches))
    kinds = softmax(outputs[:, :KINDS]).tolist()
    moved: list[Patch] = []
    rows: list[Proposal] = []
    for index in sorted(range(len(kinds)), key=lambda index: kinds[index][-1])[:_MOST_KEPT]:
        dark, light, _ = kinds[index]
        if dark + light < least_chance:
            break
        # A polynomial runs wild on a patch unlike any that it was fitted on.
        if max(map(abs, pose := outputs[index, KINDS:].tolist())) < _WILDEST_POSE:
            *move, pitches = map(mul, pose, POSE_SPREADS, strict=True)
            patch = moved_patch(patches[index], *move)
            row = _proposal(patch, pitches, dark, light)
            if _is_possible(row) and not any(_same_text(row, other) for other in rows):
                moved.append(patch)
                rows.append(row)
    return moved, rows


def _is_possible(row: Proposal) -> bool:
    return abs(row.slope) < _STEEPEST and row.pitch > max(_LEAST_PITCH, row.height / 5)


def _same_text(a: Proposal, b: Proposal) -> bool:
    near = abs(a.x - b.x) + abs(a.length - b.length) < a.length / 4
    return near and abs(a.y - b.y) + abs(a.height - b.height) < a.height / 2


def moved_patch(patch: Patch, u: float, v: float, wide: float, high: float, slope: float) -> Patch:
    x, y, width, rise, height = patch
    wider, higher = math.exp(wide), math.exp(high)
    middle = x + u * width, y + u * rise + v * height
    return Patch(*middle, wider * width, wider * (rise + slope * height), higher * height)


def _proposal(patch: Patch, pitches: float, dark: float, light: float) -> Proposal:
    x, y, width, rise, height = patch
    pitch = width / (USUAL_PITCHES * math.exp(pitches))
    return Proposal(x, y, width - pitch, rise / width, height, pitch, light > dark, 0, dark + light)
