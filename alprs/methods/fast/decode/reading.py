"""Ways to cut one row or two into characters, each weighed under all the forms of its length."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count, product
from operator import sub

import numpy as np

from alprs.core.arrays import Floats, Ints
from alprs.core.jit import kernel
from alprs.core.simd import filled, load, store
from alprs.layouts import ALPHABET
from alprs.methods.fast.classify.classes import CLASSES
from alprs.methods.fast.classify.posteriors import ClassifiedRow
from alprs.methods.fast.decode.placement import place_characters
from alprs.methods.fast.decode.prior import ANY_BREAK, SETS_AT_ONCE, FormTable, Prior
from alprs.methods.fast.decode.spacing import STEPS
from alprs.methods.fast.straighten.alignment import ANY_SPACING

_WITHIN_REACH = 9
"""A cut whose evidence is lower than the best one's by more than this is not weighed."""
_MOST_CUTS = 3
_STRAY_SHAPE = 0.3
"""How often a character looks no more like its plate's typeface than like another."""
_FREE_SECOND_ROW = 0.02
"""How much less likely an unknown plate is to break into two rows at a given place."""
_UNREADABLE = np.float32(5e-6)
"""The least probability of any class, so that one worn character loses no plate."""


@dataclass(frozen=True)
class Reading:
    """One cut into n characters."""

    rows: tuple[ClassifiedRow, ...]
    places: tuple[Ints, ...]
    """Per row, the window of each character."""
    evidence: Floats
    """(n,)"""
    shapes: Floats
    """(n, CLASSES): what each window looks like, whatever the layouts allow."""
    by_typeface: Floats
    """(n, typefaces, CLASSES): the same as likelihoods, given the plate's typeface."""
    forms: FormTable
    expected: Floats
    """(forms, typefaces): their weights, times the likelihood of this spacing."""
    likelihoods: Floats
    """(forms, typefaces): the same, times the likelihood of these shapes."""
    by_form: Floats
    likelihood: float
    """Their sum over the typefaces, and over the forms too, which is never quite 0."""
    score: float
    """A log-likelihood, comparable between the readings of one place."""

    @cached_property
    def plain_text(self) -> str:
        """The likeliest class of each window, with no layout's say."""
        return "".join([ALPHABET[index] for index in self.shapes.argmax(axis=1).tolist()])

    def centres(self, row: int) -> Floats:
        """u of each character of that row."""
        return self.rows[row].detected.histograms.centres(self.places[row])

    def reach(self, row: int) -> tuple[float, float]:
        """u of its first and its last."""
        centres = self.centres(row).tolist()
        return centres[0], centres[-1]


def read_rows(rows: tuple[ClassifiedRow, ...], prior: Prior) -> list[Reading]:
    """`rows` are one row, or the upper and the lower."""
    seen: list[list[int]] = []
    readings = []
    for places in _cuts(rows, prior):
        joined = [x for own in places for x in own.tolist()]
        if len(joined) in prior.tables and not any(_alike(joined, other) for other in seen):
            seen.append(joined)
            readings.append(_weigh(rows, places, prior))
    return readings


def _alike(places: list[int], others: list[int]) -> bool:
    return len(places) == len(others) and max(map(abs, map(sub, places, others, strict=True))) <= 2


def _cuts(rows: tuple[ClassifiedRow, ...], prior: Prior) -> Iterator[tuple[Ints, ...]]:
    """The cuts of the commonest layouts, and the best cut for each number of characters."""
    free = [place_characters(row.evidence, row.narrow, ANY_SPACING) for row in rows]
    totals = [found.totals.tolist() for found in free]
    least = sum(map(max, totals)) - _WITHIN_REACH
    for spacings in prior.own_spacings:
        if len(spacings) == len(rows):
            pairs = zip(rows, spacings, strict=True)
            own = [place_characters(row.evidence, row.narrow, steps) for row, steps in pairs]
            if sum([found.totals.item(-1) for found in own]) > least - _WITHIN_REACH / 2:
                yield tuple([found.of(len(found.totals)) for found in own])
    fewest = 3 if len(rows) == 1 else 2
    options = [
        sorted(zip(own[fewest - 1 :], count(fewest)), reverse=True)[:_MOST_CUTS] for own in totals
    ]
    cuts = [(sum([total for total, _ in cut]), cut) for cut in product(*options)]
    for total, cut in sorted(cuts, reverse=True)[:_MOST_CUTS]:
        if total > least:
            yield tuple([found.of(length) for found, (_, length) in zip(free, cut, strict=True)])


def _weigh(rows: tuple[ClassifiedRow, ...], places: tuple[Ints, ...], prior: Prior) -> Reading:
    """One typeface serves the whole plate, which is what tells a Mercosul B from a grey 8."""
    parts = [
        (x, row.classes.take(x, axis=0), row.evidence[x], row.narrow[x])
        for row, x in zip(rows, places, strict=True)
    ]
    joined = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
    windows, by_typeface, evidence, narrow = joined
    length, typefaces, _ = by_typeface.shape
    shapes = np.empty((length, CLASSES), np.float32)
    fits = np.empty((length, typefaces, prior.sets.shape[1]), np.float32)
    _fit_sets(by_typeface, _STRAY_SHAPE, prior.sets, shapes, fits)
    forms = prior.tables[length]
    expected, likelihoods = np.zeros(forms.weights.shape), np.zeros(forms.weights.shape)
    cut = windows, narrow, len(places[0]) if len(places) > 1 else 0
    chances = expected, likelihoods, np.zeros(len(expected))
    total = _score_forms(*forms[:4], prior.steps, fits, *cut, *chances) + 1e-300
    score = sum(evidence.tolist()) + math.log(total)
    return Reading(rows, places, evidence, shapes, by_typeface, forms, *chances, total, score)


@kernel
def _fit_sets(classes: Floats, stray: float, sets: Floats, shapes: Floats, fits: Floats) -> None:
    """Turn `classes` into `Reading.by_typeface`, and add those up over each set of characters."""
    typefaces, width = classes.shape[1], sets.shape[1]
    for i in range(len(classes)):
        shape = filled(np.float32(0), CLASSES)
        for typeface in range(typefaces):
            shape += load(classes, (i * typefaces + typeface) * CLASSES, CLASSES)
        store(shapes, i * CLASSES, shape)
        for typeface in range(typefaces):
            at = (i * typefaces + typeface) * CLASSES
            own = load(classes, at, CLASSES) * (typefaces * (1 - stray))
            own += shape * stray + _UNREADABLE
            store(classes, at, own)
            for first in range(0, width, SETS_AT_ONCE):
                sums = filled(np.float32(0), SETS_AT_ONCE)
                for c in range(CLASSES):
                    sums += classes[i, typeface, c] * load(sets, c * width + first, SETS_AT_ONCE)
                store(fits, (i * typefaces + typeface) * width + first, sums)


@kernel
def _score_forms(
    sets: Ints,
    steps: Ints,
    breaks: Ints,
    weights: Floats,
    step_tables: Floats,
    fits: Floats,
    places: Ints,
    narrow: Ints,
    row_break: int,
    expected: Floats,
    likelihoods: Floats,
    by_form: Floats,
) -> float:
    total = 0.0
    for form in range(len(sets)):
        if breaks[form] != row_break and breaks[form] != ANY_BREAK:
            continue
        spacing = _FREE_SECOND_ROW if row_break and breaks[form] == ANY_BREAK else 1.0
        for i in range(1, len(places)):
            if i != row_break:
                step = min(max(places[i] - places[i - 1], 0), STEPS - 1)
                spacing *= step_tables[steps[form, i], narrow[i] + narrow[i - 1], step]
        for typeface in range(weights.shape[1]):
            likelihood = expected[form, typeface] = spacing * weights[form, typeface]
            for i in range(len(places)):
                likelihood *= fits[i, typeface, np.uint64(sets[form, i])]
            likelihoods[form, typeface] = likelihood
            by_form[form] += likelihood
        total += by_form[form]
    return total
