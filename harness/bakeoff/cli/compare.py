"""``bakeoff compare``."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from bakeoff.cli import options as o

Base = Annotated[
    str,
    Option(
        "--base",
        metavar="WHERE",
        help="git:REV, python:PATH, with:REQUIREMENT, or run:ID for a stored run.",
        show_default=False,
    ),
]
Head = Annotated[
    str | None,
    Option("--head", metavar="run:ID", help="A stored run in place of the working tree."),
]
Threshold = Annotated[
    str, Option("--threshold", metavar="PERCENT", help="The least change in time that counts.")
]
Strict = Annotated[bool, Option("--strict", help="Fail on an inconclusive cell too.")]
Budget = Annotated[
    float | None,
    Option(
        "--budget",
        metavar="SECONDS",
        help="When to stop sampling the cells that are still open.  "
        "[default: 100, or until each has had 8 pairs of processes]",
    ),
]
Markdown = Annotated[
    Path | None,
    Option("--markdown", metavar="FILE", help="Write a summary for a pull request or a job."),
]
Junit = Annotated[Path | None, Option("--junit", metavar="FILE", help="Write JUnit XML.")]


def compare(
    base: Base,
    suite: o.SuiteName = None,
    head: Head = None,
    threshold: Threshold = "3%",
    strict: Strict = False,
    budget: Budget = None,
    markdown: Markdown = None,
    junit: Junit = None,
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
    """Fail if the working tree is slower, worse or broken against a base."""
    given = dict(locals())
    from bakeoff.gate.terms import Terms
    from bakeoff.plan.request import Request

    terms = Terms.of(base, head, threshold, strict, budget)
    request = Request.of(**Request.among(given), report=not no_report)
    from bakeoff.gate.outputs import Outputs
    from bakeoff.gate.session import compare_session
    from bakeoff.progress import shown_progress
    from bakeoff.report.comparison import comparison_json, terminal_blocks
    from bakeoff.report.document import printable
    from bakeoff.report.terminal import print_blocks

    outputs = Outputs(request.reports, markdown, junit)
    compared = compare_session(request, terms, shown_progress())
    if not as_json:
        print_blocks(terminal_blocks(compared.comparison))
        print(printable(f"Results: {compared.results}"), flush=True)
    report = outputs.write(compared)
    if as_json:
        paths = {"results": compared.results, "report": report}
        o.print_json({"run_id": compared.run_id, **paths, **comparison_json(compared.comparison)})
    elif report:
        print(printable(f"Report:  {report}"))
    raise typer.Exit(int(compared.comparison.failed))
