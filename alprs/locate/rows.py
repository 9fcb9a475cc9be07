"""Proposals: places where a row of characters may stand."""

from typing import NamedTuple

import numpy as np

from alprs.locate import chains
from alprs.locate.activity import Activity
from alprs.locate.blobs import LocalThreshold, find_blobs
from alprs.locate.pyramid import Pyramid

_IN_PIXELS = [chains.CENTRE_X, chains.CENTRE_Y, chains.LENGTH, chains.SIZE, chains.PITCH]


class Row(NamedTuple):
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


def propose_rows(
    pyramid: Pyramid, activity: tuple[Activity, ...], threshold: LocalThreshold, limit: int
) -> list[Row]:
    """The `limit` most promising rows of all levels and both polarities, best first."""
    tables = []
    for level, (pixels, busy) in enumerate(zip(pyramid, activity, strict=True)):
        tiles = busy.busiest(60_000 + 0.09 * pixels.size)
        table = chains.find_chains(find_blobs(pixels, busy.contrast, tiles, threshold))
        # Tiny blobs line up by chance far more often.
        table[:, chains.MERIT] *= np.minimum(1, 0.3 + table[:, chains.SIZE] / 20)
        table[:, _IN_PIXELS] *= 2**level
        tables.append(table)
    table = np.concatenate(tables)
    best = np.argsort(-table[:, chains.MERIT], kind="stable")[:limit]
    return [Row(*values) for values in table[best].tolist()]
