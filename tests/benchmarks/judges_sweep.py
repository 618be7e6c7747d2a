"""No false alarms: honest libraries on seeded cases of varied shape, dtype, data and settings.

    python tests/benchmarks/judges_sweep.py [--cases N] [--first N] [--task T] [--backend B]

Prints each refusal and a table of how much of its margin each judge used. Exits with 1 if any
honest answer was refused. Libraries that are not installed are left out.
"""

import argparse
import inspect
import sys
from collections import defaultdict
from importlib import import_module

import numpy as np
from threadpoolctl import threadpool_limits

from bakeoff import Unsupported
from bakeoff.data import shipped as shipped_data
from bakeoff.data.loading import load_data
from bakeoff.output import to_output
from bakeoff.parameter import with_defaults
from bakeoff.tasks import shipped
from bakeoff.tasks.entropy import exact

TASKS = {task.name: task for task in shipped.bakeoff_tasks()}
SOURCES = {each.name: each for each in [*shipped_data.bakeoff_data(), *shipped.bakeoff_data()]}
ORDER = [*TASKS, "build_tree", "tsne", "tsne", "tsne"]
REAL = ("iris", "wine", "breast-cancer", "digits")
# scikit-learn's log_loss clamps, which is a true fault: see docs/findings.md.
ENTROPY_LIBRARIES = ("numpy", "scipy", "torch", "numba")


class Draw:
    def __init__(self, number):
        self.random = np.random.default_rng(number)

    def one(self, *choices):
        return choices[self.random.integers(len(choices))]

    def size(self, low, high):
        return round(np.exp(self.random.uniform(np.log(low), np.log(high))))

    def dtype(self):
        return f"dtype={self.one('float32', 'float64')}"


def entropy_case(draw, task):
    classes = draw.size(2, 20_000)
    rows = f"rows={draw.size(1, 400_000 // classes)},{draw.dtype()}"
    if task == "cross_entropy_loss":
        data = draw.one(
            f"logits:{rows},classes={classes},scale={draw.one(0.01, 1, 3, 30, 1e4)}",
            f"hard:kind=masked,{rows},columns={classes},shift={draw.one(0, -1e3, 1e5)}",
        )
    else:
        data = draw.one(
            f"dirichlet:{rows},classes={classes},alpha={draw.one(0.3, 1, 100)}",
            f"hard:kind={draw.one('even', 'peaked', 'close')},{rows},columns={classes}",
        )
    return data, {}, ENTROPY_LIBRARIES


def table(draw, rows, hard_kinds):
    features, classes = draw.size(1, 50), min(rows, draw.size(2, 12))
    shape = f"rows={rows},{draw.dtype()}"
    return draw.one(
        f"uniform:{shape},features={features},classes={classes}",
        f"blobs:{shape},features={features},classes={classes},spread={draw.one(0.3, 1, 5)}",
        f"hard:kind={draw.one(*hard_kinds)},{shape},columns={features}",
        draw.one(*REAL),
    )


def tree_case(draw):
    data = table(draw, draw.size(5, 5000), ("repeats", "binary", "outlier", "clusters"))
    limits = {"max_depth": draw.one(None, None, 1, 3, 8), "min_samples_leaf": draw.one(1, 1, 2, 10)}
    # YDF makes no split that gains nothing, another true fault, and repeated values call for them.
    ydf = () if "repeats" in data or "binary" in data else ("ydf",)
    return data, limits, ("numpy", "sklearn", "numba", *ydf)


def tsne_case(draw):
    rows = draw.size(16, 600)
    data = table(draw, rows, ("repeats", "binary", "outlier", "alternating"))
    rows = min(rows, 150) if data in REAL[:2] else min(rows, 569)
    params = {
        "sample": rows,
        "perplexity": min(draw.one(3, 5, 10, 30, 30, 30, 50), (rows - 1) // 3),
        "iterations": draw.one(500, 500, 1000, 1000, 1000, draw.one(100, 260, 300, 400)),
        "init": draw.one("pca", "random"),
        "dimensions": draw.one(2, 2, 2, 3),
        "standardize": draw.one(False, True),
        "learning_rate": draw.one(*["auto"] * 7, draw.one(10, 200, 1000)),
        "exaggeration": draw.one(*[12] * 7, draw.one(1, 4, 32)),
    }
    slower = draw.one(*["sklearn", "opentsne", "numpy", "torch", "h2pack"] * 3, "fitsne")
    return data, params, ("numba", slower)


def case(number):
    draw, task = Draw(number), ORDER[number % len(ORDER)]
    if task == "tsne":
        return task, *tsne_case(draw)
    return task, *(tree_case(draw) if task == "build_tree" else entropy_case(draw, task))


def answer(library, task, arguments, seed):
    """None if the library is missing or declines."""
    try:
        plugin = import_module(f"bakeoff_backends.{library}")
        hook = getattr(plugin, task)
        common = {"seed": seed, "threads": 1, "options": plugin.backend.options}
        given = {**arguments, **common, "timed": lambda function, *args: function(*args)}
        with threadpool_limits(1):
            return to_output(hook(*(given[name] for name in inspect.signature(hook).parameters)))
    except (ModuleNotFoundError, Unsupported):
        return None


def margin_used(task, problem, output, verdict):
    if task == "tsne":
        return 0.0 if verdict.notes else verdict.metrics.get("kl_fall", 0.0)
    if task == "build_tree":
        return verdict.metrics.get("regret", 0.0)
    truth = getattr(exact, task)(**problem.arguments)
    finite = np.isfinite(truth.value)
    return np.max(np.abs(output[finite] - truth.value[finite]) / truth.tolerance[finite], initial=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=300)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--task", action="append")
    parser.add_argument("--backend", action="append")
    given = parser.parse_args()
    used, refused = defaultdict(list), 0
    for number in range(given.first, given.first + given.cases):
        name, data, params, libraries = case(number)
        if given.task and name not in given.task:
            continue
        task, dataset = TASKS[name], load_data(data, seed=number, sources=SOURCES)
        problem = task.prepare(dataset, with_defaults(task.parameters, params), number)
        judge = task.judge(problem)
        for library in libraries:
            if given.backend and library not in given.backend:
                continue
            if (output := answer(library, name, problem.arguments, number)) is None:
                continue
            verdict = judge(output)
            used[name].append(margin_used(name, problem, output, verdict))
            if not verdict.ok:
                refused += 1
                print(f"case {number}: {library}, {name}, {data}, {params}: {verdict.reasons}")
                sys.stdout.flush()

    units = {"tsne": "nats of kl_fall", "build_tree": "bits of regret"}
    print("| task | answers | the worst |\n|---|---|---|")
    for name, values in used.items():
        print(
            f"| {name} | {len(values)} | {max(values):.2g} {units.get(name, 'of the tolerance')} |"
        )
    print(f"{refused} of {sum(map(len, used.values()))} answers refused")
    return bool(refused or not used)


if __name__ == "__main__":
    sys.exit(main())
