"""All that one run of the fast method found on its way."""

from dataclasses import dataclass
from typing import Literal

from alprs.core.results import Plate
from alprs.methods.fast.decode.texts import Decoding
from alprs.methods.fast.model import FastModel
from alprs.methods.fast.propose.activity import Activity
from alprs.methods.fast.propose.pyramid import Pyramid
from alprs.methods.fast.propose.rows import Proposal
from alprs.methods.fast.reader import RowResult
from alprs.methods.fast.verify.verifier import Verification

type Source = Literal[
    "blobs", "locator", "whole picture", "upside down", "sideways", "second reading"
]
type Flip = Literal["upside down", "mirrored"]


@dataclass(frozen=True)
class Attempt:
    """One proposal, followed as far as it went. The steps after one that failed are None."""

    proposal: Proposal
    source: Source
    result: RowResult
    decoding: Decoding | None = None
    """None also for a line of text, and where no layout fits without adding a character."""
    verification: Verification | None = None
    plate: Plate | None = None
    """None if the verification all but rules a plate out, or if it reads better `flipped`."""
    flipped: Flip | None = None


@dataclass(frozen=True)
class FastFindings:
    model: FastModel
    pyramid: Pyramid
    activity: tuple[Activity, ...]
    proposals: tuple[Proposal, ...]
    """The rows of blobs, best first."""
    attempts: tuple[Attempt, ...]
    """In the order made."""
    plates: tuple[Plate, ...]
