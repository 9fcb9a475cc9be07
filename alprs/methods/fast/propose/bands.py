"""Bands of upright strokes with calm above and below, as a plate's text is from afar."""

import math
from collections.abc import Sequence

import numpy as np

from alprs.core.arrays import Floats
from alprs.core.jit import kernel
from alprs.core.simd import LANES, above, load, lowest_bit, store
from alprs.methods.fast.propose.activity import BORDER, BRIGHTNESS, TILE, Activity

type Band = Sequence[float]
"""x, y, and the pixels of the photo per pixel of the level at which it stands out."""

_DARK_FLOOR = 160
_ROW_ABOVE = 0.15
"""Its share in a tile's strokes, and that of the row below."""
_SURROUND, _SURROUND_WEIGHT = 2, 0.8
"""The rows of tiles that should be calm lie so far off."""
_FAINTEST = 0.012


def find_bands(activity: Sequence[Activity], count: int) -> list[Band]:
    """The strongest of all levels."""
    table, found = np.empty((sum(busy.maps[0].size for busy in activity), 4), np.float32), 0
    for level, busy in enumerate(activity):
        scratch = np.zeros((3, *busy.maps.shape[1:]), np.float32)
        found = _add_peaks(busy.maps, 2.0**level, scratch, table, found)
    bands: list[Band] = table[(-table[:found, 3]).argsort()[:count], :3].tolist()
    return bands


@kernel
def _add_peaks(maps: Floats, zoom: float, scratch: Floats, table: Floats, count: int) -> int:
    """Write each band and its strength after the first `count` of the table, and count on."""
    _, rows, stride = maps.shape
    size, first, end = rows * stride, BORDER * stride, (rows - BORDER) * stride
    strokes, bands = size, 2 * size
    for x in range(first - stride, end + stride, LANES):
        lit = load(maps, BRIGHTNESS * size + x, LANES) + _DARK_FLOOR
        store(scratch, x, math.sqrt(load(maps, x, LANES) / lit))
    for x in range(first - stride, end + stride, LANES):
        # Text has strokes in every tile, and an edge in one: each counts as its weakest neighbour.
        left, right = load(scratch, x - 1, LANES), load(scratch, x + 1, LANES)
        own = load(scratch, x, LANES)
        total = min(min(load(scratch, x - 2, LANES), left), own) + min(min(left, own), right)
        store(scratch, bands + x, (total + min(min(own, right), load(scratch, x + 2, LANES))) / 3)
    for x in range(first, end, LANES):
        own = load(scratch, bands + x, LANES)
        beside = load(scratch, bands + x - stride, LANES) + load(scratch, bands + x + stride, LANES)
        store(scratch, strokes + x, own + _ROW_ABOVE * (beside - 2 * own))
    store(scratch, strokes + end, load(scratch, strokes, LANES))  # zeros, beyond the last row
    for x in range(first - stride, end + stride, LANES):
        at, far = strokes + x, _SURROUND * stride
        around = max(load(scratch, at - far, LANES), load(scratch, at + far, LANES))
        store(scratch, bands + x, load(scratch, at, LANES) - _SURROUND_WEIGHT * around)
    for x in range(first, end, LANES):
        most = own = load(scratch, bands + x, LANES)
        for neighbour in range(15):
            offset = (neighbour // 5 - 1) * stride + neighbour % 5 - 2
            most = max(most, load(scratch, bands + x + offset, LANES))
        # A tile at the edge equals its mirror image, but for rounding.
        peaks = above(own, max(most * (1 - 1e-6), _FAINTEST))
        while peaks:
            row, column = divmod(x + lowest_bit(peaks), stride)
            peaks &= peaks - np.uint64(1)
            table[count, 0] = (column - BORDER + 0.5) * TILE * zoom
            table[count, 1] = (row - BORDER + 0.5) * TILE * zoom
            table[count, 2], table[count, 3] = zoom, scratch[2, row, column]
            count += BORDER <= column < stride - BORDER
    return count
