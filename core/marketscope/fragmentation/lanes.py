"""Short vectors for kernels: a `Lanes` value holds a number for each of 32 traders, or 8 doubles.

Operators act lane by lane and stretch a plain number over all lanes, as in NumPy, but the values
live in registers and integers keep their width. numba's own vectoriser can't be made to do that
reliably. Everything here is generic LLVM code, which LLVM fits to the registers of any processor.
The functions can only be called from kernels, where `max`, `min` and `math.sqrt` take lanes too.
Comparisons are signed.
"""
# mypy: allow-untyped-defs

import math
import operator

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.extending import (
    intrinsic,
    lower_builtin,
    lower_cast,
    models,
    overload,
    register_model,
    type_callable,
)

LANES = 32
_INDEX = ir.IntType(32)


class Lanes(types.Type):
    def __init__(self, dtype, count=LANES):
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype}, {count})")

    def unify(self, context, other):
        """A sum that starts at 0.0 can go on in lanes, so one function serves both."""
        return self if isinstance(other, types.Float) else None

    def can_convert_from(self, context, other):
        return Conversion.safe if isinstance(other, types.Float) else None


@register_model(Lanes)
class _Vector(models.PrimitiveModel):
    def __init__(self, manager, lanes):
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def _shuffle(builder, vector, order):
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INDEX, len(order))(list(order)))


def _stretch(context, builder, value, given, lanes):
    if isinstance(given, Lanes):
        return value
    number = context.cast(builder, value, given, lanes.dtype)
    first = builder.insert_element(context.get_value_type(lanes)(None), number, _INDEX(0))
    return _shuffle(builder, first, [0] * lanes.count)


@lower_cast(types.Float, Lanes)
def _cast(context, builder, given, lanes, value):
    return _stretch(context, builder, value, given, lanes)


def _call(builder, name, returned, *values):
    """Call one of LLVM's own functions on vectors."""
    vector = values[0].type
    kind = ir.FunctionType(returned, [value.type for value in values])
    full_name = f"llvm.{name}.v{vector.count}{vector.element.intrinsic_name}"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, full_name), values)


def _define(function, integers, floats=None, compares=False):
    """Give `function` of two values a meaning for lanes. The rules take (builder, left, right)."""

    def shared(*given):
        found = {each for each in given if isinstance(each, Lanes)}
        return found.pop() if len(found) == 1 else None

    def result(left, right):
        lanes = shared(left, right)
        return lanes and (Lanes(types.boolean, lanes.count) if compares else lanes)

    def lower(context, builder, signature, values):
        lanes = shared(*signature.args)
        pairs = zip(values, signature.args, strict=True)
        rule = floats if isinstance(lanes.dtype, types.Float) else integers
        return rule(builder, *(_stretch(context, builder, *pair, lanes) for pair in pairs))

    type_callable(function)(lambda context: result)
    for operands in (Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes):
        lower_builtin(function, *operands)(lower)


def _fusable(name):
    return lambda builder, left, right: getattr(builder, name)(left, right, flags=["contract"])


def _comparison(name, symbol):
    return lambda builder, left, right: getattr(builder, name)(symbol, left, right)


def _extreme(symbol):
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(symbol, a, b), a, b)


for _name in "add", "sub", "mul":
    for _function in getattr(operator, _name), getattr(operator, f"i{_name}"):
        _define(_function, getattr(ir.IRBuilder, _name), _fusable(f"f{_name}"))
_define(operator.truediv, None, ir.IRBuilder.fdiv)
_define(operator.itruediv, None, ir.IRBuilder.fdiv)
_define(operator.and_, ir.IRBuilder.and_)
_define(operator.or_, ir.IRBuilder.or_)
_define(operator.xor, ir.IRBuilder.xor)
_define(operator.lshift, ir.IRBuilder.shl)
_define(operator.rshift, ir.IRBuilder.lshr)  # fills with zeros, whatever the sign
_define(max, None, _extreme(">"))
_define(min, None, _extreme("<"))
for _function, _symbol in (operator.lt, "<"), (operator.gt, ">"), (operator.eq, "=="):
    _integers, _floats = (_comparison(name, _symbol) for name in ("icmp_signed", "fcmp_ordered"))
    _define(_function, _integers, _floats, compares=True)


def _in_memory(array):
    """What one load from an array gives. 64-bit numbers come eight at a time, to fit registers."""
    return Lanes(array.dtype, 8 if array.dtype.bitwidth == 64 else LANES)


def _address(context, builder, array, value, start):
    data = context.make_array(array)(context, builder, value).data
    vector = context.get_value_type(_in_memory(array))
    return builder.bitcast(builder.gep(data, [start]), vector.as_pointer())


@intrinsic
def load(_, array, start):
    """The lanes from flat index `start` of a contiguous array. Bounds are not checked."""

    def lower(context, builder, signature, values):
        return builder.load(_address(context, builder, array, *values), align=1)

    return _in_memory(array)(array, types.intp), lower


@intrinsic
def store(_, array, start, lanes):
    """Write the bits of `lanes` from flat index `start` of a contiguous array."""

    def lower(context, builder, signature, values):
        address = _address(context, builder, array, *values[:2])
        builder.store(values[2], builder.bitcast(address, values[2].type.as_pointer()), align=1)

    return types.none(array, types.intp, lanes), lower


@intrinsic
def spread(_, number):
    """A number in every lane."""
    lanes = Lanes(number)
    return lanes(number), lambda c, builder, _, values: _stretch(c, builder, *values, number, lanes)


@intrinsic
def where(_, mask, chosen, other):
    """As `numpy.where`. One of the two choices may be a plain number."""
    lanes = chosen if isinstance(chosen, Lanes) else other

    def lower(context, builder, signature, values):
        pairs = zip(values[1:], (chosen, other), strict=True)
        return builder.select(values[0], *(_stretch(context, builder, *p, lanes) for p in pairs))

    return lanes(mask, chosen, other), lower


def _conversion(instruction, dtype):
    def convert(_, lanes):
        def lower(context, builder, signature, values):
            vector = context.get_value_type(signature.return_type)
            return getattr(builder, instruction)(values[0], vector)

        return Lanes(dtype)(lanes), lower

    return intrinsic(convert)


to_float = _conversion("sitofp", types.float32)
to_int = _conversion("fptosi", types.int32)  # toward zero; the value must fit
bits_of = _conversion("bitcast", types.int32)
from_bits = _conversion("bitcast", types.float32)


def _quarters(builder, vector):
    return [_shuffle(builder, vector, range(at, at + 8)) for at in range(0, LANES, 8)]


def _join(builder, left, right):
    size = 2 * left.type.count
    return builder.shuffle_vector(left, right, ir.VectorType(_INDEX, size)(list(range(size))))


@intrinsic
def narrow(_, lanes):
    """Numbers from 0 to 255 as bytes. Lanes i, i + 8, i + 16 and i + 24 become neighbours, which
    needs no shuffle; so bytes and wider lanes may meet only through `narrow` and `widen`."""

    def lower(context, builder, signature, values):
        packed, *others = _quarters(builder, values[0])
        for shift, quarter in zip((8, 16, 24), others, strict=True):
            packed = builder.or_(packed, builder.shl(quarter, quarter.type([shift] * 8)))
        return builder.bitcast(packed, ir.VectorType(ir.IntType(8), LANES))

    return Lanes(types.int8)(lanes), lower


@intrinsic
def widen(_, lanes):
    """The inverse of `narrow`."""

    def lower(context, builder, signature, values):
        packed = builder.bitcast(values[0], ir.VectorType(_INDEX, 8))
        a, b, c, d = (builder.lshr(packed, packed.type([shift] * 8)) for shift in (0, 8, 16, 24))
        joined = _join(builder, _join(builder, a, b), _join(builder, c, d))
        return builder.and_(joined, joined.type([255] * LANES))

    return Lanes(types.int32)(lanes), lower


@intrinsic
def multiply_add(_, lanes, factor, term):
    """`lanes * factor + term`, rounded once where the processor can."""

    def lower(context, builder, signature, values):
        pairs = zip(values, signature.args, strict=True)
        return _call(
            builder,
            "fmuladd",
            values[0].type,
            *(_stretch(context, builder, *p, lanes) for p in pairs),
        )

    return lanes(lanes, factor, term), lower


@intrinsic
def add_into(_, array, start, lanes):
    """Add the lanes onto the eight numbers from flat index `start`, four onto each."""

    def lower(context, builder, signature, values):
        add = builder.fadd if lanes.dtype == types.float32 else builder.add
        a, b, c, d = _quarters(builder, values[2])
        address = _address(context, builder, array, *values[:2])
        address = builder.bitcast(address, a.type.as_pointer())
        builder.store(add(builder.load(address, align=1), add(add(a, b), add(c, d))), address, 1)

    return types.none(array, types.intp, lanes), lower


@intrinsic
def _sqrt(_, lanes):
    return lanes(lanes), lambda c, builder, s, values: _call(
        builder, "sqrt", values[0].type, *values
    )


@overload(math.sqrt)
def _sqrt_of_lanes(x):
    return (lambda x: _sqrt(x)) if isinstance(x, Lanes) else None


@intrinsic
def polynomial(_, x, coefficients):
    """The sum of coefficients[k] x^k, for a tuple of coefficients."""

    def lower(context, builder, signature, values):
        numbers = cgutils.unpack_tuple(builder, values[1])
        *terms, value = (_stretch(context, builder, n, coefficients.dtype, x) for n in numbers)
        for term in reversed(terms):
            value = _call(builder, "fmuladd", value.type, value, values[0], term)
        return value

    return x(x, coefficients), lower


def _reduction(integers, floats):
    def reduce(_, lanes):
        def lower(context, builder, signature, values):
            rule, vector = floats if lanes.dtype == types.float32 else integers, values[0]
            while (half := vector.type.count // 2) > 0:
                halves = (_shuffle(builder, vector, range(at, at + half)) for at in (0, half))
                vector = rule(builder, *halves)
            return builder.extract_element(vector, _INDEX(0))

        return lanes.dtype(lanes), lower

    return intrinsic(reduce)


total = _reduction(ir.IRBuilder.add, ir.IRBuilder.fadd)  # in the lanes' own type
greatest = _reduction(None, _extreme(">"))


@intrinsic
def mask_bits(_, mask):
    """A number whose bit i is set if lane i is true."""

    def lower(context, builder, signature, values):
        return builder.zext(builder.bitcast(values[0], ir.IntType(LANES)), ir.IntType(64))

    return types.int64(mask), lower


@intrinsic
def ones(_, number):
    """How many bits of a number are set."""
    return number(number), lambda context, builder, signature, values: builder.ctpop(*values)


@intrinsic
def count_bytes(_, lanes):
    """The sum of lanes of bytes."""

    def lower(context, builder, signature, values):
        wide = builder.zext(values[0], ir.VectorType(_INDEX, LANES))
        return _call(builder, "vector.reduce.add", _INDEX, wide)

    return types.int32(lanes), lower


@intrinsic
def look_up(_, table, start, indices):
    """`table[start + indices % 8]`, for 32-bit entries. Written so that it becomes one shuffle."""

    def lower(context, builder, signature, values):
        address = _address(context, builder, table, *values[:2])
        eight = ir.VectorType(context.get_value_type(table.dtype), 8)
        entries = builder.load(builder.bitcast(address, eight.as_pointer()), align=1)
        places = builder.and_(values[2], values[2].type([7] * LANES))
        found = context.get_value_type(signature.return_type)(None)
        for lane in map(_INDEX, range(LANES)):
            entry = builder.extract_element(entries, builder.extract_element(places, lane))
            found = builder.insert_element(found, entry, lane)
        return found

    return Lanes(table.dtype)(table, types.intp, indices), lower
