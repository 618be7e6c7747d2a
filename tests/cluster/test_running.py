import json
import socket
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import psutil
import pytest

import bakeoff

CASES = [f"dirichlet:rows={rows},classes=4" for rows in (10, 11, 12, 13)]

OWN_TASK = """
from pathlib import Path
import numpy as np
from bakeoff import Backend, Problem, Task, Verdict, hookimpl

backend = Backend("summer")

def _total(X): ...
_total.__name__ = "total"

def judge(problem):
    true = problem.arguments["X"].sum()
    return lambda output: Verdict({"sum": float(output)}, [] if output == true else ["not the sum"])

@hookimpl
def bakeoff_tasks():
    return Task(_total, lambda data, *_: Problem({"X": data.arrays["X"]}), judge)

@hookimpl
def total(X):
    from tools.adding import add  # Never imported on the client.
    assert not __file__.startswith(CLIENT), "the host read the client's file"
    return add(X) * int(Path(__file__).with_name("factor.txt").read_text())
"""


def run(cluster, **options):
    options = {"tasks": "entropy", "data": CASES, "trials": 2, "report": False, **options}
    return bakeoff.run(cluster=cluster.address, **options)


def test_a_loose_plugin_its_task_its_helpers_and_the_data_reach_a_host(cluster, tmp_path, cli):
    (tmp_path / "summer.py").write_text(f"CLIENT = {str(tmp_path)!r}\n{OWN_TASK}")
    (tmp_path / "factor.txt").write_text("1")
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools/__init__.py").touch()
    (tmp_path / "tools/adding.py").write_text("def add(X): return X.sum()")
    np.save(tmp_path / "mine.npy", np.arange(12.0).reshape(6, 2))
    cluster.start("a")

    def cell():
        options = ["--plugin", "summer.py", "--task", "total", "--data", "mine.npy", "--trials", 1]
        done = cli("run", *options, "--cluster", cluster.address, "--json", "--no-report")
        [only] = json.loads(done.stdout)["cells"]
        return done.returncode, only["status"], only["metrics"]

    assert cell() == (0, "ok", {"sum": 66})
    (tmp_path / "tools/adding.py").write_text("def add(X): return X.max()")
    assert cell() == (1, "wrong", {"sum": 11}), "the same worker must see the edit"
    assert not psutil.Process(cluster.workers[0].pid).children()
    assert not list(cluster.folder.glob("*/bakeoff-*"))


def test_cases_go_where_their_gpu_backend_is_available_and_stay_on_one_host(
    cluster, plugin, tmp_path
):
    logged = f"""
        import os
        def logged(p):
            with open({str(tmp_path / "log")!r}, "a") as log:
                print(len(p), os.environ["ON_HOST"], file=log)
            return right_entropy(p)
        @hookimpl
        def entropy(p):
            return logged(p)
    """
    gpu = """
        backend = Backend("gpu", gpu=True)
        import cuda_stand_in
    """
    both = """
        @hookimpl
        def cross_entropy(p, q):
            raise ValueError(os.environ["BAKEOFF_HOST"] + " " + os.uname().nodename)
    """
    plugins = [plugin("cpu", logged + both), plugin("gpu", gpu + logged)]
    driver = cluster.folder / "driver"
    driver.mkdir()
    (driver / "cuda_stand_in.py").touch()
    cluster.start("plain")
    cluster.start("cuda", PYTHONPATH=str(driver))

    rows = run(
        cluster, tasks=["entropy", "cross_entropy"], plugins=plugins, backends=["cpu", "gpu"]
    )

    entropy, failed = rows[rows.task == "entropy"], rows[rows.task == "cross_entropy"]
    assert list(entropy.status) == ["ok"] * 16
    assert set((tmp_path / "log").read_text().splitlines()) == {f"{n} cuda" for n in range(10, 14)}
    assert all("numpy" in versions for versions in entropy[entropy.backend == "gpu"].versions)
    assert list(failed.status) == ["error"] * 4
    stored = bakeoff.load().to_csv()
    for private in (cluster.address, cluster.host_name("plain"), cluster.host_name("cuda")):
        assert private not in stored
    assert str(cluster.folder) not in stored


def test_a_host_does_one_thing_at_a_time_with_two_workers_and_two_clients(
    cluster, plugin, tmp_path, cli
):
    source = f"""
        import os, time
        @hookimpl
        def entropy(p):
            started = time.monotonic()
            time.sleep(0.02)
            with open({str(tmp_path / "log")!r}, "a") as log:
                print(started, time.monotonic(), len(p), file=log)
            return right_entropy(p)
    """
    options = ["--plugin", plugin("slow", source), "--backend", "slow", "--task", "entropy"]
    options += ["--cluster", cluster.address, "--trials", 2, "--no-report"]
    cluster.start("a", "a")

    def client(cases):
        return cli("run", *options, *(word for case in cases for word in ("--data", case)))

    with ThreadPoolExecutor() as pool:
        assert [done.returncode for done in pool.map(client, [CASES[:2], CASES[2:]])] == [0, 0]
    calls = sorted(map(tuple, np.loadtxt(tmp_path / "log")))
    assert all(first[1] <= second[0] for first, second in pairwise(calls))
    assert sum(first[2] != second[2] for first, second in pairwise(calls)) == 3


def test_local_listens_on_loopback_alone(plugin, tmp_path, cli):
    pytest.importorskip("distributed")
    source = f"""
        import psutil
        @hookimpl
        def probe():
            client = next(p for p in psutil.Process().parents() if "local" in p.cmdline())
            with open({str(tmp_path / "log")!r}, "a") as log:
                for each in client.net_connections():
                    print(each.laddr.ip, file=log)
        @hookimpl
        def entropy(p):
            return right_entropy(p)
    """
    options = ["--plugin", plugin("mine", source), "--backend", "mine", "--task", "entropy"]
    done = cli("run", *options, "--trials", 1, "--cluster", "local", "--no-report")
    assert done.returncode == 0, done.stderr
    assert set((tmp_path / "log").read_text().split()) == {"127.0.0.1"}
    assert "distributed" not in done.stderr


@pytest.mark.parametrize("listens", [False, True])
def test_an_unreachable_scheduler_is_bad_input(listens, tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("bakeoff.cluster.connection.CONNECT_SECONDS", 0.3)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if listens:
            ours.listen()
        address = "tcp://{}:{}".format(*ours.getsockname())
        with pytest.raises(
            bakeoff.BadInput, match=f"no Dask scheduler could be reached at {address}"
        ):
            bakeoff.run(cluster=address, results=tmp_path / "results")
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize(("address", "message"), [("", "is empty"), ("lcoal", "or `local`")])
def test_a_bad_address_is_bad_input(address, message):
    pytest.importorskip("distributed")
    with pytest.raises(bakeoff.BadInput, match=message):
        bakeoff.run(cluster=address)


def test_a_client_that_failed_is_not_left_for_the_garbage_collector_to_close():
    distributed = pytest.importorskip("distributed")
    with pytest.raises(bakeoff.BadInput) as raised:
        bakeoff.run(cluster="lcoal")
    frames = [frame for frame, _ in traceback.walk_tb(raised.value.__context__.__traceback__)]
    held = (value for frame in frames for value in frame.f_locals.values())
    assert {each.status for each in held if isinstance(each, distributed.Client)} == {"closed"}


def test_without_the_extra_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(bakeoff.BadInput, match=r"pip install '\.\[cluster\]'"):
        bakeoff.run(cluster="local")


def test_a_cluster_with_no_worker_is_refused_at_the_timeout(cluster, monkeypatch, tmp_path):
    monkeypatch.setattr("bakeoff.cluster.hosts.LEAST_PATIENCE", 0)
    with pytest.raises(bakeoff.BadInput, match="no worker"):
        run(cluster, backends="numpy", timeout=0.5)
    assert not (tmp_path / "results").exists()


def test_a_worker_with_another_bakeoff_is_refused(cluster):
    record = cluster.folder / "old" / "bakeoff-0.0.1.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text("Name: bakeoff\nVersion: 0.0.1\n")
    cluster.start("a", PYTHONPATH=str(record.parent))
    with pytest.raises(bakeoff.BadInput, match=r"it has bakeoff 0\.0\.1"):
        run(cluster, backends="numpy")
