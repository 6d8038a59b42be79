"""The kernels play the model: exact rules round by round, and the right distribution."""

import numpy as np
import pytest
from scipy import special, stats

from marketscope import fragmentation as fr
from marketscope.fragmentation.payoffs import class_moments
from tests.fragmentation.auction import literal

EIGHT = tuple(np.linspace(0.1, 0.9, 8))


def by_class(sim, values):
    return np.split(values, sim.class_sizes.cumsum()[:-1])


@pytest.mark.parametrize(
    ("model", "traders"),
    [
        (fr.Model(r=0.3), 40),
        (fr.Model(theta=(0, 1), r=0.5, beta=2), 3),
        (fr.Model(theta=EIGHT, beta=(2, 6, 1), r=(0.5, 0.2, 1), p_buy=(0.9, 0.4, 0)), 50),
        (fr.Model(beta=1000, r=0.9, sizes=(3, 1), delta=0.4, sigma_bid=2, sigma_ask=0.5), 35),
        (fr.Model(r=0.3, profit_fee=(0.2, 1, 0), trade_fee=(0, 0.3, 0.6), sigma_ask=2), 40),
        (fr.Model(theta=EIGHT, beta=200, r=0.6, profit_fee=EIGHT[::-1], trade_fee=2), 70),
    ],
)
def test_agrees_in_distribution_with_the_literal_model(model, traders):
    runs, rounds = 120, 15

    def summary(attractions, record):
        prices = record["prices"]
        columns = [record[name] for name in ("shares", "trades", "scores", "revenue")]
        columns += [np.isnan(prices), np.nan_to_num(prices), np.nan_to_num(prices) ** 2]
        columns += [attractions, attractions**2, attractions.max(axis=1, keepdims=True)]
        return np.concatenate([column.mean(axis=0) for column in columns])

    ours, theirs = [], []
    for seed in range(runs):
        sim = fr.Simulation(model, traders, seed).advance(rounds)
        slow = literal.simulate(model, traders, rounds, seed)
        theirs.append(summary(*slow))
        ours.append(
            summary(sim.attractions, {name: getattr(sim.history, name) for name in slow[1]})
        )
    error = np.sqrt((np.var(ours, axis=0) + np.var(theirs, axis=0)) / runs)
    assert (np.abs(np.mean(ours, axis=0) - np.mean(theirs, axis=0)) <= 4 * error).all()


@pytest.mark.parametrize("traders", [2, 33, 1025, 5000])
@pytest.mark.parametrize("theta", [(0.3, 0.6), (0.2, 0.4, 0.5, 0.6, 0.9), EIGHT])
def test_as_many_buyers_as_sellers_score(traders, theta):
    # At r = 1 the attractions are the round's scores; class 1 only buys and class 2 only sells.
    sim = fr.Simulation(fr.Model(theta=theta, r=1, beta=1, p_buy=(1, 0), sigma_ask=2), traders)
    unpaid = 0
    for _ in range(20):
        scores = sim.advance().attractions
        assert ((scores > 0).sum(axis=1) <= 1).all()
        for side, mean in zip(by_class(sim, scores), sim.history.scores[-1], strict=True):
            unpaid += np.abs((side > 0).sum(axis=0) - sim.history.trades[-1]).sum()
            assert side.sum() / len(side) == pytest.approx(mean, rel=1e-5)
    assert unpaid <= 1  # about one order in three million is the price itself, and scores 0


@pytest.mark.parametrize("theta", [0, 0.3, 1])
def test_a_lone_pair_trades_whenever_the_bid_is_the_higher(theta):
    sim = fr.Simulation(fr.Model(theta=(theta, theta), beta=0, p_buy=(1, 0)), 2).advance(30_000)
    met = np.isfinite(sim.history.prices)
    assert sim.history.trades[met].mean() == pytest.approx(special.ndtr(0.5**0.5), abs=0.014)
    buyer, seller = sim.history.scores.T
    assert theta * buyer == pytest.approx((1 - theta) * seller, abs=2e-6)


@pytest.mark.parametrize("sellers", [3, 60, 900])
def test_every_valid_order_is_equally_likely_to_trade(sellers):
    buyers, rounds = 1100, 1500
    model = fr.Model(theta=(0.5, 0.5), beta=0, r=1, p_buy=(1, 0), sizes=(buyers, sellers), delta=3)
    sim = fr.Simulation(model, buyers + sellers)
    scores = np.array([sim.advance().attractions[:buyers].sum(axis=1) for _ in range(rounds)])
    wins = (scores > 0).sum(axis=0)
    chance = wins.mean() / rounds
    assert wins.var() == pytest.approx(rounds * chance * (1 - chance), rel=0.16)
    for place in np.arange(buyers) % 32, np.arange(buyers) // 100:
        expected = np.bincount(place) * wins.mean()
        assert stats.chisquare(np.bincount(place, wins), expected).pvalue > 1e-3


@pytest.mark.parametrize("beta", [0, 0.5, 5, 60, 10_000])
@pytest.mark.parametrize(("trade_fee", "closed"), [(0, []), (2, []), (1, [0, 4])])
def test_open_markets_are_chosen_by_the_logit_rule(beta, trade_fee, closed):
    model = fr.Model(theta=EIGHT[:5], r=0.05, beta=3, trade_fee=trade_fee)
    sim = fr.Simulation(model, 5000, closed=closed).advance(30)
    sim.model.beta, errors, shut = beta, [], np.where(np.isin(range(5), closed), np.inf, 0)
    for _ in range(60):
        chances = special.softmax(beta * sim.attractions - shut, axis=1)
        came = sim.advance().history.shares[-1] * sim.traders
        errors.append((came - chances.sum(axis=0), (chances * (1 - chances)).sum(axis=0)))
    error, variance = np.sum(errors, axis=0)
    assert (np.abs(error) < 4 * np.sqrt(variance) + 1).all()


def test_scores_have_the_moments_of_the_theory():
    model = fr.Model(theta=(0.2, 0.7), beta=0, r=1, p_buy=(0.9, 0.3), delta=0.8, sigma_bid=1.5)
    sim = fr.Simulation(model, 10**6).advance()
    for kind, scores in enumerate(by_class(sim, sim.attractions)):
        mean, square = class_moments(model.arrays(), kind, np.array([1.5, 1.5]))
        assert 2 * scores.mean(axis=0) == pytest.approx(mean, rel=0.015)
        assert 2 * (scores**2).mean(axis=0) == pytest.approx(square, rel=0.02)


def test_the_population_of_figure_5():
    sim = fr.Simulation(fr.Model(theta=(0.3, 0.35, 0.7), beta=1 / 0.21, r=0.01)).advance(20_000)
    expected = np.array([[0.162, 0.837, 0.001], [0.111, 0.877, 0.012]])
    assert sim.loyalty() == pytest.approx(expected, abs=0.012)
    assert sim.history.ratios[-2000:].mean(axis=0) == pytest.approx([1.040, 1.033, 0.765], abs=0.01)


def test_the_ratio_of_figure_7():
    sim = fr.Simulation(fr.Model(theta=(0.2, 0.5, 0.8), beta=1 / 0.3), 10**5).advance(510)
    found = [sim.history.ratios[at - 10 : at + 10, 0].mean() for at in (100, 500)]
    assert found == pytest.approx([1.0504, 1.0895], abs=0.015)


def test_three_fair_markets_share_the_traders():
    sim = fr.Simulation(fr.Model(theta=(0.5,) * 3, beta=5)).advance(3000)
    assert sim.loyalty() == pytest.approx(np.full((2, 3), 1 / 3), abs=0.02)
