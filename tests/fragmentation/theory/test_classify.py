import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose

from marketscope import fragmentation as fr
from marketscope import jit
from marketscope.fragmentation.phases.warm_up import warm_up
from tests.benchmarks.study_actions import doubling
from tests.fragmentation.theory import literal
from tests.fragmentation.theory.strategies import models, random_model


def depths(result, trader_class):
    return {peak.market: peak.depth for peak in result.peaks[trader_class]}


def test_figure_7():
    model = fr.Model(theta=(0.2, 0.5, 0.8), beta=1 / 0.3)
    ratios = fr.homogeneous_dynamics(model, [0, 100, 500]).ratios
    assert_allclose(ratios[:, 0], (1, 1.0504, 1.0895), atol=1e-4)
    assert fr.homogeneous_state(model).ratios[0] == pytest.approx(1.0749, abs=1e-4)


@pytest.mark.parametrize("seed", range(10))
def test_homogeneous_dynamics_against_scipy(seed):
    model, rounds = random_model(seed), [10, 100, 300]
    ours = fr.homogeneous_dynamics(model, rounds).ratios
    assert_allclose(ours, literal.homogeneous(model, rounds)[1], rtol=3e-3)
    attractions, ratios = literal.homogeneous(model)
    state = fr.homogeneous_state(model)
    assert state.converged
    assert_allclose(state.attractions, attractions[0], atol=1e-6)
    assert_allclose(state.ratios, ratios[0], rtol=1e-6)


@pytest.mark.parametrize("theta", [(0.3, 0.7), (0.5, 0.5, 0.5), (0.1, 0.3, 0.7, 0.9)])
def test_a_symmetric_start_stays_symmetric_even_where_that_is_unstable(theta):
    model = fr.Model(theta=theta, beta=6)
    state = fr.homogeneous_state(model)
    assert np.array_equal(state.attractions, state.attractions[::-1, ::-1])
    nudged = state.attractions + 1e-4 * np.arange(len(theta))
    assert np.abs(fr.homogeneous_state(model, nudged).attractions - state.attractions).max() > 0.1


def test_each_market_can_hold_the_population():
    model = fr.Model(beta=5)
    for market in range(3):
        state = fr.homogeneous_state(model, np.eye(3)[[market, market]])
        assert state.probabilities.argmax(axis=1).tolist() == [market, market]


def test_a_limit_cycle_is_not_called_a_steady_state():
    model = fr.Model(theta=(0.8272, 0.8158), beta=3.526, p_buy=(0.443, 0.6595))
    assert np.ptp(literal.homogeneous(model, np.linspace(2e4, 6e4, 200))[1][:, 0]) > 0.3
    assert not fr.homogeneous_state(model).converged
    assert not fr.classify(model).converged


def test_bad_times_and_starts():
    with pytest.raises(ValueError, match="rising order"):
        fr.homogeneous_dynamics(fr.Model(), [2, 1])
    with pytest.raises(ValueError, match="finite"):
        fr.homogeneous_dynamics(fr.Model(), [np.nan])
    with pytest.raises(ValueError, match="2 classes and 3 markets"):
        fr.homogeneous_state(fr.Model(), np.zeros(3))


def test_reference_depths():
    result = fr.classify(fr.Model(theta=(0.3, 0.47, 0.7), beta=1 / 0.22))
    assert_allclose(result.ratios, (0.98024, 1.00636, 0.94832), atol=6e-6)
    assert depths(result, 0) == pytest.approx({0: 0.01881, 1: 0}, abs=2e-5)
    assert depths(result, 1) == pytest.approx({1: 0, 2: 0.04827}, abs=2e-5)
    result = fr.classify(fr.Model(theta=(0.5, 0.65, 0.4), beta=1 / 0.14))
    assert_allclose(result.ratios, (1, 0.99815, 1.00125), atol=6e-6)
    # The reference's paths are a little short of minimal: see tests/benchmarks/study_actions.py.
    assert depths(result, 0) == pytest.approx({0: 0, 1: 0.1239, 2: 0.0338}, abs=7e-4)


@pytest.mark.parametrize(
    ("inverse_beta", "regime", "large", "small"),
    [
        (0.26, "unfragmented", [None], []),
        (0.253, "weak", [None], [0, 1, 2]),
        (0.24, "strong", [0, 1, 2], [None]),
        (0.2, "strong", [0, 1, 2], []),
    ],
)
def test_figure_2(inverse_beta, regime, large, small):
    result = fr.classify(fr.Model(theta=(0.5, 0.5, 0.5), beta=1 / inverse_beta))
    assert (result.regime, result.converged) == (regime, True)
    for peaks in result.peaks:
        assert [peak.market for peak in peaks if peak.large] == large
        assert [peak.market for peak in peaks if not peak.large] == small


def test_two_peaks_can_lean_to_one_market():
    result = fr.classify(fr.Model(theta=(0.49, 0.5, 0.51), beta=4))
    assert [peak.market for peak in result.peaks[0]].count(1) == 2


def test_the_fair_market_stays_deepest_beside_nearly_fair_ones():
    model = fr.Model(theta=(0.48, 0.5, 0.52), beta=1 / 0.15)
    ours, (ratios, theirs) = fr.classify(model), literal.classify(model)
    assert (ours.regime, depths(ours, 0)[1]) == ("weak", 0)
    assert_allclose(ours.ratios, ratios, atol=1e-6)
    assert_allclose(sorted(depths(ours, 0).values()), np.sort(theirs[0][1]), atol=1e-3)


def assert_same_peaks(first, second, order):
    assert (first.regime, first.converged) == (second.regime, second.converged)
    for own, other in zip(first.peaks, second.peaks, strict=True):
        own = sorted(own, key=lambda peak: peak.probabilities[order[0]])
        other = sorted(other, key=lambda peak: peak.probabilities[0])
        assert_allclose(
            [p.probabilities[order] for p in own], [p.probabilities for p in other], atol=1e-7
        )
        assert_allclose([p.depth for p in own], [p.depth for p in other], atol=1e-6)


@given(models(most_markets=5))
def test_relabelling_markets_permutes_the_result(model):
    order = np.roll(np.arange(model.markets), 1)
    first, second = (
        fr.classify(model),
        fr.classify(model.with_terms(model.terms()[:, order])),
    )
    assert_allclose(first.ratios[order], second.ratios, rtol=1e-7)
    assert_same_peaks(first, second, order)


@given(models(most_markets=5))
def test_swapping_buyers_and_sellers_mirrors_the_result(model):
    mirrored = model.replace(
        theta=1 - np.array(model.theta),
        p_buy=1 - np.array(model.p_buy),
        sigma_bid=model.sigma_ask,
        sigma_ask=model.sigma_bid,
    )
    first, second = fr.classify(model), fr.classify(mirrored)
    assert_allclose(first.ratios * second.ratios, 1, rtol=1e-7)
    assert_same_peaks(first, second, np.arange(model.markets))


def test_a_thousand_random_points_converge_and_are_resolved():
    converged, paths, change = doubling(1000)
    assert converged >= 0.995
    assert paths > 1000
    assert change < 0.005


@pytest.mark.parametrize(
    ("values", "groups", "symmetry", "lifted"),
    [
        ({"theta": (0.5, 0.5, 0.5)}, 6, "identical markets, buyers mirror sellers", True),
        ({"theta": (0.3, 0.5, 0.7)}, 2, "buyers mirror sellers", False),
        ({"theta": (0.3, 0.5, 0.7), "sizes": (1, 2)}, 2, None, False),
        ({"theta": (0.3, 0.47, 0.7)}, 2, None, False),
    ],
)
def test_counting_argument(values, groups, symmetry, lifted):
    count = fr.classify(fr.Model(beta=5, **values)).groups
    assert count == fr.GroupCount(groups, 5, symmetry, lifted)
    assert ("lifts" in str(count)) == lifted


def test_the_edges_of_all_bounds_give_finite_results_without_compiling():
    warm_up()
    compiled = [len(kernel.signatures) for kernel in jit.compiled]
    rng, converged = np.random.default_rng(4), 0
    for _ in range(150):
        markets, classes = rng.choice([2, 2, 3, 3, 4, 8]), rng.choice([1, 2, 2, 3, 6])
        model = fr.Model(
            theta=rng.choice([0, 1, 0.5, *rng.random(3)], markets),
            beta=rng.choice([0, 1e-9, 4, 8, 50, 1000, 10_000][: 7 if markets < 8 else 4], classes),
            r=rng.choice([1e-4, 0.01, 1], classes),
            p_buy=rng.choice([0, 1, 0.5, *rng.random(3)], classes),
            sizes=rng.choice([1e-6, 1, 1, 1e9], classes),
            delta=rng.choice([0, 1, 5]),
            sigma_bid=rng.choice([0.1, 1, 5]),
            sigma_ask=rng.choice([0.1, 1, 5]),
        )
        result = fr.classify(model)
        converged += result.converged
        assert (result.ratios >= 0).all(), model
        assert result.groups.groups >= classes * result.converged, model
        for peak in (peak for peaks in result.peaks for peak in peaks):
            assert np.isfinite(peak.position).all(), model
            assert 0 <= peak.depth < np.inf or (peak.depth == np.inf and not result.converged), (
                model
            )
    assert converged > 135
    assert [len(kernel.signatures) for kernel in jit.compiled] == compiled
