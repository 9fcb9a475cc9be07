"""Intervals and the paired test. Both count vehicles, not frames or characters, as independent."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

Z_95 = 1.959964

type Tally = tuple[Hashable | None, int, int]
"""A group, a count and a total. Tallies of one group are added up; None is a group of its own."""


@dataclass(frozen=True, slots=True)
class Rate:
    count: int
    total: int
    low: float
    high: float
    """The ends of the 95% interval."""

    @property
    def value(self) -> float:
        return self.count / self.total


def rate(tallies: Iterable[Tally]) -> Rate | None:
    """None if nothing was counted.

    Errors come together within a group (a plate's characters, a track's frames), so Wilson's
    interval is taken at the number of independent trials that would vary as much as the groups
    do. With one trial in each group, that is the plain interval.
    """
    groups = [(count, total) for count, total in _by_group(tallies) if total]
    if not groups:
        return None
    count, total = map(sum, zip(*groups, strict=True))
    share = count / total
    variance = sum((part * total - count * size) ** 2 for part, size in groups) / total**4
    trials = min(total, share * (1 - share) / variance) if variance else len(groups)
    return Rate(count, total, *wilson_interval(share, trials))


def wilson_interval(share: float, trials: float) -> tuple[float, float]:
    pull = Z_95**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return max(0.0, min(share, centre - reach)), min(1.0, max(share, centre + reach))


@dataclass(frozen=True, slots=True)
class PairedTest:
    wins: int
    losses: int
    p_value: float


def sign_test(scores: Iterable[Tally]) -> PairedTest:
    """Exact and two-sided, on each group's first score against its second.

    With one plate in each group, this is McNemar's exact test.
    """
    from scipy.special import bdtr

    groups = _by_group(scores)
    wins = sum(first > second for first, second in groups)
    losses = sum(first < second for first, second in groups)
    return PairedTest(
        wins, losses, min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))
    )


def _by_group(tallies: Iterable[Tally]) -> list[tuple[int, int]]:
    alone, grouped = [], dict[Hashable, tuple[int, int]]()
    for group, first, second in tallies:
        if group is None:
            alone.append((first, second))
        else:
            before = grouped.get(group, (0, 0))
            grouped[group] = before[0] + first, before[1] + second
    return alone + list(grouped.values())
