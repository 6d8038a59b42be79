import math

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose

from marketscope import fragmentation as fr
from marketscope.fragmentation.lanes import load, store
from marketscope.fragmentation.theory.escapes import NO_CLASS, Escapes, peaks_at


def test_exp_in_lanes_is_exp():
    @numba.njit
    def in_lanes(values):
        for start in range(0, len(values), 8):
            store(values, start, math.exp(load(values, start)))
        return values

    x = np.r_[np.random.default_rng(1).uniform(-300, 700, 4000), 0, -1e-20, np.nan, -1e9, -np.inf]
    x = np.r_[x, -300, 709, 0.5]
    assert_allclose(in_lanes(x.copy()), np.exp(x), rtol=5e-16)


@pytest.mark.parametrize("exact", [False, True])
def test_rough_depths_pick_the_same_large_peaks(exact):
    rng, rough_ones = np.random.default_rng(5), 0
    for markets in rng.integers(2, 7, 120):
        model = fr.Model(theta=rng.random(markets), p_buy=rng.random(2), T=rng.uniform(0.04, 0.25))
        ratios = np.exp(rng.normal(0, 0.3, markets))
        full = peaks_at(model.arrays(), ratios, Escapes(exact))
        rough = peaks_at(model.arrays(), ratios, Escapes(exact, NO_CLASS))
        assert ((full.depths == 0) == (rough.depths == 0)).all()
        assert_allclose(rough.depths, full.depths, rtol=0.4)
        rough_ones += (rough.depths != full.depths).any()
    assert rough_ones > 60
