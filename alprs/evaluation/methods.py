"""Our own methods as systems to score: which to run, and running one on a set."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from alprs.batch.inputs import Input
from alprs.batch.ordered import read_in_order
from alprs.batch.photos import PhotoReader
from alprs.batch.processes import ProcessWorkers
from alprs.core.modelstore import read_manifest
from alprs.datasets import Sample
from alprs.evaluation.functions import run_details
from alprs.evaluation.runs import Outcome, Run, split_at
from alprs.outputs.result import InputResult
from alprs.recognition.settings import ReaderSettings
from alprs.resources import SAMPLE_PHOTO

type Notify = Callable[[Sample, Outcome], object]


def pair_models(methods: Sequence[str], models: Sequence[Path]) -> list[tuple[str, Path | None]]:
    """Each model goes to the last free mention of its method, or else stands on its own."""
    named: list[tuple[str, Path | None]] = [(method, None) for method in methods]
    unnamed: list[tuple[str, Path | None]] = []
    for model in reversed(models):
        method = read_manifest(model).method
        if free := [place for place, pair in enumerate(named) if pair == (method, None)]:
            named[free[-1]] = method, model
        else:
            unnamed.insert(0, (method, model))
    return list(dict.fromkeys(named + unnamed))


class MethodRunner:
    """Loads at once, so that a wrong option shows before any system has spent its time."""

    def __init__(self, settings: ReaderSettings) -> None:
        self._recognizer = settings.build()
        self._min_confidence = self._recognizer.min_confidence
        # The precision-recall curves need the readings below the minimum too.
        self._settings = replace(settings, min_confidence=0)
        changes = [settings.model.resolve().name] if settings.model else []
        changes += [str(settings.paper)] if settings.paper and settings.paper.changes else []
        self._name = self._recognizer.method + f" ({', '.join(changes)})" * bool(changes)

    def run(self, samples: Sequence[Sample], jobs: int, notify: Notify) -> list[Run]:
        jobs = min(jobs, len(samples))
        outcomes = []
        for reading, sample in zip(self._read(samples, jobs), samples, strict=True):
            outcomes.append(self._as_outcome(reading))
            notify(sample, outcomes[-1])
        return [Run(self._name, tuple(outcomes), details=run_details(self._recognizer), jobs=jobs)]

    def _read(self, samples: Sequence[Sample], jobs: int) -> Iterator[InputResult]:
        photos = (Input(str(sample.path.absolute()), sample.name) for sample in samples)
        if jobs == 1:
            # Loading the kernels is no part of the first image's time.
            replace(self._settings, roi=None).build().recognize(SAMPLE_PHOTO)
            yield from map(PhotoReader(self._settings.build(), draw=False).read, photos)
            return
        with closing(ProcessWorkers(self._settings, False, jobs)) as workers:
            yield from (reading for _, reading in read_in_order(photos, workers, threading.Event()))

    def _as_outcome(self, reading: InputResult) -> Outcome:
        outcome = split_at(self._min_confidence, reading.plates, reading.stage_seconds)
        return replace(outcome, error=reading.error)
