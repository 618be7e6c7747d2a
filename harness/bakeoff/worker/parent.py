"""The warm parent: imports one plugin, describes it, and forks a worker for each cell.

It never calls a hook, since a fork after an OpenMP or parallel Numba call may hang.
"""

from __future__ import annotations

import gc
import io
import json
import os
import resource
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, NoReturn

from bakeoff.plugins.loading import LoadedPlugin, load_plugin, source_file
from bakeoff.plugins.outline import read_outline
from bakeoff.worker import family
from bakeoff.worker.cell import serve_cell
from bakeoff.worker.channel import Channel
from bakeoff.worker.description import describe
from bakeoff.worker.faults import failure_message
from bakeoff.worker.layout import page_aligned
from bakeoff.worker.redirection import require_no_working_tree

_RARELY = 99_991


def serve_parent(channel: Channel, settings: dict[str, Any]) -> NoReturn:
    try:
        family.adopt_orphans()
        _prepare_process()
        try:
            # Sent first, so that a plugin that dies at import still gets rows of its own.
            outline = read_outline(source_file(settings["target"]))
            channel.send({"kind": "outline", **asdict(outline)})
            with _collecting_rarely():
                plugin = _load(settings)
            require_no_working_tree()
            description = describe(plugin)
        except BaseException as error:
            channel.send(failure_message(error, importing=True))
        else:
            settings["spawn"] = not _fork_is_safe()
            gc.freeze()  # Or a collection in a worker would copy the whole heap, mid-timing.
            channel.send({"kind": "ready", "spawns": settings["spawn"], **description})
            _serve_forks(channel, plugin, settings)
    finally:
        os._exit(0)


def serve_spawned(settings: dict[str, Any]) -> NoReturn:
    """A worker in a new interpreter, for a plugin that cannot be forked."""
    channel = Channel.inherited(settings["channel"])
    _prepare_process()
    try:
        plugin = _load(settings)
    except BaseException as error:
        channel.send(failure_message(error, importing=True))
        os._exit(0)
    serve_cell(channel, plugin)


def _load(settings: dict[str, Any]) -> LoadedPlugin:
    with page_aligned() if settings["aligned"] else nullcontext():
        return load_plugin(settings["target"])


@contextmanager
def _collecting_rarely() -> Iterator[None]:
    """An import makes many objects and little garbage. A plugin's own setting stands."""
    usual = gc.get_threshold()
    gc.set_threshold(_RARELY)
    try:
        yield
    finally:
        if gc.get_threshold()[0] == _RARELY:
            gc.set_threshold(*usual)


def _prepare_process() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError):  # If memory runs out after all, the kernel takes us and not the host.
        Path("/proc/self/oom_score_adj").write_text("1000")
    if isinstance(sys.stdout, io.TextIOWrapper):  # So that the last words before a crash get out.
        sys.stdout.reconfigure(line_buffering=True, errors="replace")


def _fork_is_safe() -> bool:
    """Whether the import left no threads that a forked worker would wait for in vain."""
    if not family.LINUX:
        return False
    if _threads() > 1:  # OpenBLAS ends its own threads at a fork, so try one.
        pid = os.fork()
        if pid == 0:
            os._exit(0)
        os.waitpid(pid, 0)
    return _threads() == 1


def _threads() -> int:
    # The allocator that pyarrow brings keeps a thread that it knows how to restart.
    names = [path.read_text() for path in Path("/proc/self/task").glob("*/comm")]
    return sum(not name.startswith("jemalloc") for name in names)


def _serve_forks(channel: Channel, plugin: LoadedPlugin, settings: dict[str, Any]) -> None:
    living = set(family.descendants(os.getpid()))  # What the import started stays.
    while True:
        request, _ = channel.receive()
        if request["kind"] == "fork":
            descriptors = channel.receive_descriptors(2)
            sys.stdout.flush()
            pid = os.fork()
            if pid == 0:
                channel.close()
                _become_worker(plugin, settings, *descriptors)
            for descriptor in descriptors:
                os.close(descriptor)
            living.add(pid)
            channel.send({"kind": "forked", "pid": pid})
        else:
            pid = request["pid"]
            for kill in (os.kill, os.killpg):
                with suppress(ProcessLookupError, PermissionError):
                    kill(pid, signal.SIGKILL)
            code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            living.discard(pid)
            family.end_descendants(spare=living)
            channel.send({"kind": "reaped", "code": code})


def _become_worker(
    plugin: LoadedPlugin, settings: dict[str, Any], connection: int, printed: int
) -> NoReturn:
    try:
        os.setsid()
        family.adopt_orphans()
        os.dup2(printed, 1)
        os.dup2(printed, 2)
        os.close(printed)
        if settings["spawn"]:
            os.set_inheritable(connection, True)
            spawned = json.dumps({**settings, "role": "worker", "channel": connection})
            os.chdir(settings["folder"])
            os.execv(sys.executable, [sys.executable, settings["boot"], spawned])
        serve_cell(Channel.inherited(connection), plugin)
    finally:
        os._exit(1)
