"""One plate from many readings of it, by a vote on each character."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from alprs.results import Candidate, Character, Plate

MAX_CANDIDATES = 4
_LEAST_WEIGHT = 1e-3


def vote(readings: Iterable[Plate]) -> Plate | None:
    """The plate that the readings agree on, or None if there are none."""
    ballot = Ballot()
    for reading in readings:
        ballot.add(reading)
    return ballot.result() if ballot.readings else None


@dataclass
class _Tally:
    """The votes of the readings that share a layout and a length."""

    best: Plate
    weight: float = 0.0
    votes: defaultdict[int, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """Per position, the weight behind each character."""
    confidences: dict[tuple[int, str], float] = field(default_factory=dict)
    """The highest confidence with which each character was read at each position."""


class Ballot:
    """A running vote, whose size does not grow with the number of readings.

    The layout is chosen first and the characters within it, so the result fits a layout even
    when no single reading had it all right.
    """

    def __init__(self) -> None:
        self.readings = 0
        self._tallies: dict[tuple[str, int], _Tally] = {}

    def add(self, plate: Plate) -> None:
        self.readings += 1
        tally = self._tallies.setdefault((plate.layout, len(plate.text)), _Tally(plate))
        weight = max(plate.confidence, _LEAST_WEIGHT)
        tally.weight += weight
        if plate.confidence > tally.best.confidence:
            tally.best = plate
        for position, character in enumerate(plate.text):
            tally.votes[position][character] += weight

    def result(self) -> Plate:
        tally = max(self._tallies.values(), key=lambda tally: tally.weight)
        text = "".join(votes.most_common(1)[0][0] for votes in tally.votes.values())
        return replace(tally.best, text=text)
