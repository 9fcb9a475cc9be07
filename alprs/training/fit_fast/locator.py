"""Fitting the locator to patches of rendered plates and of their look-alikes."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from alprs.core.arrays import Floats, Ints, Pixels
from alprs.methods.fast.classify.quadratic import Quadratic
from alprs.methods.fast.propose.bands import find_bands
from alprs.methods.fast.propose.locator import (
    KINDS,
    PATCH,
    POSE_SPREADS,
    USUAL_PITCHES,
    Patch,
    band_patch,
    describe_patches,
    move_patches,
    moved_patch,
)
from alprs.methods.fast.propose.pyramid import Pyramid, build_pyramid
from alprs.methods.fast.propose.rows import measure_pyramid
from alprs.training.fit_fast.regression import cross_entropy_gradient, fit_quadratic
from alprs.training.fit_fast.shots import Shot, TrueRow

_AXES = 192
_NONE = KINDS - 1
_NEAR, _FAR = np.array([0.45, 1.1, 0.65]), np.array([0.7, 1.9, 1.05])
"""u, v and the logarithm of the width: within the first a patch is on a text, and beyond the
second it is not."""


class Patches(NamedTuple):
    values: Floats
    kinds: Ints
    poses: Floats


def plate_patches(shot: Shot, draft: Quadratic | None, rng: Generator) -> Patches:
    """Patches as bands and blobs give them, and as the first rounds leave them."""
    row = shot.rows[-1]
    text = _text_patch(row)
    patches = _band_patches(shot.pyramid, 4, draft)
    x, y, width, _, height = text
    by_width = 2.0 ** max(round(np.log2(width / PATCH.pitch) + rng.normal(0, 0.25)), 0)
    for zoom in (by_width, height / PATCH.character_height * rng.uniform(0.85, 1.2)):
        patches.append(band_patch(x + zoom * rng.normal(0, 6), y + zoom * rng.normal(0, 3), zoom))
    for error in (0.25, 0.6):
        u, v, wide, high, slope, _ = rng.normal(0, np.multiply(error, POSE_SPREADS))
        patches.append(moved_patch(text, u, v, wide, high, slope / np.exp(wide)))
    poses = np.array([_pose(patch, text, row) for patch in patches])
    near, far = (
        (np.abs(poses[:, :3]) < _NEAR).all(axis=1),
        (np.abs(poses[:, :3]) > _FAR).any(axis=1),
    )
    kept = near | far
    values = describe_patches(shot.pyramid, patches).astype(np.float16)
    kinds = np.where(near, int(row.frame.light), _NONE)
    return Patches(values[kept], kinds[kept], (poses / POSE_SPREADS)[kept])


def empty_patches(pixels: Pixels, draft: Quadratic | None) -> Patches:
    pyramid = build_pyramid(pixels)
    values = describe_patches(pyramid, _band_patches(pyramid, 8, draft)).astype(np.float16)
    return Patches(values, np.full(len(values), _NONE), np.zeros((len(values), len(POSE_SPREADS))))


def _band_patches(pyramid: Pyramid, count: int, draft: Quadratic | None) -> list[Patch]:
    """With a `draft` of the locator, also the places to which that moves them."""
    patches = [band_patch(*band) for band in find_bands(measure_pyramid(pyramid), count)]
    moved = patches
    for _ in range(2 if draft else 0):
        moved = move_patches(pyramid, moved, draft, 0.003)[0][:2] if draft else []
        patches = patches + moved
    return patches


def _text_patch(row: TrueRow) -> Patch:
    """The patch that fits the row exactly."""
    middle, span = row.frame.span / 2, row.frame.span
    points = [(-0.5, 0), (span + 0.5, 0), (middle, -0.5), (middle, 0.5)]
    left, right, top, bottom = row.frame.project(points)
    (width, rise), (lean, drop), (x, y) = right - left, bottom - top, (left + right) / 2
    return Patch(x, y, width, rise, drop - lean * rise / width)


def _pose(patch: Patch, text: Patch, row: TrueRow) -> tuple[float, ...]:
    """The move that takes the patch to the text, and the text's width in pitches."""
    u, wider = (text.x - patch.x) / patch.width, text.width / patch.width
    v, slope = text.y - patch.y - u * patch.rise, text.rise / wider - patch.rise
    pitches = (row.frame.span + 1) / USUAL_PITCHES
    higher = text.height / patch.height
    return u, v / patch.height, np.log(wider), np.log(higher), slope / patch.height, np.log(pitches)


def fit_locator(parts: Iterable[Patches], epochs: int, rng: Generator) -> Quadratic:
    values, kinds, poses = map(np.concatenate, zip(*parts, strict=True))

    def gradient(outputs: Floats, batch: Ints) -> Floats:
        """Of the cross-entropy of the kind and, on a text, of Huber's loss of the pose."""
        errors = np.empty_like(outputs)
        errors[:, :KINDS] = cross_entropy_gradient(outputs[:, :KINDS], kinds[batch])
        off = np.clip(outputs[:, KINDS:] - poses[batch], -0.3, 0.3)
        errors[:, KINDS:] = off * (kinds[batch, None] != _NONE)
        return errors

    return fit_quadratic(values, gradient, KINDS + len(POSE_SPREADS), _AXES, epochs, rng)
