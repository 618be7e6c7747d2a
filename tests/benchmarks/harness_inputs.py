"""What the benchmarks of the harness's own cost run on."""

import subprocess
import sys
import time
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from bakeoff.store.reading import read_run
from bakeoff.store.schema import to_table

BIN = Path(sys.executable).parent
TRIVIAL_CALL = "-np.sum(p * np.log(p), axis=-1)"
TRIVIAL = f"""
import numpy as np
from bakeoff import Backend, hookimpl

backend = Backend("trivial", options={{"copy": 0}})

@hookimpl
def entropy(p):
    return {TRIVIAL_CALL}
"""


def seconds(program, *words, cwd=None, code=0, **options):
    started = time.perf_counter()
    done = subprocess.run(
        [BIN / program, *map(str, words)], cwd=cwd, capture_output=True, **options
    )
    elapsed = time.perf_counter() - started
    assert done.returncode == code, (done.stdout + done.stderr).decode()[-2000:]
    return elapsed


def trivial_run(folder, cases, each=1, trials=1):
    """The words of a command that runs ``each`` trivial cells on each of ``cases`` cases."""
    (folder / "trivial.py").write_text(TRIVIAL)
    table = 'task = "entropy"\ndata = "dirichlet:rows=2,classes=2"\n'
    if each > 1:
        table += f"options.trivial.copy = {list(range(each))}\n"
    suite = folder / f"{cases}x{each}.toml"
    suite.write_text("".join(f'[[case]]\nname = "c{n}"\n{table}' for n in range(cases)))
    options = ["--plugin", folder / "trivial.py", "--backend", "trivial", "--trials", trials]
    return ["run", suite, *options, "--results", folder / "results", "--no-report"]


def stored_runs(folder, count):
    """A folder of runs as large as `quick`: one real run, copied with new commits and times."""
    seconds("bakeoff", *trivial_run(folder, cases=6, each=5, trials=5))
    [real] = (folder / "results").glob("*.parquet")
    trials, random = read_run(real), np.random.default_rng(0)
    real.unlink()
    for number in range(count):
        started = trials[0].started - timedelta(hours=count - number)
        origin = {"run_id": f"{number:06}", "started": started, "commit": f"{number:040x}"}
        noise = random.lognormal(0, 0.03, len(trials)).tolist()
        rows = [
            replace(
                t, **origin, seconds=t.seconds * n, extra={**t.extra, "own_seconds": t.seconds * n}
            )
            for t, n in zip(trials, noise, strict=True)
        ]
        pq.write_table(to_table(rows), real.with_stem(origin["run_id"]), compression="zstd")
    return folder / "results"
