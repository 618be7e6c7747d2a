"""How this backend's functions are compiled, and cached on disk."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

# mypy: disable-error-code="no-untyped-call"

F = TypeVar("F", bound=Callable[..., Any])

# Compiled code never allocates, so it can do without reference counts, which cost compile time.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
_INNER: dict[str, Any] = {**_OPTIONS, "no_cpython_wrapper": True}


def kernel(function: F) -> F:
    """Compile, on first use, a function that Python calls. It releases the GIL."""
    compiled: Any = numba.njit(nogil=True, **_OPTIONS)(function)
    if not numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        compiled._cache = _Cache(function)
    return cast(F, compiled)


def subroutine(function: F) -> F:
    """Compile a function that kernels call, and that is too long to copy into them."""
    return cast(F, numba.njit(**_INNER)(function))


def inline(function: F) -> F:
    """Compile a function into the kernels that call it."""
    return cast(F, numba.njit(forceinline=True, **_INNER)(function))


class _Cache(FunctionCache):
    """Numba's own cache misses an edit to a function that a kernel inlines from another file."""

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return super()._index_key(sig, codegen), _digest()


@cache
def _digest() -> str:
    """A hash of this backend's source."""
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()
