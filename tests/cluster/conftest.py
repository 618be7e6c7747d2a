import logging
import os
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from bakeoff.cluster.turns import this_host

LOOPBACK = "127.0.0.1"


class Cluster:
    """A scheduler on loopback, and worker processes that share no folder with the test.

    Workers with different ``host`` names stand for different machines. A plugin reads that name
    from ON_HOST, and its Dask worker's process id from the file named by WORKER_PID.
    """

    def __init__(self, folder, **options):
        distributed = pytest.importorskip("distributed")
        self.folder = folder
        self.workers = []
        self._token = secrets.token_hex(8)
        self._hosts = set()
        self._scheduler = distributed.LocalCluster(
            n_workers=0,
            host=LOOPBACK,
            scheduler_kwargs={"dashboard": False, "dashboard_address": f"{LOOPBACK}:0", **options},
            silence_logs=logging.CRITICAL,
        )
        self.address = self._scheduler.scheduler_address

    def host_name(self, host):
        self._hosts.add(f"{host}-{self._token}")
        return f"{host}-{self._token}"

    def start(self, *hosts, **variables):
        expected = len(self._scheduler.scheduler.workers) + len(hosts)
        for host in hosts:
            home = self.folder / str(len(self.workers))
            home.mkdir()
            where = {"BAKEOFF_HOST": self.host_name(host), "ON_HOST": host, "TMPDIR": str(home)}
            worker = subprocess.Popen(
                [
                    *(sys.executable, "-m", "distributed.cli.dask_worker", self.address),
                    *("--host", LOOPBACK, "--no-nanny", "--nthreads", "2", "--no-dashboard"),
                    *("--dashboard-address", f"{LOOPBACK}:0"),
                ],
                cwd=home,
                env={**os.environ, **where, "WORKER_PID": str(home / "pid"), **variables},
            )
            (home / "pid").write_text(str(worker.pid))
            self.workers.append(worker)
        wait_until(lambda: len(self._scheduler.scheduler.workers) == expected)

    def stop_scheduler(self):
        self._scheduler.close()

    def close(self):
        for worker in self.workers:
            worker.kill()
            worker.wait()
        self._scheduler.close()
        for name in self._hosts:
            with pytest.MonkeyPatch.context() as patch:
                patch.setenv("BAKEOFF_HOST", name)
                for lock in Path("/tmp").glob(f"bakeoff-{this_host()}.*"):
                    shutil.rmtree(lock)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


@pytest.fixture(name="wait_until")
def wait_until_fixture():
    return wait_until


@pytest.fixture
def cluster(tmp_path, tmp_path_factory, monkeypatch):
    """With no workers yet. The test is the client, on a host of its own. A task may lose one
    worker and still be run again."""
    made = Cluster(tmp_path_factory.mktemp("hosts"), allowed_failures=1)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BAKEOFF_HOST", made.host_name("client"))
    yield made
    made.close()
