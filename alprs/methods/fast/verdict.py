"""Telling a plate from other lettering and from patterns that merely read as characters."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from alprs.classify.classes import CLASSES
from alprs.classify.linear import Linear
from alprs.layouts import ALPHABET
from alprs.locate.digits import DigitFinder, DigitSearch
from alprs.locate.pyramid import Pyramid
from alprs.methods.fast.reading import Reading
from alprs.segment.otsu import otsu
from alprs.segment.strip import StripScale, cut_strip

_DOUBTFUL = 0.1, 0.9
_RIM_SCALE = StripScale(8, 10, 28)
_ONE_LIKE = [ALPHABET.index(c) for c in "1I"]
_UNLIKE_LETTERS = [ALPHABET.index(c) for c in "2345679"]
_UNLIKE_DIGITS = [ALPHABET.index(c) for c in "ACEFHJKLMNPRTUVWXY"]


class Clues(NamedTuple):
    """What speaks for or against a reading being a plate."""

    mean_fit: float
    worst_fit: float
    """Logarithms of how much the windows look like any character."""
    broken_pattern: float
    """How much better they would fit if any character could stand anywhere."""
    uneven_spacing: float
    neighbours: float
    """Characters in the same row that the reading leaves out."""
    bars: float
    """The share of I and 1, which any upright stroke imitates."""
    one_kind: float
    """1 for a word or a number, 0 where letters and digits are both sure."""
    free_layout: float
    free_one_kind: float
    shortness: float
    """Characters short of seven."""
    two_rows: float
    even_contrast: float
    """Otsu's separability of ink and paper."""
    doubt: float
    """How unsure the classifier is of the characters."""
    spotter_fit: float
    """How far the spotter agrees with it."""
    side_rim: float
    level_rim: float
    """How clearly the paper ends left and right, and above and below, where a plate's would."""


@dataclass(frozen=True)
class Verdict:
    clues: Clues
    plateness: float
    """The probability that the reading is of a plate."""
    digit_search: DigitSearch | None = None
    """Made only when the clues leave doubt."""
    digit_votes: int = 0
    """SIFT matches that put the read digit in its place."""


def gather_clues(reading: Reading, pyramid: Pyramid) -> Clues:
    shapes, layout = reading.shapes, reading.layout
    any_fit = np.log(shapes.sum(axis=1) + np.float32(2e-3))
    neighbours = separability = 0.0
    for look, places in zip(reading.sightings, reading.places, strict=True):
        apart = np.abs(look.run[:, None] - places).min(axis=1) * look.cells.step > 0.5
        others = look.probabilities[look.run[apart]]
        neighbours += float(others[:, :CLASSES].sum() - 0.8 * others[:, _ONE_LIKE].sum())
        separability += float(look.levels.separability.max()) / len(reading.places)
    rows = zip(reading.sightings, reading.places, strict=True)
    spotted = np.concatenate([look.probabilities[places, :CLASSES] for look, places in rows])
    agreement = (spotted * np.sqrt(shapes)).sum(axis=1)
    digits, letters = shapes[:, _UNLIKE_LETTERS].sum(), shapes[:, _UNLIKE_DIGITS].sum()
    one_kind = math.exp(-min(digits, letters))
    free = float("L" not in layout.slots or "N" not in layout.slots)
    return Clues(
        float(any_fit.mean()),
        float(any_fit.min()),
        math.sqrt(float(np.maximum(any_fit - reading.fits, 0).sum())),
        math.sqrt(reading.spacing_cost + 1),
        math.sqrt(max(neighbours, 0)),
        float(shapes[:, _ONE_LIKE].sum() / len(shapes)) ** 2,
        one_kind,
        free,
        free * one_kind,
        max(7 - len(shapes), 0),
        len(reading.places) - 1,
        separability,
        math.sqrt(abs(float(np.log(reading.probabilities.max(axis=1)).sum()))),
        float(np.log(agreement + np.float32(0.01)).mean()),
        *_rims(reading, pyramid),
    )


def _rims(reading: Reading, pyramid: Pyramid) -> tuple[float, float]:
    """Beyond the characters, the grey level of a sign stays that of its paper."""
    look = reading.sightings[-1]
    first, last = look.cells.centres(reading.places[-1][[0, -1]]).tolist()
    rows_above = (len(reading.places) - 1) * 0.6
    to_text = np.array([[1, 0, first], [0, 1 + 2 * rows_above, -rows_above], [0, 0, 1]])
    frame = look.strip.frame.adjusted(to_text, last - first)
    strip = cut_strip(pyramid, replace(frame, shaded=False), _RIM_SCALE, 2.25)
    pixels, levels = strip.pixels, otsu(strip.characters) if frame.shaded else look.levels
    columns, lines = pixels[10:18].mean(axis=0), pixels[:, 18:-18].mean(axis=1)
    paper, ink = levels.light_mean, levels.dark_mean
    sides = np.array([columns[:13], columns[-13:]]), np.array([lines[:9], lines[-9:]])
    side, level = (np.abs(s - paper).max(axis=1).min() / max(paper - ink, 1) for s in sides)
    return min(float(side), 0.8), min(float(level), 0.8)


def count_digit_votes(reading: Reading, finder: DigitFinder) -> tuple[DigitSearch, int]:
    """Match the digit templates in the reading's last row."""
    look, places = reading.sightings[-1], reading.places[-1]
    scale = look.strip.scale
    xs = (look.cells.centres(places) - look.strip.start) * scale.pitch
    left = max(0, round(xs[0] - scale.pitch))
    gain = 160 / max(look.levels.light_mean - look.levels.dark_mean, 1)
    patch = look.strip.pixels[:, left : round(xs[-1] + scale.pitch)]
    search = finder.search(
        cv2.addWeighted(patch, gain, patch, 0, 40 - gain * look.levels.dark_mean)
    )
    text, votes = reading.text[-len(places) :], 0
    for digit in search.digits:
        off = np.hypot(xs - left - digit.centre_xy[0], scale.height / 2 - digit.centre_xy[1])
        if off.min() < 0.35 * scale.pitch and 0.7 < digit.height / scale.character_height < 1.4:
            voted = finder.templates.digits[search.votes.templates[digit.members]]
            votes += int((voted == ALPHABET.index(text[off.argmin()])).sum())
    return search, votes


@dataclass(frozen=True)
class Judge:
    """Two logistic regressions: on the clues, and on the clues with SIFT's votes."""

    on_clues: Linear
    with_votes: Linear

    def verdict(self, clues: Clues, reading: Reading, finder: DigitFinder | None) -> Verdict:
        plateness = _probability(self.on_clues, clues)
        if finder is None or not _DOUBTFUL[0] < plateness < _DOUBTFUL[1]:
            return Verdict(clues, plateness)
        search, votes = count_digit_votes(reading, finder)
        return Verdict(
            clues, _probability(self.with_votes, with_votes(clues, votes)), search, votes
        )


def with_votes(clues: Clues, votes: int) -> tuple[float, ...]:
    return *clues, math.log1p(votes)


def _probability(regression: Linear, values: tuple[float, ...]) -> float:
    logit = float(regression.weights[0] @ values + regression.bias[0])
    return 1 / (1 + math.exp(min(-logit, 50)))
