import numpy as np
import pytest

from alprs.locate.matching import (
    DescriptorIndex,
    Matches,
    filter_orientation,
    match_from_templates,
)
from alprs.locate.sift import Features


def features(count=1, angle=0.0, seed=0):
    descriptors = np.random.default_rng(seed).integers(256, size=(count, 128)).astype(np.float32)
    return Features(np.zeros((count, 2)), np.ones(count), np.full(count, angle), descriptors)


@pytest.mark.parametrize(
    ("template", "image", "kept"),
    [(0, 10, True), (0, 10.1, False), (355, 4, True), (4, 355, True), (0, 180, False)],
)
def test_the_orientation_filter_wraps_around(template, image, kept):
    match = Matches(np.array([0]), np.array([0]), np.zeros(1))
    assert len(filter_orientation(match, features(angle=template), features(angle=image))) == kept


def test_a_template_keypoint_matches_several_with_its_twin_first():
    image = features(200)
    matches = match_from_templates(image, DescriptorIndex(image.descriptors), neighbours=2)
    assert list(matches.template) == list(np.repeat(np.arange(200), 2))
    assert list(matches.image[::2]) == list(range(200))
    assert not matches.distances[::2].any()


@pytest.mark.parametrize(("indexed", "expected"), [(0, 0), (1, 5), (2, 10)])
def test_an_image_with_too_few_keypoints(indexed, expected):
    index = DescriptorIndex(features(indexed).descriptors)
    assert len(match_from_templates(features(5), index, neighbours=2)) == expected


def test_every_build_of_the_trees_gives_the_same_matches():
    image, templates = features(2000), features(100, seed=1)
    first, second = (
        match_from_templates(templates, DescriptorIndex(image.descriptors)) for _ in range(2)
    )
    assert np.array_equal(first.image, second.image)
