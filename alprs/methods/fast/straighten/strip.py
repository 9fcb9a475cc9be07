"""Cutting a row of characters out of the photo, level and upright."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from alprs.core.arrays import Floats, Pixels
from alprs.core.results import Box
from alprs.methods.fast.propose.pyramid import Pyramid
from alprs.methods.fast.straighten.frame import RowFrame
from alprs.methods.fast.straighten.warp import warp


class StripScale(NamedTuple):
    """Pixels of a strip: per pitch, per character height, and in all from top to bottom."""

    pitch: int
    character_height: int
    height: int


@dataclass(frozen=True)
class Strip:
    pixels: Pixels
    """Always dark on light."""
    frame: RowFrame
    scale: StripScale
    start: float
    """u at the left edge."""

    @property
    def character_area(self) -> Box:
        """The part where the frame expects characters."""
        scale = self.scale
        left, top = (
            round((-0.5 - self.start) * scale.pitch),
            (scale.height - scale.character_height) // 2,
        )
        return Box(left, top, round((self.frame.span + 1) * scale.pitch), scale.character_height)

    @property
    def characters(self) -> Pixels:
        x, y, w, h = self.character_area
        return self.pixels[y : y + h, x : x + w]


def cut_strip(pyramid: Pyramid, frame: RowFrame, scale: StripScale, margin: float) -> Strip:
    """The row, with `margin` pitches more beyond the centres of its first and last characters."""
    pixels = np.empty((1, scale.height, round((frame.span + 2 * margin) * scale.pitch)), np.uint8)
    row = -float(margin), float(frame.span), float(frame.bend), frame.light
    warp(pyramid, frame.to_photo[None], scale.pitch, scale.character_height, row, pixels)
    return Strip(pixels[0], frame, scale, -margin)


def cut_patches(pyramid: Pyramid, to_photo: Floats, scale: StripScale) -> Pixels:
    """Strips of two pitches, about the origins of frames that come as (n, 3, 3) homographies."""
    patches = np.empty((len(to_photo), scale.height, 2 * scale.pitch), np.uint8)
    warp(pyramid, to_photo, scale.pitch, scale.character_height, (-1.0, 0.0, 0.0, False), patches)
    return patches
