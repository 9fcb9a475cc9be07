"""Section III-D: keep the most probable characters, then swap letters and digits by position."""

from collections.abc import Sequence

import numpy as np

from alprs.layouts import SLOT_CHARACTERS, Layout
from alprs.methods.deep.decoding import Detection

# The paper's rules, and 0 to O because the network has no class for that letter.
SWAPS: dict[str, dict[str, str]] = {
    "L": {"5": "S", "7": "Z", "1": "I", "8": "B", "2": "Z", "4": "A", "6": "G", "0": "O"},
    "N": {"Q": "0", "D": "0", "Z": "7", "S": "5", "J": "1", "I": "1", "A": "4", "B": "8"},
    "A": {},
}
PUBLISHED_LAYOUT = Layout("br-grey", "LLL-NNNN")
# Spacing that is off by this many pitches weighs as much as a letter in a digit's place.
_SPACING_TOLERANCE = 0.2


def one_row(layouts: Sequence[Layout]) -> tuple[Layout, ...]:
    """The layouts that the reader can put in order: it knows left and right only."""
    return tuple(layout for layout in layouts if len(layout.rows) == 1)


def most_probable(characters: Sequence[Detection], count: int) -> list[Detection]:
    """At most `count` of them, from left to right."""
    best = sorted(characters, key=lambda character: -character.score)[:count]
    return sorted(best, key=lambda character: character.box.centre[0])


def choose_layout(text: str, xs: Sequence[float], layouts: Sequence[Layout]) -> Layout | None:
    """Of the layouts of that length, the one that the characters and their centres fit best.

    The paper knows one layout. With several, the text alone would take a grey plate's 8, misread
    as B, for a Mercosul plate's letter; the gap after the third character tells them apart.
    """
    return min(
        (layout for layout in layouts if len(text) in layout.lengths),
        key=lambda layout: _contradictions(text, layout) + _misplacement(xs, layout),
        default=None,
    )


def apply_swaps(text: str, layout: Layout) -> str:
    slots = zip(text, layout.slots, strict=False)
    return "".join(SWAPS[slot].get(character, character) for character, slot in slots)


def _contradictions(text: str, layout: Layout) -> int:
    return sum(
        character != "0" and character not in SLOT_CHARACTERS[slot]
        for character, slot in zip(text, layout.slots, strict=False)
    )


def _misplacement(xs: Sequence[float], layout: Layout) -> float:
    if layout.free_spacing:
        return 1
    expected = np.array(layout.rows[0][: len(xs)]) / layout.pitch
    # The square term takes up perspective.
    terms = np.vander((np.array(xs) - xs[0]) / max(1, xs[-1] - xs[0]), 3)
    errors = expected - terms @ np.linalg.lstsq(terms, expected)[0]
    return float(errors @ errors) / _SPACING_TOLERANCE**2
