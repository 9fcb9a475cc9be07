"""A network's table as a PyTorch module."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from alprs.methods.deep.networks import LEAKY_SLOPE, NORM_EPSILON, Block, Network, Weights

# Nearly every cell is empty; starting there spares the first steps a huge loss.
_INITIAL_OBJECTNESS = -5.0


class _BlockModule(nn.Module):
    def __init__(self, channels: int, block: Block) -> None:
        super().__init__()
        self.conv = nn.Conv2d(channels, block.filters, block.size, 1, block.size // 2, bias=False)
        self.norm = nn.BatchNorm2d(block.filters, eps=NORM_EPSILON, momentum=0.03)
        self.pool_stride = block.pool_stride

    def forward(self, maps: Tensor) -> Tensor:
        maps = self.norm(self.conv(maps))
        if self.pool_stride == 1:
            maps = functional.pad(maps, (0, 1, 0, 1), value=-torch.inf)
        if self.pool_stride:
            maps = functional.max_pool2d(maps, 2, self.pool_stride)
        # Leaky ReLU is increasing, so after the pool it gives the same for a quarter of the work.
        return functional.leaky_relu(maps, LEAKY_SLOPE)


class YoloModule(nn.Module):
    """BGR bytes (n, height, width, 3) in, the head's output (n, channels, rows, columns) out."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        channels = [3, *(block.filters for block in network.blocks)]
        self.blocks = nn.Sequential(*map(_BlockModule, channels, network.blocks, strict=False))
        self.head = nn.Conv2d(channels[-1], network.output_shape[0], 1)
        biases = torch.zeros(len(network.anchors_wh), 5 + network.classes)
        biases[:, 4] = _INITIAL_OBJECTNESS
        self.head.bias = nn.Parameter(biases.flatten())

    def forward(self, pictures: Tensor) -> Tensor:
        # The permuted view is channels-last, the faster order on CPUs and GPUs alike.
        rgb = pictures.flip(-1).permute(0, 3, 1, 2) / 255
        output: Tensor = self.head(self.blocks(rgb))
        return output

    def weights(self) -> Weights:
        return {name: array.cpu().numpy().copy() for name, array in self.state_dict().items()}

    def take(self, weights: Weights) -> None:
        """Load the arrays given and keep the rest."""
        tensors = {name: torch.tensor(array) for name, array in weights.items()}
        self.load_state_dict(tensors, strict=False)
