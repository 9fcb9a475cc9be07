"""A row's own coordinates, and how they lie in the photo."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike

from alprs.core.arrays import Floats
from alprs.core.results import Point


def row_corners(span: float) -> list[Point]:
    """(u, v) of the corners of a row's character cells, clockwise from the top left."""
    right = span + 0.5
    return [(-0.5, -0.5), (right, -0.5), (right, 0.5), (-0.5, 0.5)]


@dataclass(frozen=True)
class RowFrame:
    """u counts pitches along the row, and v character heights below its middle.

    Its characters are thought to have their centres from u = 0 to u = `span`.
    """

    to_photo: Floats
    """(3, 3) homography from (u, v) to pixels of the photo."""
    span: float
    light: bool
    """Light characters on dark."""
    bend: float = 0
    """A row bent round a bumper is a parabola: bend × u × (u − span) is added to v."""

    def project(self, points_uv: ArrayLike) -> Floats:
        """Pixels of the photo, in the shape of `points_uv`, whose last axis is (u, v)."""
        given = np.asarray(points_uv)
        return np.stack(self.points([(given[..., 0], given[..., 1])])[0], axis=-1)

    def points(self, points_uv: Iterable[tuple[Any, Any]]) -> list[tuple[Any, Any]]:
        """(x, y) of each (u, v). These may be arrays, but a few points are quicker as numbers."""
        (a, b, c), (d, e, f), (g, h, i) = self.to_photo.tolist()
        points = []
        for u, straight in points_uv:
            v = straight + self._sag(u) if self.bend else straight
            depth = g * u + h * v + i + 1e-300
            points.append(((a * u + b * v + c) / depth, (d * u + e * v + f) / depth))
        return points

    def unproject(self, points_xy: Floats) -> Floats:
        """The inverse of `project`."""
        to_row = cv2.invert(self.to_photo)[1]
        points: Floats = cv2.perspectiveTransform(points_xy.reshape(1, -1, 2), to_row)[0]
        if self.bend:
            points[:, 1] -= self._sag(points[:, 0])
        return np.reshape(points, points_xy.shape)

    def through(self, corners: Sequence[Sequence[float]], span: float, bend: float = 0) -> RowFrame:
        """The frame whose `row_corners` lie at these (u, v), and which bends by `bend` more."""
        if bend := bend + self.bend:
            (left, top), (right, _), _, (_, bottom) = corners
            pitch = (right - left) / (span + 1)
            lift = bend * pitch**2 * (span + 0.5) / 2
            corners = [(u, v + self._sag(u) - lift) for u, v in corners]
            bend *= pitch**2 / (bottom - top)
        both = np.array([row_corners(span), corners], np.float32)
        to_own = cv2.getPerspectiveTransform(both[0], both[1])
        return RowFrame(self.to_photo.dot(to_own), span, self.light, bend)

    def moved(self, first: float, last: float, down: float = 0) -> RowFrame:
        """The same row from u = `first` to `last`, or the one `down` character heights below."""
        corners = [(u + first, v + down) for u, v in row_corners(last - first)]
        return self.through(corners, last - first)

    def flipped(self, *, across: bool, down: bool) -> RowFrame:
        """Read from the other end, from the other side, or both, which is upside down."""
        u, v = -1 if across else 1, -1 if down else 1
        to_own = np.array([[u, 0, self.span * across], [0, v, 0], [0, 0, 1]])
        return RowFrame(self.to_photo.dot(to_own), self.span, self.light, v * self.bend)

    def cell_size(self) -> tuple[float, float]:
        """The pitch and the character height in pixels of the photo, in mid-row."""
        (a, b, c), (d, e, f), (g, h, i) = self.to_photo.tolist()
        u = self.span / 2
        depth = g * u + i or 1e-9
        x, y, scale = (a * u + c) / depth, (d * u + f) / depth, 1 / abs(depth)
        return math.hypot(a - g * x, d - g * y) * scale, math.hypot(b - h * x, e - h * y) * scale

    def _sag(self, u: Any) -> Any:
        """At one u, or at an array of them."""
        return self.bend * u * (u - self.span)
