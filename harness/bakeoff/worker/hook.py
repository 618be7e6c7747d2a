"""One call of a backend's hook, with ``timed`` if it asks for it."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np

from bakeoff.worker.faults import Misuse
from bakeoff.worker.timer import Method, Reading, Subject


@dataclass(frozen=True)
class Call:
    """What the hook returned, its time, and the seconds that it spent outside the clock.

    ``before`` is the part of those that came before the timed function, its setup included.
    """

    result: Any
    reading: Reading
    outside: float
    before: float = 0.0

    @property
    def whole(self) -> float:
        return self.reading.seconds + self.outside


class Hook:
    """A task's hook, called directly so that pluggy's dispatch is not timed."""

    def __init__(
        self,
        function: Callable[..., Any],
        synchronize: Callable[[], None] | None = None,
        before_lap: Callable[[], None] = lambda: None,
    ) -> None:
        self._function = function
        self._names = list(inspect.signature(function).parameters)
        self.takes_timed = "timed" in self._names
        self._subject = partial(Subject, synchronize=synchronize, before_lap=before_lap)
        self._before_lap = before_lap

    def call(self, arguments: Mapping[str, Any], method: Method) -> Call:
        """Raises Misuse unless a hook that takes ``timed`` calls it exactly once."""
        if self.takes_timed:
            result, reading, outside, before = self._call_with_timed(arguments, method)
        else:
            bound = partial(self._function, *(arguments[name] for name in self._names))
            subject = self._subject(bound, None)
            reading, outside, before = method(subject), 0.0, 0.0
            result = subject.result
        if hasattr(result, "__array__") and not isinstance(result, (np.ndarray, np.generic)):
            # A lazy array does its work only now.
            started = perf_counter()
            result = np.asarray(result)
            outside += perf_counter() - started
        return Call(result, reading, outside, before)

    def _call_with_timed(
        self, arguments: Mapping[str, Any], method: Method
    ) -> tuple[Any, Reading, float, float]:
        name = self._function.__name__
        readings: list[Reading] = []
        excluded = before = 0.0

        def timed(function: Any, /, *args: Any, setup: Any = None, **kwargs: Any) -> Any:
            nonlocal excluded, before
            entered = perf_counter()
            if readings:
                raise Misuse(f"{name} called `timed` twice; put all the work in one function")
            if not callable(function):
                raise Misuse(f"{name} must give `timed` a function: timed(f, x), not timed(f(x))")
            subject = self._subject(partial(function, *args, **kwargs), setup)
            readings.append(method(subject))
            set_up = subject.least_setup_seconds or 0.0
            excluded, before = perf_counter() - entered - set_up, entered - started + set_up
            return subject.result

        values = [timed if each == "timed" else arguments[each] for each in self._names]
        self._before_lap()
        started = perf_counter()
        result = self._function(*values)
        elapsed = perf_counter() - started
        if not readings:
            raise Misuse(
                f"{name} takes `timed` but never called it; "
                "write `return timed(function, ...)`, or remove the argument to be timed whole"
            )
        return result, readings[0], elapsed - excluded, before
