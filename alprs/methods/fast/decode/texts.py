"""From the readings of one place to ranked texts, each with its probability."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

from alprs.core.arrays import Floats
from alprs.core.results import Candidate
from alprs.layouts import Layout
from alprs.methods.fast.decode.prior import FREE, LINE_OF_TEXT, Prior
from alprs.methods.fast.decode.reading import Reading
from alprs.methods.fast.decode.spelling import RUNNERS_UP, Spellings, spell

_NEGLIGIBLE = 5e-4
_SETTLED = 0.85
"""A country is named when its layouts have this share of the text's probability."""
_ASPECT_SPREAD = 0.2
"""Of the logarithm of pitch over height, between a layout and its photos."""


@dataclass(frozen=True)
class Decoding:
    """What the rows say, if they are a plate."""

    reading: Reading
    """The one that gives the first text."""
    texts: tuple[Candidate, ...]
    characters: Floats
    """(n, CLASSES): each position's probabilities in that reading, with the layouts' say."""
    layout: Layout | None
    """None if the free reading explains the text best."""
    country: str | None


def decode_texts(readings: Sequence[Reading], prior: Prior) -> Decoding | None:
    """None for a line of text, or for a plate that a closed region has no layout for."""
    best = max(reading.score for reading in readings)
    odds = [math.exp(reading.score - best) for reading in readings]
    chances: dict[str, float] = defaultdict(float)
    sources: dict[str, Spellings] = {}
    for reading, own in sorted(zip(readings, odds, strict=True), key=lambda pair: -pair[1]):
        if own < _NEGLIGIBLE:
            break
        spellings = spell(reading, prior, _NEGLIGIBLE / 10)
        least = LINE_OF_TEXT if prior.region.open else FREE
        allowed = [owner > least for owner in spellings.layouts]
        for text, by_form in spellings.texts.items():
            if any(compress(by_form, allowed)):
                chances[text] += sum(by_form) * own / sum(odds)
                sources.setdefault(text, spellings)
    ranked = sorted(chances.items(), key=lambda item: -item[1])[: 1 + RUNNERS_UP]
    if not ranked:
        return None
    spellings = sources[ranked[0][0]]
    texts = tuple(Candidate(text, min(chance, 1.0)) for text, chance in ranked)
    origin = _origin(spellings, ranked[0][0], prior)
    return Decoding(spellings.reading, texts, spellings.characters, *origin)


def _origin(spellings: Spellings, text: str, prior: Prior) -> tuple[Layout | None, str | None]:
    """The text's layout and country. The characters' proportions have a say in these alone."""
    pitch, height = spellings.reading.rows[-1].detected.strip.frame.cell_size()
    by_layout: dict[int, float] = defaultdict(float)
    by_country: dict[str | None, float] = defaultdict(float)
    for owner, chance in zip(spellings.layouts, spellings.texts[text], strict=True):
        if not chance:  # most forms do not allow this text
            continue
        layout = prior.region.layouts[owner] if owner >= 0 else None
        error = math.log(pitch / height * layout.character_height / layout.pitch) if layout else 0.2
        chance *= 1 / (1 + (error / _ASPECT_SPREAD) ** 2)
        by_layout[owner] += chance if layout or prior.region.open else 0
        by_country[layout.country if layout else None] += chance
    owner = max(by_layout, key=by_layout.__getitem__)
    country = max(by_country, key=by_country.__getitem__)
    settled = by_country[country] >= _SETTLED * sum(by_country.values())
    return prior.region.layouts[owner] if owner >= 0 else None, country if settled else None
