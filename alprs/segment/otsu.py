"""Step 5 of the paper: Otsu's threshold."""

from dataclasses import dataclass

import numpy as np

from alprs.arrays import Floats, Ints, Pixels

_LEVELS = np.arange(256, dtype=np.float64)


@dataclass(frozen=True)
class Otsu:
    """A split of grey levels into dark (up to and including `threshold`) and light."""

    threshold: int
    dark_mean: float
    light_mean: float
    histogram: Ints
    """(256,)"""
    separability: Floats
    """(256,) Equation 7 for each possible threshold, from 0 to 1."""


def otsu(pixels: Pixels) -> Otsu:
    """The threshold that maximises Equation 7 (the paper's text says minimise, in error).

    Pixels of a single level are all dark, with a separability of 0.
    """
    histogram = np.bincount(pixels.ravel(), minlength=256)
    dark = histogram.cumsum()
    dark_sum = (histogram * _LEVELS).cumsum()
    light = dark[-1] - dark
    mean = float(dark_sum[-1] / max(dark[-1], 1))
    total_variance = histogram @ (_LEVELS - mean) ** 2
    if not total_variance:
        return Otsu(round(mean), mean, mean, histogram, np.zeros(256))
    between = (mean * dark - dark_sum) ** 2 * dark[-1] / np.maximum(dark * light, 1)
    separability = np.where(light > 0, between / total_variance, 0)
    # Levels that no pixel has give equal splits; the middle one suits neighbouring pixels best.
    first = last = int(separability.argmax())
    while not histogram[last + 1]:
        last += 1
    return Otsu(
        (first + last) // 2,
        float(dark_sum[first] / dark[first]),
        float((dark_sum[-1] - dark_sum[first]) / light[first]),
        histogram,
        separability,
    )
