"""A program's own readers as systems to score: a Recognizer, or any function of an image."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from alprs.core.arrays import Pixels
from alprs.core.errors import AlprsError, ImageError
from alprs.core.results import Plate
from alprs.datasets import Sample
from alprs.evaluation.foreign import Prediction, foreign_run, parse_prediction
from alprs.evaluation.runs import Outcome, Run
from alprs.images import load_image
from alprs.recognition.recognizer import Recognizer
from alprs.resources import SAMPLE_PHOTO
from alprs.timing import StageClock

type _Found = Plate | str | Mapping[str, Any]
type PlateFunction = Callable[[Pixels], Iterable[_Found] | _Found | None]


def run_details(recognizer: Recognizer) -> dict[str, object]:
    """How a Recognizer was set up, as every result states it."""
    return {
        "method": recognizer.method,
        "model": recognizer.model and str(recognizer.model),
        "region": recognizer.region.name,
        "min_confidence": recognizer.min_confidence,
        "roi": recognizer.roi,
        "settings": recognizer.settings.changes if recognizer.settings else {},
    }


def run_recognizer(recognizer: Recognizer, samples: Sequence[Sample]) -> Run:
    # Loading the kernels is no part of the first image's time.
    recognizer.analyse(SAMPLE_PHOTO, roi=(0, 0, 800, 540))
    outcomes = []
    for sample in samples:
        try:
            found = recognizer.analyse(sample.path)
            outcomes.append(Outcome(tuple(found.plates), found.withheld, found.stage_seconds))
        except ImageError as error:
            outcomes.append(Outcome(error=_cause(error, sample)))
    return Run(recognizer.method, tuple(outcomes), details=run_details(recognizer))


def run_function(
    name: str, function: PlateFunction, samples: Sequence[Sample], min_confidence: float | None
) -> Run:
    """What the function raises is its author's to see, so it ends the run."""
    images: list[list[Prediction] | str] = []
    clocks = [StageClock() for _ in samples]
    for sample, clock in zip(samples, clocks, strict=True):
        try:
            with clock.stage("decode"):
                pixels = load_image(sample.path, colour=True)
        except ImageError as error:
            images.append(_cause(error, sample))
            continue
        with clock.stage("function"):
            found = _as_list(function(pixels))
        try:
            images.append(list(map(parse_prediction, found)))
        except ValueError as error:
            raise AlprsError(f"{name}, on {sample.name}: {error}") from None
    try:
        run = foreign_run(name, images, min_confidence, {})
    except ValueError as error:
        raise AlprsError(f"{name}: {error}") from None
    timed = (
        outcome if outcome.error else replace(outcome, stage_seconds=clock.seconds)
        for outcome, clock in zip(run.outcomes, clocks, strict=True)
    )
    return replace(run, outcomes=tuple(timed))


def _as_list(found: object) -> list[object]:
    if isinstance(found, Iterable) and not isinstance(found, str | Mapping):
        return list(found)
    return [] if found is None else [found]


def _cause(error: ImageError, sample: Sample) -> str:
    return str(error).removeprefix(f"{sample.path}: ")
