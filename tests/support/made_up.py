"""Stored rows with chosen figures, for the tests of what is concluded and shown from them."""

from dataclasses import asdict, replace
from datetime import UTC, datetime

import numpy as np

from bakeoff import Margin, Metric
from bakeoff.output import pack
from bakeoff.store.trial import FAILURES, Trial

LOSS = Metric("loss", "what the fit minimises", "lower", Margin(0.03), Margin(absolute=0.5))


def cell(backend, seconds=1.0, case="fit/toy", *, figure=None, declared=(LOSS,), **columns):
    """One cell's rows: five trials that take ``seconds``, or one for each of a list of times."""
    status = columns.setdefault("status", "ok")
    times = seconds if isinstance(seconds, list) else [seconds] * (5 if status == "ok" else 1)
    output, context = columns.pop("output", None), columns.pop("context", None)
    task = {"figure": figure, "metrics": [asdict(metric) for metric in declared]}
    shared = {
        "run_id": "20260102-030405-abcdef",
        "started": datetime(2026, 1, 2, 3, 4, 5, tzinfo=UTC),
        "machine": "Abacus, 2 cores",
        "task": case.partition("/")[0],
        "trials": len(times),
        "fails_run": status in FAILURES,
        **columns,
    }
    rows = [
        Trial(case=case, backend=backend, trial=number, seconds=time, **shared)
        for number, time in enumerate(times)
    ]
    rows[0] = replace(
        rows[0],
        extra={"task": task, **rows[0].extra},
        output=None if output is None else pack(output),
        context=context and pack({name: np.asarray(value) for name, value in context.items()}),
    )
    return rows


def sweep(backend, seconds, sizes=(10, 100, 1000, 10_000), peak=None, **columns):
    """A cell at each size. ``seconds`` and ``peak`` are functions of the rows."""
    return [
        row
        for n in sizes
        for row in cell(
            backend, seconds(n), f"fit/toy:rows={n}", rows=n, peak_bytes=peak and peak(n), **columns
        )
    ]


def tree(**arrays):
    return {name: np.array(values) for name, values in arrays.items()}


STUMP = tree(
    feature=[0, -1, -1], threshold=[2.5, 0, 0], left=[1, -1, -1], right=[2, -1, -1], label=[0, 0, 1]
)


def clusters(rows, classes=3, seed=0):
    """Points around the corners of a polygon, and their labels."""
    labels = np.arange(rows) % classes
    angles = 2 * np.pi * labels / classes
    noise = np.random.default_rng(seed).normal(0, 12 / classes, (rows, 2))
    return 40 * np.c_[np.cos(angles), np.sin(angles)] + noise, labels


def everything(word="plain"):
    """A run with each kind of block, and ``word`` wherever a user's own text can go."""
    points, labels = clusters(60)
    names = {"class_names": [word, "b", "c"], "feature_names": [word]}
    said = {"command": f"bakeoff run {word}", "extra": {"suite": word, "data_notes": [word]}}
    metric = Metric(word, word, "lower")
    rows = sweep("numpy", lambda n: 1e-6 * n, peak=lambda n: 800 * n, **said)
    rows += sweep(word, lambda n: 1e-4 + 1e-7 * n, peak=lambda n: 80 * n)
    rows += cell("broken", case="fit/toy:rows=10", status="error", message=word)
    rows += cell("absent", case="fit/toy:rows=10", status="unavailable", message="needs a GPU")
    for backend, seconds, loss in (("numpy", 2.0, 0.1), (word, 1.0, 0.2)):
        shown = {
            f"sum/{word}": ("values", np.array([0.25]), {"exact": [0.25]}),
            "split/toy": ("tree", STUMP, names),
            "embed/toy": ("embedding", points, {**names, "labels": labels}),
            "embed/words": ("embedding", points, {"row_names": [word] * 60}),
        }
        for case, (figure, output, context) in shown.items():
            stored = {"figure": figure, "output": output, "context": context}
            rows += cell(backend, seconds, case, declared=[metric], metrics={word: loss}, **stored)
    return rows
