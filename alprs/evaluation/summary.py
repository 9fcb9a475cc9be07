"""An evaluation as rows of a table, as text and as JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any

from alprs.datasets import Dataset
from alprs.evaluation.boxes import IOU_THRESHOLDS
from alprs.evaluation.runs import Run
from alprs.evaluation.scores import Score, paired_test, score_run
from alprs.evaluation.statistics import PairedTest, Rate
from alprs.evaluation.tables import text_table
from alprs.outputs.lines import printable

UNSUPPORTED = "–"
RATE_TITLES = {
    "exact": "All characters right",
    "at_least_6": "At least 6 right",
    "at_least_5": "At least 5 right",
    "letters": "All letters right",
    "digits": "All digits right",
    "tracks": "Tracks right, by vote",
    "characters_located": "Characters located",
    "characters_right": "Characters right",
    **{f"plate_precision_{iou}": f"Plate precision, IoU {iou}" for iou in IOU_THRESHOLDS},
    **{f"plate_recall_{iou}": f"Plate recall, IoU {iou}" for iou in IOU_THRESHOLDS},
    **{f"character_f_{iou}": f"Character-box F, IoU {iou}" for iou in IOU_THRESHOLDS},
    "wrong": "Wrong plates reported",
}


@dataclass(frozen=True)
class Evaluation:
    dataset: Dataset
    scores: tuple[Score, ...]
    fold_zero: bool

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


def _named_apart(runs: Sequence[Run]) -> Iterator[Run]:
    seen: Counter[str] = Counter()
    for run in runs:
        seen[run.name] += 1
        yield run if seen[run.name] == 1 else replace(run, name=f"{run.name} #{seen[run.name]}")


def description(evaluation: Evaluation) -> str:
    """What was scored, and whether O was folded."""
    dataset = evaluation.dataset
    kind = dataset.format + (f", split {dataset.split}" if dataset.split else "")
    counts = [counted(len(dataset.samples), "image")]
    counts += [counted(evaluation.scores[0].plates, "labelled plate")]
    counts += [counted(evaluation.tracks, "track")] if evaluation.tracks else []
    folding = " O is counted as 0 (--fold-zero)." if evaluation.fold_zero else ""
    return printable(f"{dataset.name} ({kind}): {', '.join(counts)}.{folding}")


def notes(evaluation: Evaluation) -> str:
    """How to read the table."""
    jobs = max(score.run.jobs for score in evaluation.scores)
    sharing = f" Times are those of {jobs} workers at once; --jobs 1 times one alone."
    return "Each rate has its 95% interval in brackets." + sharing * (jobs > 1)


def result_rows(evaluation: Evaluation) -> list[list[str]]:
    """A row for each measure that some system supports, a column for each system."""
    scores = evaluation.scores
    rows = [[title, *(_cell(s, key) for s in scores)] for key, title in RATE_TITLES.items()]
    if any(score.elsewhere for score in scores):
        rows.append(["Reported outside all labelled boxes", *(_shown(s.elsewhere) for s in scores)])
    if any(score.failed for score in scores):
        rows.append(["Images failed, counted as missed", *(str(s.failed) for s in scores)])
    times = [score.times for score in scores]
    for stage in dict.fromkeys(stage for time in times if time for stage in time.stage_means):
        means = (time.stage_means.get(stage) if time else None for time in times)
        rows.append([f"Mean ms: {stage}", *map(_shown, means)])
    rows.append(["Mean ms for an image", *(_shown(t.mean if t else None) for t in times)])
    rows.append(["Median ms for an image", *(_shown(t.median if t else None) for t in times)])
    header = ["Measure", *(score.run.name for score in scores)]
    return [header, *(row for row in rows if set(row[1:]) != {UNSUPPORTED})]


def paired_rows(evaluation: Evaluation) -> list[list[str]]:
    """Empty when there is nothing to compare."""
    header = ["A", "B", "Only A right", "Only B right", "p"]
    if evaluation.tracks:
        header[2:4] = "Tracks where A is better", "Tracks where B is better"
    rows = [
        [one.run.name, other.run.name, str(test.wins), str(test.losses), f"{test.p_value:.2g}"]
        for one, other, test in evaluation.tests
    ]
    return [header, *rows] if rows else []


def paired_title(evaluation: Evaluation) -> str:
    name = "exact sign test over tracks" if evaluation.tracks else "McNemar's exact test"
    return f"Paired comparison of whole plates right ({name}, two-sided)"


def as_text(evaluation: Evaluation) -> str:
    parts = [f"{description(evaluation)}\n{notes(evaluation)}"]
    parts.append(text_table(result_rows(evaluation)))
    if evaluation.tests:
        parts.append(f"{paired_title(evaluation)}:\n{text_table(paired_rows(evaluation))}")
    return "\n\n".join(parts)


def as_records(evaluation: Evaluation) -> list[dict[str, Any]]:
    """One JSON object for each system."""
    return [_record(evaluation, score) for score in evaluation.scores]


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _record(evaluation: Evaluation, score: Score) -> dict[str, Any]:
    dataset = evaluation.dataset
    record = {
        "name": score.run.name,
        "method": score.run.name,
        **score.run.details,
        "dataset": dataset.name,
        "format": dataset.format,
        "split": dataset.split,
        "fold_zero": evaluation.fold_zero,
        "images": len(dataset.samples),
        "failed": score.failed,
        "plates": score.plates,
        "exact": score.exact,
        "reported": score.reported,
        "wrong": score.wrong,
        "rates": {key: _rate_record(rate) for key, rate in score.rates.items()},
    }
    if score.elsewhere is not None:
        record["elsewhere"] = score.elsewhere
    if times := score.times:
        stages = {stage: round(mean, 3) for stage, mean in times.stage_means.items()}
        overall = {"mean": round(times.mean, 3), "median": round(times.median, 3)}
        record |= {"milliseconds": overall | {"stages": stages}, "jobs": score.run.jobs}
    paired = [
        {"against": rival.run.name, "wins": wins, "losses": losses, "p_value": test.p_value}
        for one, other, test in evaluation.tests
        for own, rival, wins, losses in (
            (one, other, test.wins, test.losses),
            (other, one, test.losses, test.wins),
        )
        if own is score
    ]
    return record | {"paired": paired} if paired else record


def _rate_record(rate: Rate) -> dict[str, Any]:
    interval = [round(rate.low, 6), round(rate.high, 6)]
    value = round(rate.value, 6)
    return {"count": rate.count, "total": rate.total, "rate": value, "interval": interval}


def _cell(score: Score, key: str) -> str:
    rate = score.rates.get(key)
    if rate is None:
        return "0" if key == "wrong" else UNSUPPORTED
    counts = "" if key.startswith("character_f") else f" {rate.count}/{rate.total}"
    return f"{rate.value:.1%} ({100 * rate.low:.1f}–{100 * rate.high:.1f}){counts}"


def _shown(value: float | None) -> str:
    if value is None:
        return UNSUPPORTED
    return str(value) if isinstance(value, int) else f"{value:.2f}"
