"""A proposal's first frame, sheared so that its strokes stand upright."""

import math

import numpy as np

from alprs.core.arrays import Floats, Pixels
from alprs.core.jit import kernel
from alprs.core.simd import LANES, filled, load, sum_of
from alprs.methods.fast.propose.pyramid import Pyramid
from alprs.methods.fast.propose.rows import Proposal
from alprs.methods.fast.straighten.frame import RowFrame
from alprs.methods.fast.straighten.strip import StripScale, cut_strip

_SCALE = StripScale(16, 10, 10)
_PITCH = _SCALE.pitch
_SLANT_STEP = 0.07


def first_frame(pyramid: Pyramid, row: Proposal) -> RowFrame:
    """A sideways row is framed as if it read downwards.

    Strokes lean somewhere between the photo's vertical (a plate seen from the side) and square
    to the row (a turned camera).
    """
    down = -row.height if row.sideways else row.height
    square = -row.slope * down / (1 + row.slope**2) / row.pitch
    slack = min(0.3 * row.height / row.pitch, 0.7)
    least, most = min(0, square) - slack, max(0, square) + slack
    pixels = cut_strip(pyramid, _sheared(row, down, 0), _SCALE, 0.6).pixels
    border = math.ceil(max(most, -least) * _PITCH / 2) + LANES
    edges = np.zeros((len(pixels), pixels.shape[1] + 2 * border), np.float32)
    return _sheared(row, down, _sharpest_slant(pixels, least, most, edges))


def _sheared(row: Proposal, down: float, slant: float) -> RowFrame:
    # The row's height was measured along y, which the shear must not change.
    lean = slant * row.pitch / (1 + slant * row.slope * row.pitch / down)
    x = row.pitch, lean, row.x - row.length / 2
    y = row.slope * row.pitch, down, row.y - row.slope * row.length / 2
    to_photo = np.array([y, x, (0, 0, 1)] if row.sideways else [x, y, (0, 0, 1)], np.float64)
    return RowFrame(to_photo, row.length / row.pitch, bool(row.light))


@kernel
def _sharpest_slant(pixels: Pixels, least: float, most: float, edges: Floats) -> float:
    """The one at which the column sums of the edges have most energy. `edges` starts as zeros."""
    (height, width), stride = pixels.shape, edges.shape[1]
    border, best, sharpest = (stride - width) // 2, 0.0, np.float32(-1)
    for y in range(height):
        for x in range(width - 2):
            edges[y, border + x + 1] = np.float32(pixels[y, x + 2]) - np.float32(pixels[y, x])
    for index in range(math.ceil((most - least) / _SLANT_STEP)):
        slant, energy = least + index * _SLANT_STEP, filled(np.float32(0), LANES)
        for x in range(0, width, LANES):
            column = filled(np.float32(0), LANES)
            for y in range(height):
                shift = math.floor(slant * _PITCH * ((y + 0.5) / height - 0.5) + 0.5)
                column += load(edges, y * stride + border + x + shift, LANES)
            energy += column * column
        if sum_of(energy) > sharpest:
            best, sharpest = slant, sum_of(energy)
    return best
