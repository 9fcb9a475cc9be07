"""Correcting a row's frame from where its characters say their tops and bottoms are."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from alprs.core.arrays import Floats, Ints
from alprs.core.jit import kernel, subkernel
from alprs.methods.fast.classify.classes import LETTER_I, ONE
from alprs.methods.fast.describe.gradients import Histograms
from alprs.methods.fast.straighten.frame import RowFrame

_TILT_DAMPING, _TAPER_DAMPING, _BEND_DAMPING = 0.5, 15, 20
"""Ridge penalties, which keep a few characters from giving a wild frame."""
_LEAST_BEND = 0.002
"""Less than this is noise."""
_OFF_LINE, _OFF_SIZE = 0.06, 0.09
"""In character heights. A character that is this far off the others counts half."""
_SAME_STEP = 0.28
"""In pitches. Steps that differ by more do not support each other."""
_LARGEST_SHIFT = 0.4
_PITCH_RANGE = 0.6, 1.6
_PITCH_WEIGHT, _SLANT_WEIGHT = 0.6, 0.5
"""How much an error in these matters, against a shift in character heights."""


@dataclass(frozen=True)
class EndRegressor:
    """Per class, four linear measures of a window: u and v of the top, and of the bottom."""

    weights: Floats
    """(classes, 4, window size)"""
    bias: Floats
    """(classes, 4)"""


class Correction(NamedTuple):
    frame: RowFrame
    size: float
    """How far off the old frame was at worst, about in character heights."""


def correct_frame(
    frame: RowFrame,
    histograms: Histograms,
    places: Ints,
    classes: Ints,
    trust: Floats,
    regressor: EndRegressor,
) -> Correction:
    """Lay lines through the ends of the characters in these windows.

    `classes` are those of the characters, and `trust` their probabilities.
    """
    ends = np.empty((len(places), 4), np.float32)
    _measure_ends(regressor.weights, regressor.bias, histograms.windows(places), classes, ends)
    corners, scratch = np.empty((4, 2), np.float32), np.empty((4, len(places)))
    span, bend, size = _fit_row(histograms.centres(places), ends, classes, trust, scratch, corners)
    return Correction(frame.through(corners.tolist(), span, bend), size)


@kernel
def _measure_ends(
    weights: Floats, bias: Floats, windows: Floats, classes: Ints, ends: Floats
) -> None:
    """From where a perfectly framed character has them."""
    for row in range(len(windows)):
        for measure in range(4):
            total = bias[classes[row], measure]
            for i in range(windows.shape[1]):
                total += weights[classes[row], measure, i] * windows[row, i]
            ends[row, measure] = total


@kernel
def _fit_row(
    centres: Floats, ends: Floats, classes: Ints, trust: Floats, scratch: Floats, corners: Floats
) -> tuple[float, float, float]:
    count = len(centres)
    us, middles, heights, weights = scratch[0], scratch[1], scratch[2], scratch[3]
    for i in range(count):
        us[i] = centres[i] + (ends[i, 0] + ends[i, 2]) / 2
        middles[i], heights[i] = (ends[i, 1] + ends[i, 3]) / 2, ends[i, 3] - ends[i, 1]
        weights[i] = trust[i]
    mean_u = middle = height = slant = tilt = taper = bend = spread = skew = 0.0
    # The second round discounts what lies off the first one's lines, such as a rim taken for a 1.
    for _ in range(2):
        total = 1e-9
        mean_u = middle = height = slant = spread = skew = tilt = taper = bend = curved = 0.0
        for i in range(count):
            total += weights[i]
        for i in range(count):
            mean_u += weights[i] / total * us[i]
            middle += weights[i] / total * middles[i]
            height += weights[i] / total * heights[i]
            slant += weights[i] / total * (ends[i, 2] - ends[i, 0])
        for i in range(count):
            u = us[i] - mean_u
            spread += weights[i] * u * u
            skew += weights[i] * u * u * u
            tilt += weights[i] * u * (middles[i] - middle)
            taper += weights[i] * u * (heights[i] - height)
        tilt, taper = tilt / (spread + _TILT_DAMPING), taper / (spread + _TAPER_DAMPING)
        skew, spread = skew / (spread + 1e-9), spread / total
        for i in range(count):
            u = us[i] - mean_u
            parabola = u * (u - skew) - spread  # the part that no straight line explains
            bend += weights[i] * parabola * middles[i]
            curved += weights[i] * parabola * parabola
        bend /= curved + _BEND_DAMPING
        bend = 0.0 if abs(bend) < _LEAST_BEND else bend
        for i in range(count):
            u = us[i] - mean_u
            off_line = middles[i] - middle - tilt * u - bend * (u * (u - skew) - spread)
            off_size = heights[i] - height - taper * u
            weights[i] = trust[i] / (1 + (off_line / _OFF_LINE) ** 2 + (off_size / _OFF_SIZE) ** 2)

    pitch = _usual_step(us, classes, trust)
    size = max(abs(pitch - 1) * _PITCH_WEIGHT, abs(slant) * _SLANT_WEIGHT)
    for corner in range(4):
        u = (us[count - 1] + pitch / 2 if 0 < corner < 3 else us[0] - pitch / 2) - mean_u
        side = -0.5 if corner < 2 else 0.5
        shift = middle + tilt * u + bend * (u * (u - skew) - spread) + side * (height + taper * u)
        corners[corner, 0] = mean_u + u + side * slant
        corners[corner, 1] = side + min(max(shift, -_LARGEST_SHIFT), _LARGEST_SHIFT)
        size = max(size, abs(shift))
    return max(us[count - 1] - us[0], 0.5) / pitch, bend, size


@subkernel
def _usual_step(us: Floats, classes: Ints, trust: Floats) -> float:
    """The step that most others are near. Gaps do not count, and narrow characters little."""
    pitch, most = 1.0, 0.0
    for i in range(1, len(us)):
        support, total = 1e-9, 0.0
        for j in range(1, len(us)):
            step = us[j] - us[j - 1]
            near = max(0.0, 1 - ((step - us[i] + us[i - 1]) / _SAME_STEP) ** 2) / max(step, 0.8)
            for k in range(j - 1, j + 1):
                near *= trust[k] * (0.25 if classes[k] == ONE or classes[k] == LETTER_I else 1.0)
            support += near
            total += near * step
        if support > most:
            pitch, most = min(max(total / support, _PITCH_RANGE[0]), _PITCH_RANGE[1]), support
    return pitch
