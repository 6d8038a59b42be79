import numpy as np
import pytest

from marketscope import fragmentation as fr
from marketscope.fragmentation.auction.loyalty import loyalty_margin


@pytest.mark.parametrize("rounds", [0, 1, 40])
def test_loyalty_counts_highest_attractions_and_splits_ties(rounds):
    sim = fr.Simulation(fr.Model(theta=np.linspace(0.2, 0.8, 7), sizes=(2, 1)), 3333).advance(
        rounds
    )
    best = sim.attractions == sim.attractions.max(axis=1, keepdims=True)
    votes = np.split(best / best.sum(axis=1, keepdims=True), sim.class_sizes[:1])
    assert sim.loyalty() == pytest.approx(np.array([each.mean(axis=0) for each in votes]))


def test_the_margin_scales_with_the_payoffs():
    assert loyalty_margin(fr.Model().arrays()) == pytest.approx(0.69780 / 4, abs=1e-5)
    doubled = fr.Model(delta=2, sigma_bid=2, sigma_ask=2)
    assert loyalty_margin(doubled.arrays()) == pytest.approx(0.69780 / 2, abs=1e-5)


def test_loyalty_times_match_a_count_by_hand():
    sim = fr.Simulation(fr.Model(r=0.04, beta=4), 2101)
    classes, margin = np.repeat([0, 1], sim.class_sizes), loyalty_margin(sim.model.arrays())
    loyal_to, (time_loyal, departures) = np.full(sim.traders, -1), np.zeros((2, 2, 3))
    for _ in range(100):
        attractions = sim.advance(5).attractions
        ranked = np.sort(attractions)
        after = np.where(ranked[:, -1] > ranked[:, -2] + margin, attractions.argmax(1), loyal_to)
        loyal = loyal_to >= 0
        np.add.at(time_loyal, (classes[loyal], loyal_to[loyal]), 5 * 0.04)
        np.add.at(departures, (classes[loyal], loyal_to[loyal]), (after != loyal_to)[loyal])
        loyal_to = after
    times = sim.loyalty_times()
    assert departures.min() > 100
    assert times.departures.tolist() == departures.tolist()
    assert times.mean == pytest.approx(time_loyal / departures)


def test_the_count_restarts_on_request_and_when_a_parameter_changes():
    sim = fr.Simulation(fr.Model(r=0.1), 1000).advance(200)
    sim.model = sim.model.replace()
    assert sim.advance().loyalty_times().departures.all()
    sim.restart_loyalty_times()
    assert np.isinf(sim.loyalty_times().mean).all()
    sim.advance(199).model.beta = 3
    assert not sim.advance().loyalty_times().time_loyal.any()
