"""The verdict on each cell of a comparison, and on the whole."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from bakeoff.analysis.cells import CellSummary, summarize_cell
from bakeoff.analysis.change import Change, paired_change, unpaired_change
from bakeoff.analysis.pairs import Pair
from bakeoff.analysis.quality import worse_memory, worse_metrics
from bakeoff.store.trial import CANNOT_WIN, CellKey, Trial
from bakeoff.worker.redirection import WORKING_TREE_LEAK

# Processes may fall into a fast kind and a slow kind. Then a few pairs can all lean one way, and
# look precise; for this many the chance is below 1 in 65,000.
CONVINCING_PAIRS = 8


class Verdict(StrEnum):
    """The gravest first."""

    BROKEN = "broken"
    WORSE = "worse"
    SLOWER = "slower"
    INCONCLUSIVE = "inconclusive"
    FASTER = "faster"
    NEW = "new"
    SAME = "same"


REGRESSIONS = (Verdict.BROKEN, Verdict.WORSE, Verdict.SLOWER)


@dataclass(frozen=True)
class Rules:
    """``threshold`` is a share, such as 0.03. The risk of error is split among ``cells``.

    Sampling does not stop at a change until ``convincing`` pairs have shown it.
    """

    threshold: float = 0.03
    strict: bool = False
    cells: int = 1
    convincing: int = CONVINCING_PAIRS

    @property
    def limit(self) -> float:
        return 1 + self.threshold


@dataclass(frozen=True, kw_only=True)
class CellComparison:
    """``backend`` is head's label. ``pairs`` counts the pairs of processes that took turns.

    ``suspect`` lists the flags for an unearned time that head has and base has not.
    """

    case: str
    backend: str
    threads: int
    base: CellSummary | None
    head: CellSummary | None
    verdict: Verdict = Verdict.INCONCLUSIVE
    reasons: tuple[str, ...] = ()
    change: Change | None = None
    pairs: int = 0
    suspect: tuple[str, ...] = ()

    @property
    def cell(self) -> CellKey:
        return self.case, self.backend, self.threads

    @property
    def both_ok(self) -> bool:
        return bool(self.base and self.base.ok and self.head and self.head.ok)

    @property
    def idle(self) -> bool:
        """Neither side has an answer, and that was expected: there is nothing to settle."""
        return self.verdict is Verdict.INCONCLUSIVE and not (self.head and self.head.ok)

    def fails(self, rules: Rules) -> bool:
        undecided = self.verdict is Verdict.INCONCLUSIVE and not self.idle
        return self.verdict in REGRESSIONS or (rules.strict and undecided)


@dataclass(frozen=True)
class Comparison:
    """``base`` and ``head`` say what was compared. ``notes`` say what a reader must know of how."""

    base: str
    head: str
    rules: Rules
    cells: Sequence[CellComparison]
    notes: Sequence[str] = ()

    @property
    def counts(self) -> Counter[Verdict]:
        return Counter(cell.verdict for cell in self.cells)

    @property
    def empty(self) -> str | None:
        """Why it fails, if that is for want of anything to judge."""
        if not any(cell.head and cell.head.ok for cell in self.cells):
            return "head has no cell that is ok"
        if self.rules.strict and not any(cell.both_ok for cell in self.cells):
            return "no cell is ok on both sides"
        return None

    @property
    def failed(self) -> bool:
        return bool(self.empty) or any(cell.fails(self.rules) for cell in self.cells)


def compare_pairs(pairs: Sequence[Pair], rules: Rules) -> CellComparison:
    """The verdict on one cell whose sides took turns."""
    base = [pair.base for pair in pairs if pair.base]
    cell = _summarized(pairs[0].cell, base, [pair.head for pair in pairs if pair.head])
    ratios = [pair.ratio for pair in pairs if pair.ratio]
    if not (cell.both_ok and ratios):
        return _decided(cell, rules)
    audited = [pair.head.flags for pair in pairs if pair.audited and pair.head]
    seen = Counter(flag for flags in audited for flag in flags)
    # On a busy machine an audit can err once, so a flag must come up in half of them.
    suspect = tuple(flag for flag in cell.suspect if 2 * seen[flag] >= len(audited))
    change = paired_change(ratios, rules.cells)
    return _decided(replace(cell, change=change, pairs=len(ratios), suspect=suspect), rules)


def compare_stored(base: Sequence[Trial], head: Sequence[Trial], rules: Rules) -> CellComparison:
    """The verdict on one cell from its rows in two runs. Either may have none."""
    cell = _summarized((head or base)[0].cell, base, head)
    if not cell.both_ok:
        return _decided(cell, rules)
    if base[0].rows != head[0].rows:
        return replace(cell, reasons=(f"the data had {base[0].rows} rows, and has {head[0].rows}",))
    same_data = base[0].data_hash == head[0].data_hash
    remarks = [] if same_data else ["the data differed, so the metrics were not compared"]
    if len({trial.machine for trial in (*base, *head)}) > 1:
        remarks.append("times from different machines are not compared")
    else:
        cell = replace(cell, change=unpaired_change(base, head, rules.cells))
    cell = _decided(cell, rules, with_metrics=same_data)
    return replace(cell, reasons=(*cell.reasons, *remarks))


def is_settled(cell: CellComparison, rules: Rules) -> bool:
    """Whether more pairs are not worth their time."""
    if cell.change is None or cell.verdict is Verdict.BROKEN:
        return True
    if cell.verdict is Verdict.WORSE:
        return cell.pairs >= rules.convincing
    return time_is_settled(cell.change, cell.pairs, rules)


def time_is_settled(change: Change, pairs: int, rules: Rules) -> bool:
    match verdict_on_time(change, rules):
        case Verdict.SLOWER:  # While its interval holds the threshold, it may yet fall below.
            return pairs >= rules.convincing * (1 if change.low > rules.limit else 2)
        case Verdict.FASTER:
            return pairs >= rules.convincing
        case Verdict.SAME:  # If it looks faster, it gets a while to show that.
            return change.ratio >= 1 / rules.limit or pairs >= 2 * rules.convincing
    return False


def _summarized(
    key: CellKey, base_rows: Sequence[Trial], head_rows: Sequence[Trial]
) -> CellComparison:
    base, head = (summarize_cell(rows) if rows else None for rows in (base_rows, head_rows))
    fresh = set(head.flags) - set(base.flags) if base and head else set()
    case, backend, threads = key
    suspect = tuple(sorted(fresh & CANNOT_WIN))
    return CellComparison(
        case=case, backend=backend, threads=threads, base=base, head=head, suspect=suspect
    )


def _decided(cell: CellComparison, rules: Rules, with_metrics: bool = True) -> CellComparison:
    def found(verdict: Verdict, *reasons: str) -> CellComparison:
        return replace(cell, verdict=verdict, reasons=reasons)

    base, head = cell.base, cell.head
    if head is None or not head.ok:
        regressed = bool(base and base.ok) or bool(head and head.fails_run)
        verdict = Verdict.BROKEN if regressed else Verdict.INCONCLUSIVE
        return found(verdict, _state("head", head), _state("base", base))
    if head.misses:
        return found(Verdict.BROKEN, *(f"head missed a check: {miss}" for miss in head.misses))
    if base and WORKING_TREE_LEAK in (base.message or ""):
        return found(Verdict.BROKEN, f"head would be compared with itself: base {base.message}")
    if base is None or not base.ok:
        return found(Verdict.NEW, _state("base", base))

    losses = [*worse_metrics(base, head)] if with_metrics else []
    losses += [*worse_memory(base, head), *(_unearned(head, flag) for flag in cell.suspect)]
    if losses:
        return found(Verdict.WORSE, *losses)
    verdict = verdict_on_time(cell.change, rules) if cell.change else Verdict.INCONCLUSIVE
    if verdict is Verdict.FASTER and (flags := sorted(CANNOT_WIN.intersection(head.flags))):
        return found(Verdict.INCONCLUSIVE, f"head seems faster, but is flagged {', '.join(flags)}")
    return found(verdict)


def verdict_on_time(change: Change, rules: Rules) -> Verdict:
    if change.low > 1 and change.ratio > rules.limit:
        return Verdict.SLOWER
    if change.high < 1 and change.ratio < 1 / rules.limit:
        return Verdict.FASTER
    return Verdict.SAME if change.high < rules.limit else Verdict.INCONCLUSIVE


def _state(name: str, side: CellSummary | None) -> str:
    if side is None:
        return f"{name} has no such cell"
    known = f" (known: {side.known})" if side.known else ""
    return f"{name} is {side.status}{known}" + (f": {side.message}" if side.message else "")


def _unearned(head: CellSummary, flag: str) -> str:
    evidence = next((note for note in head.notes if note.startswith(f"{flag}: ")), flag)
    return f"head is newly flagged {evidence}"
