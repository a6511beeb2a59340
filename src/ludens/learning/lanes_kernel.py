"""The functions of `lanes` as instructions.

Nothing is fused or regrouped, so every processor gives the same digits.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typeconv.castgraph import Conversion
from numba.extending import lower_builtin, lower_cast, models, register_model, type_callable

from ludens.learning import lanes

_DOUBLE = ir.DoubleType()
_DOUBLES = ir.VectorType(_DOUBLE, lanes.LANES)
# Added to a small number, this rounds it and leaves it, biased as an exponent, in the lowest bits.
_ROUNDER = 1.5 * 2**52 + 1023


class _Lanes(types.Type):
    def can_convert_from(self, _: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, types.Float | types.Integer) else None


class _Rows(types.Type):
    def __init__(self, value: Any) -> None:
        super().__init__(f"rows of {value}")
        self.value = value


_LANES, _FLOAT, _INDEX = _Lanes("lanes"), types.float64, types.intp
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _DOUBLES))
register_model(_Rows)(
    lambda manager, kind: models.PrimitiveModel(
        manager, kind, manager[kind.value].get_value_type().as_pointer()
    )
)


def _define(function: Any, emit: Callable[..., Any], result: Any, *kinds: Any) -> None:
    """Compile calls of `function` by ``emit(builder, *arguments)``. An array comes as its parts."""
    ours = function.__module__ == lanes.__name__

    def typing(context: Any) -> Any:
        def typer(a: Any, b: Any = None, c: Any = None, d: Any = None) -> Any:
            given = [kind for kind in (a, b, c, d) if kind is not None]
            fits = len(given) == len(kinds) and all(map(context.can_convert, given, kinds))
            # Numbers alone are left to Numba, or to the definition for scalars.
            claimed = _LANES in given or isinstance(a, _Rows) or (ours and _LANES not in kinds)
            return result(*kinds) if fits and claimed else None

        return typer

    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        if isinstance(kinds[0], types.Array):
            values = [context.make_array(kinds[0])(context, builder, values[0]), *values[1:]]
        return emit(builder, *values)

    type_callable(function)(typing)
    lower_builtin(function, *kinds)(lower)


def _width(kind: Any) -> int:
    return int(getattr(kind, "count", 1))


def _like(value: Any, kind: Any) -> Any:
    """The type with a `kind` of number for each lane of `value`."""
    return ir.VectorType(kind, lanes.LANES) if value.type == _DOUBLES else kind


def _in_lane(builder: Any, value: Any, lane: Any) -> Any:
    return builder.extract_element(value, lane) if _width(value.type) > 1 else value


def _joined(builder: Any, numbers: list[Any]) -> Any:
    vector = _DOUBLES(ir.Undefined)
    for lane, number in enumerate(numbers):
        vector = builder.insert_element(vector, number, cgutils.int32_t(lane))
    return vector if len(numbers) > 1 else numbers[0]


def _broadcast(context: Any, builder: Any, kind: Any, _: Any, number: Any) -> Any:
    return _joined(builder, [context.cast(builder, number, kind, _FLOAT)] * lanes.LANES)


def _absolute(builder: Any, value: Any) -> Any:
    longs = _like(value, ir.IntType(64))
    return builder.bitcast(builder.and_(builder.bitcast(value, longs), longs(2**63 - 1)), _DOUBLES)


def _address(builder: Any, rows: Any, place: Any) -> Any:
    """Of ``rows[row]`` or ``rows[row, lane]``."""
    if isinstance(place.type, ir.IntType):
        return builder.gep(rows, [place], inbounds=True)
    row, lane = cgutils.unpack_tuple(builder, place)
    start = builder.bitcast(_address(builder, rows, row), _DOUBLE.as_pointer())
    return _address(builder, start, lane)


def _load(builder: Any, rows: Any, place: Any) -> Any:
    return builder.load(_address(builder, rows, place), align=8)


def _store(builder: Any, rows: Any, place: Any, value: Any) -> Any:
    # An empty call keeps LLVM from unrolling the loop around it, which slows loops this short.
    builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)
    builder.store(value, _address(builder, rows, place), align=8)
    return cgutils.voidptr_t(None)


def _start(builder: Any, array: Any, group: Any) -> Any:
    offset = builder.mul(group, builder.extract_value(array.strides, 0))
    start = _address(builder, builder.bitcast(array.data, cgutils.voidptr_t), offset)
    return builder.bitcast(start, array.data.type)


def _array_width(_: Any, array: Any) -> Any:
    return cgutils.intp_t(lanes.LANES if array.shape.type.count > 2 else 1)


def _rows(builder: Any, array: Any, group: Any) -> Any:
    value = _DOUBLES if array.shape.type.count > 2 else _DOUBLE
    return builder.bitcast(_start(builder, array, group), value.as_pointer())


def _packed(builder: Any, rows: Any) -> Any:
    return builder.bitcast(rows, _DOUBLES.as_pointer())


def _gather(builder: Any, array: Any, group: Any, places: Any, offset: Any) -> Any:
    start = _address(builder, _start(builder, array, group), offset)
    whole = builder.fptosi(places, _like(places, cgutils.int32_t))
    each = (_in_lane(builder, whole, cgutils.int32_t(lane)) for lane in range(_width(whole.type)))
    return _joined(builder, [_load(builder, start, place) for place in each])


def _gather_packed(builder: Any, array: Any, group: Any, places: Any, pack: Any) -> Any:
    if places.type == _DOUBLES:
        return _gather(builder, array, group, places, pack)
    start = _address(builder, _start(builder, array, group), builder.fptosi(places, pack.type))
    return _load(builder, _packed(builder, start), pack)


def _above(builder: Any, first: Any, second: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", first, second), then, otherwise)


def _exponential(builder: Any, power: Any) -> Any:
    """A power of two times a Taylor polynomial. The cut-off avoids subnormals, which are slow."""
    constant, longs = power.type, _like(power, ir.IntType(64))
    binary = builder.fmul(power, constant(math.log2(math.e)))
    rounded = builder.fadd(binary, constant(_ROUNDER))
    fraction = builder.fsub(binary, builder.fsub(rounded, constant(_ROUNDER)))
    terms = [constant(math.log(2) ** n / math.factorial(n)) for n in range(12)]
    while len(terms) > 1:  # Estrin's scheme, whose chain is shorter than Horner's.
        pairs = zip(terms[::2], terms[1::2], strict=False)
        odd = terms[-1:] * (len(terms) % 2)
        terms = [builder.fadd(low, builder.fmul(high, fraction)) for low, high in pairs] + odd
        fraction = builder.fmul(fraction, fraction)
    bits = builder.shl(builder.bitcast(rounded, longs), longs(52))
    value = builder.fmul(terms[0], builder.bitcast(bits, power.type))
    return _above(builder, binary, constant(-500.0), value, constant(0.0))


lower_cast(types.Number, _LANES)(_broadcast)
_define(abs, _absolute, _LANES, _LANES)
for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _operator in getattr(operator, _name), getattr(operator, f"i{_name}"):
        _define(_operator, getattr(ir.IRBuilder, _instruction), _LANES, _LANES, _LANES)
for _value, _array in (_LANES, _FLOAT[:, :, ::1]), (_FLOAT, _FLOAT[:, ::1]):
    for _place, _item in (_INDEX, _value), (types.UniTuple(_INDEX, 2), _FLOAT):
        _define(operator.getitem, _load, _item, _Rows(_value), _place)
        _define(operator.setitem, _store, types.none, _Rows(_value), _place, _item)
    _define(lanes.width, _array_width, _INDEX, _array)
    _define(lanes.in_lane, _in_lane, _FLOAT, _value, _INDEX)
    _define(lanes.rows, _rows, _Rows(_value), _array, _INDEX)
    _define(lanes.packed, _packed, _Rows(_LANES), _Rows(_value))
    _define(lanes.gather, _gather, _value, _FLOAT[:, ::1], _INDEX, _value, _INDEX)
    _define(lanes.gather_packed, _gather_packed, _LANES, _FLOAT[:, ::1], _INDEX, _value, _INDEX)
    _define(lanes.above, _above, _value, *[_value] * 4)
    _define(lanes.exponential, _exponential, _value, _value)
