"""Fixed-width vectors for compiled code, with NumPy's operators.

These are LLVM's portable vectors, which it maps onto the registers that the CPU has: one
AVX-512 register holds 16 float32 lanes, as do two of AVX2's or four of NEON's.
A scalar operand takes the type of the vector beside it. Positions in arrays are flat offsets into
C-ordered memory, and are not checked.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

# mypy: disable-error-code="no-untyped-call,untyped-decorator,misc"

LANES = 16
_I32 = ir.IntType(32)


class Vector(types.Type):
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"Vector({dtype}, {lanes})")


@extending.register_model(Vector)
class _Model(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, vector.lanes))


class _Code:
    """Emits the instructions of one call."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder = context, builder
        self.types, self.values, self.result = signature.args, values, signature.return_type

    def vector(self, argument: int, like: Vector) -> Any:
        """An argument as a vector: a scalar is converted and copied to every lane."""
        kind, value = self.types[argument], self.values[argument]
        if isinstance(kind, Vector):
            return value
        value = self.context.cast(self.builder, value, kind, like.dtype)
        first = self.builder.insert_element(self.llvm(like)(None), value, _I32(0))
        return self.shuffle(first, first, [0] * like.lanes)

    def shuffle(self, a: Any, b: Any, lanes: Any) -> Any:
        return self.builder.shuffle_vector(a, b, ir.VectorType(_I32, len(lanes))(list(lanes)))

    def llvm(self, kind: Any) -> Any:
        return self.context.get_value_type(kind)

    def data(self, argument: int) -> Any:
        array = self.context.make_array(self.types[argument])
        return array(self.context, self.builder, self.values[argument]).data

    def address(self, vector: Vector) -> Any:
        """Where the first two arguments, an array and a position, point."""
        at = self.context.cast(self.builder, self.values[1], self.types[1], types.intp)
        pointer = self.builder.gep(self.data(0), [at])
        return self.builder.bitcast(pointer, self.llvm(vector).as_pointer())

    def larger(self, a: Any, b: Any) -> Any:
        return self.builder.select(self.builder.fcmp_ordered(">", a, b), a, b)

    def fold(self, combine: Callable[[Any, Any], Any]) -> Any:
        """Combine the first argument's halves until one lane is left."""
        value, lanes = self.values[0], self.types[0].lanes
        while lanes > 1:
            lanes //= 2
            halves = range(lanes), range(lanes, 2 * lanes)
            value = combine(*(self.shuffle(value, value, half) for half in halves))
        return self.builder.extract_element(value, _I32(0))


def _primitive(function: Callable[..., Any]) -> Any:
    """``function`` maps argument types to the result's type and a function that emits the code."""
    return extending.intrinsic(prefer_literal=True)(function)


def _emits(signature: Any, emit: Callable[[_Code], Any]) -> Any:
    return signature, lambda *call: emit(_Code(*call))


def _first_vector(*kinds: Any) -> Any:
    return next((kind for kind in kinds if isinstance(kind, Vector)), None)


@_primitive
def raw(_: Any, array: Any) -> Any:
    """A pointer to an array's memory. Indexing it skips the test for a negative index."""
    return _emits(types.CPointer(array.dtype)(array), lambda code: code.data(0))


@_primitive
def splat(_: Any, value: Any, lanes: Any) -> Any:
    """``value`` in every lane."""
    result = Vector(types.unliteral(value), lanes.literal_value)
    return _emits(result(value, lanes), lambda code: code.vector(0, result))


@_primitive
def lane_numbers(_: Any, lanes: Any) -> Any:
    """0, 1, 2 and so on, as int32."""
    result = Vector(types.int32, lanes.literal_value)
    return _emits(result(lanes), lambda code: code.llvm(result)(list(range(result.lanes))))


@_primitive
def load(_: Any, array: Any, at: Any, lanes: Any) -> Any:
    """``array.flat[at : at + lanes]``."""
    result = Vector(array.dtype, lanes.literal_value)
    return _emits(
        result(array, at, lanes), lambda code: code.builder.load(code.address(result), align=1)
    )


@_primitive
def load_first(_: Any, array: Any, at: Any, count: Any, fill: Any) -> Any:
    """``array.flat[at : at + count]``, then ``fill`` up to LANES. It reads no further."""
    result = Vector(array.dtype, LANES)

    def emit(code: _Code) -> Any:
        counts = code.vector(2, Vector(types.int32, LANES))
        mask = code.builder.icmp_signed("<", counts.type(list(range(LANES))), counts)
        arguments = [code.address(result), _I32(1), mask, code.vector(3, result)]
        kind = ir.FunctionType(code.llvm(result), [argument.type for argument in arguments])
        name = f"llvm.masked.load.v{LANES}f{array.dtype.bitwidth}.p0"
        function = cgutils.get_or_insert_function(code.builder.module, kind, name)
        return code.builder.call(function, arguments)

    return _emits(result(array, at, count, fill), emit)


@_primitive
def store(_: Any, array: Any, at: Any, vector: Any) -> Any:
    """``array.flat[at : at + lanes] = vector``."""

    def emit(code: _Code) -> None:
        code.builder.store(code.values[2], code.address(vector), align=1)

    return _emits(types.void(array, at, vector), emit) if array.dtype == vector.dtype else None


@_primitive
def load_strided(_: Any, array: Any, at: Any, stride: Any, lanes: Any) -> Any:
    """``array.flat[at + stride * lane]`` in each lane."""
    result = Vector(array.dtype, lanes.literal_value)

    def emit(code: _Code) -> Any:
        builder, value = code.builder, code.llvm(result)(None)
        pointer = builder.gep(code.data(0), [code.values[1]])
        for lane in range(result.lanes):
            value = builder.insert_element(value, builder.load(pointer), _I32(lane))
            pointer = builder.gep(pointer, [code.values[2]])
        return value

    return _emits(result(array, types.intp, types.intp, lanes), emit)


@_primitive
def gather_pairs(_: Any, pairs: Any, index: Any, at: Any) -> Any:
    """The two columns of ``pairs[index[at : at + LANES]]``, for float32 pairs and uint32 indices.

    One 64-bit load fetches both halves of a pair, which beats two gather instructions.
    """
    column = Vector(types.float32, LANES)

    def emit(code: _Code) -> Any:
        builder, half = code.builder, LANES // 2
        source = builder.bitcast(code.data(0), ir.DoubleType().as_pointer())
        indices = builder.gep(code.data(1), [code.values[2]])
        halves = []
        for start in (0, half):
            value = ir.VectorType(ir.DoubleType(), half)(None)
            for lane in range(half):
                row = builder.load(builder.gep(indices, [_I32(start + lane)]))
                pair = builder.load(builder.gep(source, [builder.zext(row, ir.IntType(64))]))
                value = builder.insert_element(value, pair, _I32(lane))
            halves.append(builder.bitcast(value, code.llvm(column)))
        columns = [code.shuffle(*halves, range(axis, 2 * LANES, 2)) for axis in (0, 1)]
        return code.context.make_tuple(builder, code.result, columns)

    return _emits(types.UniTuple(column, 2)(pairs, index, types.intp), emit)


@_primitive
def convert(_: Any, vector: Any, dtype: Any) -> Any:
    """``vector.astype(dtype)``, from integers or floats to floats."""
    result = Vector(dtype.dtype, vector.lanes)

    def emit(code: _Code) -> Any:
        if isinstance(vector.dtype, types.Integer):
            return code.builder.sitofp(code.values[0], code.llvm(result))
        wider = result.dtype.bitwidth > vector.dtype.bitwidth
        change = code.builder.fpext if wider else code.builder.fptrunc
        return change(code.values[0], code.llvm(result))

    return _emits(result(vector, dtype), emit)


@_primitive
def view(_: Any, vector: Any, dtype: Any) -> Any:
    """The same bits as another type of the same size."""
    result = Vector(dtype.dtype, vector.lanes)
    return _emits(
        result(vector, dtype), lambda code: code.builder.bitcast(code.values[0], code.llvm(result))
    )


@_primitive
def where(_: Any, mask: Any, a: Any, b: Any) -> Any:
    """``np.where``. At least one of ``a`` and ``b`` is a vector."""
    like = _first_vector(a, b)
    return _emits(
        like(mask, a, b),
        lambda code: code.builder.select(code.values[0], *(code.vector(i, like) for i in (1, 2))),
    )


@_primitive
def maximum(_: Any, a: Any, b: Any) -> Any:
    """The larger float in each lane; ``b`` if either is NaN."""
    return _emits(a(a, b), lambda code: code.larger(code.values[0], code.vector(1, a)))


@_primitive
def total(_: Any, vector: Any) -> Any:
    """The sum of the lanes."""
    return _emits(vector.dtype(vector), lambda code: code.fold(code.builder.fadd))


@_primitive
def largest(_: Any, vector: Any) -> Any:
    """The largest lane."""
    return _emits(vector.dtype(vector), lambda code: code.fold(code.larger))


@_primitive
def bitmask(_: Any, mask: Any) -> Any:
    """A comparison's lanes as the bits of an int64, lane 0 lowest."""

    def emit(code: _Code) -> Any:
        bits = code.builder.bitcast(code.values[0], ir.IntType(mask.lanes))
        return code.builder.zext(bits, ir.IntType(64))

    return _emits(types.int64(mask), emit)


@_primitive
def extract(_: Any, vector: Any, lane: Any) -> Any:
    """One lane."""
    return _emits(
        vector.dtype(vector, lane), lambda code: code.builder.extract_element(*code.values)
    )


@_primitive
def lowest_bit(_: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set."""
    return _emits(bits(bits), lambda code: code.builder.cttz(code.values[0], cgutils.true_bit))


def _define(operation: Any, on_floats: str | None, on_integers: str | None) -> None:
    """Give vectors an operator, by its instruction's name or its comparison's symbol."""
    compares = not (on_floats or "name").isalpha()

    @extending.type_callable(operation)
    def result_type(_: Any) -> Any:
        def typer(a: Any, b: Any) -> Any:
            like = _first_vector(a, b)
            if like is None or not all(x == like or isinstance(x, types.Number) for x in (a, b)):
                return None
            return Vector(types.boolean, like.lanes) if compares else like

        return typer

    def emit(*call: Any) -> Any:
        code = _Code(*call)
        like = _first_vector(*code.types)
        a, b = code.vector(0, like), code.vector(1, like)
        floats = isinstance(like.dtype, types.Float)
        if compares:
            compare = code.builder.fcmp_ordered if floats else code.builder.icmp_signed
            return compare(on_floats, a, b)
        if floats:  # "contract" allows fused multiply-adds, and no other liberty.
            return getattr(code.builder, str(on_floats))(a, b, flags=["contract"])
        return getattr(code.builder, str(on_integers))(a, b)

    for operands in (Vector, Vector), (Vector, types.Number), (types.Number, Vector):
        extending.lower_builtin(operation, *operands)(emit)


for _operation, _on_floats, _on_integers in [
    (operator.add, "fadd", "add"),
    (operator.iadd, "fadd", "add"),
    (operator.sub, "fsub", "sub"),
    (operator.isub, "fsub", "sub"),
    (operator.mul, "fmul", "mul"),
    (operator.truediv, "fdiv", None),
    (operator.lshift, None, "shl"),
    (operator.rshift, None, "ashr"),
    (operator.lt, "<", "<"),
    (operator.gt, ">", ">"),
    (operator.eq, "==", "=="),
]:
    _define(_operation, _on_floats, _on_integers)
