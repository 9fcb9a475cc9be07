"""The classifier's opinion of each window of a well-framed strip."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from alprs.core.arrays import Flags, Floats, Ints
from alprs.core.jit import kernel
from alprs.core.simd import filled, load, store, sum_of
from alprs.methods.fast.classify.classes import CLASS_SHARES, CLASSES, LETTER_I, ONE
from alprs.methods.fast.classify.quadratic import Quadratic
from alprs.methods.fast.classify.softmax import softmax
from alprs.methods.fast.straighten.alignment import DetectedRow

_SURELY_EMPTY = 0.992
"""The classifier is spared the windows where the detector is this sure of no character."""
_LEAST_EVIDENCE, _MOST_EVIDENCE = -7.0, 12.0
SURELY_NONE = _LEAST_EVIDENCE + 0.5
"""No text is reported that has a character in a window of this evidence."""
_EVIDENCE_BIAS = 0.7
"""In training, windows that only look like a character are commoner than on a plate."""
_SHARPENING = np.float32(1.2)
"""The rendered plates are harder than most real ones, which leaves the classifier too modest."""
_SAME_CHARACTER = 3
"""A character shows in so many windows to each side, and in one fewer if it is narrow."""
_IS_NARROW = np.isin(range(CLASSES), (ONE, LETTER_I)).astype(np.float32)
_SUPPRESSION = 1.5
_NO_OPINION = CLASS_SHARES.astype(np.float32)
_TRACE = np.float32(1e-9)
"""Of every class, in windows that the classifier is spared."""
_COVERED = 0.55, 0.92
"""The cover detector's probabilities at which doubt begins, and is full."""
_COVER_DOUBT = 0.75
"""The share of a hidden character's probability that is spread over all classes."""
_CUT, _UNSEEN = (0.2, 0.65), 0.72
"""The same for the share of a character that lies outside the photo, and when none is seen."""
_CELL_ENDS = np.array([[-0.4], [0.4]])
_ONE_PITCH_AROUND = np.ones((1, 19), np.uint8)
_UNSEEN_EVIDENCE = -1.5
"""For a character beyond the edge of the photo, which may be there or not."""


@dataclass(frozen=True)
class CharacterClassifier:
    quadratic: Quadratic
    """CLASSES outputs for each typeface, and last, one for no character."""
    typefaces: tuple[str, ...]
    cover: Quadratic
    """Two outputs: the character is in full view, or something hides a part of it."""


@dataclass(frozen=True)
class ClassifiedRow:
    detected: DetectedRow
    classes: Floats
    """(windows, typefaces, CLASSES): probabilities, given that a character stands there."""
    evidence: Floats
    """(windows,) the log-odds of a character against none."""
    narrow: Ints
    """(windows,) 1 where it would be a 1 or an I."""
    typefaces: tuple[str, ...]


def classify_row(
    row: DetectedRow, classifier: CharacterClassifier, photo_shape: tuple[int, ...]
) -> ClassifiedRow:
    count = len(row.probabilities)
    (wanted,) = (row.probabilities[:, CLASSES] < _SURELY_EMPTY).nonzero()
    windows = row.histograms.windows(wanted)
    scores = classifier.quadratic.scores(windows)
    scores[:, -1] -= _EVIDENCE_BIAS
    classes = np.empty((count, len(classifier.typefaces), CLASSES), np.float32)
    (pooled, evidence), narrow = np.zeros((2, count), np.float32), np.empty(count, np.int64)
    _pool_neighbours(softmax(scores * _SHARPENING), wanted, classes, pooled, narrow)
    _keep_peaks(pooled, narrow, _SUPPRESSION, evidence)
    cut = _beyond_edges(row, photo_shape)
    if cut is not None:
        _allow_unseen(evidence, cut > _UNSEEN)
        # A stem at the very edge may be what is left of an N or an H.
        _add_doubt(classes, np.arange(count), cut * (1 + 0.6 * narrow), _CUT, 1.0)
    covered = softmax(classifier.cover.scores(windows))[:, 1].astype(np.float64)
    _add_doubt(classes, wanted, covered, _COVERED, _COVER_DOUBT)
    return ClassifiedRow(row, classes, evidence, narrow, classifier.typefaces)


@kernel
def _add_doubt(
    classes: Floats, places: Ints, signs: Floats, ramp: tuple[float, float], most: float
) -> None:
    """Spread up to `most` of each window's probability over all classes, as its sign rises."""
    (low, high), typefaces = ramp, classes.shape[1]
    no_opinion = load(_NO_OPINION, 0, CLASSES) / typefaces
    for index in range(len(places)):
        doubt = most * min((signs[index] - low) / (high - low), 1.0)
        for typeface in range(typefaces if doubt > 0 else 0):
            at = (places[index] * typefaces + typeface) * CLASSES
            own = load(classes, at, CLASSES)
            store(classes, at, own + doubt * (no_opinion - own))


@kernel
def _pool_neighbours(
    probabilities: Floats, places: Ints, classes: Floats, gains: Floats, narrow: Ints
) -> None:
    """Give each neighbouring window a quarter of every opinion.

    A character then stands in the middle of the windows that show it, and all of them name it.
    `gains` starts as zeros, and gets each window's evidence above the least.
    """
    count, size = len(classes), classes.shape[1] * CLASSES
    for at in range(0, count * size, CLASSES):
        store(classes, at, filled(_TRACE, CLASSES))
    for row in range(len(places)):
        own, present = row * (size + 1), filled(np.float32(0), CLASSES)
        for at in range(0, size, CLASSES):
            present += load(probabilities, own + at, CLASSES)
        odds = math.log((sum_of(present) + 1e-9) / (probabilities[row, size] + 1e-9))
        for x in range(max(places[row] - 1, 0), min(places[row] + 2, count)):
            share = 0.5 if x == places[row] else 0.25
            gains[x] += share * max(odds - _LEAST_EVIDENCE, 0.0)
            for at in range(0, size, CLASSES):
                opinion = share * load(probabilities, own + at, CLASSES)
                store(classes, x * size + at, load(classes, x * size + at, CLASSES) + opinion)
    for x in range(count):
        shapes = filled(np.float32(0), CLASSES)
        for at in range(x * size, (x + 1) * size, CLASSES):
            shapes += load(classes, at, CLASSES)
        total = sum_of(shapes)
        narrow[x] = 2 * sum_of(shapes * load(_IS_NARROW, 0, CLASSES)) > total
        for at in range(x * size, (x + 1) * size, CLASSES):
            store(classes, at, load(classes, at, CLASSES) * (1 / total))


@kernel
def _keep_peaks(gains: Floats, narrow: Ints, suppression: float, evidence: Floats) -> None:
    """Windows beside a better one show the same character, and must not count as another."""
    for x in range(len(gains)):
        best, reach = gains[x], _SAME_CHARACTER - narrow[x]
        for other in range(x - _SAME_CHARACTER, x + _SAME_CHARACTER + 1):
            if 0 <= other < len(gains) and abs(other - x) <= reach and gains[other] > best:
                best = gains[other]
        gain = max(gains[x] - suppression * (best - gains[x]), 0.0)
        evidence[x] = min(_LEAST_EVIDENCE + gain, _MOST_EVIDENCE)


def _beyond_edges(row: DetectedRow, photo_shape: tuple[int, ...]) -> Floats | None:
    """The share of each window's character that would lie outside the photo, if any does."""
    frame, size, start = row.strip.frame, photo_shape[::-1], row.strip.start
    reach = frame.points([(start, 0), (frame.span - start, 0)])
    if all(0 <= x <= size[0] and 0 <= y <= size[1] for x, y in reach):
        return None
    centres = row.histograms.centres(np.arange(len(row.histograms)))
    ends = np.array(frame.points([(centres + _CELL_ENDS, 0)])[0])  # by axis, end and window
    beyond = np.maximum(-ends, ends - np.array(size)[:, None, None]).max(axis=(0, 1), initial=0)
    shares: Floats = beyond / (np.abs(ends[:, 1] - ends[:, 0]).max(axis=0) + 1e-9)
    return shares


def _allow_unseen(evidence: Floats, unseen: Flags) -> None:
    """Text that runs up to the edge of the photo may go on beyond it."""
    next_to_text = cv2.dilate(np.where(unseen, 0, evidence)[None], _ONE_PITCH_AROUND)[0] > 2
    evidence[unseen] = np.where(next_to_text, _UNSEEN_EVIDENCE, _LEAST_EVIDENCE)[unseen]
