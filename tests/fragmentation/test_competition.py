"""Payoff curves and best responses."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import brentq
from scipy.special import ndtr

from marketscope import fragmentation as fr
from marketscope.experiments.claims import competition
from marketscope.fragmentation.competition.takings import takings_under
from marketscope.steps import finish
from tests.fragmentation.theory.strategies import models

TWO_FAIR = fr.Model(theta=(0.5, 0.5), profit_fee=0.1)


def first_end(model, goal="share", adapt="theta"):
    return finish(competition.first_end(model, goal, adapt))


@pytest.mark.parametrize(
    ("goal", "size", "inverse_beta", "reference"),
    [
        *((goal, 0.5, height, 0.5) for goal in ("share", "trades") for height in (0.3, 0.4)),
        ("share", 0.6, 0.32, 0.736),
        ("share", 0.7, 0.4, 0.97),
    ],
)
def test_best_responses_end_where_valid_bids_and_asks_balance(goal, size, inverse_beta, reference):
    model = fr.Model(sizes=(size, 1 - size), beta=1 / inverse_beta)
    buyers = 0.2 + 0.6 * size
    balance = brentq(lambda theta: (1 - buyers) * ndtr(theta) - buyers * ndtr(1 - theta), 0, 1)
    found = first_end(model, goal)
    assert found.converged
    assert_allclose(found.model.theta, balance, atol=0.001)
    assert_allclose(found.model.theta, reference, atol=0.002)


def test_the_path_leads_from_the_model_to_the_end_by_moves_that_pay():
    model = fr.Model(theta=(0.2, 0.9), profit_fee=0.2, beta=2.5)
    found = fr.market_equilibrium(model, ["share", "revenue"], ["both", "theta"])
    assert (found.converged, found.depends_on_history) == (True, False)
    assert found.model.terms().tolist() == [[0.5, 0.5], [0, 0.2], [0, 0]]
    assert (found.terms[0] == model.terms()).all()
    for move, before, after in zip(found.path, found.terms, found.terms[1:], strict=False):
        assert after[:, move.market].tolist() == list(move[1:4])
        states = (fr.long_memory_state(model.with_terms(terms)) for terms in (before, after))
        had, has = ([state.shares[0], state.revenue[1]][move.market] for state in states)
        assert had < has == pytest.approx(move.payoff)


def test_the_unsettled_case_is_not_called_an_equilibrium():
    model = fr.Model(sizes=(0.7, 0.3), beta=1 / 0.3)
    steps = fr.market_equilibrium_steps(model, turns=8)
    found = next(found for _, found in steps if found)
    assert (found.converged, found.outcome) == (False, "unsettled")
    assert_allclose(found.model.theta, 0.84, atol=0.02)
    assert np.ptp(found.state.ratios) > 0.1


def test_fees_go_to_the_top_or_round_a_cycle_or_to_the_bottom_as_learning_grows():
    top, cycle, bottom = (
        first_end(TWO_FAIR.replace(beta=1 / height), "revenue", "profit_fee")
        for height in (0.3, 0.15, 0.1)
    )
    assert (top.converged, top.model.profit_fee) == (True, (1, 1))
    assert bottom.converged
    assert max(bottom.model.profit_fee) <= 0.02
    assert (cycle.converged, cycle.outcome) == (False, "cycle")
    assert (cycle.terms[-1] == cycle.terms[-1 - cycle.cycle]).all()
    assert "No equilibrium" in str(cycle)


def test_history_is_reported_whether_it_is_the_markets_or_the_traders():
    indifferent = fr.market_equilibrium(fr.Model(theta=(0.3, 0.6), beta=2), "revenue")
    assert (indifferent.converged, indifferent.path) == (True, ())
    assert [end.model.theta for end in indifferent.elsewhere] == [(0, 0), (1, 1)]
    loyal = fr.market_equilibrium(fr.Model(theta=(0.5, 0.5), beta=5), adapt="fixed")
    assert [state.shares.argmax() for state in loyal.other_states] == [0, 1]
    assert indifferent.depends_on_history
    assert loyal.depends_on_history


def test_an_unknown_state_gives_no_equilibrium():
    found = fr.market_equilibrium(fr.Model(beta=500))
    assert (found.converged, found.outcome) == (False, "unresolved")
    assert "β is too large" in str(found)


@pytest.mark.parametrize(
    ("term", "goal", "column"),
    [
        ("theta", "trades", "trades"),
        ("profit_fee", "revenue", "revenue"),
        ("trade_fee", "share", "shares"),
    ],
)
def test_a_curve_is_that_of_the_state_and_no_fine_scan_beats_its_best(term, goal, column):
    model = fr.Model(theta=(0.62, 0.35, 0.45), profit_fee=(0.2, 0.1, 0.15), beta=5)

    def payoff(value):
        return getattr(fr.long_memory_state(model.edit({f"{term}_1": value})), column)[0]

    curve = fr.payoff_curve(model, 0, term, goal)
    assert_allclose(curve.payoffs[::4], [payoff(x) for x in curve.values[::4].tolist()], atol=1e-6)
    assert curve.present[1] == pytest.approx(payoff(curve.present[0]))
    assert curve.best[1] >= max(map(payoff, np.linspace(0, 1, 101).tolist())) - 1e-6


@given(models(most_markets=4), st.floats(0.15, 0.4))
def test_the_short_ways_give_the_state_for_long_memory(model, inverse_beta):
    model = model.replace(beta=1 / inverse_beta)
    state, taken = fr.long_memory_state(model), takings_under(model.terms(), model.arrays())
    assert_allclose(taken, [state.shares, state.trades, state.revenue], atol=1e-4)


def test_the_lasting_fee_is_where_the_loyal_fixed_point_vanishes():
    def has_loyal_peak(fee):
        land = fr.Landscape(TWO_FAIR.replace(profit_fee=(fee, 0), beta=1 / 0.15), (1, 1))
        return any(peak.market == 0 for peak in land.peaks)

    fee = competition.lasting_fee(0.15)
    assert has_loyal_peak(fee)
    assert not has_loyal_peak(fee + 0.01)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fr.market_equilibrium(TWO_FAIR, goal="profit"), "goal"),
        (lambda: fr.market_equilibrium(TWO_FAIR, adapt=["theta"] * 3), "each of the 2 markets"),
        (lambda: fr.market_equilibrium(TWO_FAIR, turns=0), "turns must be"),
        (lambda: fr.payoff_curve(TWO_FAIR, 2), "market must be from 0 to 1"),
        (lambda: fr.payoff_curve(TWO_FAIR, term="fee"), "term"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
