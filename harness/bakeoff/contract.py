"""The names a backend is written with.

Workers import this in other people's environments, so it needs nothing but pluggy.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

import pluggy

if TYPE_CHECKING:
    from numpy.typing import NDArray

PROJECT = "bakeoff"
hookimpl = pluggy.HookimplMarker(PROJECT)

T = TypeVar("T")


@dataclass(frozen=True)
class Backend:
    """What a plugin says about itself, in a module-level variable called ``backend``.

    ``requires`` names the distributions it needs; their versions are stored with each trial.
    ``ignores`` names the arguments it cannot honour, such as ``init`` or ``seed``.
    ``options`` gives the default of each setting of its own that a suite may sweep.
    ``gpu`` says that it computes on a CUDA device.
    """

    name: str
    requires: Sequence[str] = ()
    ignores: Sequence[str] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    gpu: bool = False


class Tree(NamedTuple):
    """A decision tree as five arrays with one entry a node.

    Node 0 is the root. A row goes left when ``X[row, feature] <= threshold``.
    A leaf has ``left == right == -1`` and predicts ``label``.
    """

    feature: NDArray[Any]
    threshold: NDArray[Any]
    left: NDArray[Any]
    right: NDArray[Any]
    label: NDArray[Any]


class Timed(Protocol):
    """The ``timed`` argument of a hook."""

    def __call__(
        self,
        function: Callable[..., T],
        /,
        *args: Any,
        setup: Callable[[], tuple[Any, ...]] | None = None,
        **kwargs: Any,
    ) -> T:
        """Time ``function(*args, **kwargs)``, perhaps many times, and return its last result.

        ``setup`` runs untimed before each call and returns that call's positional arguments.
        """


class Unavailable(Exception):
    """Raised at import or in ``probe()``: the backend cannot run on this machine."""


class Unsupported(Exception):
    """Raised in a task's hook: the backend declines this case."""
