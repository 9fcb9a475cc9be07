"""Reading a set, and sorting the plates reported into right, wrong and elsewhere."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from alprs import Recognizer
from alprs.core.results import Plate
from alprs.datasets import Sample
from alprs.evaluation.scores import compare_sample, right_readings
from alprs.evaluation.tables import markdown_table
from benchmarks.peer import PEER

LIKELY, SURE = 0.5, 0.9
WRONG_COLUMNS = ("Wrong", f"Wrong at {LIKELY} or more", f"Wrong at {SURE} or more")

type Reported = tuple[tuple[Sample, Plate], ...]


@dataclass(frozen=True)
class Tally:
    """The plates reported on some photos. Tallies can be added."""

    photos: int = 0
    labelled: int = 0
    right: Reported = ()
    wrong: Reported = ()
    elsewhere: Reported = ()
    """Away from the photo's labelled boxes: false alarms, or real plates without a label."""

    def __add__(self, other: Tally) -> Tally:
        return Tally(*(own + vars(other)[field] for field, own in vars(self).items()))

    def at_least(self, confidence: float) -> Tally:
        kept = (
            tuple(pair for pair in reported if pair[1].confidence >= confidence)
            for reported in (self.right, self.wrong, self.elsewhere)
        )
        return Tally(self.photos, self.labelled, *kept)

    @property
    def share_right(self) -> str:
        return share(len(self.right), self.labelled)

    @property
    def wrong_counts(self) -> list[int]:
        """For WRONG_COLUMNS."""
        return [len(self.at_least(confidence).wrong) for confidence in (0, LIKELY, SURE)]


type Tallies = Mapping[str, Tally]
"""By the name of the set."""


@cache
def recognizer(method: str = "fast", region: str | None = None) -> Recognizer:
    """Without a region, the method's default one."""
    return Recognizer(method, region) if region else Recognizer(method)


def read_set(
    read: Callable[[Path], Sequence[Plate]], samples: Sequence[Sample], fold_zero: bool = False
) -> Tally:
    return sum((tally(sample, read(sample.path), fold_zero) for sample in samples), Tally())


def tally(sample: Sample, plates: Sequence[Plate], fold_zero: bool = False) -> Tally:
    """Where the labels give no boxes, every plate that is not right is wrong."""
    boxes = [label.box for label in sample.plates]
    right, wrong, elsewhere = [], [], []
    verdicts = right_readings(compare_sample(sample, plates, fold_zero), len(plates))
    for plate, is_right in zip(plates, verdicts, strict=True):
        if is_right:
            right.append((sample, plate))
        elif boxes and all(box and not box.iou(plate.box) for box in boxes):
            elsewhere.append((sample, plate))
        else:
            wrong.append((sample, plate))
    return Tally(1, len(boxes), tuple(right), tuple(wrong), tuple(elsewhere))


def plates_table(title: str, ours: Tallies, theirs: Tallies) -> str:
    """A row for each of ours, beside the peer's figures if it ran."""
    rows: list[list[object]] = [[title, "Right", *WRONG_COLUMNS, "Elsewhere"]]
    rows[0] += [f"{PEER}: right", f"{PEER}: wrong"] if theirs else []
    for name, own in ours.items():
        rows.append([name, own.share_right, *own.wrong_counts, len(own.elsewhere)])
        rows[-1] += [theirs[name].share_right, len(theirs[name].wrong)] if theirs else []
    return markdown_table(rows)


def share(count: int, total: int) -> str:
    return f"{count}/{total} ({count / total:.1%})" if total else "–"
