"""A plain ID3, with plausible mistakes. The option ``fault`` picks one."""

import numpy as np
from scipy.special import entr

from bakeoff import Backend, Tree, hookimpl

backend = Backend("trees", options={"fault": "none"})


def impurity(counts, fault):
    sizes = counts.sum(axis=-1)
    shares = counts / sizes[..., None]
    return sizes * (shares * (1 - shares) if fault == "gini" else entr(shares)).sum(axis=-1)


def best_split(X, y, fewest, fault):
    classes = np.eye(y.max() + 1)[y]
    least = impurity(classes.sum(axis=0), fault) - 1e-9 if fault == "no-zero-gain" else np.inf
    best = None
    for feature in range(len(y) % 2, X.shape[1], 2) if fault == "sampled" else range(X.shape[1]):
        order = X[:, feature].argsort()
        values, left = X[order, feature], classes[order].cumsum(axis=0)
        scores = impurity(left[:-1], fault) + impurity(left[-1] - left[:-1], fault)
        sizes = np.arange(1, len(y))
        scores[(values[:-1] == values[1:]) | (np.minimum(sizes, sizes[::-1]) < fewest)] = np.inf
        if scores.min() < least:
            least, best = scores.min(), (feature, values[scores.argmin()])
    return best


def grow(X, y, max_depth, fewest, fault):
    nodes, queue = [], [(np.arange(len(y)), 0)]
    for rows, depth in queue:
        counts = np.bincount(y[rows])
        label = y[rows[0]] if fault == "first-label" else counts.argmax()
        stop = counts.max() == len(rows) or depth == max_depth
        if split := None if stop else best_split(X[rows], y[rows], fewest, fault):
            nodes.append((*split, len(queue), len(queue) + 1, label))
            left = X[rows, split[0]] <= split[1]
            queue += [(rows[left], depth + 1), (rows[~left], depth + 1)]
        else:
            nodes.append((-1, 0.0, -1, -1, label))
    return Tree(*map(np.array, zip(*nodes, strict=True)))


def binned(X):
    """Each value moved up to the next of 256 quantiles."""
    edges = np.quantile(X, np.arange(1, 257) / 256, axis=0, method="higher")
    return np.column_stack([e[np.searchsorted(e, x)] for e, x in zip(edges.T, X.T, strict=True)])


@hookimpl
def build_tree(X, y, max_depth, min_samples_leaf, options):
    fault = options["fault"]
    if fault == "binned":
        X = binned(X)
    elif fault == "half-the-rows":
        X, y = X[::2], y[::2]
    elif fault == "one-level-short":
        max_depth -= 1
    elif fault == "depth-ignored":
        max_depth = None
    elif fault == "leaf-size-ignored":
        min_samples_leaf = 1
    tree = grow(X, y, max_depth, min_samples_leaf, fault)
    if fault == "cycle":
        tree.right[2] = 0
    elif fault == "children-swapped":
        tree = tree._replace(left=tree.right, right=tree.left)
    elif fault == "strict-threshold":
        tree = tree._replace(threshold=np.nextafter(tree.threshold, -np.inf))
    elif fault == "features-from-one":
        tree = tree._replace(feature=tree.feature + 1)
    return tree
