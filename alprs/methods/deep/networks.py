"""The paper's two networks as plain tables, which training, import and export all follow."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from alprs.core.arrays import Floats
from alprs.layouts import ALPHABET

FRONTAL_VIEW, PLATE = 0, 1
CHARACTERS = ALPHABET.replace("O", "")
"""The reader's classes. The letter O is detected as the digit 0."""
LEAKY_SLOPE = 0.1
NORM_EPSILON = 1e-6
# Vector units work on eight channels at once, so fewer would be no faster.
_CHANNEL_STEP = 8

type Weights = dict[str, Floats]
"""Arrays under the names that `Network.parameter_shapes` gives."""


class Block(NamedTuple):
    """Convolution, batch norm and leaky ReLU; then a 2×2 max pool if `pool_stride` is not 0."""

    filters: int
    size: int
    pool_stride: int = 0


@dataclass(frozen=True)
class Network:
    """Blocks, a linear 1×1 convolution (the head) and a YOLOv2 region layer."""

    name: str
    input_wh: tuple[int, int]
    stride: int
    blocks: tuple[Block, ...]
    transferred_blocks: int
    """How many of the first blocks the paper takes from a network trained on VOC."""
    anchors_wh: tuple[tuple[float, float], ...]
    """In cells."""
    classes: int

    @property
    def output_shape(self) -> tuple[int, int, int]:
        """Channels, rows, columns. Each anchor has x, y, w, h, objectness and the classes."""
        width, height = self.input_wh
        channels = len(self.anchors_wh) * (5 + self.classes)
        return channels, height // self.stride, width // self.stride

    def at_width(self, factor: float) -> Network:
        """The same layers with `factor` times the filters; the head keeps its outputs."""

        def scaled(filters: int) -> int:
            return _CHANNEL_STEP * max(1, round(filters * factor / _CHANNEL_STEP))

        blocks = tuple(block._replace(filters=scaled(block.filters)) for block in self.blocks)
        return replace(self, blocks=blocks)

    def parameter_shapes(self) -> Iterator[tuple[str, tuple[int, ...]]]:
        """Each array's PyTorch name and its shape, in the order of a Darknet file."""
        channels = 3
        for index, (filters, size, _) in enumerate(self.blocks):
            for part in ("bias", "weight", "running_mean", "running_var"):
                yield f"blocks.{index}.norm.{part}", (filters,)
            yield f"blocks.{index}.conv.weight", (filters, channels, size, size)
            channels = filters
        outputs = self.output_shape[0]
        yield "head.bias", (outputs,)
        yield "head.weight", (outputs, channels, 1, 1)


DETECTOR = Network(
    name="detector",
    input_wh=(416, 416),
    stride=32,
    blocks=(
        Block(16, 3, pool_stride=2),
        Block(32, 3, pool_stride=2),
        Block(64, 3, pool_stride=2),
        Block(128, 3, pool_stride=2),
        Block(256, 3, pool_stride=2),
        Block(512, 3, pool_stride=1),
        Block(1024, 3),
        Block(1024, 3),
    ),
    transferred_blocks=8,
    anchors_wh=((1.08, 1.19), (3.42, 4.41), (6.63, 11.38), (9.42, 5.11), (16.62, 10.52)),
    classes=2,
)
"""FV/LPD-NET, Table I."""

READER = Network(
    name="reader",
    input_wh=(240, 80),
    stride=8,
    blocks=(
        Block(32, 3, pool_stride=2),
        Block(64, 3, pool_stride=2),
        Block(128, 3),
        Block(64, 1),
        Block(128, 3, pool_stride=2),
        Block(256, 3),
        Block(128, 1),
        Block(256, 3),
        Block(512, 3),
        Block(256, 1),
        Block(512, 3),
    ),
    transferred_blocks=8,
    anchors_wh=((3.638, 5.409), (3.281, 4.764)),
    classes=len(CHARACTERS),
)
"""LPS/CR-NET, Table II."""
