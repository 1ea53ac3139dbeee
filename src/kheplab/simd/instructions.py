"""Gives Numba each operation on vectors, in LLVM's portable instructions."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from kheplab.simd.operations import (
    bits,
    convert,
    full_like,
    gather,
    load,
    load_every,
    look_up,
    multiply_add,
    power_of_two,
    store,
    transposed,
)
from kheplab.simd.vector_type import VectorType


def _define(function: Any, kinds: Any, typer: Callable[..., Any], emit: Callable[..., Any]) -> None:
    """Teach Numba `function` for arguments of these kinds: its signature, and its instructions."""
    type_callable(function)(lambda _context: typer)
    lower_builtin(function, *kinds)(emit)


def _widest(*kinds: Any) -> Any:
    vectors = [kind for kind in kinds if isinstance(kind, VectorType)]
    return max(vectors, key=lambda vector: vector.width, default=None)


def _flags(vector: VectorType) -> VectorType:
    return VectorType(types.boolean, vector.width)


def _define_binary(function: Any, on_floats: Any, on_integers: Any, compares: bool = False) -> None:
    def typer(first: Any, second: Any) -> Any:
        vector = _widest(first, second)
        return vector and (_flags(vector) if compares else vector)(vector, vector)

    def emit(context: Any, code: Any, signature: Any, values: Any) -> Any:
        floats = isinstance(signature.args[0].dtype, types.Float)
        return (on_floats if floats else on_integers)(code, *values)

    _define(function, (VectorType, VectorType), typer, emit)


def _define_comparison(function: Any, symbol: str) -> None:
    _define_binary(
        function,
        lambda code, a, b: code.fcmp_ordered(symbol, a, b),
        lambda code, a, b: code.icmp_unsigned(symbol, a, b),
        compares=True,
    )


def _define_extreme(function: Any, symbol: str) -> None:
    """Where either is NaN, the result is the second."""
    _define_binary(
        function,
        lambda code, a, b: code.select(code.fcmp_ordered(symbol, a, b), a, b),
        lambda code, a, b: code.select(code.icmp_signed(symbol, a, b), a, b),
    )


def _intrinsic(intrinsic: str) -> Callable[..., Any]:
    def emit(context: Any, code: Any, signature: Any, values: Any) -> Any:
        kind, vector = signature.args[0], values[0].type
        name = f"llvm.{intrinsic}.v{kind.width}f{kind.dtype.bitwidth}"
        declared = ir.FunctionType(vector, [vector] * len(values))
        return code.call(cgutils.get_or_insert_function(code.module, declared, name), values)

    return emit


def _address(context: Any, code: Any, kind: Any, array: Any, start: Any, width: int = 1) -> Any:
    array = context.make_array(kind)(context, code, array)
    if context.enable_boundscheck:
        for place in start, code.add(start, start.type(width - 1)):
            cgutils.do_boundscheck(context, code, place, array.nitems)
    return code.gep(array.data, [start])


def _type_load(array: Any, start: Any, width: Any) -> Any:
    if array.layout == "C" and isinstance(width, types.IntegerLiteral):
        return VectorType(array.dtype, width.literal_value)(array, types.intp, types.intp)
    return None


def _load(context: Any, code: Any, signature: Any, values: Any) -> Any:
    array, start, _width = values
    return _vector_at(context, code, signature.args[0], array, start, signature.return_type.width)


def _vector_at(context: Any, code: Any, kind: Any, array: Any, start: Any, width: int) -> Any:
    first = _address(context, code, kind, array, start, width)
    vector = context.get_value_type(VectorType(kind.dtype, width))
    return code.load(code.bitcast(first, vector.as_pointer()), align=1)


def _type_load_every(array: Any, start: Any, stride: Any, width: Any) -> Any:
    plain = _type_load(array, start, width)
    return plain and plain.return_type(array, types.intp, types.intp, types.intp)


def _load_every(context: Any, code: Any, signature: Any, values: Any) -> Any:
    array, start, stride, _width = values

    def value(lane: Any) -> Any:
        place = code.add(start, code.mul(stride, lane))
        return code.load(_address(context, code, signature.args[0], array, place))

    return _lane_by_lane(context, code, signature.return_type, value)


def _type_gather(array: Any, places: Any) -> Any:
    return VectorType(array.dtype, places.width)(array, places)


def _gather(context: Any, code: Any, signature: Any, values: Any) -> Any:
    array, places = values

    def value(lane: Any) -> Any:
        place = code.zext(code.extract_element(places, lane), cgutils.intp_t)
        return code.load(_address(context, code, signature.args[0], array, place))

    return _lane_by_lane(context, code, signature.return_type, value)


def _type_look_up(array: Any, start: Any, places: Any) -> Any:
    return VectorType(array.dtype, places.width)(array, types.intp, places)


def _look_up(context: Any, code: Any, signature: Any, values: Any) -> Any:
    """LLVM makes one instruction of picking a register's lanes, if it fits the processor's."""
    (array, start, places), kind = values, signature.return_type
    width = 16 if "+avx512f" in context.codegen().magic_tuple()[2] else 8
    within, found = code.and_(places, places.type([width - 1] * kind.width)), None
    for first in range(0, 32, width):
        place = code.add(start, start.type(first))
        table = _vector_at(context, code, signature.args[0], array, place, width)

        def value(lane: Any, table: Any = table) -> Any:
            return code.extract_element(table, code.extract_element(within, lane))

        picked = _lane_by_lane(context, code, kind, value)
        is_here = code.icmp_signed(">=", places, places.type([first] * kind.width))
        found = picked if found is None else code.select(is_here, picked, found)
    return found


def _lane_by_lane(context: Any, code: Any, kind: VectorType, value: Callable[[Any], Any]) -> Any:
    vector = context.get_value_type(kind)(ir.Undefined)
    for lane in map(cgutils.intp_t, range(kind.width)):
        vector = code.insert_element(vector, value(lane), lane)
    return vector


def _type_store(array: Any, start: Any, values: Any) -> Any:
    matches = array.layout == "C" and array.dtype == values.dtype
    return types.none(array, types.intp, values) if matches else None


def _store(context: Any, code: Any, signature: Any, values: Any) -> Any:
    array, start, vector = values
    first = _address(context, code, signature.args[0], array, start, vector.type.count)
    code.store(vector, code.bitcast(first, vector.type.as_pointer()), align=1)
    return context.get_dummy_value()


def _convert(context: Any, code: Any, signature: Any, values: Any) -> Any:
    source, target = signature.args[0].dtype, signature.return_type.dtype
    narrower = target.bitwidth < source.bitwidth
    instruction = {
        (types.Float, types.Float): code.fptrunc if narrower else code.fpext,
        (types.Float, types.Integer): code.fptosi,
        (types.Integer, types.Float): code.sitofp,
        (types.Integer, types.Integer): code.trunc if narrower else code.sext,
    }[type(source), type(target)]
    return instruction(values[0], context.get_value_type(signature.return_type))


def _type_transposed(matrix: Any, columns: Any) -> Any:
    return matrix(matrix, columns) if isinstance(columns, types.IntegerLiteral) else None


def _transposed(context: Any, code: Any, signature: Any, values: Any) -> Any:
    # Putting the even places before the odd ones moves one bit from the column to the row.
    matrix, width = values[0], signature.return_type.width
    order = ir.VectorType(ir.IntType(32), width)([*range(0, width, 2), *range(1, width, 2)])
    for _bit in range(signature.args[1].literal_value.bit_length() - 1):
        matrix = code.shuffle_vector(matrix, matrix, order)
    return matrix


def _bits(context: Any, code: Any, signature: Any, values: Any) -> Any:
    return code.zext(code.bitcast(values[0], ir.IntType(signature.args[0].width)), cgutils.intp_t)


def _power_of_two(context: Any, code: Any, signature: Any, values: Any) -> Any:
    # A float32's bits are its exponent plus 127, shifted past the 23 bits of its fraction.
    floats = values[0].type
    integers = ir.VectorType(ir.IntType(32), floats.count)
    biased = code.add(code.fptosi(values[0], integers), integers([127] * floats.count))
    return code.bitcast(code.shl(biased, integers([23] * floats.count)), floats)


def _type_where(flags: Any, yes: Any, no: Any) -> Any:
    if not isinstance(flags, VectorType):
        return None
    vector = _widest(yes, no) or VectorType(types.float64, flags.width)
    return vector(flags, vector, vector)


def _type_element(vector: Any, lane: Any) -> Any:
    return vector.dtype(vector, types.intp) if isinstance(vector, VectorType) else None


_Code = ir.IRBuilder
for _function, _on_floats, _on_integers in (
    (operator.add, _Code.fadd, _Code.add),
    (operator.iadd, _Code.fadd, _Code.add),
    (operator.sub, _Code.fsub, _Code.sub),
    (operator.mul, _Code.fmul, _Code.mul),
    (operator.truediv, _Code.fdiv, None),
    (operator.floordiv, None, _Code.udiv),
    (operator.and_, None, _Code.and_),
    (operator.xor, None, _Code.xor),
    (operator.rshift, None, _Code.lshr),
):
    _define_binary(_function, _on_floats, _on_integers)
for _function, _name in (
    (operator.lt, "<"),
    (operator.gt, ">"),
    (operator.ge, ">="),
    (operator.eq, "=="),
):
    _define_comparison(_function, _name)
for _function, _name in (np.minimum, "<"), (np.maximum, ">"):
    _define_extreme(_function, _name)
for _function in np.floor, np.rint, np.sqrt, np.trunc, np.fabs, np.log2:
    _define(_function, (VectorType,), lambda x: _widest(x), _intrinsic(_function.__name__))

_define(
    multiply_add,
    (VectorType,) * 3,
    lambda a, b, c: (vector := _widest(a, b, c))(vector, vector, vector),
    _intrinsic("fmuladd"),
)
_define(load, (types.Array, types.Integer, types.Integer), _type_load, _load)
_define(load_every, (types.Array, *[types.Integer] * 3), _type_load_every, _load_every)
_define(gather, (types.Array, VectorType), _type_gather, _gather)
_define(look_up, (types.Array, types.Integer, VectorType), _type_look_up, _look_up)
_define(store, (types.Array, types.Integer, VectorType), _type_store, _store)
_define(
    convert,
    (VectorType, types.NumberClass),
    lambda values, dtype: _widest(values) and VectorType(dtype.dtype, values.width),
    _convert,
)
_define(
    full_like,
    (VectorType, VectorType),
    lambda vector, value: vector(vector, vector),
    lambda _, __, ___, values: values[1],
)
_define(transposed, (VectorType, types.IntegerLiteral), _type_transposed, _transposed)
_define(bits, (VectorType,), lambda flags: types.intp, _bits)
_define(power_of_two, (VectorType,), lambda exponents: exponents, _power_of_two)
_define(np.where, (VectorType,) * 3, _type_where, lambda _, code, __, values: code.select(*values))
_define(
    operator.getitem,
    (VectorType, types.Integer),
    _type_element,
    lambda _, code, __, values: code.extract_element(*values),
)
_define(
    len,
    (VectorType,),
    lambda vector: _widest(vector) and types.literal(vector.width),
    lambda _, __, signature, ___: cgutils.intp_t(signature.args[0].width),
)
