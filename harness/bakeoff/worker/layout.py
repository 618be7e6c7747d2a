"""Giving two processes the same layout of arrays in memory. Only glibc allows it.

Where an array starts can change a vectorised loop's speed by a tenth. Left alone, that follows from
all that the process has allocated, down to the length of its paths, and so it would favour the same
side in every pair.
"""

from __future__ import annotations

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager

from bakeoff.worker.family import libc

GLIBC = hasattr(libc, "malloc_trim")
_M_TOP_PAD, _M_MMAP_THRESHOLD = -2, -3
_USUAL = 1 << 17
_PAGE = 4096
_MOST_HOLES = 20_000


@contextmanager
def page_aligned() -> Iterator[None]:
    """Meanwhile, as for an import, each block of a page or more gets pages of its own."""
    if not GLIBC:
        yield
        return
    _fill_holes()
    libc.mallopt(_M_TOP_PAD, 0)
    libc.mallopt(_M_MMAP_THRESHOLD, _PAGE)
    libc.malloc_trim(0)
    try:
        yield
    finally:
        libc.mallopt(_M_TOP_PAD, _USUAL)
        libc.mallopt(_M_MMAP_THRESHOLD, int(os.environ.get("MALLOC_MMAP_THRESHOLD_", _USUAL)))


def level_heap(offset: int) -> None:
    """Have the next large blocks follow one another, from ``offset`` bytes into a page."""
    if GLIBC:
        allocate(2 * _PAGE + (offset - _fill_holes()) % _PAGE - 16)


def _fill_holes() -> int:
    """Use up the heap's free gaps, without touching them. Returns where the next block will be."""
    top = allocate(1 << 24)
    for size in (1 << 20, 1 << 16, 1 << 13, 1 << 11):
        for _ in range(_MOST_HOLES):
            if (address := allocate(size)) > top:
                break
    return address + size + 16  # A block takes 16 bytes more than it holds.


def allocate(size: int) -> int:
    return int(ctypes.CFUNCTYPE(ctypes.c_size_t, ctypes.c_size_t)(("malloc", libc))(size))
