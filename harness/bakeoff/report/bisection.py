"""What ``bakeoff bisect`` found, as terminal text and as JSON."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from bakeoff.analysis.comparison import REGRESSIONS, CellComparison, Verdict
from bakeoff.gate.bisection import Bisection, Commit, Mark
from bakeoff.report import units
from bakeoff.report.comparison import cell_json, cell_name, explanation, signed
from bakeoff.report.document import Block, Column, Entry, Notes, Paragraph, Table, Tone

_TONES = {Mark.GOOD: Tone.GOOD, Mark.BAD: Tone.BAD, Mark.SKIPPED: Tone.WARN}


def bisection_blocks(found: Bisection) -> Iterator[Block]:
    if found.steps:
        columns = [Column("commit"), Column("mark"), Column("found"), Column("subject")]
        rows = [
            [
                Entry(step.commit.name[:10]),
                Entry(step.mark, tone=_TONES[step.mark]),
                Entry(_seen(step.cell)),
                Entry(step.commit.subject),
            ]
            for step in found.steps
        ]
        yield Table(columns, rows)
    yield Notes(list(_conclusions(found)), headline=True)


def bisection_json(found: Bisection) -> dict[str, Any]:
    culprit, followed = found.culprit, found.followed
    return {
        "commit": culprit.name if culprit else None,
        "subject": culprit.subject if culprit else None,
        "confirmed": found.confirmed,
        "untested": [commit.name for commit in found.untested],
        "case": followed.case if followed else None,
        "backend": followed.backend if followed else None,
        "verdict": followed.verdict if followed else None,
        "steps": [
            {"commit": step.commit.name, "mark": step.mark, "found": _seen(step.cell)}
            for step in found.steps
        ],
        "cells": [cell_json(cell) for cell in found.confirmation or found.ends],
    }


def _conclusions(found: Bisection) -> Iterator[Paragraph]:
    if found.culprit is None:
        open_cells = sum(c.verdict is Verdict.INCONCLUSIVE and not c.idle for c in found.ends)
        text = "no cell that was ok at GOOD is broken, worse or slower at BAD."
        if open_cells:
            text += (
                f" A larger --budget may settle {units.counted(open_cells, 'inconclusive cell')}."
            )
        yield Paragraph(text, "No commit to find:", Tone.WARN)
        return
    yield Paragraph(_titled(found.culprit), "The first bad commit:", Tone.BAD)
    for cell in found.confirmation:
        if cell.verdict in REGRESSIONS:
            yield Paragraph(explanation(cell), f"{cell_name(cell)} is {cell.verdict}:")
        elif found.followed and cell.cell == found.followed.cell:
            text = f"{explanation(cell)} The change may have come in several small steps."
            yield Paragraph(text, f"Not confirmed. Alone, it is {cell.verdict}:", Tone.WARN)
        else:
            text = "It regressed too; follow it alone with --task, --backend or --data."
            yield Paragraph(text, f"It does not explain {cell_name(cell)}.", Tone.WARN)
    for commit in found.untested:
        yield Paragraph(_titled(commit), "Could not be tested, so may be the cause:", Tone.WARN)


def _titled(commit: Commit) -> str:
    return f"{commit.name} {commit.subject}"


def _seen(cell: CellComparison) -> str:
    if cell.verdict is Verdict.WORSE:
        return cell.verdict
    if cell.head and cell.head.misses:
        return "missed a check"
    return (
        signed(cell.change.ratio) if cell.change else cell.head.status if cell.head else "no cell"
    )
