"""Classes with r = 1."""

import numpy as np
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose

from marketscope import fragmentation as fr
from tests.fragmentation.theory.literal_jumps import JumpTrader
from tests.fragmentation.theory.strategies import models

MIXED = fr.Model(
    theta=(0.3, 0.7),
    beta=1 / 0.27,
    p_buy=(0.8, 0.2) * 2,
    r=(0.005, 0.005, 1, 1),
    sizes=(1, 1, 4, 4),
)


def simulated_loyalty(model, traders, rounds):
    sim = fr.Simulation(model, traders).advance(rounds)
    return np.mean([sim.advance(rounds // 40).loyalty() for _ in range(40)], axis=0)


@settings(max_examples=10)
@given(models(most_markets=3))
def test_a_fast_class_chooses_as_its_markov_chain_does(model):
    model = model.replace(r=[1, *np.full(model.classes, model.r)[1:]])
    state, limit = fr.homogeneous_state(model), fr.long_memory_state(model)
    assert_allclose(
        state.probabilities[0], JumpTrader(model, state.ratios).fast_choices(), atol=1e-7
    )
    (peak,) = limit.peaks[0]
    assert_allclose(peak.probabilities, JumpTrader(model, limit.ratios).fast_choices(), atol=1e-7)


@pytest.mark.parametrize("beta", [0, 10_000])
def test_at_the_ends_of_beta_they_choose_at_random_or_stay_while_they_gain(beta):
    model = fr.Model(theta=(0.2, 0.6, 0.9), beta=beta, r=1, p_buy=(0.9, 0.3))
    limit = fr.long_memory_state(model)
    trader = JumpTrader(model, limit.ratios)
    leaving = [
        1 - trader.expected(lambda score: float(score * beta > 0), market) for market in range(3)
    ]
    assert limit.converged
    departures = limit.peaks[0][0].probabilities * leaving
    assert_allclose(departures, departures[0], rtol=1e-3)


def test_the_limit_of_fast_and_slow_traders_is_what_runs_approach():
    limit = fr.long_memory_state(MIXED)
    assert_allclose(limit.loyalty[:, 0], [1, 0, 0.486, 0.514], atol=1e-3)
    runs = [
        simulated_loyalty(MIXED.with_slow_r(r), 10_000, round(40 / r)) for r in (0.02, 0.005, 0.002)
    ]
    assert_allclose(runs[1][:, 0], [0.96, 0.04, 0.49, 0.51], atol=0.015)
    gaps = [np.abs(run - limit.loyalty).max() for run in runs]
    assert gaps[0] > 2 * gaps[1] > 4 * gaps[2]
    assert gaps[2] < 0.01


def test_with_only_fast_traders_the_state_is_a_runs_with_fees_too():
    fees = {"trade_fee": (0.9, 0, 0.2), "profit_fee": (0, 0.3, 1)}
    model = fr.Model(theta=(0.2, 0.5, 0.8), beta=6, r=1, sizes=(2, 1), **fees)
    limit, sim = fr.long_memory_state(model), fr.Simulation(model, 50_000).advance(200)
    assert_allclose(limit.loyalty, simulated_loyalty(model, 50_000, 120), atol=0.003)
    assert_allclose(limit.shares, sim.history.shares[20:].mean(axis=0), atol=0.002)
    assert_allclose(limit.scores, sim.history.scores[20:].mean(axis=0), atol=0.002)
    assert limit.stable
    assert not fr.thresholds(model).first("appears")


def test_the_share_of_fast_traders_moves_the_thresholds_and_is_an_axis():
    plane = fr.Plane(along="share_fast")
    assert plane.value_of(MIXED) == pytest.approx(0.8)
    assert_allclose(plane.model_at(MIXED, 0.2, 0.27).arrays().shares, [0.4, 0.4, 0.1, 0.1])
    onsets = [fr.thresholds(plane.model_at(MIXED, x, 1)).weak_onset for x in (0, 0.5, 0.8)]
    assert onsets[0] == pytest.approx(
        fr.thresholds(fr.Model(theta=(0.3, 0.7))).weak_onset, abs=1e-4
    )
    assert onsets[0] > onsets[1] + 0.002 > onsets[2] + 0.01
    diagram = fr.phase_diagram(MIXED, "share_fast", bottom=0.25, resolution=4)
    regimes = [diagram.region_at(0.8, onsets[2] + side).structure.regime for side in (1e-3, -1e-3)]
    assert regimes == ["unfragmented", "weak"]
    with pytest.raises(ValueError, match="needs a class with r = 1"):
        fr.phase_diagram(fr.Model(), "share_fast")


def test_a_scan_of_memory_leaves_fast_classes_fast_unless_all_are():
    rates = {"predicted_r": (), "simulated_r": (0.02,)}
    scan = fr.scan_memory(MIXED, 500, **rates)
    assert scan.simulated_r == [0.02]
    assert_allclose(scan.loyalty.limit, MIXED.arrays().shares @ fr.long_memory_state(MIXED).loyalty)
    scan = fr.scan_memory(fr.Model(r=1), 500, predicted_r=(), simulated_r=())
    assert_allclose(scan.orders.limit, fr.long_memory_state(fr.Model()).shares)
