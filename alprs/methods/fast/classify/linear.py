"""Weighted sums, the building block of every learned part."""

from dataclasses import dataclass

import numpy as np

from alprs.core.arrays import Floats


@dataclass(frozen=True)
class Linear:
    weights: Floats
    """(outputs, inputs) float32"""
    bias: Floats
    """(outputs,) float32"""

    @classmethod
    def of(cls, weights: Floats, bias: Floats) -> Linear:
        """From arrays of any float type and order."""
        return cls(np.array(weights, np.float32, order="C"), np.array(bias, np.float32))
