"""A layout is one kind of plate, and a region is the layouts to expect."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise

from alprs.layouts.patterns import MAX_CHARACTERS, SLOT_CHARACTERS, Form, expand, slot_kind

TYPEFACES = ("din", "fe", "mandatory", "highway", "grotesque")
_EXAMPLE_ORDER = "1234567890" + SLOT_CHARACTERS["L"]


@dataclass(frozen=True)
class Layout:
    """One kind of plate. Lengths are millimetres; docs/layouts.md describes the pattern.

    >>> layout = Layout("short or long", "LL [1-9]NN?")
    >>> layout.accepts("AB12"), layout.accepts("AB123"), layout.accepts("AB012")
    (True, True, False)
    """

    name: str
    pattern: str
    typefaces: tuple[str, ...] = TYPEFACES
    plate_width: float = 520
    plate_height: float = 110
    character_height: float = 75
    pitch: float = 55
    """From the centre of one character to the centre of the next."""
    gap: float = 35
    """What a gap in the pattern adds to the pitch."""
    row_pitch: float = 90
    text_offset_x: float = 0
    text_offset_y: float = 0
    """From the centre of the plate to the centre of its characters."""
    free_spacing: bool = False
    """Gaps of any width may stand between any two characters."""
    weight: float = 1
    """How common this layout is. The layouts of a loaded region sum to 1."""
    max_characters: int = MAX_CHARACTERS
    """Longer ways to fill the pattern are left out."""
    letters: str = SLOT_CHARACTERS["L"]
    """Those that L and A allow."""
    country: str | None = None
    """A lower-case ISO 3166 code."""
    measured: bool = True
    """Whether `gap` is the true size of the gaps. If not, they are only known to be there."""

    @cached_property
    def forms(self) -> tuple[Form, ...]:
        """Every distinct fixed-length way to fill the pattern, shortest first."""
        return expand(self.pattern, self.max_characters, self.letters)

    @property
    def lengths(self) -> range:
        return range(len(self.forms[0].slots), len(self.forms[-1].slots) + 1)

    @cached_property
    def slots(self) -> str:
        """L, N or A for each character of the longest form, in reading order."""
        return "".join(map(slot_kind, self.forms[-1].slots))

    @cached_property
    def rows(self) -> tuple[tuple[float, ...], ...]:
        """The `centres` of the longest form."""
        return self.centres(self.forms[-1])

    @property
    def example(self) -> str:
        """A made-up plate of the commonest form, with a space for a gap and / between the rows.

        >>> Layout("motorcycle", "LLL?/NL-NN").example
        'ABC / 1D 23'
        """
        form = max(self.forms, key=lambda form: form.share)
        unused, text = list(_EXAMPLE_ORDER), ""
        for position, (slot, gap) in enumerate(zip(form.slots, form.gaps, strict=True)):
            character = next((c for c in unused if c in slot), slot[0])
            unused = [c for c in unused if c != character]
            text += (" / " if position == form.row_lengths[0] else " " * gap) + character
        return text

    def centres(self, form: Form) -> tuple[tuple[float, ...], ...]:
        """Per row of `form`, each character's centre as its distance from the row's first."""
        steps = [self.pitch + self.gap * gap for gap in form.gaps]
        return tuple(
            tuple(accumulate(steps[start + 1 : end], initial=0.0))
            for start, end in pairwise(accumulate(form.row_lengths, initial=0))
        )

    def accepts(self, text: str) -> bool:
        return any(form.accepts(text) for form in self.forms)

    def in_typefaces(self, known: tuple[str, ...]) -> Layout:
        """As a model that has only these typefaces reads it: in all of them, if it names none."""
        shared = tuple(typeface for typeface in self.typefaces if typeface in known)
        return replace(self, typefaces=shared or known)


@dataclass(frozen=True)
class Region:
    name: str
    layouts: tuple[Layout, ...]
    open: bool = False
    """Whether a plate that fits none of the layouts is reported too."""
    description: str = ""
