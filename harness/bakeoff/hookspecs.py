"""The hooks. Their docstrings are the plugin reference.

A task's hook takes any subset of its arguments, by name, and may also take those in
``COMMON_ARGUMENTS``. Its arrays are private, writable copies, and must come back unchanged.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import pluggy

from bakeoff.contract import PROJECT, Tree

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from bakeoff.data.dataset import DataSource
    from bakeoff.plan.check import Check
    from bakeoff.tasks.task import Task

# mypy: disable-error-code="empty-body"

hookspec = pluggy.HookspecMarker(PROJECT)

COMMON_ARGUMENTS = ("seed", "threads", "timed", "options")
BACKEND_HOOKS = ("probe", "synchronize", "device")
EXTENSION_HOOKS = ("bakeoff_tasks", "bakeoff_data", "bakeoff_checks")


@hookspec
def entropy(p: NDArray[Any]) -> NDArray[Any]:
    """The Shannon entropy of each row, in nats, shaped (rows,).

    ``p`` is (rows, classes), float32 or float64, and each row sums to 1.
    """


@hookspec
def kl_divergence(p: NDArray[Any], q: NDArray[Any]) -> NDArray[Any]:
    """KL(p‖q) of each row, in nats, shaped (rows,); ``inf`` where p > 0 and q = 0."""


@hookspec
def cross_entropy(p: NDArray[Any], q: NDArray[Any]) -> NDArray[Any]:
    """−Σ p·log q of each row, in nats, shaped (rows,); ``inf`` where p > 0 and q = 0."""


@hookspec
def cross_entropy_loss(logits: NDArray[Any], target: NDArray[Any]) -> float:
    """The mean over rows of −log softmax(logits)[target], in nats.

    ``logits`` is (rows, classes), and ``target`` holds one class number a row.
    """


@hookspec
def build_tree(
    X: NDArray[Any], y: NDArray[Any], max_depth: int | None, min_samples_leaf: int
) -> Tree:
    """A greedy ID3 tree for ``X`` (rows, features) and the class numbers ``y``.

    Each node takes the split with the highest information gain, even when that gain is zero,
    until it is pure, cannot be split or meets a limit. A ``max_depth`` of None is no limit.
    """


@hookspec
def tsne(
    X: NDArray[Any],
    init: NDArray[Any],
    perplexity: float,
    iterations: int,
    learning_rate: float,
    exaggeration: float,
) -> NDArray[Any]:
    """The t-SNE embedding of ``X``, started from ``init`` (rows, 2 or 3) and shaped like it.

    ``learning_rate`` is in scikit-learn's units. ``exaggeration`` holds for the first 250 of the
    ``iterations``.
    """


@hookspec
def probe() -> None:
    """Raise ``Unavailable("why")`` if the backend cannot run here. Runs in a process of its own."""


@hookspec
def synchronize() -> None:
    """Wait for the backend's device to finish. Called before the clock starts and stops."""


@hookspec
def device() -> tuple[str, int | None]:
    """The device's name, and the most bytes held on it since this hook was last called."""


@hookspec
def bakeoff_tasks() -> Iterable[Task]:
    """Add tasks. Backends implement each through a hook with the task's name."""


@hookspec
def bakeoff_data() -> Iterable[DataSource]:
    """Add data sets or generators, for ``--data`` and a suite's ``data``."""


@hookspec
def bakeoff_checks() -> Iterable[Check]:
    """Add checks. A suite's case asks for one with a key of the check's name."""
