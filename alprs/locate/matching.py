"""Steps 2 and 3.1 of the paper: nearest descriptors by k-d trees, and the orientation filter."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from alprs.core.arrays import Flags, Floats, Ints
from alprs.locate.sift import Features

MAX_ROTATION_DEGREES = 10.0
"""The paper's 2π/36."""
_KD_TREES = 1  # FLANN's number for this kind of index


@dataclass(frozen=True)
class Matches:
    """m pairs of keypoints, as row numbers into the two feature tables."""

    template: Ints
    image: Ints
    distances: Floats
    """Euclidean, between descriptors, whose length is 512."""

    def __len__(self) -> int:
        return len(self.distances)

    def select(self, chosen: Flags | Ints) -> Matches:
        return Matches(self.template[chosen], self.image[chosen], self.distances[chosen])


class DescriptorIndex:
    """FLANN k-d trees, the same on every run. Threads may search one index together.

    Args:
        descriptors: (n, 128), the rows to search among.
        trees: How many randomised trees are built.
        checks: How many leaves the best-bin-first search visits for each query.

    >>> stored = np.eye(128, dtype=np.float32)
    >>> _, rows, _ = DescriptorIndex(stored).nearest(stored[[5, 9]], 1, math.inf)
    >>> rows.tolist()
    [5, 9]
    """

    def __init__(self, descriptors: Floats, *, trees: int = 1, checks: int = 32) -> None:
        self._descriptors = np.ascontiguousarray(descriptors, np.float32)
        self._checks = checks
        self._index = cv2.flann.Index()
        if len(descriptors):
            cv2.setRNGSeed(0)  # the splits are drawn from this thread's generator
            self._index.build(self._descriptors, {"algorithm": _KD_TREES, "trees": trees})

    def nearest(
        self, queries: Floats, neighbours: int, max_distance: float
    ) -> tuple[Ints, Ints, Floats]:
        """Query rows, indexed rows and distances of each query's nearest descriptors."""
        neighbours = min(neighbours, len(self._descriptors))
        if not neighbours or not len(queries):
            return np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, np.float32)
        found, squared = self._index.knnSearch(queries, neighbours, params={"checks": self._checks})
        close = (squared <= max_distance**2) & (found >= 0)
        return np.nonzero(close)[0], found[close].astype(np.int64), np.sqrt(squared[close])


def match_from_templates(
    templates: Features,
    image_index: DescriptorIndex,
    neighbours: int = 1,
    max_distance: float = math.inf,
) -> Matches:
    """Pair each template keypoint with its nearest keypoints in the image.

    Args:
        templates: The templates' keypoints.
        image_index: The image's descriptors.
        neighbours: How many image keypoints each template keypoint gets.
        max_distance: Pairs whose descriptors lie farther apart are left out.

    >>> keypoints = Features(np.zeros((3, 2)), np.ones(3), np.zeros(3), np.eye(3, 128, dtype="f"))
    >>> len(match_from_templates(keypoints, DescriptorIndex(keypoints.descriptors), neighbours=2))
    6
    """
    return Matches(*image_index.nearest(templates.descriptors, neighbours, max_distance))


def match_from_image(
    image: Features,
    template_index: DescriptorIndex,
    neighbours: int = 1,
    max_distance: float = math.inf,
) -> Matches:
    """Pair each image keypoint with its nearest template keypoints; one index serves all images."""
    image_rows, template_rows, distances = template_index.nearest(
        image.descriptors, neighbours, max_distance
    )
    return Matches(template_rows, image_rows, distances)


def rotations(matches: Matches, templates: Features, image: Features) -> Floats:
    """How far each image keypoint is turned from its template keypoint, from -180° to 180°."""
    turns: Floats = image.angles[matches.image] - templates.angles[matches.template]
    wrapped: Floats = (turns + 180) % 360 - 180
    return wrapped


def filter_orientation(
    matches: Matches,
    templates: Features,
    image: Features,
    tolerance: float = MAX_ROTATION_DEGREES,
) -> Matches:
    """Step 3.1: the candidates for inliers, whose two keypoints point the same way.

    Args:
        matches: The pairs to filter.
        templates: The keypoints that `matches.template` counts in.
        image: The keypoints that `matches.image` counts in.
        tolerance: The largest turn that is kept, in degrees.

    >>> def pointing(*degrees):
    ...     return Features(np.zeros((2, 2)), np.ones(2), np.array(degrees), np.zeros((2, 128)))
    >>> pairs = Matches(np.arange(2), np.arange(2), np.zeros(2))
    >>> filter_orientation(pairs, pointing(358, 90), pointing(3, 120)).image.tolist()
    [0]
    """
    return matches.select(np.abs(rotations(matches, templates, image)) <= tolerance)
