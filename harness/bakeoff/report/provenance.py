"""Where a run was made, with what, and how to make it again."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import UTC

from bakeoff.analysis.cells import distinct, grouped
from bakeoff.analysis.ranking import RunSummary
from bakeoff.report import units, wording
from bakeoff.report.document import Block, Code, Column, Entry, Notes, Paragraph, Section, Table


def subtitle(summary: RunSummary) -> str:
    machines = summary.machines
    where = machines[0] if len(machines) == 1 else units.counted(len(machines), "machine")
    return f"{summary.first.started.astimezone(UTC):%Y-%m-%d %H:%M} UTC · {where}"


def provenance(summary: RunSummary) -> Section:
    blocks: list[Block] = [Notes(list(_facts(summary))), _versions(summary)]
    if summary.first.command:
        blocks += [Paragraph("To repeat the run:"), Code(summary.first.command)]
    return Section("About this run", blocks, "about")


def _facts(summary: RunSummary) -> Iterator[Paragraph]:
    first = summary.first
    yield Paragraph(first.run_id, "Run:")
    for machine in summary.machines:
        name = wording.machine_name(machine, summary) if len(summary.machines) > 1 else "machine"
        yield Paragraph(machine, f"{name.capitalize()}:")
    if first.commit:
        yield Paragraph(
            first.commit + (", with uncommitted changes" * bool(first.dirty)), "Commit:"
        )
    for key, title in (("run_seed", "Seed:"), ("blas", "BLAS:")):
        found = (cell.trials[0].extra.get(key) for cell in summary.cells)
        if values := distinct(str(value) for value in found if value not in (None, "")):
            yield Paragraph("; ".join(values), title)


def _versions(summary: RunSummary) -> Table:
    rows = []
    by_backend = grouped(summary.cells, lambda cell: cell.backend)
    for name in summary.backends:
        trials = [trial for cell in by_backend[name] for trial in cell.trials]
        versions = distinct(f"{k} {v}" for trial in trials for k, v in trial.versions.items())
        rows.append([Entry(name, backend=name), Entry(", ".join(versions) or units.MISSING)])
    return Table([Column("backend"), Column("versions")], rows)
