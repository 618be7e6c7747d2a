"""The sentences that open a report: what to use for each task, and what failed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from bakeoff.analysis.advice import Advice, Pick, advise
from bakeoff.analysis.cells import CellSummary, distinct, grouped
from bakeoff.analysis.ranking import Contest, RunSummary
from bakeoff.report import units, wording
from bakeoff.report.document import Paragraph, Tone
from bakeoff.store.trial import FAILURES


def verdicts(summary: RunSummary) -> list[Paragraph]:
    """One paragraph for each task, thread count and machine."""
    return [_verdict(advice, summary) for advice in advise(summary)]


def failures(summary: RunSummary) -> Iterator[Paragraph]:
    """Who failed and how, in a line. Nothing if none did."""
    failed = [cell for cell in summary.cells if wording.went_wrong(cell)]
    if failed:
        by_backend = grouped(failed, lambda cell: cell.backend)
        parts = [f"{name} ({_mishaps(cells)})" for name, cells in by_backend.items()]
        tone = Tone.BAD if any(cell.fails_run for cell in failed) else Tone.WARN
        yield Paragraph(f"{units.listed(parts, most=10)}.", "What failed:", tone, "problems")


def _mishaps(cells: Sequence[CellSummary]) -> str:
    kinds = grouped(cells, lambda cell: wording.status(cell)[0].removeprefix("ok, "))
    return ", ".join(
        f"{kind.replace(' (known)', ', as known,')} in {units.counted(len(same), 'case')}"
        for kind, same in kinds.items()
    )


def _verdict(advice: Advice, summary: RunSummary) -> Paragraph:
    topic = wording.setting(advice.task, advice.threads, advice.machine, summary)
    picks = advice.picks
    if not picks:
        reasons = distinct(wording.verdict(contest).text for contest in advice.contests)
        text = " ".join(reason[0].upper() + reason[1:] for reason in reasons)
        return Paragraph(text, f"{topic}: no winner.", Tone.WARN)
    if len(picks) == 1:
        lead = f"use {_either(picks[0])}"
        found = [f"{_scope(picks[0], advice)}, {_margin(picks[0], named=False)}."]
    elif advice.by_size:
        lead = "use " + ", ".join(f"{_either(pick)}{_sizes(pick)}" for pick in picks)
        found = [f"{_margin(pick)}." for pick in picks]
    else:
        lead = "it depends on the case"
        found = [f"In {_cases(pick.contests)}, {_margin(pick)}." for pick in picks]
    return Paragraph(" ".join([*found, *_caveats(advice)]), f"{topic}: {lead}.")


def _either(pick: Pick) -> str:
    return units.listed(pick.backends, "or")


def _sizes(pick: Pick) -> str:
    return f" at {units.row_range(*pick.rows)}" if pick.rows else ""


def _scope(pick: Pick, advice: Advice) -> str:
    count = len(pick.contests)
    if advice.undecided:
        cases = f"{count:,} of {len(advice.contests):,} cases"
    else:
        cases = {1: "the one case", 2: "both cases"}.get(count, f"all {count:,} cases")
    if pick.rows and not advice.undecided and (count == 1 or len(_claims(pick)) > 1):
        return f"At {units.row_range(*pick.rows)}"
    return f"In {cases}{',' if pick.rows else ''}{_sizes(pick)}"


def _cases(contests: Sequence[Contest]) -> str:
    if len(contests) > 2:
        return f"{len(contests):,} cases"
    return units.listed([contest.case.removeprefix(f"{contest.task}/") for contest in contests])


def _margin(pick: Pick, named: bool = True) -> str:
    claims = units.listed(_claims(pick))
    if len(pick.backends) == 1:
        return f"{pick.backends[0] if named else 'it'} is {claims}"
    ahead = f"; the faster is {claims}" if claims else ""
    return f"{units.listed(pick.backends) if named else 'they'} are too close to call{ahead}"


def _claims(pick: Pick) -> list[str]:
    """By how much the pick leads, with every contest accounted for."""
    outright = pick.outright
    leads = [contest.verdict.lead.value for contest in outright if contest.verdict.lead]
    ties = len(pick.contests) - len(outright)
    parts = []
    if leads:
        factor = units.span(units.times(min(leads)), units.times(max(leads)))
        rivals = distinct(c.verdict.runner_up for c in outright if c.verdict.runner_up)
        rival = rivals[0] if len(rivals) == 1 else f"the next best ({units.listed(rivals, 'or')})"
        parts.append((f"{factor} as fast as {rival}", len(leads)))
    if len(pick.backends) == 1 and len(outright) > len(leads):
        parts.append(("unopposed", len(outright) - len(leads)))
    if ties:
        others = distinct(n for c in pick.contests for n in c.verdict.leaders)
        level = units.listed([name for name in others if name not in pick.backends], "or")
        parts.append((f"level with {level}", ties))
    return [
        f"{claim} in {units.counted(count, 'case')}" if count < len(pick.contests) else claim
        for claim, count in parts
    ]


def _caveats(advice: Advice) -> Iterator[str]:
    slow_starts = (cell for pick in advice.picks for cell in pick.slow_starts)
    for name, cells in grouped(slow_starts, lambda cell: cell.backend).items():
        longest = units.duration(max(cell.first_seconds or 0 for cell in cells))
        alone = [pick.backends for pick in advice.picks] == [(name,)]
        call = "Its first call" if alone else f"The first call of {name}"
        yield f"{call} takes {'up to ' * (len(cells) > 1)}{longest}."
    for name, cells in grouped(advice.setbacks, lambda cell: cell.backend).items():
        verb = "failed" if any(cell.status in FAILURES for cell in cells) else "fell short"
        yield f"But {name} {verb}: {_mishaps(cells)}."
    quickest = (contest.cells[0] for contest in advice.contests if contest.verdict.leaders)
    for name, cells in grouped((c for c in quickest if c.barred), lambda c: c.backend).items():
        where = units.counted(len(cells), "case")
        yield f"{name} took less time in {where}, but cannot win: {cells[0].barred[0]}."
    if advice.undecided:
        yield f"No winner in {_cases(advice.undecided)}."
