"""Rows that the proposals missed, sought by SIFT where the photo has the most upright strokes."""

from dataclasses import dataclass

import cv2
import numpy as np

from alprs.locate.activity import TILE, Activity
from alprs.locate.digits import DigitFinder, DigitSearch
from alprs.locate.pyramid import Pyramid
from alprs.locate.rows import Row
from alprs.results import Box

_PATCH_TILES = 14, 5
_MIN_VOTES = 4
_PITCH = 0.72
"""In character heights, as most plates have it."""


@dataclass(frozen=True)
class Rescue:
    area: Box
    """Of the photo."""
    search: DigitSearch
    row: Row | None
    """Through the best supported digit."""


def rescue_rows(
    pyramid: Pyramid, activity: tuple[Activity, ...], finder: DigitFinder, patches: int
) -> list[Rescue]:
    """Search the busiest patch of each of the `patches` busiest levels."""
    peaks = [cv2.minMaxLoc(cv2.blur(level.salience, (5, 1)))[1::2] for level in activity]
    rescues = []
    for level in sorted(range(len(peaks)), key=lambda level: -peaks[level][0])[:patches]:
        size = TILE * np.array(_PATCH_TILES)
        left, top = np.maximum(TILE * np.array(peaks[level][1]) + (TILE - size) // 2, 0).tolist()
        patch = pyramid[level][top : top + size[1], left : left + size[0]]
        search = finder.search(cv2.normalize(patch, np.empty_like(patch), 0, 255, cv2.NORM_MINMAX))
        area = Box(*(value << level for value in (left, top, patch.shape[1], patch.shape[0])))
        rescues.append(Rescue(area, search, _row_through(search, area, 2**level)))
    return rescues


def _row_through(search: DigitSearch, area: Box, zoom: int) -> Row | None:
    if not search.digits or len(search.digits[0].members) < _MIN_VOTES:
        return None
    digit = search.digits[0]
    x, y = area.x + zoom * digit.centre_xy[0], area.y + zoom * digit.centre_xy[1]
    height = zoom * digit.height
    return Row(x, y, 2 * _PITCH * height, 0, height, _PITCH * height, 0, 1, 1)
