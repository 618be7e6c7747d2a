"""Operations on vectors that have no operator."""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from bakeoff_backends.numba.vectors.code import (
    FUSED,
    Code,
    Vector,
    emits,
    first_vector,
    primitive,
)

# mypy: disable-error-code="no-untyped-call,untyped-decorator"


@primitive
def splat(_: Any, value: Any, lanes: Any) -> Any:
    """``value`` in every lane."""
    result = Vector(types.unliteral(value), lanes.literal_value)
    return emits(result(value, lanes), lambda code: code.vector(0, result))


@primitive
def lane_numbers(_: Any, lanes: Any) -> Any:
    """0, 1, 2 and so on, as int32."""
    result = Vector(types.int32, lanes.literal_value)
    return emits(result(lanes), lambda code: code.llvm(result)(list(range(result.lanes))))


@primitive
def convert(_: Any, vector: Any, dtype: Any) -> Any:
    """``vector.astype(dtype)``, from integers or floats to floats."""
    result = Vector(dtype.dtype, vector.lanes)

    def emit(code: Code) -> Any:
        if isinstance(vector.dtype, types.Integer):
            return code.builder.sitofp(code.values[0], code.llvm(result))
        wider = result.dtype.bitwidth > vector.dtype.bitwidth
        change = code.builder.fpext if wider else code.builder.fptrunc
        return change(code.values[0], code.llvm(result))

    return emits(result(vector, dtype), emit)


@primitive
def reinterpret(_: Any, vector: Any) -> Any:
    """The bits of floats as integers of the same size, or the other way round."""
    kind = "int" if isinstance(vector.dtype, types.Float) else "float"
    result = Vector(getattr(types, f"{kind}{vector.dtype.bitwidth}"), vector.lanes)
    return emits(
        result(vector), lambda code: code.builder.bitcast(code.values[0], code.llvm(result))
    )


@primitive
def is_single(_: Any, values: Any) -> Any:
    """Whether an array or a vector is float32. A constant, so a test of it costs nothing."""
    answer = cgutils.bool_t(values.dtype == types.float32)
    return emits(types.boolean(values), lambda _: answer)


@primitive
def can_compress(_: Any, array: Any) -> Any:
    """Whether one instruction compresses LANES of this array's values. A constant.

    LLVM can emulate the other cases, but its code for 64-bit lanes has crashed.
    """

    def emit(code: Code) -> Any:
        _triple, _cpu, features = code.context.codegen().magic_tuple()
        return cgutils.bool_t("+avx512f" in features.split(",") and array.dtype.bitwidth == 32)

    return emits(types.boolean(array), emit)


@primitive
def compress(_: Any, vector: Any, bits: Any) -> Any:
    """The lanes whose bits are set, closed up at the front, and anything after them."""

    def emit(code: Code) -> Any:
        mask = code.builder.trunc(code.values[1], ir.IntType(vector.lanes))
        mask = code.builder.bitcast(mask, ir.VectorType(cgutils.bool_t, vector.lanes))
        rest = code.llvm(vector)(ir.Undefined)
        return code.call("experimental.vector.compress.{}", code.values[0], mask, rest)

    return emits(vector(vector, types.int64), emit)


@primitive
def where(_: Any, mask: Any, a: Any, b: Any) -> Any:
    """``np.where``. At least one of ``a`` and ``b`` is a vector."""
    like = first_vector(a, b)
    return emits(
        like(mask, a, b),
        lambda code: code.builder.select(code.values[0], *(code.vector(i, like) for i in (1, 2))),
    )


@primitive
def maximum(_: Any, a: Any, b: Any) -> Any:
    """The larger float in each lane; ``b`` if either is NaN."""
    return emits(a(a, b), lambda code: code.larger(code.values[0], code.vector(1, a)))


@primitive
def polynomial(_: Any, x: Any, coefficients: Any) -> Any:
    """The polynomial with a tuple of coefficients, constant term first.

    Estrin's scheme pairs the terms off, so its steps do not wait for one another as Horner's do.
    """

    def emit(code: Code) -> Any:
        builder, power = code.builder, code.values[0]
        scalars = cgutils.unpack_tuple(builder, code.values[1])
        terms = [code.spread(scalar, coefficients.dtype, x) for scalar in scalars]
        while len(terms) > 1:
            for i in range(len(terms) // 2):
                product = builder.fmul(terms.pop(i + 1), power, flags=FUSED)
                terms[i] = builder.fadd(product, terms[i], flags=FUSED)
            power = builder.fmul(power, power)
        return terms[0]

    return emits(x(x, coefficients), emit)


@primitive
def total(_: Any, vector: Any) -> Any:
    """The sum of the lanes."""
    return emits(vector.dtype(vector), lambda code: code.fold(code.builder.fadd))


@primitive
def largest(_: Any, vector: Any) -> Any:
    """The largest lane."""
    return emits(vector.dtype(vector), lambda code: code.fold(code.larger))


@primitive
def bitmask(_: Any, mask: Any) -> Any:
    """A comparison's lanes as the bits of an int64, lane 0 lowest."""

    def emit(code: Code) -> Any:
        bits = code.builder.bitcast(code.values[0], ir.IntType(mask.lanes))
        return code.builder.zext(bits, ir.IntType(64))

    return emits(types.int64(mask), emit)


@primitive
def extract(_: Any, vector: Any, lane: Any) -> Any:
    """One lane."""
    return emits(
        vector.dtype(vector, lane), lambda code: code.builder.extract_element(*code.values)
    )


@primitive
def lowest_bit(_: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set."""
    return emits(bits(bits), lambda code: code.builder.cttz(code.values[0], cgutils.true_bit))


@primitive
def count_bits(_: Any, bits: Any) -> Any:
    """How many bits are set."""
    return emits(bits(bits), lambda code: code.builder.ctpop(code.values[0]))
