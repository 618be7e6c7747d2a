"""How far honest and wrong t-SNE runs lie from the judge's margin, and what judging costs.

    python tests/benchmarks/judges_margins.py ROWS [--data NAME] [--cache FOLDER]

Prints a Markdown table, and exits with 1 if any verdict is mistaken. Needs the extras numba and
h2pack. The embeddings take minutes at 70,000 rows, so they are kept in the cache folder.
"""

import argparse
import sys
import tempfile
import time
import tracemalloc
from importlib import import_module
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from bakeoff.data.loading import load_data
from bakeoff.parameter import with_defaults
from bakeoff.tasks.tsne import TSNE

HONEST = {
    "numba": ("numba", {}),
    "h2pack": ("h2pack", {}),
    "numba, 500 iterations": ("numba", {"iterations": 500}),
    "h2pack, 500 iterations": ("h2pack", {"iterations": 500}),
}
WRONG = {
    "stopped at 300": ("numba", {"iterations": 300}),
    "perplexity 5": ("numba", {"perplexity": 5.0}),
    "perplexity 100": ("numba", {"perplexity": 100.0}),
}


def problem_for(data, rows):
    params = with_defaults(TSNE.parameters, {"sample": rows, "pca": 50})
    return TSNE.prepare(load_data(data), params, 1234)


def embedding(problem, name, cache):
    path = cache / f"{name}.npy"
    if not path.exists():
        backend, changes = (HONEST | WRONG)[name]
        plugin = import_module(f"bakeoff_backends.{backend}")
        own = {"seed": 0, "options": plugin.backend.options} if backend == "h2pack" else {}
        cache.mkdir(parents=True, exist_ok=True)
        with threadpool_limits(1):
            np.save(path, plugin.tsne(**{**problem.arguments, **changes}, threads=1, **own))
    return np.load(path)


def spoiled(Y, init):
    """Wrong answers that need no run of their own."""
    random = np.random.default_rng(0)
    draw = random.random((len(Y), 1))
    return {
        "the start": init,
        "PCA, spread to 10": init * 1e5,
        "rows shuffled": random.permutation(Y),
        "5% left at the origin": np.where(draw < 0.05, init, Y),
        "1% left at the origin": np.where(draw < 0.01, init, Y),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int)
    parser.add_argument("--data", default="fashion-mnist:split=all")
    parser.add_argument(
        "--cache", type=Path, default=Path(tempfile.gettempdir(), "bakeoff-margins")
    )
    given = parser.parse_args()
    cache = given.cache / f"{given.data.replace(':', '-')}-{given.rows}"
    problem = problem_for(given.data, given.rows)
    runs = {name: embedding(problem, name, cache) for name in HONEST | WRONG}
    runs |= spoiled(runs["numba"], problem.arguments["init"])

    tracemalloc.start()
    started = time.process_time()
    judge = TSNE.judge(problem)
    once = time.process_time() - started
    judge(runs["numba"])
    print(f"Once a case: {once:.1f} CPU s. Peak: {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
    tracemalloc.stop()

    print("\n| run | kl | kl_fall | verdict | CPU s |\n|---|---|---|---|---|")
    mistakes = 0
    for name, Y in runs.items():
        started = time.process_time()
        verdict = judge(Y)
        seconds = time.process_time() - started
        kl, fall = verdict.metrics["kl"], verdict.metrics.get("kl_fall", np.nan)
        word = "ok" if verdict.ok else "wrong"
        print(f"| {name} | {kl:.3f} | {fall:.4f} | {word} | {seconds:.1f} |", flush=True)
        mistakes += verdict.ok != (name in HONEST)
    return bool(mistakes)


if __name__ == "__main__":
    sys.exit(main())
