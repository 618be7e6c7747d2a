"""Gradient descent with momentum and per-coordinate gains, on scikit-learn's schedule."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from operator import call
from threading import Event

import numpy as np

from bakeoff_backends.numba.embedding.affinities import Affinities
from bakeoff_backends.numba.embedding.attraction import attract
from bakeoff_backends.numba.embedding.repulsion import Repulsion
from bakeoff_backends.numba.inputs import Array
from bakeoff_backends.numba.jit import kernel
from bakeoff_backends.numba.team import Team
from bakeoff_backends.numba.vectors import raw

_EARLY_ITERATIONS = 250


class Gradient:
    """The two halves of the gradient at ``planes``.

    Points are held as float32 pairs, because one load fetches a pair: ``planes[0]`` has each
    point's (x, y), and in 3-D ``planes[1]`` has its (z, 0).
    """

    def __init__(self, P: Affinities, points: Array, team: Team) -> None:
        padded = np.pad(points, [(0, 0), (0, points.shape[1] % 2)]).astype(np.float32)
        self.planes = tuple(padded[:, i : i + 2].copy() for i in range(0, padded.shape[1], 2))
        self.attraction = tuple(np.zeros_like(plane) for plane in self.planes)
        self.repulsion = Repulsion(self.planes)
        self._team, self._refitted = team, Event()
        # One thread refits the tree while the rest start on attraction, which does not need it.
        arrays = P.starts, P.columns, P.values, self.planes, self.attraction
        self._jobs: list[Callable[[], None]] = [self._refit]
        self._jobs += [partial(attract, *span, *arrays) for span in team.spans(len(points))]
        self._jobs += [partial(self._repel, *span) for span in team.spans(self.repulsion.groups)]

    def update(self) -> None:
        self._refitted.clear()
        self._team.map(call, self._jobs)

    def _refit(self) -> None:
        try:
            self.repulsion.refit()
        finally:
            self._refitted.set()

    def _repel(self, first: int, last: int) -> None:
        self._refitted.wait()
        self.repulsion.repel(first, last)


def descend(
    P: Affinities, start: Array, iterations: int, rate: float, exaggeration: float, team: Team
) -> Array:
    """The points after ``iterations`` steps from ``start``, both in P's order."""
    gradient = Gradient(P, start, team)
    push, planes = gradient.repulsion, gradient.planes
    early = min(iterations, _EARLY_ITERATIONS)
    for steps, momentum, factor in (early, 0.5, exaggeration), (iterations - early, 0.8, 1.0):
        velocity = [np.zeros_like(plane) for plane in planes]
        gains = [np.ones_like(plane) for plane in planes]
        state = list(zip(planes, gradient.attraction, push.force, velocity, gains, strict=True))
        for _ in range(steps):
            gradient.update()
            for arrays in state:
                _step(*arrays, push.weight, factor, momentum, rate)
    return np.hstack(planes)[:, : start.shape[1]]


@kernel
def _step(
    plane: Array,
    attraction: Array,
    repulsion: Array,
    velocity: Array,
    gains: Array,
    weight: Array,
    exaggeration: float,
    momentum: float,
    rate: float,
) -> None:
    single = np.float32
    normaliser = 1e-30
    for group in range(len(weight)):
        normaliser += weight[group]
    pull, push = single(4 * exaggeration), single(4 / normaliser)
    speed, gain = raw(velocity), raw(gains)
    for i in range(plane.size):
        slope = pull * raw(attraction)[i] - push * raw(repulsion)[i]
        onward = speed[i] * slope < 0
        gain[i] = max(gain[i] + single(0.2) if onward else gain[i] * single(0.8), single(0.01))
        speed[i] = single(momentum) * speed[i] - single(rate) * gain[i] * slope
        raw(plane)[i] += speed[i]
