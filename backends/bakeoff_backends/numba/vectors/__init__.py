"""Fixed-width vectors for compiled code, with NumPy's operators.

These are LLVM's portable vectors, which it maps onto the registers that the CPU has: one
AVX-512 register holds 16 float32 lanes, as do two of AVX2's or four of NEON's.
A scalar operand takes the type of the vector beside it.
"""

from bakeoff_backends.numba.vectors.code import LANES
from bakeoff_backends.numba.vectors.lanes import (
    bitmask,
    can_compress,
    compress,
    convert,
    count_bits,
    extract,
    is_single,
    lane_numbers,
    largest,
    lowest_bit,
    maximum,
    polynomial,
    reinterpret,
    splat,
    total,
    where,
)
from bakeoff_backends.numba.vectors.memory import (
    gather_pairs,
    load,
    load_first,
    load_strided,
    prefetch,
    raw,
    store,
)

__all__ = [
    "LANES",
    "bitmask",
    "can_compress",
    "compress",
    "convert",
    "count_bits",
    "extract",
    "gather_pairs",
    "is_single",
    "lane_numbers",
    "largest",
    "load",
    "load_first",
    "load_strided",
    "lowest_bit",
    "maximum",
    "polynomial",
    "prefetch",
    "raw",
    "reinterpret",
    "splat",
    "store",
    "total",
    "where",
]
