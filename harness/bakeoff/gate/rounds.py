"""Rounds of fresh pairs, for as long as a cell's verdict is open and the budget lasts."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from time import monotonic

from bakeoff.analysis.cells import grouped
from bakeoff.analysis.comparison import (
    CONVINCING_PAIRS,
    CellComparison,
    Rules,
    Verdict,
    compare_pairs,
    is_settled,
)
from bakeoff.analysis.pairs import Pair
from bakeoff.gate.matches import Match
from bakeoff.gate.turns import Seat, Side, cores_for, take_turns
from bakeoff.measure.cell import Outcome
from bakeoff.measure.checking import checked
from bakeoff.measure.launch import Launch
from bakeoff.measure.rows import Rows
from bakeoff.measure.seeds import derived_seed
from bakeoff.measure.stage import Stage
from bakeoff.measure.supervisor import Supervisor
from bakeoff.plan.cases import Case
from bakeoff.plan.entrants import Entrant
from bakeoff.plan.problems import Problems
from bakeoff.report.units import counted
from bakeoff.store.trial import CellKey, Flag, Trial


@dataclass(frozen=True)
class Budget:
    """No pair starts that would end after ``seconds``, except a cell's first ``pairs`` and those
    that its case asks for as trials. By default a slow cell can still reach a verdict."""

    seconds: float = 100.0
    pairs: int = CONVINCING_PAIRS


@dataclass
class _Standing:
    """A match so far."""

    match: Match
    pairs: list[Pair]
    rules: Rules
    cell: CellComparison | None = None

    def __post_init__(self) -> None:
        self.cell = compare_pairs(self.pairs, self.rules) if self.pairs else None

    def add(self, pair: Pair) -> None:
        self.pairs.append(pair)
        self.cell = compare_pairs(self.pairs, self.rules)

    @property
    def owes_trials(self) -> bool:
        if self.cell is None:
            return True
        running = self.cell.head is not None and self.cell.head.ok
        return running and len(self.pairs) < self.match.case.trials

    @property
    def open(self) -> bool:
        return self.owes_trials or not (self.cell and is_settled(self.cell, self.rules))

    @property
    def base(self) -> Entrant | None:
        failed = self.cell is not None and not (self.cell.base and self.cell.base.ok)
        return None if failed else self.match.base

    @property
    def needs_audit(self) -> bool:
        """At first, and again while a flag or a gain is in question."""
        return self.cell is None or bool(self.cell.suspect) or self.cell.verdict is Verdict.FASTER

    @property
    def needs_memory(self) -> bool:
        """An audit measures it by itself."""
        in_question = self.cell is not None and self.cell.verdict is Verdict.WORSE
        return (self.owes_trials or in_question) and not self.needs_audit

    @property
    def keeps_to_threads(self) -> bool:
        """Threads that spin for each other on one core would take an age."""
        sides = (self.cell.base, self.cell.head) if self.cell else ()
        return not any(side and Flag.TOO_MANY_THREADS in side.flags for side in sides)

    def launches(self) -> list[Launch]:
        plugins = [entrant.plugin for entrant in (self.base, self.match.head) if entrant]
        return [replace(p.launch, threads=self.match.threads) for p in plugins if not p.failure]


@dataclass(frozen=True)
class Rounds:
    """Runs matches on this machine. ``starting`` is told of each pair just before it."""

    supervisor: Supervisor
    problems: Problems
    rows: Rows
    rules: Rules
    budget: Budget
    starting: Callable[[CellKey], None] = lambda cell: None
    tell: Callable[[str], None] = lambda note: None

    def run(self, matches: Sequence[Match], stored: Sequence[Pair] = ()) -> Iterator[Pair]:
        """The pairs that ``stored`` lacks. Nothing runs while the caller holds one.

        Forks share their parent's memory layout, so each round has new parents, which all of its
        cells share.
        """
        deadline = monotonic() + self.budget.seconds
        earlier = grouped(stored, lambda pair: pair.cell)
        aligned = [
            replace(m, base=self._aligned(m.base), head=self._aligned(m.head)) for m in matches
        ]
        standings = [_Standing(m, earlier.get(m.cell, []), self.rules) for m in aligned]
        stages: dict[Case, Stage] = {}
        told = None
        while standings := [each for each in standings if self._is_due(each, deadline)]:
            if told != len(standings) and not any(each.owes_trials for each in standings):
                told = len(standings)
                self.tell(f"sampling on, for {counted(told, 'cell')} with no verdict yet")
            launches = list({launch: None for each in standings for launch in each.launches()})
            self.supervisor.introduce(launches)
            for case, same_case in grouped(standings, lambda each: each.match.case).items():
                if case not in stages:
                    problem = self.problems.take(case)
                    stages[case] = Stage(case.task, problem, self.supervisor.scratch)
                    del problem  # The stage has the arrays on disk.
                leader = next((each for each in same_case if each.match.head), None)
                for standing in same_case:
                    if self._is_due(standing, deadline):
                        yield self._pair(standing, stages[case], standing is leader)
                if not any(self._is_due(each, deadline) for each in same_case):
                    stages.pop(case).close()
            for launch in launches:
                self.supervisor.retire(launch)
        for stage in stages.values():
            stage.close()

    def _aligned(self, entrant: Entrant | None) -> Entrant | None:
        """With parents made for comparing, in place of the one that the planning started."""
        if entrant is None:
            return None
        self.supervisor.retire(entrant.plugin.launch)
        launch = replace(entrant.plugin.launch, aligned=True)
        return replace(entrant, plugin=replace(entrant.plugin, launch=launch))

    def _is_due(self, standing: _Standing, deadline: float) -> bool:
        exempt = standing.owes_trials or len(standing.pairs) < self.budget.pairs
        return standing.open and (exempt or monotonic() + standing.pairs[-1].took < deadline)

    def _pair(self, standing: _Standing, stage: Stage, leads_case: bool) -> Pair:
        match, number, started = standing.match, len(standing.pairs), monotonic()
        case, threads = match.case, match.threads
        self.starting(match.cell)
        seed = derived_seed(self.rows.seed, case.name, number)
        cores = cores_for(number // 2, threads) if standing.keeps_to_threads else []
        seat = Seat(seed, cores, standing.needs_audit, standing.needs_memory)
        head_first = (derived_seed(self.rows.seed, *match.cell) + number) % 2 == 1
        entrants = standing.base, match.head
        sides = [Side(e, threads, stage, self.supervisor) if e else None for e in entrants]
        before, after, ratio = take_turns(sides[0], sides[1], seat, head_first)

        def trial(entrant: Entrant | None, outcome: Outcome | None) -> Trial | None:
            if entrant is None or outcome is None:
                return None
            return self.rows.trial(
                *(case, self.problems.facts[case.name], stage.problem, entrant, threads),
                number=number,
                seed=seed,
                outcome=outcome,
                with_context=leads_case and number == 0,
            )

        base, head = trial(standing.base, before), trial(match.head, after)
        pair = Pair(match.backend, base, head, ratio, seat.audited, monotonic() - started)
        standing.add(pair)
        return pair


def with_checks(matches: Sequence[Match], pairs: Sequence[Pair]) -> list[Pair]:
    """The pairs, with head's rows held to the suite's checks. The unchanged are not copied."""
    cases = {match.case.name: match.case for match in matches}
    heads = grouped((pair.head for pair in pairs if pair.head), lambda trial: trial.case)
    changed = {
        (*row.cell, row.trial): row for name in heads for row in checked(cases[name], heads[name])
    }
    found = (
        changed.get((*pair.head.cell, pair.head.trial)) if pair.head else None for pair in pairs
    )
    return [replace(p, head=row) if row else p for p, row in zip(pairs, found, strict=True)]


def verdicts(matches: Sequence[Match], pairs: Sequence[Pair], rules: Rules) -> list[CellComparison]:
    by_cell = grouped(pairs, lambda pair: pair.cell)
    return [compare_pairs(by_cell[match.cell], rules) for match in matches]
