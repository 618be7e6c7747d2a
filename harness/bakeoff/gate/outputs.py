"""The files that a comparison is written to."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from bakeoff.errors import BadInput
from bakeoff.gate.session import Compared
from bakeoff.report.change_chart import change_charts
from bakeoff.report.comparison import MOST_MARKDOWN_CELLS, comparison_page
from bakeoff.report.files import write_document
from bakeoff.report.junit import junit
from bakeoff.report.markdown import markdown
from bakeoff.store.writing import require_writable


@dataclass(frozen=True)
class Outputs:
    """Raises BadInput at once if one could not be written, and not after minutes of measuring."""

    reports: Path | None
    markdown: Path | None = None
    junit: Path | None = None

    def __post_init__(self) -> None:
        if self.reports:
            require_writable(self.reports, "--reports")
        for option, path in (("--markdown", self.markdown), ("--junit", self.junit)):
            if path and path.is_dir():
                raise BadInput(f"{option} needs a file, but {path} is a folder")
            if path and not path.exists():
                require_writable(path.parent, option)

    def write(self, compared: Compared) -> Path | None:
        """Returns the HTML report's path, if there is one."""
        comparison, command = compared.comparison, compared.command
        if self.markdown:
            page = comparison_page(comparison, command, most=MOST_MARKDOWN_CELLS)
            _write(self.markdown, markdown(page))
        if self.junit:
            _write(self.junit, junit(comparison))
        if not self.reports:
            return None
        page = comparison_page(comparison, command, list(change_charts(comparison)))
        return write_document(page, self.reports, f"{compared.run_id}-compare")[0]


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
