"""From a rough frame to a well-framed strip: find characters, correct the frame, and repeat."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from alprs.core.arrays import Floats, Ints
from alprs.core.jit import kernel
from alprs.methods.fast.classify.classes import CLASSES, LETTER_I, ONE
from alprs.methods.fast.classify.quadratic import Quadratic
from alprs.methods.fast.classify.softmax import softmax
from alprs.methods.fast.decode.placement import place_characters
from alprs.methods.fast.decode.spacing import GAP_CHANCE, Spacing, log_likelihoods
from alprs.methods.fast.describe.gradients import STRIP_SCALE, Histograms, describe_strip
from alprs.methods.fast.propose.pyramid import Pyramid
from alprs.methods.fast.straighten.correction import Correction, EndRegressor, correct_frame
from alprs.methods.fast.straighten.frame import RowFrame
from alprs.methods.fast.straighten.strip import Strip, cut_strip

LONGEST_RUN = 14
"""Longer than any plate, so that a line of text shows as one."""
ANY_SPACING = log_likelihoods([Spacing(GAP_CHANCE)] * LONGEST_RUN)

_ROUGH_SPACING = ANY_SPACING * np.float32(0.6)
"""A rough frame's pitch is often off, so spacing counts for less."""
_CHARACTER_BONUS = np.float32(2.1)
"""A character is worth placing where its probability is above exp(-_CHARACTER_BONUS)."""
_NEVER_SURE = 1.002
_CLOSEST_STEP = 5
"""In windows, on average over a run."""
WORTH_ALIGNING, _LINE_OF_TEXT, _SETBACK = 1.5, 12, 0.7
"""Strengths: too low to go on, too high for a plate, and a loss that undoes a correction."""
_SETTLED, _OVERHANG = 0.065, 1.5
_MOST_PASSES = 4
_GLANCE, _GLANCE_MARGIN = 6.5, 1.3
_USUAL_ROW = 9.5
_MARGINS = 3.3, 5
"""In pitches. The shorter the row so far, the further its other characters may lie."""


@dataclass(frozen=True)
class CharacterDetector:
    """Finds characters in badly framed strips, and tells how the frame is off."""

    classifier: Quadratic
    """CLASSES outputs, and one more for no character."""
    regressor: EndRegressor


@dataclass(frozen=True)
class DetectedRow:
    """One pass of the detector along a row, whatever layout it may have."""

    strip: Strip
    histograms: Histograms
    probabilities: Floats
    """(windows, CLASSES + 1)"""
    run: Ints
    """The windows of the likeliest run of characters."""
    classes: Ints
    trust: Floats
    """The likeliest class in each of those, and its probability."""
    strength: float
    """About how many characters the run holds for sure."""
    regressor: EndRegressor

    @cached_property
    def correction(self) -> Correction:
        """Computed on demand: most rows show too little to need one."""
        characters = self.run, self.classes, self.trust
        return correct_frame(self.strip.frame, self.histograms, *characters, self.regressor)

    @property
    def is_settled(self) -> bool:
        """Whether the frame is right, and the run does not go on far beyond it."""
        centres = self.histograms.centres(self.run).tolist()
        overhang = max(-centres[0], centres[-1] - self.strip.frame.span)
        return bool(overhang < _OVERHANG) and self.correction.size < _SETTLED

    def strip_xs(self, places: Ints) -> Floats:
        """The centres of those windows, in pixels of the strip."""
        return (self.histograms.centres(places) - self.strip.start) * self.strip.scale.pitch


def align_row(
    pyramid: Pyramid, start: DetectedRow, detector: CharacterDetector, least: float = WORTH_ALIGNING
) -> list[DetectedRow]:
    """Every pass from the `glance` on, the best one last.

    A row in which the detector sees no more than `least` characters is given up.
    """
    passes = [start]
    while len(passes) < _MOST_PASSES and least < passes[-1].strength < _LINE_OF_TEXT:
        last, first = passes[-1], len(passes) == 1
        if not first and (last.strength < len(passes) or last.is_settled):
            break
        frame = last.correction.frame
        margin = min(max(_USUAL_ROW - frame.span, _MARGINS[0]), _MARGINS[1])
        row = detect_characters(pyramid, frame, margin, detector)
        if not first and row.strength < last.strength - _SETBACK:
            break
        passes.append(row)
    return passes


def glance(pyramid: Pyramid, frame: RowFrame, detector: CharacterDetector) -> DetectedRow:
    """The first pass. It goes little beyond the frame, since most rows are no text."""
    return detect_characters(
        pyramid, frame, max((_GLANCE - frame.span) / 2, _GLANCE_MARGIN), detector
    )


def detect_characters(
    pyramid: Pyramid, frame: RowFrame, margin: float, detector: CharacterDetector
) -> DetectedRow:
    strip = cut_strip(pyramid, frame, STRIP_SCALE, margin)
    histograms = describe_strip(strip)
    count = len(histograms)
    probabilities = softmax(detector.classifier.scores(histograms.windows(np.arange(count))))
    evidence, narrow = np.empty(count, np.float32), np.empty(count, np.int64)
    _weigh_windows(probabilities, evidence, narrow)
    run = place_characters(evidence, narrow, _ROUGH_SPACING[: count // _CLOSEST_STEP]).best()
    classes, trust = np.zeros(len(run), np.int64), np.zeros(len(run), np.float32)
    strength = _name_characters(probabilities, run, classes, trust)
    found = run, classes, trust, strength
    return DetectedRow(strip, histograms, probabilities, *found, detector.regressor)


@kernel
def _weigh_windows(probabilities: Floats, evidence: Floats, narrow: Ints) -> None:
    for x in range(len(evidence)):
        present = _NEVER_SURE - probabilities[x, CLASSES]
        evidence[x] = math.log(present) + _CHARACTER_BONUS
        narrow[x] = 2 * (probabilities[x, ONE] + probabilities[x, LETTER_I]) > present


@kernel
def _name_characters(probabilities: Floats, run: Ints, classes: Ints, trust: Floats) -> float:
    """The run's strength. A window counts half for showing a character, and half for which."""
    total = 0.0
    for i in range(len(run)):
        for c in range(CLASSES):
            if probabilities[run[i], c] > trust[i]:
                classes[i], trust[i] = c, probabilities[run[i], c]
        total += (1 - probabilities[run[i], CLASSES] + trust[i]) / 2
    return total
