"""One plate from many readings of it, by a vote on each character."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from alprs.core.results import Candidate, Plate

SURE = 0.9
CLEAR_MAJORITY = 0.75
"""A character with less than this share of the vote lowers the plate's confidence."""
MAX_CANDIDATES = 4
_MAX_VOTERS = 32
_MAX_VOTERS_BESIDE_SURE = 5
_WEAK = 0.8
"""Below this, a reading has no vote once another is sure."""
_WEIGHED_RANGE = 0.01, 0.99


def vote(readings: Iterable[Plate]) -> Plate | None:
    """The plate that the readings agree on, or None if there are none.

    Args:
        readings: Readings of one plate, from several frames or photos, in any order.

    >>> from alprs import recognize
    >>> from alprs.resources import SAMPLE_PHOTO
    >>> [plate] = recognize(SAMPLE_PHOTO)
    >>> vote([plate, replace(plate, text="ABC1284", confidence=0.6)]).text
    'ABC1234'
    """
    ballot = Ballot()
    for reading in readings:
        ballot.add(reading)
    return ballot.result() if ballot.readings else None


class Ballot:
    """A running vote among the best readings so far.

    The pattern of letters and digits is chosen first and the characters within it, so the result
    has a plate's form even when no single reading had it all right. Errors repeat from frame to
    frame, so repeating a reading does not make it surer.
    """

    def __init__(self) -> None:
        self.readings = 0
        self._best: list[Plate] = []

    def add(self, plate: Plate) -> None:
        self.readings += 1
        self._keep_best([plate])

    def merge(self, other: Ballot) -> None:
        self.readings += other.readings
        self._keep_best(other._best)

    def support(self, text: str) -> list[float]:
        """The confidences of the best readings that gave this text."""
        return [plate.confidence for plate in self._best if plate.text == text]

    @property
    def best_readings(self) -> list[Plate]:
        """The clearest reading of each pattern. The result lies where the first one does."""
        return [voters[0] for voters in self._parties()]

    def result(self) -> Plate:
        """The voted plate, as sure as its least sure character."""
        winners, *losers = parties = self._parties()
        total = sum(map(_party_weight, parties))
        rankings = _rankings(winners, total)
        text = "".join(ranking[0].text for ranking in rankings)
        confidence = min((ranking[0].confidence for ranking in rankings), default=0.0)
        rivals = [
            Candidate(text[:position] + other.text + text[position + 1 :], other.confidence)
            for position, ranking in enumerate(rankings)
            for other in ranking[1:]
        ]
        rivals += [
            Candidate(party[0].text, party[0].confidence * _party_weight(party) / total)
            for party in losers
        ]
        best = winners[0]
        return replace(
            best,
            text=text,
            confidence=confidence,
            country=_country([plate for plate in winners if plate.text == text]),
            characters=tuple(
                replace(character, text=ranking[0].text, confidence=ranking[0].confidence)
                for character, ranking in zip(best.characters, rankings, strict=False)
            ),
            candidates=_runners_up([*rivals, *best.candidates], text, confidence),
        )

    def _keep_best(self, plates: list[Plate]) -> None:
        ranked = sorted(self._best + plates, key=lambda p: (-p.confidence, -p.box.area))
        self._best = ranked[:_MAX_VOTERS]

    def _parties(self) -> list[list[Plate]]:
        """The voters by their pattern of letters and digits, the weightiest group first."""
        voters = self._best
        if voters[0].confidence >= SURE:
            voters = [
                plate
                for rank, plate in enumerate(voters)
                if plate.confidence >= (_WEAK if rank < _MAX_VOTERS_BESIDE_SURE else SURE)
            ]
        parties = defaultdict(list)
        for plate in voters:
            parties[tuple(map(str.isdigit, plate.text))].append(plate)
        return sorted(parties.values(), key=_party_weight, reverse=True)


def _weight(plate: Plate) -> float:
    """The square of its odds, so that a few clear readings outweigh many poor ones."""
    confidence = min(max(plate.confidence, _WEIGHED_RANGE[0]), _WEIGHED_RANGE[1])
    return (confidence / (1 - confidence)) ** 2


def _party_weight(party: list[Plate]) -> float:
    return sum(map(_weight, party))


def _country(voters: list[Plate]) -> str | None:
    """The one that readings with most of the weight name."""
    for country in {plate.country for plate in voters}:
        naming = [plate for plate in voters if plate.country == country]
        if _party_weight(naming) > _party_weight(voters) / 2:
            return country
    return None


def _rankings(voters: list[Plate], total: float) -> list[list[Candidate]]:
    """For each position its characters, best first.

    Each is as sure as the surest reading that has it, or less if it lacks a clear majority. A
    reading's runners-up vote too, by their probability against its own.
    """
    length = len(voters[0].text)
    votes: list[defaultdict[str, float]] = [defaultdict(float) for _ in range(length)]
    surest: list[defaultdict[str, float]] = [defaultdict(float) for _ in range(length)]
    for voter in voters:
        for reading in (r for r in voter.readings if len(r.text) == length):
            own = reading.text == voter.text
            share = 1 if own else reading.confidence / max(voter.confidence, _WEIGHED_RANGE[0])
            weight = _weight(voter) * min(share, 1)
            for position, character in enumerate(reading.text):
                if own or character != voter.text[position]:
                    votes[position][character] += weight
                    surest[position][character] = max(
                        surest[position][character], reading.confidence
                    )
    return [
        [
            Candidate(character, best[character] * min(1, weight / (CLEAR_MAJORITY * total)))
            for character, weight in sorted(tally.items(), key=lambda item: -item[1])
        ]
        for tally, best in zip(votes, surest, strict=True)
    ]


def _runners_up(rivals: list[Candidate], text: str, ceiling: float) -> tuple[Candidate, ...]:
    confidences: dict[str, float] = {}
    for rival in sorted(rivals, key=lambda rival: -rival.confidence):
        if rival.text != text:
            confidences.setdefault(rival.text, min(rival.confidence, ceiling, 1 - ceiling))
    return tuple(Candidate(*item) for item in confidences.items())[:MAX_CANDIDATES]
