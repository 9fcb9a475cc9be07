"""Where a picture has upright strokes, measured so cheaply that the rest can be skipped."""

import math
from dataclasses import dataclass

import numpy as np

from alprs.core.arrays import Flags, Floats, Ints, Pixels
from alprs.core.jit import kernel, subkernel
from alprs.core.simd import LANES, Vector, load, store

TILE = 8
BORDER = 5
"""Tiles around each map. They mirror it, so that a filter can run over it as one long line."""
STEPS, BRIGHTNESS, CONTRAST, SALIENCE, _NEARBY, _SCRATCH = _MAPS = range(6)
"""The maps. STEPS is a tile's mean step in grey level across upright edges, and CONTRAST the same
around the tile. SALIENCE is that relative to BRIGHTNESS, over a plate-shaped neighbourhood."""

_DARK_FLOOR = 40  # grey levels added to the brightness, so that noise in the dark stays quiet
_BESIDE = 1 / (2 + math.exp(0.5 / 0.6**2))
"""A neighbour's weight in a Gaussian blur of 0.6 tiles."""


@dataclass(frozen=True)
class Activity:
    maps: Floats
    """(maps, rows, columns): one value per tile of TILE × TILE pixels, and the BORDER."""

    def busiest(self, pixel_budget: float) -> Flags:
        """The most salient tiles and their neighbours, about `pixel_budget` pixels in all."""
        nearby = self.maps[_NEARBY, BORDER:-BORDER, BORDER:-BORDER]
        quiet = nearby.size - int(pixel_budget / TILE**2)
        if quiet <= 0:
            return nearby > -1
        ranked = nearby.flatten()
        ranked.partition(quiet)
        chosen: Flags = nearby > ranked[quiet]
        return chosen


def measure_activity(pixels: Pixels) -> Activity:
    rows, columns = -(-pixels.shape[0] // TILE), -(-pixels.shape[1] // TILE)
    maps = np.zeros((len(_MAPS), rows + 2 * BORDER, columns + 2 * BORDER), np.float32)
    _sum_tiles(pixels, maps, np.zeros((2, columns * TILE), np.int16))
    _spread(maps)
    return Activity(maps)


@kernel
def _sum_tiles(pixels: Pixels, maps: Floats, scratch: Ints) -> None:
    """Four rows are added before the difference is taken: strokes add up, texture cancels."""
    height, width = pixels.shape
    sums, edges = scratch[0], scratch[1]
    for row in range(maps.shape[1] - 2 * BORDER):
        for x in range(width):
            edges[x] = 0
        for y in range(row * TILE, min(height - 3, (row + 1) * TILE), 4):
            a, b, c, d = pixels[y], pixels[y + 1], pixels[y + 2], pixels[y + 3]
            for x in range(width):
                sums[x] = a[x] + b[x] + c[x] + d[x]
            for x in range(width - 2):
                step = np.int16(sums[x + 2] - sums[x])
                edges[x] += max(step, np.int16(-step))
        steps, brightness = maps[STEPS, BORDER + row], maps[BRIGHTNESS, BORDER + row]
        for tile in range(len(sums) // TILE):
            total = 0
            for x in range(TILE):
                total += edges[tile * TILE + x]
            steps[BORDER + tile] = np.float32(np.int16(total)) * np.float32(1 / TILE**2)
            brightness[BORDER + tile] = (sums[tile * TILE] + sums[tile * TILE + 4]) * 0.125


@kernel
def _spread(maps: Floats) -> None:
    """Make the other maps from the first two."""
    _, rows, stride = maps.shape
    size = rows * stride
    for own in (STEPS * size, BRIGHTNESS * size):
        _mirror(maps, own, rows, stride, stride, 1)
        _mirror(maps, own, stride, 1, rows, stride)
    contrast, salience, scratch = CONTRAST * size, SALIENCE * size, _SCRATCH * size
    places = range((BORDER - 2) * stride, size - (BORDER - 2) * stride, LANES)
    for x in places:
        steps = load(maps, x, LANES)
        store(maps, contrast + x, (load(maps, x - 1, LANES) + steps + load(maps, x + 1, LANES)) / 3)
        store(maps, salience + x, steps / (load(maps, BRIGHTNESS * size + x, LANES) + _DARK_FLOOR))
    for x in places:
        total = _blurred(maps, salience + x - 2, 1)
        for offset in range(-1, 3):
            total += _blurred(maps, salience + x + offset, 1)
        store(maps, scratch + x, total / 5)
    for x in places:
        store(maps, salience + x, _blurred(maps, scratch + x, stride))
    for x in places:
        most = load(maps, salience + x, LANES)
        for neighbour in range(9):
            offset = (neighbour // 3 - 1) * stride + neighbour % 3 - 1
            most = max(most, load(maps, salience + x + offset, LANES))
        store(maps, _NEARBY * size + x, most)


@subkernel
def _blurred(maps: Floats, at: int, step: int) -> Vector:
    beside = load(maps, at - step, LANES) + load(maps, at + step, LANES)
    return _BESIDE * beside + (1 - 2 * _BESIDE) * load(maps, at, LANES)


@subkernel
def _mirror(maps: Floats, start: int, lines: int, line_step: int, length: int, step: int) -> None:
    """Fill the BORDER at both ends of each line."""
    for line in range(lines):
        first = start + line * line_step + BORDER * step
        last = first + (length - 2 * BORDER - 1) * step
        for far in range(step, (BORDER + 1) * step, step):
            inward = far if last > first else 0
            store(maps, first - far, load(maps, first + inward, 1))
            store(maps, last + far, load(maps, last - inward, 1))
