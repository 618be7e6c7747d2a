"""Finding the run to resume, and refusing one whose trials would not belong with the new ones."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from bakeoff.errors import BadInput
from bakeoff.store.reading import list_runs, read_run
from bakeoff.store.trial import CellKey, Trial

_MUST_MATCH = {
    "commit": "the commit",
    "params": "the parameters",
    "data_hash": "the data",
    "versions": "the versions",
    "code_hash": "the backend's code",
    "machine": "the machine",
}


def run_to_resume(folder: Path, command: str) -> tuple[Path, list[Trial]] | None:
    """The newest run of this command, or else the newest of all."""
    runs = list_runs(folder)
    if not runs:
        return None
    path = next((run for run in runs if run.command == command), runs[0]).path
    return path, read_run(path)


def require_same(
    stored: Sequence[Trial], planned: Mapping[CellKey, Mapping[str, Any]], seed: int
) -> None:
    """``planned`` holds, for each cell, the columns that its new rows would have."""
    for trial in stored:
        if problem := _difference(trial, planned.get(trial.cell), seed):
            raise BadInput(
                f"cannot resume the run {trial.run_id}: {problem}. It was started as "
                f"`{trial.command}`. Leave out --resume to start a new run."
            )


def _difference(trial: Trial, columns: Mapping[str, Any] | None, seed: int) -> str | None:
    if trial.extra.get("run_seed", seed) != seed:
        return f"its seed was {trial.extra['run_seed']}"
    if columns is None:
        return f"it holds {trial.backend} on {trial.case}, which this command would not run"
    for name in (name for name in _MUST_MATCH if name in columns):
        before, now = getattr(trial, name), json.loads(json.dumps(columns[name], default=str))
        if before != now:
            change = _change(before, now)
            return f"{_MUST_MATCH[name]} changed for {trial.backend} on {trial.case} ({change})"
    return None


def _change(before: Any, now: Any) -> str:
    if not isinstance(before, Mapping):
        return f"was {before or 'none'}, is {now or 'none'}"
    keys = [key for key in {**before, **now} if before.get(key) != now.get(key)]
    return "; ".join(f"{key} {_change(before.get(key), now.get(key))}" for key in keys)
