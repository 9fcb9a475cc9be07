"""Connected patches, darker or lighter than their surroundings, of a character's size."""

from typing import NamedTuple

import numpy as np

from alprs.arrays import Flags, Floats, Ints, Pixels
from alprs.jit import kernel
from alprs.locate.activity import TILE

X, Y, WIDTH, HEIGHT, FILL, LIGHT = range(6)
"""The columns of a blob table. X and Y are the centre of the box; LIGHT is 0 or 1."""

MIN_HEIGHT, MAX_HEIGHT = 7, 56
_MAX_ASPECT = 2.2


class LocalThreshold(NamedTuple):
    """Ink differs from the mean within `radius` by `margin` times the local contrast."""

    radius: int
    margin: float


def find_blobs(pixels: Pixels, contrast: Floats, tiles: Flags, threshold: LocalThreshold) -> Floats:
    """The blobs within the chosen tiles, (n, 6): the dark, then the light, by their top edges."""
    radius, width = threshold.radius, pixels.shape[1]
    margins = ((1 + threshold.margin * contrast) * (2 * radius + 1) ** 2).astype(np.int32)
    runs = np.empty((2, np.count_nonzero(tiles) * TILE**2 // 2 + 2, 3), np.int32)
    sums = np.zeros((4, width + 2 * TILE + 2 * radius), np.int32)
    tables = []
    for light, count in enumerate(_cut_runs(pixels, margins, tiles, radius, sums, runs)):
        own, parents = runs[light, :count], np.arange(count, dtype=np.int32)
        _join_runs(own, parents)
        blobs = np.empty((count // MIN_HEIGHT, 6), np.float32)
        tables.append(blobs[: _measure(own, parents, np.empty((count, 4), np.int32), blobs)])
        tables[-1][:, LIGHT] = light
    return np.concatenate(tables)


@kernel
def _cut_runs(
    pixels: Pixels, margins: Ints, tiles: Flags, radius: int, scratch: Ints, runs: Ints
) -> tuple[int, int]:
    """Fill `runs` with (y, start, end) of each dark and each light stretch, and count them."""
    height, width = pixels.shape
    columns, line_margins, signs, changes = scratch[0], scratch[1], scratch[2], scratch[3]
    inner = columns[radius:]
    darks = lights = 0
    for y in range(-2 * radius - 1, height):
        # Column sums slide down the picture; rows and columns beyond it repeat the edge.
        new, old = pixels[max(0, min(y + radius, height - 1))], pixels[max(0, y - radius - 1)]
        keep = np.int32(y >= 0)
        for x in range(width):
            inner[x] += np.int32(new[x]) - np.int32(keep * old[x])
        if y < 0:
            continue
        for x in range(radius):
            columns[x], inner[width + x] = inner[0], inner[width - 1]
        chosen, tile = tiles[y // TILE], 0
        if y % TILE == 0:
            for x in range(width):
                line_margins[x] = margins[y // TILE, np.uint64(x) // np.uint64(TILE)]
        while tile < len(chosen):
            left = tile * TILE
            while tile < len(chosen) and chosen[tile]:
                tile += 1
            right = min(tile * TILE, width)
            tile += 1
            if right <= left:
                continue
            _mark_ink(pixels[y, left:right], columns[left:], line_margins[left:], radius, signs)
            # Written always and kept only at a change: noise makes a branch here slow.
            count, previous = np.uint64(0), 0
            for x in range(right - left + 1):
                changes[count] = x
                count += np.uint64(signs[x] != previous)
                previous = signs[x]
            for i in range(np.int64(count) - 1):
                sign = signs[np.uint64(changes[i])]
                run = runs[np.uint64(sign > 0), np.uint64(lights if sign > 0 else darks)]
                run[0], run[1], run[2] = y, left + changes[i], left + changes[i + 1]
                darks += sign < 0
                lights += sign > 0
    return darks, lights


@kernel
def _mark_ink(line: Pixels, columns: Ints, margins: Ints, radius: int, signs: Ints) -> None:
    """-1 where the line is darker than its surroundings, 1 where lighter, and 0 at its end."""
    area = np.int32((2 * radius + 1) ** 2)
    for x in range(len(line)):
        signs[x] = np.int32(line[x]) * area - columns[x]
    for offset in range(1, 2 * radius, 2):
        near, far = columns[offset:], columns[offset + 1 :]
        for x in range(len(line)):
            signs[x] -= near[x] + far[x]
    for x in range(len(line)):
        signs[x] = np.int32(signs[x] > margins[x]) - np.int32(signs[x] < -margins[x])
    signs[len(line)] = 0


@kernel
def _join_runs(runs: Ints, parents: Ints) -> None:
    """Union-find over runs that touch from above; a root is its blob's first run."""
    above = 0
    for run in range(len(runs)):
        y, start, end = runs[run, 0], runs[run, 1], runs[run, 2]
        while runs[above, 0] < y - 1 or (runs[above, 0] < y and runs[above, 2] <= start):
            above += 1
        other, root = above, run
        while runs[other, 0] < y and runs[other, 1] < end:
            found = parents[other]
            while parents[found] != found:
                parents[found] = parents[parents[found]]
                found = parents[found]
            parents[max(found, root)] = min(found, root)
            root = min(found, root)
            other += 1


@kernel
def _measure(runs: Ints, parents: Ints, extents: Ints, blobs: Floats) -> int:
    """`extents` is scratch for each root's left, right, bottom and area."""
    for run in range(len(runs)):
        root = parents[parents[run]]
        parents[run] = root
        if root == run:
            extents[run, 0], extents[run, 1], extents[run, 3] = runs[run, 1], runs[run, 2], 0
        extents[root, 0] = min(extents[root, 0], runs[run, 1])
        extents[root, 1] = max(extents[root, 1], runs[run, 2])
        extents[root, 2] = runs[run, 0] + 1
        extents[root, 3] += runs[run, 2] - runs[run, 1]
    count = 0
    for run in range(len(runs)):
        if parents[run] != run:
            continue
        width, height = extents[run, 1] - extents[run, 0], extents[run, 2] - runs[run, 0]
        fill = extents[run, 3] / (width * height)
        if MIN_HEIGHT <= height <= MAX_HEIGHT and width <= _MAX_ASPECT * height and fill > 0.17:
            blob = blobs[count]
            blob[X], blob[Y] = extents[run, 0] + width / 2, runs[run, 0] + height / 2
            blob[WIDTH], blob[HEIGHT], blob[FILL] = width, height, fill
            count += 1
    return count
