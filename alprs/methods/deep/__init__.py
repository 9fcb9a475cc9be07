"""The YOLO cascade of Montazzolli and Jung (2017). Recognition needs OpenCV alone."""

from pathlib import Path
from typing import TYPE_CHECKING

from alprs.core.errors import ModelError

if TYPE_CHECKING:
    from alprs.layouts import Region
    from alprs.methods.deep.cascade import Cascade


def load(region: Region, model: Path | None) -> Cascade:
    if model is None:
        raise ModelError(
            "the method deep ships no weights: train them with `alprs train DATASET --method deep"
            " -o DIR`, or import Darknet files with --detector-weights and --reader-weights in"
            " place of DATASET, then pass --model DIR (see docs/deep.md)"
        )
    # Not at the top: `alprs --help` reads this package's `recipe`, and must not load OpenCV.
    from alprs.methods.deep.cascade import load_cascade

    return load_cascade(region, model)
