"""The process that stands in for the client on a host: ``python -m bakeoff.cluster.agent FD``."""

from __future__ import annotations

import os
import pickle
import shutil
import sys
import tempfile
import threading
import traceback
from contextlib import suppress
from pathlib import Path

from bakeoff.cluster.turns import turn, whole_host
from bakeoff.worker import family
from bakeoff.worker.channel import Channel


def main() -> None:
    family.adopt_orphans()
    folder = tempfile.tempdir = tempfile.mkdtemp(prefix="bakeoff-")
    watcher = threading.Thread(target=_watch_relay, args=(folder,))
    watcher.start()
    channel = Channel.inherited(int(sys.argv[1]))
    try:
        _serve(channel, Path(folder).resolve())
    except BaseException as error:
        traceback.print_exc()  # Into the Dask worker's log.
        from bakeoff.store.privacy import scrub_message

        with suppress(OSError):
            channel.send({"error": scrub_message(f"{type(error).__name__}: {error}")})
    watcher.join()


def _serve(channel: Channel, folder: Path) -> None:
    site = None
    while True:
        channel.receive()
        with whole_host():
            with turn():
                channel.send({})
                from bakeoff.cluster.site import Site

                if site is None:
                    site = Site(pickle.loads(channel.receive()[1]), folder)
                    channel.send({})
                steps = site.follow(pickle.loads(channel.receive()[1]))
            found = []
            while True:
                with turn():  # Between trials, a client on this machine gets its turn.
                    try:
                        found.append(next(steps))
                    except StopIteration:
                        channel.send({}, pickle.dumps(found))
                        break


def _watch_relay(folder: str) -> None:
    """The pipe closes however the Dask worker ends. The locks go last, with this process."""
    os.read(0, 1)
    family.end_descendants()
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


if __name__ == "__main__":
    main()
