"""What a method returns. Coordinates are pixels of the upright image, x right and y down."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

type Point = tuple[float, float]


class Box(NamedTuple):
    """An upright rectangle: its top left corner, width and height."""

    x: int
    y: int
    w: int
    h: int

    @classmethod
    def around(cls, points_xy: Iterable[Iterable[float]]) -> Box:
        """The smallest box that holds all the points."""
        xs, ys = zip(*points_xy, strict=True)
        left, top = math.floor(min(xs)), math.floor(min(ys))
        return cls(left, top, math.ceil(max(xs)) - left, math.ceil(max(ys)) - top)

    @property
    def xyxy(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom; the last two lie just outside the box.

        >>> Box(10, 20, 100, 30).xyxy
        (10, 20, 110, 50)
        """
        return self.x, self.y, self.x + self.w, self.y + self.h

    @property
    def area(self) -> int:
        return self.w * self.h

    @property
    def centre(self) -> Point:
        return self.x + self.w / 2, self.y + self.h / 2

    @property
    def corners(self) -> tuple[Point, ...]:
        """Clockwise from the top left."""
        right, bottom = self.x + self.w, self.y + self.h
        return (self.x, self.y), (right, self.y), (right, bottom), (self.x, bottom)

    def holds(self, point: Point) -> bool:
        return 0 <= point[0] - self.x <= self.w and 0 <= point[1] - self.y <= self.h

    def intersection(self, other: Box) -> Box:
        """The common part; it has no area when the boxes are apart."""
        left, top = max(self.x, other.x), max(self.y, other.y)
        right = min(self.x + self.w, other.x + other.w)
        bottom = min(self.y + self.h, other.y + other.h)
        return Box(left, top, max(0, right - left), max(0, bottom - top))

    def iou(self, other: Box) -> float:
        """Intersection over union."""
        common = self.intersection(other).area
        return common / (self.area + other.area - common) if common else 0.0

    def moved(self, dx: int, dy: int) -> Box:
        return Box(self.x + dx, self.y + dy, self.w, self.h)


@dataclass(frozen=True, slots=True)
class Character:
    text: str
    confidence: float
    box: Box


@dataclass(frozen=True, slots=True)
class Candidate:
    """Another way to read the same plate."""

    text: str
    confidence: float


@dataclass(frozen=True, slots=True)
class Plate:
    """One plate. `text` holds capitals and digits only; confidences run from 0 to 1.

    `corners` go clockwise from the top left. `candidates` are the runners-up, best first,
    without the reading itself. `country` is a lower-case ISO 3166 code, or None where the plate
    does not settle it.
    """

    text: str
    confidence: float
    layout: str
    box: Box
    corners: tuple[Point, ...]
    characters: tuple[Character, ...]
    candidates: tuple[Candidate, ...] = ()
    country: str | None = None

    @property
    def readings(self) -> tuple[Candidate, ...]:
        """The plate's own text, and then its runners-up."""
        return Candidate(self.text, self.confidence), *self.candidates

    def moved(self, dx: int, dy: int) -> Plate:
        return replace(
            self,
            box=self.box.moved(dx, dy),
            corners=tuple((x + dx, y + dy) for x, y in self.corners),
            characters=tuple(replace(c, box=c.box.moved(dx, dy)) for c in self.characters),
        )
