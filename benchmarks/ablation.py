"""The fast method with one of its parts taken out at a time."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from time import process_time
from typing import Any, NamedTuple
from unittest.mock import patch

from alprs import Recognizer
from alprs.core.arrays import Pixels
from alprs.core.results import Point
from alprs.datasets import Sample
from alprs.evaluation.tables import markdown_table
from alprs.images import load_image
from alprs.layouts import Region
from alprs.methods.fast.classify.linear import Linear
from alprs.methods.fast.decode.prior import FREE, Prior, build_prior
from alprs.methods.fast.findings import Source
from alprs.methods.fast.propose.rows import Proposal
from alprs.methods.fast.search import PhotoSearch
from alprs.methods.fast.straighten.frame import RowFrame
from alprs.methods.fast.verify.features import PlateFeatures
from alprs.methods.fast.verify.verifier import Verification, verify
from benchmarks.rewritten import rewrite
from benchmarks.scoring import Tally, tally
from benchmarks.sets import EMPTY_SETS, SETS, load_set

CONDITIONS = "42px", "oblique", "towball", "bent", "sideways-left", "upside-down"
WHOLE = "The whole method"
_STRIDE = 3
"""Of the photos with plates, one in so many is read, which keeps the section to two minutes."""
_FAST = "alprs.methods.fast"
_THROUGH = RowFrame.through


class _Photo(NamedTuple):
    sample: Sample
    pixels: Pixels
    fold_zero: bool = False


def _no_rows(*_: object, **__: object) -> list[Proposal]:
    return []


def _skipping(*sources: Source) -> dict[str, Any]:
    try_rows = PhotoSearch.try_rows

    def try_others(
        search: PhotoSearch, rows: Sequence[Proposal], source: Source, effort: float
    ) -> bool:
        return try_rows(search, [] if source in sources else rows, source, effort)

    return {f"{_FAST}.search.PhotoSearch.try_rows": try_others}


def _free_reading_alone(region: Region, typefaces: tuple[str, ...]) -> Prior:
    prior = build_prior(region, typefaces)
    tables = {}
    for length, table in prior.tables.items():
        # The free reading takes over the layouts' weight, on which the verifier counts.
        weights = table.weights * (table.layouts <= FREE)[:, None]
        tables[length] = table._replace(weights=weights * table.weights.sum() / weights.sum())
    return replace(prior, tables=tables, own_spacings=())


def _verify_as_if_listed(features: PlateFeatures, verifier: Linear) -> Verification:
    """Where there are no layouts, fitting none must not count against a plate."""
    return verify(features._replace(layout_share=1), verifier)


def _straight(frame: RowFrame, corners: Sequence[Point], span: float, bend: float = 0) -> RowFrame:
    return _THROUGH(frame, corners, span)


VARIANTS: dict[str, Mapping[str, Any]] = {
    WHOLE: {},
    "No locator": {
        f"{_FAST}.plan.locate_rows": _no_rows,
        f"{_FAST}.plan.locate_sideways": _no_rows,
        f"{_FAST}.plan.reranked": lambda pyramid, rows, locator: rows,
    },
    "No whole picture as a plate": {f"{_FAST}.plan.whole_picture": _no_rows},
    "No turned search": _skipping("upside down", "sideways")
    | {
        f"{_FAST}.attempts.PlateReader._flip": lambda *_: None,
        f"{_FAST}.plan.locate_sideways": _no_rows,
    },
    "No second readings": {f"{_FAST}.search._WORTH_REREADING": 1},
    "No slant, one correction": {
        f"{_FAST}.straighten.slant._sharpest_slant": lambda *_: 0.0,
        f"{_FAST}.straighten.alignment._MOST_PASSES": 2,
    },
    "No bend": {f"{_FAST}.straighten.frame.RowFrame.through": _straight},
    "No peak suppression": {f"{_FAST}.classify.posteriors._SUPPRESSION": 0.0},
    "No doubt of covered characters": {f"{_FAST}.classify.posteriors._COVER_DOUBT": 0.0},
    "The free reading alone": {
        f"{_FAST}.reader.build_prior": _free_reading_alone,
        f"{_FAST}.attempts.verify": _verify_as_if_listed,
    },
    "Any typeface for each character": {f"{_FAST}.decode.reading._STRAY_SHAPE": 1.0},
    "No verifier": {f"{_FAST}.attempts.verify": lambda features, _: Verification(features, 1, 1)},
    "No SIFT check": {f"{_FAST}.attempts.check_digits": lambda first, *_: first},
}
"""What to put in place of which name."""


@contextmanager
def variant(name: str) -> Iterator[Recognizer]:
    """The default reader, changed for as long as the context lasts."""
    with ExitStack() as stack:
        for target, replacement in VARIANTS[name].items():
            stack.enter_context(patch(target, replacement))
        yield Recognizer()


def section(data: Path, quick: bool) -> str:
    groups = _groups(data, quick)
    real, rewritten, empty = (sum(len(p.sample.plates) or 1 for p in photos) for photos in groups)
    header = (
        f"Real, of {real}",
        "Wrong",
        f"Rewritten, of {rewritten}",
        "Wrong",
        f"False, on {empty}",
    )
    rows: list[Sequence[object]] = [["Variant", *header, "Real: ms", "No plate: ms"]]
    for name in VARIANTS:
        with variant(name) as reader:
            reader.recognize(groups[0][0].pixels)
            (own, own_ms), (hard, _), (none, none_ms) = (_read(reader, g) for g in groups)
        counts = len(own.right), len(own.wrong), len(hard.right), len(hard.wrong), len(none.wrong)
        rows.append([name, *counts, f"{own_ms:.1f}", f"{none_ms:.1f}"])
    note = (
        "Each row changes one part and keeps the shipped weights, so it overstates what a part"
        " that they were fitted with is worth. Real counts the whole plates right on one photo in"
        f" {_STRIDE} of every set with plates."
        f" Rewritten is one in {_STRIDE} of `br`, as {', '.join(CONDITIONS)}."
        " Wrong counts other texts on the labelled plates. False"
        " counts the plates in the sets that have none. Times are"
        " the mean CPU time per photo, without decoding."
    )
    return f"{note}\n\n{markdown_table(rows)}"


def _groups(data: Path, quick: bool) -> tuple[list[_Photo], list[_Photo], list[_Photo]]:
    """The real photos, the rewritten ones, and those without a plate."""
    real = [
        _Photo(sample, load_image(sample.path), about.fold_zero)
        for name, about in SETS.items()
        for sample in load_set(data, name, quick)[::_STRIDE]
    ]
    pictures = rewrite(load_set(data, "br", quick)[::_STRIDE], CONDITIONS)
    empty = [
        _Photo(sample, load_image(sample.path))
        for name in EMPTY_SETS
        for sample in load_set(data, name, quick)
    ]
    return real, [_Photo(sample, load_image(jpeg)) for _, sample, jpeg in pictures], empty


def _read(reader: Recognizer, photos: Sequence[_Photo]) -> tuple[Tally, float]:
    """The plates reported, and the mean milliseconds."""
    start = process_time()
    readings = [reader.recognize(photo.pixels) for photo in photos]
    milliseconds = 1000 * (process_time() - start) / len(photos)
    pairs = zip(photos, readings, strict=True)
    return sum((tally(p.sample, plates, p.fold_zero) for p, plates in pairs), Tally()), milliseconds
