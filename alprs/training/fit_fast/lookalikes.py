"""Small grey photos of what is not a plate."""

import cv2
import numpy as np
from numpy.random import Generator

from alprs.core.arrays import Pixels
from alprs.training.fit_fast.shots import random_character_height
from alprs.training.scenes import lettering, render_background
from alprs.training.scenes.camera import degrade
from alprs.training.scenes.patterns import render_pattern

_CLUTTER_SIZE = 200, 100


def shoot_lookalike(ink: Pixels, rng: Generator) -> Pixels:
    height = max(random_character_height(rng), 8)
    zoom = height / lettering.UNIT
    size = round(ink.shape[1] * zoom * np.exp(rng.normal(-0.12, 0.25))), round(ink.shape[0] * zoom)
    coverage = cv2.resize(ink, size, interpolation=cv2.INTER_AREA).astype(np.float32) / 255
    clutter = cv2.cvtColor(render_background(*size, rng), cv2.COLOR_BGR2GRAY)
    paper = rng.uniform(150, 230) + (clutter - np.float32(110)) * rng.random() ** 3
    pixels = np.clip(paper + (rng.uniform(10, 70) - paper) * coverage, 0, 255).astype(np.uint8)
    return degrade(~pixels if rng.random() < 0.4 else pixels, rng, height)


def shoot_pattern(rng: Generator) -> Pixels:
    """A photo that holds no character."""
    return _shoot_clutter(rng) if rng.random() < 0.4 else shoot_lookalike(render_pattern(rng), rng)


def _shoot_clutter(rng: Generator) -> Pixels:
    """Overlapping shapes of all sizes, the "dead leaves" that have the statistics of photos."""
    canvas = cv2.cvtColor(render_background(*_CLUTTER_SIZE, rng), cv2.COLOR_BGR2GRAY)
    stretch = np.exp(rng.normal(0.3, 0.6))
    for size in np.sort(2 / rng.uniform(0.03, 1, rng.integers(10, 160)))[::-1]:
        centre, sides = rng.random(2) * _CLUTTER_SIZE, size * rng.uniform(0.5, 3, 2) * (stretch, 1)
        box = centre.tolist(), sides.tolist(), rng.normal(0, rng.choice((3, 40)))
        if rng.random() < 0.5:
            cv2.ellipse(canvas, box, rng.uniform(0, 255), int(rng.choice((cv2.FILLED, 1, 2))))
        else:
            cv2.fillConvexPoly(canvas, cv2.boxPoints(box).astype(np.int32), rng.uniform(0, 255))
    return degrade(canvas, rng, 12)
