"""A run as CSV: one row a cell, with unrounded figures in seconds and bytes."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Mapping
from typing import Any

from bakeoff.analysis.cells import CellSummary, distinct
from bakeoff.analysis.ranking import Contest, RunSummary
from bakeoff.report.document import printable


def run_csv(summary: RunSummary) -> str:
    return to_csv(_row(contest, cell) for contest in summary.contests for cell in contest.cells)


def to_csv(records: Iterable[Mapping[str, Any]]) -> str:
    """One column for each key. No text is left in a form that a spreadsheet would evaluate."""
    rows = list(records)
    columns = distinct(name for row in rows for name in row)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_inert, columns))
    writer.writerows([_inert(row.get(name)) for name in columns] for row in rows)
    return text.getvalue()


def _inert(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _row(contest: Contest, cell: CellSummary) -> dict[str, Any]:
    ratio, reference = cell.over_reference, contest.reference
    row = {
        "task": cell.task,
        "case": cell.case,
        "rows": contest.rows,
        "threads": cell.threads,
        "backend": cell.backend,
        "status": cell.status,
        "winner": cell.winner,
        "tied": cell.tied,
        "seconds": cell.seconds,
        "reference": reference and reference.backend,
        "speedup": cell.speedup,
        "speedup_low": ratio and ratio.low,
        "speedup_high": ratio and ratio.high,
        "first_seconds": cell.first_seconds,
        "cpu_seconds": cell.cpu_seconds,
        "peak_bytes": cell.peak_bytes,
        "trial_seconds": " ".join(map(str, cell.times.values())),
        "flags": " ".join(cell.flags),
        "cannot_win": "; ".join(cell.barred),
        "misses": "; ".join(cell.misses),
        "message": cell.message,
        "known": cell.known,
        "backend_version": cell.trials[0].backend_version,
        "machine": "; ".join(cell.machines),
        "run_id": cell.trials[0].run_id,
    }
    return row | {f"metric_{name}" if name in row else name: v for name, v in cell.metrics.items()}
