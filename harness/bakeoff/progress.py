"""Showing how far a run has got: a bar on a terminal, plain lines in a log, or nothing.

All drawing happens between trials, never beside a timed call.
"""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Mapping

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TextColumn
from rich.progress import Progress as Bar
from rich.table import Column

from bakeoff.report.document import printable
from bakeoff.report.units import counted, with_threads
from bakeoff.store.trial import CellKey, Status, Trial


class Progress:
    """Shows nothing."""

    def note(self, text: str) -> None:
        """Something that the user should know, such as a column left out of the data."""

    def begin(self, trials: Mapping[CellKey, int]) -> None:
        """How many trials each cell has still to run."""

    def starting(self, cell: CellKey) -> None:
        """One of the cell's trials is about to run."""

    def finished(self, trial: Trial) -> None:
        """The trial is on disk."""

    def close(self) -> None:
        """The run is over, or was stopped."""


def shown_progress() -> Progress:
    """On standard error, so that standard output holds the results alone."""
    console = Console(stderr=True, markup=False, highlight=False, emoji=False)
    live = console.is_terminal and not console.is_dumb_terminal and not os.environ.get("CI")
    return _Terminal(console) if live else _Log(console)


class Countdown:
    """The trials left, and a guess at their time.

    A cell that has run goes at its own pace, and the others at the mean pace of their task. One
    task's pace says nothing of another's, so those that have not started are only counted.
    """

    def __init__(self, trials: Mapping[CellKey, int]) -> None:
        self.total = sum(trials.values())
        self.left = dict(trials)
        self.done = 0
        self._unstarted: Counter[str] = Counter()
        for cell, count in trials.items():
            self._unstarted[_task(cell)] += count
        self._pace: dict[CellKey, float] = {}
        self._spent: dict[str, tuple[float, int]] = {}

    def count(self, cell: CellKey, seconds: float, stopped: bool) -> None:
        task = _task(cell)
        if self._pace.pop(cell, None) is None:
            self._unstarted[task] -= self.left[cell]
        gone = self.left[cell] if stopped else 1
        self.left[cell] -= gone
        self.done += gone
        if self.left[cell]:
            self._pace[cell] = seconds
        spent, trials = self._spent.get(task, (0.0, 0))
        self._spent[task] = spent + seconds, trials + gone

    @property
    def seconds_left(self) -> float:
        seconds = sum(pace * self.left[cell] for cell, pace in self._pace.items())
        for task, (spent, trials) in self._spent.items():
            seconds += self._unstarted[task] * spent / trials
        return seconds

    @property
    def tasks_ahead(self) -> int:
        return len((+self._unstarted).keys() - self._spent.keys())


class _Shown(Progress):
    def __init__(self, console: Console) -> None:
        self._console = console
        self._countdown = Countdown({})
        self._last = time.monotonic()

    def note(self, text: str) -> None:
        self._console.print(printable(text), soft_wrap=True)

    def begin(self, trials: Mapping[CellKey, int]) -> None:
        self._countdown = Countdown(trials)
        self._last = time.monotonic()

    def finished(self, trial: Trial) -> None:
        before, self._last = self._last, time.monotonic()
        self._countdown.count(trial.cell, self._last - before, trial.status != Status.OK)

    def _time_left(self) -> str:
        minutes, seconds = divmod(round(self._countdown.seconds_left), 60)
        ahead = self._countdown.tasks_ahead
        then = f", then {counted(ahead, 'more task')}" if ahead else ""
        return f"about {minutes}:{seconds:02} left{then}"


class _Log(_Shown):
    """A line for each finished cell."""

    def finished(self, trial: Trial) -> None:
        super().finished(trial)
        countdown = self._countdown
        if not countdown.left[trial.cell]:
            line = f"{_title(trial.cell)}: {trial.status}, {self._time_left()}"
            count = f"[{countdown.done}/{countdown.total}]"
            print(count, printable(line), file=self._console.file, flush=True)


class _Terminal(_Shown):
    def __init__(self, console: Console) -> None:
        super().__init__(console)
        title = Column(no_wrap=True, overflow="ellipsis", ratio=1)
        self._bar = Bar(
            BarColumn(16),
            MofNCompleteColumn(),
            TextColumn("{task.fields[left]}"),
            TextColumn("{task.description}", markup=False, table_column=title),
            console=console,
            auto_refresh=False,
            transient=True,
            expand=True,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task("loading the data and the backends", total=None, left="")
        self._bar.start()

    def begin(self, trials: Mapping[CellKey, int]) -> None:
        super().begin(trials)
        self._bar.update(self._task, total=self._countdown.total)

    def starting(self, cell: CellKey) -> None:
        self._bar.update(self._task, description=printable(_title(cell)), refresh=True)

    def finished(self, trial: Trial) -> None:
        super().finished(trial)
        done, left = self._countdown.done, self._time_left()
        self._bar.update(self._task, completed=done, left=left, refresh=True)

    def close(self) -> None:
        self._bar.stop()


def _task(cell: CellKey) -> str:
    return cell[0].partition("/")[0]


def _title(cell: CellKey) -> str:
    case, backend, threads = cell
    return with_threads(f"{backend} on {case}", threads)
