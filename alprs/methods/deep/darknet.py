"""Reading Darknet's .weights files: a short header, then each layer's floats and no names."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from alprs.core.errors import ModelError
from alprs.methods.deep.export import write_model
from alprs.methods.deep.networks import DETECTOR, READER, Network, Weights

_ARRAYS_PER_BLOCK = 5
type _Shapes = Sequence[tuple[str, tuple[int, ...]]]


def import_model(detector: Path, reader: Path, out: Path) -> None:
    """Turn weights of the paper's two networks into a model folder."""
    networks = {DETECTOR: read_weights(detector, DETECTOR), READER: read_weights(reader, READER)}
    write_model(out, networks, {"imported": True, "width": 1, "plate_margin": 0})


def read_weights(path: Path, network: Network, *, transfer: bool = False) -> Weights:
    """All of a network's weights.

    With `transfer`, the file may be of another network that starts with the same layers;
    then only the blocks that the paper transfers are returned.
    """
    shapes = list(network.parameter_shapes())
    offset, stored = _locate_floats(path)
    if transfer and stored != _count(shapes):
        shapes = shapes[: _ARRAYS_PER_BLOCK * network.transferred_blocks]
    needed = _count(shapes)
    if stored < needed or (stored > needed and not transfer):
        raise ModelError(f"{path}: holds {stored:,} weights; the {network.name} needs {needed:,}")
    values = np.fromfile(path, "<f4", needed, offset=offset)
    parts = np.split(values, np.cumsum([math.prod(shape) for _, shape in shapes])[:-1])
    weights = {name: part.reshape(shape) for (name, shape), part in zip(shapes, parts, strict=True)}
    # Other layers than ours put kernels, half of them negative, where we expect variances.
    variances = (array for name, array in weights.items() if name.endswith("running_var"))
    if not np.isfinite(values).all() or any((array < 0).any() for array in variances):
        raise ModelError(f"{path}: damaged, or made for other layers than the {network.name}'s")
    return weights


def _count(shapes: _Shapes) -> int:
    return sum(math.prod(shape) for _, shape in shapes)


def _locate_floats(path: Path) -> tuple[int, int]:
    """The length of the header in bytes, and the number of floats after it."""
    try:
        version = np.fromfile(path, "<u4", 3).tolist()
        size = path.stat().st_size
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror}") from None
    if len(version) < 3 or max(version) >= 1000:
        raise ModelError(f"{path}: not a Darknet weights file")
    # The count of images seen, which ends the header, grew to 64 bits in version 0.2.
    header = 20 if version[:2] >= [0, 2] else 16
    return header, max(0, size - header) // 4
