"""A photo at full, half, quarter... size, so that characters of any size are small somewhere."""

import numpy as np

from alprs.core.arrays import Pixels
from alprs.core.jit import kernel

type Pyramid = tuple[Pixels, ...]
"""Level n is 2**n times smaller than the photo."""

_SMALLEST_SIDE = 14


def build_pyramid(pixels: Pixels) -> Pyramid:
    if pixels.shape[1] == 1:  # the warp reads pixels in pairs
        pixels = pixels.repeat(2, axis=1)
    levels = [np.require(pixels, requirements=["C", "W"])]
    while min(levels[-1].shape) >= 2 * _SMALLEST_SIDE:
        height, width = levels[-1].shape
        levels.append(np.empty((height // 2, width // 2), np.uint8))
        _halve(*levels[-2:])
    return tuple(levels)


@kernel
def _halve(pixels: Pixels, half: Pixels) -> None:
    """The mean of each four. OpenCV's `resize` gives the same, in three times as long."""
    for y in range(len(half)):
        upper, lower = pixels[2 * y], pixels[2 * y + 1]
        for x in range(half.shape[1]):
            half[y, x] = (
                upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1] + 2
            ) >> 2
