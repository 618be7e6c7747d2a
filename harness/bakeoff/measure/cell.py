"""One backend on one case: its worker, and the steps that make a judged trial."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from bakeoff.measure.failure import Failure
from bakeoff.measure.parent import Worker
from bakeoff.measure.stage import Stage
from bakeoff.measure.supervisor import Supervisor
from bakeoff.plan.entrants import Entrant
from bakeoff.store.privacy import scrub_message
from bakeoff.store.trial import Flag, Status
from bakeoff.tasks.task import Verdict
from bakeoff.worker.channel import Message


@dataclass(frozen=True)
class Outcome:
    """What one trial found. The fields are those of the stored ``Trial``."""

    status: Status
    message: str | None = None
    flags: Sequence[str] = ()
    seconds: float | None = None
    cpu_seconds: float | None = None
    first_seconds: float | None = None
    peak_bytes: int | None = None
    metrics: Mapping[str, float] = field(default_factory=dict)
    extra: Mapping[str, Any] = field(default_factory=dict)
    output: bytes | None = None


class Cell:
    """The worker starts at the first trial, and ends at ``close``."""

    def __init__(
        self, entrant: Entrant, threads: int, stage: Stage, supervisor: Supervisor
    ) -> None:
        self.entrant = entrant
        self._threads = threads
        self._stage = stage
        self._supervisor = supervisor
        self._worker: Worker | None = None
        self._first_seconds: float | None = None

    def trial(self, seed: int) -> Outcome:
        """Never raises for anything that the backend does."""
        try:
            outcome = self._warm_trial(seed) if self._worker else self._first_trial(seed)
        except Failure as failure:
            outcome = Outcome(failure.status, scrub_message(failure.message))
        return replace(outcome, first_seconds=self._first_seconds)

    def kill(self) -> None:
        if self._worker:
            self._worker.kill()

    def close(self) -> None:
        if self._worker:
            self._worker.close()
            self._worker = None

    def _open(self) -> None:
        plugin = self.entrant.plugin
        if plugin.failure:
            raise Failure(plugin.failure.status, plugin.failure.message)
        self._worker = self._supervisor.worker(replace(plugin.launch, threads=self._threads))
        self._worker.ask(self._stage.opening(self._threads, self.entrant.settings))

    def _cold_call(self, seed: int) -> Outcome:
        reply, output = self._ask("cold", seed)
        self._first_seconds = reply["reading"]["seconds"]
        return _judged(self._stage.judge(output), output)

    def _first_trial(self, seed: int) -> Outcome:
        """A cold call, a warm one with the same seed, and the audit of the warm one's time."""
        self._open()
        cold = self._cold_call(seed)
        if cold.status is not Status.OK:
            return cold

        outcome = self._warm_trial(seed)
        if outcome.status is not Status.OK:
            return outcome
        reply, unseen_output = self._ask("audit", seed)
        if unseen_output and not (verdict := self._stage.judge(unseen_output)).ok:
            wrong = _judged(verdict, unseen_output)
            return replace(wrong, message=f"with the same rows in another order, {wrong.message}")
        if self._stage.can_be_stale and (stale := self._stale(seed, outcome.output)):
            return stale
        if outcome.output != cold.output:
            reply["evidence"][Flag.NOT_REPEATABLE] = "two calls with one seed gave two outputs"
        return _flagged(outcome, reply["evidence"])

    def _stale(self, seed: int, known: bytes | None) -> Outcome | None:
        """A cache that ignores the values gives the known answer, to the byte, for other data."""
        output = self._ask("altered", seed)[1]
        if output != known or self._stage.fits_altered(output):
            return None
        message = "it gave the same answer for other data of the same shape; keep no results"
        return Outcome(Status.WRONG, message, output=output)

    def _warm_trial(self, seed: int) -> Outcome:
        return self._timed(*self._ask("trial", seed))

    def _timed(self, reply: Message, output: bytes) -> Outcome:
        outcome, reading = _judged(self._stage.judge(output), output), reply["reading"]
        device = dict(zip(("device", "device_peak_bytes"), reply["device"] or (), strict=False))
        outcome = replace(
            outcome,
            seconds=reading["seconds"],
            cpu_seconds=reading["cpu_seconds"],
            peak_bytes=reading["peak_bytes"],
            extra={**outcome.extra, **device, "own_seconds": reading["own_seconds"]},
        )
        return _flagged(outcome, reply["evidence"]) if outcome.status is Status.OK else outcome

    def _ask(self, kind: str, seed: int) -> tuple[Message, bytes]:
        assert self._worker is not None
        return self._worker.ask({"kind": kind, "seed": seed})


def _judged(verdict: Verdict, output: bytes) -> Outcome:
    return Outcome(
        Status.OK if verdict.ok else Status.WRONG,
        "; ".join(verdict.reasons) or None,
        [str(flag) for flag in verdict.flags],
        metrics=verdict.metrics,
        extra={"notes": list(verdict.notes)} if verdict.notes else {},
        output=output,
    )


def _flagged(outcome: Outcome, evidence: Mapping[str, str | None]) -> Outcome:
    found = {str(flag): text for flag, text in evidence.items() if text}
    if not found:
        return outcome
    notes = [*outcome.extra.get("notes", ()), *(f"{flag}: {text}" for flag, text in found.items())]
    return replace(outcome, flags=[*outcome.flags, *found], extra={**outcome.extra, "notes": notes})
