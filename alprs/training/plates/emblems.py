"""Marks on a plate that are no characters: small print, seals, arms and pictures."""

import string
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from alprs.core.arrays import Floats, Pixels
from alprs.training.plates.noise import smooth_noise

type Colour = tuple[int, int, int]
type Area = tuple[float, float, float, float]
"""The x and y of its centre, its width and its height."""

_SIDE = 40
_LINES, _LINE_HEIGHT = 160, 24


def grey(rng: Generator, low: float = 0, high: float = 255) -> Colour:
    level = int(rng.uniform(low, high))
    return level, level, level


def block(pixels: Pixels, area: Area, colour: Colour) -> None:
    x, y, w, h = area
    corner, opposite = (round(x - w / 2), round(y - h / 2)), (round(x + w / 2), round(y + h / 2))
    cv2.rectangle(pixels, corner, opposite, colour, cv2.FILLED)


def disc(pixels: Pixels, x: float, y: float, radius: float, colour: Colour) -> None:
    cv2.circle(pixels, (round(x), round(y)), round(radius), colour, cv2.FILLED, cv2.LINE_AA)


def stamp(pixels: Pixels, coverage: Floats, area: Area, colour: Colour) -> None:
    """Paint where `coverage`, stretched over the area, is 1. The area may overhang."""
    x, y, w, h = area
    left, top, width, height = round(x - w / 2), round(y - h / 2), round(w), round(h)
    target = pixels[max(top, 0) : max(top + height, 0), max(left, 0) : max(left + width, 0)]
    if target.size:
        share = cv2.resize(coverage, (width, height))[max(-top, 0) :, max(-left, 0) :]
        share = np.ascontiguousarray(share[: target.shape[0], : target.shape[1]])
        painted = np.empty_like(target)
        cv2.rectangle(painted, (0, 0), (width, height), colour, cv2.FILLED)
        target[:] = cv2.blendLinear(painted, target, share, 1 - share)


@cache
def _lines_of_print() -> tuple[Floats, ...]:
    """Drawing text is slow, so small print is cut from these."""
    rng, lines = np.random.default_rng(0), []
    for _ in range(_LINES):
        text = "".join(rng.choice(list(string.ascii_uppercase + "AEIO  "), 40))
        face = cv2.FontFace("italic" if rng.random() < 0.2 else "sans")
        line = np.zeros((_LINE_HEIGHT, 22 * _LINE_HEIGHT), np.uint8)
        text = text.title() if rng.random() < 0.3 else text
        cv2.putText(line, text, (0, _LINE_HEIGHT - 1), 255, face, 30, int(rng.integers(400, 900)))
        lines.append(line.astype(np.float32) / 255)
    return tuple(lines)


def small_print(pixels: Pixels, area: Area, colour: Colour, rng: Generator) -> None:
    line = _lines_of_print()[rng.integers(_LINES)]
    length = _LINE_HEIGHT * area[2] / max(area[3], 1) * rng.uniform(0.8, 1.4)
    stamp(pixels, line[:, : max(round(length), 8)], area, colour)


def emblem(pixels: Pixels, area: Area, rng: Generator) -> None:
    """A seal, a shield, a sticker or a figure, with a device inside."""
    outline = _outline(rng)
    stamp(pixels, outline, area, grey(rng, 15, 200))
    if rng.random() < 0.8:
        stamp(pixels, outline * _device(outline, rng), area, grey(rng, 60, 255))


def _outline(rng: Generator) -> Floats:
    shape = np.zeros((_SIDE, _SIDE), np.uint8)
    kind, middle = rng.integers(6), _SIDE // 2
    if kind < 2:
        cv2.circle(shape, (middle, middle), middle - 1, 255, cv2.FILLED)
    elif kind == 2:
        shape[:] = 255
    elif kind == 3:
        waist = rng.uniform(0.55, 0.95)
        shield = np.array([(0, 0), (1, 0), (0.96, waist), (0.5, 1), (0.04, waist)])
        cv2.fillConvexPoly(shape, (shield * _SIDE).astype(np.int32), 255)
    else:  # the silhouette of a state, an animal or a tree
        angles = np.sort(rng.uniform(0, 2 * np.pi, rng.integers(8, 24)))
        points = np.exp(1j * angles) * rng.uniform(rng.uniform(0.3, 0.9), 1.15, len(angles))
        polygon = np.column_stack([points.real, points.imag]) * middle + middle
        cv2.fillPoly(shape, [polygon.astype(np.int32)], 255)
    return shape.astype(np.float32) / 255


def _device(outline: Floats, rng: Generator) -> Floats:
    kind, device = rng.integers(5), np.zeros_like(outline)
    rows, columns = np.ogrid[:_SIDE, :_SIDE]
    if kind == 0:
        device[:] = (rows // rng.integers(4, 14) + rng.integers(2) * columns // 8) % 2
    elif kind == 1:
        arm = rng.integers(2, 6)
        device[6:-8, _SIDE // 2 - arm : _SIDE // 2 + arm] = device[14 - arm : 14 + arm, 8:-8] = 1
    else:
        device[:] = np.clip(smooth_noise(device.shape, rng.uniform(3, 10), rng) * 2 + 0.5, 0, 1)
    if rng.random() < 0.5:  # a border
        border = np.ones((2 * rng.integers(1, 4) + 1,) * 2, np.uint8)
        device *= cv2.erode(outline, border, borderValue=0)
    return device


def picture_behind(pixels: Pixels, unit: float, paint: Colour, rng: Generator) -> None:
    """A sky, hills or a faint figure. They stay lighter than the characters' `paint`."""
    height, width = pixels.shape[:2]
    whole = width / 2, height / 2, width, height
    shape = height // 2 + 1, width // 2 + 1
    depth = np.linspace(0, 1, shape[0], dtype=np.float32)[:, None]
    for kind in rng.integers(4, size=rng.integers(1, 3)):
        strength = np.float32(rng.uniform(0.1, 0.55))
        if kind == 0:
            fade = np.abs(depth - np.float32(rng.uniform(-0.2, 1.2))) * np.ones(shape[1], "f4")
            stamp(pixels, np.minimum(fade * 1.5, 1) * strength, whole, paint)
        elif kind == 1:
            skyline = smooth_noise((1, shape[1]), unit * rng.uniform(0.1, 0.8), rng) * 0.1
            below = (depth > skyline + rng.uniform(0.3, 0.85)) ^ (rng.random() < 0.3)
            stamp(pixels, below * strength, whole, paint)
        elif kind == 2:
            blotches = smooth_noise(shape, unit * rng.uniform(0.05, 0.4), rng)
            figure = np.clip((blotches - np.float32(rng.uniform(0, 1.2))) * 2, 0, 1)
            stamp(pixels, figure * strength * 0.8, whole, paint)
        else:
            outline = _outline(rng)
            size = unit * rng.uniform(0.8, 2.2, 2)
            area = width * rng.uniform(0.25, 0.75), height / 2, size[0], size[1]
            stamp(pixels, outline * np.maximum(_device(outline, rng), 0.4) * strength, area, paint)
