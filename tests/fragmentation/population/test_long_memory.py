import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from marketscope import fragmentation as fr
from marketscope.errors import ConvergenceError
from tests.fragmentation.population.models import extreme_models


def assert_self_consistent(state):
    """Eq. 5 gives back the ratios, and only the deepest peaks have weight."""
    model, visits = state.model, []
    for trader_class, peaks in enumerate(state.peaks):
        afresh = fr.Landscape(model, state.ratios, trader_class).peaks
        weights = np.array([peak.weight for peak in peaks])
        assert weights.sum() == pytest.approx(1)
        assert all(peak.depth < 1e-5 for peak, w in zip(afresh, weights, strict=True) if w), model
        visits.append(
            model.arrays().shares[trader_class] * weights @ [p.probabilities for p in afresh]
        )
    buyers, sellers = (side @ visits for side in (np.array(model.p_buy), 1 - np.array(model.p_buy)))
    assert buyers / sellers == pytest.approx(state.ratios, rel=1e-4), model
    assert buyers + sellers == pytest.approx(state.shares)


def test_figure_5_has_the_reference_values():
    state = fr.long_memory_state(fr.Model())
    assert state.converged
    assert state.stable
    assert state.class_regimes == ["strong", "weak"]
    assert state.loyalty == pytest.approx(np.array([[0.042, 0.958, 0], [0, 1, 0]]), abs=0.001)
    assert state.ratios == pytest.approx([1.005, 1.024, 0.797], abs=0.001)
    assert_self_consistent(state)


@pytest.mark.parametrize("inverse_beta", [0.3, 0.24, 0.15])
def test_without_strong_fragmentation_the_papers_method_is_exact(inverse_beta):
    model = fr.Model(theta=(0.3, 0.5, 0.9), beta=1 / inverse_beta)
    state, paper = fr.long_memory_state(model), fr.classify(model)
    assert state.regime == paper.regime != "strong"
    assert state.ratios == pytest.approx(paper.ratios, abs=1e-6)


def test_at_beta_0_traders_spread_evenly():
    assert fr.long_memory_state(fr.Model(beta=0)).shares == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("inverse_beta", "regime", "groups"),
    [(0.26, "unfragmented", 2), (0.253, "weak", 2), (0.2, "strong", 6)],
)
def test_three_fair_markets_stay_symmetric(inverse_beta, regime, groups):
    state = fr.long_memory_state(fr.Model(theta=(0.5, 0.5, 0.5), beta=1 / inverse_beta))
    assert (state.converged, state.stable, state.regime) == (True, True, regime)
    assert state.groups.groups == groups
    assert state.loyalty == pytest.approx(np.full((2, 3), 1 / 3))
    assert state.concentration == pytest.approx(1 / 3)


@pytest.mark.parametrize("theta", [0.0, 0.2, 0.3, 0.35, 0.375, 0.46, 0.7, 0.9])
def test_figure_4_converges_and_keeps_to_the_bound(theta):
    model = fr.Model(theta=(0.3, theta, 0.7))
    column = list(fr.long_memory_column(model, 1 / np.linspace(0.3, 0.1, 64)))
    assert all(state.converged and state.groups.groups <= 5 for state in column)
    for state in column[18::15]:
        assert_self_consistent(state)
        assert fr.long_memory_state(state.model).loyalty == pytest.approx(state.loyalty, abs=1e-4)


@pytest.mark.parametrize("theta", [0.48, 0.49, 0.499])
def test_the_fair_market_wins_in_the_strip_of_figure_3(theta):
    model = fr.Model(theta=(theta, 0.5, 1 - theta))
    for state in fr.long_memory_column(model, 1 / np.array([0.25, 0.2, 0.15, 0.1])):
        assert (state.converged, state.regime) == (True, "weak")
        assert state.loyalty[:, 1] == pytest.approx(1)


@settings(max_examples=20)
@given(st.integers(0, 10_000))
def test_relabelling_and_mirroring_carry_over(seed):
    random = np.random.default_rng(seed)
    theta, p_buy = random.uniform(0.2, 0.8, random.integers(2, 6)), random.random(3)
    order = random.permutation(len(theta))
    model = fr.Model(theta=theta, p_buy=p_buy, beta=random.uniform(3, 8, 3), sizes=(1, 2, 1.5))
    first = fr.long_memory_state(model)
    second = fr.long_memory_state(model.replace(theta=1 - theta[order], p_buy=1 - p_buy))
    assert_self_consistent(first)
    assert second.loyalty == pytest.approx(first.loyalty[:, order], abs=1e-4)
    assert second.ratios == pytest.approx(1 / first.ratios[order], rel=1e-4)


def test_two_markets_have_an_unstable_coexistence_between_two_monopolies():
    even, *monopolies = fr.long_memory_states(fr.Model(theta=(0.3, 0.7), beta=5), starts=30)
    assert (even.regime, even.stable) == ("strong", False)
    assert even.shares == pytest.approx(0.5)
    assert [state.stable for state in monopolies] == [True, True]
    assert sorted(state.loyalty[:, 0].tolist() for state in monopolies) == [[0, 0], [1, 1]]


def test_equation_4_stays_at_the_stable_states_and_leaves_the_unstable_one():
    states = fr.long_memory_states(fr.Model(beta=5), starts=100)
    assert sorted(state.stable for state in states) == [False, True, True]
    for state in states:
        assert_self_consistent(state)
        nudged = state.ratios * (0.97, 0.97, 1)
        density = fr.stationary_density(state.model.replace(r=0.002), nudged)
        assert (np.abs(density.loyalty - state.loyalty).max() < 0.02) == state.stable


def test_the_state_keeps_its_own_copy_of_the_model():
    model = fr.Model()
    state = fr.long_memory_state(model)
    model.beta = 1
    assert state.model.beta == 1 / 0.21


def test_limits_are_stated():
    state = fr.long_memory_state(fr.Model(beta=1000))
    assert not state.converged
    assert "β is too large" in state.reason
    with pytest.raises(ConvergenceError, match="β is too large"):
        fr.long_memory_states(fr.Model(beta=1000))
    with pytest.raises(ValueError, match="starts must be"):
        fr.long_memory_states(fr.Model(), starts=-1)
    with pytest.raises(ValueError, match="must rise"):
        list(fr.long_memory_column(fr.Model(), [5, 4]))


def test_extreme_parameters_give_finite_results():
    for model in extreme_models(60, 5, seed=3):
        state = fr.long_memory_state(model)
        assert np.isfinite(state.scores).all(), model
        assert not state.converged or 1e-10 < state.ratios.min() <= state.ratios.max() < 1e10
        assert state.loyalty.sum(axis=1) == pytest.approx(1), model
        assert state.shares.sum() == pytest.approx(1), model
        assert state.converged or not state.stable


@pytest.mark.parametrize(("p_buy", "ratio"), [(1, np.inf), (0, 0)])
@pytest.mark.parametrize("solve", [fr.long_memory_state, fr.stationary_density])
def test_with_one_side_alone_the_ratio_is_exact_and_nobody_trades(solve, p_buy, ratio):
    state = solve(fr.Model(p_buy=(p_buy, p_buy)))
    assert state.ratios.tolist() == [ratio] * 3
    assert "nobody trades" in state.reason


@pytest.mark.parametrize("beta", [0, 0.001])
def test_loyalty_is_by_highest_attraction_as_in_a_run_and_says_who_is_undecided(beta):
    model = fr.Model(theta=(0.1, 0.5, 0.9), beta=beta, r=2e-4)
    state, run = fr.long_memory_state(model), fr.Simulation(model, 1000).advance(20_000)
    assert state.loyalty == pytest.approx(run.loyalty(), abs=0.1)
    assert state.undecided.tolist() == state.loyalty.tolist()
    assert not fr.long_memory_state(fr.Model()).undecided.any()
