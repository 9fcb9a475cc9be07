"""Proposals: places where a row of characters may stand."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from alprs.core.arrays import Flags, Floats, Pixels
from alprs.methods.fast.propose import blobs, chains
from alprs.methods.fast.propose.activity import Activity, measure_activity
from alprs.methods.fast.propose.blobs import find_blobs
from alprs.methods.fast.propose.pyramid import Pyramid

_ALWAYS_SEARCHED, _SEARCHED_SHARE = 45_000, 0.12
"""Of each level: so many pixels, and this share of it more."""
_CROP_ASPECTS, _CROP_PITCHES = (1.8, 6), 8.6
_GOOD_MERIT, _MOST_ROWS = 2.8, 2000
_TRANSPOSED = [blobs.Y, blobs.X, blobs.HEIGHT, blobs.WIDTH, *blobs.COLUMNS[blobs.FILL :]]


class Proposal(NamedTuple):
    """In pixels of the photo. `length`, first centre to last, and `pitch` are measured along x."""

    x: float
    y: float
    length: float
    slope: float
    height: float
    pitch: float
    light: float
    """1 for light characters on dark, else 0."""
    blobs: float
    merit: float
    """About how many of the blobs look like characters of one row."""
    sideways: bool = False
    """The row runs down the photo, and x and y are swapped in all of the above."""

    @property
    def centre(self) -> tuple[float, float]:
        """x and y in the photo, whichever way the row runs."""
        return (self.y, self.x) if self.sideways else (self.x, self.y)


def measure_pyramid(pyramid: Pyramid) -> tuple[Activity, ...]:
    return tuple(map(measure_activity, pyramid))


def searched_tiles(pixels: Pixels, activity: Activity) -> Flags:
    """All of a small level, and the busiest part of a large one."""
    return activity.busiest(_ALWAYS_SEARCHED + _SEARCHED_SHARE * pixels.size)


def sweep_blobs(pyramid: Pyramid, activity: Sequence[Activity]) -> Floats:
    """The table of blobs, level after level."""
    return np.concatenate(
        [
            find_blobs(pixels, busy, searched_tiles(pixels, busy), 2.0**level)
            for level, (pixels, busy) in enumerate(zip(pyramid, activity, strict=True))
        ]
    )


def propose_rows(found: Floats, least: int, *, sideways: bool = False) -> list[Proposal]:
    """The good rows of all levels and both polarities, best first; if few, the `least` best."""
    table = chains.find_chains(_transposed(found) if sideways else found)
    good = min(int(np.count_nonzero(table[:, chains.MERIT] >= _GOOD_MERIT)), _MOST_ROWS)
    best = (-table[:, chains.MERIT]).argsort()[: max(good, least)]
    return [Proposal._make([*values, sideways]) for values in table[best].tolist()]


def _transposed(found: Floats) -> Floats:
    """In the order of `sweep_blobs`, and without what is too flat to be a character."""
    table = found[:, _TRANSPOSED]
    table = table[
        table[:, blobs.HEIGHT] >= np.maximum(0.9 * table[:, blobs.WIDTH], blobs.MIN_HEIGHT)
    ]
    tops = table[:, blobs.Y] - table[:, blobs.HEIGHT] / 2
    return np.ascontiguousarray(
        table[np.lexsort((tops, table[:, blobs.LIGHT], table[:, blobs.ZOOM]))]
    )


def whole_picture(height: int, width: int) -> list[Proposal]:
    """A picture of a plate's shape may be cropped to one, in either polarity."""
    if not _CROP_ASPECTS[0] < width / height < _CROP_ASPECTS[1]:
        return []
    pitch = width / _CROP_PITCHES
    text = width / 2, 0.55 * height, 6 * pitch, 0, min(0.6 * height, 1.4 * pitch), pitch
    return [Proposal(*text, light, 0, _GOOD_MERIT) for light in (0, 1)]


def other_guesses(row: Proposal, faint: bool) -> list[Proposal]:
    """The locator cannot count blurred characters, and a dark frame can mislead it on polarity."""
    if faint:
        return [row._replace(light=1 - row.light)]
    return [row._replace(pitch=row.pitch * factor) for factor in (0.8, 1.25)]
