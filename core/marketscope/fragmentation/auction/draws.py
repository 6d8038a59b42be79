"""Random numbers and elementary functions in lanes.

The generator is Chris Doty-Humphrey's SFC64, the same as `numpy.random.SFC64`. The polynomials
are minimax fits, good to a few parts in a million.
"""

import math
from typing import Any

import numpy as np

from marketscope.arrays import Array
from marketscope.fragmentation.lanes import (
    LANES,
    bits_of,
    from_bits,
    load,
    multiply_add,
    polynomial,
    store,
    to_float,
    to_int,
)
from marketscope.jit import inline, kernel

STREAMS = 8
GENERATOR = np.dtype([("words", "u8", 3 * STREAMS), ("counter", "u8")])
"""Eight generators that step together."""

UNIT = 2**20
"""Normal numbers are whole multiples of 1/UNIT, so that their sums are exact in any order."""

TAIL = 6.6
"""No normal number is further from 0: the chance of that would be 4e-11."""

_POWER_OF_TWO = (1.0, 0.693124185, 0.240240988, 0.0559065012, 0.00958287125)
_LOG = (-2.00001691, 0.999749309, -0.664827654, 0.508830467, -0.444056096, 0.286044471)
_SINE = (3.14158202, -5.1671427, 2.54189809, -0.554633671)
_COSINE = (0.999999953, -4.93479286, 4.05841187, -1.33187985, 0.219696085)

# -2 log(1 + x) / x in units squared, so that the radius needs no scaling.
_SCALED_LOG = tuple(coefficient * UNIT**2 for coefficient in _LOG)
_SCALED_LOG_TWO = -2 * math.log(2) * UNIT**2
_ROOT_HALF = int(np.float32(math.sqrt(0.5)).view(np.int32))
_ONE = int(np.float32(1).view(np.int32))
_ROUNDER = 1.5 * 2**23 + 127  # adding it leaves a whole number's exponent field in the low bits


@inline
def _step(a: Any, b: Any, c: Any, counter: Any) -> Any:
    word = a + b + counter
    return word, b ^ (b >> 11), c + (c << 3), ((c << 24) | (c >> 40)) + word


@kernel
def fill_random(generator: Any, out: Array, length: int) -> None:
    """Fill `out` with random bits up to `length`, rounded up to a multiple of 64 bytes."""
    words, counter = generator.words, generator.counter
    a, b, c = load(words, 0), load(words, STREAMS), load(words, 2 * STREAMS)
    counters = (a ^ a) + counter
    per_step = 8 * STREAMS // out.itemsize
    steps = (length + per_step - 1) // per_step
    for step in range(steps):
        word, a, b, c = _step(a, b, c, counters)
        store(out, step * per_step, word)
        counters = counters + 1
    store(words, 0, a)
    store(words, STREAMS, b)
    store(words, 2 * STREAMS, c)
    generator.counter = counter + np.uint64(steps)


@kernel
def random_below(generator: Any, limit: int) -> int:
    """One whole number from 0 to `limit` - 1, from the first stream."""
    words = generator.words
    word, words[0], words[STREAMS], words[2 * STREAMS] = _step(
        words[0], words[STREAMS], words[2 * STREAMS], generator.counter
    )
    generator.counter += np.uint64(1)
    return int(np.int64(word >> 11) * 2.0**-53 * limit)


@inline
def uniform(words: Any) -> Any:
    """Random bits as numbers strictly between 0 and 1."""
    return from_bits((words >> 9) | _ONE) - (1 - 2.0**-24)


@inline
def power_of_two(x: Any, factor: float) -> Any:
    """2^(x factor), for exponents from -126 to 126."""
    rounded = multiply_add(x, factor, _ROUNDER)
    fraction = multiply_add(x, factor, _ROUNDER - rounded)
    return polynomial(fraction, _POWER_OF_TWO) * from_bits(bits_of(rounded) << 23)


@kernel
def fill_normal(words: Array, out: Array, length: int) -> None:
    """Turn random bits into standard normal numbers times UNIT, up to `length` rounded up to 64.

    The method of Box and Muller (1958, Ann. Math. Stat. 29, 610), with half a turn of angles and a
    random sign. Two short loops run faster than one long one.
    """
    for start in range(0, length, 2 * LANES):
        word = load(words, start)
        # A uniform number is (1 + x) 2^exponent, with 1 + x between √½ and √2.
        bits = bits_of(to_float((word >> 1) | 1)) + (_ONE - _ROOT_HALF)
        x = from_bits((bits & (2**23 - 1)) + _ROOT_HALF) - 1
        exponent = to_float((bits >> 23) - (127 + 31))
        store(out, start, x * polynomial(x, _SCALED_LOG) + exponent * _SCALED_LOG_TWO)
    for start in range(0, length, 2 * LANES):
        word = load(words, start + LANES)
        radius = from_bits(bits_of(math.sqrt(from_bits(load(out, start)))) | (word << 31))
        angle = to_float(word) * 2.0**-32
        square = angle * angle
        store(out, start, to_int(radius * polynomial(square, _COSINE)))
        store(out, start + LANES, to_int(radius * (angle * polynomial(square, _SINE))))
