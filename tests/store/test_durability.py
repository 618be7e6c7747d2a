"""However the host ends, the finished trials can be read and no worker is left."""

import contextlib
import os
import random
import resource
import signal
import subprocess
import sys
import time
import uuid

import pandas as pd
import psutil
import pytest

import bakeoff

# It writes down each trial as it begins. All before the last one begun must have been stored.
# While the file `killing` exists, it stops at 18, so that fifty starts cannot finish 1,000 trials.
WITNESS = """
    import time
    from pathlib import Path
    begun = set()

    @hookimpl
    def entropy(p, seed):
        if seed not in begun:
            begun.add(seed)
            with Path("begun").open("a") as file:
                print(seed, file=file)
            while len(begun) > 18 and Path("killing").exists():
                time.sleep(1)
        return right_entropy(p)
"""
DATA = ["--data", "dirichlet:rows=5", "--data", "dirichlet:rows=6", "--task", "entropy"]


def command(trials):
    return ["run", *DATA, "--plugin", "w.py", "--backend", "w", "--trials", trials, "--no-report"]


class Host:
    """`bakeoff run` in the background, with a mark by which all its processes can be found."""

    def __init__(self, folder, *arguments, **options):
        self.mark = uuid.uuid4().hex
        # In a shell's background job, Ctrl-C would be ignored until the host has set its handler.
        options.setdefault("preexec_fn", lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        self.process = subprocess.Popen(
            [sys.executable, "-m", "bakeoff", *map(str, arguments)],
            cwd=folder,
            env={**os.environ, "TEST_MARK": self.mark, "TMPDIR": str(folder / "tmp")},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            **options,
        )

    def family(self):
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if process.environ().get("TEST_MARK") == self.mark:
                    found.append(process)
        return found

    def stop(self, number):
        self.process.send_signal(number)
        errors = self.process.communicate(timeout=60)[1]
        wait_for(lambda: not self.family())
        return errors


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def begun(folder):
    path = folder / "begun"
    return [int(seed) for seed in path.read_text().split()] if path.exists() else []


@pytest.fixture
def folder(tmp_path, plugin):
    plugin("w", WITNESS)
    (tmp_path / "tmp").mkdir()
    return tmp_path


def test_fifty_kills_at_random_moments_lose_nothing(folder, cli):
    chance, stored = random.Random(1), pd.DataFrame({"seed": [], "seconds": []})
    signals = [signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT]
    (folder / "killing").touch()
    for _ in range(50):
        (folder / "begun").unlink(missing_ok=True)
        host = Host(folder, *command(500), "--resume")
        if chance.random() < 0.2:  # While it starts, or seals what the last one left.
            time.sleep(chance.uniform(0, 0.8))
        else:
            wait_for(lambda: begun(folder))
            time.sleep(chance.uniform(0, 0.04))
        if chance.random() < 0.2:  # While it stores the run after a first signal.
            host.process.terminate()
            time.sleep(chance.uniform(0, 0.05))
        host.stop(chance.choice(signals))

        if (folder / "results").exists():
            before, stored = stored, bakeoff.load(folder / "results")
            kept = set(zip(stored.seed, stored.seconds, strict=True))
            assert set(zip(before.seed, before.seconds, strict=True)) <= kept
            assert not set(begun(folder)) & set(before.seed)
        assert set(begun(folder)[:-1]) <= set(stored.seed)

    assert len(stored) > 20
    (folder / "killing").unlink()
    assert cli(*command(500), "--resume").returncode == 0
    final = pd.read_parquet(folder / "results")
    assert final.groupby("case").trial.apply(sorted).tolist() == [list(range(500))] * 2
    assert [path.suffix for path in (folder / "results").iterdir()] == [".parquet"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_stopping_the_host_ends_a_hung_backend_and_its_children(folder, plugin, number):
    source = """
        import signal, subprocess, time
        from pathlib import Path

        @hookimpl
        def entropy(p):
            if len(p) == 6:
                signal.signal(signal.SIGTERM, signal.SIG_IGN)
                subprocess.Popen(["sleep", "600"], start_new_session=True)
                Path("hung").touch()
                time.sleep(600)
            return right_entropy(p)
    """
    plugin("w", source)
    host = Host(folder, *command(2))
    wait_for((folder / "hung").exists)
    assert len(host.family()) >= 5
    errors = host.stop(number)

    assert list(bakeoff.load(folder / "results").status) == ["ok", "ok"]
    assert list((folder / "tmp").iterdir()) == []
    if number != signal.SIGKILL:
        assert host.process.returncode == 128 + number
        assert "--resume" in errors and "Traceback" not in errors
        assert len(pd.read_parquet(folder / "results")) == 2


def test_a_signal_stops_the_run_though_a_library_swallows_the_exception(folder, plugin, cli):
    source = """
        import os, signal, time
        from bakeoff import Check

        def swallow(setting, task):
            try:
                os.kill(os.getpid(), signal.SIGTERM)
                time.sleep(60)
            except BaseException:
                pass

        @hookimpl
        def bakeoff_checks():
            return [Check("swallow", lambda setting, cell: [], swallow)]
    """
    plugin("careless", source)
    (folder / "s.toml").write_text('[[case]]\ntask="entropy"\ndata="dirichlet"\nswallow=1')
    done = cli("run", "s.toml", "--plugin", "careless.py", "--backend", "numpy", "--trials", 500)
    assert done.returncode == 128 + signal.SIGTERM


def test_a_write_that_fails_keeps_the_finished_trials(folder, cli):
    def limit_file_size():  # A write past it is cut short and then fails, as on a full disk.
        resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))

    done = cli(*command(20), preexec_fn=limit_file_size)
    assert done.returncode == 1
    assert "File too large" in done.stderr and "Traceback" not in done.stderr
    assert list(bakeoff.load(folder / "results").seed) == begun(folder)[:-1] != []

    assert cli(*command(20), "--resume").returncode == 0
    assert len(pd.read_parquet(folder / "results")) == 40


def test_two_runs_at_once_in_one_folder_both_survive(folder):
    hosts = [Host(folder, *command(40)) for _ in range(2)]
    for host in hosts:
        host.process.communicate(timeout=120)
    assert [host.process.returncode for host in hosts] == [0, 0]
    assert list(pd.read_parquet(folder / "results").groupby("run_id").size()) == [80, 80]


def test_a_run_that_is_still_going_can_be_read_but_not_resumed(folder, cli):
    host = Host(folder, *command(10_000))
    try:
        wait_for(lambda: len(begun(folder)) > 2)
        host.process.send_signal(signal.SIGSTOP)
        assert len(bakeoff.load(folder / "results")) >= 2
        done = cli(*command(10_000), "--resume")
    finally:
        host.stop(signal.SIGKILL)
    assert done.returncode == 2
    assert "still going" in done.stderr
