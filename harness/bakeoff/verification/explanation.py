"""What the checks found, with what to do about each failure and flag."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from bakeoff.analysis.cells import distinct, grouped
from bakeoff.report import units, wording
from bakeoff.report.document import Block, Notes, Paragraph, Section, Tone
from bakeoff.store.trial import Flag, Status
from bakeoff.verification.checks import Checked, Findings, no_examples

_MOST_SHOWN_VALUES = 12

_STATUS_ADVICE: dict[str, str] = {
    Status.WRONG: 'Return what the hook\'s reference describes, or raise Unsupported("why") for '
    "inputs that the backend does not handle.",
    Status.ERROR: "bakeoff.call(BACKEND, TASK, ...) runs the hook in your own process, with the "
    "whole traceback.",
    Status.CRASHED: "Under `python -X faulthandler`, bakeoff.call(BACKEND, TASK, ...) shows where.",
    Status.TIMEOUT: "Its other cases of that task were left out. If it is only slow, or compiles "
    "for long, raise --timeout.",
}
_FLAG_ADVICE: dict[str, str] = {
    Flag.NOT_REPEATABLE: "It can still win. Pass the hook's `seed` to all that is random, or "
    'declare Backend(..., ignores=["seed"]).',
    Flag.LOW_PRECISION: "It can still win. Compare and store thresholds in the dtype of X.",
    Flag.TOO_MANY_THREADS: "It cannot win. Take the argument `threads` and pass it on.",
    Flag.UNTIMED_WORK: "It cannot win. Leave only changes of dtype, layout or container outside "
    "`timed`.",
    Flag.CACHED: "It cannot win. Keep no results between calls.",
}


def explain(findings: Findings) -> list[Block]:
    blocks: list[Block] = []
    for backend, checks in grouped(findings.checks, lambda check: check.cell.backend).items():
        untried = [
            Paragraph(f"{no_examples(task)}.", "not checked:", Tone.WARN)
            for name, task in findings.untried
            if name == backend
        ]
        notes = Notes([*_failures(checks), *_flags(checks), *untried])
        blocks.append(Section(backend, [notes], subtitle=_score(checks)))
    failures = sum(check.cell.fails_run for check in findings.checks)
    if failures:
        counts = f"{failures} of {units.counted(len(findings.checks), 'check')} failed."
        return [*blocks, Paragraph(counts, "Not verified:", Tone.BAD)]
    if findings.failed:
        return [*blocks, Paragraph("no case was answered.", "Not verified:", Tone.BAD)]
    flagged = sum(bool(check.cell.flags) for check in findings.checks)
    text = f"{_score(findings.checks)}{f'; {flagged} flagged' * bool(flagged)}."
    return [*blocks, Paragraph(text, "Verified:", Tone.GOOD)]


def _score(checks: Sequence[Checked]) -> str:
    labels = grouped(checks, lambda c: "ok" if c.cell.ok else wording.status(c.cell)[0])
    return ", ".join(f"{len(same)} {label}" for label, same in labels.items())


def _failures(checks: Sequence[Checked]) -> Iterator[Paragraph]:
    failed = [check for check in checks if not check.cell.ok]
    for same in grouped(failed, lambda c: (c.cell.status, c.cell.message, c.cell.known)).values():
        first, (label, tone) = same[0], wording.status(same[0].cell)
        if first.plugin.failure:
            yield Paragraph(first.cell.message or "", f"{label}:", tone)
            continue
        facts = [first.cell.message or "", *_clues(first)]
        text = ". ".join(fact.rstrip(".") for fact in facts)
        yield Paragraph(f"{text}.", f"{label} on {_cases(same)}:", tone)
    ran = (check for check in failed if check.cell.fails_run and not check.plugin.failure)
    for status in distinct(check.cell.status for check in ran):
        if status in _STATUS_ADVICE:
            yield Paragraph(_STATUS_ADVICE[status], tone=Tone.MUTED)


def _clues(check: Checked) -> Iterator[str]:
    if check.cell.known:
        yield f"Known: {check.cell.known}"
    if not check.arguments:
        return
    values = (f"{name} = {_shown(value)}" for name, value in check.arguments.items())
    yield f"Called with {'; '.join(values)}"
    taken = check.plugin.arguments.get(check.case.task.name, ())
    missed = [f"`{name}`" for name in check.arguments if name not in taken]
    if missed and check.cell.status == Status.WRONG:
        yield f"The hook does not take {units.listed(missed)}"


def _shown(value: object) -> str:
    if not isinstance(value, np.ndarray):
        return repr(value)
    if value.size <= _MOST_SHOWN_VALUES:
        return repr(value.tolist())
    return f"{' × '.join(map(str, value.shape))} {value.dtype}"


def _flags(checks: Sequence[Checked]) -> Iterator[Paragraph]:
    for flag in distinct(flag for check in checks for flag in check.cell.flags):
        same = [check for check in checks if flag in check.cell.flags]
        noted = (note.removeprefix(f"{flag}: ") for note in same[0].cell.notes if flag in note)
        evidence = next(noted, wording.FLAG_MEANINGS.get(flag, "flagged by the judge"))
        text = f"{evidence}. {_FLAG_ADVICE.get(flag, '')}".strip()
        yield Paragraph(text, f"{flag} on {_cases(same)}:", Tone.WARN)


def _cases(checks: Sequence[Checked]) -> str:
    return units.listed([check.case.stem for check in checks], most=4)
