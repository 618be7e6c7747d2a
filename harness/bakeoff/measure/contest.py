"""Running one case: its cells take turns, trial by trial, so that noise falls on all alike."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

from bakeoff.measure.cell import Cell
from bakeoff.measure.rows import Rows
from bakeoff.measure.seeds import derived_seed, in_seeded_order
from bakeoff.measure.stage import Stage
from bakeoff.measure.supervisor import Supervisor
from bakeoff.plan.entrants import Entrant
from bakeoff.plan.plan import Lineup
from bakeoff.plan.problems import Problems
from bakeoff.store.trial import CellKey, Status, Trial

# Each waiting cell is a process. A case with more runs them in groups of this many.
MOST_WAITING = 64


def missing_trials(lineup: Lineup, stored: Sequence[Trial] = ()) -> dict[CellKey, range]:
    """The numbers of the trials still to run, for each cell that has any."""
    planned = lineup.case.trials
    done: dict[CellKey, int] = {}
    for trial in stored:
        reached = trial.trial + 1 if trial.status == Status.OK else planned
        done[trial.cell] = max(reached, done.get(trial.cell, 0))
    missing = {cell: range(done.get(cell, 0), planned) for cell in lineup.cells}
    return {cell: numbers for cell, numbers in missing.items() if numbers}


@dataclass(frozen=True)
class Contests:
    """Runs cases on this machine. ``starting`` is told of each trial just before it."""

    supervisor: Supervisor
    problems: Problems
    rows: Rows
    starting: Callable[[CellKey], None] = lambda cell: None

    def run(self, lineup: Lineup, stored: Sequence[Trial] = ()) -> Iterator[Trial]:
        """The case's trials that ``stored`` lacks. Nothing runs while the caller holds one."""
        case, missing = lineup.case, missing_trials(lineup, stored)
        if not missing:
            return
        with closing(Stage(case.task, self.problems.take(case), self.supervisor.scratch)) as stage:
            has_context = bool(stored)
            for threads in case.threads:
                due = [e for e in lineup.entrants if (case.name, e.label, threads) in missing]
                for start in range(0, len(due), MOST_WAITING):
                    group = due[start : start + MOST_WAITING]
                    yield from self._turns(lineup, stage, group, threads, missing, not has_context)
                    has_context = True

    def _turns(
        self,
        lineup: Lineup,
        stage: Stage,
        entrants: Sequence[Entrant],
        threads: int,
        missing: dict[CellKey, range],
        with_context: bool,
    ) -> Iterator[Trial]:
        # After an exception the workers are left to the supervisor, whose end does not wait.
        case = lineup.case
        cells = {e.label: Cell(e, threads, stage, self.supervisor) for e in entrants}
        for number in range(case.trials):
            seed = derived_seed(self.rows.seed, case.name, number)
            for label in in_seeded_order(cells, str, seed):
                key, cell = (case.name, label, threads), cells[label]
                if number not in missing[key]:
                    continue
                self.starting(key)
                outcome = cell.trial(seed)
                if last := outcome.status is not Status.OK or number == case.trials - 1:
                    cell.kill()  # It dies while its row is stored.
                yield self.rows.trial(
                    case,
                    self.problems.facts[case.name],
                    stage.problem,
                    cell.entrant,
                    threads,
                    number=number,
                    seed=seed,
                    outcome=outcome,
                    with_context=with_context,
                )
                with_context = False
                if last:
                    cells.pop(label).close()
