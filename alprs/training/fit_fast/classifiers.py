"""Fitting the fast method's character detector and classifier to rendered shots."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.random import Generator
from sklearn.linear_model import Ridge

from alprs.core.arrays import Floats, Ints, Pixels
from alprs.layouts import TYPEFACES
from alprs.methods.fast.classify.classes import CLASSES
from alprs.methods.fast.classify.quadratic import Quadratic
from alprs.methods.fast.propose.pyramid import Pyramid, build_pyramid
from alprs.methods.fast.propose.rows import measure_pyramid, propose_rows, sweep_blobs
from alprs.methods.fast.straighten.alignment import CharacterDetector, align_row, glance
from alprs.methods.fast.straighten.correction import EndRegressor
from alprs.methods.fast.straighten.frame import RowFrame
from alprs.methods.fast.straighten.slant import first_frame
from alprs.training.fit_fast.examples import (
    NO_CHARACTER,
    Examples,
    Jitter,
    empty_examples,
    flipped_examples,
    missed_frame,
    no_characters,
    row_examples,
)
from alprs.training.fit_fast.regression import character_loss, cross_entropy_gradient, fit_quadratic
from alprs.training.fit_fast.shots import Shot

ROUGH = Jitter(pitch=0.16, height=0.15, offset=0.11, slant=0.16, bend=0.005)
"""As a proposal frames a row."""
CLOSE = Jitter(pitch=0.075, height=0.06, offset=0.04, slant=0.07, bend=0.002)
"""As the detector leaves it."""
_DETECTOR_AXES, _CLASSIFIER_AXES = 96, 576
_COVER_AXES = 60
_END_PENALTY = 0.01
_IN_VIEW, _HIDDEN = 0.07, 0.17


def detector_examples(shots: Iterable[Shot], rng: Generator) -> Iterator[Examples]:
    for shot in shots:
        for row in shot.rows:
            yield row_examples(shot.pyramid, row, ROUGH, 8, rng)
        if len(shot.rows) == 1:
            yield empty_examples(shot.pyramid, missed_frame(shot.rows[0].frame, rng), 2, rng)
        if rng.random() < 0.3:
            yield flipped_examples(shot.pyramid, shot.rows[0], rng)


def classifier_examples(
    shots: Iterable[Shot], detector: CharacterDetector, rng: Generator
) -> Iterator[Examples]:
    """The classes count on through the typefaces."""
    for shot in shots:
        for row in shot.rows:
            part = row_examples(shot.pyramid, row, CLOSE, 4, rng, detector.classifier)
            part.classes[part.classes != NO_CHARACTER] += CLASSES * TYPEFACES.index(shot.typeface)
            yield part
        if rng.random() < 0.1:
            yield flipped_examples(shot.pyramid, shot.rows[0], rng)


def cover_examples(shots: Iterable[Shot], rng: Generator) -> Iterator[Examples]:
    """The class is 1 for a character that is partly hidden, and 0 for one in full view."""
    for shot in shots:
        row = shot.rows[-1]
        part = row_examples(shot.pyramid, row, CLOSE, 0, rng)
        covered = np.broadcast_to(row.covered, len(row.text))
        if len(part.classes) == len(covered):
            plain = (covered < _IN_VIEW) | (covered > _HIDDEN)
            yield Examples(part.windows[plain], (covered[plain] > _HIDDEN) * 1, part.ends[plain])


def proposed_frames(pictures: Iterable[Pixels], each: int) -> Iterator[tuple[Pyramid, RowFrame]]:
    for pixels in pictures:
        pyramid = build_pyramid(pixels)
        for row in propose_rows(sweep_blobs(pyramid, measure_pyramid(pyramid)), each)[:each]:
            yield pyramid, first_frame(pyramid, row)


def false_characters(detector: CharacterDetector, patterns: Iterable[Pixels]) -> Iterator[Examples]:
    """What the detector takes for characters in pictures that hold none."""
    for pyramid, frame in proposed_frames(patterns, 3):
        row = align_row(pyramid, glance(pyramid, frame, detector), detector)[-1]
        yield no_characters(row.histograms.windows(row.run))


def fit_detector(examples: Examples, epochs: int, rng: Generator) -> CharacterDetector:
    windows, classes = examples.windows, examples.classes
    loss = character_loss(classes)
    classifier = fit_quadratic(windows, loss, CLASSES + 1, _DETECTOR_AXES, epochs, rng)
    ridges = [
        Ridge(_END_PENALTY * own.sum()).fit(windows[own].astype(np.float32), examples.ends[own])
        for own in (classes == c for c in range(CLASSES))
    ]
    weights = np.array([ridge.coef_ for ridge in ridges], np.float32)
    bias = np.array([ridge.intercept_ for ridge in ridges], np.float32)
    return CharacterDetector(classifier, EndRegressor(weights, bias))


def fit_classifier(examples: Examples, epochs: int, rng: Generator) -> Quadratic:
    outputs = len(TYPEFACES) * CLASSES + 1
    loss = character_loss(examples.classes)
    return fit_quadratic(examples.windows, loss, outputs, _CLASSIFIER_AXES, epochs, rng)


def fit_cover_detector(examples: Examples, epochs: int, rng: Generator) -> Quadratic:
    def gradient(scores: Floats, batch: Ints) -> Floats:
        return cross_entropy_gradient(scores, examples.classes[batch])

    return fit_quadratic(examples.windows, gradient, 2, _COVER_AXES, epochs, rng)
