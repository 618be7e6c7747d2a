"""The work that every gate is tried on: 20 cells, log-spaced from 1 to 100 ms.

They take four kernels in turn. Two are compute-bound, and two stream over 64 MB of memory.
`PLANTED` is what differs between base and head.
"""

import time
from itertools import cycle

import numpy as np
from planted import PLANTED, STEPS

CELLS = 20
_SMALL = np.linspace(0.1, 0.9, 1 << 11)
_SCRATCH = np.empty_like(_SMALL)
_BLOCK = np.linspace(0.1, 0.9, 1 << 13)
# Each call goes on from where the last one stopped, so it finds nothing in the cache.
_SLICES = cycle(np.ones((512, 1 << 14)))
KERNELS = (
    lambda: np.log(_SMALL, out=_SCRATCH),
    lambda: next(_SLICES).max(),
    lambda: np.sum(_BLOCK * np.log(_BLOCK)),
    lambda: next(_SLICES).sum(),
)


def _seconds_of(kernel, steps):
    started = time.thread_time()
    for _ in range(steps):
        kernel()
    return time.thread_time() - started


def calibrated_steps():
    """For each cell, the steps that take its time on this machine."""
    costs = cycle([_seconds_of(kernel, 50_000) / 50_000 for kernel in KERNELS])
    return [round(1e-3 * 100 ** (cell / (CELLS - 1)) / next(costs)) for cell in range(CELLS)]


def entropy(cell, p):
    how, share = PLANTED.get(cell, ("work", 0.0))
    steps = round(STEPS[cell] * (1 + share * (how == "work")))
    seconds = _seconds_of(KERNELS[cell % len(KERNELS)], steps)
    if how == "wait":
        time.sleep(share * seconds)
    return -np.sum(p * np.log(p), axis=-1)
