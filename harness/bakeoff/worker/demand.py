"""How many cores this process's threads ask for, whether or not a busy machine grants them."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from time import perf_counter

from bakeoff.worker.family import read_proc

# A thread that did less than this share of the busiest one's work only helped it along.
_LEAST_SHARE = 0.2
_SHORTEST_SPAN = 0.02
_THREADS = Path("/proc/self/task")


class Demand:
    """Counts from its making. It sees only threads that stay alive, as those of a pool do."""

    def __init__(self) -> None:
        self._started = perf_counter()
        self._before = _scheduled()

    def cores(self) -> float:
        """The mean number of threads that were running or waiting for a core; 0 if unknown."""
        spent = []
        for thread, (running, waiting) in _scheduled().items():
            ran, waited = self._before.get(thread, (0, 0))
            spent.append((running - ran, waiting - waited))
        span = perf_counter() - self._started
        if not spent or span < _SHORTEST_SPAN:
            return 0.0
        least = _LEAST_SHARE * max(running for running, _ in spent)
        busy = [
            min(span, (running + waiting) / 1e9) for running, waiting in spent if running >= least
        ]
        return sum(busy) / span


def has_other_threads() -> bool:
    with suppress(OSError):
        return _THREADS.stat().st_nlink > 3  # A folder has two links, and one for each inside it.
    return False


def _scheduled() -> dict[str, tuple[int, int]]:
    """Each thread's nanoseconds on a core and in the queue for one. Only Linux tells."""
    threads = {}
    with suppress(OSError):
        for name in os.listdir(_THREADS):  # noqa: PTH208 - as for read_proc
            with suppress(OSError):
                running, waiting, _ = map(int, read_proc(f"self/task/{name}/schedstat").split())
                threads[name] = running, waiting
    return threads
