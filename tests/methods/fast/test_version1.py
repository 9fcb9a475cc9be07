"""A model folder that release 1 wrote opens, and reads as well as it did."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest

from alprs import Recognizer
from alprs.datasets import load_dataset
from alprs.methods.fast.classify.softmax import softmax
from alprs.methods.fast.model import load_model
from alprs.resources import SAMPLE_PHOTO
from benchmarks.scoring import read_set
from benchmarks.sets import NO_PLATE, REGIONS
from tests.scenes import flat_plate, reader, scene

FOLDER = Path(__file__).parents[2] / "fixtures" / "version1" / "fast"
RIGHT_IN_RELEASE_1 = {
    "br": 57,
    "eu": 48,
    "eu-other": 6,
    "cbpf": 25,
    "street": 100,
    "carpark": 19,
    "gate": 242,
    "moto": 3,
}
"""Whole plates that this folder read there, under each set's region."""
SLACK = 2
"""In one set, since `street` has two close calls that rounding tips. In all there is none."""
old_reader = cache(lambda region: Recognizer(region=region, model=FOLDER))


def affine(table, values):
    return values @ table[:, :-1].T.astype(float) + table[:, -1]


def test_the_converted_classifiers_give_the_scores_of_version_1():
    histograms = reader().analyse(scene()).findings.attempts[0].result.passes[-1].histograms
    windows = histograms.windows(np.arange(len(histograms)))
    with np.load(FOLDER / "weights.npz") as old:
        components = affine(old["components"], windows)
        pairs = [
            0.35 * components[:, i] * components[:, j] for i in range(48) for j in range(i + 1)
        ]
        detector = affine(old["spotter"], windows)
        classifier = affine(old["classifier"], np.column_stack([windows, *pairs]))
        classifier += 0.45 * detector[:, [*range(36)] * 3 + [36]]
        ends = old["ends"]
    model = load_model(FOLDER)
    for own, scores in (
        (model.detector.classifier, detector),
        (model.classifier.quadratic, classifier),
    ):
        squares = (windows.astype(float) @ own.axes.weights.T + own.axes.bias) ** 2
        exact = squares @ own.squares.weights.T + own.squares.bias
        np.testing.assert_allclose(exact, scores, atol=0.01)
        np.testing.assert_allclose(softmax(own.scores(windows)), softmax(scores), atol=0.02)
    np.testing.assert_array_equal(model.detector.regressor.weights, ends[..., :-1])
    assert model.classifier.typefaces == ("din", "fe", "mandatory")


@pytest.mark.parametrize("region", [None, "br"])
def test_it_reads_the_sample_and_both_kinds_of_brazilian_plate(region):
    photos = {
        "ABC1234": SAMPLE_PHOTO,
        "RIO2G18": scene(flat_plate("RIO2G18", "br-mercosul")),
        "NXT7046": scene(flat_plate("NXT7046", "br-grey-motorcycle"), 130),
    }
    for text, photo in photos.items():
        assert [plate.text for plate in old_reader(region).recognize(photo)] == [text]


def test_it_reads_real_photos_as_well_as_it_did(real_photos):
    def read(name, region):
        return read_set(old_reader(region).recognize, load_dataset(real_photos / name).samples)

    right = {name: len(read(name, REGIONS[name]).right) for name in RIGHT_IN_RELEASE_1}
    assert all(right[name] >= count - SLACK for name, count in RIGHT_IN_RELEASE_1.items()), right
    assert sum(right.values()) >= sum(RIGHT_IN_RELEASE_1.values()), right
    assert len(read(NO_PLATE, "br").wrong) <= 1
