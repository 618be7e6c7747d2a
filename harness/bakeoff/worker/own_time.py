"""A stopwatch that does not count the time for which other programs held the core.

Wall time counts that, and CPU time misses sleeping and waiting for a disk, a lock or a thread.
"""

from __future__ import annotations

import os
import resource
from time import thread_time

from bakeoff.worker.family import LINUX, read_proc


class OwnTime:
    """Start it just before the other clocks. Only Linux has the figures."""

    def __init__(self) -> None:
        self._queued = _queued_seconds()
        if self._queued is not None:
            self._blocks, self._running = _blocks(), thread_time()

    def within(self, wall: float, cpu: float) -> float | None:
        """The part of ``wall`` that was the code's own. ``cpu`` is that of all its threads."""
        if self._queued is None:
            return None
        own = thread_time() - self._running  # This also leaves out what a hypervisor took.
        if _blocks() != self._blocks:
            own = wall - ((_queued_seconds() or 0.0) - self._queued)
        # Queueing behind its own threads is the code's own doing.
        return min(wall, max(own, cpu / len(os.sched_getaffinity(0))))


def _blocks() -> int:
    return resource.getrusage(resource.RUSAGE_THREAD).ru_nvcsw


def _queued_seconds() -> float | None:
    """How long this thread has been ready to run, but not running."""
    if not LINUX:
        return None
    try:
        return int(read_proc("thread-self/schedstat").split()[1]) / 1e9
    except OSError:
        return None
