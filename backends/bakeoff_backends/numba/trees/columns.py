"""Each feature sorted once, from its largest value down.

An entry of a sorted column is one integer with three fields: from the top, the value's rank, the
row's class and the row. Rows at a column's smallest value get no entry. No split falls among them,
and in images, counts and one-hot columns they are most of the rows.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bakeoff_backends.numba.inputs import Array, not_finite
from bakeoff_backends.numba.jit import kernel
from bakeoff_backends.numba.vectors import prefetch, raw

_FEWEST_RANK_BITS = 4
_MAGNITUDE = 2**63 - 1
_INFINITY = int(np.array(np.inf).view(np.int64))


class Fields(NamedTuple):
    """The bit at which an entry's class starts, and the one at which its rank does."""

    label: int
    rank: int


@dataclass
class Block:
    """The sorted columns of neighbouring features, the first of which is ``feature``.

    ``entries[slice(*spans[node, i])]`` is an open node's part of column i. Unless ``ranked``,
    the entries have only the last bits of their ranks, so equal ones may hide different values.
    """

    feature: int
    entries: Array
    spans: Array
    ranked: bool


def sort_columns(X: Array, first: int, last: int, y: Array, fields: Fields) -> Block:
    """Sort features ``first`` to ``last``. Raises BadInput if a value is not finite."""
    # Narrow entries halve the memory and its traffic, and are worth the ranks' top bits.
    narrow = fields.rank + _FEWEST_RANK_BITS <= 32
    entries = np.empty((last - first) * len(X), np.int32 if narrow else np.int64)
    scratch, spans = np.empty(len(X), np.int64), np.empty((1, last - first, 2), np.int32)
    end, most_ranks = 0, 1
    for span, keys in zip(spans[0], _columns(X, first, last), strict=True):
        count = _pack(keys, fields.label, scratch)
        if count < 0:
            raise not_finite(X, "X")
        packed = scratch[:count]
        packed.sort()  # Several times as fast as argsort, but blind to the keys' last bits.
        while (ranks := _rank(packed, keys, y, *fields)) < 0:
            packed[:] = keys.argsort()[:count]
        span[:] = end, end + count
        entries[end : end + count] = packed
        end, most_ranks = end + count, max(most_ranks, ranks)
    entries.resize(end, refcheck=False)
    return Block(first, entries, spans, not narrow or fields.rank + most_ranks.bit_length() <= 32)


def _columns(X: Array, first: int, last: int) -> Iterator[Array]:
    """The bits of each column as float64, which the next ones overwrite.

    Taking several at once uses more of each cache line, but may add only an eighth to the memory.
    """
    width = min(max(X.shape[1] // 16, 1), 16, last - first)
    keys = np.empty((width, len(X)), np.int64)
    for start in range(first, last, width):
        _transpose(X, start, keys[: last - start].view(np.float64))
        yield from keys[: last - start]


@kernel
def _transpose(X: Array, first: int, columns: Array) -> None:
    (width, rows), features = columns.shape, X.shape[1]
    for start in range(0, rows, 32):
        for row in range(start + 32, start + 64):  # Rows lie too far apart for the CPU to guess.
            prefetch(X, row * features + first)
            prefetch(X, row * features + first + width - 1)
        for i in range(width):
            for row in range(start, min(start + 32, rows)):
                # Adding zero turns -0.0 into 0.0, which it equals.
                raw(columns)[i * rows + row] = raw(X)[row * features + first + i] + 0.0


@kernel
def _pack(keys: Array, row_bits: int, packed: Array) -> int:
    """Turn floats' bits into keys that rise as the floats fall.

    List the keys of all but the smallest value, each with its row in place of its last bits.
    Return how many there are, or -1 if a value is not finite.
    """
    key, last, magnitude = raw(keys), -_MAGNITUDE, 0
    for row in range(len(keys)):
        bits = key[row]
        key[row] = ~(bits ^ ((bits >> 63) & _MAGNITUDE))
        last, magnitude = max(last, key[row]), max(magnitude, bits & _MAGNITUDE)
    count, top = 0, -1 << row_bits
    for row in range(len(keys)):
        value = key[row]
        raw(packed)[count] = (value & top) | row
        count += value != last
    return count if magnitude < _INFINITY else -1


@kernel
def _rank(packed: Array, keys: Array, y: Array, label_at: int, rank_at: int) -> int:
    """Turn nearly sorted rows into entries, and return the highest rank.

    An insertion sort settles the keys that differ only in their last bits. Return -1 if there are
    too many of them for that.
    """
    entry, key, rows = raw(packed), raw(keys), (1 << label_at) - 1
    moves, previous = 4 * len(packed), -_MAGNITUDE
    for i in range(len(packed)):
        row = entry[i] & rows
        if key[row] >= previous:
            previous = key[row]
            continue
        at = i
        while at and key[entry[at - 1] & rows] > key[row]:
            entry[at] = entry[at - 1]
            at -= 1
        entry[at] = row
        moves -= i - at
        if moves < 0:
            return -1
    rank, previous = 0, key[entry[0] & rows] if len(packed) else 0
    for i in range(len(packed)):
        row = entry[i] & rows
        rank += key[row] != previous
        previous = key[row]
        entry[i] = (rank << rank_at) | (raw(y)[row] << label_at) | row
    return rank
