"""What is measured of a reading to tell whether it is of a plate."""

import math
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from alprs.core.arrays import Floats, Ints
from alprs.core.jit import kernel
from alprs.core.simd import highest_of, load, sum_of
from alprs.layouts import ALPHABET
from alprs.methods.fast.classify.classes import CLASSES, LETTER_I, ONE
from alprs.methods.fast.decode.prior import FREE
from alprs.methods.fast.decode.reading import Reading
from alprs.methods.fast.describe.gradients import WINDOW_STEP
from alprs.methods.fast.propose.pyramid import Pyramid
from alprs.methods.fast.verify.surroundings import measure_surroundings

_KINDS = np.array(
    [[c in kind for c in ALPHABET] for kind in ("1I", "23456789", "ABCDEFGHJKLMNPQRSTUVWXYZ")],
    np.float32,
)
"""Bars, and the digits and the letters that cannot pass for the other kind."""
_CLEAR_EVIDENCE = 6
_USUAL_BARS = 0.45
_GAP = 1.3
_USUAL_LENGTH = 7
_WIDEST_USUAL = 0.8
"""Pitch over height."""


class PlateFeatures(NamedTuple):
    mean_evidence: float
    least_evidence: float
    """The log-odds that the windows show characters."""
    doubt: float
    """How unsure the classifier is of which characters they are."""
    agreement: float
    """How far the detector names the same characters."""
    likelihood: float
    """Of the text, its spacing and its lettering, under the layouts and the free reading."""
    layout_share: float
    """The part of that which the layouts give."""
    grouped: float
    """1 if a gap parts the characters into groups."""
    unevenness: float
    """How much the other steps between the characters vary."""
    plain_typeface: float
    """How far the lettering is a plain sans, as that of signs is."""
    neighbours: float
    """Characters in the same row that the reading leaves out."""
    bars: float
    """The share of I and 1, which any upright stroke imitates."""
    only_letters: float
    only_digits: float
    shortness: float
    """Characters short of seven."""
    two_rows: float
    wideness: float
    """How much wider the characters are than a plate's."""
    light_on_dark: float
    separability: float
    """Otsu's, of ink and paper."""
    cropped: float
    side_rim: float
    weaker_rim: float
    stronger_rim: float
    strokes_around: float
    overlay: float
    """These six are `Surroundings`."""


def measure_features(reading: Reading, pyramid: Pyramid) -> PlateFeatures:
    shapes, count = reading.shapes, len(reading.shapes)
    evidence = [min(own, _CLEAR_EVIDENCE) for own in reading.evidence.tolist()]
    rows = [row.detected for row in reading.rows]
    neighbours = agreement = doubt = 0.0
    steps: list[float] = []
    for index, (row, places) in enumerate(zip(rows, reading.places, strict=True)):
        own = shapes[count - len(places) :] if index else shapes[: len(places)]
        left_out, agreed, unsure = _compare_with_detector(row.probabilities, row.run, places, own)
        neighbours, agreement, doubt = neighbours + left_out, agreement + agreed, doubt + unsure
        steps += [(b - a) * WINDOW_STEP for a, b in pairwise(places.tolist())]
    bars, digits, letters = _KINDS.dot(shapes.sum(axis=0)).tolist()
    by_typeface = reading.by_typeface.sum(axis=(0, 2)).tolist()
    plain = [typeface == "grotesque" for typeface in reading.rows[0].typefaces]
    likelihood = reading.likelihood + 1e-30
    frame = rows[-1].strip.frame
    pitch, height = frame.cell_size()
    around = measure_surroundings(reading, pyramid)
    # A word or a short number is a sign far more often than a plate, unless it is cropped out.
    in_scene = 1 - around.cropped
    return PlateFeatures(
        sum(evidence) / count,
        min(evidence),
        math.sqrt(abs(doubt / count)),
        agreement / count,
        max(math.log(likelihood), -25),
        float(reading.by_form[reading.forms.layouts > FREE].sum()) / likelihood,
        float(max(steps) > _GAP),
        sum([abs(step - 1) for step in steps if step <= _GAP]) / len(steps),
        sum(compress(by_typeface, plain)) / sum(by_typeface),
        math.sqrt(max(neighbours, 0)),
        max(bars / count - _USUAL_BARS, 0),
        in_scene * math.exp(-1.5 * digits),
        in_scene * math.exp(-1.5 * letters),
        in_scene * max(_USUAL_LENGTH - count, 0),
        len(rows) - 1,
        max(math.log(pitch / height / _WIDEST_USUAL), 0),
        frame.light,
        sum([row.histograms.levels.separability for row in rows]) / len(rows),
        *around,
    )


@kernel
def _compare_with_detector(
    detected: Floats, run: Ints, places: Ints, shapes: Floats
) -> tuple[float, float, float]:
    """One row's sums for `neighbours`, `agreement` and `doubt`."""
    neighbours = agreement = doubt = 0.0
    for x in run:
        apart = True
        for place in places:
            apart &= abs(x - place) * WINDOW_STEP > 0.5
        bars = detected[x, ONE] + detected[x, LETTER_I]
        neighbours += apart * (1 - detected[x, CLASSES] - 0.8 * bars)
    for i in range(len(places)):
        shape = load(shapes, i * CLASSES, CLASSES)
        named = load(detected, places[i] * (CLASSES + 1), CLASSES)
        agreement += math.log(sum_of(named * math.sqrt(shape)) + 0.02)
        doubt -= math.log(highest_of(shape))
    return neighbours, agreement, doubt
