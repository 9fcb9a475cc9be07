"""The Python interface: an image in, plates out."""

# `inspect.signature` would otherwise fail on the name that only type checkers import.
from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from alprs.core.arrays import Pixels
from alprs.core.errors import ImageError, ModelError
from alprs.core.modelstore import read_manifest
from alprs.core.results import Box, Plate
from alprs.images import ImageInput, load_image
from alprs.layouts import Region, RegionSpec, load_region
from alprs.methods import DEFAULT_METHOD, Findings, default_region, load_method
from alprs.recognition.arguments import Roi, check_type, checked_confidence, checked_roi
from alprs.timing import StageClock

if TYPE_CHECKING:
    from alprs.methods.paper import PaperSettings

# A process pool sends the Recognizer again with every task.
_load_in_worker = lru_cache(maxsize=8)(load_method)


@dataclass(frozen=True)
class Analysis:
    """One run on one image, with all that it found on the way."""

    plates: list[Plate]
    """The reported plates, best first."""
    pixels: Pixels
    """The whole upright image, as the method takes it."""
    searched: Box
    """The part that the method saw; `findings` count from its top left corner."""
    findings: Findings
    stage_seconds: dict[str, float]
    withheld: tuple[Plate, ...] = ()
    """The readings below the minimum confidence, best first."""


class Recognizer:
    """A loaded reader. Threads may share one, and it can be sent to a worker process.

    Args:
        method: "fast", "paper" or "deep". By default the model's, and else "fast".
        region: The layouts to expect: a built-in region, the path of a layout file, or a list
            of those. By default the method's own.
        model: A folder written by `alprs train`. By default the shipped model.
        min_confidence: Report only plates at or above this. By default the method's own.
        roi: (x, y, w, h): search only this part of each image.
        settings: The parameters of the method "paper".

    >>> from alprs.resources import SAMPLE_PHOTO
    >>> [plate.text for plate in Recognizer("paper", "br").recognize(SAMPLE_PHOTO)]
    ['ABC1234']
    """

    def __init__(
        self,
        method: str | None = None,
        region: RegionSpec | Region | None = None,
        model: str | os.PathLike[str] | None = None,
        *,
        min_confidence: float | None = None,
        roi: Roi | None = None,
        settings: PaperSettings | None = None,
    ) -> None:
        check_type("method", method, str | None, "a name")
        check_type("model", model, str | os.PathLike | None, "the path of a folder")
        if not isinstance(region, Region | None):
            for part in region if isinstance(region, list | tuple) else [region]:
                check_type("region", part, str | os.PathLike, "a name or a path")
        min_confidence = checked_confidence(min_confidence)
        self.roi = checked_roi(roi)
        self.settings = settings
        folder = None if model is None else Path(model)
        self.model = folder and folder.absolute()
        self.method = _method_name(method, folder)
        region = default_region(self.method) if region is None else region
        self.region = region if isinstance(region, Region) else load_region(region)
        self._reader = load_method(self.method, self.region, folder, settings)
        self.min_confidence = (
            self._reader.default_min_confidence if min_confidence is None else min_confidence
        )
        _keep_freed_memory()

    @property
    def needs_colour(self) -> bool:
        """Whether the method looks at colour; if not, grey pixels give the same plates."""
        return self._reader.needs_colour

    def __copy__(self) -> Self:
        """A copy shares the loaded method."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __getstate__(self) -> dict[str, Any]:
        """The loaded method holds OpenCV objects, which cannot travel, so it is loaded again."""
        return {name: value for name, value in vars(self).items() if name != "_reader"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._reader = _load_in_worker(self.method, self.region, self.model, self.settings)
        _keep_freed_memory()

    def recognize(self, image: ImageInput, *, roi: Roi | None = None) -> list[Plate]:
        """The plates in an image, best first, in the coordinates of the whole image.

        Args:
            image: A path, encoded bytes, a binary file, a Pillow image, or a grey or BGR array.
            roi: (x, y, w, h): the part to search, in place of the Recognizer's own.

        >>> from alprs.resources import SAMPLE_PHOTO
        >>> Recognizer().recognize(SAMPLE_PHOTO, roi=(0, 0, 800, 200))
        []
        """
        return self.analyse(image, roi=roi).plates

    def analyse(self, image: ImageInput, *, roi: Roi | None = None) -> Analysis:
        """As `recognize`, with the same arguments, and with each stage's findings and time.

        >>> from alprs.resources import SAMPLE_PHOTO
        >>> analysis = Recognizer().analyse(SAMPLE_PHOTO, roi=(200, 300, 400, 900))
        >>> analysis.plates[0].text, analysis.searched
        ('ABC1234', Box(x=200, y=300, w=400, h=240))
        """
        wanted = checked_roi(roi) or self.roi
        clock = StageClock()
        with clock.stage("decode"):
            pixels = load_image(image, colour=self._reader.needs_colour)
        area = _searched_area(pixels, wanted)
        findings = self._reader.read(
            pixels[area.y : area.y + area.h, area.x : area.x + area.w], clock
        )
        ranked = [
            plate.moved(area.x, area.y) if wanted else plate
            for plate in sorted(findings.plates, key=lambda plate: -plate.confidence)
        ]
        sure = sum(plate.confidence >= self.min_confidence for plate in ranked)
        return Analysis(ranked[:sure], pixels, area, findings, clock.seconds, tuple(ranked[sure:]))


def _searched_area(pixels: Pixels, roi: Box | None) -> Box:
    whole = Box(0, 0, pixels.shape[1], pixels.shape[0])
    area = whole.intersection(roi or whole)
    if not area.area:
        raise ImageError(f"the region of interest lies outside the {whole.w}×{whole.h} image")
    return area


def _keep_freed_memory() -> None:
    """glibc hands memory back after each photo, and mapping it again costs a tenth of the time.

    It stops doing so for amounts up to twice the largest block that it has seen freed.
    """
    np.empty(16 << 20, np.uint8)


def _method_name(method: str | None, model: Path | None) -> str:
    if model is None:
        return method or DEFAULT_METHOD
    recorded = read_manifest(model).method
    if method not in (None, recorded):
        raise ModelError(f"{model}: this model is for the method {recorded}, not {method}")
    return recorded


@cache
def _default_recognizer() -> Recognizer:
    return Recognizer()


def recognize(image: ImageInput, *, roi: Roi | None = None) -> list[Plate]:
    """The plates in an image, best first, by the default method and region.

    Args:
        image: A path, encoded bytes, a binary file, a Pillow image, or a grey or BGR array.
        roi: (x, y, w, h): search only this part.

    >>> from alprs.resources import SAMPLE_PHOTO
    >>> recognize(SAMPLE_PHOTO)[0].text
    'ABC1234'
    """
    return _default_recognizer().recognize(image, roi=roi)
