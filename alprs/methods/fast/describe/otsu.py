"""Otsu's split of a strip into ink and paper, compiled, since it runs on every look at a row."""

from typing import NamedTuple

import numpy as np

from alprs.core.arrays import Floats, Ints, Pixels
from alprs.core.jit import kernel
from alprs.core.results import Box
from alprs.core.simd import filled, store


class InkLevels(NamedTuple):
    threshold: int
    """The lightest grey level that counts as ink."""
    ink: float
    paper: float
    """The mean grey levels of the two."""
    separability: float
    """The share of the variance that the split explains, from 0 to 1."""

    @property
    def contrast(self) -> float:
        return max(self.paper - self.ink, 1.0)


def ink_levels(pictures: Pixels, area: Box) -> Floats:
    """(pictures, 4): the fields of `InkLevels`, within that area of each."""
    levels = np.empty((len(pictures), 4))
    _split(pictures, *area, np.empty((2, 256), np.int32), levels)
    return levels


@kernel
def _split(
    pictures: Pixels, left: int, top: int, width: int, height: int, scratch: Ints, levels: Floats
) -> None:
    histogram, used = scratch[0], scratch[1]
    for index in range(len(pictures)):
        store(histogram, 0, filled(np.int32(0), 256))
        for y in range(top, top + height):
            for level in pictures[index, y, left : left + width]:
                histogram[level] += 1
        count = total = squares = kinds = 0
        for level in range(256):
            used[np.uint64(kinds)] = level
            kinds += histogram[level] > 0
            count += histogram[level]
            total += histogram[level] * level
            squares += histogram[level] * level * level
        mean = total / max(count, 1)
        threshold, dark, dark_sum, best, ink, paper = int(mean + 0.5), 0, 0, 0.0, mean, mean
        for i in range(1, kinds):
            below = np.uint8(used[i - 1])
            dark, dark_sum = dark + histogram[below], dark_sum + histogram[below] * below
            between = (mean * dark - dark_sum) ** 2 / (dark * (count - dark))
            if between > best:
                # Levels that no pixel has give equal splits; the middle one is taken.
                best, threshold = between, (used[i - 1] + used[i] - 1) // 2
                ink, paper = dark_sum / dark, (total - dark_sum) / (count - dark)
        levels[index, 0], levels[index, 1], levels[index, 2] = threshold, ink, paper
        levels[index, 3] = best / max(squares / max(count, 1) - mean * mean, 1e-9)
