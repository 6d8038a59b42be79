import numba
import numpy as np
import pytest
from scipy import stats

from marketscope.fragmentation.auction import draws
from marketscope.fragmentation.auction.draws import STREAMS, TAIL, UNIT
from marketscope.fragmentation.auction.traders import GOLDEN
from marketscope.fragmentation.lanes import LANES, load, store


def generator(seed):
    record = np.zeros(1, draws.GENERATOR)[0]
    record["words"] = np.random.default_rng(seed).bit_generator.random_raw(3 * STREAMS)
    return record


def numpy_twin(record, stream):
    twin = np.random.SFC64()
    words = np.append(record["words"][stream::STREAMS], record["counter"])
    twin.state = twin.state | {"state": {"state": words}}
    return twin


def normals(words):
    out = np.empty(len(words), np.int32)
    draws.fill_normal(words, out, len(words))
    return out / UNIT


def random_words(count):
    words = np.empty(count, np.int32)
    draws.fill_random(generator(2), words, count)
    return words


@numba.njit
def elementary(words, exponents, uniforms, powers):
    for start in range(0, len(words), LANES):
        store(uniforms, start, draws.uniform(load(words, start)))
        store(powers, start, draws.power_of_two(load(exponents, start), 2.0))


def test_every_stream_is_numpys_sfc64():
    record = generator(1)
    expected = np.array([numpy_twin(record, each).random_raw(20) for each in range(STREAMS)]).T
    words = np.empty(20 * 2 * STREAMS, np.int32)
    for half in np.split(words, 2):
        draws.fill_random(record, half, len(half))
    assert (words.view(np.uint64).reshape(20, STREAMS) == expected).all()


def test_single_draws_follow_the_first_stream():
    record = generator(1)
    expected = (np.random.Generator(numpy_twin(record, 0)).random(50) * 1000).astype(int)
    assert [draws.random_below(record, 1000) for _ in range(50)] == expected.tolist()


def test_uniforms_stay_inside_and_powers_are_accurate():
    words = np.append(random_words(2**16 - 16), np.int32([0, -1] * 8))
    exponents = np.linspace(-62, 62, len(words), dtype=np.float32)
    uniforms, powers = np.empty((2, len(words)), np.float32)
    elementary(words, exponents, uniforms, powers)
    assert uniforms == pytest.approx(words.view(np.uint32) / 2**32, abs=2**-24)
    assert (uniforms.min(), uniforms.max()) == (2**-24, 1 - 2**-24)
    assert np.abs(powers / 4.0 ** exponents.astype(float) - 1).max() < 3.1e-6


def test_normals_are_box_muller_to_the_end_of_the_tails():
    words = random_words(2**16).reshape(-1, 2, LANES)
    words[0, 0] = (1 << np.arange(LANES)).astype(np.int32)
    words[1, 0], words[1, 1], words[2, 0] = 0, 0, -1
    uniform = ((words[:, 0].view(np.uint32) >> 1) | 1).astype(np.float32).astype(float) / 2**31
    radius = np.sqrt(-2 * np.log(uniform)) * (1 - 2 * (words[:, 1] & 1))
    angle = np.pi * words[:, 1] / 2**32
    found = normals(words.ravel())
    assert np.abs(found - np.stack([np.cos(angle), np.sin(angle)] * radius, 1).ravel()).max() < 6e-6
    assert 6.5 < np.abs(found).max() < TAIL


def test_normals_have_the_right_law_and_no_partner():
    z = normals(random_words(2**21))
    assert stats.kstest(z[: 2**18], "norm").pvalue > 1e-3
    for level in (-4, -3, 3, 4):
        expected = len(z) * stats.norm.sf(abs(level))
        assert abs(np.sum(z / level > 1) - expected) < 4 * expected**0.5
    for power in z, z**2:
        assert abs(np.corrcoef(power[LANES:], power[:-LANES])[0, 1]) < 4 / len(z) ** 0.5


def test_side_and_market_fill_the_square_evenly():
    # The lattice (w, GOLDEN w) has a discrepancy of at most the sum of the partial quotients of
    # GOLDEN / 2^32, plus one, over 2^32 (Niederreiter).
    a, b, quotients = 2**32, GOLDEN, 1
    while b:
        a, b, quotients = b, a % b, quotients + a // b
    assert a == 1
    assert quotients / 2**32 < 2**-24
