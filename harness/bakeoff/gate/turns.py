"""One pair of processes: each is judged as in a run, and they take turns on the same cores."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from bakeoff.analysis.change import ratio_of_turns
from bakeoff.measure.cell import Cell, Outcome
from bakeoff.measure.failure import Failure
from bakeoff.store.privacy import scrub_message
from bakeoff.store.trial import Flag, Status
from bakeoff.worker.channel import Message
from bakeoff.worker.turns import TURN

# After this long, what is left to learn is how processes differ, which takes another pair.
PAIR_SECONDS = 0.08
# Slower calls still get this many turns, to repay their warm-up, if those fit in this long.
TURNS = 4
LONG_PAIR_SECONDS = 2.0


@dataclass(frozen=True)
class Seat:
    """What both processes of a pair get alike. With no ``cores``, they run anywhere."""

    seed: int
    cores: Sequence[int] = ()
    audited: bool = False
    with_memory: bool = True


def cores_for(number: int, threads: int) -> list[int]:
    """Each pair moves on by one core, so that no core's neighbours colour all of them."""
    if not hasattr(os, "sched_getaffinity"):
        return []
    allowed = sorted(os.sched_getaffinity(0))
    return [allowed[(number + step) % len(allowed)] for step in range(min(threads, len(allowed)))]


class Side(Cell):
    """A cell that lives for one trial. After a step has failed, the later ones do nothing."""

    outcome = Outcome(Status.OK)
    cost = 0.0
    first_counts = False

    @property
    def ok(self) -> bool:
        return self.outcome.status is Status.OK

    def enter(self, seat: Seat) -> None:
        """Start and warm up. An audit comes before the pinning, which would hide extra threads."""
        self._heap_offset = seat.seed % 256 * 16
        if seat.audited:
            self.outcome = self.trial(seat.seed)
        else:
            self._attempt(self._open)
        cores = () if Flag.TOO_MANY_THREADS in self.outcome.flags else seat.cores
        self._request(kind="pin", cores=cores)
        if not seat.audited:
            self._attempt(lambda: self._cold_call(seat.seed))

    def begin(self, seat: Seat) -> None:
        reply = self._request(kind="turns", seed=seat.seed, with_memory=seat.with_memory)
        self.cost, self.first_counts = reply.get("cost", 0.0), reply.get("counts", False)

    def turn(self, calls: int) -> float:
        """The seconds of one call."""
        return float(self._request(kind="turn", calls=calls).get("seconds", math.nan))

    def rest(self, seat: Seat) -> Outcome:
        """Judge the last turn's answer. An audited trial is stored just as a run's would be."""
        audited = self.outcome
        self._attempt(lambda: self._timed(*self._ask("rest", seat.seed)))
        outcome = audited if seat.audited and self.ok else self.outcome
        return replace(outcome, first_seconds=self._first_seconds)

    def _open(self) -> None:
        super()._open()
        assert self._worker is not None
        self._worker.ask({"kind": "level", "offset": self._heap_offset})

    def _request(self, **request: object) -> Message:
        reply: Message = {}
        self._attempt(lambda: reply.update(self._worker.ask(request)[0] if self._worker else {}))
        return reply

    def _attempt(self, step: Callable[[], Outcome | None]) -> None:
        try:
            if self.ok:
                self.outcome = step() or self.outcome
        except Failure as failure:
            self.outcome = Outcome(failure.status, scrub_message(failure.message))


def take_turns(
    base: Side | None, head: Side | None, seat: Seat, head_first: bool
) -> tuple[Outcome | None, Outcome | None, float | None]:
    """Base's outcome, head's, and head's time over base's if both are ``ok``."""
    sides = [side for side in ((head, base) if head_first else (base, head)) if side]
    for side in sides:
        side.enter(seat)
    for side in sides:
        side.begin(seat)
    laps = _alternate([side for side in sides if side.ok])
    outcomes = [side.rest(seat) if side else None for side in (base, head)]
    for side in sides:
        side.close()
    timed = len(sides) == 2 and all(side.ok for side in sides)
    return outcomes[0], outcomes[1], ratio_of_turns(laps, head_first) if timed else None


def _alternate(sides: Sequence[Side]) -> list[float]:
    """Strictly in turn: a side that went twice running would find the caches warm."""
    if not sides:
        return []
    calls = [math.ceil(TURN / side.cost) for side in sides]
    if max(calls) <= 4 * min(calls):  # Alike in calls, they are alike in what a turn itself costs.
        calls = [min(calls)] * len(sides)
    each = list(zip(sides, calls, strict=True))
    seconds = sum(count * side.cost for side, count in each)
    turns = max(round(PAIR_SECONDS / seconds), min(TURNS, math.ceil(LONG_PAIR_SECONDS / seconds)))
    laps = [side.cost for side in sides] if all(side.first_counts for side in sides) else []
    return laps + [side.turn(count) for side, count in each * (turns - bool(laps))]
