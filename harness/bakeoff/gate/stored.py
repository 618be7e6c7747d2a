"""Comparing with a stored run, with which no turns can be taken."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from bakeoff.analysis.cells import distinct, grouped
from bakeoff.analysis.change import OWN_TIME_DRIFT
from bakeoff.analysis.comparison import Comparison, Rules, compare_stored
from bakeoff.errors import BadInput, spelled
from bakeoff.gate.terms import Terms, stored_run
from bakeoff.plan.cases import select_cases
from bakeoff.plan.plan import Plan
from bakeoff.plan.request import Request
from bakeoff.progress import Progress
from bakeoff.session import run_session
from bakeoff.store.reading import find_run, read_run
from bakeoff.store.trial import CellKey, Status, Trial


def against_stored(request: Request, terms: Terms, progress: Progress) -> tuple[Comparison, Path]:
    """The comparison, and the file of head's trials. Raises BadInput before anything runs."""
    base_file = find_run(stored_run(terms.base), request.results)
    base = _trials(base_file)
    name = f"run:{base[0].run_id}"
    if terms.head is None:

        def admit(plan: Plan) -> None:
            base[:] = _selected(base, plan)
            cells = (cell for lineup in plan.lineups for cell in lineup.cells)
            _require_shared(name, base, {c: plan.problems.facts[c[0]].rows for c in cells})

        run = run_session(request, progress, admit)
        path, head, title = run.path, list(run.trials), "the working tree"
    else:
        path = find_run(stored_run(terms.head), request.results)
        head = _trials(path)
        title = f"run:{head[0].run_id}"
        base, head = _narrowed(request, base, head)
        _require_shared(name, base, {trial.cell: trial.rows for trial in head})
    if path.resolve() == base_file.resolve():  # --resume may have gone on with the base itself.
        raise BadInput(f"base and head are the same run, {base[0].run_id}")
    return _compared(name, base, title, head, terms), path


def _trials(path: Path) -> list[Trial]:
    if trials := read_run(path, outputs=False):
        return trials
    raise BadInput(f"{path} holds no trial")


def _selected(base: Sequence[Trial], plan: Plan) -> list[Trial]:
    """Base's rows for what head was asked to run, whether or not head still can."""
    request = plan.request
    cases = select_cases(plan.suite, request, plan.catalog)
    if request.shard:
        cases = [lineup.case for lineup in plan.lineups]
    wanted = {(case.name, threads) for case in cases for threads in case.threads}
    planned = {cell for lineup in plan.lineups for cell in lineup.cells}
    named = {name.lower() for name in request.backends}

    def is_asked(trial: Trial) -> bool:
        chosen = _name(trial) in named if named else "@" not in trial.backend
        return trial.cell in planned or (chosen and (trial.case, trial.threads) in wanted)

    return [trial for trial in base if is_asked(trial)]


def _narrowed(
    request: Request, base: Sequence[Trial], head: Sequence[Trial]
) -> tuple[list[Trial], list[Trial]]:
    if request.suite or request.data or request.params or request.plugins:
        raise BadInput("with --head nothing is run; choose cells by --task and --backend")
    rows = [*base, *head]
    tasks = [spelled("task", name, {t.task for t in rows}) for name in request.tasks]
    backends = [spelled("backend", name, set(map(_name, rows))) for name in request.backends]

    def kept(side: Sequence[Trial]) -> list[Trial]:
        side = [trial for trial in side if not tasks or trial.task in tasks]
        return [trial for trial in side if not backends or _name(trial) in backends]

    return kept(base), kept(head)


def _name(trial: Trial) -> str:
    """The backend's name, as --backend takes it."""
    label, at, where = trial.backend.partition("@")
    return (label.partition("[")[0] + at + where).lower()


def _require_shared(name: str, base: Sequence[Trial], rows: Mapping[CellKey, int | None]) -> None:
    """``rows`` has the size of the data in each of head's cells."""
    ran = (trial for trial in base if trial.status != Status.UNAVAILABLE)
    if not any(trial.cell in rows and trial.rows == rows[trial.cell] for trial in ran):
        raise BadInput(
            f"the base {name} shares no cell with head: they need a backend, a case, the "
            "data's size and a thread count in common. `bakeoff report` shows a run's cells"
        )


def _compared(
    name: str, base: Sequence[Trial], title: str, head: Sequence[Trial], terms: Terms
) -> Comparison:
    before, after = (grouped(side, lambda trial: trial.cell) for side in (base, head))
    rules = Rules(terms.threshold, terms.strict, max(1, len(before.keys() & after.keys())))
    cells = [
        compare_stored(before.get(cell, ()), after.get(cell, ()), rules)
        for cell in distinct([*after, *before])
    ]
    notes = [
        "The two runs did not take turns, so each interval is widened by at least "
        f"{OWN_TIME_DRIFT - 1:.0%} and only large changes in time show. With --base git:REV, "
        "small ones do."
    ]
    machines = distinct(trial.machine for trial in (*base, *head))
    if len(machines) > 1:
        notes.append(f"No verdict on time is passed across machines: {'; '.join(machines)}.")
    return Comparison(name, title, rules, cells, notes)
