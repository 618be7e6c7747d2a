"""The verdict on a tree: every node is checked against the definition of ID3.

Ties make many trees right, so no tree is built for comparison.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from bakeoff.contract import Tree
from bakeoff.output import Output
from bakeoff.tasks.task import Problem, Verdict
from bakeoff.tasks.tree.splits import NO_SPLIT, Array, SplitSearch, runs, starts_of
from bakeoff.tasks.tree.structure import NotATree, predict, read_tree, step_down

# In bits. Sums in float32 miss the best gain by under 1e-6, and 256 bins by over 5e-3.
GAIN_TOLERANCE = 1e-5
MOST_LOW_PRECISION_REGRET = 0.005
# A refused tree is followed only until each row has been visited this often on average, since a
# chain with one row to a leaf would take quadratic time.
VISITS_AFTER_REFUSAL = 32


@dataclass(frozen=True)
class Level:
    """The nodes at one depth that get any rows, in order, with their rows one after another."""

    depth: int
    nodes: Array
    sizes: Array
    rows: Array
    disorder: Array
    majority: Array
    predicted: Array

    def rows_of(self, index: int) -> Array:
        start = self.sizes[:index].sum()
        return self.rows[start : start + self.sizes[index]]


@dataclass
class Findings:
    """What the walk has found so far. ``faults`` keeps the first of each kind."""

    faults: dict[str, str] = field(default_factory=dict)
    low_precision: str = ""
    regret: float = 0.0
    right_rows: int = 0


class TreeJudge:
    """Judges trees for one case, remembering the nodes that it has searched."""

    def __init__(self, problem: Problem) -> None:
        self.X, self.y = (np.asarray(problem.arguments[name]) for name in ("X", "y"))
        self.max_depth: int | None = problem.arguments["max_depth"]
        self.min_samples_leaf: int = problem.arguments["min_samples_leaf"]
        self.held_out = problem.held_out
        self.labels, classes = np.unique(self.y, return_inverse=True)
        self.search = SplitSearch(self.X, classes, self.min_samples_leaf)

    @np.errstate(all="ignore")
    def __call__(self, output: Output) -> Verdict:
        rows = len(self.X)
        try:
            tree = read_tree(output, *self.X.shape)
        except NotATree as fault:
            return Verdict(reasons=[str(fault)])

        found, visits = Findings(), 0
        metrics = {"leaves": float((tree.left < 0).sum())}
        for level, below in self._walk(tree):
            self._check_level(tree, level, below, found)
            visits += len(level.rows)
            if found.faults and below is not None and visits > VISITS_AFTER_REFUSAL * rows:
                note = f"the check stopped at depth {level.depth}, as the tree was already refused"
                return Verdict(metrics, list(found.faults.values()), notes=[note])

        metrics = {"regret": found.regret, "accuracy": found.right_rows / rows, **metrics}
        metrics["depth"] = float(level.depth)
        if found.faults:
            return Verdict(metrics, list(found.faults.values()))
        if self.held_out:
            right = predict(tree, self.held_out["X_test"]) == self.held_out["y_test"]
            metrics["test_accuracy"] = float(right.mean())
        if not found.low_precision:
            return Verdict(metrics)
        cause = (
            f"{found.low_precision}, between values that float32 merges or that lie within 1e-7; "
            f"such splits cost {found.regret:.2g} bits in all"
        )
        if found.regret > MOST_LOW_PRECISION_REGRET:
            return Verdict(metrics, [f"{cause}, and {MOST_LOW_PRECISION_REGRET} is allowed"])
        return Verdict(metrics, flags=["low_precision"], notes=[cause])

    def _walk(self, tree: Tree) -> Iterator[tuple[Level, Level | None]]:
        """Each level from the root down, with the one below it."""
        rows = np.arange(len(self.X))
        level: Level | None = self._level(tree, 0, rows, np.zeros_like(rows))
        while level is not None:
            at = np.repeat(level.nodes, level.sizes)
            moving = tree.left[at] >= 0
            rows, below = level.rows[moving], None
            if rows.size:
                at = step_down(tree, self.X, rows, at[moving])
                below = self._level(tree, level.depth + 1, rows, at)
            yield level, below
            level = below

    def _level(self, tree: Tree, depth: int, rows: Array, at: Array) -> Level:
        search = self.search
        keys = at * search.classes + search.y[rows]
        order = keys.argsort()
        rows, at = rows[order], at[order]
        starts, sizes = runs(at)
        class_starts, counts = runs(keys[order])
        first_class = np.searchsorted(class_starts, starts)
        return Level(
            depth=depth,
            nodes=at[starts],
            sizes=sizes,
            rows=rows,
            disorder=search.n_log_n[sizes] - np.add.reduceat(search.n_log_n[counts], first_class),
            majority=np.maximum.reduceat(counts, first_class),
            predicted=np.add.reduceat(self.y[rows] == tree.label[at], starts, dtype=np.int64),
        )

    def _check_level(self, tree: Tree, level: Level, below: Level | None, found: Findings) -> None:
        nodes, sizes = level.nodes, level.sizes
        leaf, pure = tree.left[nodes] < 0, level.majority == sizes
        at_limit = self.max_depth is not None and level.depth >= self.max_depth
        left_size, left_disorder = _look_up(below, tree.left[nodes])
        right_size, right_disorder = _look_up(below, tree.right[nodes])
        smaller = np.minimum(left_size, right_size)
        found.right_rows += int(level.predicted[leaf].sum())

        for i in np.flatnonzero(~leaf & at_limit)[:1]:
            fault = f"node {nodes[i]} splits at depth {level.depth}, but max_depth is "
            found.faults.setdefault("depth", f"{fault}{self.max_depth}")
        for i in np.flatnonzero(~leaf & (smaller < self.min_samples_leaf))[:1]:
            found.faults.setdefault(
                "size",
                f"node {nodes[i]} sends {left_size[i]} rows left and {right_size[i]} right, "
                f"but min_samples_leaf is {self.min_samples_leaf}",
            )
        for i in np.flatnonzero(~leaf & pure)[:1]:
            fault = f"node {nodes[i]} splits although its {sizes[i]} rows are all of one class"
            found.faults.setdefault("pure", fault)
        for i in np.flatnonzero(leaf & (level.predicted < level.majority))[:1]:
            commonest = self.labels[np.bincount(self.search.y[level.rows_of(i)]).argmax()]
            found.faults.setdefault(
                "label",
                f"leaf {nodes[i]} predicts class {tree.label[nodes[i]]}, which has "
                f"{level.predicted[i]} of its {sizes[i]} rows; "
                f"class {commonest} has {level.majority[i]}",
            )

        open_nodes = ~pure & (sizes >= 2 * self.min_samples_leaf)
        if not at_limit and open_nodes.any():
            taken = np.where(leaf, level.disorder, left_disorder + right_disorder)
            self._check_gains(tree, level, open_nodes, taken, found)

    def _check_gains(
        self, tree: Tree, level: Level, open_nodes: Array, taken: Array, found: Findings
    ) -> None:
        """``taken`` is the disorder that the tree leaves at each node of the level."""
        indices, sizes = np.flatnonzero(open_nodes), level.sizes[open_nodes]
        best = self.search.best(level.rows[np.repeat(open_nodes, level.sizes)], sizes)
        lost = np.maximum(taken[indices] - best.disorder, 0) / self.search.bit
        found.regret += float(lost.sum()) / len(self.X)

        leaf = tree.left[level.nodes[indices]] < 0
        short = np.where(leaf, best.disorder < NO_SPLIT, lost > GAIN_TOLERANCE * sizes)
        starts = starts_of(level.sizes)
        for j in np.flatnonzero(short):
            if "gain" in found.faults:
                return
            i, one_bit = indices[j], self.search.bit * sizes[j]
            coarse = self.search.best_in_float32(level.rows[starts[i] : starts[i] + sizes[j]])
            if leaf[j]:
                excused = coarse.disorder[0] >= NO_SPLIT
            else:
                excused = taken[i] - coarse.disorder[0] <= GAIN_TOLERANCE * one_bit
            gains = (level.disorder[i] - np.array([taken[i], best.disorder[j]])) / one_bit
            fault = _shortfall(tree, level.nodes[i], sizes[j], gains, best.feature[j])
            if excused:
                found.low_precision = found.low_precision or fault
            else:
                found.faults["gain"] = fault


def _look_up(level: Level | None, nodes: Array) -> tuple[Array, Array]:
    """The size and disorder of each of ``nodes``: 0 for one that gets no rows."""
    if level is None:
        return np.zeros_like(nodes), np.zeros_like(nodes)
    index = np.searchsorted(level.nodes, nodes).clip(max=len(level.nodes) - 1)
    present = level.nodes[index] == nodes
    return level.sizes[index] * present, level.disorder[index] * present


def _shortfall(tree: Tree, node: int, size: int, gains: Array, feature: int) -> str:
    taken, best = np.maximum(gains, 0)
    if tree.left[node] < 0:
        return (
            f"node {node} is a leaf with {size} rows of mixed classes, "
            f"but feature {feature} splits it for {best:.2g} bits"
        )
    decimals = max(2, 1 - int(np.floor(np.log10(max(best - taken, GAIN_TOLERANCE)))))
    other = "another threshold" if feature == tree.feature[node] else f"feature {feature}"
    return (
        f"node {node} splits on feature {tree.feature[node]} for {taken:.{decimals}f} bits; "
        f"{other} gives {best:.{decimals}f}"
    )
