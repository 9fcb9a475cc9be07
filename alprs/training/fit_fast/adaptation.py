"""Adapting the shipped classifiers to a camera or a typeface, from photos labelled with text."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from alprs.core.arrays import Floats, Pixels
from alprs.core.errors import ImageError
from alprs.datasets.samples import DatasetError, LabelledPlate, Sample
from alprs.images import load_image
from alprs.layouts import Region
from alprs.methods.fast import FastMethod
from alprs.methods.fast.classify.quadratic import Quadratic
from alprs.methods.fast.decode.reading import Reading
from alprs.methods.fast.findings import FastFindings
from alprs.methods.fast.model import FastModel
from alprs.timing import StageClock
from alprs.training.fit_fast.classifiers import classifier_examples, detector_examples
from alprs.training.fit_fast.examples import Examples, join_examples
from alprs.training.fit_fast.regression import character_loss, descend
from alprs.training.fit_fast.shots import Shot, TrueRow, random_shots
from alprs.training.progress import counted

_VIEWS = 4000
"""Each plate is framed in several ways, to give about this many in all."""
_MOST_VIEWS_EACH = 30
_REMINDERS = 3000
"""Rendered plates that are mixed in, so that what the photos lack is not forgotten."""
_RATE = 3e-4
"""Low, so that a few wrong labels do little harm."""
_log = logging.getLogger("alprs")


def adapt(
    model: FastModel, samples: Sequence[Sample], region: Region, rng: Generator
) -> tuple[FastModel, int]:
    """The adapted model, and how many plates it learned from."""
    labelled = sum(len(sample.plates) for sample in samples)
    views = min(max(_VIEWS // max(labelled, 1), 2), _MOST_VIEWS_EACH)
    detector, classifier = model.detector, model.classifier
    rough: list[Examples] = []
    close: list[Examples] = []

    def cut(shots: Sequence[Shot]) -> None:
        rough.extend(detector_examples(shots, rng))
        close.extend(classifier_examples(shots, detector, rng))

    used = 0
    for shot in _labelled_shots(FastMethod(region, model), classifier.typefaces, samples):
        cut([shot] * views)
        used += 1
    if not used:
        raise DatasetError(
            f"none of the {labelled} labelled plates was found in its photo; check the labels"
        )
    _log.warning("alprs: learning from %d of %d labelled plates", used, labelled)
    for shot in random_shots(_REMINDERS, rng):
        cut([shot])
    detector = replace(detector, classifier=_refitted(detector.classifier, rough, rng))
    classifier = replace(classifier, quadratic=_refitted(classifier.quadratic, close, rng))
    return replace(model, detector=detector, classifier=classifier), used


def _labelled_shots(
    method: FastMethod, typefaces: Sequence[str], samples: Sequence[Sample]
) -> Iterator[Shot]:
    for sample in counted([sample for sample in samples if sample.plates], "Finding the plates"):
        try:
            pixels = load_image(sample.path)
        except ImageError as error:
            _log.warning("alprs: skipped %s", error)
            continue
        findings = method.read(pixels, StageClock())
        for plate in sample.plates:
            if reading := _reading_of(plate, findings):
                typeface = typefaces[int(reading.likelihoods.sum(axis=0).argmax())]
                yield _shot(pixels, reading, plate.text, typeface)


def _reading_of(plate: LabelledPlate, findings: FastFindings) -> Reading | None:
    """The one most like the label. With under half of it right, it is of something else."""

    def likeness(reading: Reading) -> tuple[int, float]:
        return sum(map(str.__eq__, reading.plain_text, plate.text, strict=False)), reading.score

    fitting = [
        reading
        for attempt in findings.attempts
        for reading in attempt.result.readings
        if len(reading.shapes) == len(plate.text)
    ]
    best = max(fitting, key=likeness, default=None)
    return best if best and 2 * likeness(best)[0] >= len(plate.text) else None


def _shot(pixels: Pixels, reading: Reading, text: str, typeface: str) -> Shot:
    rows = []
    for index, row in enumerate(reading.rows):
        centres = reading.centres(index)
        frame = row.detected.strip.frame.moved(centres[0], centres[-1])
        rows.append(TrueRow(frame, text[: len(centres)], centres - centres[0]))
        text = text[len(centres) :]
    return Shot(pixels, tuple(rows), typeface)


def _refitted(start: Quadratic, parts: Sequence[Examples], rng: Generator) -> Quadratic:
    """On centred windows, where small steps of the weights are small steps of the scores."""
    examples = join_examples(parts)
    mean = examples.windows.mean(axis=0, dtype=np.float32)
    loss = character_loss(examples.classes)
    centred = examples.windows - mean.astype(np.float16)
    fitted = descend(_shifted(start, mean), centred, loss, rng, epochs=4, rate=_RATE, decay=0)
    return _shifted(fitted, -mean)


def _shifted(quadratic: Quadratic, origin: Floats) -> Quadratic:
    axes = quadratic.axes
    return replace(quadratic, axes=replace(axes, bias=axes.bias + axes.weights @ origin))
