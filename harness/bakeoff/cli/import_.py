"""``bakeoff import``."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from bakeoff.cli import options as o

Files = Annotated[
    list[Path],
    Argument(metavar="FILE...", help="JSON files, or a folder of them such as .benchmarks."),
]


def import_(files: Files, results: o.Results = o.RESULTS) -> None:
    """Add pytest-benchmark's saved files to the history."""
    from bakeoff.history.imported import import_files
    from bakeoff.report.document import printable
    from bakeoff.report.units import counted

    runs = import_files(files, results)
    new = sum(runs.values())
    again = f"; {len(runs) - new:,} had been imported before" if new < len(runs) else ""
    print(printable(f"Imported {counted(new, 'run')} into {results}{again}."))
