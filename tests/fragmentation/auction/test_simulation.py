import copy
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from marketscope import fragmentation as fr
from marketscope import jit
from marketscope.fragmentation.auction import simulation
from marketscope.fragmentation.auction.warm_up import warm_up

SERIES = ("rounds", "times", "ratios", "prices", "trades", "shares", "scores")


def assert_same(one, other):
    np.testing.assert_array_equal(one.attractions, other.attractions)
    np.testing.assert_array_equal(one.loyalty_times().mean, other.loyalty_times().mean)
    for name in SERIES:
        np.testing.assert_array_equal(getattr(one.history, name), getattr(other.history, name))


@given(st.lists(st.integers(0, 150), min_size=1, max_size=5), st.integers(2, 2500))
def test_splitting_the_rounds_changes_nothing(calls, traders):
    model = fr.Model(r=(0.1, 0.03), beta=(6, 40))
    split = fr.Simulation(model, traders)
    for rounds in calls:
        split.advance(rounds)
    assert_same(split, fr.Simulation(model, traders).advance(sum(calls)))


def test_threads_change_nothing(monkeypatch):
    monkeypatch.setattr(simulation, "CORES", 3)
    alone, *shared = (
        fr.Simulation(fr.Model(r=0.2), 150_001, threads=threads).advance(12)
        for threads in (1, 2, 3)
    )
    for sim in shared:
        assert len(sim._scratch) == sim.threads
        assert_same(alone, sim)


def test_seeds_differ():
    one, other = (fr.Simulation(fr.Model(), 100, seed).advance(5) for seed in (0, 2**53 - 1))
    assert (one.attractions != other.attractions).any()


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda sim: pickle.loads(pickle.dumps(sim))])
def test_a_copy_carries_on_by_itself(duplicate):
    sim = fr.Simulation(fr.Model(), 100).advance(10)
    twin = duplicate(sim).advance(300)
    assert sim.rounds == 10
    assert_same(sim.advance(300), twin)


def test_parameters_change_by_assignment_or_in_place():
    assigned, mutated, unchanged = (fr.Simulation(fr.Model(), 500).advance(100) for _ in range(3))
    assigned.model = fr.Model(beta=9, r=0.1)
    mutated.model.beta, mutated.model.r = 9, 0.1
    assert_same(assigned.advance(20), mutated.advance(20))
    assert (unchanged.advance(20).attractions != mutated.attractions).any()
    assert (mutated.rounds, mutated.time) == (120, 3.0)


def test_time_follows_the_traders_mean_r():
    sim = fr.Simulation(fr.Model(r=(0.1, 0.5), sizes=(3, 1)), 100)
    assert sim.time == 0
    assert sim.advance(10).time == pytest.approx(2)


@pytest.mark.parametrize("change", [{"theta": (0.5, 0.5)}, {"p_buy": (0.5,)}, {"sizes": (1, 2)}])
def test_a_change_of_shape_needs_a_new_simulation(change):
    sim = fr.Simulation(fr.Model(), 100)
    with pytest.raises(ValueError, match="needs a new Simulation"):
        sim.model = fr.Model(**change)
    sim.advance().model.param.update(**change)
    with pytest.raises(ValueError, match="needs a new Simulation"):
        sim.advance()
    assert sim.rounds == 1


@pytest.mark.parametrize(
    ("sizes", "traders", "expected"),
    [((1, 1), 7, [4, 3]), ((1, 3), 100, [25, 75]), ((1e-6, 1e9), 10, [1, 9])],
)
def test_class_sizes(sizes, traders, expected):
    assert fr.Simulation(fr.Model(sizes=sizes), traders).class_sizes.tolist() == expected


@pytest.mark.parametrize(
    "bad", [{"traders": 1}, {"traders": 10**7 + 1}, {"traders": 2.5}, {"seed": -1}, {"threads": 0}]
)
def test_bad_settings_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        fr.Simulation(fr.Model(), **bad)


@pytest.mark.parametrize("rounds", [-1, 0.5, float("nan"), "3", True, None])
def test_bad_rounds_are_refused(rounds):
    with pytest.raises(ValueError, match="rounds must be"):
        fr.Simulation(fr.Model(), 10).advance(rounds)


def test_every_class_needs_a_trader():
    with pytest.raises(ValueError, match="3 classes need"):
        fr.Simulation(fr.Model(p_buy=(0, 0.5, 1)), 2)


def test_an_endless_run_returns_to_python_and_can_be_left():
    sim = fr.Simulation(fr.Model())
    steps = sim.advance_steps(10**9)
    for _ in range(2):
        progress, _ = next(steps)
    assert 0 < sim.rounds <= 1000
    assert progress == pytest.approx(sim.rounds / 10**9)
    assert_same(sim.advance(3), fr.Simulation(fr.Model()).advance(sim.rounds))


def test_any_parameters_give_finite_results_without_compiling():
    warm_up()
    before = [len(kernel.signatures) for kernel in jit.compiled]
    random = np.random.default_rng(0)

    def pick(name, count=None):
        field = fr.Model.fields()[name]
        usual = random.uniform(*field.softbounds, count)
        edge = random.choice(field.bounds, count)
        return np.where(random.random(count) < 0.5, usual, edge).tolist()

    for seed in range(200):
        classes = random.integers(1, 7)
        model = fr.Model(
            theta=pick("theta", random.integers(2, 9)),
            **{name: pick(name, classes) for name in ("beta", "r", "p_buy", "sizes")},
            **{name: pick(name) for name in ("delta", "sigma_bid", "sigma_ask")},
        )
        traders = int(max(classes, 2 * 1500 ** random.random()))
        sim = fr.Simulation(model, traders, seed).advance(60)
        history, counted = sim.history, sim.histogram()
        assert ((sim.attractions >= 0) & (sim.attractions < 75)).all()
        assert sim.loyalty().sum(axis=1) == pytest.approx(1)
        assert history.shares.sum(axis=1) == pytest.approx(1)
        assert np.isfinite(history.scores).all()
        assert (2 * history.trades <= history.shares * traders + 1e-9).all()
        assert (np.isnan(history.prices) == ~(history.ratios > 0)).all()
        assert counted.counts.sum() + counted.outside.sum() == traders
    assert [len(kernel.signatures) for kernel in jit.compiled] == before


def test_a_copy_follows_a_change_of_its_model():
    sim = fr.Simulation(fr.Model(), 500).advance(5)
    copies = [sim, copy.deepcopy(sim), pickle.loads(pickle.dumps(sim))]
    for each in copies:
        each.model = fr.Model(theta=(0, 0.1, 1), beta=1)
    assert len({each.advance(5).attractions.tobytes() for each in copies}) == 1
