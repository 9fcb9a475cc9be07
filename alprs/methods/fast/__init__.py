"""The default method: the paper's stages, made faster and more tolerant. See docs/fast.md."""

from pathlib import Path

from alprs.arrays import Pixels
from alprs.layouts import Region
from alprs.locate.digits import DigitFinder
from alprs.locate.pyramid import build_pyramid
from alprs.locate.rescue import Rescue, rescue_rows
from alprs.locate.rows import THRESHOLDS, measure_pyramid, propose_rows, whole_picture_rows
from alprs.methods.fast.findings import FastFindings
from alprs.methods.fast.model import SHIPPED_MODEL, FastModel, load_model
from alprs.methods.fast.search import Search
from alprs.methods.fast.trial import RowReader
from alprs.timing import StageClock

_LEAST_ROWS = 40


class FastMethod:
    needs_colour = False
    default_min_confidence = 0.2

    def __init__(self, region: Region, model: FastModel) -> None:
        self._model = model
        self._reader = RowReader(region, model.spotter, model.classifier)
        self._finder = DigitFinder(model.templates)

    def read(self, pixels: Pixels, clock: StageClock) -> FastFindings:
        with clock.stage("propose"):
            pyramid = build_pyramid(pixels)
            activity = measure_pyramid(pyramid)
            rows = propose_rows(pyramid, activity, THRESHOLDS[0], _LEAST_ROWS)
        search = Search(self._reader, self._model.judge, self._finder, pyramid, clock)
        search.try_rows(rows, "blobs", effort=3)
        search.try_rows(search.doubtful_rows(), "even light", effort=0.7)
        if not search.found:
            with clock.stage("propose"):
                more_rows = propose_rows(pyramid, activity, THRESHOLDS[1], _LEAST_ROWS)
            search.try_rows(more_rows, "second threshold", effort=1.5)
        if not search.found:
            search.try_rows(whole_picture_rows(pixels), "whole picture", effort=2)
        rescues: list[Rescue] = []
        if not search.found:
            with clock.stage("rescue"):
                rescues = rescue_rows(pyramid, activity, self._finder, 1 + (pixels.size > 500_000))
            search.try_rows([rescue.row for rescue in rescues if rescue.row], "sift", effort=2)
        attempts, plates = tuple(search.attempts), search.plates()
        return FastFindings(
            self._model, pyramid, activity, tuple(rows), attempts, tuple(rescues), plates
        )


def load(region: Region, model: Path | None) -> FastMethod:
    return FastMethod(region, load_model(model or SHIPPED_MODEL))
