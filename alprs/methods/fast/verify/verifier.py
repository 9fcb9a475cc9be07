"""Telling a plate from other lettering and from patterns that merely read as characters."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from alprs.layouts import ALPHABET
from alprs.locate.density import MIN_INLIERS
from alprs.methods.fast.classify.linear import Linear
from alprs.methods.fast.decode.texts import Decoding
from alprs.methods.fast.verify.digits import DigitFinder, DigitSearch
from alprs.methods.fast.verify.features import PlateFeatures

DOUBTFUL = 0.15, 0.7
"""SIFT is asked when the features give a probability between these."""
SIFT_ODDS = 1 / 2, 1, 3
"""What none, one and more confirmed digits multiply a plate's odds by."""
_FEWEST_DIGITS = 2
_WORTH_CHECKING = 0.3
"""A text less likely than this is held back whatever SIFT says."""
_STRETCHED_INK, _STRETCHED_CONTRAST = 40, 160


@dataclass(frozen=True)
class Verification:
    features: PlateFeatures
    on_features: float
    probability: float
    """That the reading is of a plate: on the features alone, and in the end."""
    digit_search: DigitSearch | None = None
    """Made only when the features leave doubt."""
    confirmed_digits: int = 0


def verify(features: PlateFeatures, verifier: Linear) -> Verification:
    """`verifier` is a logistic regression."""
    score = math.sumprod(verifier.weights[0].tolist(), features) + verifier.bias.item()
    odds = math.exp(min(score, 50))
    return Verification(features, odds / (1 + odds), odds / (1 + odds))


def check_digits(first: Verification, decoding: Decoding, finder: DigitFinder) -> Verification:
    """Where doubt is left, let SIFT look for the digits of the reading's last row."""
    row, places = decoding.reading.rows[-1].detected, decoding.reading.places[-1]
    text = decoding.texts[0].text[-len(places) :]
    if (
        not DOUBTFUL[0] < first.probability < DOUBTFUL[1]
        or decoding.texts[0].confidence < _WORTH_CHECKING
        or sum(map(str.isdigit, text)) < _FEWEST_DIGITS
    ):
        return first
    scale, xs, levels = row.strip.scale, row.strip_xs(places), row.histograms.levels
    left = max(0, round(xs[0]) - scale.pitch)
    patch = row.strip.pixels[:, left : round(xs[-1]) + scale.pitch]
    gain = _STRETCHED_CONTRAST / levels.contrast
    search = finder.search(
        cv2.addWeighted(patch, gain, patch, 0, _STRETCHED_INK - gain * levels.ink)
    )
    confirmed = set()
    for digit in search.digits:
        off = np.hypot(xs - left - digit.centre_xy[0], scale.height / 2 - digit.centre_xy[1])
        voted = finder.templates.digits[search.votes.templates[digit.members]]
        if (
            off.min() < 0.35 * scale.pitch
            and 0.7 < digit.height / scale.character_height < 1.4
            and (voted == ALPHABET.index(text[off.argmin()])).sum() >= MIN_INLIERS
        ):
            confirmed.add(off.argmin())
    odds = first.probability / (1 - first.probability) * SIFT_ODDS[min(len(confirmed), 2)]
    return Verification(
        first.features, first.probability, odds / (1 + odds), search, len(confirmed)
    )
