"""``bakeoff verify``."""

import sys
from typing import Annotated

import typer

from bakeoff.cli import options as o

_CELL_KEYS = ("task", "case", "backend", "status", "message", "known", "fails_run", "flags")


def verify(
    plugins: Annotated[
        list[str] | None,
        typer.Option(
            "--plugin",
            metavar="FILE_OR_MODULE",
            help="Add a plugin. Without --backend, only these are checked. May repeat.",
        ),
    ] = None,
    backends: o.Backends = None,
    tasks: o.Tasks = None,
    seed: o.Seed = o.DEFAULT_SEED,
    timeout: Annotated[
        float, typer.Option("--timeout", metavar="SECONDS", help="For one import or one call.")
    ] = 120,
    as_json: o.Json = False,
) -> None:
    """Check backends on small and hard cases, and explain each failure. Nothing is stored."""
    from bakeoff.plan.request import Request
    from bakeoff.progress import shown_progress
    from bakeoff.report.terminal import print_blocks
    from bakeoff.verification.checks import SUITE, run_checks
    from bakeoff.verification.explanation import explain

    chosen = {"plugins": plugins, "backends": backends, "tasks": tasks}
    request = Request.of(suite=SUITE, **chosen, seed=seed, timeout=timeout, trials=1)
    findings = run_checks(request, shown_progress(), count_cells=sys.stderr.isatty())
    if as_json:
        cells = [{key: getattr(each.cell, key) for key in _CELL_KEYS} for each in findings.checks]
        o.print_json({"ok": not findings.failed, "cells": cells})
    else:
        print_blocks(explain(findings))
    raise typer.Exit(int(findings.failed))
