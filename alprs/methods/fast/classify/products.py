"""The two matrix products of a quadratic classifier.

They are taken in 16-bit integers, which is twice as fast as in floats and halves the weights'
share of the cache. The error is about that of storing the weights as float16.
"""

import math

import numpy as np

from alprs.core.arrays import Floats, Ints
from alprs.core.jit import kernel, subkernel
from alprs.core.simd import LANES, as_floats, filled, load, pair_products, store, sum_of
from alprs.methods.fast.classify.linear import Linear

_LENGTH = 32767
"""Inputs and weights are scaled to this length, so that no value and no sum can overflow."""
_ROWS, _PANEL = 6, 2 * LANES
"""The inputs and outputs that are worked on at once. Their sums fill twelve registers."""
_PANEL_PAIRS = 2 * _PANEL
_CACHE_LINE = 64

type Packed = tuple[Ints, Floats]
"""The weights in the order in which they are read, and each output's unit and bias."""


def pack(linear: Linear) -> Packed:
    outputs, inputs = linear.weights.shape
    spare = -outputs % _PANEL
    units = np.linalg.norm(linear.weights, axis=1) / _LENGTH + np.float32(1e-30)
    whole = np.rint(linear.weights / units[:, None]).astype(np.int16)
    whole = np.pad(whole, ((0, spare), (0, inputs % 2)))
    in_order = whole.reshape(-1, _PANEL, whole.shape[1] // 2, 2).swapaxes(1, 2)
    # A vector that lies across two cache lines takes twice as long to load.
    room = np.empty(whole.nbytes + _CACHE_LINE, np.uint8)
    start = -room.ctypes.data % _CACHE_LINE
    panels = room[start : start + whole.nbytes].view(np.int16).reshape(in_order.shape)
    panels[:] = in_order
    return panels, np.pad(np.array([units, linear.bias], np.float32), ((0, 0), (0, spare)))


def sum_squares(inputs: Floats, layers: tuple[Packed, Packed], axes: int, outputs: int) -> Floats:
    """(rows, outputs): the second layer's sums of the squares of the first one's."""
    rows, width = inputs.shape
    results = np.empty((rows, axes), np.float32), np.empty((rows, outputs), np.float32)
    whole = np.empty((rows + _ROWS, max(width, axes) + 1), np.int16)
    _apply(inputs, layers, whole, np.empty(rows + _PANEL, np.float32), results)
    return results[1]


@kernel
def _apply(
    inputs: Floats,
    layers: tuple[Packed, Packed],
    whole: Ints,
    scratch: Floats,
    results: tuple[Floats, Floats],
) -> None:
    for index in range(2):
        _round_rows(inputs, whole, scratch)
        _multiply(whole, layers[index], index == 0, scratch, results[index])
        inputs = results[index]


@subkernel
def _multiply(whole: Ints, layer: Packed, squared: bool, scratch: Floats, scores: Floats) -> None:
    """`scratch` starts with each row's unit, and has room for one panel's scores after those."""
    (panels, terms), (rows, outputs) = layer, scores.shape
    pairs, stride = panels.shape[1], whole.shape[1]
    for panel in range(len(panels)):
        first = panel * _PANEL
        for row in range(0, rows, _ROWS):
            a = b = c = d = e = f = filled(np.int32(0), _PANEL)
            for pair in range(pairs):
                weights = load(panels, (panel * pairs + pair) * _PANEL_PAIRS, _PANEL_PAIRS)
                at = row * stride + 2 * pair
                a += pair_products(weights, whole, at)
                b += pair_products(weights, whole, at + stride)
                c += pair_products(weights, whole, at + 2 * stride)
                d += pair_products(weights, whole, at + 3 * stride)
                e += pair_products(weights, whole, at + 4 * stride)
                f += pair_products(weights, whole, at + 5 * stride)
            units, bias = load(terms, first, _PANEL), load(terms, terms.shape[1] + first, _PANEL)
            for own in range(row, min(row + _ROWS, rows)):
                sums = as_floats(a) * units * scratch[own] + bias
                sums = sums * sums if squared else sums
                a, b, c, d, e = b, c, d, e, f
                if first + _PANEL <= outputs:
                    store(scores, own * outputs + first, sums)
                else:
                    store(scratch, rows, sums)
                    for i in range(outputs - first):
                        scores[own, first + i] = scratch[rows + i]


@subkernel
def _round_rows(inputs: Floats, whole: Ints, units: Floats) -> None:
    width = inputs.shape[1]
    even = width - width % LANES
    for row in range(len(inputs)):
        squares = filled(np.float32(0), LANES)
        for i in range(0, even, LANES):
            values = load(inputs, row * width + i, LANES)
            squares += values * values
        total = sum_of(squares) + np.float32(1e-30)
        for i in range(width % LANES):
            total += inputs[row, even + i] ** 2
        units[row] = math.sqrt(total) / _LENGTH
        gain = np.float32(1) / units[row]
        for i in range(0, even, LANES):
            store(whole, row * whole.shape[1] + i, load(inputs, row * width + i, LANES) * gain)
        for i in range(width % LANES):
            whole[row, even + i] = np.rint(inputs[row, even + i] * gain)
