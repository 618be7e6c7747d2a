"""Giving each host one case at a time, as a Dask task.

Dask places the tasks, and runs them again when a worker dies. Only as many are submitted as there
are hosts, because each holds its case's data, and more would only wait for a host's lock.
"""

from __future__ import annotations

import pickle
import secrets
import time
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from queue import Empty, SimpleQueue
from typing import Any

from distributed import Client, Future, KilledWorker

from bakeoff.analysis.cells import grouped
from bakeoff.cluster import relay
from bakeoff.cluster.orders import Brief, Order, Posting, Profile, Survey, Work
from bakeoff.cluster.roster import Needs, Roster
from bakeoff.cluster.turns import turn
from bakeoff.errors import BadInput
from bakeoff.measure.rows import Rows
from bakeoff.plan.plan import Lineup, Plan
from bakeoff.store.privacy import scrub_message

RETRIES = 2
# With a short --timeout, a killed worker must still have time to come back.
LEAST_PATIENCE = 15.0
_TICK = 1.0


@dataclass(frozen=True)
class Lost:
    """A case that no attempt finished. ``message`` names no host."""

    message: str


@dataclass(frozen=True)
class _Flight:
    """A task that is out. It is a survey if it has no ``lineup``."""

    host: str
    lineup: Lineup | None = None


class Hosts:
    """``profiles`` holds every host that has been surveyed, whether or not it is still up."""

    def __init__(self, client: Client, plan: Plan, tell: Callable[[str], None]) -> None:
        self.profiles: dict[str, Profile] = {}
        self._client, self._plan, self._tell = client, plan, tell
        self._roster = Roster(client, tell)
        self._run = secrets.token_hex(8)
        self._keys = (f"bakeoff-{self._run}{number:06}" for number in count())
        postings = {Posting.of(e): None for lineup in plan.lineups for e in lineup.entrants}
        self._survey = pickle.dumps(Survey(list(postings)))
        self._brief = client.submit(bytes, pickle.dumps(Brief.of(plan)), key=f"brief-{self._run}")
        self._flying: dict[Future[Any], _Flight] = {}
        self._landed: SimpleQueue[Future[Any]] = SimpleQueue()
        self._stalled: float | None = None

    def survey(self) -> None:
        """Wait until each host that is up has said what it can run. Raises BadInput."""
        try:
            while True:
                seats = self._roll_call()
                if not self._flying and seats:
                    break
                if self._roster.workers and self._roster.refusals and not seats:
                    why = "; ".join(dict.fromkeys(self._roster.refusals.values()))
                    raise BadInput(f"no worker of the cluster can be used: {why}")
                self._wait(working=bool(seats))
        except ConnectionError as error:
            raise BadInput(str(error)) from None
        known = {task for profile in self.profiles.values() for task in profile.tasks}
        for task in {lineup.case.task.name for lineup in self._plan.lineups} - known:
            raise BadInput(
                f"no host could import the plugin that adds the task {task}; "
                "install the libraries that it needs on the hosts"
            )

    def spread(
        self, lineups: Sequence[Lineup], rows: Rows, work_for: Callable[[Lineup], Work]
    ) -> Iterator[tuple[Lineup, list[Any] | Lost]]:
        """Each case with all that its work yielded, in the order in which they finish.

        ``work_for`` is asked as each case sets out. While the caller holds a result, this machine
        times nothing. Raises ConnectionError if the scheduler is lost, or if no host is left for
        the remaining cases.
        """

        def order_for(lineup: Lineup) -> bytes:
            return pickle.dumps(Order.of(self._plan, lineup, rows, work_for(lineup)), protocol=5)

        waiting = {needs: deque(same) for needs, same in grouped(lineups, Needs.of).items()}
        strayed: Counter[str] = Counter()
        while any(waiting.values()) or any(flight.lineup for flight in self._flying.values()):
            seats = self._roll_call()
            self._deal(waiting, seats, order_for)
            if not (landed := self._wait(working=bool(seats and self._flying))):
                continue
            lineup, answer = landed
            if answer is None:  # Its worker died, and Dask's next choice did not suit it.
                strayed[lineup.case.name] += 1
                if strayed[lineup.case.name] <= RETRIES:
                    waiting[Needs.of(lineup)].appendleft(lineup)
                    continue
            with turn():
                yield lineup, _opened(answer)

    def close(self) -> None:
        with suppress(ConnectionError), _reaching_scheduler():
            if self._client.status == "running":
                self._client.cancel([*self._flying, self._brief])
                self._client.run(relay.dismiss, self._run, on_error="ignore")

    def _roll_call(self) -> dict[str, str]:
        """The hosts that are up. New ones are sent a survey."""
        with _reaching_scheduler():
            seats = self._roster.seats()
        busy = {flight.host for flight in self._flying.values()}
        for host in seats.keys() - self.profiles.keys() - busy:
            self._submit(_Flight(host), self._survey, seats[host], [host])
        return seats

    def _deal(
        self,
        waiting: dict[Needs, deque[Lineup]],
        seats: dict[str, str],
        order_for: Callable[[Lineup], bytes],
    ) -> None:
        busy = {flight.host for flight in self._flying.values()}
        if not (idle := [host for host in seats if host not in busy]):
            return
        best = {needs: needs.best_hosts(self.profiles) for needs in waiting if waiting[needs]}
        for host in idle:
            if choices := [needs for needs in best if waiting[needs] and host in best[needs]]:
                needs = min(choices, key=lambda each: len(best[each]))  # What few others can run.
                lineup = waiting[needs].popleft()
                with turn():
                    self._submit(_Flight(host, lineup), order_for(lineup), seats[host], best[needs])

    def _submit(self, flight: _Flight, order: bytes, worker: str, hosts: Collection[str]) -> None:
        with _reaching_scheduler():
            future = self._client.submit(
                *(relay.carry, self._run, self._brief, order, list(hosts)),
                key=next(self._keys),
                workers=[worker],
                allow_other_workers=True,
                retries=RETRIES,
            )
        self._flying[future] = flight
        future.add_done_callback(self._landed.put)

    def _wait(self, working: bool) -> tuple[Lineup, bytes | Lost | None] | None:
        """A case that has come back within a tick, if any. A survey is filed here."""
        self._keep_patience(working)
        try:
            future = self._landed.get(timeout=_TICK)
        except Empty:
            return None
        try:
            answer = _answer(future)
        except TimeoutError:  # Its worker died holding the answer, so Dask is running it again.
            if future.done():
                self._landed.put(future)
            else:
                future.add_done_callback(self._landed.put)
            return None
        flight = self._flying.pop(future)
        future.release()
        if flight.lineup:
            return flight.lineup, answer
        if isinstance(answer, Lost):
            self._roster.refuse(
                flight.host, f"its host could not load the backends: {answer.message}"
            )
        elif answer:
            [self.profiles[flight.host]] = pickle.loads(answer)
        return None

    def _keep_patience(self, working: bool) -> None:
        patience = max(self._plan.request.timeout, LEAST_PATIENCE)
        if working:
            self._stalled = None
        elif self._stalled is None:
            self._stalled = time.monotonic()
            self._tell(f"waiting up to {patience:g} s (--timeout) for a Dask worker")
        elif time.monotonic() - self._stalled > patience:
            raise ConnectionError(f"the cluster had no worker for the cases left in {patience:g} s")


@contextmanager
def surveyed(client: Client, plan: Plan, tell: Callable[[str], None]) -> Iterator[Hosts]:
    """The cluster's hosts, whose agents end with the block. Raises BadInput."""
    with closing(Hosts(client, plan, tell)) as hosts:
        hosts.survey()
        yield hosts


def _answer(future: Future[bytes | None]) -> bytes | Lost | None:
    if future.status != "error":
        with _reaching_scheduler(), suppress(TimeoutError):
            return future.result(timeout=_TICK)
        raise TimeoutError
    error = future.exception()
    if isinstance(error, KilledWorker):  # Its own text holds the worker's address.
        return Lost(f"its Dask worker died, {error.allowed_failures + 1} times running")
    return Lost(scrub_message(f"{error}, {RETRIES + 1} times running"))


def _opened(answer: bytes | Lost | None) -> list[Any] | Lost:
    if answer is None:
        return Lost(f"its Dask worker died, {RETRIES + 1} times running")
    return answer if isinstance(answer, Lost) else list(pickle.loads(answer))


@contextmanager
def _reaching_scheduler() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # A client that has lost its scheduler fails in many ways.
        raise ConnectionError(f"lost the connection to the Dask scheduler: {error}") from error
