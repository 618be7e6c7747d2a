"""Reports on disk."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from pathlib import Path

from bakeoff.analysis.ranking import RunSummary
from bakeoff.errors import BadInput
from bakeoff.report import palette
from bakeoff.report.document import Document, Drawing, Figure, walk
from bakeoff.report.figures import figure_png, figure_svg
from bakeoff.report.formats import Format
from bakeoff.report.html import page
from bakeoff.report.markdown import markdown
from bakeoff.report.run_page import run_page
from bakeoff.report.spreadsheet import run_csv


def write_report(summary: RunSummary, folder: Path) -> Path:
    """Write ``<run id>.html`` into ``folder`` and return its path."""
    return write_run(summary, folder, summary.run_id, [Format.HTML])[0]


def write_run(
    summary: RunSummary, folder: Path, name: str, formats: Collection[Format], draw: str = ""
) -> list[Path]:
    """As ``write_document``, for a run's report, which can also be CSV."""
    paths = write_document(run_page(summary, draw), folder, name, formats)
    if Format.CSV in formats:
        paths.append(_write(folder / f"{name}.csv", run_csv(summary).encode()))
    return paths


def write_document(
    document: Document, folder: Path, name: str, formats: Collection[Format] = (Format.HTML,)
) -> list[Path]:
    """Write ``name.html``, ``name.md`` and the folder ``name-figures``, as far as asked for.

    Returns those written, in that order. Raises BadInput if ``folder`` cannot be written to.
    """
    paths = []
    gallery = f"{name}-figures"
    if Format.HTML in formats:
        paths.append(_write(folder / f"{name}.html", page(document).encode()))
    if Format.MARKDOWN in formats:
        text = markdown(document, lambda figure: f"{gallery}/{figure.name}.{_for_markdown(figure)}")
        paths.append(_write(folder / f"{name}.md", text.encode()))
    pictures = [_write(folder / gallery / file, data) for file, data in _figures(document, formats)]
    return [*paths, folder / gallery] if pictures else paths


def _for_markdown(figure: Figure) -> Format:
    # Not every viewer shows an SVG that holds a bitmap, as an embedding does.
    bitmap = isinstance(figure, Drawing) and any("<image" in panel.svg for panel in figure.panels)
    return Format.PNG if bitmap else Format.SVG


def _figures(document: Document, formats: Collection[Format]) -> Iterator[tuple[str, bytes]]:
    looks = palette.looks(document.backends)
    for block in walk(document.blocks):
        if isinstance(block, Figure):
            wanted = {*formats, _for_markdown(block)} if Format.MARKDOWN in formats else formats
            if Format.SVG in wanted:
                yield f"{block.name}.svg", figure_svg(block, looks).encode()
            if Format.PNG in wanted:
                yield f"{block.name}.png", figure_png(block, looks)


def _write(path: Path, data: bytes) -> Path:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from error
    return path
