"""Builds the fast method's model from `templates/`, or adapts the shipped one to photos."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.random import Generator
from threadpoolctl import threadpool_limits

from alprs.core.arrays import Pixels
from alprs.datasets.samples import Sample
from alprs.layouts import TYPEFACES, Region, load_region
from alprs.locate.sift import SiftSettings
from alprs.locate.templates import describe_templates, load_templates
from alprs.methods.fast.classify.linear import Linear
from alprs.methods.fast.classify.posteriors import CharacterClassifier
from alprs.methods.fast.classify.quadratic import Quadratic
from alprs.methods.fast.model import FastModel, load_model, save_model
from alprs.methods.fast.reader import RowReader
from alprs.methods.fast.straighten.alignment import CharacterDetector
from alprs.training.fit_fast.adaptation import adapt
from alprs.training.fit_fast.classifiers import (
    classifier_examples,
    cover_examples,
    detector_examples,
    false_characters,
    fit_classifier,
    fit_cover_detector,
    fit_detector,
    proposed_frames,
)
from alprs.training.fit_fast.examples import empty_examples, join_examples
from alprs.training.fit_fast.locator import empty_patches, fit_locator, plate_patches
from alprs.training.fit_fast.lookalikes import shoot_lookalike, shoot_pattern
from alprs.training.fit_fast.shots import random_shots
from alprs.training.fit_fast.verifier import fit_verifier, plates_and_lookalikes, try_pictures
from alprs.training.progress import counted
from alprs.training.scenes.lettering import render_lettering

SEED = 2013
PLATES = 200_000


def train(samples: Sequence[Sample], region: Region, out: Path) -> None:
    """Write a model folder that serves every region. `region` is that of the samples' plates."""
    with threadpool_limits(1):  # the order of a sum, and so its rounding, follows the threads
        if samples:
            model, used = adapt(load_model(), samples, region, np.random.default_rng(SEED))
            save_model(out, model, {"seed": SEED, "adapted_to_plates": used})
        else:
            save_model(out, fit_model(PLATES), {"seed": SEED, "rendered_plates": PLATES})


def fit_model(plates: int) -> FastModel:
    """The classifier learns from so many rendered plates, and the other parts from a share."""
    streams = np.random.default_rng(SEED).spawn(5)
    detector = build_detector(plates // 4, streams[0])
    classifier = CharacterClassifier(
        build_classifier(plates, detector, streams[1]),
        TYPEFACES,
        build_cover_detector(plates // 8, streams[4]),
    )
    return FastModel(
        build_locator(plates // 5, streams[2]),
        detector,
        classifier,
        build_verifier(plates // 40, detector, classifier, streams[3]),
        describe_templates(load_templates(), SiftSettings()),
    )


def build_detector(plates: int, rng: Generator) -> CharacterDetector:
    """A draft shows which patterns it takes for characters, and the final fit learns them too."""
    parts = [*detector_examples(random_shots(plates, rng), rng)]
    parts += [empty_examples(*at, 4, rng) for at in proposed_frames(_patterns(plates // 8, rng), 2)]
    draft = fit_detector(join_examples(parts), 1, rng)
    parts += false_characters(draft, _patterns(plates // 5, rng))
    return fit_detector(join_examples(parts), 8, rng)


def build_classifier(plates: int, detector: CharacterDetector, rng: Generator) -> Quadratic:
    parts = chain(
        classifier_examples(random_shots(plates, rng), detector, rng),
        false_characters(detector, _patterns(plates // 16, rng)),
    )
    return fit_classifier(join_examples(parts), 10, rng)


def build_cover_detector(plates: int, rng: Generator) -> Quadratic:
    examples = cover_examples(random_shots(plates, rng, covers=0.5), rng)
    return fit_cover_detector(join_examples(examples), 10, rng)


def build_locator(plates: int, rng: Generator) -> Quadratic:
    """The second fit also learns from the places to which the first one moves its patches."""
    parts, locator = [], None
    for count, epochs in ((plates // 4, 8), (plates - plates // 4, 14)):
        parts += [plate_patches(shot, locator, rng) for shot in random_shots(count, rng, wide=True)]
        parts += [empty_patches(pixels, locator) for pixels in _patterns(count // 3, rng)]
        signs = (shoot_lookalike(render_lettering(rng), rng) for _ in range(count // 20))
        parts += [empty_patches(pixels, locator) for pixels in signs]
        locator = fit_locator(parts, epochs, rng)
    assert locator
    return locator


def build_verifier(
    plates: int, detector: CharacterDetector, classifier: CharacterClassifier, rng: Generator
) -> Linear:
    region = load_region("auto")
    pictures = plates_and_lookalikes(region, plates, rng)
    return fit_verifier(try_pictures(RowReader(region, detector, classifier), pictures))


def _patterns(count: int, rng: Generator) -> Iterator[Pixels]:
    return (shoot_pattern(rng) for _ in counted(range(count), "Rendering patterns"))
