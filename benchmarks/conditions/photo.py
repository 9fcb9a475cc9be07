"""A photo with the corners of its plate, and changes that move both together."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from alprs.core.arrays import Floats, Pixels
from alprs.core.results import Box
from alprs.datasets import Sample
from alprs.images import load_image

SCENERY_HEIGHT = 720


@dataclass(frozen=True)
class Photo:
    pixels: Pixels
    corners: Floats
    """The plate's, (4, 2), from its own top left, along its top edge first."""

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]

    @property
    def box(self) -> Box:
        return Box.around(self.corners).intersection(Box(0, 0, *self.size))

    @property
    def centre(self) -> Floats:
        return np.asarray(self.corners.mean(axis=0))

    @property
    def plate_width(self) -> float:
        return math.dist(self.corners[0], self.corners[1])

    @property
    def plate_height(self) -> float:
        return math.dist(self.corners[0], self.corners[3])

    @property
    def tilt(self) -> float:
        """Degrees, clockwise."""
        dx, dy = self.corners[1] - self.corners[0]
        return math.degrees(math.atan2(dy, dx))


type Scenery = Sequence[Pixels]
type Condition = Callable[[Photo, Generator, Scenery], Photo]


def load_photo(sample: Sample) -> Photo:
    """Labels are upright boxes that cut a tilted plate, so the box is turned to fit it."""
    if len(sample.plates) != 1 or (box := sample.plates[0].box) is None:
        raise ValueError(f"{sample.path}: needs exactly one labelled plate, with a box")
    upright = Photo(load_image(sample.path, colour=True), np.array(box.corners, float))
    turn = rotation(_measure_tilt(upright))[:2, :2]
    return replace(upright, corners=(upright.corners - box.centre) @ turn.T + box.centre)


def _measure_tilt(photo: Photo) -> float:
    """The angle along which the plate's horizontal edges add up most sharply."""
    grey = cv2.cvtColor(part(photo.pixels, photo.box), cv2.COLOR_BGR2GRAY)
    edges = cv2.Sobel(cv2.resize(grey, (200, 64), interpolation=cv2.INTER_AREA), cv2.CV_32F, 0, 1)

    def sharpness(degrees: float) -> float:
        level = cv2.warpAffine(edges, cv2.getRotationMatrix2D((100, 32), degrees, 1), (200, 64))
        return float(np.square(level.sum(axis=1)).sum())

    return max((step / 2 for step in range(-30, 31)), key=sharpness)


def _without_plate(photo: Photo) -> Pixels:
    """The plate and its rim are replaced by a blend of what lies above and below."""
    x, y, w, h = photo.box
    area = Box(x - w // 12, y - h // 5, w + w // 6, h + 2 * h // 5)
    pixels = photo.pixels.copy()
    patch = part(pixels, area.intersection(Box(0, 0, *photo.size)))
    patch[:] = cv2.resize(cv2.resize(patch[[0, -1]], (4, 2)), patch.shape[1::-1])
    return pixels


def as_scenery(photo: Photo) -> Pixels:
    scale = SCENERY_HEIGHT / photo.size[1]
    size = max(SCENERY_HEIGHT // 2, round(photo.size[0] * scale)), SCENERY_HEIGHT
    return cv2.resize(_without_plate(photo), size, interpolation=cv2.INTER_AREA)


def warped(photo: Photo, about_plate: Floats) -> Photo:
    """A homography about the plate's centre. Mirror images without the plate fill the corners."""
    corners = cv2.perspectiveTransform((photo.corners - photo.centre)[None], about_plate)[0]
    centre = np.clip(photo.centre, 4 - corners.min(axis=0), photo.size - corners.max(axis=0) - 4)
    matrix = _shift(centre) @ about_plate @ _shift(-photo.centre)
    canvas = cv2.warpPerspective(
        _without_plate(photo), matrix, photo.size, borderMode=cv2.BORDER_REFLECT
    )
    cv2.warpPerspective(photo.pixels, matrix, photo.size, canvas, borderMode=cv2.BORDER_TRANSPARENT)
    return Photo(canvas, corners + centre)


def rotation(degrees: float) -> Floats:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def _shift(offset: Floats) -> Floats:
    return np.array([[1, 0, offset[0]], [0, 1, offset[1]], [0, 0, 1]])


def resized(photo: Photo, x: float, y: float) -> Photo:
    interpolation = cv2.INTER_AREA if max(x, y) <= 1 else cv2.INTER_CUBIC
    pixels = cv2.resize(photo.pixels, None, fx=x, fy=y, interpolation=interpolation)
    return Photo(pixels, photo.corners * (x, y))


def at_plate_width(photo: Photo, plate_width: float) -> Photo:
    scale = plate_width / photo.plate_width
    return resized(photo, scale, scale)


def window(photo: Photo, width: int, height: int) -> Box:
    """Inside the photo, and as nearly centred on the plate as that allows."""
    size = np.array([width, height])
    x, y = np.clip(np.round(photo.box.centre - size / 2), 0, photo.size - size)
    return Box(int(x), int(y), width, height)


def cropped(photo: Photo, area: Box) -> Photo:
    return Photo(part(photo.pixels, area), photo.corners - area[:2])


def part(pixels: Pixels, area: Box) -> Pixels:
    return pixels[area.y : area.y + area.h, area.x : area.x + area.w]


def to_bytes(levels: Floats) -> Pixels:
    return np.asarray(np.clip(levels + 0.5, 0, 255), np.uint8)
