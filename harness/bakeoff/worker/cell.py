"""A worker: answers the host's requests for one cell until it is killed."""

from __future__ import annotations

import os
from dataclasses import replace
from functools import partial
from time import perf_counter
from typing import Any, NoReturn

from bakeoff.output import Output, pack, to_output
from bakeoff.plugins.loading import LoadedPlugin
from bakeoff.worker import audit, layout, timer, turns
from bakeoff.worker.channel import Channel, Message
from bakeoff.worker.demand import Demand
from bakeoff.worker.faults import Misconduct, failure_message
from bakeoff.worker.hook import Call, Hook
from bakeoff.worker.inputs import Arrays, Inputs
from bakeoff.worker.redirection import require_no_working_tree

Reply = tuple[Message, bytes]

_BEAT_EVERY = 0.05
_OUTPUT_ALLOWANCE = 1 << 28


def serve_cell(channel: Channel, plugin: LoadedPlugin) -> NoReturn:
    """Each request's ``kind`` names the method of ``Cell`` that answers it."""
    cell, pid = Cell(channel, plugin), os.getpid()
    try:
        while True:
            request, _ = channel.receive()
            kind = request.pop("kind")
            try:
                try:
                    message, payload = getattr(cell, kind)(**request)
                finally:
                    require_no_working_tree()
            except BaseException as error:
                message, payload = failure_message(error, importing=kind == "probe"), b""
            if os.getpid() != pid:  # The hook forked, and its child has come back here too.
                break
            channel.send({"kind": "done", **message}, payload)
    finally:
        os._exit(0)


class Cell:
    def __init__(self, channel: Channel, plugin: LoadedPlugin) -> None:
        self._channel = channel
        self._plugin = plugin
        self._last_beat = 0.0

    def probe(self) -> Reply:
        self._plugin.hooks["probe"]()
        return {}, b""

    def open(self, task: str, inputs: dict[str, Any], values: dict[str, Any]) -> Reply:
        """``values`` holds every argument that is not an array, except ``seed`` and ``timed``."""
        hooks = self._plugin.hooks
        self._hook = Hook(hooks[task], hooks.get("synchronize"), self._beat)
        self._inputs = Inputs(**inputs)
        self._values = values
        return {}, b""

    def cold(self, seed: int) -> Reply:
        self._cold, output = self._checked_call(seed, timer.once)
        return {"reading": vars(self._cold.reading)}, output

    def trial(self, seed: int) -> Reply:
        device = self._plugin.hooks.get("device", lambda: None)
        device()
        demand = Demand()
        self._warm, output = self._checked_call(seed, timer.steady)
        reading = self._warm.reading
        extra_threads = audit.extra_threads(reading, demand.cores(), self._values["threads"])
        return {
            "reading": vars(reading),
            "device": device(),
            "evidence": {"too_many_threads": extra_threads},
        }, output

    def level(self, offset: int) -> Reply:
        layout.level_heap(offset)
        return {}, b""

    def pin(self, cores: list[int]) -> Reply:
        turns.pin(cores)
        return {}, b""

    def turns(self, seed: int, with_memory: bool) -> Reply:
        """Like ``trial``, but the host calls for each lap, and this answers its ``rest``."""
        call, output = self._checked_call(seed, turns.Turns(self._channel, with_memory))
        return {"reading": vars(call.reading), "device": None, "evidence": {}}, output

    def audit(self, seed: int) -> Reply:
        """Follows ``cold`` and ``trial``. The payload, if any, answers inputs never seen before."""
        arrays = self._inputs.load()
        call_once = partial(self._call, seed, timer.once)
        untimed = audit.untimed_work(partial(self._call, seed), arrays, self._warm)
        cached, answer = audit.cache(call_once, self._inputs, arrays, self._cold, self._warm)
        if self._hook.takes_timed:
            cached = cached or audit.cheap_repeats(partial(self._call, seed), arrays, self._warm)
        output = b"" if answer is None else _packed(answer, arrays)
        return {"evidence": {"untimed_work": untimed, "cached": cached}}, output

    def altered(self, seed: int) -> Reply:
        """Follows ``audit``. The payload, if any, answers ``inputs.altered``."""
        arrays = self._inputs.load()
        call_once = partial(self._call, seed, timer.once)
        answer = audit.stale_answer(call_once, self._inputs, arrays, self._cold, self._warm)
        return {}, b"" if answer is None else _packed(answer, arrays)

    def _checked_call(self, seed: int, method: timer.Method) -> tuple[Call, bytes]:
        arrays = self._inputs.load()
        call = self._call(seed, method, arrays)
        self._beat()
        self._inputs.require_unchanged(arrays)
        return replace(call, result=None), _packed(to_output(call.result), arrays)

    def _call(self, seed: int, method: timer.Method, arrays: Arrays) -> Call:
        options = dict(self._values["options"])
        return self._hook.call({**self._values, **arrays, "seed": seed, "options": options}, method)

    def _beat(self) -> None:
        """Restart the host's timeout, which covers one call. Rarely, since it wakes the host."""
        if perf_counter() - self._last_beat > _BEAT_EVERY:
            self._channel.send({"kind": "beat"})
            self._last_beat = perf_counter()


def _packed(output: Output, arrays: Arrays) -> bytes:
    parts = output.values() if isinstance(output, dict) else [output]
    size = sum(part.nbytes for part in parts)
    limit = _OUTPUT_ALLOWANCE + 4 * sum(array.nbytes for array in arrays.values())
    if size > limit:
        shapes = ", ".join(str(part.shape) for part in parts)
        raise Misconduct(f"returned {size:,} bytes, shaped {shapes}; the limit is {limit:,}")
    return pack(output)
