"""``bakeoff bisect``."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from bakeoff.cli import options as o
from bakeoff.cli.compare import Budget, Threshold

Good = Annotated[str, Argument(metavar="GOOD", help="A commit before the regression.")]
Bad = Annotated[str, Argument(metavar="BAD", help="A later commit that has it.")]


def bisect(
    good: Good,
    bad: Bad,
    suite: o.SuiteName = None,
    threshold: Threshold = "3%",
    budget: Budget = None,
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
    shard: o.Shard = None,
    as_json: o.Json = False,
    # It writes nothing, but a line copied from `run` or `compare` should still work.
    results: Annotated[Path, Option(hidden=True)] = o.RESULTS,
    reports: Annotated[Path, Option(hidden=True)] = o.REPORTS,
    no_report: Annotated[bool, Option("--no-report", hidden=True)] = False,
) -> None:
    """Find the commit that made a cell slower, worse or wrong."""
    given = dict(locals())
    from bakeoff.gate.terms import Terms
    from bakeoff.plan.request import Request

    terms = Terms.of(f"git:{good}", threshold=threshold, budget=budget)
    request = Request.of(**Request.among(given))
    from bakeoff.gate.bisection import bisect_session
    from bakeoff.progress import shown_progress
    from bakeoff.report.bisection import bisection_blocks, bisection_json
    from bakeoff.report.terminal import print_blocks

    found = bisect_session(request, good, bad, terms, shown_progress())
    if as_json:
        o.print_json(bisection_json(found))
    else:
        print_blocks(bisection_blocks(found))
    raise typer.Exit(int(found.culprit is None))
