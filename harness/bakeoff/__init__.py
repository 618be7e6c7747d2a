"""Find the fastest implementation among those that are right."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bakeoff.contract import Backend, Timed, Tree, Unavailable, Unsupported, hookimpl
from bakeoff.errors import BadInput, DoesNotFit

if TYPE_CHECKING:
    from bakeoff.api import load, run
    from bakeoff.data.dataset import Dataset, DataSource
    from bakeoff.direct import call, judge
    from bakeoff.parameter import Parameter
    from bakeoff.plan.check import Check
    from bakeoff.tasks.task import Margin, Metric, Problem, Task, Verdict

# Imported on first use: a worker may have no pandas, and `bakeoff --help` has no time for NumPy.
_LAZY = {
    "run": "api",
    "load": "api",
    "call": "direct",
    "judge": "direct",
    "Check": "plan.check",
    "DataSource": "data.dataset",
    "Dataset": "data.dataset",
    "Margin": "tasks.task",
    "Metric": "tasks.task",
    "Parameter": "parameter",
    "Problem": "tasks.task",
    "Task": "tasks.task",
    "Verdict": "tasks.task",
}

__all__ = [
    "Backend",
    "BadInput",
    "Check",
    "DataSource",
    "Dataset",
    "DoesNotFit",
    "Margin",
    "Metric",
    "Parameter",
    "Problem",
    "Task",
    "Timed",
    "Tree",
    "Unavailable",
    "Unsupported",
    "Verdict",
    "call",
    "hookimpl",
    "judge",
    "load",
    "run",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'bakeoff' has no attribute {name!r}")
    return getattr(import_module(f"bakeoff.{_LAZY[name]}"), name)
