"""Windows of gradient histograms with known classes, cut from rendered shots."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from alprs.core.arrays import Floats, Ints
from alprs.layouts import ALPHABET
from alprs.methods.fast.classify.quadratic import Quadratic
from alprs.methods.fast.classify.softmax import softmax
from alprs.methods.fast.describe.gradients import (
    STRIP_SCALE,
    WINDOW_SIZE,
    Histograms,
    describe_strip,
)
from alprs.methods.fast.propose.pyramid import Pyramid
from alprs.methods.fast.straighten.frame import RowFrame, row_corners
from alprs.methods.fast.straighten.strip import cut_strip
from alprs.training.fit_fast.shots import TrueRow

NO_CHARACTER = -1
_ON_CHARACTER, _OFF_CHARACTER = 0.13, 0.26
"""Pitches from a character's centre. Windows in between are neither kind of example."""
_NONE_UPSIDE_DOWN, _NONE_MIRRORED = "347ACEFGJKPRTUVY", "34679CEFGJKLNPR"
"""Characters that look like no other when flipped."""


class Jitter(NamedTuple):
    """How badly a row is framed: spreads in pitches and character heights."""

    pitch: float
    height: float
    offset: float
    slant: float
    bend: float


class Examples(NamedTuple):
    windows: Floats
    """float16, to halve the memory."""
    classes: Ints
    ends: Floats
    """(n, 4): u and v of the character's top and bottom, from where the window expects them."""


def join_examples(parts: Iterable[Examples]) -> Examples:
    """They are appended as they come. `np.concatenate` would hold gigabytes twice."""
    windows, classes, ends = bytearray(), bytearray(), bytearray()
    for part in parts:
        windows += part.windows.astype(np.float16).tobytes()
        classes += part.classes.astype(np.int64).tobytes()
        ends += part.ends.astype(np.float32).tobytes()
    return Examples(
        np.frombuffer(windows, np.float16).reshape(-1, WINDOW_SIZE),
        np.frombuffer(classes, np.int64),
        np.frombuffer(ends, np.float32).reshape(-1, 4),
    )


def row_examples(
    pyramid: Pyramid,
    row: TrueRow,
    jitter: Jitter,
    others: int,
    rng: Generator,
    detector: Quadratic | None = None,
) -> Examples:
    """One window on each character, and `others` on none: those that tempt `detector` most."""
    frame = _misframed(row.frame, jitter, rng)
    histograms = _histograms(pyramid, frame, 2.8)
    in_photo = row.frame.project(np.array([[(u, -0.5), (u, 0.5)] for u in row.centres]))
    ends = frame.unproject(in_photo)
    centres = ends[:, :, 0].mean(axis=1)
    places = histograms.nearest(centres + rng.uniform(-1, 1, len(centres)) * _ON_CHARACTER)
    ends -= [(0, -0.5), (0, 0.5)]
    ends[:, :, 0] -= histograms.centres(places)[:, None]
    xs = in_photo[:, :, 0].mean(axis=1)
    seen = (xs > 0) & (xs < pyramid[0].shape[1])
    characters = Examples(
        histograms.windows(places[seen]).astype(np.float16),
        np.array([*map(ALPHABET.index, row.text)])[seen],
        ends.reshape(-1, 4)[seen],
    )
    between = _windows_between(histograms, centres, others, detector, rng)
    return join_examples([characters, no_characters(between)])


def _windows_between(
    histograms: Histograms, centres: Floats, count: int, detector: Quadratic | None, rng: Generator
) -> Floats:
    places = np.arange(len(histograms))
    distances = np.sort(np.abs(histograms.centres(places)[:, None] - centres), axis=1)
    # Between two narrow characters there is less room.
    clear = (distances[:, 0] > _OFF_CHARACTER) | (distances[:, 0] > 0.7 * distances[:, 1])
    windows = histograms.windows(places[clear])
    if detector:
        temptation = 1.01 - softmax(detector.scores(windows))[:, -1]
    else:  # where a reader would try to put one more character
        temptation = 1 + 4 * (np.abs(distances[clear, 0] - 0.9) < 0.3)
    drawn: Floats = windows[np.argsort(rng.exponential(size=len(windows)) / temptation)[:count]]
    return drawn


def empty_examples(pyramid: Pyramid, frame: RowFrame, count: int, rng: Generator) -> Examples:
    """Windows along a frame that holds no character."""
    histograms = _histograms(pyramid, frame, 1.0)
    return no_characters(histograms.windows(rng.integers(len(histograms), size=count)))


def flipped_examples(pyramid: Pyramid, row: TrueRow, rng: Generator) -> Examples:
    """Characters upside down or in a mirror."""
    down = rng.random() < 0.6
    histograms = _histograms(pyramid, row.frame.flipped(across=True, down=down), 1.0)
    unlike = [
        character in (_NONE_UPSIDE_DOWN if down else _NONE_MIRRORED) for character in row.text
    ]
    places = histograms.nearest(row.frame.span - row.centres[unlike])
    return no_characters(histograms.windows(places))


def no_characters(windows: Floats) -> Examples:
    count = len(windows)
    return Examples(windows.astype(np.float16), np.full(count, NO_CHARACTER), np.zeros((count, 4)))


def missed_frame(frame: RowFrame, rng: Generator) -> RowFrame:
    """The row in the wrong polarity, or the small print and the rim above or below it."""
    if rng.random() < 0.6:
        return replace(frame, light=not frame.light)
    moved = frame.moved(0, frame.span, rng.choice((-1, 1)) * rng.uniform(0.55, 0.8))
    return replace(moved, light=rng.random() < 0.5)


def _histograms(pyramid: Pyramid, frame: RowFrame, margin: float) -> Histograms:
    return describe_strip(cut_strip(pyramid, frame, STRIP_SCALE, margin))


def _misframed(frame: RowFrame, jitter: Jitter, rng: Generator) -> RowFrame:
    """Most frames are nearly right, as they are after a first correction."""
    noise = np.clip(rng.standard_normal(9), -2.3, 2.3) * rng.uniform(0.35, 1.25)
    corners = np.array(row_corners(frame.span))
    corners[:, 1] *= np.exp(jitter.height * (noise[0] + 0.35 * noise[1] * np.array([-1, 1, 1, -1])))
    corners[:, 1] += jitter.offset * noise[[2, 3, 3, 2]]
    corners[:, 0] += jitter.slant * corners[:, 1] * (noise[4] + 0.3 * noise[[5, 6, 6, 5]])
    corners[:, 0] += rng.uniform(-0.1, 0.1)
    span = frame.span * float(np.exp(jitter.pitch * noise[7]))
    return frame.through(corners.tolist(), span, jitter.bend * noise[8])
