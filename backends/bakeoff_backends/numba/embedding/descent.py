"""Gradient descent with momentum and per-coordinate gains, on scikit-learn's schedule.

Points are held as float32 pairs, because one load fetches a pair: ``planes[0]`` has each point's
(x, y), and in 3-D ``planes[1]`` has its (z, 0).
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bakeoff_backends.numba.embedding.affinities import Affinities
from bakeoff_backends.numba.embedding.attraction import attract
from bakeoff_backends.numba.embedding.hierarchy import (
    Hierarchy,
    empty_hierarchy,
    mean_and_deviation,
    refit,
)
from bakeoff_backends.numba.embedding.repulsion import repel
from bakeoff_backends.numba.inputs import Array
from bakeoff_backends.numba.jit import kernel, subroutine
from bakeoff_backends.numba.team import Team, spans
from bakeoff_backends.numba.tickets import NONE, finish, share_out, take
from bakeoff_backends.numba.vectors import raw

_EARLY_ITERATIONS = 250
_LEAST_DEVIATION = 1e-8
_NUDGE = 1e-5
_ROWS_PER_JOB = 96
_JOBS_PER_THREAD = 32
_MOVES_PER_BATCH = 500_000
_REFIT, _ATTRACT, _REPEL, _STEP = range(4)


class _Motion(NamedTuple):
    """What is kept for each coordinate. Every field is laid out like ``planes``."""

    planes: tuple[Array, ...]
    attraction: tuple[Array, ...]
    repulsion: tuple[Array, ...]
    velocity: tuple[Array, ...]
    gains: tuple[Array, ...]


def descend(
    P: Affinities, start: Array, iterations: int, rate: float, exaggeration: float, team: Team
) -> Array:
    """The points after ``iterations`` steps from ``start``, both in P's order."""
    rows, dimensions = start.shape
    padded = np.pad(start, [(0, 0), (0, dimensions % 2)]).astype(np.float32)
    planes = tuple(padded[:, i : i + 2].copy() for i in range(0, dimensions, 2))
    motion = _Motion(planes, *(tuple(map(np.zeros_like, planes)) for _ in range(4)))
    tree = empty_hierarchy(rows, dimensions)
    weight = np.zeros(tree.groups)
    jobs, follows = _plan(rows, tree.groups, team.threads)
    edges = P.starts, P.columns, P.values

    def work(board: Array, limit: int) -> None:
        lists = np.empty((3, len(tree.nodes) + 2), np.int32)
        _work(board, limit, jobs, follows, edges, tree, lists, motion, weight, exaggeration, rate)

    batch = len(jobs) * (1 + _MOVES_PER_BATCH // rows)
    share_out(team, iterations * len(jobs), batch, work)
    return np.hstack(planes)[:, :dimensions]


def _plan(rows: int, groups: int, threads: int) -> tuple[Array, Array]:
    """An iteration's jobs as (kind, first, last), and how many of the others each waits for."""

    def cut(kind: int, count: int, pieces: int) -> list[tuple[int, int, int]]:
        return [(kind, *span) for span in spans(count, pieces)]

    pieces = min(1 + rows // _ROWS_PER_JOB, _JOBS_PER_THREAD * threads) if threads > 1 else 1
    # One thread refits the tree while the rest start on attraction, which does not need it.
    phases = (
        cut(_REFIT, 1, 1) + cut(_ATTRACT, rows, pieces),
        cut(_REPEL, groups, pieces),
        cut(_STEP, rows, threads),
    )
    sizes = list(map(len, phases))
    return np.concatenate(phases), np.repeat(np.cumsum(sizes) - sizes, sizes)


@kernel
def _work(
    board: Array,
    limit: int,
    jobs: Array,
    follows: Array,
    edges: tuple[Array, Array, Array],
    tree: Hierarchy,
    lists: Array,
    motion: _Motion,
    weight: Array,
    exaggeration: float,
    rate: float,
) -> None:
    while True:
        ticket = take(board, limit, follows)
        if ticket == NONE:
            return
        iteration, job = divmod(ticket, len(jobs))
        kind, first, last = jobs[job, 0], jobs[job, 1], jobs[job, 2]
        if kind == _REFIT:
            refit(tree, motion.planes, iteration)
        elif kind == _ATTRACT:
            attract(first, last, edges, motion.planes, motion.attraction)
        elif kind == _REPEL:
            repel(first, last, tree, lists, motion.repulsion, weight)
        else:
            _step(first, last, motion, weight, iteration, exaggeration, rate)
            if iteration < _EARLY_ITERATIONS:
                _keep_apart(first, last, motion, tree, iteration == _EARLY_ITERATIONS - 1)
        finish(board)


@subroutine
def _step(
    first: int,
    last: int,
    motion: _Motion,
    weight: Array,
    iteration: int,
    exaggeration: float,
    rate: float,
) -> None:
    single = np.float32
    normaliser = 1e-30
    for group in range(len(weight)):
        normaliser += weight[group]
    factor, momentum = (exaggeration, 0.5) if iteration < _EARLY_ITERATIONS else (1.0, 0.8)
    pull, push = single(4 * factor), single(4 / normaliser)
    for plane in range(len(motion.planes)):
        speed, gain = raw(motion.velocity[plane]), raw(motion.gains[plane])
        attraction, repulsion = raw(motion.attraction[plane]), raw(motion.repulsion[plane])
        position = raw(motion.planes[plane])
        if iteration == 0 or iteration == _EARLY_ITERATIONS:
            for i in range(2 * first, 2 * last):
                speed[i], gain[i] = 0, 1
        for i in range(2 * first, 2 * last):
            slope = pull * attraction[i] - push * repulsion[i]
            onward = speed[i] * slope < 0
            gain[i] = max(gain[i] + single(0.2) if onward else gain[i] * single(0.8), single(0.01))
            speed[i] = single(momentum) * speed[i] - single(rate) * gain[i] * slope
            position[i] += speed[i]


@subroutine
def _keep_apart(first: int, last: int, motion: _Motion, tree: Hierarchy, nudge: bool) -> None:
    """Stop exaggeration from merging the points, which no gradient could part again.

    Centring gives float32 its finest steps where they gather. On so small a scale the motion is
    linear, so magnifying it changes nothing else. A cluster away from the centre may still merge,
    and is nudged apart in its last bits.
    """
    for axis in range(tree.unsorted.shape[1]):
        mean, deviation = mean_and_deviation(tree, axis)
        zoom = np.float32(_LEAST_DEVIATION / deviation if 0 < deviation < _LEAST_DEVIATION else 1)
        position, speed = raw(motion.planes[axis >> 1]), raw(motion.velocity[axis >> 1])
        for row in range(first, last):
            i = 2 * row + (axis & 1)
            position[i], speed[i] = (position[i] - mean) * zoom, speed[i] * zoom
            if nudge:
                position[i] *= 1 + _NUDGE * np.sin(float(3 * row + axis) ** 2)
