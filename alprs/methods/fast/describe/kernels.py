"""The compiled loops of `gradients.py`."""

import math

import numpy as np

from alprs.core.arrays import Floats, Ints, Pixels
from alprs.core.jit import kernel, subkernel
from alprs.core.simd import LANES, Vector, as_floats, filled, load, store, sum_of

CELL = 4
"""Pixels on a side."""
STEP = 2
"""Pixels from one window to the next."""
DIRECTIONS = 8
"""Towards lighter pixels: right, left, down, up, down-right, up-left, up-right, down-left."""
CHANNELS = DIRECTIONS + 1
"""The last is the grey level."""
COLUMNS, ROWS = 6, 8
"""The cells of a window."""

_DEPTH = ROWS * CHANNELS
_GREY_LIMIT = 1.3
"""How far from the threshold a grey level may lie, in contrasts between ink and paper."""
_GREY_OFFSET = 2
"""Keeps grey levels positive for the square root."""
_GREY_GAIN = 4
"""Gives the grey channel about the spread of the others."""
_ENERGY_FLOOR = 0.08
"""Keeps the noise of a blank window from being scaled up to full contrast."""
_IS_GREY = np.tile(np.arange(CHANNELS) == DIRECTIONS, ROWS).astype(np.float32)
_DIAGONAL = 2**0.5
_REACH = CELL // 2
"""How far a cell's sums go beyond the cell."""
_LINE = CHANNELS * LANES


def pooling_room(height: int, width: int) -> tuple[int, int]:
    """The shape of the scratch that `pool_cells` needs."""
    lines = max(height + 2, height // CELL * CHANNELS)
    return 3, max(lines * (width + 2 * LANES), (height + CELL) * _LINE)


@kernel
def pool_cells(pictures: Pixels, levels: Floats, step: int, scratch: Floats, cells: Floats) -> None:
    """Fill `cells`, (pictures, places, rows × CHANNELS)."""
    _, height, width = pictures.shape
    stride, places, depth = width + 2 * LANES, cells.shape[1], cells.shape[2]
    grey, channels, bands = scratch[0], scratch[1], scratch[2]
    for i in range(0, _REACH * _LINE, LANES):
        store(channels, i, filled(np.float32(0), LANES))
        store(channels, (height + _REACH) * _LINE + i, filled(np.float32(0), LANES))
    for index in range(len(pictures)):
        _normalise(pictures, index, levels, stride, grey)
        # A few columns at a time, so that the channels stay in the nearest cache.
        for x in range(0, width, LANES):
            for y in range(height):
                _split(grey, y * stride + x, stride, channels, (y + _REACH) * _LINE)
            for row in range(height // CELL):
                for kind in range(CHANNELS):
                    sums = _triangle(channels, row * CELL * _LINE + kind * LANES, _LINE)
                    store(bands, (row * CHANNELS + kind) * stride + _REACH + x, sums)
        for band in range(depth):
            store(bands, band * stride, filled(np.float32(0), _REACH))
            store(bands, band * stride + _REACH + width, filled(np.float32(0), _REACH))
        for band in range(depth):
            for x in range(band * stride, band * stride + width, LANES):
                store(bands, x, _triangle(bands, x, 1))
        for place in range(places):
            for band in range(0, depth, CHANNELS):
                for kind in range(CHANNELS):
                    value = load(bands, (band + kind) * stride + place * step, 1)
                    store(cells, (index * places + place) * depth + band + kind, value)
    values = cells.reshape(-1)
    for i in range(len(values)):
        values[i] = np.sqrt(values[i])


@subkernel
def _normalise(pictures: Pixels, index: int, levels: Floats, stride: int, grey: Floats) -> None:
    """`grey` gets a border of one pixel that repeats the edge."""
    _, height, width = pictures.shape
    offset, gain = levels[index, 0], 1 / max(levels[index, 2] - levels[index, 1], 1)
    for y in range(height + 2):
        source, target = (index * height + min(max(y - 1, 0), height - 1)) * width, y * stride + 1
        for block in range(0, width, LANES):
            x = min(block, width - LANES)
            values = (as_floats(load(pictures, source + x, LANES)) - offset) * gain
            store(grey, target + x, min(max(values, -_GREY_LIMIT), _GREY_LIMIT))
        store(grey, target - 1, load(grey, target, 1))
        store(grey, target + width, filled(grey[target + width - 1], LANES))


@subkernel
def _split(grey: Floats, at: int, stride: int, channels: Floats, to: int) -> None:
    """Sobel's gradient, as each direction's share of it, and the grey level."""
    middle, low = at + stride, at + 2 * stride
    falling = load(grey, low + 2, LANES) - load(grey, at, LANES)
    rising = load(grey, at + 2, LANES) - load(grey, low, LANES)
    across = falling + rising + 2 * (load(grey, middle + 2, LANES) - load(grey, middle, LANES))
    down = falling - rising + 2 * (load(grey, low + 1, LANES) - load(grey, at + 1, LANES))
    left, up = 0 - across, 0 - down
    store(channels, to, max(across - abs(down), 0))
    store(channels, to + LANES, max(left - abs(down), 0))
    store(channels, to + 2 * LANES, max(down - abs(across), 0))
    store(channels, to + 3 * LANES, max(up - abs(across), 0))
    store(channels, to + 4 * LANES, _DIAGONAL * max(min(across, down), 0))
    store(channels, to + 5 * LANES, _DIAGONAL * max(min(left, up), 0))
    store(channels, to + 6 * LANES, _DIAGONAL * max(min(across, up), 0))
    store(channels, to + 7 * LANES, _DIAGONAL * max(min(left, down), 0))
    store(channels, to + 8 * LANES, load(grey, middle + 1, LANES) + _GREY_OFFSET)


@subkernel
def _triangle(values: Floats, at: int, stride: int) -> Vector:
    """The mean of 2 × CELL values that lie `stride` apart, weighted towards their middle."""
    sums = filled(np.float32(0), LANES)
    for i in range(CELL):
        far = at + (2 * CELL - 1 - i) * stride
        sums += (2 * i + 1) / 32 * (load(values, at + i * stride, LANES) + load(values, far, LANES))
    return sums


@kernel
def gather_windows(values: Floats, places: Ints, windows: Floats) -> None:
    """Contrast is measured without the outer columns, which show the neighbours."""
    is_grey, cells = load(_IS_GREY, 0, _DEPTH), (COLUMNS - 2) * ROWS
    for index in range(len(places)):
        first, sums, squares = places[index] * _DEPTH, 0 * is_grey, 0 * is_grey
        for column in range(1, COLUMNS - 1):
            own = load(values, first + column * (CELL // STEP * _DEPTH), _DEPTH)
            sums += own
            squares += own * own
        level = sum_of(sums * is_grey) / cells
        gain = 1 / math.sqrt(sum_of(squares * (1 - is_grey)) / cells + _ENERGY_FLOOR)
        gains = gain * (1 + is_grey * (gain * _GREY_GAIN - 1))
        for column in range(COLUMNS):
            own = load(values, first + column * (CELL // STEP * _DEPTH), _DEPTH)
            store(windows, (index * COLUMNS + column) * _DEPTH, (own - level * is_grey) * gains)
