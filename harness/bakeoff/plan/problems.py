"""Loading each case's data and turning it into the hook's arguments."""

from __future__ import annotations

import hashlib
import json
import sys
from collections.abc import Iterable, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bakeoff.data.dataset import Dataset, DataSource
from bakeoff.data.loading import load_data
from bakeoff.errors import BadInput, blaming
from bakeoff.plan.cases import Case
from bakeoff.tasks.task import Problem
from bakeoff.worker.faults import failure_message

# Up to this much is kept between checking a case and running it. The rest is made again.
_KEPT_BYTES = 1 << 27


@dataclass(frozen=True)
class Facts:
    """What is stored about a case's inputs."""

    data_hash: str
    rows: int | None


class Problems:
    """Checks every case before anything runs, without holding all their data at once."""

    def __init__(self, sources: Mapping[str, DataSource], seed: int) -> None:
        self.facts: dict[str, Facts] = {}
        self._sources = sources
        self._seed = seed
        self._kept: dict[str, Problem] = {}
        self._kept_bytes = 0
        self._last: tuple[Case, Dataset] | None = None

    def check(self, case: Case) -> Problem:
        """Make the case's problem and note its ``facts``. Raises BadInput or DoesNotFit."""
        problem = self._make(case)
        size = _size([*problem.arguments.values(), *problem.held_out.values()])
        if not self._kept or self._kept_bytes + size <= _KEPT_BYTES:
            self._kept[case.name] = problem
            self._kept_bytes += size
        return problem

    def take(self, case: Case) -> Problem:
        """The case's problem, of which no large part stays held here."""
        problem = self._kept.pop(case.name, None) or self._make(case)
        if self._last and _size(self._last[1].arrays.values()) > _KEPT_BYTES:
            self._last = None
        return problem

    def _make(self, case: Case) -> Problem:
        try:
            with redirect_stdout(sys.stderr):
                dataset = self._dataset(case)
                with blaming(case.name):
                    problem = case.task.prepare(dataset, case.params, self._seed)
                    self.facts[case.name] = _facts(case, problem)
        except BadInput:
            raise
        except Exception as error:  # A plugin's task or data set may raise anything.
            cause = failure_message(error)["message"]
            raise BadInput(f"{case.name} could not be prepared: {cause}") from error
        return replace(problem, notes=[*dataset.notes, *problem.notes])

    def _dataset(self, case: Case) -> Dataset:
        if self._last is None or not _same_data(self._last[0], case):
            self._last = None
            dataset = load_data(
                case.source,
                seed=self._seed,
                label=case.label,
                header=case.header,
                sources=self._sources,
                folder=case.folder,
            )
            self._last = case, dataset
        return self._last[1]


def _same_data(one: Case, other: Case) -> bool:
    return one.source is other.source and one.label is other.label and one.header is other.header


def _size(values: Iterable[Any]) -> int:
    return sum(value.nbytes for value in values if isinstance(value, np.ndarray))


def _facts(case: Case, problem: Problem) -> Facts:
    if missing := [name for name in case.task.arguments if name not in problem.arguments]:
        raise BadInput(f"the task's `prepare` gave no value for {', '.join(missing)}")
    digest, rows = hashlib.sha256(), None
    for name, value in (*problem.arguments.items(), *problem.held_out.items()):
        if isinstance(value, np.ndarray) and value.dtype.kind != "O":
            digest.update(f"{name} {value.dtype.str} {value.shape}".encode())
            digest.update(np.ascontiguousarray(value).reshape(-1).view(np.uint8).data)
            rows = len(value) if rows is None and value.ndim else rows
        else:
            plain = value.item() if isinstance(value, np.generic) else value
            digest.update(json.dumps([name, plain]).encode())
    return Facts(digest.hexdigest()[:16], rows)
