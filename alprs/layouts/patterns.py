"""The pattern language: from a pattern to every fixed-length way of filling it."""

import math
import re
import string
from dataclasses import dataclass
from functools import lru_cache

ALPHABET = string.digits + string.ascii_uppercase
"""The 36 classes, in the order that every model uses."""
SLOT_CHARACTERS = {"L": string.ascii_uppercase, "N": string.digits, "A": ALPHABET}
MIN_CHARACTERS = 3
MAX_CHARACTERS = 12
MAX_FORMS = 64
"""Of one pattern."""
_TEMPERING = 0.25
"""A form's share grows with this power of the number of plates that it can hold."""

_TOKEN = re.compile(
    r"(?P<slot>[LNA]|\[(?:[0-9](?:-[0-9])?|[A-Z](?:-[A-Z])?)+\]|'[0-9A-Z]')(?P<optional>\??)"
    r"|'(?P<fixed>[0-9A-Z]+)'"
    r"|(?P<gap>[- ])"
    r"|(?P<other>.)",
    re.DOTALL,
)

type _Group = list[tuple[str, bool]]
"""The slots between two gaps: what each allows, and whether it is optional."""
type _Row = tuple[tuple[str, ...], tuple[bool, ...]]
"""The slots and the gaps of one row of a form."""


@dataclass(frozen=True)
class Form:
    """One way to fill a pattern, with each of its optional slots either present or absent."""

    slots: tuple[str, ...]
    """The characters that each position allows, in reading order."""
    gaps: tuple[bool, ...]
    """Whether a gap stands before each position; never before the first of a row."""
    row_lengths: tuple[int, ...]
    share: float
    """How common this form is. The forms of a layout sum to 1."""

    def accepts(self, text: str) -> bool:
        return len(text) == len(self.slots) and all(
            map(str.__contains__, self.slots, text, strict=True)
        )


def slot_kind(slot: str) -> str:
    """L for a slot that allows only letters, N for only digits, A for some of each."""
    return "L" if slot.isalpha() else "N" if slot.isdigit() else "A"


@lru_cache(maxsize=1024)
def expand(
    pattern: str, max_characters: int = MAX_CHARACTERS, letters: str = string.ascii_uppercase
) -> tuple[Form, ...]:
    """The distinct forms of `pattern`, shortest first. A ValueError says what is wrong with it.

    Forms longer than `max_characters` are left out. L and A allow only the given `letters`.

    >>> [form.slots for form in expand("'X'-[1-3][AB]?'9'")]
    [('X', '123', '9'), ('X', '123', 'AB', '9')]
    """
    first, *others = (_expand_row(_groups(row, letters)) for row in pattern.split("/", 2))
    if len(others) > 1:
        raise ValueError("has more than two rows")
    filled: list[tuple[tuple[str, ...], tuple[bool, ...], tuple[int, ...]]]
    if others:
        filled = [
            (upper + lower, upper_gaps + lower_gaps, (len(upper), len(lower)))
            for upper, upper_gaps in first
            for lower, lower_gaps in others[0]
        ]
    else:
        filled = [(slots, gaps, (len(slots),)) for slots, gaps in first]
    filled.sort(key=lambda form: len(form[0]))
    if len(filled[0][0]) < MIN_CHARACTERS or len(filled[-1][0]) > MAX_CHARACTERS:
        raise _wrong_length()
    filled = [form for form in filled if len(form[0]) <= max_characters]
    if not filled:
        raise ValueError(f"needs more characters than max_characters = {max_characters}")
    if len(filled) > MAX_FORMS:
        raise _too_many_forms()
    sizes = [math.prod(map(len, slots)) ** _TEMPERING for slots, _, _ in filled]
    total = sum(sizes)
    return tuple(Form(*form, size / total) for form, size in zip(filled, sizes, strict=True))


def _expand_row(groups: list[_Group]) -> list[_Row]:
    if sum(map(len, groups)) > MAX_CHARACTERS:
        raise _wrong_length()
    rows: list[_Row] = [((), ())]
    for group in groups:
        runs: list[tuple[str, ...]] = [()]
        for slot, optional in group:
            longer = [(*run, slot) for run in runs]
            runs = list(dict.fromkeys(runs + longer)) if optional else longer
        rows = list(dict.fromkeys(_joined(start, run) for start in rows for run in runs))
        if len(rows) > 2 * MAX_FORMS:  # some may yet fall to max_characters
            raise _too_many_forms()
    if ((), ()) in rows:
        raise ValueError("has a row in which every slot is optional")
    return rows


def _joined(start: _Row, run: tuple[str, ...]) -> _Row:
    slots, gaps = start
    return (slots + run, (*gaps, bool(slots)) + (False,) * (len(run) - 1)) if run else start


def _groups(row: str, letters: str) -> list[_Group]:
    kinds = {"L": letters, "N": string.digits, "A": string.digits + letters}
    groups: list[_Group] = [[]]
    for token in _TOKEN.finditer(row):
        if token["slot"]:
            allowed = kinds.get(token["slot"]) or set_characters(token["slot"])
            groups[-1].append((allowed, bool(token["optional"])))
        elif token["fixed"]:
            groups[-1] += [(character, False) for character in token["fixed"]]
        elif token["gap"]:
            groups.append([])
        else:
            raise ValueError(_complaint(token["other"]))
    if not all(groups):
        raise ValueError("needs a character on each side of every gap and of the /")
    return groups


@lru_cache(maxsize=1024)
def set_characters(written: str) -> str:
    """The characters that a set such as [A-CX] stands for, in the order of the alphabet."""
    allowed: set[str] = set()
    for first, last in re.findall(r"(\w)(?:-(\w))?", written):
        if last and last < first:
            raise ValueError(f"has the range {first}-{last}, which runs backwards")
        allowed.update(ALPHABET[ALPHABET.index(first) : ALPHABET.index(last or first) + 1])
    return "".join(sorted(allowed))


def _complaint(symbol: str) -> str:
    if symbol == "?":
        return "has a ? that does not follow a single slot"
    if symbol in "[]":
        return "has a set that is not of the form [ABC], [1-9] or [A-HJ-Z0-9]"
    return (
        f'is not of the form "LLL-NNNN": {symbol!r} has no meaning there. '
        "Write L for a letter, N for a digit, and fixed characters in single quotes"
    )


def _wrong_length() -> ValueError:
    return ValueError(f"must have {MIN_CHARACTERS} to {MAX_CHARACTERS} characters")


def _too_many_forms() -> ValueError:
    return ValueError(f"can be filled in more than {MAX_FORMS} ways; make fewer slots optional")
