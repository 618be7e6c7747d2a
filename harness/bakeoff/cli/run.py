"""``bakeoff run``."""

import typer

from bakeoff.cli import options as o

_CELL_KEYS = (
    *("task", "case", "backend", "threads", "status", "message", "known", "fails_run", "flags"),
    *("misses", "seconds", "cpu_seconds", "first_seconds", "peak_bytes", "speedup", "metrics"),
    *("winner", "tied"),
)


def run(
    suite: o.SuiteName = None,
    tasks: o.Tasks = None,
    backends: o.Backends = None,
    plugins: o.Plugins = None,
    params: o.Params = None,
    data: o.Data = None,
    label: o.Label = None,
    header: o.Header = None,
    seed: o.Seed = o.DEFAULT_SEED,
    trials: o.Trials = None,
    threads: o.Threads = None,
    timeout: o.Timeout = None,
    memory: o.Memory = None,
    results: o.Results = o.RESULTS,
    reports: o.Reports = o.REPORTS,
    no_report: o.NoReport = False,
    resume: o.Resume = False,
    cluster: o.Cluster = None,
    shard: o.Shard = None,
    as_json: o.Json = False,
) -> None:
    """Time and judge the backends on a suite, or on your data."""
    given = dict(locals())
    from bakeoff.plan.request import Request

    request = Request.of(**Request.among(given), report=not no_report)
    from bakeoff.analysis.ranking import summarize
    from bakeoff.progress import shown_progress
    from bakeoff.report.document import printable
    from bakeoff.report.terminal import print_run
    from bakeoff.session import run_session

    finished = run_session(request, shown_progress())
    summary = summarize(finished.trials)
    if not as_json:
        print_run(summary)
        print(printable(f"Results: {finished.path}"), flush=True)
    report = None
    if request.reports:
        from bakeoff.report.files import write_report

        report = write_report(summary, request.reports)
    if as_json:
        cells = [{key: getattr(cell, key) for key in _CELL_KEYS} for cell in summary.cells]
        paths = {"results": finished.path, "report": report}
        o.print_json({"run_id": summary.run_id, **paths, "cells": cells})
    elif report:
        print(printable(f"Report:  {report}"))
    raise typer.Exit(int(summary.failed))
