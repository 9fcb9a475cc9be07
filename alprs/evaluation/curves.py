"""Precision against recall as the minimum confidence falls."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from alprs.datasets import Sample
from alprs.evaluation.boxes import boxed_images, match_boxes
from alprs.evaluation.runs import Outcome, Run
from alprs.evaluation.scores import compare_sample, right_readings


class CurvePoint(NamedTuple):
    recall: float
    precision: float


@dataclass(frozen=True)
class Curve:
    points: tuple[CurvePoint, ...]
    """One for each confidence that occurs, the highest first."""
    reported: CurvePoint | None
    """At the run's own minimum confidence; None if it reported nothing."""


def reading_curve(samples: Sequence[Sample], run: Run, fold_zero: bool) -> Curve | None:
    """A hit is a plate read whole. None if there is nothing to plot."""
    images = []
    for sample, outcome in zip(samples, run.outcomes, strict=True):
        comparisons = compare_sample(sample, outcome.readings, fold_zero)
        images.append((outcome, right_readings(comparisons, len(outcome.readings))))
    return _curve(images, sum(len(sample.plates) for sample in samples))


def detection_curve(samples: Sequence[Sample], run: Run, min_iou: float) -> Curve | None:
    """A hit is a box on a labelled plate, whatever its text."""
    boxed = boxed_images(samples, run)
    images = [
        (outcome, match_boxes([plate.box for plate in outcome.readings], boxes, min_iou))
        for _, outcome, boxes in boxed
    ]
    return _curve(images, sum(len(boxes) for *_, boxes in boxed))


def _curve(images: Sequence[tuple[Outcome, list[bool]]], labelled: int) -> Curve | None:
    ranked = [
        (plate.confidence, hit)
        for outcome, hits in images
        for plate, hit in zip(outcome.readings, hits, strict=True)
    ]
    if not ranked or not labelled:
        return None
    by_count: dict[int, CurvePoint] = {}
    count = right = 0
    for _, tied in groupby(sorted(ranked, reverse=True), lambda reading: reading[0]):
        for _, hit in tied:
            count, right = count + 1, right + hit
        by_count[count] = CurvePoint(right / labelled, right / count)
    reported = sum(len(outcome.reported) for outcome, _ in images)
    return Curve(tuple(by_count.values()), by_count.get(reported))
