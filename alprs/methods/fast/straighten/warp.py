"""A bilinear warp that can follow a bend, and that takes its pixels from a level of their size."""

import math

import numpy as np

from alprs.core.arrays import Floats, Ints, Pixels
from alprs.core.jit import kernel, subkernel
from alprs.core.simd import LANES, as_integers, load, store
from alprs.methods.fast.propose.pyramid import Pyramid

_ACROSS_SLACK, _DOWN_SLACK = 1.3, 1.6
"""A pyramid level serves while a pixel of the strip spans up to 2 / slack of its pixels."""
_LEVELS = 10
"""Enough for the largest photo. A tuple of another length would be compiled for again."""
_COUNTING = np.arange(LANES, dtype=np.float32)

type Row = tuple[float, float, float, bool]
"""u at the left edge, and the frame's `span`, `bend` and `light`."""


def warp(
    pyramid: Pyramid, to_photo: Floats, pitch: int, character_height: int, row: Row, strips: Pixels
) -> None:
    """Fill each strip by its homography. Beyond the photo, its edge repeats."""
    levels = pyramid[:_LEVELS] + pyramid[-1:] * (_LEVELS - len(pyramid))
    scratch = np.empty((4, strips.shape[1] * strips.shape[2] + LANES), np.int32)
    last = min(len(pyramid), _LEVELS) - 1
    _warp(levels, last, to_photo, 1 / pitch, 1 / character_height, row, scratch, strips)


@kernel
def _warp(
    levels: Pyramid,
    last_level: int,
    to_photo: Floats,
    du: float,
    dv: float,
    row: Row,
    scratch: Ints,
    strips: Pixels,
) -> None:
    """Only the fetching of the four pixels around each place cannot be done in vectors."""
    f = np.float32
    (start, span, bend, light), (_, lines, length), room = row, strips.shape, scratch.shape[1]
    corners, mask = scratch[3].view(np.uint8), np.uint8(255 * light)
    for index in range(len(strips)):
        own = to_photo[index]
        level, shrink = 0, _shrink(own, span / 2, du, dv)
        while level < last_level and shrink > 2 << level:
            level += 1
        source, zoom = levels[level], 1 / (1 << level)
        height, width = source.shape
        a, b, c = f(own[0, 0] * zoom), f(own[0, 1] * zoom), f(own[0, 2] * zoom)
        d, e, g = f(own[1, 0] * zoom), f(own[1, 1] * zoom), f(own[1, 2] * zoom)
        # In 256ths of a pixel, and short of the last pixel, so that there is always one beyond.
        last_x, last_y = 256 * (width - 1) - 1, 256 * (height - 1) - 1
        for line in range(lines):
            straight = f((line + 0.5 - lines / 2) * dv)
            for n in range(0, length, LANES):
                u = (load(_COUNTING, 0, LANES) + n) * du + (start + du / 2)
                v = u * bend * (u - span) + straight
                scale = 256 / (own[2, 0] * u + own[2, 1] * v + own[2, 2])
                # Frames count from the edges of pixels, and arrays from their centres.
                x = as_integers(min(max((a * u + b * v + c) * scale - 128, 0), 1 << 30))
                y = as_integers(min(max((d * u + e * v + g) * scale - 128, 0), 1 << 30))
                x, y, at = max(min(x, last_x), 0), max(min(y, last_y), 0), line * length + n
                store(scratch, at, (y >> 8) * width + (x >> 8))
                store(scratch, room + at, x & 255)
                store(scratch, 2 * room + at, y & 255)
        below = width if height > 1 else 0
        for n in range(lines * length):
            at = scratch[0, n]
            store(corners, 4 * n, load(source, at, 2))
            store(corners, 4 * n + 2, load(source, at + below, 2))
        target = strips[index].reshape(-1)
        for n in range(len(target)):
            four = scratch[3, n]
            across, down = f(scratch[1, n]) * f(1 / 256), f(scratch[2, n]) * f(1 / 256)
            upper, lower = f(np.int32(four & 255)), f(np.int32(four >> 16 & 255))
            upper += across * (f(np.int32(four >> 8 & 255)) - upper)
            lower += across * (f(np.int32(four >> 24 & 255)) - lower)
            target[n] = np.uint8(np.int32(upper + down * (lower - upper) + f(0.5))) ^ mask


@subkernel
def _shrink(to_photo: Floats, u: float, du: float, dv: float) -> float:
    """The photo's pixels per pixel of the strip at (u, 0), with the slack."""
    depth: float = to_photo[2, 0] * u + to_photo[2, 2]
    across = down = 0.0
    for axis in range(2):
        place = (to_photo[axis, 0] * u + to_photo[axis, 2]) / depth
        across += (to_photo[axis, 0] - to_photo[2, 0] * place) ** 2
        down += (to_photo[axis, 1] - to_photo[2, 1] * place) ** 2
    shrinks = math.sqrt(across) * du * _ACROSS_SLACK, math.sqrt(down) * dv * _DOWN_SLACK
    return min(shrinks) / abs(depth)
