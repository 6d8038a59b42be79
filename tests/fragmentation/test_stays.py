"""A single trader's stay at a peak, against r."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import cumulative_trapezoid

from marketscope import fragmentation as fr
from marketscope.errors import ConvergenceError
from marketscope.fragmentation.flow.exits import exits_from
from tests.fragmentation.theory.literal_jumps import JumpTrader, plain_stays

FAIR = fr.Model(theta=(0.5, 0.5), beta=1 / 0.1)


@pytest.fixture(scope="module")
def fair():
    return fr.arrhenius(FAIR, (1, 1), r=[1 / 4, 1 / 10, 1 / 20, 1 / 40, 1 / 60])


def test_the_measured_slope_is_the_exact_action_and_not_the_gaussian_one(fair):
    assert (fair.exact_action, fair.gaussian_action) == pytest.approx((0.46803, 0.39441), abs=1e-5)
    assert fair.gaussian_action + 0.05 < fair.slope.low < fair.exact_action < fair.slope.high < 0.48


def test_splitting_agrees_with_plain_simulation(fair):
    assert np.isfinite(fair.plain[:, 0]).tolist() == [True, True, False, False, False]
    assert (fair.plain[:2, 1] < fair.simulated[:2, 2]).all()
    assert (fair.simulated[:2, 1] < fair.plain[:2, 2]).all()


def test_equation_4_against_the_closed_form_of_a_first_passage(fair):
    land = fr.Landscape(FAIR, (1, 1))
    peak = abs(land.peaks[fair.peak].position[0])
    x = np.linspace(-1.6, peak / 2, 4001)
    heights, noise = fr.potential(land, x), land.diffusion(x[:, None])[:, 0, 0]
    heights -= heights.min()
    for r, ours in list(zip(fair.r, fair.equation_4, strict=True))[1:]:
        behind = cumulative_trapezoid(np.exp(-heights / r) / noise, x, initial=0)[x > -peak]
        stay = 2 / r * np.trapezoid(behind * np.exp(heights[x > -peak] / r), x[x > -peak])
        assert ours == pytest.approx(np.log(stay), abs=0.02)


def test_splitting_against_a_literal_simulation_among_four_markets_with_fees():
    model = fr.Model(theta=(0.3, 0.5, 0.6, 0.7), beta=1 / 0.11, trade_fee=(0, 0.1, 0, 0.05))
    ratios = (1.1, 1, 0.9, 1)
    found = fr.arrhenius(model, ratios, 1, peak=1, r=[0.12])
    exits = exits_from(fr.Landscape(model, ratios, 1, action="exact"), 1)
    stays = plain_stays(JumpTrader(model, ratios, 1), exits, 0.12, 1500)
    assert_allclose(found.simulated[0], np.log(stays.mean()), atol=0.15)
    assert np.isnan([found.equation_4[0], *found.slope]).all()


def test_stays_that_hang_on_a_few_lucky_rounds_follow_the_action_too():
    found = fr.arrhenius(FAIR.replace(beta=40), (1, 1), r=[1 / 20, 1 / 40])
    assert np.ptp(found.simulated, axis=1).max() < 1
    assert found.slope.value == pytest.approx(found.exact_action, rel=0.03)


def test_a_seed_gives_one_result():
    first, again, other = (
        fr.arrhenius(FAIR, (1, 1), r=[0.3], runs=3, seed=seed).simulated for seed in (1, 1, 2)
    )
    assert (first == again).all()
    assert (first != other).all()


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({"beta": 1}, {}, "there is one peak"),
        ({}, {"peak": 2}, "peak must be from 0 to 1"),
        ({}, {"r": [0.1, 0]}, "r must be a number from"),
        ({}, {"r": [0.005]}, "r must be at least 0.009361, not 0.005"),
        ({}, {"r": 0.1}, "r must be a list"),
        ({}, {"runs": 1}, "runs must be"),
    ],
)
def test_what_cannot_be_timed_is_refused(changes, options, message):
    with pytest.raises(ValueError, match=message):
        fr.arrhenius(FAIR.replace(**changes), (1, 1), **options)


def test_an_unresolved_action_is_not_shown_as_a_slope():
    with pytest.raises(ConvergenceError, match="not resolved"):
        fr.arrhenius(fr.Model(beta=5000), (1, 1, 1))
