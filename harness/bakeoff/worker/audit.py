"""Whether a time was earned: no extra threads, no work outside the clock, no cache.

Each function returns the evidence, or None. A suspicion must survive several more calls, since a
busy machine can stretch any single one.
"""

from __future__ import annotations

from collections.abc import Callable
from time import perf_counter

import numpy as np

from bakeoff.output import Output, to_output
from bakeoff.worker.hook import Call
from bakeoff.worker.inputs import Arrays, Inputs, altered
from bakeoff.worker.operands import only_computed
from bakeoff.worker.timer import LONG_CALL, Method, Reading, Subject, once

CallOnce = Callable[[Arrays], Call]
CallWith = Callable[[Method, Arrays], Call]

_ATTEMPTS = 5
# Noise does not add this many seconds twice, so such calls are not repeated as often.
_BEYOND_NOISE = 0.5
_CACHE_FACTOR = 3
# The kernel credits other threads' time a tick at a time.
_TICK = 0.004
# Converting an input never takes this many times as long as computing on it.
_MOST_CONVERSION = 30
_FIXED_CONVERSION = 20e-6
# What cold CPU caches and sleeping threads may add to a first call.
_WARMING = 1e-4
_SMALL_BYTES = 1 << 17


def extra_threads(reading: Reading, wanted_cores: float, threads: int) -> str | None:
    """On a busy machine CPU time hides extra threads, but their demand for cores does not."""
    if reading.total_cpu_seconds > (threads + 0.2) * reading.total_seconds + _TICK * threads:
        cores = reading.total_cpu_seconds / reading.total_seconds
        return f"kept {cores:.1f} cores busy, with threads={threads}"
    if wanted_cores > threads + 0.6:
        return f"kept {wanted_cores:.1f} threads running or ready to, with threads={threads}"
    return None


def untimed_work(call: CallWith, arrays: Arrays, warm: Call) -> str | None:
    """Inputs are converted before the clock starts, so only time spent then can be excused."""
    inside = warm.reading.seconds
    if warm.outside <= inside:
        return None
    price = min(_conversion_seconds(arrays) + _FIXED_CONVERSION, _MOST_CONVERSION * inside)

    def inspecting(subject: Subject) -> Reading:
        nonlocal price
        if only_computed(subject, arrays):
            price = min(price, _FIXED_CONVERSION)
        return subject.lap(1)

    calls = [warm, call(inspecting, arrays)]
    while True:
        outside = min(each.outside for each in calls)
        if any(c.outside <= inside + min(price, c.before + _FIXED_CONVERSION) for c in calls):
            return None
        if outside > _BEYOND_NOISE or len(calls) > _ATTEMPTS:
            return f"spent {outside:.2g} s outside the clock and {inside:.2g} s inside"
        calls.append(call(once, arrays))


def stale_answer(
    call_once: CallOnce, inputs: Inputs, arrays: Arrays, cold: Call, warm: Call
) -> Output | None:
    """The answer to altered inputs, if the cold call was slow enough to have filled a cache."""
    if not _much_slower(cold, warm):
        return None
    try:
        return to_output(call_once(altered(arrays, inputs.by_row)).result)
    except Exception:  # It was not asked to solve this problem, and it did look at it.
        return None


def cache(
    call_once: CallOnce, inputs: Inputs, arrays: Arrays, cold: Call, warm: Call
) -> tuple[str | None, Output | None]:
    """Also returns an answer to unseen inputs for the judge: a cache may just repeat itself."""
    if warm.reading.seconds > _BEYOND_NOISE and not _much_slower(cold, warm):
        return None, None  # A long call that gained little on its cold one has no cache to find.
    answer, delays = None, []
    for shift in inputs.unseen_shifts(arrays, _ATTEMPTS):
        rolled = inputs.rolled(arrays, shift)
        if sum(array.nbytes for array in arrays.values()) < _SMALL_BYTES:
            call_once(arrays)  # Rolling has pushed a tiny call's code out of the CPU's caches.
        unseen = call_once(rolled)
        if answer is None and inputs.has_rows(arrays):
            answer = inputs.unrolled(to_output(unseen.result), shift)
        if not _much_slower(unseen, warm) or not _much_slower(unseen, call_once(rolled)):
            return None, answer
        delays.append(unseen.whole)
        if len(delays) > 1 and min(delays) > _BEYOND_NOISE:
            break
    if not delays or (len(delays) < 3 and min(delays) < _BEYOND_NOISE / 10):
        return None, answer  # Too few different inputs to tell a cache from noise.
    return f"took {min(delays):.2g} s on new inputs and {warm.whole:.2g} s on known ones", answer


def cheap_repeats(call: CallWith, arrays: Arrays, warm: Call) -> str | None:
    """A cache that lasts for one call of the hook: the timed function remembers its first call."""
    if warm.reading.seconds >= LONG_CALL:
        return None  # It was not repeated.
    laps: list[Reading] = []

    def twice(subject: Subject) -> Reading:
        laps[:] = subject.lap(1), subject.lap(1)
        return laps[0]

    for _ in range(_ATTEMPTS):
        call(twice, arrays)
        first, second = (lap.seconds for lap in laps)
        if first <= _CACHE_FACTOR * max(second, warm.reading.seconds) + _WARMING:
            return None
    return (
        f"in every call of the hook, the timed function took {first:.2g} s at first and "
        f"{second:.2g} s when repeated; if it compiles, define it outside the hook"
    )


def _much_slower(call: Call, other: Call) -> bool:
    return (
        call.whole > _CACHE_FACTOR * other.whole
        or call.reading.seconds > _CACHE_FACTOR * other.reading.seconds
    )


def _conversion_seconds(arrays: Arrays) -> float:
    """A generous price for changing the dtype, layout and container of every input."""
    seconds = []
    for _ in range(2):
        started = perf_counter()
        for array in arrays.values():
            np.array(array, dtype=np.float64, order="F")
        seconds.append(perf_counter() - started)
    return 1.5 * min(seconds)
