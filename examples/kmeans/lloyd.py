"""Lloyd's algorithm, as in the textbook."""

import numpy as np

from bakeoff import Backend, hookimpl

backend = Backend("lloyd", requires=["numpy"])


@hookimpl
def kmeans(X, centres):
    centres, labels = centres.copy(), None
    while True:
        nearest = ((X[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
        if np.array_equal(nearest, labels):
            return labels
        labels = nearest
        for cluster in np.unique(labels):
            centres[cluster] = X[labels == cluster].mean(axis=0)
