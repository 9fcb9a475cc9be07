"""The default method. Its folders are its steps, in this order; docs/fast.md describes them.

propose → straighten → describe → classify → decode → verify
"""

from pathlib import Path

from alprs.core.arrays import Pixels
from alprs.core.jit import began_compiling
from alprs.images import load_image
from alprs.layouts import Region
from alprs.methods.fast.attempts import PlateReader
from alprs.methods.fast.findings import FastFindings
from alprs.methods.fast.model import SHIPPED_MODEL, FastModel, load_model
from alprs.methods.fast.plan import search_photo
from alprs.methods.fast.verify.digits import DigitFinder
from alprs.resources import SAMPLE_PHOTO
from alprs.timing import StageClock


class FastMethod:
    needs_colour = False
    default_min_confidence = 0.2

    def __init__(self, region: Region, model: FastModel) -> None:
        self._model = model
        self._reader = PlateReader(region, model)

    def read(self, pixels: Pixels, clock: StageClock) -> FastFindings:
        findings = search_photo(pixels, self._model, self._reader, clock)
        if began_compiling():
            self._compile_the_rest()
        return findings

    def _compile_the_rest(self) -> None:
        """One photo seldom needs every kernel, and no later run should have to wait."""
        sample = search_photo(load_image(SAMPLE_PHOTO), self._model, self._reader, StageClock())
        DigitFinder(self._model.templates).search(sample.pyramid[-1])


def load(region: Region, model: Path | None) -> FastMethod:
    return FastMethod(region, load_model(model or SHIPPED_MODEL))
