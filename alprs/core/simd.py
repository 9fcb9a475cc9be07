"""Vectors for kernels: several numbers that one instruction works on.

Numba vectorises only long, simple loops, and ours are short. These are LLVM's own vectors, which
it compiles for any processor. They exist inside kernels only, and take `+ - * / & >>`, `min`,
`max`, `abs` and `math.sqrt`. A plain number beside a vector stands for itself in every lane.

An offset counts values from the start of a C-ordered array, whatever its shape. Arrays need room
for a whole vector at every offset that is used. As with indices, only NUMBA_BOUNDSCHECK=1 checks.
"""

import math
import operator
import platform
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils, codegen
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

_FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANES = 16 if "+avx512bw" in _FEATURES else 8
"""The 32-bit values in one of this processor's registers, or in two where they are small."""
_MULTIPLIES_PAIRS = platform.machine().lower() in ("x86_64", "amd64")
type Vector = Any
"""For annotations."""


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"Vector({dtype}, {lanes})")


@register_model(_Vector)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _Vector) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, vector.lanes))


def _instruction(typer: Callable[..., Any]) -> Callable[..., Any]:
    """`typer` takes the arguments' types, and gives a signature and what emits the code."""
    return intrinsic(prefer_literal=True)(typer)  # type: ignore[no-any-return]


def _address(context: Any, builder: Any, array: Any, values: Any, vector: _Vector) -> Any:
    """`values` start with the array and the offset."""
    if array.layout != "C":
        raise TypeError("vectors need a C-ordered array")
    own, offset = context.make_array(array)(context, builder, values[0]), values[1]
    if config.BOUNDSCHECK:
        for index in (offset, builder.add(offset, offset.type(vector.lanes - 1))):
            cgutils.do_boundscheck(context, builder, index, own.nitems)
    kind = context.get_value_type(vector).as_pointer()
    return builder.bitcast(builder.gep(own.data, [offset]), kind)


def _picked(builder: Any, vector: Any, lanes: list[int]) -> Any:
    order = ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), lanes)
    return builder.shuffle_vector(vector, vector, order)


def _spread(context: Any, builder: Any, value: Any, kind: Any, vector: _Vector) -> Any:
    if kind == vector:
        return value
    lane, first = context.cast(builder, value, kind, vector.dtype), ir.IntType(32)(0)
    empty = ir.Constant(context.get_value_type(vector), None)
    return _picked(builder, builder.insert_element(empty, lane, first), [0] * vector.lanes)


def _call(builder: Any, name: str, result: Any, vector: _Vector, *values: Any) -> Any:
    suffix = f"v{vector.lanes}{'f' if _is_float(vector) else 'i'}{vector.dtype.bitwidth}"
    kind = ir.FunctionType(result, [value.type for value in values])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.{suffix}")
    return builder.call(function, values, fastmath=("fast",) if _is_float(vector) else ())


def _is_float(vector: _Vector) -> bool:
    return isinstance(vector.dtype, types.Float)


@_instruction
def load(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    """`lanes`, here and below, must be a constant."""
    vector = _Vector(array.dtype, lanes.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, values, vector), align=1)

    return vector(array, types.intp, lanes), emit


@_instruction
def store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    """Floats that go into an array of integers are rounded."""
    stored = _Vector(array.dtype, vector.lanes)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        value = values[2]
        if vector != stored:
            rounded = _call(builder, "rint", value.type, vector, value)
            value = builder.fptosi(rounded, context.get_value_type(stored))
        builder.store(value, _address(context, builder, array, values, stored), align=1)

    return types.void(array, types.intp, vector), emit


@_instruction
def filled(_: Any, value: Any, lanes: Any) -> Any:
    vector = _Vector(types.unliteral(value), lanes.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _spread(context, builder, values[0], value, vector)

    return vector(value, lanes), emit


@_instruction
def as_floats(_: Any, vector: Any) -> Any:
    floats = _Vector(types.float32, vector.lanes)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convert = builder.sitofp if vector.dtype.signed else builder.uitofp
        return convert(values[0], context.get_value_type(floats))

    return floats(vector), emit


@_instruction
def as_integers(_: Any, floats: Any) -> Any:
    """int32, without the fractions."""
    whole = _Vector(types.int32, floats.lanes)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.fptosi(values[0], context.get_value_type(whole))

    return whole(floats), emit


@_instruction
def sum_of(_: Any, floats: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lane = values[0].type.element
        return _call(builder, "vector.reduce.fadd", lane, floats, lane(0), values[0])

    return floats.dtype(floats), emit


@_instruction
def highest_of(_: Any, floats: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call(builder, "vector.reduce.fmax", values[0].type.element, floats, values[0])

    return floats.dtype(floats), emit


@_instruction
def above(_: Any, vector: Any, limit: Any) -> Any:
    """One bit for each lane, from the lowest up: whether it is above the limit."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        compare = builder.fcmp_ordered if _is_float(vector) else builder.icmp_signed
        flags = compare(">", values[0], _spread(context, builder, values[1], limit, vector))
        return builder.zext(builder.bitcast(flags, ir.IntType(vector.lanes)), ir.IntType(64))

    return types.uint64(vector, limit), emit


@_instruction
def pair_products(_: Any, pairs: Any, array: Any, offset: Any) -> Any:
    """The dot product of each two lanes of int16 with the two values at the offset, as int32."""
    sums, pair = _Vector(types.int32, pairs.lanes // 2), _Vector(types.int16, 2)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def product(a: Any, b: Any) -> Any:
            wide = ir.VectorType(ir.IntType(32), a.type.count)
            return builder.mul(builder.sext(a, wide), builder.sext(b, wide))

        two = builder.load(_address(context, builder, array, values[1:], pair), align=1)
        halves = [[*range(first, pairs.lanes, 2)] for first in (0, 1)]
        if _MULTIPLIES_PAIRS:  # LLVM finds that instruction only in this form
            one = builder.bitcast(two, ir.IntType(32))
            both = builder.bitcast(_spread(context, builder, one, sums.dtype, sums), values[0].type)
            products = product(values[0], both)
            return builder.add(*(_picked(builder, products, half) for half in halves))
        factors = [
            (_picked(builder, values[0], half), _picked(builder, two, [first] * sums.lanes))
            for first, half in enumerate(halves)
        ]
        return builder.add(*(product(*own) for own in factors))

    return sums(pairs, array, types.intp), emit


@_instruction
def count_bits(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, values: builder.ctpop(values[0])


@_instruction
def lowest_bit(_: Any, word: Any) -> Any:
    """The place of the lowest bit that is set, or 64."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], cgutils.false_bit)

    return types.int64(types.uint64), emit


def _define(function: Any, for_floats: str, for_integers: str = "", *, unary: bool = False) -> None:
    def result(a: Any, b: Any = None) -> Any:
        return next((kind for kind in (a, b) if isinstance(kind, _Vector)), None)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = signature.return_type
        pairs = zip(values, signature.args, strict=True)
        operands = [_spread(context, builder, *pair, vector) for pair in pairs]
        name = for_floats if _is_float(vector) else for_integers
        if hasattr(builder, name):
            return getattr(builder, name)(*operands)
        return _call(builder, name, operands[0].type, vector, *operands)

    type_callable(function)(lambda _: result)
    others = (_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector)
    for kinds in [(_Vector,)] if unary else others:
        lower_builtin(function, *kinds)(emit)


_define(operator.add, "fadd", "add")
_define(operator.iadd, "fadd", "add")
_define(operator.sub, "fsub", "sub")
_define(operator.mul, "fmul", "mul")
_define(operator.truediv, "fdiv")
_define(operator.and_, "", "and_")
_define(operator.rshift, "", "lshr")
_define(min, "minnum", "smin")
_define(max, "maxnum", "smax")
_define(abs, "fabs", unary=True)
_define(math.sqrt, "sqrt", unary=True)
