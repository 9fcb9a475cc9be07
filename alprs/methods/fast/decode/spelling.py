"""The likely texts of one reading."""

from typing import NamedTuple

import numpy as np

from alprs.core.arrays import Floats, Ints
from alprs.core.jit import kernel
from alprs.core.simd import above, filled, highest_of, load, lowest_bit, store, sum_of
from alprs.layouts import ALPHABET
from alprs.methods.fast.classify.classes import CLASSES
from alprs.methods.fast.decode.prior import Prior
from alprs.methods.fast.decode.reading import Reading

RUNNERS_UP = 5
_MOST_FORMS = 64
_ALMOST = 1 - 1e-6
_LETTERS = ALPHABET.encode().ljust(256)
"""A table for `bytes.translate`."""


class Spellings(NamedTuple):
    reading: Reading
    texts: dict[str, list[float]]
    """Each one's chance under each of the likeliest forms."""
    layouts: list[int]
    """Of those forms."""
    characters: Floats
    """(n, CLASSES): each position's probabilities, with the layouts' say."""


def spell(reading: Reading, prior: Prior, least_share: float) -> Spellings:
    """The best text of each of the best forms, and the best changes of one character.

    A form counts if it has at least that share of the best one's likelihood.
    """
    by_typeface, length, total = reading.by_typeface, len(reading.shapes), reading.likelihood
    forms = (-reading.by_form).argsort()[:_MOST_FORMS]
    shares = reading.by_form[forms] / total
    forms = forms[shares >= least_share * shares[0]]
    allowed = np.ascontiguousarray(prior.sets.T[reading.forms.sets[forms]])
    typefaces = reading.likelihoods.sum(axis=0) / total + 1e-30

    leaders = min(len(forms), RUNNERS_UP)
    characters = np.empty((length, CLASSES), np.float32)
    spelt = np.empty((leaders + RUNNERS_UP, length), np.uint8)
    _spell_forms(by_typeface, typefaces, allowed, shares, characters, spelt[:leaders])
    _change_one(characters.copy(), spelt, leaders)

    chances = np.zeros((len(spelt), len(forms)))
    _weigh_texts(spelt, by_typeface, allowed, reading.expected[forms] / total, chances)
    joined = spelt.tobytes().translate(_LETTERS).decode()
    texts = {joined[i * length : (i + 1) * length]: own for i, own in enumerate(chances.tolist())}
    return Spellings(reading, texts, reading.forms.layouts[forms].tolist(), characters)


@kernel
def _spell_forms(
    by_typeface: Floats,
    typefaces: Floats,
    allowed: Floats,
    shares: Floats,
    characters: Floats,
    leaders: Ints,
) -> None:
    """Fill `characters`, and `leaders` with the best classes under the first forms.

    `allowed` is (forms, n, CLASSES), and the other two are the shares of the typefaces and forms.
    """
    for i in range(len(by_typeface)):
        shape = total = filled(np.float32(0), CLASSES)
        for face in range(len(typefaces)):
            own = load(by_typeface, (i * len(typefaces) + face) * CLASSES, CLASSES)
            shape += typefaces[face] * own
        for form in range(len(allowed)):
            in_form = shape * load(allowed, (form * len(by_typeface) + i) * CLASSES, CLASSES)
            total += in_form * (shares[form] / sum_of(in_form))
            if form < len(leaders):
                best = above(in_form, highest_of(in_form) * _ALMOST)
                leaders[form, i] = lowest_bit(best) % CLASSES
        store(characters, i * CLASSES, total)


@kernel
def _change_one(characters: Floats, spelt: Ints, first: int) -> None:
    """From `first` on, write the first text with each of its likeliest changes."""
    for text in range(first, len(spelt)):
        where, what, most = 0, 0, -1.0
        for i in range(len(characters)):
            own = spelt[text, i] = spelt[0, i]
            for c in range(CLASSES):
                ratio = characters[i, c] / (characters[i, own] + 1e-30)
                if ratio > most and c != own:
                    where, what, most = i, c, ratio
        spelt[text, where], characters[where, what] = what, 0


@kernel
def _weigh_texts(
    spelt: Ints, by_typeface: Floats, allowed: Floats, expected: Floats, chances: Floats
) -> None:
    """Fill `chances`, (texts, forms), which starts as zeros."""
    for text in range(len(spelt)):
        for face in range(by_typeface.shape[1]):
            likelihood = 1.0
            for i in range(spelt.shape[1]):
                likelihood *= by_typeface[i, face, spelt[text, i]]
            for form in range(len(allowed)):
                chances[text, form] += likelihood * expected[form, face]
        for form in range(len(allowed)):
            for i in range(spelt.shape[1]):
                chances[text, form] *= allowed[form, i, spelt[text, i]]
