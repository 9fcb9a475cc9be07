"""Following one frame through all the steps, to a plate or to the reason why it is none."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from alprs.layouts import ALPHABET, Region
from alprs.methods.fast.classify.posteriors import SURELY_NONE
from alprs.methods.fast.decode.outline import outline_plate
from alprs.methods.fast.decode.reading import Reading
from alprs.methods.fast.decode.texts import Decoding, decode_texts
from alprs.methods.fast.findings import Attempt, Flip, Source
from alprs.methods.fast.model import FastModel
from alprs.methods.fast.propose.pyramid import Pyramid
from alprs.methods.fast.propose.rows import Proposal
from alprs.methods.fast.reader import RowReader
from alprs.methods.fast.straighten.alignment import glance
from alprs.methods.fast.straighten.correction import correct_frame
from alprs.methods.fast.straighten.frame import RowFrame
from alprs.methods.fast.verify.digits import DigitFinder
from alprs.methods.fast.verify.features import measure_features
from alprs.methods.fast.verify.verifier import check_digits, verify
from alprs.timing import StageClock

LEAST_PROBABILITY = 0.02
_WORTH_CHECKING, _SURE, _UPRIGHT = 0.05, 0.8, 60
"""A plate is tried flipped unless it is hopeless, or sure with the score of six characters."""
_LEAST_SEEN: dict[Source, float] = {"blobs": 1.8, "second reading": 1.5, "upside down": 3.2}
_LEAST_SEEN_OTHERWISE = 2.6
"""Characters that a first glance must show in a row, by where the row comes from."""
_FLIPS: tuple[tuple[bool, bool, Flip], ...] = (
    (True, True, "upside down"),
    (True, False, "mirrored"),
    (False, True, "mirrored"),
)
_FLIP_HANDICAP = 1.2
"""A flipped row is read unless the detector sees this many characters fewer in it."""
_FLIP_LEAD = 3
"""The log-odds against a flipped plate."""


class PlateReader:
    def __init__(self, region: Region, model: FastModel) -> None:
        self._model = model
        self._rows = RowReader(region, model.detector, model.classifier)
        self._finder = DigitFinder(model.templates)

    def attempt(
        self,
        pyramid: Pyramid,
        proposal: Proposal,
        source: Source,
        frames: Sequence[RowFrame],
        clock: StageClock,
        *,
        upright: bool = False,
    ) -> Attempt:
        """Reads the frame in which a glance shows most characters.

        With `upright`, earlier readings have settled which way round the row is.
        """
        with clock.stage("straighten"):
            glances = [glance(pyramid, frame, self._model.detector) for frame in frames]
        clearest = max(glances, key=lambda row: row.strength)
        least = _LEAST_SEEN.get(source, _LEAST_SEEN_OTHERWISE)
        result = self._rows.read(pyramid, clearest, clock, least)
        attempt = Attempt(proposal, source, result)
        if not result.readings:
            return attempt
        with clock.stage("verify"):
            verification = verify(
                measure_features(result.readings[0], pyramid), self._model.verifier
            )
        if verification.probability < LEAST_PROBABILITY:
            return replace(attempt, verification=verification)
        with clock.stage("decode text"):
            decoding = decode_texts(result.readings, self._rows.prior)
        if decoding is None or decoding.reading.evidence.min() <= SURELY_NONE:
            return replace(attempt, verification=verification)
        with clock.stage("verify"):
            verification = check_digits(verification, decoding, self._finder)
            plate = outline_plate(decoding, verification.probability, pyramid[0].shape[::-1])
        clear = plate.confidence > _SURE and result.readings[0].score > _UPRIGHT
        turned = source == "upside down" or proposal.sideways
        doubtful = plate.confidence > _WORTH_CHECKING and (turned or not clear) and not upright
        flipped = self._flip(pyramid, result.readings[0], clock) if doubtful else None
        kept = None if flipped else plate
        return Attempt(proposal, source, result, decoding, verification, kept, flipped)

    def refined_frame(self, decoding: Decoding) -> RowFrame:
        """The last row's frame, corrected by the characters that were decoded in it."""
        row, places = decoding.reading.rows[-1].detected, decoding.reading.places[-1]
        classes = np.array([ALPHABET.index(c) for c in decoding.texts[0].text[-len(places) :]])
        characters = places, classes, np.ones(len(places), np.float32)
        return correct_frame(row.strip.frame, row.histograms, *characters, row.regressor).frame

    def _flip(self, pyramid: Pyramid, reading: Reading, clock: StageClock) -> Flip | None:
        """How the row reads better than as it stands, if it does."""
        row, best, found = reading.rows[-1].detected, reading.score + _FLIP_LEAD, None
        for across, down, flip in _FLIPS:
            frame = row.strip.frame.flipped(across=across, down=down)
            with clock.stage("straighten"):
                start = glance(pyramid, frame, self._model.detector)
            rival = start.strength > row.strength - _FLIP_HANDICAP
            for other in self._rows.read(pyramid, start, clock).readings[:1] if rival else ():
                if other.score > best:
                    best, found = other.score, flip
        return found
