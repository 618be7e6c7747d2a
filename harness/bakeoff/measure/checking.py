"""Holding a finished case to its suite's checks."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from typing import Any

from bakeoff.analysis.cells import CellSummary
from bakeoff.analysis.ranking import summarize
from bakeoff.plan.cases import Case
from bakeoff.plan.check import Check
from bakeoff.store.privacy import scrub_message
from bakeoff.store.trial import Trial
from bakeoff.worker.faults import failure_message


def checked(case: Case, trials: Sequence[Trial]) -> Iterator[Trial]:
    """The rows to store again, changed so that each cell's last row alone has its misses."""
    if not case.checks and not any(trial.misses for trial in trials):
        return
    for cell in summarize(trials).cells:
        checks = case.checks if cell.ok else ()
        found = [miss for check, setting in checks for miss in _misses(check, setting, cell)]
        for row in cell.trials:
            misses = found if row is cell.trials[-1] else []
            if list(row.misses) != misses:
                yield replace(row, misses=misses, fails_run=bool(misses))


def _misses(check: Check, setting: Any, cell: CellSummary) -> list[str]:
    try:
        with redirect_stdout(sys.stderr):
            found = check.misses(setting, cell) or ()
            return [found] if isinstance(found, str) else [str(miss) for miss in found]
    except Exception as error:
        return [f"the check {check.name} raised {scrub_message(failure_message(error)['message'])}"]
