"""Reading well-framed rows under each layout, and weighing the layouts against each other."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from alprs.arrays import Floats, Ints
from alprs.classify.classes import CLASSES, SLOT_KINDS, SLOT_WEIGHTS
from alprs.classify.linear import softmax
from alprs.classify.pairs import PairClassifier
from alprs.layouts import ALPHABET, TYPEFACES, Layout
from alprs.methods.fast.sighting import CHARACTER_BONUS, WINDOW_STEP, Sighting
from alprs.results import Candidate
from alprs.segment.placement import RowPattern, fixed_pattern, free_pattern, place_characters

_OTHER_TYPEFACE = 0.1
"""How often a character looks more like another typeface than like its plate's."""
_UNREADABLE = 2e-3
_CANDIDATES = 5


@dataclass(frozen=True)
class Grammar:
    """A layout, prepared for placing and scoring characters."""

    layout: Layout
    rows: tuple[RowPattern, ...]
    slot_weights: Floats
    """(characters, 1, CLASSES)"""
    typeface_mix: Floats
    """(the layout's typefaces, all typefaces): what each lends to each."""

    @classmethod
    def of(cls, layout: Layout) -> "Grammar":
        rows, start = [], 0
        for centres in layout.rows:
            slots = layout.slots[start : start + len(centres)]
            shortest = len(slots) - len(layout.lengths) + 1
            pitches = [centre / layout.pitch for centre in centres]
            rows.append(
                free_pattern(slots, shortest, WINDOW_STEP, spread=0.11, gap=2.5)
                if layout.free_spacing
                else fixed_pattern(slots, pitches, shortest, WINDOW_STEP)
            )
            start += len(centres)
        own = np.array([[name == other for other in TYPEFACES] for name in layout.typefaces])
        mix = (own * len(TYPEFACES) * (1 - _OTHER_TYPEFACE) + _OTHER_TYPEFACE).astype(np.float32)
        weights = SLOT_WEIGHTS[[SLOT_KINDS.index(slot) for slot in layout.slots], None]
        return cls(layout, tuple(rows), weights, mix)


@dataclass(frozen=True)
class Reading:
    """n characters as one layout would have them."""

    layout: Layout
    sightings: tuple[Sighting, ...]
    places: tuple[Ints, ...]
    """Per row, the window of each character."""
    shapes: Floats
    """(n, CLASSES): what each window looks like, whatever its position allows."""
    probabilities: Floats
    """(n, CLASSES), given the position and the plate's typeface."""
    fits: Floats
    """(n,) the logarithm of how well each window suits its position."""
    typeface: str
    spacing_cost: float
    score: float
    """A log-likelihood, comparable between the layouts of one row."""

    @cached_property
    def text(self) -> str:
        return "".join([ALPHABET[index] for index in self.probabilities.argmax(axis=1).tolist()])


def read_rows(
    sightings: tuple[Sighting, ...], grammars: Sequence[Grammar], classifier: PairClassifier
) -> list[Reading]:
    """One reading per layout that has so many rows and fits into them, best first."""
    placed = []
    for grammar in grammars:
        if len(grammar.rows) == len(sightings):
            pairs = zip(sightings, grammar.rows, strict=True)
            placements = [place_characters(look.evidence, row) for look, row in pairs]
            if all(len(placement.places) for placement in placements):
                placed.append((grammar, placements))
    if not placed:
        return []
    # Layouts agree on most windows, so each is classified once.
    looks_like = []
    for row, look in enumerate(sightings):
        used = sorted({x for _, placements in placed for x in placements[row].places.tolist()})
        table = np.empty((len(look.cells), len(TYPEFACES), CLASSES), np.float32)
        found = classifier.probabilities(look.cells.windows(np.array(used)))
        table[used] = found[:, :-1].reshape(len(used), -1, CLASSES)
        looks_like.append(table)
    readings = []
    for grammar, placements in placed:
        places = tuple(placement.places for placement in placements)
        classes = np.concatenate([t[x] for t, x in zip(looks_like, places, strict=True)])
        cost = sum(placement.spacing_cost for placement in placements)
        readings.append(_weigh(grammar, sightings, places, classes, cost))
    return sorted(readings, key=lambda reading: -reading.score)


def _weigh(
    grammar: Grammar,
    sightings: tuple[Sighting, ...],
    places: tuple[Ints, ...],
    classes: Floats,
    spacing_cost: float,
) -> Reading:
    """One typeface serves the whole plate, which is what tells a Mercosul B from a grey 8."""
    count, layout = len(classes), grammar.layout
    odds = (grammar.typeface_mix @ classes + np.float32(1e-9)) * grammar.slot_weights[:count]
    totals = odds.sum(axis=2)
    fits = np.log(totals + np.float32(_UNREADABLE))
    likelihoods = fits.sum(axis=0)
    shares, best = softmax(likelihoods), int(likelihoods.argmax())
    likelihood = float(likelihoods[best]) - math.log(shares[best] * len(shares))
    return Reading(
        layout,
        sightings,
        places,
        classes.sum(axis=1),
        shares @ (odds / totals[:, :, None]),
        fits[:, best],
        layout.typefaces[best],
        spacing_cost,
        likelihood + count * CHARACTER_BONUS - spacing_cost + math.log(layout.weight),
    )


def rank_texts(readings: Sequence[Reading]) -> list[Candidate]:
    """The likeliest texts, with their probabilities given that the rows are a plate."""
    shares = softmax(np.array([reading.score for reading in readings])).tolist()
    texts: dict[str, float] = defaultdict(float)
    for reading, share in zip(readings, shares, strict=True):
        if share < 1e-4:
            break
        best, text = reading.probabilities.max(axis=1), reading.text
        whole = share * float(best.prod())
        ratios = (reading.probabilities / best[:, None]).ravel()
        texts[text] += whole
        for swap in np.argsort(-ratios)[: len(text) + _CANDIDATES].tolist():
            position, other = divmod(swap, CLASSES)
            if ALPHABET[other] != text[position]:
                swapped = text[:position] + ALPHABET[other] + text[position + 1 :]
                texts[swapped] += whole * float(ratios[swap])
    ranked = sorted(texts.items(), key=lambda item: -item[1])[: 1 + _CANDIDATES]
    return [Candidate(text, min(probability, 1.0)) for text, probability in ranked]
