"""``bakeoff history``."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from bakeoff.cli import options as o

if TYPE_CHECKING:
    from bakeoff.history.trends import Change, Point, Trend

Case = Annotated[
    str | None, Option("--case", metavar="TEXT", help="Keep the cases with this in their name.")
]


def history(
    tasks: o.Tasks = None,
    backends: o.Backends = None,
    case: Case = None,
    results: o.Results = o.RESULTS,
    reports: o.Reports = o.REPORTS,
    no_report: o.NoReport = False,
    as_json: o.Json = False,
) -> None:
    """Show trends and change points over the stored runs."""
    from bakeoff.history.reading import read_trends
    from bakeoff.report.document import printable
    from bakeoff.report.history import history_page
    from bakeoff.report.terminal import print_blocks

    trends = read_trends(results, tasks or (), backends or (), case)
    page, report = history_page(trends, drawn=not no_report), None
    if not no_report:
        from bakeoff.report.files import write_document

        report = write_document(page, reports, "history")[0]
    if as_json:
        changes = [{**_cell(t), **_change(change)} for t in trends for change in t.changes]
        cells = [{**_cell(t), "points": [_point(point) for point in t.points]} for t in trends]
        o.print_json({"report": report, "changes": changes, "cells": cells})
        return
    headlines, *cases = page.blocks
    print_blocks([*cases, headlines])
    if report:
        print(printable(f"Report: {report}"))


def _cell(trend: Trend) -> dict[str, Any]:
    return {key: getattr(trend, key) for key in ("task", "case", "backend", "threads", "machine")}


def _point(point: Point) -> dict[str, Any]:
    run = {key: getattr(point, key) for key in ("run_id", "commit", "dirty", "status")}
    metrics = dict(point.figures)
    measured = {key: metrics.pop(key, None) for key in ("seconds", "peak_bytes")}
    return {**run, "started": point.started.isoformat(), **measured, "metrics": metrics}


def _change(change: Change) -> dict[str, Any]:
    return {
        **{key: getattr(change, key) for key in ("figure", "before", "after", "worse", "versions")},
        "from_commit": change.last.commit,
        "to_commit": change.first.commit,
        "from_run": change.last.run_id,
        "to_run": change.first.run_id,
    }
