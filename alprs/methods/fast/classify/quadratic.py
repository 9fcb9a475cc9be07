"""Quadratic discriminants: each class's score is a polynomial of the second degree."""

from dataclasses import dataclass
from functools import cached_property

from alprs.core.arrays import Floats
from alprs.methods.fast.classify.linear import Linear
from alprs.methods.fast.classify.products import Packed, pack, sum_squares


@dataclass(frozen=True)
class Quadratic:
    """A polynomial classifier of low rank.

    Products let one stroke count only where another is there too. A weight for every pair of a
    window's values would be too many, so each polynomial is written as a weighted sum of squares,
    and all classes share the axes along which the squares are taken.
    """

    axes: Linear
    squares: Linear
    """Each class's weight for the square along each axis."""

    def scores(self, windows: Floats) -> Floats:
        """(windows, classes)"""
        return sum_squares(windows, self._layers, len(self.axes.bias), len(self.squares.bias))

    @cached_property
    def _layers(self) -> tuple[Packed, Packed]:
        return pack(self.axes), pack(self.squares)
