"""Moving vectors to and from arrays.

Positions are flat offsets into C-ordered memory, and are not checked.
"""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from bakeoff_backends.numba.vectors.code import (
    I32,
    LANES,
    Code,
    Vector,
    emits,
    primitive,
)

# mypy: disable-error-code="no-untyped-call,untyped-decorator"


@primitive
def raw(_: Any, array: Any) -> Any:
    """A pointer to an array's memory. Indexing it skips the test for a negative index."""
    return emits(types.CPointer(array.dtype)(array), lambda code: code.data(0))


@primitive
def load(_: Any, array: Any, at: Any, lanes: Any) -> Any:
    """``array.flat[at : at + lanes]``."""
    result = Vector(array.dtype, lanes.literal_value)
    return emits(
        result(array, at, lanes), lambda code: code.builder.load(code.address(result), align=1)
    )


@primitive
def load_first(_: Any, array: Any, at: Any, count: Any, fill: Any) -> Any:
    """``array.flat[at : at + count]``, then ``fill`` up to LANES. It reads no further."""
    result = Vector(array.dtype, LANES)

    def emit(code: Code) -> Any:
        counts = code.vector(2, Vector(types.int32, LANES))
        mask = code.builder.icmp_signed("<", counts.type(list(range(LANES))), counts)
        fills = code.vector(3, result)
        return code.call("masked.load.{}.p0", code.address(result), I32(1), mask, fills)

    return emits(result(array, at, count, fill), emit)


@primitive
def store(_: Any, array: Any, at: Any, vector: Any) -> Any:
    """``array.flat[at : at + lanes] = vector``."""

    def emit(code: Code) -> None:
        code.builder.store(code.values[2], code.address(vector), align=1)

    return emits(types.void(array, at, vector), emit) if array.dtype == vector.dtype else None


@primitive
def load_strided(_: Any, array: Any, at: Any, stride: Any, lanes: Any) -> Any:
    """``array.flat[at + stride * lane]`` in each lane."""
    result = Vector(array.dtype, lanes.literal_value)

    def emit(code: Code) -> Any:
        builder, value = code.builder, code.llvm(result)(None)
        pointer = builder.gep(code.data(0), [code.values[1]])
        for lane in range(result.lanes):
            value = builder.insert_element(value, builder.load(pointer), I32(lane))
            pointer = builder.gep(pointer, [code.values[2]])
        return value

    return emits(result(array, types.intp, types.intp, lanes), emit)


@primitive
def gather_pairs(_: Any, pairs: Any, index: Any, at: Any) -> Any:
    """The two columns of ``pairs[index[at : at + LANES]]``, for float32 pairs and uint32 indices.

    One 64-bit load fetches both halves of a pair, which beats two gather instructions.
    """
    column = Vector(types.float32, LANES)

    def emit(code: Code) -> Any:
        builder, half = code.builder, LANES // 2
        source = builder.bitcast(code.data(0), ir.DoubleType().as_pointer())
        indices = builder.gep(code.data(1), [code.values[2]])
        halves = []
        for start in (0, half):
            value = ir.VectorType(ir.DoubleType(), half)(None)
            for lane in range(half):
                row = builder.load(builder.gep(indices, [I32(start + lane)]))
                pair = builder.load(builder.gep(source, [builder.zext(row, ir.IntType(64))]))
                value = builder.insert_element(value, pair, I32(lane))
            halves.append(builder.bitcast(value, code.llvm(column)))
        columns = [code.shuffle(halves[0], halves[1], range(axis, 2 * LANES, 2)) for axis in (0, 1)]
        return code.context.make_tuple(builder, code.result, columns)

    return emits(types.UniTuple(column, 2)(pairs, index, types.intp), emit)


@primitive
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Start to bring ``array.flat[at]`` into the cache. It is harmless past the array's end."""

    def emit(code: Code) -> None:
        pointer = code.builder.gep(code.data(0), [code.values[1]])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, I32, I32, I32])
        function = cgutils.get_or_insert_function(code.builder.module, kind, "llvm.prefetch.p0")
        pointer = code.builder.bitcast(pointer, cgutils.voidptr_t)
        code.builder.call(function, [pointer, I32(0), I32(3), I32(1)])

    return emits(types.void(array, types.intp), emit)
