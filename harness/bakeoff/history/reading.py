"""Reading a results folder as trends."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from pathlib import Path

import pyarrow as pa

from bakeoff.errors import BadInput, spelled, unknown
from bakeoff.history.trends import COLUMNS, Trend, find_trends
from bakeoff.store.origin import git_output
from bakeoff.store.reading import read_folder


def read_trends(
    folder: Path, tasks: Sequence[str] = (), backends: Sequence[str] = (), case: str | None = None
) -> list[Trend]:
    """``case`` keeps the cases with that text in their name. Raises BadInput."""
    tables = read_folder(folder, COLUMNS)
    if not tables:
        raise BadInput(f"there are no stored runs in {folder}; make one with `bakeoff run`")
    rows = pa.concat_tables(tables.values()).combine_chunks().to_pandas(maps_as_pydicts="lossy")
    for column, names in (("task", tasks), ("backend", backends)):
        if names:
            stored = rows[column].unique()
            rows = rows[rows[column].isin([spelled(column, name, stored) for name in names])]
    if case:
        matching = rows[rows["case"].str.contains(case, regex=False)]
        if matching.empty:
            raise unknown("case", case, rows["case"].unique())
        rows = matching
    return find_trends(rows, _ancestry(set(rows["commit"].fillna(""))))


def _ancestry(commits: Collection[str]) -> dict[str, int]:
    """Git's order, so that old commits can be measured late. Empty unless git knows them all."""
    ancestry = None
    if len(commits) > 1 and all(commit.isalnum() for commit in commits):
        asked = "\n".join(sorted(commits))
        ancestry = git_output("rev-list", "--date-order", "--reverse", "--stdin", stdin=asked)
    return {commit: place for place, commit in enumerate((ancestry or "").split())}
