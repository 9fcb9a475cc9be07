"""Finding a plate again by its picture, and telling it from one that differs in a character."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from alprs.core.arrays import Floats, Pixels
from alprs.core.results import Box
from alprs.video.areas import grown
from alprs.video.frames import VideoFrame

_WIDTH = 72
"""Wider plates are compared at this width."""
_REACH = 0.4
"""How far from where it is expected a plate is looked for, in its widths."""
_FOUND = 0.6
_SAME = 0.75
"""Correlations: of the whole plate to be found, and of its lettering to be the same."""
_LETTERING = 0.25, 0.85
"""Where the characters begin and end, as shares of the height."""
_CHARACTER_WIDTHS = 9
_ALTERED_RATIO = 5.0
_ALTERED_VARIANCE = 0.25
"""A character was altered if it differs this many times more than the usual one, and by this share
of the lettering's variance."""


class Resemblance(NamedTuple):
    box: Box
    same: bool
    """Whether every character looks as it did. If not, it may be another plate of the kind."""


@dataclass(frozen=True, eq=False)
class Appearance:
    template: Floats
    scale: float

    @classmethod
    def of(cls, frame: VideoFrame, box: Box) -> Appearance:
        scale = min(1, _WIDTH / box.w)
        return cls(_shrunk(frame.crop(box), scale), scale)

    def find(self, frame: VideoFrame, expected: Box) -> Resemblance | None:
        reach = _REACH * expected.w
        window = grown(expected, reach, reach).intersection(frame.box)
        height, width = self.template.shape
        if window.h * self.scale < height or window.w * self.scale < width:
            return None
        pixels = _shrunk(frame.crop(window), self.scale)
        scores = cv2.matchTemplate(pixels, self.template, cv2.TM_CCOEFF_NORMED)
        _, score, _, (x, y) = cv2.minMaxLoc(scores)
        if score < _FOUND:
            return None
        left, top = window.x + round(x / self.scale), window.y + round(y / self.scale)
        box = Box(left, top, round(width / self.scale), round(height / self.scale))
        return Resemblance(box, _is_same(self.template, pixels[y : y + height, x : x + width]))


def _shrunk(pixels: Pixels, scale: float) -> Floats:
    size = [max(1, round(length * scale)) for length in pixels.shape[::-1]]
    small = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA).astype(np.float32)
    return cv2.GaussianBlur(small, (3, 3), 0)


def _is_same(before: Floats, after: Floats) -> bool:
    """Noise and blur spread their differences over the plate; another character does not."""
    height, width = before.shape
    rows = slice(*(round(share * height) for share in _LETTERING))
    character = max(1, width // _CHARACTER_WIDTHS)
    first, second = (p[rows, character // 2 : width - character // 2] for p in (before, after))
    if not (first.size and first.std() and second.std()):
        return False
    first, second = ((p - p.mean()) / p.std() for p in (first, second))
    columns = ((first - second) ** 2).mean(axis=0)
    if 1 - columns.mean() / 2 < _SAME:
        return False
    characters = np.convolve(columns, np.ones(character) / character, "valid")
    return bool(characters.max() < max(_ALTERED_RATIO * np.median(characters), _ALTERED_VARIANCE))
