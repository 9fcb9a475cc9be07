"""Random framing and colour, shared by both networks' training pictures."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from alprs.core.arrays import Floats, Pixels
from alprs.core.results import Box


def pick[T](items: Sequence[T], rng: Generator) -> T:
    return items[int(rng.integers(len(items)))]


def log_uniform(low: float, high: float, rng: Generator) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def framing(
    source_xy: Sequence[float], target_xy: Sequence[float], zoom_xy: Sequence[float], tilt: float
) -> Floats:
    """The 2×3 transform that zooms and tilts (in degrees) about one point and moves it."""
    linear = cv2.getRotationMatrix2D((0, 0), tilt, 1)[:, :2] * zoom_xy
    return np.column_stack([linear, target_xy - linear @ source_xy])


def transformed(box: Box, transform: Floats) -> Box:
    return Box.around(np.array(box.corners) @ transform[:, :2].T + transform[:, 2])


def recoloured(pixels: Pixels, rng: Generator) -> Pixels:
    """Another exposure and white balance; now and then grey, or with the colours exchanged."""
    kind = rng.random()
    if kind < 0.1:
        pixels = cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    elif kind < 0.3:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)
    gains = log_uniform(0.55, 1.45, rng) * np.exp(rng.normal(0, 0.07, 3))
    curve = np.linspace(0, 1, 256)[:, None] ** log_uniform(0.65, 1.7, rng)
    table = (255 * curve * gains).clip(0, 255).astype(np.uint8)
    return cv2.LUT(pixels, table[None])
