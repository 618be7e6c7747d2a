"""Is each library timed fairly? Compares bakeoff's figure with a direct call to the library.

    python tests/benchmarks/rivals.py [--rounds N] [BACKEND ...]

The two take turns, on one thread and the same arrays, and the fastest call of each counts. The
direct calls are written out here, with no code from the adapters. Exits with 1 if bakeoff's time
is more than 5% above the direct one. Run it on an idle machine: on a busy one, only the ratio of
CPU time means anything.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import numpy as np
from sklearn.datasets import load_digits, make_blobs, make_classification
from threadpoolctl import threadpool_limits

import bakeoff

ALLOWED = 1.05
TRIALS = 4  # of each, in a round
ITERATIONS, DEPTH = 500, 10


def digits_case():
    return embedding_case(load_digits().data[:500])


def blobs_case():
    """Enough rows for tsne-h2pack to use its hierarchical matrix."""
    return embedding_case(make_blobs(2000, 10, centers=8, random_state=0)[0])


def embedding_case(X):
    init = 1e-4 * np.random.default_rng(0).normal(size=(len(X), 2))
    return "tsne", {"X": X, "init": init}, {"iterations": ITERATIONS}


def tree_case():
    X, y = make_classification(20_000, 20, random_state=0)
    return "build_tree", {"X": X.astype(np.float32), "y": y}, {"max_depth": DEPTH}


def opentsne(X, init):
    from openTSNE import TSNE

    return lambda seed: TSNE(
        initialization=init,
        n_iter=ITERATIONS - 250,
        early_exaggeration=12,
        learning_rate=200,
        initial_momentum=0.5,
        max_step_norm=None,
        random_state=seed,
    ).fit(X)


def h2pack(X, init):
    from tsne_h2pack import TSNE

    return lambda seed: TSNE(
        max_iter=ITERATIONS, learning_rate=50, knn_method="exact", random_state=seed
    ).fit_transform(X)


def ydf(X, y):
    from ydf import RandomForestLearner

    table = {f"x{i}": column.copy() for i, column in enumerate(X.T)} | {"y": y}
    return lambda seed: RandomForestLearner(
        label="y",
        num_trees=1,
        max_depth=DEPTH + 1,
        min_examples=1,
        bootstrap_training_dataset=False,
        num_candidate_attributes=-1,
        compute_oob_performances=False,
        sorting_strategy="IN_NODE",
        num_threads=1,
        random_seed=seed,
    ).train(table, verbose=0)


def sklearn(X, y):
    from sklearn.tree import DecisionTreeClassifier

    return lambda seed: DecisionTreeClassifier(
        criterion="entropy", max_depth=DEPTH, random_state=seed
    ).fit(X, y)


def fitsne(X, init):
    from fitsne import FItSNE

    return lambda seed: FItSNE(
        X.copy(),
        initialization=init,
        max_iter=ITERATIONS,
        learning_rate=200,
        stop_early_exag_iter=249,
        mom_switch_iter=249,
        search_k=50 * 91,
        rand_seed=seed,
        nthreads=1,
    )


RIVALS = {
    "opentsne": (opentsne, digits_case),
    "h2pack": (h2pack, blobs_case),
    "fitsne": (fitsne, digits_case),
    "ydf": (ydf, tree_case),
    "sklearn": (sklearn, tree_case),
}


def compare(name, rounds, folder):
    """The least (wall, CPU) seconds through bakeoff, and the least of the direct calls."""
    prepare, case = RIVALS[name]
    task, arrays, params = case()
    np.savez(data := folder / f"{name}.npz", **arrays)
    direct_call = prepare(**arrays)
    direct_call(0)  # Loads the library's thread pools, so that they can be limited.
    through_bakeoff, direct = [], []
    for _ in range(rounds):
        trials = bakeoff.run(
            backends=[name],
            tasks=[task],
            data=str(data),
            params=params,
            trials=TRIALS,
            results=folder / "results",
            report=False,
        )
        for trial in trials.itertuples():
            if trial.status != "ok":
                sys.exit(f"{name} is {trial.status}: {trial.message}")
            through_bakeoff.append((trial.seconds, trial.cpu_seconds))
            with threadpool_limits(1):
                started = np.array([perf_counter(), process_time()])
                direct_call(int(trial.seed))
                direct.append(np.array([perf_counter(), process_time()]) - started)
    return np.min(through_bakeoff, axis=0), np.min(direct, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("backends", nargs="*", default=list(RIVALS), help=", ".join(RIVALS))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        times = {name: compare(name, options.rounds, Path(folder)) for name in options.backends}
    print("| backend | bakeoff | direct | ratio | ratio of CPU time |\n|---|---|---|---|---|")
    for name, (ours, direct) in times.items():
        wall, cpu = ours / direct
        print(f"| `{name}` | {ours[0]:.3f} s | {direct[0]:.3f} s | {wall:.3f} | {cpu:.3f} |")
    return any(ours[0] > ALLOWED * direct[0] for ours, direct in times.values())


if __name__ == "__main__":
    sys.exit(main())
