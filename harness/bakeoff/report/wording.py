"""A contest's findings in words, the same in every form of report."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from bakeoff.analysis.cells import CellSummary, distinct, grouped
from bakeoff.analysis.ranking import Contest, Outcome, RunSummary
from bakeoff.report import units
from bakeoff.report.document import Paragraph, Tone
from bakeoff.store.trial import FAILURES, Flag, Status

FLAG_MEANINGS: dict[str, str] = {
    Flag.NOT_REPEATABLE: "the same seed gave another output",
    Flag.LOW_PRECISION: "right, except between values that float32 cannot tell apart",
    Flag.TOO_MANY_THREADS: "it used more CPU than its thread limit allows",
    Flag.UNTIMED_WORK: "it did much of its work outside the timed call",
    Flag.CACHED: "it was far slower on inputs that it had not seen",
}


def contest_name(contest: Contest) -> str:
    return units.with_threads(contest.case, contest.threads)


def machine_name(machine: str | None, summary: RunSummary) -> str:
    """A short name for one of a run's machines, whose descriptions are long."""
    return f"machine {summary.machines.index(machine) + 1}" if machine else "several machines"


def setting(name: str, threads: int, machine: str | None, summary: RunSummary) -> str:
    """The name, with whatever tells it from others of that name in the run."""
    name = units.with_threads(name, threads)
    return f"{name}, on {machine_name(machine, summary)}" if len(summary.machines) > 1 else name


def went_wrong(cell: CellSummary) -> bool:
    return cell.fails_run or cell.status in FAILURES or bool(cell.misses)


def verdict(contest: Contest) -> Paragraph:
    """Who won, by how much, or why nobody did."""
    decision = contest.verdict
    right = [cell for cell in contest.cells if cell.ok]
    barred = any(cell.barred for cell in right)
    tone = Tone.GOOD
    match decision.outcome:
        case Outcome.WON:
            lead = f"{decision.leaders[0]} is fastest{' of those that can win' * barred}:"
            text = f"{_lead(contest)}."
        case Outcome.UNOPPOSED:
            lead = f"{decision.leaders[0]} wins unopposed:"
            others = "gave a right answer" if len(contest.cells) > 1 else "was run"
            text = f"no other backend {'can win' if barred else others}."
        case Outcome.TOO_CLOSE:
            lead, tone = f"Too close to call between {units.listed(decision.leaders)}:", Tone.PLAIN
            needed = decision.trials_to_settle
            text = f"{needed} trials might" if needed else "more trials are unlikely to"
            text += " settle it."
        case Outcome.NOT_COMPARABLE:
            lead, tone = "No winner:", Tone.WARN
            text = "the backends did not take turns on one machine."
        case Outcome.NO_WINNER:
            lead, tone = "No winner:", Tone.WARN
            text = "no right backend can win." if right else "no backend gave a right answer."
    if contest.interrupted:
        text += " The run stopped before this case was finished."
    return Paragraph(text, lead, tone)


def _lead(contest: Contest) -> str:
    lead = contest.verdict.lead
    assert lead is not None
    return (
        f"{units.times(lead.value)} as fast as {contest.verdict.runner_up} ({units.interval(lead)})"
    )


def status(cell: CellSummary) -> tuple[str, Tone]:
    """A cell's status, with what qualifies it."""
    if not cell.ok:
        if cell.known:
            return f"{cell.status} (known)", Tone.WARN
        return cell.status, Tone.BAD if cell.fails_run or cell.status in FAILURES else Tone.MUTED
    if cell.misses:
        return "ok, missed a check", Tone.BAD
    if cell.barred:
        return "ok, cannot win", Tone.WARN
    if cell.winner or cell.tied:
        return ("ok, winner" if cell.winner else "ok, tied"), Tone.GOOD
    return "ok", Tone.PLAIN


def remarks(cell: CellSummary) -> Iterator[Paragraph]:
    """Whatever a reader must know of a cell beyond its figures."""
    name = cell.backend
    if not cell.ok:
        label, tone = status(cell)
        known = f" (Known: {cell.known})" if cell.known else ""
        yield Paragraph(f"{cell.message or ''}{known}".strip(), f"{name} {label}:", tone)
    for miss in cell.misses:
        yield Paragraph(miss, f"{name} missed a check:", Tone.BAD)
    if cell.barred:
        yield Paragraph(f"{'; '.join(cell.barred)}.", f"{name} cannot win:", Tone.WARN)
    for flag in cell.flags:
        meaning = FLAG_MEANINGS.get(flag, "flagged by the judge")
        yield Paragraph(f"{meaning}.", f"{name} {flag}:", Tone.WARN)
    if cell.interrupted:
        done = f"{len(cell.trials)} of {cell.planned} trials finished."
        yield Paragraph(done, f"{name} interrupted:", Tone.WARN)


def contest_remarks(contest: Contest) -> list[Paragraph]:
    """The remarks on its cells, but for those that cannot run at all, which are made once a run."""
    present = (cell for cell in contest.cells if cell.status != Status.UNAVAILABLE)
    return [remark for cell in present for remark in remarks(cell)]


def unavailable(cells: Sequence[CellSummary]) -> Iterator[Paragraph]:
    """Why backends could not run, said once however many cases that cost."""
    absent = (cell for cell in cells if cell.status == Status.UNAVAILABLE)
    for same in grouped(absent, lambda cell: (cell.backend, cell.message)).values():
        yield next(remarks(same[0]))


def tally(summary: RunSummary) -> Paragraph:
    """How the run went as a whole."""
    by_status = grouped(summary.cells, lambda cell: cell.status)
    counts = [f"{len(by_status[name]):,} {name}" for name in Status if name in by_status]
    if known := sum(bool(cell.known) and not cell.ok for cell in summary.cells):
        counts.append(f"with {units.counted(known, 'known failure')} among them")
    text = f"{units.counted(len(summary.cells), 'cell')}: {', '.join(counts) or 'nothing ran'}."
    if missed := sum(len(cell.misses) for cell in summary.cells):
        text += f" {units.counted(missed, 'check')} missed."
    if summary.interrupted:
        text += " It stopped early, and --resume finishes it."
    if summary.failed:
        return Paragraph(text, "The run failed.", Tone.BAD)
    if summary.interrupted:
        return Paragraph(text, "The run was interrupted.", Tone.WARN)
    return Paragraph(text, "The run passed.", Tone.GOOD)


def small_print(contest: Contest) -> Iterator[Paragraph]:
    """What was done to the data, how far the judge went, and how each backend was set up."""
    cells = contest.cells
    for note in distinct(note for cell in cells for note in cell.extra("data_notes") or ()):
        yield Paragraph(note, "Data:", Tone.MUTED)
    if waiting := sorted(cell.backend for cell in cells if cell.waited):
        text = "spent over a quarter of the time off the CPU: a busy machine, or a call that waits."
        yield Paragraph(text, units.listed(waiting), Tone.WARN)
    noted = ((note, cell.backend) for cell in cells for note in cell.notes)
    for note, pairs in grouped(noted, lambda pair: pair[0]).items():
        yield Paragraph(note, f"{units.listed([name for _, name in pairs])}:", Tone.MUTED)
    for cell in (cell for cell in cells if cell.ok):
        facts = []
        if ignored := cell.extra("ignores"):
            facts.append(f"ignores {units.listed(ignored)}")
        if device := cell.extra("device"):
            facts.append(f"ran on {device}")
        if peak := max(row.extra.get("device_peak_bytes") or 0 for row in cell.trials):
            facts.append(f"used up to {units.memory(peak)} of device memory")
        if contest.machine is None:
            facts.append(f"was timed on {units.listed(cell.machines)}")
        if facts:
            yield Paragraph(f"{'; '.join(facts)}.", cell.backend, Tone.MUTED)
