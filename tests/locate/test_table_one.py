"""Table 1 of the paper, through the orientation filter and the density step."""

import numpy as np
import pytest

from alprs.locate.density import cast_votes
from alprs.locate.matching import Matches, filter_orientation
from alprs.locate.sift import Features
from alprs.locate.templates import TemplateFeatures
from alprs.methods.paper import locate

# x, y and θ in radians; the paper counts from 1.
TEMPLATE = [
    (15, 5, -1.6244128),
    (16, 9, 2.3460571),
    (16, 14, -2.3614827),
    (20, 3, 1.0139291),
    (23, 10, 0.6453162),
    (23, 10, -0.5482631),
    (25, 15, -0.3427376),
]
IMAGE = [
    (395, 108, -1.7278086),
    (396, 112, 2.3459965),
    (379, 24, 1.2154149),
    (399, 106, 1.1906057),
    (425, 105, 1.3271831),
    (403, 113, 0.6453041),
    (403, 113, -0.5482711),
    (486, 114, -0.4185706),
    (89, 217, -1.7855562),
    (205, 159, -1.7662604),
    (405, 118, -0.3422799),
]
MATCHED_TEMPLATE_POINT = np.array([1, 2, 3, 4, 4, 5, 6, 6, 7, 7, 7])


def features(rows):
    """The table gives no scales, so all are taken as equal."""
    table = np.array(rows, np.float32)
    ones = np.ones(len(table), np.float32)
    return Features(table[:, :2], ones, np.degrees(table[:, 2]) % 360, np.zeros((len(table), 128)))


@pytest.fixture
def candidates():
    matches = Matches(MATCHED_TEMPLATE_POINT - 1, np.arange(len(IMAGE)), np.zeros(len(IMAGE)))
    return filter_orientation(matches, features(TEMPLATE), features(IMAGE))


def test_the_orientation_filter_leaves_six_pairs(candidates):
    pairs = list(zip(candidates.template + 1, candidates.image + 1, strict=True))
    assert pairs == [(1, 1), (2, 2), (5, 6), (6, 7), (6, 8), (7, 11)]


def test_the_density_step_drops_point_8_and_finds_the_offset(candidates):
    centre = np.array([[20, 10]])
    digit = TemplateFeatures(
        features(TEMPLATE), np.zeros(7, int), np.array([3]), centre, np.array([18])
    )
    place = locate(cast_votes(candidates, digit, features(IMAGE)))
    assert list(candidates.image[place.members] + 1) == [1, 2, 6, 7, 11]
    assert tuple(place.centre_xy - centre[0]) == (380, 103)
    assert place.template == 0
