"""From scores to probabilities."""

import math

import numpy as np

from alprs.core.arrays import Floats
from alprs.core.jit import kernel

_LOWEST_SCORE = np.float32(-30)
"""Against the highest. Far lower ones would give denormal numbers, which are slow."""
_SERIES = tuple(np.float32(1 / math.factorial(n) / 64**n) for n in range(7, -1, -1))
"""Of exp(x / 64), from the highest power down."""


def softmax(scores: Floats) -> Floats:
    """Of each line of (rows, classes)."""
    shares = np.array(scores, np.float32, order="C")
    _softmax(shares, shares.ravel())
    return shares


@kernel
def _softmax(rows: Floats, values: Floats) -> None:
    """Both are the same array. The library's exp would take one value at a time."""
    for row in range(len(rows)):
        highest = rows[row, 0]
        for i in range(rows.shape[1]):
            highest = max(highest, rows[row, i])
        for i in range(rows.shape[1]):
            rows[row, i] -= highest
    for i in range(len(values)):
        score, odds = max(values[i], _LOWEST_SCORE), np.float32(0)
        for factor in _SERIES:
            odds = odds * score + factor
        for _ in range(6):
            odds *= odds
        values[i] = odds
    for row in range(len(rows)):
        total = np.float32(0)
        for i in range(rows.shape[1]):
            total += rows[row, i]
        for i in range(rows.shape[1]):
            rows[row, i] /= total
