"""Something that a suite can require of every ``ok`` cell of a case."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bakeoff.analysis.cells import CellSummary
    from bakeoff.tasks.task import Task


@dataclass(frozen=True)
class Check:
    """A case asks for it with the key ``name``, whose value is the check's ``setting``.

    ``misses(setting, cell)`` gives a sentence for each way in which the cell falls short. The cell
    has ``backend``, ``seconds``, ``cpu_seconds``, ``first_seconds``, ``peak_bytes``, ``speedup``,
    ``flags`` and ``metrics``, each a median over its trials.
    ``validate(setting, task)`` raises BadInput before anything runs.
    """

    name: str
    misses: Callable[[Any, CellSummary], Iterable[str]]
    validate: Callable[[Any, Task], None] | None = None
