import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import bakeoff

CASES = [f"dirichlet:rows={rows},classes=4" for rows in (10, 11, 12)]


@pytest.fixture
def stalling(plugin, tmp_path):
    """A backend that hangs, with a child, in the second trial on 11 rows while `stall` exists.

    It then writes to `stalled` the ids of its Dask worker, of itself and of the child.
    """
    (tmp_path / "stall").touch()
    return plugin(
        "stalling",
        f"""
        import os, subprocess, time
        from pathlib import Path
        folder, seeds = Path({str(tmp_path)!r}), set()

        @hookimpl
        def entropy(p, seed):
            seeds.add(seed)
            if len(p) in (11, 2000) and len(seeds) == 2 and (folder / "stall").exists():
                (folder / "stall").unlink()
                child = subprocess.Popen(["sleep", "600"], start_new_session=True)
                worker = Path(os.environ.get("WORKER_PID", os.devnull)).read_text() or os.getpid()
                (folder / "ids").write_text(f"{{worker}} {{os.getpid()}} {{child.pid}}")
                (folder / "ids").rename(folder / "stalled")
                time.sleep(600)
            return right_entropy(p)
        """,
    )


@pytest.fixture
def stalled(tmp_path, wait_until):
    def processes():
        wait_until((tmp_path / "stalled").exists)
        return [psutil.Process(int(pid)) for pid in (tmp_path / "stalled").read_text().split()]

    return processes


def gone(processes):
    return not any(each.is_running() and each.status() != "zombie" for each in processes)


def verdicts(rows):
    columns = ["case", "backend", "trial", "seed", "status", "data_hash", "code_hash", "digits"]
    return rows[columns].sort_values(columns).reset_index(drop=True).to_csv()


def test_a_killed_worker_costs_one_case_and_changes_no_verdict(
    cluster, stalling, stalled, plugin, wait_until
):
    wrong = plugin("wrong", "@hookimpl\ndef entropy(p): return right_entropy(p) / np.log(2)")
    options = {
        "tasks": ["entropy", "kl_divergence", "cross_entropy_loss"],
        "backends": ["numpy", "stalling", "wrong"],
        "plugins": [stalling, wrong],
        "trials": 2,
        "report": False,
    }
    cluster.start("a", "b")
    with ThreadPoolExecutor() as pool:
        running = pool.submit(bakeoff.run, "quick", cluster=cluster.address, **options)
        worker, *_ = stalled()
        below = worker.children(recursive=True)
        worker.kill()
        running.result()
    wait_until(lambda: gone(below))
    wait_until(lambda: not list(cluster.folder.glob("*/bakeoff-*")))
    stored = bakeoff.load()
    assert sorted(stored.status) == ["ok"] * 8 + ["wrong"]
    assert verdicts(stored) == verdicts(bakeoff.run("quick", results="local", **options))


def test_a_case_whose_retries_run_out_ends_as_rows(cluster, plugin):
    source = """
        import os, signal, time
        @hookimpl
        def entropy(p):
            if len(p) == 10:
                os.kill(int(open(os.environ["WORKER_PID"]).read()), signal.SIGKILL)
                time.sleep(600)
            return right_entropy(p)
    """
    cluster.start("a", "a", "a")
    rows = bakeoff.run(
        **{"tasks": "entropy", "data": CASES[:2], "trials": 1, "report": False},
        plugins=plugin("deadly", source),
        backends="deadly",
        cluster=cluster.address,
    )
    assert list(rows.status) == ["crashed", "ok"]
    assert list(rows.fails_run) == [True, False]
    assert "its Dask worker died, 2 times" in rows.message[0]
    assert "127.0.0.1" not in bakeoff.load().to_csv()


def test_resuming_after_the_client_dies(cluster, stalling, stalled, wait_until):
    options = {"tasks": "entropy", "data": CASES, "backends": "stalling", "trials": 3}
    options |= {"plugins": str(stalling), "report": False, "cluster": cluster.address}
    cluster.start("a")
    client = subprocess.Popen([sys.executable, "-c", f"import bakeoff; bakeoff.run(**{options})"])
    try:
        _, *backend = stalled()
    finally:
        client.kill()
        client.wait()
    wait_until(lambda: gone(backend))
    before = bakeoff.load()
    assert list(before.rows) == [10] * 3

    source = stalling.read_text()
    stalling.write_text(f"{source}\nedited = True")
    with pytest.raises(bakeoff.BadInput, match="the backend's code changed"):
        bakeoff.run(resume=True, **options)
    stalling.write_text(source)
    bakeoff.run(resume=True, **options)

    after = bakeoff.load()
    assert sorted(zip(after.rows, after.trial, strict=True)) == [
        (rows, trial) for rows in (10, 11, 12) for trial in range(3)
    ]
    assert set(after.run_id) == set(before.run_id)
    assert list(after.seconds[:3]) == list(before.seconds)


def test_a_case_that_another_machine_left_unfinished_is_run_again_whole(cluster, plugin):
    source = """
        import os
        @hookimpl
        def entropy(p):
            return right_entropy(p) + ("ON_HOST" in os.environ)
    """
    options = {"tasks": "entropy", "data": CASES[0], "backends": "fickle", "report": False}
    options["plugins"] = plugin("fickle", source)
    assert list(bakeoff.run(trials=2, **options).status) == ["ok", "ok"]
    cluster.start("a")
    bakeoff.run(trials=3, resume=True, cluster=cluster.address, **options)
    assert list(bakeoff.load().status) == ["wrong"]


def test_losing_the_scheduler_keeps_the_finished_cases(cluster, stalling, stalled, wait_until):
    options = {"tasks": "entropy", "data": CASES, "backends": "stalling", "trials": 2}
    cluster.start("a")
    with ThreadPoolExecutor() as pool:
        running = pool.submit(
            bakeoff.run, plugins=stalling, cluster=cluster.address, report=False, **options
        )
        _, *backend = stalled()
        cluster.stop_scheduler()
        with pytest.raises(ConnectionError, match="lost the connection to the Dask scheduler"):
            running.result()
    wait_until(lambda: gone(backend))
    assert list(bakeoff.load().rows) == [10, 10]
