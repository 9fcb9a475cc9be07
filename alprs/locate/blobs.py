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
    """The blobs within the chosen tiles, (n, 6), in the order of their top edges."""
    radius = threshold.radius
    margins = ((1 + threshold.margin * contrast) * (2 * radius + 1) ** 2).astype(np.int32)
    runs = np.empty((np.count_nonzero(tiles) * TILE**2, 4), np.int32)
    columns = np.zeros(pixels.shape[1] + 2 * radius + 1, np.int32)
    runs = runs[: _cut_runs(pixels, margins, tiles, radius, columns, runs)]
    parents = np.arange(len(runs), dtype=np.int32)
    _join_runs(runs, parents)
    blobs = np.empty((len(runs) // MIN_HEIGHT, 6), np.float32)
    return blobs[: _measure(runs, parents, np.empty((len(runs), 4), np.int32), blobs)]


@kernel
def _cut_runs(
    pixels: Pixels, margins: Ints, tiles: Flags, radius: int, columns: Ints, runs: Ints
) -> int:
    """Fill `runs` with (y, start, end, sign) of each stretch of ink, and count them."""
    height, width = pixels.shape
    side = 2 * radius + 1
    inner, entering = columns[radius + 1 :], columns[side:]
    count = 0
    for y in range(-side, height):
        # Column sums slide down the picture; rows and columns beyond it repeat the edge.
        new, old = pixels[max(0, min(y + radius, height - 1))], pixels[max(0, y - radius - 1)]
        keep = 1 if y >= 0 else 0
        for x in range(width):
            inner[x] += new[x] - keep * old[x]
        if y < 0:
            continue
        for x in range(radius):
            columns[x + 1] = inner[0]
            inner[width + x] = inner[width - 1]
        row, row_tiles, row_margins = pixels[y], tiles[y // TILE], margins[y // TILE]
        total, sign, start, sliding = 0, 0, 0, False
        for tile in range(len(row_tiles)):
            if not row_tiles[tile]:
                sliding = False
                continue
            left, right = tile * TILE, min(width, (tile + 1) * TILE)
            if not sliding:
                total, sign, sliding = 0, 0, True
                for x in range(left, left + side):
                    total += columns[x]
            margin = row_margins[tile]
            for x in range(left, right):
                at = np.uint64(x)
                total += entering[at] - columns[at]
                excess = np.int64(row[at]) * side * side - total
                current = int(excess > margin) - int(excess < -margin)
                # Written always and kept only at a run's end: noise makes a branch here slow.
                run = np.uint64(count)
                runs[run, 0], runs[run, 1], runs[run, 2], runs[run, 3] = y, start, x, sign
                changed = current != sign
                count += changed & (sign != 0)
                start = x if changed else start
                sign = current
            if sign != 0 and (right == width or not row_tiles[tile + 1]):
                runs[count, 0], runs[count, 1], runs[count, 2] = y, start, right
                runs[count, 3] = sign
                count += 1
    return count


@kernel
def _join_runs(runs: Ints, parents: Ints) -> None:
    """Union-find over runs of one sign that touch from above; a root is its blob's first run."""
    above = 0
    for run in range(len(runs)):
        y, start, end, sign = runs[run, 0], runs[run, 1], runs[run, 2], runs[run, 3]
        while runs[above, 0] < y - 1 or (runs[above, 0] < y and runs[above, 2] <= start):
            above += 1
        other, root = above, run
        while runs[other, 0] < y and runs[other, 1] < end:
            if runs[other, 3] == sign:
                found = other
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
            blob[LIGHT] = runs[run, 3] > 0
            count += 1
    return count
