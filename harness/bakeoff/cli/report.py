"""``bakeoff report``"""

from __future__ import annotations

from typing import Annotated

from typer import Argument, Option

from bakeoff.cli import options
from bakeoff.errors import BadInput, unknown
from bakeoff.report.formats import Format

Run = Annotated[
    str | None,
    Argument(
        metavar="[RUN]",
        help="A results file, or a run's id or its start.  [default: the latest run]",
        show_default=False,
    ),
]
Formats = Annotated[
    list[Format] | None,
    Option("--format", help="svg and png write the figures. May repeat.  [default: html, md, csv]"),
]
Draw = Annotated[
    str | None,
    Option(
        "--draw", metavar="TEXT", help="In a large run, draw the cases with this in their name."
    ),
]


def report(
    run: Run = None,
    formats: Formats = None,
    draw: Draw = None,
    results: options.Results = options.RESULTS,
    reports: options.Reports = options.REPORTS,
) -> None:
    """Print a stored run's tables, and write its report again."""
    from bakeoff.analysis.ranking import summarize
    from bakeoff.report.document import printable
    from bakeoff.report.files import write_run
    from bakeoff.report.terminal import print_run
    from bakeoff.store.reading import find_run, read_run

    path = find_run(run, results)
    trials = read_run(path)
    if not trials:
        raise BadInput(f"{path} holds no trials")
    if (runs := len({trial.run_id for trial in trials})) > 1:
        raise BadInput(f"{path} holds {runs} runs, whose times cannot be ranked together")
    if draw and not any(draw in trial.case for trial in trials):
        raise unknown("case", draw, (trial.case for trial in trials))
    summary = summarize(trials)
    wanted = formats or [Format.HTML, Format.MARKDOWN, Format.CSV]
    written = write_run(summary, reports, path.stem, wanted, draw or "")
    print_run(summary)
    for file in written:
        print("Wrote", printable(str(file)))
    if not written:
        print("This run has no figures.")
