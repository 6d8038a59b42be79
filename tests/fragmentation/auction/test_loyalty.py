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
    sim.restart_loyalty_times()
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


def test_stays_leave_the_transient_out_and_agree_with_equation_4():
    sim, predicted = (
        fr.Simulation(fr.Model()),
        fr.stationary_density(fr.Model()).loyalty_times[0, 0],
    )
    assert not any(sim.advance(rounds).loyalty_times().settled for rounds in (1, 499, 1500, 3000))
    times = sim.advance(15_000).loyalty_times()
    low, high = (end[0, 0] for end in times.interval)
    assert (times.settled, times.since) == (True, 10_240)
    assert 0.75 * predicted < low < predicted < high < 1.3 * predicted
    sim.model.beta = 4
    assert sim.advance(2048).loyalty_times().since == 21_024


def test_the_interval_holds_the_long_run_stay_about_19_times_in_20():
    model = fr.Model(r=0.05, beta=5)
    truth = fr.Simulation(model, 1000, seed=99).advance(200_000).loyalty_times().mean
    runs = (fr.Simulation(model, 1000, seed).advance(3000).loyalty_times() for seed in range(60))
    held = [(low < truth) & (truth < high) for low, high in (run.interval for run in runs)]
    assert 0.92 < np.mean(held) < 0.995
