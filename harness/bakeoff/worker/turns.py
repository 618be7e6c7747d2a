"""Timing a function one lap at a time, on the host's word, so that two workers can alternate."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

from bakeoff.worker import memory, timer
from bakeoff.worker.channel import Channel
from bakeoff.worker.own_time import OwnTime

# Long enough to hide the refilling of caches after the other side's turn.
TURN = 0.002


@dataclass(frozen=True)
class Turns:
    """A timer's method. It answers the request that began it, then each ``turn``, until ``rest``.

    The first call counts as a turn if it is long enough. That is far longer when it also shows the
    peak memory, for which it must fault all its pages in again.
    """

    channel: Channel
    with_memory: bool

    def __call__(self, subject: timer.Subject) -> timer.Reading:
        pid = os.getpid()

        def answer(**reply: object) -> None:
            if os.getpid() != pid:  # The function forked, and its child has come back here too.
                os._exit(0)
            self.channel.send({"kind": "done", **reply})

        start = memory.start_watching() if self.with_memory else None
        first = subject.lap(1)
        peak = memory.rise_since(start)
        laps = [first] if first.steadiest >= (timer.LONG_CALL if self.with_memory else TURN) else []
        cost = first.steadiest if first.steadiest >= TURN else _cost_of_a_call(subject)
        answer(cost=cost, counts=bool(laps))
        while (request := self.channel.receive()[0])["kind"] == "turn":
            laps.append(subject.lap(request["calls"]))
            answer(seconds=laps[-1].steadiest)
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
