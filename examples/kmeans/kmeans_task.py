"""k-means as a bakeoff task, with its judge, a data set and a check. It has no backend."""

import numpy as np

from bakeoff import (
    BadInput,
    Check,
    Dataset,
    DataSource,
    DoesNotFit,
    Margin,
    Metric,
    Parameter,
    Problem,
    Task,
    Verdict,
    hookimpl,
)

# Of the data's variance. A row this near to a tie between two centres may go to either.
ROUNDING = 1e-9


def kmeans(X, centres):
    """Lloyd's algorithm from `centres`, until no row moves. Returns each row's cluster number."""


def prepare(dataset, params, seed):
    """The harness picks the starting centres, so that all backends start alike."""
    if "X" not in dataset.arrays:
        raise DoesNotFit("k-means needs a table, X")
    X = np.asarray(dataset.arrays["X"], dtype=np.float64).reshape(len(dataset.arrays["X"]), -1)
    if "centres" in dataset.arrays:
        return Problem({"X": X, "centres": dataset.arrays["centres"]})
    distinct = np.unique(X, axis=0)
    if params["clusters"] > len(distinct):
        raise DoesNotFit(
            f"{len(distinct)} different rows cannot make {params['clusters']} clusters"
        )
    centres = np.random.default_rng(seed).choice(distinct, params["clusters"], replace=False)
    return Problem({"X": X, "centres": centres})


def judge(problem):
    """Many clusterings are right, so this checks a certificate and compares with no other answer.

    Lloyd's algorithm ends with each row nearest to its own cluster's mean, and never goes uphill.
    """
    X, centres = problem.arguments["X"], problem.arguments["centres"]
    slack = ROUNDING * X.var(axis=0).sum()
    at_start = squared_distances(X, centres).min(axis=1).mean()

    def verdict(labels):
        if np.shape(labels) != (len(X),) or not np.isin(labels, range(len(centres))).all():
            return Verdict(reasons=[f"expected {len(X)} cluster numbers below {len(centres)}"])
        used, members = np.unique(labels, return_inverse=True)
        means = [X[members == cluster].mean(axis=0) for cluster in range(len(used))]
        distances = squared_distances(X, means)
        own = distances[np.arange(len(X)), members]
        reasons = []
        if strays := np.count_nonzero(own > distances.min(axis=1) + slack):
            reasons.append(f"{strays} rows are nearer to another cluster's mean than to their own")
        if own.mean() > at_start + slack:
            reasons.append(f"inertia is {own.mean():.4g}, and was {at_start:.4g} at the start")
        return Verdict({"inertia": own.mean(), "clusters": len(used)}, reasons)

    return verdict


def squared_distances(X, points):
    return np.stack([((X - point) ** 2).sum(axis=1) for point in points], axis=1)


def grid(seed, rows, side):
    rng = np.random.default_rng(seed)
    cells = rng.integers(side, size=(rows, 2))
    return Dataset({"X": cells + rng.normal(scale=0.15, size=(rows, 2)), "y": cells @ [side, 1]})


def empty_clusters(allowed, cell):
    """`allowed` is what the suite wrote after the check's name."""
    empty = cell.trials[0].params["clusters"] - cell.metrics["clusters"]
    if empty > allowed:
        yield f"{empty:g} clusters are empty, and only {allowed} may be"


def validate_empty_clusters(allowed, task):
    if task.name != "kmeans" or not isinstance(allowed, int):
        raise BadInput("empty_clusters is for kmeans, and takes a whole number")


@hookimpl
def bakeoff_tasks():
    inertia = Metric(
        "inertia",
        "the mean squared distance from a row to its cluster's mean",
        better="lower",
        matters=Margin(relative=0.01),
        to_win=Margin(relative=0.05),
    )
    yield Task(
        hook=kmeans,
        prepare=prepare,
        judge=judge,
        metrics=[inertia, Metric("clusters", "how many clusters have any row")],
        parameters=[Parameter("clusters", int, 8, "how many to find", low=1, high=1000)],
        by_row=["X"],
        output_by_row=True,
        examples=["grid:rows=500,side=3", "iris"],
    )


@hookimpl
def bakeoff_data():
    parameters = [
        Parameter("rows", int, 2000, low=1, high=10_000_000),
        Parameter("side", int, 4, "blobs along each side", low=1, high=1000),
    ]
    yield DataSource("grid", grid, "round blobs on a square grid", parameters)


@hookimpl
def bakeoff_checks():
    yield Check("empty_clusters", empty_clusters, validate_empty_clusters)
