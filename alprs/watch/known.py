"""The list of known plates, and the rule by which a reading opens the gate."""

from collections.abc import Mapping
from dataclasses import dataclass

from alprs.core.results import Plate
from alprs.outputs.records import SURE_CONFIDENCE
from alprs.watch.plates import neighbours, twin

type Entry = Mapping[str, str]
"""A row of the list, by the names of its columns."""


@dataclass(frozen=True)
class Match:
    known: Entry | None = None
    """Set only where the gate may open."""
    possibly: str | None = None
    """The known plate that the reading resembles, or equals without being sure."""


@dataclass(frozen=True)
class KnownPlates:
    entries: Mapping[str, Entry]
    """By plate."""

    def match(self, plate: Plate) -> Match:
        """Only the reading itself counts: a runner-up may be the neighbour's plate."""
        same = (plate.text, twin(plate.text, plate.country))
        if text := next((text for text in same if text in self.entries), None):
            sure = plate.confidence >= SURE_CONFIDENCE
            return Match(self.entries[text]) if sure else Match(possibly=text)
        near = (other for text in same if text for other in neighbours(text))
        return Match(possibly=next((other for other in near if other in self.entries), None))
