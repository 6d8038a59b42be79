"""Arrays whose every entry is eight doubles, for kernels that work on eight segments at once.

A kernel that is written for numbers takes such entries as it is, and `math.exp` takes them too.
"""
# mypy: allow-untyped-defs

import math
from typing import Any

from numba import carray, types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from marketscope.fragmentation.lanes import Lanes, polynomial, where
from marketscope.fragmentation.model import MARKETS

BATCH = 8
_DOUBLES = Lanes(types.float64, BATCH)
_MOST_ENTRIES = 2 * MARKETS[1] * (MARKETS[1] - 1)  # no array in `action` is larger

_LEAST_EXPONENT = -300.0  # below it exp gives 0, so that no square of it is slow and subnormal
_ROUNDER = 1.5 * 2**52 + 1023  # adding it leaves a whole number's exponent field in the low bits
_LOG_TWO = (
    0.693359375,
    -2.1219444005469058e-4,
)  # the first part multiplies exactly
_SERIES = tuple(1 / math.factorial(power) for power in range(14))


@intrinsic
def stack_space(_):
    """Room for one array in the calling kernel's own frame, and so only until that returns."""

    def lower(context, builder, signature, values):
        return cgutils.alloca_once(builder, context.get_value_type(_DOUBLES), _MOST_ENTRIES)

    return types.CPointer(_DOUBLES)(), lower


@intrinsic
def _first_number(_, batches):
    def lower(context, builder, signature, values):
        data = context.make_array(batches)(context, builder, values[0]).data
        return builder.bitcast(data, context.get_value_type(signature.return_type))

    return types.CPointer(types.float64)(batches), lower


def numbers(batches: Any) -> Any:
    """The same memory as plain numbers, with the lanes along one more axis."""


@overload(numbers)
def _numbers(batches):
    return lambda batches: carray(_first_number(batches), batches.shape + (BATCH,))  # noqa: RUF005


@intrinsic
def _power_of_two(_, rounded):
    def lower(context, builder, signature, values):
        words = context.get_value_type(Lanes(types.int64, BATCH))
        shifted = builder.shl(builder.bitcast(values[0], words), words([52] * BATCH))
        return builder.bitcast(shifted, values[0].type)

    return rounded(rounded), lower


@overload(math.exp)
def _exp(x):
    """By the range reduction of Cody and Waite (1980), Software Manual for the Elementary
    Functions, chapter 6, and Taylor's series. It holds up to x = 709."""

    def exp(x):
        rounded = x * (1 / math.log(2)) + _ROUNDER
        whole = rounded - _ROUNDER
        rest = x - whole * _LOG_TWO[0] - whole * _LOG_TWO[1]
        return where(x < _LEAST_EXPONENT, 0.0, polynomial(rest, _SERIES) * _power_of_two(rounded))

    return exp if x == _DOUBLES else None
