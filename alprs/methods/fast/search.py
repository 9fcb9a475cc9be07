"""Working through the proposals of one photo, with no more effort than it calls for."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from alprs.core.results import Plate, Point
from alprs.methods.fast.attempts import PlateReader
from alprs.methods.fast.decode.prior import LONGEST_PLATE
from alprs.methods.fast.decode.reading import Reading
from alprs.methods.fast.findings import Attempt, Source
from alprs.methods.fast.propose.pyramid import Pyramid
from alprs.methods.fast.propose.rows import Proposal, other_guesses
from alprs.methods.fast.straighten.frame import RowFrame
from alprs.methods.fast.straighten.slant import first_frame
from alprs.methods.fast.verify.pooling import lies_on, pool_readings
from alprs.timing import StageClock

_FOUND = 0.3
_SURE = 0.85
"""A plate read with this confidence is not read again."""
_WORTH_REREADING = 0.03
_MOST_READINGS = 3
_CLOSE_CALL = 0.75
_NUDGES = (0.06, 0.02), (-0.06, -0.02), (0.06, -0.02), (-0.06, 0.02)
"""A text less likely than that can tip on a fraction of a pixel, so it is also read in frames
that are moved by so many pitches and character heights."""
_FAINT = 2.6
"""With fewer characters seen, the locator may have the polarity wrong, and else the pitch."""
_LEAST_MERIT, _BESIDE_A_PLATE = 1.1, 2
"""The merit that a row needs, and one that runs sideways or stands beside a plate."""
_PLAIN_ROW = 5
"""A row of this merit is tried without asking the locator."""
_LEAST_CHANCE, _SECOND_CHANCE, _LIKELY_PLATE = 0.7, 0.92, 0.993
"""The locator's, for a row to be tried: at all, sideways or beside a plate, and in more ways."""
_LEGIBLE_EVIDENCE = 4.5
_LINE_REACH = 2
"""Pitches beyond the characters that were read, since a line may be longer than a strip."""
_PIXELS_PER_PATIENCE = 200_000


class PhotoSearch:
    """The attempts made on one photo."""

    def __init__(self, reader: PlateReader, pyramid: Pyramid, clock: StageClock) -> None:
        self._reader, self._pyramid, self._clock = reader, pyramid, clock
        self._patience = 1 + math.sqrt(pyramid[0].size / _PIXELS_PER_PATIENCE)
        self._plates: list[Plate] = []
        self._lines: list[Reading] = []
        self.attempts: list[Attempt] = []
        self.plates_found = 0

    @property
    def found(self) -> bool:
        return self.plates_found > 0

    @property
    def lone_plate(self) -> bool:
        """Most photos hold one plate. One with none, or with several, is worth more effort."""
        return self.plates_found == 1

    def try_rows(self, rows: Iterable[Proposal], source: Source, effort: float) -> bool:
        """Whether a plate is found so far. `effort` sets how many rows in a row may give none."""
        failures = 0
        for row in rows:
            if failures >= effort * self._patience:
                break
            if row.merit < (_BESIDE_A_PLATE if self.lone_plate or row.sideways else _LEAST_MERIT):
                break
            if not self.is_read(row.centre) and not self._is_tried(row, source):
                failures = 0 if self._try(row, source) else failures + 1
        return self.found

    def try_best(self, rows: Sequence[Proposal]) -> list[Proposal]:
        """Try the first rows while they give plates, and return those that are left."""
        for index, row in enumerate(rows):
            if self.is_read(row.centre) or self._is_tried(row, "blobs"):
                continue
            if (self.found and row.merit < _PLAIN_ROW) or not self._try(row, "blobs"):
                least = _BESIDE_A_PLATE if self.lone_plate else _LEAST_MERIT
                return [r for r in rows[index:] if r.merit >= least and not self.is_read(r.centre)]
        return []

    def try_located(self, rows: Iterable[Proposal]) -> bool:
        """Whether a plate is found so far."""
        for row in rows:
            long_shot = self.lone_plate or row.sideways
            if row.merit < (_SECOND_CHANCE if long_shot else _LEAST_CHANCE):
                break
            if self.is_read(row.centre) or self._is_tried(row, "locator"):
                continue
            if self._try(row, "locator") or row.merit < _LIKELY_PLATE:
                continue
            faint = self.attempts[-1].result.passes[-1].strength <= _FAINT
            # Other pitches cost a whole reading each, which a long shot seldom repays.
            if not _is_legible(self.attempts[-1]) and (faint or not long_shot):
                any(self._try(view, "locator") for view in other_guesses(row, faint))
        return self.found

    def is_read(self, point: Point) -> bool:
        """Whether the point lies on a line of text, or on a plate that needs no further reading."""
        if self._lines and any(_lies_along(point, line) for line in self._lines):
            return True
        here = [plate.confidence for plate in self._plates if lies_on(point, plate)]
        return bool(here) and (
            max(here) >= _SURE or sum(confidence >= _FOUND for confidence in here) >= _MOST_READINGS
        )

    def illegible_rows(self, least: float) -> list[Proposal]:
        """Those that could not be read, by their merit and the characters seen, added up."""
        promise = {
            attempt.proposal: attempt.proposal.merit + attempt.result.passes[-1].strength
            for attempt in self.attempts
            if attempt.source in ("blobs", "locator")
            and not attempt.proposal.sideways
            and not _is_legible(attempt)
        }
        ranked = sorted(promise, key=lambda row: -promise[row])
        return [row._replace(merit=promise[row]) for row in ranked if promise[row] >= least]

    def plates(self) -> tuple[Plate, ...]:
        mirrored = [a.proposal.centre for a in self.attempts if a.flipped == "mirrored"]
        plates = pool_readings(
            [
                (a.plate, a.verification.probability)
                for a in self.attempts
                if a.plate and a.verification
            ]
        )
        # One attempt that saw mirrored lettering outweighs others that only half read it.
        return tuple(
            plate
            for plate in plates
            if plate.confidence >= _SURE or not any(lies_on(point, plate) for point in mirrored)
        )

    def _try(self, row: Proposal, source: Source) -> bool:
        """Whether it gave a plate."""
        known = any(p.confidence >= _FOUND and lies_on(row.centre, p) for p in self._plates)
        with self._clock.stage("straighten"):
            frame = first_frame(self._pyramid, row)
        if source == "upside down":
            attempt = self._record(row, source, _turned(frame))
        elif row.sideways:
            attempt = self._record(row, source, frame, _turned(frame))
        else:
            attempt = self._record(row, source, frame)
        if attempt.flipped == "upside down" and attempt.decoding:
            attempt = self._record(row, "upside down", _turned(_last_frame(attempt)))
        best = attempt.plate.confidence if attempt.plate else 0
        if _WORTH_REREADING < best < _SURE and attempt.decoding:
            frame = self._reader.refined_frame(attempt.decoding)
            again = self._record(row, "second reading", frame)
            if again.flipped == "upside down":
                frame = _turned(frame)
                again = self._record(row, "upside down", frame)
            best = max(best, again.plate.confidence if again.plate else 0)
            if best >= _FOUND and attempt.decoding.texts[0].confidence < _CLOSE_CALL:
                for u, v in _NUDGES:
                    moved = frame.moved(u, frame.span + u, v)
                    self._record(row, "second reading", moved, upright=not again.flipped)
        self.plates_found += best >= _FOUND and not known
        return best >= _FOUND

    def _record(
        self, row: Proposal, source: Source, *frames: RowFrame, upright: bool = False
    ) -> Attempt:
        pyramid, clock = self._pyramid, self._clock
        attempt = self._reader.attempt(pyramid, row, source, frames, clock, upright=upright)
        self.attempts.append(attempt)
        self._plates += [attempt.plate] if attempt.plate else []
        self._lines += [r for r in attempt.result.readings[:1] if _is_line_of_text(attempt, r)]
        return attempt

    def _is_tried(self, row: Proposal, source: Source) -> bool:
        """The same row often turns up at two levels of the pyramid."""
        return any(
            (row.light, row.sideways) == (other.light, other.sideways)
            and 0.85 < row.pitch / other.pitch < 1.18
            and abs(row.x - other.x) + abs(row.length - other.length) / 2 < 0.4 * row.pitch
            and abs(row.y - other.y) + abs(row.height - other.height) < 0.15 * row.height
            for attempt in self.attempts
            if (attempt.source == "upside down") == (source == "upside down")
            for other in [attempt.proposal]
        )


def _is_line_of_text(attempt: Attempt, reading: Reading) -> bool:
    too_long = len(reading.rows) == 1 and len(reading.shapes) > LONGEST_PLATE
    return too_long and not attempt.plate and float(reading.evidence.mean()) > _LEGIBLE_EVIDENCE


def _lies_along(point: Point, line: Reading) -> bool:
    u, v = line.rows[0].detected.strip.frame.unproject(np.array([point]))[0]
    first, last = line.reach(0)
    return bool(abs(v) < 0.4 and first - _LINE_REACH < u < last + _LINE_REACH)


def _turned(frame: RowFrame) -> RowFrame:
    return frame.flipped(across=True, down=True)


def _last_frame(attempt: Attempt) -> RowFrame:
    return attempt.result.passes[-1].strip.frame


def _is_legible(attempt: Attempt) -> bool:
    seen = attempt.result.passes[-1].strength >= max(0.8 * (attempt.proposal.blobs or 7), 3)
    return seen and bool(
        attempt.verification and attempt.verification.features.mean_evidence > _LEGIBLE_EVIDENCE
    )
