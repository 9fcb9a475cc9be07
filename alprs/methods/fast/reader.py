"""Steps 2 to 5 on one row: straighten, describe, classify and decode."""

from dataclasses import dataclass

import numpy as np

from alprs.layouts import Region
from alprs.methods.fast.classify.posteriors import CharacterClassifier, ClassifiedRow, classify_row
from alprs.methods.fast.decode.prior import LONGEST_PLATE, build_prior
from alprs.methods.fast.decode.reading import Reading, read_rows
from alprs.methods.fast.describe.gradients import WINDOW_STEP
from alprs.methods.fast.propose.pyramid import Pyramid
from alprs.methods.fast.straighten.alignment import (
    WORTH_ALIGNING,
    CharacterDetector,
    DetectedRow,
    align_row,
    detect_characters,
    glance,
)
from alprs.timing import StageClock

_LEGIBLE = 1.7
"""The detector must see about this many characters in a row before it is read."""
_CLEAR = 5
"""The evidence that at least two windows of a row must have."""
_LONGEST_HALF = 6
"""A second row is sought for one of at most so many characters."""
_LEAST_ROOM, _WIDE_MARGIN = 1.7, 3.6
"""In pitches: with less room beside its text, a row is cut again with this margin."""
_ROW_PITCH = 1.24
"""From one row to the next, in character heights, on most plates of two rows."""
_ROW_PITCHES = 1.0, 1.75
_LEAST_HEIGHT_RATIO = 0.7
_MOST_OFFSET = 1.6
"""Between the middles of two rows, in pitches."""


@dataclass(frozen=True)
class RowResult:
    passes: tuple[DetectedRow, ...]
    """The detector's passes along the row, the best last."""
    readings: tuple[Reading, ...]
    """Best first; none if the row holds too few characters."""


class RowReader:
    def __init__(
        self, region: Region, detector: CharacterDetector, classifier: CharacterClassifier
    ) -> None:
        self.detector, self._classifier = detector, classifier
        self.prior = build_prior(region, classifier.typefaces)

    def read(
        self, pyramid: Pyramid, start: DetectedRow, clock: StageClock, least: float = WORTH_ALIGNING
    ) -> RowResult:
        """`start` is a `glance` at the row."""
        with clock.stage("straighten"):
            passes = align_row(pyramid, start, self.detector, least)
        if len(passes) == 1 or passes[-1].strength < _LEGIBLE:
            return RowResult(tuple(passes), ())
        own, readings = self._read_alone(pyramid, passes[-1], clock)
        if readings and _near_an_end(readings[0]):
            with clock.stage("straighten"):
                whole = passes[-1].strip.frame.moved(*readings[0].reach(0))
                passes.append(detect_characters(pyramid, whole, _WIDE_MARGIN, self.detector))
            own, readings = self._read_alone(pyramid, passes[-1], clock)
        may_be_half = _is_clear(own) and not (readings and len(readings[0].shapes) > _LONGEST_HALF)
        for side in (-1, 1) if may_be_half else ():
            with clock.stage("straighten"):
                found = self._other_row(pyramid, passes[-1], side)
            if found:
                with clock.stage("classify"):
                    other = classify_row(found, self._classifier, pyramid[0].shape)
                with clock.stage("decode text"):
                    readings += read_rows((own, other)[::side], self.prior)
        return RowResult(tuple(passes), tuple(sorted(readings, key=lambda x: -x.score)))

    def _read_alone(
        self, pyramid: Pyramid, row: DetectedRow, clock: StageClock
    ) -> tuple[ClassifiedRow, list[Reading]]:
        """The readings come best first."""
        with clock.stage("classify"):
            own = classify_row(row, self._classifier, pyramid[0].shape)
        with clock.stage("decode text"):
            readings = read_rows((own,), self.prior) if _is_clear(own) else []
        return own, sorted(readings, key=lambda reading: -reading.score)

    def _other_row(self, pyramid: Pyramid, row: DetectedRow, side: int) -> DetectedRow | None:
        """The row above or below, if the two could be one plate's."""
        frame = row.correction.frame
        start = glance(pyramid, frame.moved(0, frame.span, side * _ROW_PITCH), self.detector)
        other = align_row(pyramid, start, self.detector)[-1]
        if not _LEGIBLE < other.strength < _LONGEST_HALF + 1.5:
            return None
        found = other.correction.frame
        u, v = frame.unproject(found.project([(found.span / 2, 0)]))[0].tolist()
        heights = sorted([frame.cell_size()[1], found.cell_size()[1]])
        fits = (
            _ROW_PITCHES[0] < side * v < _ROW_PITCHES[1]
            and heights[0] > _LEAST_HEIGHT_RATIO * heights[1]
            and abs(u - frame.span / 2) < _MOST_OFFSET
        )
        return other if fits else None


def _is_clear(row: ClassifiedRow) -> bool:
    return int(np.count_nonzero(row.evidence > _CLEAR)) >= 2


def _near_an_end(reading: Reading) -> bool:
    """Whether a plate's text could go on beyond the strip."""
    places, windows = reading.places[0].tolist(), len(reading.rows[0].evidence)
    room = min(places[0], windows - 1 - places[-1]) * WINDOW_STEP
    return room < _LEAST_ROOM and len(places) <= LONGEST_PLATE
