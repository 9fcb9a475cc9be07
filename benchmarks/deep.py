"""The deep cascade's networks, at the paper's width and at that of the narrow model."""

import math
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from timeit import repeat

import numpy as np

from alprs.evaluation.tables import markdown_table
from alprs.methods.deep.networks import DETECTOR, READER, Network, Weights
from alprs.methods.deep.runtime import OnnxNetwork

WIDTHS = (1, 0.25)
RUNS = 30


def section(data: Path, quick: bool) -> str:
    if find_spec("onnx") is None:
        return "Not run: writing the networks needs the extra `deep`."
    runs = 1 if quick else RUNS
    rows = [["Width", "FV/LPD-NET", "LPS/CR-NET", "One vehicle: 2 × FV/LPD-NET + LPS/CR-NET"]]
    for width in WIDTHS:
        detector, reader = (_milliseconds(net.at_width(width), runs) for net in (DETECTOR, READER))
        rows.append(
            [f"{width:g}", *(f"{ms:.1f}" for ms in (detector, reader, 2 * detector + reader))]
        )
    return (
        f"Milliseconds for a forward pass in OpenCV on one thread, the median of {runs}, without"
        " decoding the photo. Width 1 is the paper's. The weights are random, which does not change"
        f" the arithmetic.\n\n{markdown_table(rows)}"
    )


def _milliseconds(network: Network, runs: int) -> float:
    from alprs.methods.deep.export import write_model

    rng = np.random.default_rng(0)
    with TemporaryDirectory() as folder:
        write_model(Path(folder), {network: _random_weights(network, rng)}, {})
        loaded = OnnxNetwork(Path(folder), network)
    picture = rng.integers(0, 256, (*network.input_wh[::-1], 3), np.uint8)
    return 1000 * median(repeat(lambda: loaded.forward(picture), number=1, repeat=runs))


def _random_weights(network: Network, rng: np.random.Generator) -> Weights:
    """Scaled so that no value on the way is denormal, which would slow the processor."""
    return {
        name: rng.normal(0, math.prod(shape[1:]) ** -0.5, shape) if shape[1:] else np.ones(shape)
        for name, shape in network.parameter_shapes()
    }
