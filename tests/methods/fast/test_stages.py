from dataclasses import replace
from itertools import combinations, pairwise

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alprs.core.results import Box, Candidate, Character, Plate
from alprs.methods.fast.classify.linear import Linear
from alprs.methods.fast.classify.quadratic import Quadratic
from alprs.methods.fast.classify.softmax import softmax
from alprs.methods.fast.decode.placement import place_characters
from alprs.methods.fast.decode.spacing import NARROWNESSES, STEPS
from alprs.methods.fast.propose import blobs
from alprs.methods.fast.propose.activity import TILE, measure_activity
from alprs.methods.fast.verify.digits import DigitFinder
from alprs.methods.fast.verify.pooling import pool_readings
from alprs.methods.fast.verify.verifier import SIFT_ODDS, check_digits
from tests.scenes import flat_plate, reader, scene

seeds = st.integers(0, 2**32 - 1)


@given(seeds, st.integers(1, 70), st.integers(1, 200))
def test_blobs_are_the_connected_components_of_the_local_threshold(seed, height, width):
    rng = np.random.default_rng(seed)
    pixels = cv2.resize(rng.integers(256, size=(9, 22), dtype=np.uint8), (width, height))
    tiles = rng.random((-(-height // TILE), -(-width // TILE))) < 0.9
    found = blobs.find_blobs(pixels, measure_activity(np.zeros_like(pixels)), tiles, 1.0)

    radius = 4
    side = 2 * radius + 1
    padded = np.pad(pixels.astype(int), radius, "edge")
    sums = np.lib.stride_tricks.sliding_window_view(padded, (side, side)).sum(axis=(2, 3))
    excess = (pixels.astype(int) * side**2 - sums) * np.kron(tiles, np.ones((TILE, TILE)))[
        :height, :width
    ]
    expected = [
        (x + w / 2, y + h / 2, w, h, light)
        for light, ink in enumerate((excess < -(side**2), excess > side**2))
        for x, y, w, h, area in cv2.connectedComponentsWithStats(ink.view("u1"), connectivity=4)[2][
            1:
        ]
        if blobs.MIN_HEIGHT <= h <= blobs.MAX_HEIGHT and w <= 2.2 * h and area > 0.17 * w * h
    ]
    columns = [blobs.X, blobs.Y, blobs.WIDTH, blobs.HEIGHT, blobs.LIGHT]
    assert sorted(map(tuple, found[:, columns].tolist())) == sorted(expected)


@given(seeds, st.integers(1, 36), st.integers(1, 3))
def test_each_placement_is_the_best_of_all(seed, windows, longest):
    rng = np.random.default_rng(seed)
    evidence, narrow = rng.normal(0, 2, windows).astype(np.float32), rng.integers(2, size=windows)
    spacings = rng.normal(0, 2, (longest, NARROWNESSES, STEPS)).astype(np.float32)

    def total(places):
        gains = [
            spacings[slot, narrow[a] + narrow[b], b - a] if 0 < b - a < STEPS else -np.inf
            for slot, (a, b) in enumerate(pairwise(places), 1)
        ]
        return sum(evidence[x] for x in places) + sum(gains)

    found = place_characters(evidence, narrow, spacings)
    for count in range(1, min(longest, windows) + 1):
        best = max(map(total, combinations(range(windows), count)))
        assert [found.totals[count - 1], total(found.of(count))] == pytest.approx(
            [best] * 2, abs=1e-4
        )
    assert total(found.best()) == pytest.approx(found.totals.max(), abs=1e-4)


@given(seeds, st.integers(0, 14), st.integers(1, 40), st.integers(1, 70), st.integers(1, 70))
def test_scores_are_weighted_sums_of_squares(seed, windows, inputs, axes, outputs):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(windows, inputs)) * 10.0 ** rng.integers(-3, 4, (windows, 1))
    first = Linear.of(rng.normal(size=(axes, inputs)), rng.normal(size=axes))
    second = Linear.of(rng.normal(size=(outputs, axes)), rng.normal(size=outputs))
    scores = Quadratic(first, second).scores(values.astype(np.float32))
    errors = scores - (values @ first.weights.T + first.bias) ** 2 @ second.weights.T - second.bias
    largest = (np.abs(values) @ np.abs(first.weights.T) + np.abs(first.bias)) ** 2
    assert (np.abs(errors) <= 5e-4 * largest @ np.abs(second.weights.T) + 1e-6).all()


@pytest.mark.parametrize("row", [np.ones(1080), -np.eye(1080)[7], np.zeros(1080)])
def test_no_sum_overflows_when_a_window_equals_its_weights(row):
    quadratic = Quadratic(Linear.of(row[None], [0]), Linear.of([[1]], [0]))
    scores = quadratic.scores(row[None].astype(np.float32))
    assert scores.item() == pytest.approx((row @ row) ** 2, rel=0.002)


@given(seeds, st.integers(1, 200))
def test_softmax_is_the_usual_one_with_a_floor(seed, classes):
    scores = np.random.default_rng(seed).normal(0, 12, (3, classes))
    odds = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -30))
    np.testing.assert_allclose(softmax(scores), odds / odds.sum(axis=1, keepdims=True), rtol=1e-4)


@pytest.mark.parametrize(("claimed", "odds"), [("KRT5382", 2), ("KRT1414", 0)])
def test_sift_settles_a_doubtful_reading_by_its_digits(claimed, odds):
    found = reader().analyse(scene(flat_plate("KRT5382"))).findings
    attempt = next(attempt for attempt in found.attempts if attempt.plate)
    undecided = replace(attempt.verification, on_features=0.5, probability=0.5)
    decoding = replace(attempt.decoding, texts=(Candidate(claimed, 1),))
    chance = check_digits(undecided, decoding, DigitFinder(found.model.templates)).probability
    assert chance / (1 - chance) == pytest.approx(SIFT_ODDS[odds])


def reading(text, confidence, box, *candidates):
    characters = (Character(text[0], 1, Box(box.x, box.y, box.h // 2, box.h)),)
    others = tuple(Candidate(*pair) for pair in candidates)
    return Plate(text, confidence, "", box, box.corners, characters, others)


def test_readings_of_one_place_are_averaged_and_others_left_apart():
    here, there = Box(0, 0, 100, 30), Box(0, 40, 100, 30)
    first = reading("AAA1111", 0.5, here, ("AAA1117", 0.4))
    second = reading("AAA1117", 0.5, here, ("AAA1111", 0.2))
    apart = reading("AAA1111", 0.3, there)
    pooled, other = pool_readings([(apart, 1), (first, 1), (second, 1)])
    assert (pooled.text, pooled.confidence) == ("AAA1117", pytest.approx(0.45))
    assert pooled.candidates == (Candidate("AAA1111", pytest.approx(0.35)),)
    assert other == apart


def test_a_plates_small_print_does_not_take_its_place():
    plate = reading("AAA1111", 0.6, Box(0, 0, 100, 40))
    town = reading("SP1234", 0.7, Box(20, 0, 60, 10))
    assert pool_readings([(town, 1), (plate, 1)]) == (plate,)
