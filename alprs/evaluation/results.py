"""Several systems' scores on one set, or on several sets taken together."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

from alprs.datasets import Dataset
from alprs.evaluation.runs import Run
from alprs.evaluation.scores import Score, paired_test, score_run
from alprs.evaluation.statistics import PairedTest


@dataclass(frozen=True)
class Evaluation:
    """`evaluation["name"]` is the score of the system with that name."""

    dataset: Dataset
    scores: tuple[Score, ...]
    fold_zero: bool
    parts: tuple[Evaluation, ...] = ()
    """The evaluation of each set, if this one takes several together."""

    def __getitem__(self, name: str) -> Score:
        return {score.run.name: score for score in self.scores}[name]

    @property
    def sets(self) -> tuple[Evaluation, ...]:
        return self.parts or (self,)

    @cached_property
    def tests(self) -> list[tuple[Score, Score, PairedTest]]:
        """Between each two systems."""
        pairs = combinations(self.scores, 2) if self.scores[0].plates else ()
        return [(one, other, paired_test(self.dataset.samples, one, other)) for one, other in pairs]

    @property
    def tracks(self) -> int:
        return len({sample.track for sample in self.dataset.samples} - {None})


def evaluate_runs(dataset: Dataset, runs: Sequence[Run], fold_zero: bool = False) -> Evaluation:
    scores = tuple(score_run(dataset.samples, run, fold_zero) for run in _named_apart(runs))
    return Evaluation(dataset, scores, fold_zero)


def pool(parts: Sequence[Evaluation]) -> Evaluation:
    """The sets as one. Each must have the same systems, in the same order."""
    if len(parts) == 1:
        return parts[0]
    samples = tuple(
        replace(s, name=f"{name}/{s.name}", track=s.track and f"{name}/{s.track}")
        for name, samples in ((part.dataset.name, part.dataset.samples) for part in parts)
        for s in samples
    )
    title = ", ".join(part.dataset.name for part in parts)
    formats = " and ".join(dict.fromkeys(part.dataset.format for part in parts))
    runs = [
        _joined([score.run for score in scores])
        for scores in zip(*(part.scores for part in parts), strict=True)
    ]
    dataset = Dataset(parts[0].dataset.root, formats, None, samples, title)
    return replace(evaluate_runs(dataset, runs, parts[0].fold_zero), parts=tuple(parts))


def _joined(runs: Sequence[Run]) -> Run:
    return replace(
        runs[0],
        outcomes=tuple(outcome for run in runs for outcome in run.outcomes),
        text_only=all(run.text_only for run in runs),
        jobs=max(run.jobs for run in runs),
    )


def _named_apart(runs: Sequence[Run]) -> Iterator[Run]:
    seen: Counter[str] = Counter()
    for run in runs:
        seen[run.name] += 1
        yield run if seen[run.name] == 1 else replace(run, name=f"{run.name} #{seen[run.name]}")
