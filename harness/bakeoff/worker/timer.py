"""The clock: how often a function is called, and what is read off it."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from time import perf_counter, process_time
from typing import Any

from bakeoff.worker import memory
from bakeoff.worker.demand import has_other_threads
from bakeoff.worker.family import children_cpu_seconds
from bakeoff.worker.own_time import OwnTime

# A call this long is timed once, while its memory is watched.
LONG_CALL = 0.25
# Shorter calls are timed in laps that the clock can resolve, until either limit is met.
SHORTEST_LAP = 1e-4
MOST_LAPS = 15
BUDGET = 0.08
# A lap is aimed this far above the shortest, since calls get quicker as they are repeated.
_ROOM = 1.25
# Laps of several calls each are averages already. This many are enough if the median's two
# neighbours agree this well.
AGREEING_LAPS, AGREEMENT = 5, 1.02
# The kernel counts other threads' time in ticks, so it takes this long to see how busy they were.
WITH_THREADS = 0.04


@dataclass(frozen=True)
class Reading:
    """Wall and CPU seconds of one call, and the same in total over all the calls behind them.

    ``own_seconds`` is the wall time less the wait for a core, where the system tells.
    """

    seconds: float
    cpu_seconds: float
    total_seconds: float
    total_cpu_seconds: float
    peak_bytes: int | None = None
    own_seconds: float | None = None

    @property
    def steadiest(self) -> float:
        return self.own_seconds or self.seconds


@dataclass
class Subject:
    """A function under the clock. ``before_lap`` tells the host that the backend is not hung."""

    function: Callable[..., Any]
    setup: Callable[[], tuple[Any, ...]] | None
    synchronize: Callable[[], None] | None
    before_lap: Callable[[], None]
    result: Any = None
    least_setup_seconds: float | None = None

    def lap(self, calls: int) -> Reading:
        """Call the function ``calls`` times in a row."""
        self.before_lap()
        if self.setup is None:
            wall, cpu, own = self._clock(self.function, calls)
        else:
            clocked = [self._clock_fresh() for _ in range(calls)]
            wall, cpu, own = map(sum, zip(*clocked, strict=True))
        return Reading(wall / calls, cpu / calls, wall, cpu, own_seconds=own / calls or None)

    def _clock_fresh(self) -> tuple[float, float, float]:
        assert self.setup is not None
        started = perf_counter()
        arguments = self.setup()
        spent = perf_counter() - started
        self.least_setup_seconds = min(spent, self.least_setup_seconds or spent)
        return self._clock(lambda: self.function(*arguments), 1)

    def _clock(self, function: Callable[[], Any], calls: int) -> tuple[float, float, float]:
        self.result = None
        synchronize, all_but_last = self.synchronize, repeat(None, calls - 1)
        if synchronize:
            synchronize()
        children = children_cpu_seconds()
        own = OwnTime()
        cpu = process_time()
        started = perf_counter()
        for _ in all_but_last:
            function()
        result = function()
        if synchronize:
            synchronize()
        wall = perf_counter() - started
        cpu = process_time() - cpu
        self.result = result
        own_seconds = own.within(wall, cpu) or 0.0
        return wall, cpu + max(0.0, children_cpu_seconds() - children), own_seconds


Method = Callable[[Subject], Reading]


def once(subject: Subject) -> Reading:
    return subject.lap(1)


def steady(subject: Subject) -> Reading:
    """The peak memory of one call, then the median lap. That first call refills the caches."""
    start = memory.start_watching()
    first = subject.lap(1)
    peak = memory.rise_since(start)
    if first.seconds >= LONG_CALL:
        return replace(first, peak_bytes=peak)
    laps: list[Reading] = []
    calls, began = 1, perf_counter()
    at_least = WITH_THREADS if has_other_threads() else 0.0
    while not _enough(laps, calls, perf_counter() - began, at_least):
        started = perf_counter()
        lap = subject.lap(calls)
        # A slow setup fills a lap too, or a fast call would pay for thousands of them.
        spent = perf_counter() - started
        filled = max(lap.total_seconds / SHORTEST_LAP, spent / (BUDGET / MOST_LAPS))
        if filled < 1:
            calls, laps = math.ceil(calls * _ROOM / max(filled, 1e-3)), []
        else:
            laps.append(lap)
    return median_lap(laps, peak)


def _enough(laps: Sequence[Reading], calls: int, spent: float, at_least: float) -> bool:
    if not laps or spent < at_least:
        return False
    times, middle = sorted(lap.seconds for lap in laps), (len(laps) - 1) // 2
    several = calls > 1 and len(laps) >= AGREEING_LAPS
    agree = several and times[middle + 1] <= AGREEMENT * times[middle - 1]
    return agree or len(laps) >= MOST_LAPS or spent >= BUDGET


def median_lap(laps: Sequence[Reading], peak_bytes: int | None) -> Reading:
    middle = (len(laps) - 1) // 2  # Of two, the lower: noise only adds time.
    return Reading(
        sorted(lap.seconds for lap in laps)[middle],
        sorted(lap.cpu_seconds for lap in laps)[middle],
        sum(lap.total_seconds for lap in laps),
        sum(lap.total_cpu_seconds for lap in laps),
        peak_bytes,
        sorted(lap.own_seconds or 0.0 for lap in laps)[middle] or None,
    )
