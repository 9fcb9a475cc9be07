"""Telling a plate from other lettering and from patterns that merely read as characters."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from alprs.classify.linear import Linear
from alprs.layouts import ALPHABET
from alprs.locate.density import MIN_INLIERS
from alprs.locate.digits import DigitFinder, DigitSearch
from alprs.methods.fast.clues import Clues
from alprs.methods.fast.reading import Reading

DOUBTFUL = 0.15, 0.85
"""SIFT is asked when the clues give a plateness between these."""
SIFT_ODDS = 1 / 3, 1, 3
"""What none, one and more confirmed digits multiply a plate's odds by."""


@dataclass(frozen=True)
class Verdict:
    clues: Clues
    on_clues: float
    plateness: float
    """The probability that the reading is of a plate: on the clues alone, and in the end."""
    digit_search: DigitSearch | None = None
    """Made only when the clues leave doubt."""
    confirmed_digits: int = 0


def judge_reading(reading: Reading, clues: Clues, judge: Linear, finder: DigitFinder) -> Verdict:
    """`judge` is a logistic regression on the clues."""
    odds = math.exp(min(float(judge.weights[0] @ clues + judge.bias[0]), 50))
    on_clues = odds / (1 + odds)
    if not DOUBTFUL[0] < on_clues < DOUBTFUL[1]:
        return Verdict(clues, on_clues, on_clues)
    search = _search_last_row(reading, finder)
    confirmed = _count_confirmed(reading, search, finder)
    odds *= SIFT_ODDS[min(confirmed, 2)]
    return Verdict(clues, on_clues, odds / (1 + odds), search, confirmed)


def _search_last_row(reading: Reading, finder: DigitFinder) -> DigitSearch:
    look, xs = reading.sightings[-1], reading.strip_xs()
    gain = 160 / max(look.levels.light_mean - look.levels.dark_mean, 1)
    patch = look.strip.pixels[:, _patch_left(reading) : round(xs[-1] + look.strip.scale.pitch)]
    return finder.search(cv2.addWeighted(patch, gain, patch, 0, 40 - gain * look.levels.dark_mean))


def _patch_left(reading: Reading) -> int:
    return max(0, round(reading.strip_xs()[0]) - reading.sightings[-1].strip.scale.pitch)


def _count_confirmed(reading: Reading, search: DigitSearch, finder: DigitFinder) -> int:
    """The read digits on which the paper's three inliers of that digit's templates agree."""
    scale, xs = reading.sightings[-1].strip.scale, reading.strip_xs() - _patch_left(reading)
    text, confirmed = reading.text[-len(xs) :], set()
    for digit in search.digits:
        off = np.hypot(xs - digit.centre_xy[0], scale.height / 2 - digit.centre_xy[1])
        voted = finder.templates.digits[search.votes.templates[digit.members]]
        if (
            off.min() < 0.35 * scale.pitch
            and 0.7 < digit.height / scale.character_height < 1.4
            and (voted == ALPHABET.index(text[off.argmin()])).sum() >= MIN_INLIERS
        ):
            confirmed.add(off.argmin())
    return len(confirmed)
