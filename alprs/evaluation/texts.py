"""Comparing read texts with labels. Boxes play no part, so every system is judged alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

MIN_RIGHT_TO_LOCATE = 3
"""An unrelated Brazilian plate agrees with a label in three places less than once in 100."""


@dataclass(frozen=True, slots=True)
class Comparison:
    """One labelled plate against the reading that was paired with it."""

    label: str
    reading: int | None
    """Its index among the image's reported plates."""
    aligned: tuple[str, ...]
    """For each character of the label, the one that was read there, or an empty string."""
    right: tuple[bool, ...]
    exact: bool

    @property
    def located(self) -> int:
        """Characters that were read at all, rightly or not."""
        return sum(map(bool, self.aligned))

    def has_right(self, count: int) -> bool:
        """At least so many characters, or all those of a shorter plate."""
        return sum(self.right) >= min(count, len(self.label))

    def has_all_right(self, is_of_kind: Callable[[str], bool]) -> bool:
        return all(ok for ok, c in zip(self.right, self.label, strict=True) if is_of_kind(c))


def fold(text: str, fold_zero: bool) -> str:
    return text.replace("O", "0") if fold_zero else text


def compare(labels: Sequence[str], readings: Sequence[str], fold_zero: bool) -> list[Comparison]:
    """Pair each label with one reading at most, the closest pairs first."""
    pairs = [
        (number, _compare_one(label, index, reading, fold_zero))
        for number, label in enumerate(labels)
        for index, reading in enumerate(readings)
    ]
    paired: dict[int, Comparison] = {}
    taken = set()
    for number, pair in sorted(pairs, key=lambda p: (not p[1].exact, -sum(p[1].right))):
        if any(pair.right) and number not in paired and pair.reading not in taken:
            paired[number] = pair
            taken.add(pair.reading)
    return [
        paired.get(number) or _compare_one(label, None, "", fold_zero)
        for number, label in enumerate(labels)
    ]


def align(label: str, reading: str) -> tuple[str, ...]:
    """The reading's character at each place of the label, or an empty string.

    Texts of one length are compared place by place. Otherwise the shorter is spread over the
    longer, in order, so that most characters agree: one dropped character costs one.
    """
    if len(reading) == len(label):
        return tuple(reading)
    if len(reading) > len(label):
        return tuple(reading[place] for place in _spread(label, reading))
    by_place = dict(zip(_spread(reading, label), reading, strict=True))
    return tuple(by_place.get(place, "") for place in range(len(label)))


def _spread(short: str, long: str) -> tuple[int, ...]:
    """Rising places in `long`, one for each character of `short`."""
    # best[skips]: agreements and places so far, with at most that many places passed over.
    best: list[tuple[int, tuple[int, ...]]] = [(0, ())] * (len(long) - len(short) + 1)
    for index, character in enumerate(short):
        for skips, (agreed, places) in enumerate(best):
            here = agreed + (character == long[index + skips]), (*places, index + skips)
            best[skips] = best[skips - 1] if skips and best[skips - 1][0] >= here[0] else here
    return best[-1][1]


def _compare_one(label: str, index: int | None, reading: str, fold_zero: bool) -> Comparison:
    wanted, read = fold(label, fold_zero), fold(reading, fold_zero)
    aligned = align(wanted, read)
    right = tuple(map(str.__eq__, wanted, aligned, strict=True))
    if sum(right) < MIN_RIGHT_TO_LOCATE:  # this may be some other text altogether
        aligned = tuple(c if ok else "" for c, ok in zip(aligned, right, strict=True))
    return Comparison(label, index, aligned, right, wanted == read)
