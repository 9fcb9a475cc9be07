"""Connected patches, darker or lighter than their surroundings, of a character's size."""

import numpy as np

from alprs.core.arrays import Flags, Floats, Ints, Pixels
from alprs.core.jit import kernel, subkernel
from alprs.core.simd import count_bits, filled, load, lowest_bit, store
from alprs.methods.fast.propose.activity import BORDER, SALIENCE, TILE, Activity
from alprs.methods.fast.propose.ink import WORD, mark_ink

X, Y, WIDTH, HEIGHT, FILL, LIGHT, CONTRAST, ZOOM = COLUMNS = range(8)
"""The columns of a blob table. X and Y are the centre of the box; LIGHT is 0 or 1. CONTRAST is
the salience of the blob's tile, and ZOOM the pixels of the photo per pixel of the blob's level."""

MIN_HEIGHT, MAX_HEIGHT = 7, 56
_MAX_ASPECT, _LEAST_FILL = 2.2, 0.17
_AT_ONCE = 8
_COUNTING = np.arange(_AT_ONCE, dtype=np.uint32)
_ONE, _LAST = np.uint64(1), np.uint64(WORD - 1)


def find_blobs(pixels: Pixels, activity: Activity, tiles: Flags, zoom: float) -> Floats:
    """The table of the blobs in these tiles: the dark, then the light, by their top edges."""
    ink = mark_ink(pixels, activity, tiles)
    most = np.count_nonzero(tiles) * TILE**2 // 2 + WORD  # runs of one polarity
    rows, parents = np.empty(most, np.uint32), np.empty(most, np.uint32)
    ends, extents = np.empty(2 * most, np.uint32), np.empty((most, 4), np.uint32)
    lines = np.empty((4 + WORD, ink.shape[2] + 1), np.uint64)
    blobs, count = np.empty((2 * most // MIN_HEIGHT, len(COLUMNS)), np.float32), 0
    for light in (0, 1):
        own = parents[: _join_runs(ink[light], ends, rows, parents, extents, lines)]
        count = _measure(ends, rows, own, extents, activity.maps, light, zoom, blobs, count)
    return blobs[:count]


@kernel
def _join_runs(ink: Ints, ends: Ints, rows: Ints, parents: Ints, merges: Ints, lines: Ints) -> int:
    """Cut the ink into runs along its lines, join those that touch, and count them.

    A run gets its left and right in `ends`, its row, and its parent in a union-find forest whose
    roots are the blobs' first runs. `merges` and `lines` are scratch.
    """
    height, words = ink.shape
    touches = lines[4:].reshape(-1)
    count = pending = 0
    for y in range(height):
        # Of this line and the one above: the bits at which runs start, and the runs before a word.
        starts, before = lines[y & 1], lines[2 + (y & 1)]
        starts_above, before_above = lines[~y & 1], lines[2 + (~y & 1)]
        first, touching, carry = count // 2, 0, np.uint64(0)
        for word in range(words):
            bits = ink[y, word]
            if bits | carry:
                shifted, carry = bits << _ONE | carry, bits >> _LAST
                starts[word], before[word] = bits & ~shifted, (count + 1) // 2
                count = _list_bits(bits ^ shifted, word * WORD, ends, count)
                common = bits & ink[y - 1, word] if y else np.uint64(0)
                touching = _list_bits(common & ~(common << _ONE), word * WORD, touches, touching)
        for run in range(first, count // 2, _AT_ONCE):
            store(rows, run, filled(np.uint32(y), _AT_ONCE))
            store(parents, run, load(_COUNTING, 0, _AT_ONCE) + run)
        for index in range(touching):
            at, beyond = touches[index] // np.uint64(WORD), ~touches[index] & _LAST
            own = before[at] + np.uint64(count_bits(starts[at] << beyond) - 1)
            other = before_above[at] + np.uint64(count_bits(starts_above[at] << beyond) - 1)
            # Written always and kept only where two trees meet: noise makes a branch here slow.
            old, new = parents[own], parents[other]
            merges[np.uint64(pending), 0], merges[np.uint64(pending), 1] = old, new
            pending += (old != own) & (old != new)
            parents[own] = min(old, new)
    for index in range(pending):
        a, b = merges[index, 0], merges[index, 1]
        while parents[a] != parents[b]:  # Rem's algorithm
            a, b = (a, b) if parents[a] > parents[b] else (b, a)
            parents[a], a = parents[b], parents[a]
    return count // 2


@subkernel
def _list_bits(bits: np.uint64, start: int, places: Ints, count: int) -> int:
    """Append the places of the set bits. Some more are written, which saves a branch for each."""
    end: int = count + count_bits(bits)
    while True:
        for i in range(_AT_ONCE):
            places[np.uint64(count + i)] = start + lowest_bit(bits)
            bits &= bits - _ONE
        count += _AT_ONCE
        if count >= end:
            return end


@kernel
def _measure(
    ends: Ints,
    rows: Ints,
    parents: Ints,
    extents: Ints,
    maps: Floats,
    light: int,
    zoom: float,
    blobs: Floats,
    count: int,
) -> int:
    """Write the blobs after the first `count` of the table, and count on.

    `extents` is scratch for each root's left, right, bottom and area.
    """
    for run in range(len(parents)):
        root, left, right = parents[parents[run]], ends[2 * run], ends[2 * run + 1]
        parents[run] = root
        extents[run, 0], extents[run, 1], extents[run, 2], extents[run, 3] = left, right, 0, 0
        extents[root, 0] = min(extents[root, 0], left)
        extents[root, 1] = max(extents[root, 1], right)
        extents[root, 2] = rows[run] + 1
        extents[root, 3] += right - left
    for run in range(len(parents)):
        left, top = np.int64(extents[run, 0]), np.int64(rows[run])
        wide, high = extents[run, 1] - left, extents[run, 2] - top
        if MIN_HEIGHT <= high <= MAX_HEIGHT and wide <= _MAX_ASPECT * high:
            blob = blobs[count]
            blob[X], blob[Y], blob[LIGHT], blob[ZOOM] = left + wide / 2, top + high / 2, light, zoom
            blob[WIDTH], blob[HEIGHT], blob[FILL] = wide, high, extents[run, 3] / (wide * high)
            row, column = BORDER + int(blob[Y]) // TILE, BORDER + int(blob[X]) // TILE
            blob[CONTRAST] = maps[SALIENCE, row, column]
            count += blob[FILL] > _LEAST_FILL
    return count
