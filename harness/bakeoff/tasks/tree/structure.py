"""Whether five arrays form a tree at all, and where such a tree sends each row."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bakeoff.contract import Tree
from bakeoff.output import Output


class NotATree(Exception):
    """The output cannot be read as a tree. The message says why."""


def read_tree(output: Output, rows: int, features: int) -> Tree:
    """The output with int64 indices and float64 thresholds, in which every walk ends at a leaf.

    A leaf's feature and threshold and a split's label are unused, so they may hold anything.
    """
    feature, threshold, left, right, label = _five_arrays(output)
    nodes = len(left)
    if nodes > 2 * rows - 1:
        raise NotATree(f"the tree has {nodes:,} nodes, but {rows:,} rows fill {2 * rows - 1:,}")
    leaf = (left == -1) & (right == -1)
    tree = Tree(
        _indices("feature", feature, ~leaf, features),
        threshold,
        _indices("left child", left, ~leaf, nodes),
        _indices("right child", right, ~leaf, nodes),
        _indices("label", label, leaf, 2**53),
    )
    undefined = np.flatnonzero(~leaf & np.isnan(threshold))
    if undefined.size:
        raise NotATree(f"node {undefined[0]} has the threshold NaN")
    _check_links(tree)
    return tree


def _five_arrays(output: Output) -> list[NDArray[np.float64]]:
    wanted = f"Tree({', '.join(Tree._fields)})"
    if not isinstance(output, dict):
        raise NotATree(f"returned one array of shape {output.shape}, not a {wanted}")
    keys = Tree._fields if "0" not in output else tuple("01234")
    if set(output) != set(keys):
        raise NotATree(f"returned the arrays {', '.join(output) or '(none)'}, not a {wanted}")
    arrays = [output[key] for key in keys]
    if len({array.shape for array in arrays}) > 1 or arrays[0].ndim != 1 or not arrays[0].size:
        shapes = ", ".join(f"{n} {a.shape}" for n, a in zip(Tree._fields, arrays, strict=True))
        raise NotATree(f"each array must have one entry a node, but their shapes are {shapes}")
    return [array.astype(np.float64) for array in arrays]


def _indices(name: str, values: NDArray[Any], used: NDArray[Any], count: int) -> NDArray[np.int64]:
    sound = (values >= 0) & (values < count) & (values == np.floor(values))
    bad = np.flatnonzero(used & ~sound)
    if bad.size:
        valid = "a class number" if name == "label" else f"a whole number from 0 to {count - 1}"
        hint = " (a leaf has left == right == -1)" if name.endswith("child") else ""
        raise NotATree(f"node {bad[0]} has the {name} {values[bad[0]]:g}, not {valid}{hint}")
    return np.where(used, values, -1).astype(np.int64)


def _check_links(tree: Tree) -> None:
    nodes = len(tree.left)
    splits = np.flatnonzero(tree.left >= 0)
    parents, children = np.tile(splits, 2), np.concatenate([tree.left[splits], tree.right[splits]])
    if (children == 0).any():
        raise NotATree(f"node {parents[children == 0][0]} leads back to the root: a cycle")
    shared = np.flatnonzero(np.bincount(children, minlength=nodes) > 1)
    if shared.size:
        first, second = parents[children == shared[0]][:2]
        raise NotATree(
            f"node {shared[0]} is a child of both node {first} and node {second}: "
            "a cycle or a shared branch"
        )
    ancestor = np.arange(nodes)
    ancestor[children] = parents
    for _ in range(nodes.bit_length()):
        ancestor = ancestor[ancestor]
    if ancestor.any():
        raise NotATree(f"node {np.flatnonzero(ancestor)[0]} cannot be reached from the root")


def step_down(tree: Tree, X: NDArray[Any], rows: NDArray[Any], at: NDArray[Any]) -> NDArray[Any]:
    """The child that each of ``rows`` goes to from the split it is ``at``, compared in float64."""
    goes_left = X[rows, tree.feature[at]] <= tree.threshold[at]
    children: NDArray[Any] = np.where(goes_left, tree.left[at], tree.right[at])
    return children


def predict(tree: Tree, X: NDArray[Any]) -> NDArray[Any]:
    at = np.zeros(len(X), np.int64)
    rows = np.arange(len(X))
    while (rows := rows[tree.left[at[rows]] >= 0]).size:
        at[rows] = step_down(tree, X, rows, at[rows])
    return tree.label[at]
