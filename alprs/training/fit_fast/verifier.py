"""Fitting the verifier to what the reader makes of rendered plates and of their look-alikes."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.random import Generator
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from alprs.core.arrays import Pixels
from alprs.layouts import Layout, Region
from alprs.methods.fast.classify.linear import Linear
from alprs.methods.fast.decode.texts import decode_texts
from alprs.methods.fast.reader import RowReader
from alprs.methods.fast.straighten.alignment import glance
from alprs.methods.fast.verify.features import PlateFeatures, measure_features
from alprs.timing import StageClock
from alprs.training.fit_fast.classifiers import proposed_frames
from alprs.training.fit_fast.lookalikes import shoot_lookalike, shoot_pattern
from alprs.training.fit_fast.shots import invented_layout, shoot_plate
from alprs.training.plates import random_text
from alprs.training.progress import counted
from alprs.training.scenes.lettering import render_caption, render_lettering

_UNLISTED = 0.2
"""The share of plates that fit no layout: vanity plates, and those of other countries."""
_UNLISTED_PATTERNS = ("LLLLLL?L?", "LLLL?L?NN?", "NNNNN?N?", "AAAAAA?A?", "LL?L?NNN?N?L?")

_SHARPENING = 1.3
"""Rendered plates and signs are more alike than real ones, which leaves the fit too modest."""
_PLATES_AT_THE_TOP, _CAPTIONS = 0.3, 0.3

type Case = tuple[PlateFeatures, bool]
"""A reading's features, and whether it is of a whole plate."""


def plates_and_lookalikes(
    region: Region, count: int, rng: Generator
) -> Iterator[tuple[Pixels, str]]:
    """Each picture with its plate's text, or with none."""
    weights = np.array([layout.weight for layout in region.layouts])
    for _ in counted(range(count), "Trying the reader"):
        if rng.random() < _UNLISTED:
            text = random_text(Layout("unlisted", rng.choice(_UNLISTED_PATTERNS)), rng)
            layout = invented_layout(len(text), rng)
        else:
            layout = region.layouts[rng.choice(len(weights), p=weights / weights.sum())]
            text = random_text(layout, rng)
        ornate = not layout.measured and rng.random() < 0.6
        shot = shoot_plate(layout, text, ornate, rng, wide=rng.random() < 0.7)
        yield _at_the_top(shot.pixels) if rng.random() < _PLATES_AT_THE_TOP else shot.pixels, text
        yield shoot_lookalike(render_lettering(rng), rng), ""
        if rng.random() < _CAPTIONS:
            yield _at_the_top(shoot_lookalike(render_caption(rng), rng)), ""
        yield shoot_pattern(rng), ""


def _at_the_top(pixels: Pixels) -> Pixels:
    return np.pad(pixels, ((0, 4 * len(pixels)), (0, 0)), mode="edge")


def try_pictures(reader: RowReader, pictures: Iterable[tuple[Pixels, str]]) -> Iterator[Case]:
    for pixels, truth in pictures:
        for pyramid, frame in proposed_frames([pixels], 2):
            start = glance(pyramid, frame, reader.detector)
            readings = reader.read(pyramid, start, StageClock()).readings
            if not readings or not (decoding := decode_texts(readings, reader.prior)):
                continue
            text = decoding.texts[0].text
            right = sum(map(str.__eq__, text, truth, strict=False))
            is_plate = len(text) == len(truth) and right >= len(truth) - 1
            # Where a plate is nearly read, the text's own probability shows the doubt.
            if is_plate or not truth or len(text) < len(truth) - 1:
                yield measure_features(readings[0], pyramid), is_plate
            if is_plate:
                break


def fit_verifier(cases: Iterable[Case]) -> Linear:
    features, labels = map(np.array, zip(*cases, strict=True))
    scaler = StandardScaler().fit(features)
    fitted = LogisticRegression(alpha=1 / 0.3).fit(scaler.transform(features), labels)
    weights = fitted.coef_ / scaler.scale_
    bias = fitted.intercept_ - weights @ scaler.mean_
    return Linear.of(_SHARPENING * weights, _SHARPENING * bias)
