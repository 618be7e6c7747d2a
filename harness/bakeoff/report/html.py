"""A document as one HTML file that needs no network, and no script except to sort."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import groupby

from bakeoff.report import palette
from bakeoff.report.charts import chart_svg
from bakeoff.report.document import Block, Chart, Document
from bakeoff.report.templates import render


def page(document: Document) -> str:
    return _render("page.html", document)


def fragment(document: Document) -> str:
    """The document for use inside another page, such as a notebook, whose style it leaves alone."""
    return _render("report.html", document)


def _render(template: str, document: Document) -> str:
    looks = palette.looks(document.backends)
    return render(
        template,
        document=document,
        looks=looks,
        by_kind=_by_kind,
        chart_svg=partial(chart_svg, looks=looks),
    )


def _by_kind(blocks: Sequence[Block]) -> list[tuple[str, list[Block]]]:
    """Neighbours of one kind, so that charts can stand side by side."""
    shown = (block for block in blocks if not isinstance(block, Chart) or block.on_page)
    return [(kind.__name__, list(same)) for kind, same in groupby(shown, type)]
