"""Histograms of oriented gradients, for every window along a strip.

As in HOG (Dalal and Triggs 2005) and SIFT's descriptor (Lowe 2004), each pixel's gradient is
shared between the two nearest of eight directions and between neighbouring cells. It departs
from them in four ways:

- The gradient is split along the two directions as a vector, which needs no arc tangent.
- Each sum's square root is taken, in place of clipping, to even out strong and faint strokes.
- A ninth channel holds the grey level, which tells ink from paper inside a blurred character.
- A whole window is normalised at once, not block by block.
"""

from dataclasses import dataclass

import numpy as np

from alprs.core.arrays import Floats, Ints, Pixels
from alprs.core.results import Box
from alprs.methods.fast.describe import kernels
from alprs.methods.fast.describe.kernels import CELL, CHANNELS, COLUMNS, ROWS, STEP
from alprs.methods.fast.describe.otsu import InkLevels, ink_levels
from alprs.methods.fast.straighten.strip import Strip, StripScale

STRIP_SCALE = StripScale(pitch=16, character_height=24, height=ROWS * CELL)
WINDOW_SIZE = COLUMNS * ROWS * CHANNELS
"""Values per window, ordered by column, row and channel."""
WINDOW_STEP = STEP / STRIP_SCALE.pitch
"""Pitches from one window to the next."""


@dataclass(frozen=True)
class Histograms:
    """A strip's cells. Windows are numbered from the left."""

    values: Floats
    """(places, ROWS × CHANNELS), a column of cells every STEP pixels."""
    levels: InkLevels
    start: float
    """u at the centre of window 0."""

    def __len__(self) -> int:
        """The number of windows."""
        return len(self.values) - (COLUMNS - 1) * CELL // STEP

    def centres(self, places: Ints) -> Floats:
        """u of those windows."""
        return self.start + places * WINDOW_STEP

    def nearest(self, u: Floats) -> Ints:
        places: Ints = ((u - self.start) / WINDOW_STEP + 0.5).astype(np.int64)
        return np.minimum(np.maximum(places, 0), len(self) - 1)

    def windows(self, places: Ints) -> Floats:
        """(places, WINDOW_SIZE), each scaled to the same contrast."""
        windows = np.empty((len(places), WINDOW_SIZE), np.float32)
        kernels.gather_windows(self.values, places, windows)
        return windows


def describe_strip(strip: Strip) -> Histograms:
    """Otsu's levels of ink and paper set the contrast; glare far beyond them is cut off."""
    levels, values = describe_pictures(strip.pixels[None], strip.character_area, STEP)
    threshold, *others = levels[0].tolist()
    start = strip.start + COLUMNS * CELL / 2 / STRIP_SCALE.pitch
    return Histograms(values[0], InkLevels(int(threshold), *others), start)


def describe_pictures(pictures: Pixels, text: Box, step: int) -> tuple[Floats, Floats]:
    """The ink levels within `text` of each picture, and its cells, a column every `step` pixels."""
    count, height, width = pictures.shape
    levels = ink_levels(pictures, text)
    cells = np.empty((count, (width - CELL) // step + 1, height // CELL * CHANNELS), np.float32)
    scratch = np.empty(kernels.pooling_room(height, width), np.float32)
    kernels.pool_cells(pictures, levels, step, scratch, cells)
    return levels, cells
