"""The pytest fixture ``bakeoff``: a benchmark that fails if the answer is wrong."""

from __future__ import annotations

import inspect
import math
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pytest

from bakeoff.data.loading import load_data
from bakeoff.direct import Plugins, extensions_for, make_problem
from bakeoff.errors import BadInput, spelled, unknown
from bakeoff.output import NotNumbers, to_output
from bakeoff.parameter import parse_given, with_defaults
from bakeoff.plan.request import SEED, THREADS
from bakeoff.tasks.task import Problem, Task, Verdict

# pytest-benchmark cannot choose the number of rounds for a function with a setup.
ROUNDS_WITH_SETUP = 20

Setup = Callable[[], tuple[Any, ...]] | None
Clock = Callable[[Callable[..., Any], Setup], Any]


class Fixture:
    """``benchmark`` is pytest-benchmark's fixture, or None where there is none."""

    def __init__(self, benchmark: Any) -> None:
        self.benchmark = benchmark

    def __call__(
        self,
        task: str,
        function: Callable[..., Any],
        /,
        *,
        data: Any = None,
        label: Any = None,
        plugins: Plugins = (),
        seed: int = SEED.default,
        **arguments: Any,
    ) -> Verdict:
        """Judge one call of ``function``, time it, and judge its last output too.

        Like a hook, it takes any of the task's arguments by name, and ``seed``, ``threads`` or
        ``timed``. ``arguments`` are arrays and parameters, or with ``data``, parameters alone.
        """
        __tracebackhide__ = True
        chosen, problem = _problem(task, data, label, plugins, seed, arguments)
        judge = chosen.judge(problem)

        def judged(clock: Clock) -> Verdict:
            values = {name: _copy(value) for name, value in problem.arguments.items()}
            offered = {**values, "seed": seed, "threads": THREADS.default}
            output = _call(function, offered, clock)
            for name, value in problem.arguments.items():
                if isinstance(value, np.ndarray) and value.tobytes() != values[name].tobytes():
                    return Verdict(reasons=[f"changed its input {name}"])
            try:
                return judge(to_output(output))
            except NotNumbers as error:
                return Verdict(reasons=[str(error)])

        def fail(verdict: Verdict) -> None:
            pytest.fail(f"wrong {chosen.name}: {'; '.join(verdict.reasons)}", pytrace=False)

        verdict = judged(_once)
        if self.benchmark is None:
            message = "judged but not timed: pytest-benchmark is not installed, or is turned off"
            warnings.warn(message, pytest.PytestWarning, stacklevel=2)
        elif not verdict.ok:
            self.benchmark(fail, verdict)  # Or it would complain that it was never used.
        else:
            verdict = judged(self._clock)
            finite = {name: float(x) for name, x in verdict.metrics.items() if math.isfinite(x)}
            self.benchmark.extra_info.update(finite, flags=[str(flag) for flag in verdict.flags])
            self.benchmark.has_error = not verdict.ok  # Keeps its time out of saved results.
        if not verdict.ok:
            fail(verdict)
        return verdict

    def _clock(self, function: Callable[..., Any], setup: Setup) -> Any:
        if setup is None:
            return self.benchmark(function)
        return self.benchmark.pedantic(
            function, setup=lambda: (setup(), {}), rounds=ROUNDS_WITH_SETUP
        )


def _problem(
    name: str, data: Any, label: Any, plugins: Plugins, seed: int, arguments: Mapping[str, Any]
) -> tuple[Task, Problem]:
    extensions = extensions_for(plugins)
    task = extensions.tasks[spelled("task", name, extensions.tasks)]
    if data is None:
        return task, make_problem(task, arguments, seed)
    dataset = load_data(data, seed=seed, label=label, sources=extensions.data)
    params = with_defaults(task.parameters, parse_given(task.parameters, arguments, task.name))
    return task, task.prepare(dataset, params, seed)


def _call(function: Callable[..., Any], offered: Mapping[str, Any], clock: Clock) -> Any:
    parameters = inspect.signature(function).parameters
    for name, each in parameters.items():
        starred = each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        if name not in (*offered, "timed") and each.default is each.empty and not starred:
            raise unknown("argument", name, [*offered, "timed"])
    given = {name: offered[name] for name in parameters if name in offered}
    if "timed" not in parameters:
        return clock(partial(function, **given), None)
    calls = []

    def timed(inner: Callable[..., Any], /, *args: Any, setup: Setup = None, **kwargs: Any) -> Any:
        calls.append(inner)
        return clock(partial(inner, *args, **kwargs), setup)

    output = function(**given, timed=timed)
    if len(calls) != 1:
        raise BadInput(f"a function that takes `timed` must call it once, not {len(calls)} times")
    return output


def _once(function: Callable[..., Any], setup: Setup) -> Any:
    return function(*(setup() if setup else ()))


def _copy(value: Any) -> Any:
    return value.copy() if isinstance(value, np.ndarray) else value
