"""``bakeoff.run`` and ``bakeoff.load``."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from bakeoff.errors import BadInput
from bakeoff.store.frame import table_to_frame
from bakeoff.store.journal import journal_of
from bakeoff.store.reading import read_folder, read_table
from bakeoff.store.schema import LIGHT_COLUMNS, SCHEMA

PathLike = str | os.PathLike[str]


def run(
    suite: PathLike | None = None,
    *,
    tasks: str | Sequence[str] = (),
    backends: str | Sequence[str] = (),
    plugins: PathLike | Sequence[PathLike] = (),
    params: Mapping[str, Any] | None = None,
    data: Any = None,
    label: Any = None,
    header: bool | None = None,
    seed: int | None = None,
    trials: int | None = None,
    threads: int | Sequence[int] = (),
    timeout: float | None = None,
    memory: float | None = None,
    results: PathLike = "results",
    reports: PathLike = "reports",
    report: bool = True,
    resume: bool = False,
    cluster: str | None = None,
    shard: str | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Do what ``bakeoff run`` does, and return the trials, one to a row.

    ``data`` may also be an array, a DataFrame or a dict of a hook's arrays, and ``label`` an array.
    A list in ``params`` is swept. Failed cells are returned like any others: the column
    ``fails_run`` marks them. Raises BadInput, before anything is written.
    """
    given = dict(locals())
    from bakeoff.analysis.ranking import summarize
    from bakeoff.plan.request import Request
    from bakeoff.progress import Progress, shown_progress
    from bakeoff.report.notebook import RunFrame
    from bakeoff.session import run_session

    del given["progress"]
    request = Request.of(**given)
    finished = run_session(request, shown_progress() if progress else Progress())
    if request.reports:
        from bakeoff.report.files import write_report

        write_report(summarize(finished.trials), request.reports)
    return RunFrame.of(finished.trials)


def load(path: PathLike = "results", *, outputs: bool = False) -> pd.DataFrame:
    """The trials in a results file, or in a folder of them, with a column for each metric.

    The finished trials of a run that was interrupted, or is still going, are included. In a folder,
    a file that cannot be read is named in a warning and skipped. ``outputs`` adds the columns
    ``output`` and ``context``, as arrays. Raises BadInput.
    """
    path, columns = Path(path).expanduser(), SCHEMA.names if outputs else LIGHT_COLUMNS
    if path.is_dir():
        tables = sorted(read_folder(path, columns).values(), key=lambda t: t["started"][0].value)
    elif path.exists() or journal_of(path).exists():
        tables = [read_table(path, columns)]
    else:
        raise BadInput(f"no such file or folder: {path}")
    return table_to_frame(pa.concat_tables([SCHEMA.empty_table().select(columns), *tables]))
