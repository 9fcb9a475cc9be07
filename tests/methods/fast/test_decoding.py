"""The probabilities of texts, on rows whose classifier's opinions are made up."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alprs.layouts import ALPHABET, Layout, Region, load_region
from alprs.methods.fast.decode.prior import build_prior
from alprs.methods.fast.decode.reading import read_rows
from alprs.methods.fast.decode.texts import decode_texts
from tests.scenes import reader, scene

TYPEFACES = ("din", "fe")
PITCH = 8
"""In windows."""
prior = cache(lambda region: build_prior(load_region(region), TYPEFACES))


@cache
def any_row():
    return reader().analyse(scene()).findings.attempts[0].result.readings[0].rows[0]


def row_of(opinions):
    """Evenly spaced characters, each given as {character: probability}."""
    windows = PITCH * (len(opinions) + 1)
    classes = np.full((windows, len(TYPEFACES), len(ALPHABET)), 1e-9, np.float32)
    evidence = np.full(windows, -30, np.float32)
    for index, opinion in enumerate(opinions):
        evidence[place := PITCH * index + 4] = 12
        for character, chance in opinion.items():
            classes[place, :, ALPHABET.index(character)] = chance / len(TYPEFACES)
    return replace(any_row(), classes=classes, evidence=evidence, narrow=np.zeros(windows, int))


def decode(opinions, prior):
    return decode_texts(read_rows((row_of(opinions),), prior), prior)


def clear(text):
    return [{character: 1} for character in text]


@st.composite
def opinions(draw, lengths):
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    return [
        dict(zip(rng.choice([*ALPHABET], 3, False), rng.dirichlet([0.3] * 3), strict=True))
        for _ in range(draw(lengths))
    ]


@given(opinions(st.integers(3, 10)))
def test_texts_and_characters_have_probabilities(opinions):
    decoding = decode(opinions, prior("auto"))
    texts, chances = zip(*((t.text, t.confidence) for t in decoding.texts), strict=True)
    assert len(set(texts)) == len(texts)
    assert list(chances) == sorted(chances, reverse=True)
    assert 0 <= min(chances) < sum(chances) <= 1 + 1e-4
    np.testing.assert_allclose(decoding.characters.sum(axis=1), 1, atol=0.05)
    assert decoding.layout is None or decoding.layout.accepts(texts[0])


@given(opinions(st.just(3)))
def test_a_texts_probability_is_its_share_of_all_texts(opinions):
    layouts = Layout("one", "LN N", ("fe",), weight=0.7), Layout("two", "AAL", weight=0.3)
    own = build_prior(Region("two and the free reading", layouts, open=True), TYPEFACES)
    reading = max(read_rows((row_of(opinions),), own), key=lambda reading: reading.score)
    fits = own.sets.T[reading.forms.sets][:, :, None] * reading.by_typeface.astype(float)
    every = np.einsum("ft,fta,ftb,ftc->abc", reading.expected, *fits.swapaxes(0, 1))
    every /= every.sum()
    texts = decode_texts([reading], own).texts
    assert texts[0].confidence == pytest.approx(every.max(), abs=1e-3)
    for found in texts:
        share = every[tuple(map(ALPHABET.index, found.text))]
        assert found.confidence == pytest.approx(share, abs=1e-3)


@given(st.text(ALPHABET, min_size=3, max_size=10))
def test_no_layout_changes_clear_characters(text):
    assert decode(clear(text), prior("auto")).texts[0].text == text
    closed = decode(clear(text), prior("br"))
    assert not closed or closed.texts[0].text == text or closed.texts[0].confidence < 0.2


def test_a_layout_settles_what_the_shapes_leave_open():
    either = {"O": 0.5, "0": 0.5}
    decoding = decode([either, *clear("RT538"), either], prior("br"))
    assert (decoding.texts[0].text, decoding.country) == ("ORT5380", "br")
    assert decoding.texts[0].confidence > 0.9


def test_two_equal_shapes_halve_the_probability():
    first, second, *_ = decode([*clear("KRT538"), {"3": 0.5, "8": 0.5}], prior("br")).texts
    assert {first.text, second.text} == {"KRT5383", "KRT5388"}
    assert [first.confidence, second.confidence] == pytest.approx([0.5, 0.5], abs=0.01)


def test_a_line_of_text_is_no_plate():
    assert decode(clear("14MAR20261822"), prior("auto")) is None
