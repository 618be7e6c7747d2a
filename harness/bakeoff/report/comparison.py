"""A comparison as a page, as terminal text, and as JSON."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from statistics import median
from typing import Any

from bakeoff.analysis.cells import CellSummary, distinct, grouped
from bakeoff.analysis.change import HIGH_RISK, LOW_RISK, Change
from bakeoff.analysis.comparison import REGRESSIONS, CellComparison, Comparison, Verdict
from bakeoff.report import units
from bakeoff.report.document import (
    Block,
    Code,
    Column,
    Document,
    Entry,
    Notes,
    Paragraph,
    Section,
    Table,
    Tone,
)

# GitHub refuses a comment of over 65,536 characters.
MOST_MARKDOWN_CELLS = 150
_MOST_FINDINGS = 12
_MOST_REASON = 400

TONES = {
    **dict.fromkeys(REGRESSIONS, Tone.BAD),
    Verdict.INCONCLUSIVE: Tone.WARN,
    Verdict.FASTER: Tone.GOOD,
    Verdict.NEW: Tone.PLAIN,
    Verdict.SAME: Tone.PLAIN,
}


def comparison_page(
    comparison: Comparison, command: str, figures: Sequence[Block] = (), most: int | None = None
) -> Document:
    """With ``most``, the table has only that many cells, the gravest."""
    cells = gravest_first(comparison.cells)
    findings = list(_findings(comparison, _MOST_FINDINGS, _MOST_REASON))
    table: list[Block] = [_full_table(cells[:most])]
    if most and len(cells) > most:
        table.append(Paragraph(f"{len(cells) - most:,} more cells are in the HTML report."))
    details = [] if most else list(_findings(comparison))[len(findings) - 1 :]
    blocks: list[Block] = [
        Notes([outcome(comparison), *findings], headline=True),
        Notes([Paragraph(note, tone=Tone.WARN) for note in comparison.notes]),
        *figures,
        Section("Cells", [*table, Notes(details if len(details) > 1 else [])], "cells"),
        Section(
            "How it was measured", [*_method(comparison), Code(command)], "method", folded=True
        ),
    ]
    subtitle = f"Head is {comparison.head}. Base is {comparison.base}."
    return Document("bakeoff compare", subtitle, blocks, distinct(c.backend for c in cells))


def terminal_blocks(comparison: Comparison) -> Iterator[Block]:
    """The findings come last, where a log leaves them in view."""
    columns = [Column("case"), Column("time", True), Column("change", True), Column("verdict")]
    for backend, cells in grouped(comparison.cells, lambda cell: cell.backend).items():
        rows = [
            [Entry(case_name(c)), Entry(units.duration(seconds(c.head))), _change(c), _verdict(c)]
            for c in cells
        ]
        yield Section(backend, [Table(columns, rows)], subtitle=f"against {comparison.base}")
    yield Notes([Paragraph(note, tone=Tone.WARN) for note in comparison.notes], headline=True)
    yield Notes([*_findings(comparison), outcome(comparison)], headline=True)


def comparison_json(comparison: Comparison) -> dict[str, Any]:
    return {
        "base": comparison.base,
        "head": comparison.head,
        "threshold": comparison.rules.threshold,
        "passed": not comparison.failed,
        "notes": comparison.notes,
        "cells": [cell_json(cell) for cell in comparison.cells],
    }


def cell_json(cell: CellComparison) -> dict[str, Any]:
    change = cell.change
    bounded = change is not None and math.isfinite(change.high)

    def side(summary: CellSummary | None) -> dict[str, Any] | None:
        keys = ("status", "message", "flags", "misses", "seconds", "peak_bytes", "metrics")
        return {key: getattr(summary, key) for key in keys} if summary else None

    return {
        "case": cell.case,
        "backend": cell.backend,
        "threads": cell.threads,
        "verdict": cell.verdict,
        "ratio": change.ratio if change else None,
        "low": change.low if change and bounded else None,
        "high": change.high if change and bounded else None,
        "pairs": cell.pairs,
        "reasons": cell.reasons,
        "base": side(cell.base),
        "head": side(cell.head),
    }


def outcome(comparison: Comparison) -> Paragraph:
    counts = comparison.counts
    tally = ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in Verdict if counts[verdict])
    text = f"{units.counted(len(comparison.cells), 'cell')}: {tally}."
    undecided = sum(c.verdict is Verdict.INCONCLUSIVE and not c.idle for c in comparison.cells)
    if comparison.failed:
        why = comparison.empty
        if not any(verdict in counts for verdict in REGRESSIONS):
            text += f" {(why or '--strict allows no inconclusive cell').capitalize()}."
        return Paragraph(text, "The gate failed.", Tone.BAD)
    if not any(cell.change for cell in comparison.cells):
        return Paragraph(text, "The gate passed, but no time was compared.", Tone.WARN)
    if undecided:
        lead = f"The gate passed, with {units.counted(undecided, 'cell')} INCONCLUSIVE."
        return Paragraph(text, lead, Tone.WARN)
    return Paragraph(text, "The gate passed.", Tone.GOOD)


def gravest_first(cells: Sequence[CellComparison]) -> list[CellComparison]:
    order = list(Verdict)
    return sorted(
        cells,
        key=lambda c: (c.idle, order.index(c.verdict), -c.change.ratio if c.change else 0.0),
    )


def case_name(cell: CellComparison) -> str:
    return units.with_threads(cell.case, cell.threads)


def cell_name(cell: CellComparison) -> str:
    return f"{cell.backend} on {case_name(cell)}"


def explanation(cell: CellComparison) -> str:
    """Why a cell has its verdict."""
    parts = list(cell.reasons)
    if cell.change:
        after = f", from {units.counted(cell.pairs, 'pair')} of processes" if cell.pairs else ""
        parts.append(f"time {signed(cell.change.ratio)} ({span(cell.change)}){after}")
    if cell.verdict is Verdict.INCONCLUSIVE and cell.pairs and not cell.reasons:
        parts.append("a larger --budget may settle it")
    return "; ".join(part.rstrip(".") for part in parts) + "."


def signed(ratio: float) -> str:
    """A ratio as a change: +5.1%, −12%, 3.20× or 1/25."""
    if ratio >= 2:
        return units.times(ratio)
    if ratio < 0.1:
        return f"1/{1 / ratio:,.0f}"
    return f"{ratio - 1:+z.{1 if abs(ratio - 1) < 0.0995 else 0}%}".replace("-", "−")


def span(change: Change) -> str:
    return f"{signed(change.low)} to {signed(change.high)}" if change.low else "too few samples"


def seconds(side: CellSummary | None) -> float | None:
    """By the clock that the ratio was taken with."""
    own = [trial.extra.get("own_seconds") for trial in side.trials] if side and side.ok else []
    return median(filter(None, own)) if own and all(own) else side.seconds if side else None


def _findings(
    comparison: Comparison, most: int | None = None, length: int | None = None
) -> Iterator[Paragraph]:
    notable = [c for c in gravest_first(comparison.cells) if c.verdict is not Verdict.SAME]
    notable = [cell for cell in notable if not cell.idle]
    for cell in notable[:most]:
        text = explanation(cell)
        text = f"{text[:length]}…" if length and len(text) > length else text
        yield Paragraph(text, f"{cell_name(cell)} is {cell.verdict}:", TONES[cell.verdict])
    if most and len(notable) > most:
        yield Paragraph(f"{len(notable) - most:,} more cells are not the same; see the table.")


def _change(cell: CellComparison) -> Entry:
    if cell.change is None:
        return Entry(units.MISSING)
    detail = span(cell.change).replace("% to", " to") if cell.change.high < 2 else span(cell.change)
    return Entry(signed(cell.change.ratio), f"({detail})", sort=cell.change.ratio)


def _verdict(cell: CellComparison) -> Entry:
    if cell.idle:
        return Entry(cell.verdict, cell.head.status if cell.head else "", Tone.MUTED)
    return Entry(cell.verdict, tone=TONES[cell.verdict], hint=explanation(cell))


def _full_table(cells: Sequence[CellComparison]) -> Table:
    titles = ("change in time", "base", "head", "base's memory", "head's memory", "pairs")
    columns = [Column("case"), Column("backend"), Column("verdict")]
    rows = []
    for cell in cells:
        times = [seconds(side) for side in (cell.base, cell.head)]
        peaks = [side.peak_bytes if side else None for side in (cell.base, cell.head)]
        rows.append(
            [
                Entry(case_name(cell)),
                Entry(cell.backend, backend=cell.backend),
                _verdict(cell),
                _change(cell),
                *(Entry(units.duration(value), sort=value) for value in times),
                *(Entry(units.memory(value), sort=value) for value in peaks),
                Entry(str(cell.pairs or units.MISSING), sort=cell.pairs),
            ]
        )
    return Table([*columns, *(Column(title, numeric=True) for title in titles)], rows)


def _method(comparison: Comparison) -> Iterator[Block]:
    threshold = f"{100 * comparison.rules.threshold:g}%"
    yield Paragraph(
        f"A cell is slower when its time rose by more than {threshold} and its whole interval is "
        f"above no change, and the same when its whole interval is below +{threshold}. The lower "
        f"bounds hold for all cells together with {1 - LOW_RISK:.0%} confidence, and the upper "
        f"with {1 - HIGH_RISK:.0%}. Times leave out the wait for a core, where the system tells it."
    )
    columns = [Column("side"), Column("backend"), Column("versions"), Column("machine")]
    rows = distinct(
        (name, cell.backend, ", ".join(map(" ".join, row.versions.items())), row.machine)
        for cell in comparison.cells
        for name, side in (("base", cell.base), ("head", cell.head))
        for row in (side.trials[:1] if side else ())
    )
    yield Table(columns, [[Entry(text) for text in row] for row in rows[: 2 * _MOST_FINDINGS]])
