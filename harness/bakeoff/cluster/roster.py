"""The cluster's hosts, what each can run, and which of them suit a case."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from importlib.metadata import version

from distributed import Client

from bakeoff.cluster import relay
from bakeoff.cluster.orders import Posting, Profile
from bakeoff.contract import PROJECT
from bakeoff.plan.plan import Lineup


@dataclass(frozen=True)
class Needs:
    """All that decides where a case may run."""

    task: str
    postings: frozenset[Posting]

    @classmethod
    def of(cls, lineup: Lineup) -> Needs:
        return cls(lineup.case.task.name, frozenset(map(Posting.of, lineup.entrants)))

    def best_hosts(self, profiles: Mapping[str, Profile]) -> set[str]:
        """Those that have the most of the case's GPU backends, and then the most of all of them."""

        def score(profile: Profile) -> tuple[int, int]:
            usable = [profile.backends[p] for p in self.postings if profile.backends[p].available]
            return sum(standing.gpu for standing in usable), len(usable)

        scores = {host: score(p) for host, p in profiles.items() if self.task in p.tasks}
        top = max(scores.values(), default=None)
        return {host for host in scores if scores[host] == top}


class Roster:
    """``refusals`` says why each worker or host that is left out cannot be used."""

    def __init__(self, client: Client, tell: Callable[[str], None]) -> None:
        self.refusals: dict[str, str] = {}
        self._client = client
        self._tell = tell
        self._hosts: dict[str, str] = {}
        self.workers: Collection[str] = ()

    def seats(self) -> dict[str, str]:
        """For each host that is up, the worker to use: its oldest, whose agent is warm."""
        self.workers = self._client.nthreads().keys()
        if new := [w for w in self.workers if w not in self._hosts and w not in self.refusals]:
            answers = self._client.run(relay.identify, workers=new, on_error="return")
            for worker, answer in answers.items():
                self._admit(worker, answer)
        seats: dict[str, str] = {}
        for worker, host in self._hosts.items():
            if worker in self.workers and host not in self.refusals:
                seats.setdefault(host, worker)
        return seats

    def refuse(self, name: str, why: str) -> None:
        if why not in self.refusals.values():
            self._tell(f"leaving out a Dask worker: {why}")
        self.refusals[name] = why

    def _admit(self, worker: str, answer: tuple[str, str] | Exception) -> None:
        if isinstance(answer, OSError):  # It has just died.
            return
        if isinstance(answer, Exception):
            self.refuse(worker, f"it cannot import bakeoff ({answer}); install it there")
        elif answer[1] != version(PROJECT):
            self.refuse(worker, f"it has bakeoff {answer[1]}, and this is {version(PROJECT)}")
        else:
            self._hosts[worker] = answer[0]
