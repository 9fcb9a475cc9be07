"""Fitting a quadratic classifier by stochastic gradient descent."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from sklearn.decomposition import PCA

from alprs.core.arrays import Floats, Ints
from alprs.methods.fast.classify.classes import CLASSES
from alprs.methods.fast.classify.linear import Linear
from alprs.methods.fast.classify.quadratic import Quadratic
from alprs.methods.fast.classify.softmax import softmax

_BATCH = 512
_COMPONENTS = 288
_FAINT = 0.3
"""Components below this share of the mean variance are not scaled up to unit spread."""
_TYPEFACE_SAY = 0.3
"""The share of the loss that asks for the typeface as well as the character."""
_WARM_UP_STEPS = 200


type Loss = Callable[[Floats, Ints], Floats]
"""From the outputs for some examples, and their numbers, to the gradient of a loss."""


def fit_quadratic(
    windows: Floats, loss: Loss, outputs: int, axes: int, epochs: int, rng: Generator
) -> Quadratic:
    """From scratch, on whitened principal components, which makes the descent much quicker."""
    whitening = _fit_whitening(windows[:: 1 + len(windows) // 100_000])
    inputs = np.empty((len(windows), len(whitening.bias)), np.float16)
    for start in range(0, len(windows), 1 << 14):
        part = slice(start, start + (1 << 14))
        inputs[part] = windows[part].astype(np.float32) @ whitening.weights.T + whitening.bias
    start_from = Quadratic(
        Linear.of(rng.normal(0, 0.04, (axes, inputs.shape[1])), rng.normal(0, 0.5, axes)),
        Linear.of(np.zeros((outputs, axes)), np.zeros(outputs)),
    )
    fitted = descend(start_from, inputs, loss, rng, epochs=epochs, rate=0.005, decay=0.03)
    weights, bias = fitted.axes.weights, fitted.axes.bias
    return Quadratic(
        Linear.of(weights @ whitening.weights, weights @ whitening.bias + bias), fitted.squares
    )


def _fit_whitening(windows: Floats) -> Linear:
    pca = PCA(min(_COMPONENTS, len(windows)), svd_solver="covariance_eigh").fit(
        windows.astype(np.float64)
    )
    variances = pca.explained_variance_
    weights = pca.components_ / np.sqrt(variances + _FAINT * variances.mean())[:, None]
    return Linear.of(weights, -weights @ pca.mean_)


def descend(
    start: Quadratic,
    inputs: Floats,
    loss: Loss,
    rng: Generator,
    *,
    epochs: int,
    rate: float,
    decay: float,
) -> Quadratic:
    """Minimise the loss by Adam, with decoupled weight decay and a falling rate."""
    values = [a.copy() for part in (start.axes, start.squares) for a in (part.weights, part.bias)]
    axes, offsets, squares, bias = values
    momenta, powers = ([np.zeros_like(value) for value in values] for _ in "mp")
    batches = [
        batch
        for _ in range(epochs)
        for batch in np.array_split(rng.permutation(len(inputs)), -(-len(inputs) // _BATCH))
    ]
    for step, batch in enumerate(batches, 1):
        windows = inputs[batch].astype(np.float32)
        along = windows @ axes.T + offsets
        squared = along * along
        errors = loss(squared @ squares.T + bias, batch)
        along *= errors @ squares
        gradients = along.T @ windows, along.sum(axis=0), errors.T @ squared, errors.sum(axis=0)
        pace = rate * min(step / min(_WARM_UP_STEPS, len(batches)), 1 - step / (len(batches) + 1))
        for value, gradient, momentum, power in zip(
            values, gradients, momenta, powers, strict=True
        ):
            momentum += 0.1 * (gradient - momentum)
            power += 0.01 * (gradient * gradient - power)
            value *= 1 - pace * decay * (value.ndim - 1)
            value -= pace * momentum / (np.sqrt(power) + 1e-4)
    return Quadratic(Linear(axes, offsets), Linear(squares, bias))


def cross_entropy_gradient(scores: Floats, classes: Ints) -> Floats:
    errors = softmax(scores)
    errors[np.arange(len(classes)), classes] -= 1
    return errors


def character_loss(all_classes: Ints) -> Loss:
    """Cross-entropy. Outputs run through the classes of each typeface, and the last is none."""

    def gradient(scores: Floats, batch: Ints) -> Floats:
        errors, classes = softmax(scores), all_classes[batch, None]
        rows, none = np.arange(len(batch))[:, None], errors.shape[1] - 1
        classes = np.where(classes < 0, none, classes)
        siblings = classes % CLASSES + np.arange(0, none, CLASSES)
        shares = errors[rows, siblings]
        shares *= (classes != none) / shares.sum(axis=1, keepdims=True)
        errors[rows, siblings] -= (1 - _TYPEFACE_SAY) * shares
        errors[rows, classes] -= np.where(classes != none, _TYPEFACE_SAY, 1)
        return errors

    return gradient
