"""Which pixels are darker or lighter than their surroundings, at one bit a pixel."""

import numpy as np

from alprs.core.arrays import Flags, Floats, Ints, Pixels
from alprs.core.jit import kernel
from alprs.core.simd import above, filled, load, store
from alprs.methods.fast.propose.activity import BORDER, CONTRAST, TILE, Activity

WORD = 64
"""Pixels. The lowest bit is the leftmost."""
_RADIUS, _MARGIN = 4, 0.25
"""Ink differs from the mean within this radius by this share of the local contrast."""
_AREA = (2 * _RADIUS + 1) ** 2
_OUT_OF_REACH = np.int16(32767)


def mark_ink(pixels: Pixels, activity: Activity, tiles: Flags) -> Ints:
    """(2, height, words): the dark and the light ink in these tiles. Each line ends in a 0."""
    height, width = pixels.shape
    words = width // WORD + 1
    ink = np.zeros((2, height, words), np.uint64)
    _compare(pixels, activity.maps, tiles, np.zeros((4, (words + 1) * WORD), np.int16), ink)
    return ink


@kernel
def _compare(pixels: Pixels, maps: Floats, tiles: Flags, scratch: Ints, ink: Ints) -> None:
    height, width = pixels.shape
    columns, centres, margins, wanted = scratch[0], scratch[1], scratch[2], scratch[3]
    words = 0
    for y in range(-2 * _RADIUS - 1, height):
        # Column sums slide down the picture; rows and columns beyond it repeat the edge.
        new, old = pixels[max(0, min(y + _RADIUS, height - 1))], pixels[max(0, y - _RADIUS - 1)]
        keep, own = np.uint8(255 if y >= 0 else 0), pixels[max(0, y)]
        for x in range(width):
            columns[_RADIUS + x] += new[x] - (keep & old[x])
            centres[x] = own[x] * _AREA
        if y < 0:
            continue
        store(columns, 0, filled(columns[_RADIUS], _RADIUS))
        store(columns, _RADIUS + width, filled(columns[_RADIUS + width - 1], _RADIUS))
        if y % TILE == 0:
            chosen, contrast, words = tiles[y // TILE], maps[CONTRAST, BORDER + y // TILE], 0
            for tile in range(len(chosen)):
                margin = np.int16((1 + _MARGIN * contrast[BORDER + tile]) * _AREA)
                store(margins, tile * TILE, filled(margin if chosen[tile] else _OUT_OF_REACH, TILE))
                if chosen[tile] and not (words and wanted[words - 1] == tile * TILE // WORD):
                    wanted[words] = tile * TILE // WORD
                    words += 1
            store(margins, width, filled(_OUT_OF_REACH, WORD))
        for index in range(words):
            word = np.uint16(wanted[index])
            lead, limits = load(centres, word * WORD, WORD), load(margins, word * WORD, WORD)
            for offset in range(2 * _RADIUS + 1):
                lead = lead - load(columns, word * WORD + offset, WORD)
            ink[0, y, word], ink[1, y, word] = above(0 - limits, lead), above(lead, limits)
