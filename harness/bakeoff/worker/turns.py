"""Timing a function one lap at a time, on the host's word, so that two workers can alternate."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

from bakeoff.worker import memory, timer
from bakeoff.worker.channel import Channel
from bakeoff.worker.family import libc
from bakeoff.worker.own_time import OwnTime

# Long enough to hide the refilling of caches after the other side's turn.
TURN = 0.002

_PAGE = 4096
_MOST_HOLES = 20_000


@dataclass(frozen=True)
class Turns:
    """A timer's method. It answers the request that began it, then each ``turn``, until ``rest``.

    The first call shows the peak memory. Only a long one counts as a turn too.
    """

    channel: Channel

    def __call__(self, subject: timer.Subject) -> timer.Reading:
        start = memory.start_watching()
        first = subject.lap(1)
        peak = memory.rise_since(start)
        laps = [first] if first.steadiest >= timer.LONG_CALL else []
        cost = first.steadiest if first.steadiest >= TURN else _cost_of_a_call(subject)
        self.channel.send({"kind": "done", "cost": cost, "counts": bool(laps)})
        while (request := self.channel.receive()[0])["kind"] == "turn":
            laps.append(subject.lap(request["calls"]))
            self.channel.send({"kind": "done", "seconds": laps[-1].steadiest})
        return timer.median_lap(laps or [first], peak)


def _cost_of_a_call(subject: timer.Subject) -> float:
    """In seconds, with its setup, which may take far longer than it does."""
    calls = 1
    while True:
        clock, started = OwnTime(), perf_counter()
        subject.lap(calls)
        wall = perf_counter() - started
        spent = clock.within(wall, 0.0) or wall
        if spent >= TURN / 4:
            return spent / calls
        calls *= 4


def pin(cores: Sequence[int]) -> None:
    """Keep all of this process's threads on these cores, if any are given."""
    for thread in Path("/proc/self/task").iterdir() if cores else ():
        with suppress(OSError):
            os.sched_setaffinity(int(thread.name), cores)


def level_heap(offset: int) -> None:
    """Make the next large allocations start ``offset`` bytes into a page, on glibc.

    Where an array starts can change a vectorised loop's speed by a tenth, and it follows from all
    that the process has allocated, down to the length of its paths. That would favour one side in
    every pair. Nothing allocated here is touched or freed.
    """
    if not hasattr(libc, "malloc_trim"):
        return
    malloc = ctypes.CFUNCTYPE(ctypes.c_size_t, ctypes.c_size_t)(("malloc", libc))
    top = malloc(1 << 24)
    for size in (1 << 20, 1 << 16, 1 << 13, 1 << 11):
        for _ in range(_MOST_HOLES):
            if (address := malloc(size)) > top:
                break
    # A block takes 16 bytes more than it holds.
    malloc(2 * _PAGE + (offset - (address + size + 16)) % _PAGE - 16)
