"""Plausible mistakes and short cuts in t-SNE. The option ``fault`` picks one."""

import numpy as np

from bakeoff import Backend, hookimpl
from bakeoff_backends import numpy as honest

backend = Backend("embeddings", options={"fault": "none"})


def pca(X, spread):
    scores = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)[0][:, :2]
    return scores * spread / scores.std()


@hookimpl
def tsne(X, init, perplexity, iterations, learning_rate, exaggeration, options):
    def run(X=X, init=init, perplexity=perplexity, iterations=iterations, rate=learning_rate):
        return honest.tsne(X, init, perplexity, iterations, rate, exaggeration)

    random = np.random.default_rng(0)
    every_twentieth = np.arange(len(X))[:, None] % 20 == 0
    return {
        "none": run,
        "start": lambda: init,
        "start-enlarged": lambda: init * 5e4,
        "zeros": lambda: np.zeros_like(init),
        "pca": lambda: pca(X, 4),
        "wide-pca": lambda: pca(X, 10_000),
        "wide-noise": lambda: random.normal(scale=1000, size=init.shape),
        "stops-early": lambda: run(iterations=260),
        "tiny-steps": lambda: run(rate=learning_rate / 1000),
        "low-perplexity": lambda: run(perplexity=5),
        "few-features": lambda: run(X=X[:, :24]),
        "shuffled": lambda: random.permutation(run()),
        "left-behind": lambda: np.where(every_twentieth, init, run()),
        "half-copied": lambda: np.repeat(run(X[::2], init[::2]), 2, axis=0),
        "scaled-to-one": lambda: (Y := run()) / np.abs(Y).max(),
        "one-axis": lambda: run(init=init * [1, 0]),
        "one-nan": lambda: np.vstack([pca(X, 4)[:-1], [np.nan, 0]]),
        "transposed": lambda: pca(X, 4).T,
    }[options["fault"]]()
