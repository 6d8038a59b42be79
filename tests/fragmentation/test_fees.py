"""Fees in the simulation and in each part of the theory. Random models have them too."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from marketscope import fragmentation as fr
from tests.fragmentation.theory import literal

MIRRORED = fr.Model(theta=(0.3, 0.5, 0.7))


def test_reference_moments():
    model = MIRRORED.replace(profit_fee=(0.1, 0.2, 0), trade_fee=(0, 0.05, 0.1))
    land = fr.Landscape(model, (1.2, 1, 0.8))
    assert_allclose(land.mean_scores, (0.51426, 0.52366, 0.50402), atol=6e-6)
    assert_allclose(land.mean_squares, (0.72103, 0.61174, 0.69943), atol=6e-6)


@pytest.mark.parametrize("solve", [fr.homogeneous_state, fr.long_memory_state])
def test_reference_state_and_revenue(solve):
    state = solve(MIRRORED.replace(beta=1 / 0.3, profit_fee=(0, 0.1, 0), trade_fee=(0, 0, 0.05)))
    assert_allclose(state.ratios, (1.07748, 0.99340, 0.92931), atol=6e-6)
    assert_allclose(state.shares, (0.33266, 0.36142, 0.30592), atol=6e-6)
    assert_allclose(state.revenue, (0, 0.02514, 0.00911), atol=6e-6)


def test_a_small_fee_takes_a_third_of_a_markets_following():
    model = fr.Model(r=0.02, profit_fee=(0, 0.05, 0))
    expected = [[0.481, 0.452, 0.066], [0.409, 0.421, 0.170]]
    sim = fr.Simulation(model).advance(4000)
    assert_allclose(
        np.mean([sim.advance(500).loyalty() for _ in range(8)], 0), expected, atol=0.012
    )
    assert_allclose(fr.stationary_density(model, traders=20_000).loyalty, expected, atol=0.02)


def with_random_fees(seed):
    """Every third has a market so dear that its mean score is negative."""
    random = np.random.default_rng(seed)
    markets = random.integers(2, 4)
    trade_fee = random.uniform(0, 0.15, markets)
    trade_fee[0] += 1.1 * (seed % 3 == 0)
    return fr.Model(
        theta=random.uniform(0.2, 0.8, markets),
        profit_fee=random.uniform(0, 0.2, markets),
        trade_fee=trade_fee,
        beta=1 / random.uniform(0.17, 0.3),
        r=random.uniform(0.01, 0.02),
        p_buy=random.uniform([0.6, 0.1], [0.9, 0.4]),
    )


@pytest.mark.parametrize("seed", range(9))
def test_equation_4_agrees_with_simulation(seed):
    model = with_random_fees(seed)
    density, sim = fr.stationary_density(model, traders=10_000), fr.Simulation(model, 10_000, seed)
    assert density.converged
    sim.advance(6000)
    loyalty = np.mean([sim.advance(250).loyalty() for _ in range(8)], axis=0)
    assert_allclose(loyalty, density.loyalty, atol=0.02)
    shares, trades, revenue, scores = (
        getattr(sim.history, name)[-2000:].mean(axis=0)
        for name in ("shares", "trades", "revenue", "scores")
    )
    assert_allclose(shares, density.shares, atol=0.02)
    assert_allclose(trades / 10_000, density.trades, atol=0.007)
    assert_allclose(revenue, density.revenue, atol=0.005)
    assert_allclose(scores, density.scores, atol=0.005)


def test_one_profit_fee_for_all_only_rescales_beta():
    """Scores shrink by 1 − φ, and actions don't depend on their unit."""
    free = fr.Model(theta=(0.3, 0.47, 0.7), beta=1 / 0.22)
    dear = free.replace(profit_fee=0.4, beta=free.beta / 0.6)
    for ours, theirs in zip(fr.classify(dear).peaks, fr.classify(free).peaks, strict=True):
        assert_allclose([p.depth for p in ours], [p.depth for p in theirs], rtol=1e-4)
    onsets = [[each.inverse_beta for each in fr.thresholds(model)] for model in (dear, free)]
    assert_allclose(onsets[0], 0.6 * np.array(onsets[1]), atol=2e-5)
    for solve in fr.long_memory_state, fr.stationary_density:
        assert_allclose(solve(dear).loyalty, solve(free).loyalty, atol=0.002)


def test_escapes_beside_a_market_that_loses_money_are_scipys():
    model = fr.Model(theta=(0.5, 0.4, 0.5), trade_fee=(0, 0.05, 1.5), beta=6)
    land = fr.Landscape(model, (1, 1, 1))
    assert land.mean_scores[2] < 0
    assert [peak.market for peak in land.peaks] == [0, 1]
    trader = literal.Trader(land.mean_scores, land.mean_squares, land.beta)
    for path in land.escape_paths:
        assert path.action == pytest.approx(trader.action(path.nodes[0], path.nodes[-1]), 0.01)


@pytest.mark.parametrize("beta", [0, 5, 10_000])
@pytest.mark.parametrize("fees", [(1, 0), (1, 2), (0, (2, 1.5, 1.2))])
def test_traders_who_gain_nothing_anywhere_have_one_peak(beta, fees):
    land = fr.Landscape(fr.Model(beta=beta, profit_fee=fees[0], trade_fee=fees[1]), (1, 1, 1))
    (point,) = land.fixed_points
    assert_allclose(land.drift(point.position), 0, atol=1e-9)
    assert (point.eigenvalues <= -1 + 1e-9).all()


def test_a_fee_tells_like_markets_apart():
    model = fr.Model(theta=(0.5, 0.5), profit_fee=(0.05, 0), beta=5)
    assert fr.long_memory_state(model).loyalty.tolist() == [[0, 1], [0, 1]]
    mirrored = fr.Model(theta=(0.3, 0.7), trade_fee=(0, 0.1), beta=2)
    assert_allclose(
        fr.homogeneous_state(mirrored).ratios, literal.homogeneous(mirrored)[1][0], 1e-5
    )


def test_one_round_and_a_lone_trader_pay_the_fees():
    dear = MIRRORED.replace(profit_fee=0.25, trade_fee=0.9, beta=0, r=1)
    free, paid = (fr.auction_round(model).bids for model in (MIRRORED, dear))
    assert_allclose(paid.scores, free.traded * (0.75 * free.scores - 0.9))
    land = fr.Landscape(dear, (1.2, 1, 0.8))
    steps = fr.LoneTrader((0, 0)).advance(dear, land.ratios, 0, 200_000)
    assert_allclose(steps.T @ steps / len(steps), land.diffusion((0, 0)), atol=0.004)


@pytest.mark.parametrize("along", ["profit_fee_2", "trade_fee_all"])
def test_a_fee_is_an_axis_of_the_phase_diagram(along):
    model, plane = fr.Model(theta=(0.3, 0.7)), fr.Plane(along=along)
    at = plane.model_at(model, 0.2, 0.2)
    assert at.terms()[1:].tolist() == ([[0, 0.2], [0, 0]] if "2" in along else [[0, 0], [0.2, 0.2]])
    assert plane.value_of(at) == 0.2
    diagram = fr.phase_diagram(model, along, right=0.4, bottom=0.08, resolution=6)
    regimes = set()
    for x, height in (0.03, 0.29), (0.05, 0.17), (0.35, 0.27), (0.3, 0.1):
        regimes.add(regime := fr.classify(plane.model_at(model, x, height)).regime)
        assert diagram.region_at(x, height).structure.regime == regime
    assert len(regimes) > 1


@pytest.mark.parametrize(
    ("fees", "message"),
    [
        ({"profit_fee": 10}, "profit_fee must be a number from 0 to 1, not 10"),
        ({"trade_fee": (0, -0.1, 0)}, "trade_fee must be a number from 0 to 2, not -0.1"),
        ({"trade_fee": float("nan")}, "trade_fee must be a number"),
        ({"profit_fee": (0.1, 0.2)}, "one for each of the 3 markets"),
    ],
)
def test_a_bad_fee_is_refused_and_the_run_goes_on(fees, message):
    sim = fr.Simulation(fr.Model(), 100).advance(10)
    with pytest.raises(ValueError, match=message):
        sim.model = sim.model.replace(**fees)
    assert (
        sim.advance(10).attractions == fr.Simulation(fr.Model(), 100).advance(20).attractions
    ).all()
