"""Exact t-SNE (van der Maaten and Hinton, 2008).

P says how near each pair of rows is in the data, and Q how near it is in the embedding Y.
Gradient descent moves Y to lower KL(P‖Q).
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]

EXAGGERATED_ITERATIONS = 250
# Pairs are visited a block of rows at a time, so that the working arrays stay in the CPU's cache.
BLOCK_PAIRS = 2**15


def affinities(X: Matrix, perplexity: float) -> Matrix:
    """P, shaped (rows, rows): symmetric, zero on the diagonal, and summing to 1."""
    rows = len(X)
    # P ignores the data's origin and units. Taking them out keeps the squares within range.
    X = X / 2 - np.median(X / 2, axis=0)
    X /= np.abs(X).max() or 1
    distances = np.array([np.square(X - row).sum(axis=1) for row in X])
    others = ~np.eye(rows, dtype=bool)
    P = np.zeros((rows, rows))
    P[others] = neighbour_probabilities(distances[others].reshape(rows, -1), perplexity).ravel()
    return (P + P.T) / (2 * rows)


def neighbour_probabilities(distances: Matrix, perplexity: float) -> Matrix:
    """p(j|i) ∝ exp(−β·d) for each row of squared distances d.

    Each row has its own β, at which exp(entropy), its effective number of neighbours, equals
    ``perplexity``. Entropy falls as β grows, so bisection on log β finds it.
    """
    # Measured from the nearest neighbour, one weight is 1, so they cannot all underflow.
    distances = distances - distances.min(axis=1, keepdims=True)
    log_beta, step = np.zeros((len(distances), 1)), 300.0
    while step > 1e-6:
        energy = np.exp(log_beta) * distances
        weights = np.exp(-energy)
        total = weights.sum(axis=1, keepdims=True)
        p: Matrix = weights / total
        entropy = np.log(total) + np.sum(p * energy, axis=1, keepdims=True)
        log_beta += np.where(entropy > np.log(perplexity), step, -step)
        step /= 2
    return p


def gradient(P: Matrix, Y: Matrix, exaggeration: float) -> Matrix:
    """∂KL/∂yᵢ = 4·Σⱼ (pᵢⱼ − qᵢⱼ)·wᵢⱼ·(yᵢ − yⱼ), with P multiplied by ``exaggeration``.

    wᵢⱼ = 1 / (1 + ‖yᵢ − yⱼ‖²) and qᵢⱼ = wᵢⱼ / Z, where Z is the sum of w over all pairs.
    The p part pulls neighbours together, and the q part pushes all points apart.
    """
    rows = len(Y)
    axes = np.ascontiguousarray(Y.T)
    pull, push = np.empty_like(Y), np.empty_like(Y)
    Z = 0.0
    height = max(1, BLOCK_PAIRS // rows)
    for first in range(0, rows, height):
        i = slice(first, first + height)
        offsets = axes[:, i, None] - axes[:, None, :]
        w = 1 / (1 + np.einsum("aij,aij->ij", offsets, offsets))
        np.fill_diagonal(w[:, i], 0)  # a point is not its own neighbour
        Z += w.sum()
        pull[i] = np.vecdot(P[i] * w, offsets).T
        push[i] = np.vecdot(w * w, offsets).T
    return 4 * (exaggeration * pull - push / Z)


def descend(
    P: Matrix, init: NDArray[Any], iterations: int, learning_rate: float, exaggeration: float
) -> Matrix:
    """Gradient descent with momentum, and a step size for each coordinate (Jacobs, 1988)."""
    Y = init.astype(np.float64)
    velocity, gains = np.zeros_like(Y), np.ones_like(Y)
    for iteration in range(iterations):
        # At first the pull is exaggerated, so that clusters form while they can still move freely.
        early = iteration < EXAGGERATED_ITERATIONS
        # That can shrink the whole embedding to a speck. Only at the origin do its points stay
        # apart in floating point, and KL does not depend on where it is.
        Y -= Y.mean(axis=0)
        slope = gradient(P, Y, exaggeration if early else 1)
        # A coordinate that keeps going downhill takes longer steps; one that overshot, shorter.
        gains = np.where(velocity * slope < 0, gains + 0.2, np.maximum(gains * 0.8, 0.01))
        velocity = (0.5 if early else 0.8) * velocity - learning_rate * gains * slope
        Y += velocity
    return Y
