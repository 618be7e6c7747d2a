"""Reports on disk."""

from __future__ import annotations

import html
from pathlib import Path

from rich.console import Console

from bakeoff.analysis.ranking import RunSummary
from bakeoff.report.terminal import print_run


def write_report(summary: RunSummary, folder: Path) -> Path:
    """Write ``<run id>.html`` into ``folder`` and return its path."""
    console = Console(width=100, color_system=None)
    with console.capture() as capture:
        print_run(summary, console)
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{summary.run_id}.html"
    path.write_text(f"<meta charset=utf-8><pre>{html.escape(capture.get())}</pre>", "utf-8")
    return path
