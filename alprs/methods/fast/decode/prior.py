"""What texts to expect: every form of a region's layouts, and the free reading, in one table.

All forms of one length are scored together, from characters that are found only once.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from alprs.core.arrays import Floats, Ints
from alprs.layouts import ALPHABET, SLOT_CHARACTERS, Form, Layout, Region
from alprs.methods.fast.classify.classes import CLASS_SHARES
from alprs.methods.fast.decode.spacing import GAP_CHANCE, Spacing, log_likelihoods, step_likelihoods
from alprs.methods.fast.straighten.alignment import LONGEST_RUN

FREE, LINE_OF_TEXT = -1, -2
"""In place of a layout's index: any plate at all, and lettering too long to be one."""
ANY_BREAK = -1
SETS_AT_ONCE = 48

_FREE_WEIGHT_OPEN, _FREE_WEIGHT_CLOSED = 0.2, 0.3
"""Against the region's layouts, which weigh 1 together. In a closed region, the free reading
also stands for all the layouts that are left out."""
_FREE_LENGTHS = {3: 0.02, 4: 0.05, 5: 0.13, 6: 0.3, 7: 0.3, 8: 0.13, 9: 0.05, 10: 0.02}
LONGEST_PLATE = max(_FREE_LENGTHS)
_LINE_WEIGHT = 0.002
_KIND_CHANGES = 0.27
"""How often a letter follows a digit, or a digit a letter."""
_BETWEEN_KINDS, _WITHIN_KIND = Spacing(0.45), Spacing(0.07)
_OTHER_TYPEFACE = 0.03
"""How often a plate is not lettered as its layout says."""
_OWN_PLACEMENTS = 4
_COMMON = 0.03
"""So many measured layouts of at least this weight also place characters by their own spacing."""


class FormTable(NamedTuple):
    """The forms that have n characters."""

    sets: Ints
    """(forms, n): the characters that each position allows, as a column of `Prior.sets`."""
    steps: Ints
    """(forms, n): the step before each position, as a table of `Prior.steps`."""
    breaks: Ints
    """(forms,) where the second row starts: 0 for nowhere, or ANY_BREAK."""
    weights: Floats
    """(forms, typefaces)"""
    layouts: Ints
    """(forms,)"""


@dataclass(frozen=True)
class Prior:
    region: Region
    tables: dict[int, FormTable]
    sets: Floats
    """(CLASSES, sets): how much likelier each class is in each set of characters than in training.
    Empty sets fill it up to a multiple of SETS_AT_ONCE."""
    steps: Floats
    own_spacings: tuple[tuple[Floats, ...], ...]
    """Of the commonest layouts, row by row. They place characters too blurred to stand out."""


class _Entry(NamedTuple):
    sets: list[int]
    steps: list[int]
    row_break: int
    weight: float
    layout: int


def build_prior(region: Region, typefaces: tuple[str, ...]) -> Prior:
    sets = {SLOT_CHARACTERS[kind]: index for index, kind in enumerate("LNA")}
    steps = {_WITHIN_KIND: 0, _BETWEEN_KINDS: 1}
    total = sum(layout.weight for layout in region.layouts)
    entries: dict[int, list[_Entry]] = defaultdict(list)
    for index, layout in enumerate(region.layouts):
        for form in layout.forms:
            row_break = form.row_lengths[0] if len(form.row_lengths) > 1 else 0
            own = _numbered(form.slots, sets), _numbered(_spacings(layout, form), steps)
            weight = layout.weight / total * form.share
            entries[len(form.slots)].append(_Entry(*own, row_break, weight, index))
    for length in range(LONGEST_PLATE + 1, LONGEST_RUN + 1):
        entries[length].append(_Entry([2] * length, [1] * length, 0, _LINE_WEIGHT, LINE_OF_TEXT))
    faces = _typeface_shares(region, typefaces)
    free_weight = _FREE_WEIGHT_OPEN if region.open else _FREE_WEIGHT_CLOSED
    tables = {}
    for length in range(min(_FREE_LENGTHS), LONGEST_RUN + 1):
        parts = (
            [tuple(map(np.array, zip(*entries[length], strict=True)))] if entries[length] else []
        )
        parts += [_free_forms(length, free_weight)] if length in _FREE_LENGTHS else []
        own_sets, own_steps, breaks, weights, owners = map(np.concatenate, zip(*parts, strict=True))
        tables[length] = FormTable(
            own_sets, own_steps, breaks, weights[:, None] * faces[owners], owners
        )
    allowed = np.array([[character in slot for character in ALPHABET] for slot in sets])
    likelier = allowed.T / (allowed @ CLASS_SHARES)
    return Prior(
        region,
        tables,
        np.pad(likelier, ((0, 0), (0, -len(sets) % SETS_AT_ONCE))).astype(np.float32, order="C"),
        np.array([step_likelihoods(spacing) for spacing in steps]),
        tuple(_own_spacings(region, _COMMON * total)),
    )


def _numbered[K: Hashable](items: tuple[K, ...], numbers: dict[K, int]) -> list[int]:
    return [numbers.setdefault(item, len(numbers)) for item in items]


def _spacings(layout: Layout, form: Form) -> tuple[Spacing, ...]:
    if layout.free_spacing:
        return tuple(Spacing(0.6 if gap else GAP_CHANCE) for gap in form.gaps)
    size = round(layout.gap / layout.pitch, 2)
    return tuple(Spacing(gap, gap * size if layout.measured else None) for gap in form.gaps)


def _free_forms(length: int, weight: float) -> tuple[Ints, Ints, Ints, Floats, Ints]:
    """Every order of letters and digits. They come in groups, which settles an O against a 0."""
    kinds = np.array([*product((0, 1), repeat=length)])
    changes = np.abs(np.diff(kinds, prepend=kinds[:, :1]))
    count = changes.sum(axis=1)
    chances = _KIND_CHANGES**count * (1 - _KIND_CHANGES) ** (length - 1 - count) / 2
    weights = weight * _FREE_LENGTHS[length] * chances
    return kinds, changes, np.full(len(kinds), ANY_BREAK), weights, np.full(len(kinds), FREE)


def _typeface_shares(region: Region, typefaces: tuple[str, ...]) -> Floats:
    """(layouts + 2, typefaces). The last two rows serve LINE_OF_TEXT and FREE."""
    named = [[face in layout.typefaces for face in typefaces] for layout in region.layouts]
    own = np.array([*named, *[[False] * len(typefaces)] * 2]) + 1e-9
    own /= own.sum(axis=1, keepdims=True)
    shares: Floats = (1 - _OTHER_TYPEFACE) * own + _OTHER_TYPEFACE / len(typefaces)
    return shares


def _own_spacings(region: Region, least_weight: float) -> Iterator[tuple[Floats, ...]]:
    measured = [x for x in region.layouts if x.measured and not x.free_spacing]
    for layout in sorted(measured, key=lambda layout: -layout.weight)[:_OWN_PLACEMENTS]:
        if layout.weight >= least_weight:
            form = max(layout.forms, key=lambda form: form.share)
            logs = log_likelihoods([*_spacings(layout, form)])
            yield tuple(np.split(logs, form.row_lengths[:-1]))
