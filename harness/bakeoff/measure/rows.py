"""What a trial found, joined with all that is stored about its run, case and backend."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any

import numpy as np

from bakeoff.measure.cell import Outcome
from bakeoff.output import pack, unpack
from bakeoff.plan.cases import Case
from bakeoff.plan.entrants import Entrant
from bakeoff.plan.problems import Facts
from bakeoff.plan.suite import Known
from bakeoff.store.machine import describe_machine
from bakeoff.store.origin import Origin
from bakeoff.store.privacy import scrub_paths
from bakeoff.store.trial import FAILURES, Status, Trial
from bakeoff.tasks.task import Metric, Problem

MOST_STORED_VALUES = 64
MOST_STORED_BYTES = 1 << 26


@dataclass(frozen=True)
class Rows:
    """Makes the rows of one run. ``seed`` is the run's."""

    origin: Origin
    seed: int
    suite: str = ""
    known: Sequence[Known] = ()

    def columns(self, case: Case, facts: Facts, entrant: Entrant, threads: int) -> dict[str, Any]:
        """The columns that all of a cell's rows share."""
        plugin = entrant.plugin
        return {
            **vars(self.origin),
            **vars(facts),
            "machine": describe_machine(),
            "task": case.task.name,
            "case": case.name,
            "data": case.data,
            "params": {
                k: scrub_paths(v) if isinstance(v, str) else v for k, v in case.params.items()
            },
            "backend": entrant.label,
            "backend_version": plugin.version,
            "versions": plugin.versions,
            "code_hash": plugin.code_hash,
            "threads": threads,
            "trials": case.trials,
        }

    def trial(
        self,
        case: Case,
        facts: Facts,
        problem: Problem,
        entrant: Entrant,
        threads: int,
        *,
        number: int,
        seed: int,
        outcome: Outcome,
        with_context: bool = False,
    ) -> Trial:
        """The row for trial ``number``. One row of each case should be ``with_context``."""
        status, first = outcome.status, number == 0
        known = self.known_reason(case, entrant, status)
        fails = status in FAILURES or (status is Status.UNAVAILABLE and entrant.named)
        description = self._description(case, problem, entrant) if first else {}
        context = None
        if with_context and problem.context:
            context = pack({name: np.asarray(array) for name, array in problem.context.items()})
        found = {
            **vars(outcome),
            "status": status.value,
            "extra": {**description, **outcome.extra},
            "output": _worth_storing(outcome.output, case) if first else None,
        }
        return Trial(
            **self.columns(case, facts, entrant, threads),
            **found,
            trial=number,
            seed=seed,
            known=known,
            fails_run=fails and not known,
            context=context,
        )

    def known_reason(self, case: Case, entrant: Entrant, status: str) -> str | None:
        backends, cases = (entrant.label, entrant.plugin.name), (case.name, case.stem)
        return next((k.reason for k in self.known if k.covers(backends, cases, status)), None)

    def _description(self, case: Case, problem: Problem, entrant: Entrant) -> dict[str, Any]:
        return {
            "task": _described(case.task.figure, tuple(case.task.metrics)),
            "data_notes": [scrub_paths(note) for note in problem.notes],
            "ignores": list(entrant.plugin.backend.ignores),
            "blas": entrant.plugin.blas,
            "suite": self.suite,
            "run_seed": self.seed,
        }


@cache
def _described(figure: str | None, metrics: tuple[Metric, ...]) -> dict[str, Any]:
    """One copy for all of a task's cells."""
    return {"figure": figure, "metrics": [asdict(each) for each in metrics]}


def _worth_storing(packed: bytes | None, case: Case) -> bytes | None:
    if packed is None or len(packed) > MOST_STORED_BYTES:
        return None
    if case.task.figure == "values":
        output = unpack(packed)
        if isinstance(output, dict) or output.size > MOST_STORED_VALUES:
            return None
    return packed
