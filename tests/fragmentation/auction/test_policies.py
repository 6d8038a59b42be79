"""Markets that adapt, open and close, and runs that start from given attractions."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from marketscope import fragmentation as fr
from marketscope.fragmentation.auction import history

QUICK = fr.Model(beta=1 / 0.3, r=0.05, profit_fee=0.1)


def recorded(sim):
    names = "terms", "revenue", "shares", "scores"
    return np.concatenate([sim.attractions, *(getattr(sim.history, n) for n in names)], axis=None)


@pytest.mark.parametrize(
    ("goal", "sizes", "inverse_beta", "theta"),
    [
        *((goal, 1, height, 0.5) for goal in ("share", "trades") for height in (0.3, 0.4)),
        ("share", (0.6, 0.4), 0.32, 0.736),
        ("share", (0.7, 0.3), 0.4, 0.97),
    ],
)
def test_runs_end_at_the_predicted_bias(goal, sizes, inverse_beta, theta):
    model = fr.Model(sizes=sizes, beta=1 / inverse_beta, r=0.05)
    sim = fr.Simulation(model, 10_000, policies=fr.Adaptive(goal=goal)).advance(30_000)
    assert_allclose(sim.current_model.theta, theta, atol=0.03)
    assert model.theta == (0.3, 0.35, 0.7)


def test_each_market_moves_only_what_it_may_and_toward_its_own_goal():
    policies = [fr.Adaptive(adapt="both"), fr.Adaptive(goal="revenue", adapt="profit_fee"), None]
    sim = fr.Simulation(QUICK.replace(trade_fee=0.2), 5000, policies=policies).advance(25_000)
    theta, profit_fee, trade_fee = sim.current_model.terms()
    assert_allclose([theta[0], profit_fee[0], trade_fee[0]], [0.5, 0, 0], atol=0.04)
    assert profit_fee[1] > 0.9
    assert (sim.history.terms[:, :, 2] == (0.7, 0.1, 0.2)).all()
    assert (sim.history.terms[:, [0, 2], 1] == (0.35, 0.2)).all()
    assert sim.history.profit_fee.min() == 0


@settings(max_examples=8)
@given(st.lists(st.integers(0, 300), max_size=5))
def test_a_seed_gives_one_result_however_the_run_is_split_or_copied(pieces):
    def start():
        policy = fr.Adaptive(goal="revenue", adapt="both")
        return fr.Simulation(QUICK, 1500, policies=policy, review_every=17)

    sim = start()
    for rounds in pieces:
        sim = pickle.loads(pickle.dumps(sim.advance(rounds)))
    assert_array_equal(recorded(sim), recorded(start().advance(sum(pieces))))


def test_threads_change_nothing():
    one, two = (
        fr.Simulation(QUICK, 70_000, 3, threads, policies=fr.Adaptive(), review_every=5).advance(40)
        for threads in (1, 2)
    )
    assert_array_equal(recorded(one), recorded(two))


def test_a_function_hears_of_its_own_market_and_sets_its_terms():
    reports = []

    def raise_fee(report):
        reports.append(report)
        return {"trade_fee": report.trade_fee + 0.25}

    sim = fr.Simulation(QUICK, 1000, policies=[None, raise_fee, lambda report: None]).advance(250)
    assert sim.history.trade_fee[:, 1].tolist() == [0] * 100 + [0.25] * 100 + [0.5] * 50
    assert [each[:5] for each in reports] == [(1, 100, 0.35, 0.1, 0), (1, 200, 0.35, 0.1, 0.25)]
    shares, trades, revenue, ratios = (
        getattr(sim.history, name)[100:200, 1] for name in ("shares", "trades", "revenue", "ratios")
    )
    ratio = shares.sum() / (shares / (1 + ratios)).sum() - 1
    assert_allclose(reports[1][5:], [shares.mean(), trades.mean() / 1000, revenue.mean(), ratio])


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (lambda report: 1 / 0, "raised ZeroDivisionError: division by zero"),
        (lambda report: 0.5, "returned 0.5: it must return None, or new terms"),
        (lambda report: {"thetta": 0.5}, "thetta.*theta"),
        (
            lambda report: {"theta": 0.4, "profit_fee": 1.5},
            "profit_fee must be a number from 0 to 1",
        ),
        (lambda report: {"theta": float("nan")}, "theta must be a number"),
        (lambda report: {"theta": "0.5"}, "theta must be a number"),
    ],
)
def test_a_failing_policy_is_named_and_leaves_the_run_intact(rule, message):
    def raise_fee(report):
        return {"trade_fee": report.trade_fee + 0.1}

    sound = [raise_fee, fr.Adaptive(), None]
    sim = fr.Simulation(QUICK, 300, policies=[*sound[:2], rule])
    for _ in range(2):
        with pytest.raises(fr.PolicyError, match=f"market 2, after round 100, .*{message}"):
            sim.advance(150)
    intact = fr.Simulation(QUICK, 300, policies=sound).advance(100)
    sim.policies = intact.policies = sound
    assert_array_equal(recorded(sim.advance(300)), recorded(intact.advance(300)))


def test_a_change_of_the_model_overrules_only_the_terms_that_it_changes():
    sim = fr.Simulation(QUICK.replace(), 2000, policies=fr.Adaptive()).advance(3000)
    first, _, last = learnt = sim.current_model.theta
    assert not set(learnt) & set(QUICK.theta)
    sim.model.param.update(theta=(0.3, 0.9, 0.7), beta=3)
    assert sim.current_model.theta == (first, 0.9, last)
    assert sim.advance().history.theta[-1].tolist() == [first, 0.9, last]


def test_a_thinned_history_has_the_terms_of_its_rounds_in_bounded_memory(monkeypatch):
    monkeypatch.setattr(history, "CAPACITY", 256)

    def clock(report):
        return {"theta": report.round / 10_000}

    sim = fr.Simulation(QUICK, 10, policies=[clock, None, None], review_every=1).advance(1500)
    size = len(pickle.dumps(sim.history))
    assert_allclose(sim.advance(4501).history.theta[:, 0], (sim.history.rounds - 1) / 10_000)
    assert len(pickle.dumps(sim.history)) < 1.3 * size


def test_a_trend_has_the_mean_revenue_and_the_last_terms_of_each_bin():
    sim = fr.Simulation(QUICK, 200, policies=fr.Adaptive(), review_every=9).advance(64)
    trend = sim.history.trend(8)
    assert_allclose(trend.revenue, sim.history.revenue.reshape(8, 8, 3).mean(axis=1))
    assert_array_equal(trend.terms, sim.history.terms[7::8])


def test_a_closed_market_has_no_traders_no_terms_and_no_say():
    asked = set()
    sim = fr.Simulation(QUICK, 2000, closed=[0], policies=lambda report: asked.add(report.market))
    assert sim.loyalty().tolist() == [[0, 0.5, 0.5]] * 2
    sim.advance(150).open_market(0)
    assert asked == {1, 2}
    sim.close_market(1)
    before = sim.attractions[:, 1]
    is_open = np.repeat([[False, True, True], [True, False, True]], [150, 50], axis=0)
    assert_array_equal(sim.advance(50).history.shares > 0, is_open)
    assert_array_equal(np.isfinite(sim.history.theta), is_open)
    assert_allclose(sim.attractions[:, 1], before * 0.95**50, rtol=1e-5, atol=1e-12)
    sim.close_market(2)
    with pytest.raises(ValueError, match="the last open market can't close"):
        sim.close_market(0)
    assert sim.open_markets == (0,)


@pytest.mark.parametrize("rows", [1, 2, 2500])
def test_a_run_starts_from_given_attractions(rows):
    given = np.random.default_rng(rows).normal(0, 30, (rows, 3)).astype(np.float32)
    sim = fr.Simulation(fr.Model(beta=10_000), 2500, attractions=given.squeeze())
    each = np.repeat(given, 2500 // rows, axis=0)
    assert_array_equal(sim.attractions, each)
    favourites = np.eye(3)[each.argmax(axis=1)].mean(axis=0)
    assert_allclose(sim.loyalty().mean(axis=0), favourites)
    assert_allclose(sim.advance().history.shares[0], favourites)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"attractions": [1, 2]}, "a number for each of the 3 markets"),
        ({"attractions": "loyal"}, "a number for each of the 3 markets"),
        ({"attractions": [0, 0, np.nan]}, "between −1e6 and 1e6"),
        ({"policies": [None]}, "one for each of the 3 markets, not 1"),
        ({"policies": "share"}, "a policy is None, an fr.Adaptive or a function, not 'share'"),
        ({"policies": fr.Adaptive}, "a policy is None, an fr.Adaptive"),
        ({"closed": [3]}, "market must be from 0 to 2"),
        ({"closed": [0, 1, 2]}, "the last open market"),
        ({"review_every": 0}, "review_every must be a whole number"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        fr.Simulation(QUICK, 10, **options)
