"""Section III-D: keep the most probable characters, then swap letters and digits by position."""

from collections.abc import Sequence

from alprs.layouts import SLOT_CHARACTERS, Layout
from alprs.methods.deep.decoding import Detection

# The paper's rules, and 0 to O because the network has no class for that letter.
SWAPS: dict[str, dict[str, str]] = {
    "L": {"5": "S", "7": "Z", "1": "I", "8": "B", "2": "Z", "4": "A", "6": "G", "0": "O"},
    "N": {"Q": "0", "D": "0", "Z": "7", "S": "5", "J": "1", "I": "1", "A": "4", "B": "8"},
    "A": {},
}
PUBLISHED_LAYOUT = Layout("br-grey", "LLL-NNNN")


def one_row(layouts: Sequence[Layout]) -> tuple[Layout, ...]:
    """The layouts that the reader can put in order: it knows left and right only."""
    return tuple(layout for layout in layouts if len(layout.rows) == 1)


def most_probable(characters: Sequence[Detection], count: int) -> list[Detection]:
    """At most `count` of them, from left to right."""
    best = sorted(characters, key=lambda character: -character.score)[:count]
    return sorted(best, key=lambda character: character.box.centre[0])


def apply_swaps(text: str, layouts: Sequence[Layout]) -> tuple[str, Layout | None]:
    """The text under the layout of its length that it contradicts least, and that layout.

    The first layout wins a tie. Text of a length that no layout has is left as it is.
    """
    fitting = [layout for layout in layouts if len(text) in layout.lengths]
    if not fitting:
        return text, None
    layout = min(fitting, key=lambda layout: _contradictions(text, layout))
    slots = zip(text, layout.slots, strict=False)
    return "".join(SWAPS[slot].get(character, character) for character, slot in slots), layout


def _contradictions(text: str, layout: Layout) -> int:
    return sum(
        character != "0" and character not in SLOT_CHARACTERS[slot]
        for character, slot in zip(text, layout.slots, strict=False)
    )
