"""Reaching a scheduler, or starting one on loopback."""

from __future__ import annotations

import logging
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, InvalidStateError, wait
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bakeoff.errors import BadInput

if TYPE_CHECKING:
    from distributed import Client, LocalCluster

CONNECT_SECONDS = 4
_LOOPBACK = "127.0.0.1"
_SETTINGS = {
    # A case's data travels in its task, so that the scheduler can send it again.
    "distributed.admin.large-graph-warning-threshold": "1 PB",
    # The rest is for `local`: nothing to browse, and no sampling beside a timed call.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
}


@contextmanager
def connected(address: str) -> Iterator[Client]:
    """``address`` is a scheduler's, a scheduler file, or "local". Raises BadInput."""
    try:
        import dask
        import distributed  # noqa: F401 - Dask can be installed without it
    except ModuleNotFoundError as error:
        raise BadInput(
            f"--cluster needs Dask ({error}). In bakeoff's checkout, run: pip install '.[cluster]'"
        ) from None
    address = address.strip()
    if not address:
        raise BadInput("--cluster is empty; give it an address such as tcp://HOST:8786, or `local`")
    with dask.config.set(_SETTINGS), ExitStack() as stack:
        if address.lower() == "local":
            target = {"address": stack.enter_context(_local_cluster()).scheduler_address}
        else:
            file = Path(address).expanduser()
            target = {"scheduler_file": str(file)} if file.is_file() else {"address": address}
        try:
            client = _client(target)
        except Exception as error:  # Dask has no error of its own for a bad address or TLS setting.
            raise BadInput(
                f"no Dask scheduler could be reached at {address}: {error.__cause__ or error}. "
                "--cluster takes an address such as tcp://HOST:8786, a scheduler file, or `local`"
            ) from None
        stack.callback(client.close)
        yield client


def _client(target: Mapping[str, Any]) -> Client:
    """Dask's own timeout ends once a connection is accepted, even by a port that never answers."""
    from distributed import Client

    outcome: Future[Client] = Future()

    def attempt() -> None:
        # In two steps, to close one that fails. Left to the garbage collector, it may be closed
        # while the next client holds a lock that closing needs, and that hangs for good.
        client = Client.__new__(Client)
        try:
            Client.__init__(client, timeout=CONNECT_SECONDS, set_as_default=False, **target)
            outcome.set_result(client)  # Raises if the wait is over.
        except Exception as error:
            with suppress(Exception):
                client.close()
            with suppress(InvalidStateError):
                outcome.set_exception(error)

    threading.Thread(target=attempt, daemon=True).start()
    if not wait([outcome], CONNECT_SECONDS + 1).done and outcome.cancel():
        raise TimeoutError("nothing there answered as a scheduler does")
    return outcome.result()


def _local_cluster() -> LocalCluster:
    """One worker, since a host times one thing at a time.

    It is a thread of this process: its agent does the measuring, and a spawned worker would run
    the caller's script a second time.
    """
    from distributed import LocalCluster, Security

    return LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        processes=False,
        memory_limit=0,
        host=_LOOPBACK,
        protocol="tls" if Security().require_encryption else "tcp",
        scheduler_kwargs={"dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"},
        silence_logs=logging.CRITICAL,
    )
