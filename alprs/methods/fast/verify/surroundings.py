"""What lies around a reading. A plate's paper ends near its text; a sign's goes on."""

import math
from statistics import fmean
from typing import NamedTuple

import numpy as np

from alprs.core.arrays import Floats, Ints, Pixels
from alprs.core.jit import kernel, subkernel
from alprs.core.results import Point
from alprs.core.simd import filled, store
from alprs.methods.fast.decode.reading import Reading
from alprs.methods.fast.propose.pyramid import Pyramid
from alprs.methods.fast.straighten.frame import RowFrame
from alprs.methods.fast.straighten.strip import StripScale, cut_strip

_SCALE = StripScale(pitch=8, character_height=10, height=32)
_MARGIN = 3
"""Pitches beyond the centres of the outer characters."""
_TOP, _BOTTOM, _BESIDE = 11, 21, 20
"""The text's lines in the strip, and the columns to each side of it."""
_INNER = _MARGIN * _SCALE.pitch
"""The column of the first character's centre."""
_CLEAR_RIM = 0.4
"""A step in grey level, against the contrast of the characters."""
_LEVEL, _OVERLAY_ZONE = 0.012, 0.14
"""A slope, and a share of the picture's height."""
_CROP_REACH = 2.8, 1.7
"""A crop ends within so many pitches and character heights of its text."""


class Surroundings(NamedTuple):
    """Each from 0 to 1."""

    cropped: float
    """The picture holds little else, as when someone has cropped it to a plate."""
    side_rim: float
    weaker_rim: float
    stronger_rim: float
    """How clearly the paper ends: on both sides, and above and below."""
    strokes_around: float
    """Upright strokes above or below, against the text's own."""
    overlay: float
    """The text is exactly level, at the top or bottom of the picture, as a recorder writes it."""


def measure_surroundings(reading: Reading, pyramid: Pyramid) -> Surroundings:
    frame, (u, v), (height, width) = _text_frame(reading), _CROP_REACH, pyramid[0].shape
    middle = frame.span / 2
    reach = frame.points([(-u, 0), (frame.span + u, 0), (middle, -v), (middle, v)])
    outside = [not (0 <= x <= width and 0 <= y <= height) for x, y in reach]
    if all(outside[2:]) and any(outside[:2]):
        return Surroundings(1, 1, 1, 1, 0, 0)
    pixels = cut_strip(pyramid, frame, _SCALE, _MARGIN).pixels
    (lines, strokes), columns = np.zeros((2, len(pixels))), np.zeros(pixels.shape[1])
    contrast = _profile(pixels, np.empty(256, np.int32), lines, columns, strokes)
    down, across, steps = lines.tolist(), columns.tolist(), strokes.tolist()
    parts = across[2:_BESIDE], across[-_BESIDE:-2], down[:_TOP], down[_BOTTOM:]
    left, right, above, below = (math.tanh(max(part) / contrast / _CLEAR_RIM) for part in parts)
    rims = min(left, right), min(above, below), max(above, below)
    around = max(fmean(steps[:8]), fmean(steps[-8:])) / (fmean(steps[_TOP:_BOTTOM]) + 1e-3)
    return Surroundings(0, *rims, min(around, 1), _overlay(reach[0], reach[1], height))


def _text_frame(reading: Reading) -> RowFrame:
    """From the first character to the last, and as high as all the rows."""
    frame = reading.rows[-1].detected.strip.frame
    (first, last), top = reading.reach(-1), -0.5
    if len(reading.rows) > 1:
        upper = reading.rows[0].detected.strip.frame.project([(u, -0.5) for u in reading.reach(0)])
        (left, top), (right, _) = frame.unproject(upper).tolist()
        first, last = min(first, left), max(last, right)
    corners = [(first - 0.5, top), (last + 0.5, top), (last + 0.5, 0.5), (first - 0.5, 0.5)]
    return frame.through(corners, max(last - first, 1))


@kernel
def _profile(pixels: Pixels, counts: Ints, lines: Floats, columns: Floats, strokes: Floats) -> int:
    """How far each line and column is off the paper's grey level, and each line's strokes.

    A rim runs all the way, where other text has paper between its strokes and above them, so a
    line or a column counts by one of its pixels that are nearest to paper. Returns the contrast.
    """
    height, width = pixels.shape
    text, area = (_TOP, _BOTTOM, _BESIDE, width - _BESIDE), (_BOTTOM - _TOP) * (width - 2 * _BESIDE)
    ink = _ranked(pixels, text, 0, area // 8, counts)
    paper = _ranked(pixels, text, 0, area * 11 // 12, counts)
    left, right = _INNER, width - _INNER
    for y in range(height):
        lines[y] = _ranked(pixels, (y, y + 1, left, right), paper, (right - left) // 5, counts)
        for x in range(_BESIDE, width - _BESIDE - 1):
            strokes[y] += abs(np.int32(pixels[y, x + 1]) - np.int32(pixels[y, x]))
    for x in range(width):
        if not _BESIDE <= x < width - _BESIDE:
            columns[x] = _ranked(pixels, (_TOP - 2, _BOTTOM + 2, x, x + 1), paper, 2, counts)
    return max(paper - ink, 1)


@subkernel
def _ranked(
    pixels: Pixels, area: tuple[int, int, int, int], origin: int, rank: int, counts: Ints
) -> int:
    """Of the area's grey levels, sorted by their distance from `origin`: this rank's distance."""
    top, bottom, left, right = area
    store(counts, 0, filled(np.int32(0), 256))
    for y in range(top, bottom):
        for x in range(left, right):
            counts[np.uint8(abs(np.int64(pixels[y, x]) - origin))] += 1
    for distance in range(256):
        rank -= counts[distance]
        if rank < 0:
            return distance
    return 255


def _overlay(left: Point, right: Point, height: int) -> float:
    """The points lie beyond the two ends of the text."""
    slope = (right[1] - left[1]) / (abs(right[0] - left[0]) + 1e-9)
    at_edge = abs((left[1] + right[1]) / 2 / height - 0.5) > 0.5 - _OVERLAY_ZONE
    return math.exp(-min((slope / _LEVEL) ** 2, 50)) if at_edge else 0
