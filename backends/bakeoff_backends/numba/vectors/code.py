"""The vector type, its operators, and the means to emit instructions for it."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

# mypy: disable-error-code="no-untyped-call,untyped-decorator,misc"

LANES = 16
FUSED = ("contract",)  # Allows fused multiply-adds, and no other liberty.
I32 = ir.IntType(32)


class Vector(types.Type):
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"Vector({dtype}, {lanes})")


@extending.register_model(Vector)
class _Model(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, vector.lanes))


class Code:
    """Emits the instructions of one call."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder = context, builder
        self.types, self.values, self.result = signature.args, values, signature.return_type

    def vector(self, argument: int, like: Vector) -> Any:
        """An argument as a vector: a scalar is converted and copied to every lane."""
        kind, value = self.types[argument], self.values[argument]
        return value if isinstance(kind, Vector) else self.spread(value, kind, like)

    def spread(self, value: Any, kind: Any, like: Vector) -> Any:
        value = self.context.cast(self.builder, value, kind, like.dtype)
        first = self.builder.insert_element(self.llvm(like)(None), value, I32(0))
        return self.shuffle(first, first, [0] * like.lanes)

    def shuffle(self, a: Any, b: Any, lanes: Any) -> Any:
        return self.builder.shuffle_vector(a, b, ir.VectorType(I32, len(lanes))(list(lanes)))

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

    def call(self, name: str, *arguments: Any) -> Any:
        """Call one of LLVM's functions. ``{}`` in its name stands for the result's type."""
        result = self.llvm(self.result)
        if isinstance(result, ir.VectorType):
            name = name.format(f"v{result.count}{result.element.intrinsic_name}")
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, kind, f"llvm.{name}")
        return self.builder.call(function, arguments)

    def larger(self, a: Any, b: Any) -> Any:
        return self.builder.select(self.builder.fcmp_ordered(">", a, b), a, b)

    def fold(self, combine: Callable[[Any, Any], Any]) -> Any:
        """Combine the first argument's halves until one lane is left."""
        value, lanes = self.values[0], self.types[0].lanes
        while lanes > 1:
            lanes //= 2
            halves = range(lanes), range(lanes, 2 * lanes)
            value = combine(*(self.shuffle(value, value, half) for half in halves))
        return self.builder.extract_element(value, I32(0))


def primitive(function: Callable[..., Any]) -> Any:
    """``function`` maps argument types to the result's type and a function that emits the code."""
    return extending.intrinsic(prefer_literal=True)(function)


def emits(signature: Any, emit: Callable[[Code], Any]) -> Any:
    return signature, lambda *call: emit(Code(*call))


def first_vector(*kinds: Any) -> Any:
    return next((kind for kind in kinds if isinstance(kind, Vector)), None)


def _define(operation: Any, on_floats: str | None, on_integers: str | None) -> None:
    """Give vectors an operator, by its instruction's name or its comparison's symbol."""
    compares = not (on_floats or "name").isalpha()

    @extending.type_callable(operation)
    def result_type(_: Any) -> Any:
        def typer(a: Any, b: Any) -> Any:
            like = first_vector(a, b)
            if like is None or not all(x == like or isinstance(x, types.Number) for x in (a, b)):
                return None
            return Vector(types.boolean, like.lanes) if compares else like

        return typer

    def emit(*call: Any) -> Any:
        code = Code(*call)
        like = first_vector(*code.types)
        a, b = code.vector(0, like), code.vector(1, like)
        floats = isinstance(like.dtype, types.Float)
        if compares:
            compare = code.builder.fcmp_ordered if floats else code.builder.icmp_signed
            return compare(on_floats, a, b)
        if floats:
            return getattr(code.builder, str(on_floats))(a, b, flags=FUSED)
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
    (operator.and_, None, "and_"),
    (operator.lshift, None, "shl"),
    (operator.rshift, None, "ashr"),
    (operator.lt, "<", "<"),
    (operator.gt, ">", ">"),
    (operator.eq, "==", "=="),
]:
    _define(_operation, _on_floats, _on_integers)
