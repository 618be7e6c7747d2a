"""A run's report: the verdicts first, then the matrix, what failed, scaling and each case."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from bakeoff.analysis.cells import distinct, grouped
from bakeoff.analysis.pareto import trade_off
from bakeoff.analysis.ranking import Contest, RunSummary
from bakeoff.analysis.scaling import Series, find_series
from bakeoff.report import units, wording
from bakeoff.report.document import Block, Document, Notes, Paragraph, Section, Tone
from bakeoff.report.outputs import output_blocks
from bakeoff.report.provenance import provenance, subtitle
from bakeoff.report.scaling import series_section
from bakeoff.report.tables import full_table, matrices
from bakeoff.report.trade_off import front_in_words, trade_off_chart
from bakeoff.report.trial_times import times_chart
from bakeoff.report.verdicts import failures, verdicts
from bakeoff.store.trial import Status

# Past these, a page is no longer read from top to bottom, and would be slow to write and to send.
MOST_OPEN_CASES = 30
MOST_DRAWN_CASES = 40
MOST_DRAWN_SERIES = 30


@dataclass(frozen=True)
class _Placing:
    """How a case appears on the page."""

    anchor: str
    drawn: bool
    folded: bool


Placings = Mapping[tuple[str, int], _Placing]

_HOW_TO_READ = (
    "Time is the median warm call, ± half the range of the trials. A speed-up has its 95% interval."
    " The first call is cold, and includes any compilation. Memory is the peak rise during a warm"
    " call. Only right answers are ranked. With one or two trials, an interval rests mostly on the"
    " spread that such timings usually have."
)
_ON_EXPONENTS = (
    "An exponent is the slope on log axes over the three largest sizes: 0 is a fixed cost, 1 is"
    " linear and 2 is quadratic."
)


def run_page(summary: RunSummary, draw: str = "", fold_cases: bool = False) -> Document:
    """The report of a run that has at least one row.

    Where there are too many cases to draw, those with ``draw`` in their name come first.
    """
    series = find_series(summary)
    series.sort(key=lambda each: not any(draw in contest.case for contest in each.contests))
    placings = _placings(summary, series, draw, fold_cases)
    suite = summary.cells[0].extra("suite")
    tables = matrices(summary, lambda contest: placings[contest.case, contest.threads].anchor)
    blocks: list[Block] = [
        wording.tally(summary),
        *failures(summary),
        Notes(verdicts(summary), headline=True),
        Section("All times", tables, "times"),
        *_problems(summary, placings),
        *_scaling(summary, series),
        *_tasks(summary, placings),
        provenance(summary),
    ]
    title = f"bakeoff: {suite}" if suite else "bakeoff"
    return Document(title, subtitle(summary), blocks, summary.backends)


def _problems(summary: RunSummary, placings: Placings) -> Iterator[Section]:
    """Every cell without a clean result, with its reason. Those with the same one share a line."""
    lacking = [cell for cell in summary.cells if not cell.ok or cell.misses]
    lacking.sort(key=lambda cell: not wording.went_wrong(cell))
    remarks = [(next(wording.remarks(cell)), cell) for cell in lacking]
    items = []
    for remark, same in grouped(remarks, lambda pair: pair[0]).items():
        cell = same[0][1]
        where = f" in {cell.case}" if len(same) == 1 else f" in {len(same):,} cases"
        if cell.status == Status.UNAVAILABLE:
            where = ""
        lead = f"{remark.lead.removesuffix(':')}{where}:"
        anchor = placings[cell.case, cell.threads].anchor
        items.append(Paragraph(remark.text, lead, remark.tone, anchor))
    if items:
        yield Section("What failed or did not run", [Notes(items)], "problems")


def _scaling(summary: RunSummary, found: Sequence[Series]) -> Iterator[Section]:
    sections: list[Block] = [
        series_section(
            series,
            summary,
            _file_name(f"scaling-{n}", series.name) if n <= MOST_DRAWN_SERIES else None,
        )
        for n, series in enumerate(found, 1)
    ]
    if len(found) > MOST_DRAWN_SERIES:
        sections.append(_left_out(MOST_DRAWN_SERIES, "series"))
    if sections:
        yield Section("Scaling", [Paragraph(_ON_EXPONENTS, tone=Tone.MUTED), *sections], "scaling")


def _tasks(summary: RunSummary, placings: Placings) -> Iterator[Section]:
    by_task = grouped(summary.contests, lambda contest: contest.task)
    for number, (task, contests) in enumerate(by_task.items(), 1):
        placed = [(contest, placings[contest.case, contest.threads]) for contest in contests]
        blocks: list[Block] = [Paragraph(_HOW_TO_READ, tone=Tone.MUTED)] if number == 1 else []
        blocks.append(_glossary(contests))
        blocks += (_case(contest, summary, placing) for contest, placing in placed)
        if not all(placing.drawn for _, placing in placed):
            blocks.append(_left_out(MOST_DRAWN_CASES, "cases"))
        yield Section(task, blocks, f"task-{number}")


def _placings(summary: RunSummary, series: Sequence[Series], draw: str, fold: bool) -> Placings:
    """The smaller sizes of a series are folded, and are the last in line to be drawn."""
    contests = {(contest.case, contest.threads): contest for contest in summary.contests}
    smaller = {(c.case, c.threads) for each in series for c in each.contests[:-1]}
    drawn = sorted(
        contests,
        key=lambda key: (draw not in key[0], contests[key].figure != "embedding", key in smaller),
    )[:MOST_DRAWN_CASES]
    fold = fold or len(contests) - len(smaller) > MOST_OPEN_CASES
    return {
        key: _Placing(
            f"case-{number}",
            key in drawn,
            (fold or key in smaller) and not any(map(wording.went_wrong, contest.cells)),
        )
        for number, (key, contest) in enumerate(contests.items(), 1)
    }


def _file_name(unique: str, name: str) -> str:
    return "-".join([unique, *re.findall("[A-Za-z0-9]+", name[:48])])


def _left_out(most: int, things: str) -> Paragraph:
    text = f"A report draws at most {most} {things}. Choose them with bakeoff report --draw TEXT."
    return Paragraph(text, tone=Tone.MUTED)


def _glossary(contests: Sequence[Contest]) -> Notes:
    metrics = distinct(metric for contest in contests for metric in contest.metrics)
    items = []
    for metric in metrics:
        direction = f"{metric.better.capitalize()} is better." if metric.better else ""
        meaning = f"{metric.help.removesuffix('.')}." if metric.help else ""
        if meaning or direction:
            items.append(Paragraph(f"{meaning} {direction}".strip(), f"{metric.name}:"))
    return Notes(items)


def _case(contest: Contest, summary: RunSummary, placing: _Placing) -> Section:
    anchor, drawn = placing.anchor, placing.drawn
    notes = [*wording.contest_remarks(contest), *wording.small_print(contest)]
    params = contest.cells[0].trials[0].params
    if settings := [f"{key}={value}" for key, value in params.items() if value is not None]:
        notes.append(Paragraph(", ".join(settings), "Parameters:", Tone.MUTED))
    blocks: list[Block] = [wording.verdict(contest), full_table(contest), Notes(notes)]
    figures = _file_name(anchor, contest.case)
    if drawn and contest.machine and contest.cells[0].times:
        blocks.append(times_chart(contest, figures))
    if drawn:
        blocks += output_blocks(contest, figures)
    if choice := trade_off(contest):
        # Where the fastest is also the best, a chart adds nothing to the sentence.
        worth_a_chart = drawn and (len(choice.front) > 1 or contest.figure == "embedding")
        blocks.append(trade_off_chart(choice, figures) if worth_a_chart else front_in_words(choice))
    facts = [units.counted(contest.rows, "row")] if contest.rows is not None else []
    facts.append(units.counted(max(cell.planned for cell in contest.cells), "trial"))
    name = wording.setting(contest.case, contest.threads, contest.machine, summary)
    return Section(name, blocks, anchor, ", ".join(facts), placing.folded)
