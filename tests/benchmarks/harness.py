"""The harness's own cost, with asv and timeit beside it: the table in docs/performance.md.

make setup EXTRAS=bench
.venv/bin/python tests/benchmarks/harness.py [ROW ...]      # on a machine with nothing else to do
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
import timeit
from contextlib import suppress
from itertools import product
from pathlib import Path
from statistics import median

import psutil
from harness_inputs import BIN, TRIVIAL_CALL, seconds, stored_runs, trivial_run

import bakeoff

# Before each trial, it writes down what timeit finds in the same process. A loop's time moves with
# the machine's speed. A wait's does not, but it cannot show what the harness does to the caches.
CLOCKED = """
import timeit
from itertools import repeat
from time import perf_counter
import numpy as np
from bakeoff import Backend, hookimpl

backend = Backend("clocked", options={"work": "loop", "seconds": 0, "pace": 1})
seeds = set()

@hookimpl
def entropy(p, options, seed, timed):
    seconds, steps = options["seconds"], round(options["seconds"] / options["pace"])
    def loop():
        for _ in repeat(None, steps):
            pass
    def wait():
        end = perf_counter() + seconds
        while perf_counter() < end:
            pass
    work, number = loop if options["work"] == "loop" else wait, max(1, round(1e-3 / seconds))
    if seed not in seeds:
        seeds.add(seed)
        laps = timeit.repeat(work, number=number, repeat=15 if seconds < 0.1 else 1)
        with open("timeit.txt", "a") as log:
            print(np.median(laps) / number, file=log)
    timed(work)
    return -np.sum(p * np.log(p), axis=-1)
"""

CORNER = """
from bakeoff import Problem, Task, Verdict, hookimpl

def corner(X): ...

@hookimpl
def bakeoff_tasks():
    def judge(problem):
        true = problem.arguments["X"][-1, -1]
        return lambda output: Verdict(reasons=[] if output == true else ["not the corner"])
    return Task(corner, lambda data, *_: Problem({"X": data.arrays["X"]}), judge)
"""


def in_turns(commands, rounds):
    """The median seconds of each function, after one round that warms the caches."""
    times = [[command() for command in commands] for _ in range(rounds + 1)]
    return [median(column) for column in zip(*times[1:], strict=True)]


def further_cell(folder):
    def ours(cases, each=1):
        words = trivial_run(folder, cases, each)
        return lambda: seconds("bakeoff", *words)

    def asv(cells):
        project = folder / f"asv{cells}"
        (project / "benchmarks").mkdir(parents=True)
        (project / "benchmarks/__init__.py").touch()
        (project / "benchmarks/trivial.py").write_text(
            "import numpy as np\np = np.full((2, 2), 0.5)\n"
            + "".join(f"def time_{n}():\n    {TRIVIAL_CALL}\n" for n in range(cells))
        )
        settings = {"version": 1, "project": "trivial", "repo": ".", "environment_type": "existing"}
        (project / "asv.conf.json").write_text(json.dumps(settings))
        where = {"cwd": project, "env": {**os.environ, "HOME": str(project)}}
        seconds("asv", "machine", "--yes", **where)
        words = ["run", "--quick", "--launch-method", "forkserver", "--python", "same"]
        return lambda: seconds("asv", *words, **where)

    one, cases, options, asv_one, asv_all = in_turns(
        [ours(1), ours(60), ours(6, 10), asv(1), asv(60)], rounds=3
    )
    for name, first, whole in [
        ("bakeoff, 60 cases", one, cases),
        ("bakeoff, 6 cases of 10 cells", one, options),
        ("asv, 60 benchmarks", asv_one, asv_all),
    ]:
        further = (whole - first) / 59 * 1e3
        print(f"{name}: {further:.1f} ms a further cell; {first:.2f} s for 1, {whole:.2f} s for 60")


def show_help(folder):
    ours, asv = in_turns([lambda n=name: seconds(n, "--help") for name in ("bakeoff", "asv")], 11)
    print(f"--help: bakeoff {ours:.3f} s, asv {asv:.3f} s")


def clock_error(folder):
    os.chdir(folder)
    Path("clocked.py").write_text(CLOCKED)

    pace = timeit.timeit(number=10**7) / 10**7
    for work, length in product(("loop", "wait"), (1e-6, 1e-3, 1)):
        Path("suite.toml").write_text(
            '[[case]]\ntask = "entropy"\ndata = "dirichlet:rows=2,classes=2"\n'
            f'options.clocked = {{ work = "{work}", seconds = {length}, pace = {pace} }}'
        )
        Path("timeit.txt").write_text("")
        trials = 41 if length < 1 else 15 if work == "loop" else 3
        rows = bakeoff.run(
            "suite.toml", plugins="clocked.py", backends="clocked", trials=trials, report=False
        )
        theirs = list(map(float, Path("timeit.txt").read_text().split()))
        error, usual = median(rows.seconds / theirs) - 1, median(theirs)
        print(f"a {work} of {usual:.4g} s by timeit: {error * usual * 1e9:+,.0f} ns, {error:+.2%}")


def watched(words, every, sample):
    """The command's seconds, and the most that ``sample(process)`` gave for each of its keys."""
    started, most = time.perf_counter(), {}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with psutil.Popen([BIN / "bakeoff", *map(str, words)], **quiet) as process:
        while process.poll() is None:
            with suppress(psutil.Error, OSError, IndexError):
                for key, value in sample(process).items():
                    most[key] = max(value, most.get(key, 0))
            time.sleep(every)
    assert process.returncode == 0
    return time.perf_counter() - started, most


def status_bytes(process, key):
    return 1024 * int(Path(f"/proc/{process.pid}/status").read_text().split(key)[1].split()[1])


def shared_input(folder):
    (folder / "corner.py").write_text(CORNER)
    words = ["run", "--plugin", folder / "corner.py", "--task", "corner", "--trials", 2]
    for name in "abcde":
        (folder / f"{name}.py").write_text(
            f"from bakeoff import Backend, hookimpl\nbackend = Backend({name!r})\n"
            "@hookimpl\ndef corner(X): return float(X[-1, -1])"
        )
        words += ["--plugin", folder / f"{name}.py"]
    words += ["--data", "uniform:rows=125000,features=1000,dtype=float64"]

    def sample(host):
        private = [status_bytes(each, "RssAnon") for each in (host, *host.children(recursive=True))]
        return {
            "written by the command": host.io_counters().write_chars,
            "private memory of the command": private[0],
            "private memory of all processes": sum(private),
        }

    elapsed, most = watched([*words, "--results", folder / "results", "--no-report"], 0.02, sample)
    print(f"1 GB, five backends: {elapsed:.0f} s")
    for key, value in most.items():
        print(f"  {key}: {value / 1e9:.2f} GB")


def many_cells(folder):
    times = []
    for cells in (1_000, 10_000):
        words = trivial_run(folder, cells // 10, each=10)
        elapsed, most = watched(words, 0.1, lambda host: {"peak": status_bytes(host, "VmHWM")})
        times.append(elapsed)
        print(f"{cells:,} cells: {elapsed:.1f} s, peak memory {most['peak'] / 1e6:.0f} MB")
    print(f"{times[1] / times[0]:.1f} times the time")


def many_runs(folder):
    results = stored_runs(folder, 1_000)
    load = seconds("python", "-c", f"import bakeoff; bakeoff.load({str(results)!r})")
    history = seconds("bakeoff", "history", "--results", results, "--reports", folder / "reports")
    print(f"1,000 runs of 150 trials: load {load:.1f} s, history with its page {history:.1f} s")


def on_a_cluster(folder):
    """Not a cost: `quick` on two workers, one of them killed mid-case, against a local run."""
    from distributed import LocalCluster

    def verdicts(*more):
        command = [BIN / "bakeoff", "run", "quick", "--json", "--no-report", *more]
        cells = json.loads(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE).stdout)
        keys = ("status", "fails_run", "flags", "misses", "winner", "tied")
        return {(c["case"], c["backend"]): {key: c[key] for key in keys} for c in cells["cells"]}

    def kill_a_worker(client):
        while bakeoff.load(folder).empty:
            time.sleep(0.5)
        while not (busy := [worker for worker, tasks in client.processing().items() if tasks]):
            time.sleep(0.1)
        os.kill(client.run(os.getpid)[busy[0]], signal.SIGKILL)
        print("killed a worker that had a case", flush=True)

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, **loopback) as cluster, cluster.get_client() as client:
        threading.Thread(target=kill_a_worker, args=[client], daemon=True).start()
        there = verdicts("--results", folder, "--cluster", cluster.scheduler_address)
    here = verdicts("--results", folder / "local")
    counts = [len(bakeoff.load(results)) for results in (folder, folder / "local")]
    print(f"{len(there)} cells and {counts[0]} rows there; {len(here)} and {counts[1]} here")
    for cell in here | there:
        if here.get(cell) != there.get(cell):
            print(f"{cell} differs: {there.get(cell)} there, {here.get(cell)} here")


COSTS = (further_cell, show_help, clock_error, shared_input, many_cells, many_runs)
ROWS = {row.__name__: row for row in (*COSTS, on_a_cluster)}

if __name__ == "__main__":
    for row in [ROWS[name] for name in sys.argv[1:] or ROWS]:
        with tempfile.TemporaryDirectory() as scratch:
            row(Path(scratch))
            os.chdir(Path(__file__).parent)
