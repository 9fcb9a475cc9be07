"""The step of the fast method in which the layouts and the free reading weigh the text."""

from collections.abc import Sequence

import numpy as np

from alprs.explain.fast_figures import ZOOM, enlarged, shown_reading
from alprs.explain.figures import Figure, annotated
from alprs.explain.steps import Step, Table
from alprs.layouts import ALPHABET, SLOT_CHARACTERS, Region
from alprs.methods.fast.attempts import LEAST_PROBABILITY
from alprs.methods.fast.decode.outline import FREE_LAYOUT
from alprs.methods.fast.decode.prior import FREE, LINE_OF_TEXT
from alprs.methods.fast.decode.reading import Reading
from alprs.methods.fast.findings import Attempt

_LAYOUTS_LISTED = 5
_KINDS = "LNA"
"""The first sets of characters of every prior, of which the free reading is made."""


def layouts_step(attempt: Attempt, region: Region, typefaces: Sequence[str]) -> Step:
    (reading, text), decoding = shown_reading(attempt), attempt.decoding
    numbers = {"likeliest typeface": typefaces[int(reading.likelihoods.sum(axis=0).argmax())]}
    tables = [_layouts(attempt, reading, region)]
    if decoding:
        numbers["layout"] = decoding.layout.name if decoding.layout else FREE_LAYOUT
        numbers["country"] = decoding.country or "not settled"
        rows = [(other.text, f"{other.confidence:.3f}") for other in decoding.texts]
        tables.append(Table("The texts, if this is a plate", ("Text", "Probability"), rows, 0))
    closed = f" The region {region.name} reports only a text that one of its layouts allows."
    return Step(
        "Layouts and the free reading",
        "A layout says where letters (L), digits (N) or either (A) stand, which settles O against "
        "0. Each layout weighs the whole plate, with its spacing and one typeface. The free "
        "reading competes with them and allows any order of letters and digits, so no layout can "
        "turn a clear character into another." + closed * (not region.open),
        numbers,
        _lettered(reading, text if decoding else ""),
        tables,
        stop=_stop(attempt, reading, region),
    )


def is_ruled_out(attempt: Attempt) -> bool:
    """Whether the verifier ended the attempt before a text was chosen."""
    return bool(attempt.verification and attempt.verification.on_features < LEAST_PROBABILITY)


def _stop(attempt: Attempt, reading: Reading, region: Region) -> str:
    if attempt.decoding or is_ruled_out(attempt):
        return ""
    if (reading.forms.layouts != FREE).all():
        return f"The row has {len(reading.shapes)} characters: it is a line of text, not a plate."
    if region.open:
        return "The likeliest text needs a character in a place where the classifier sees none."
    return (
        f"The row looks like {reading.plain_text}, which fits no layout of the region "
        f"{region.name}. With --region auto, a plate needs no layout."
    )


def _layouts(attempt: Attempt, reading: Reading, region: Region) -> Table:
    """The likeliest layouts, the one that the plate is named for, and the free reading."""
    owners, per_form = reading.forms.layouts, reading.by_form
    shares = {
        owner: per_form[owners == owner].sum() / (per_form.sum() or 1)
        for owner in np.unique(owners[per_form > 0]).tolist()
    }
    named = None
    if decoding := attempt.decoding:
        named = region.layouts.index(decoding.layout) if decoding.layout else FREE
    ranked = sorted(shares, key=lambda owner: -shares[owner])
    listed = [o for rank, o in enumerate(ranked) if rank < _LAYOUTS_LISTED or o in (named, FREE)]
    rows = [(*_described(reading, region, owner), f"{shares[owner]:.1%}") for owner in listed]
    header = "Layout", "Pattern", "Its best text", "Share"
    chosen = listed.index(named) if named in listed else None
    return Table(f"For {len(reading.shapes)} characters", header, rows, chosen)


def _described(reading: Reading, region: Region, owner: int) -> tuple[str, str, str]:
    """The name, and the pattern and best text of its likeliest form."""
    own = np.flatnonzero(reading.forms.layouts == owner)
    best = int(reading.by_form[own].argmax())
    if owner in (FREE, LINE_OF_TEXT):
        name = FREE_LAYOUT if owner == FREE else "a line of text"
        slots = [SLOT_CHARACTERS[_KINDS[kind]] for kind in reading.forms.sets[own[best]]]
    else:
        layout = region.layouts[owner]
        forms = [form for form in layout.forms if len(form.slots) == len(reading.shapes)]
        name, slots = layout.name, [*forms[best].slots]
    allowed = np.array([[character in slot for character in ALPHABET] for slot in slots])
    chances = reading.likelihoods[own[best]] @ reading.by_typeface * allowed
    text = "".join(ALPHABET[index] for index in chances.argmax(axis=1))
    return name, "".join(map(_kind, slots)), text


def _kind(slot: str) -> str:
    return "L" if slot.isalpha() else "N" if slot.isdigit() else "A"


def _lettered(reading: Reading, text: str) -> list[Figure]:
    caption = "Above, each character by its shape alone" + "; below, as read" * bool(text) + "."
    figures, start = [], 0
    for row, places in zip(reading.rows, reading.places, strict=True):
        own = slice(start, start + len(places))
        xs = (ZOOM * row.detected.strip_xs(places)).tolist()
        below = text[own] or [""] * len(places)
        figure = enlarged(row.detected.strip, caption)
        figures.append(annotated(figure, xs, reading.plain_text[own], below))
        start = own.stop
    return figures
