"""The checks ``min`` and ``max``, added through the same hook as anyone's."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from bakeoff.contract import hookimpl
from bakeoff.errors import BadInput, spelled
from bakeoff.parameter import Parameter
from bakeoff.plan.check import Check
from bakeoff.tasks.task import Task

if TYPE_CHECKING:
    from bakeoff.analysis.cells import CellSummary

_MEASURED = ("seconds", "cpu_seconds", "first_seconds", "peak_bytes", "speedup")


@hookimpl
def bakeoff_checks() -> list[Check]:
    return [_limit("min", operator.ge, "below"), _limit("max", operator.le, "above")]


def _limit(name: str, holds: Callable[[float, float], bool], side: str) -> Check:
    def validate(limits: Any, task: Task) -> None:
        if not isinstance(limits, Mapping):
            raise BadInput(f"{name} must be a table, as in {name} = {{ seconds = 60 }}")
        for figure, limit in limits.items():
            spelled(f"figure in {name}", figure, [*(m.name for m in task.metrics), *_MEASURED])
            Parameter(f"{name}.{figure}", float, 0.0).parse(limit)

    def misses(limits: Mapping[str, Any], cell: CellSummary) -> Iterator[str]:
        figures = {key.lower(): value for key, value in cell.metrics.items()}
        figures |= {key: getattr(cell, key) for key in _MEASURED}
        for typed, limit in limits.items():
            figure = typed.strip().lower()
            if figure == "speedup" and cell.is_reference:
                continue
            value = figures.get(figure)
            if value is None:  # A check that passed for want of its figure could never fail.
                why = ", as no reference backend was timed" if figure == "speedup" else ""
                yield f"{figure} has a {name} of {float(limit):g} but was not measured{why}"
            elif not holds(value, float(limit)):
                yield f"{figure} is {value:.6g}, {side} the {name} of {float(limit):g}"

    return Check(name, misses, validate)
