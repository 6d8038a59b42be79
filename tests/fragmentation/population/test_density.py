from itertools import cycle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import cumulative_trapezoid

from marketscope import fragmentation as fr
from marketscope.fragmentation.auction.loyalty import loyalty_margin
from tests.fragmentation.population.frozen import depths_by_equation_4
from tests.fragmentation.population.models import extreme_models
from tests.fragmentation.population.plain import PlainSolver


@pytest.mark.parametrize(
    ("r", "loyalty", "ratios"),
    [
        (0.01, [[0.163, 0.837, 0.001], [0.111, 0.878, 0.011]], [1.044, 1.031, 0.766]),
        (0.02, [[0.288, 0.692, 0.021], [0.240, 0.691, 0.070]], [1.056, 1.038, 0.779]),
        (0.005, [[0.072, 0.928, 0], [0.015, 0.985, 0.001]], [1.030, 1.026, 0.780]),
    ],
)
def test_figure_5_has_the_reference_values(r, loyalty, ratios):
    density = fr.stationary_density(fr.Model(r=r))
    assert density.converged
    assert density.loyalty == pytest.approx(np.array(loyalty), abs=0.005)
    assert density.ratios == pytest.approx(ratios, abs=0.005)


def test_three_fair_markets_get_a_third_each():
    density = fr.stationary_density(fr.Model(theta=(0.5, 0.5, 0.5), beta=5))
    assert density.converged
    assert density.loyalty == pytest.approx(np.full((2, 3), 1 / 3))
    assert density.ratios == pytest.approx(1)


def test_unequal_classes_agree_with_central_differences():
    classes = {"p_buy": (0.9, 0.2, 0.4), "beta": (4, 5, 3), "r": (0.02, 0.03, 0.025)}
    model = fr.Model(theta=(0.4, 0.55, 0.7), sizes=(2, 1, 1.5), **classes)
    density = fr.stationary_density(model)
    ratios, loyalty, _ = PlainSolver(model, 51, 1.25).solve(density.ratios.round(2))
    assert density.ratios == pytest.approx(ratios, rel=0.004)
    assert density.loyalty == pytest.approx(loyalty, abs=0.004)


@pytest.mark.parametrize("r", [0.02, 0.001])
def test_two_markets_follow_the_closed_form(r):
    model = fr.Model(theta=(0.3, 0.7), beta=5, r=r)
    density = fr.stationary_density(model)
    landscape, x = fr.Landscape(model, density.ratios), np.linspace(-1.2, 1.2, 24_001)
    drift, diffusion = landscape.drift(x[:, None])[:, 0], landscape.diffusion(x[:, None])[:, 0, 0]
    logs = cumulative_trapezoid(2 * drift / (r * diffusion), x, initial=0)
    rise = np.exp(np.maximum(logs - logs.max(), -600))
    exact = rise / diffusion / np.trapezoid(rise / diffusion, x)
    expected = np.interp(density.axes[0], x, exact)
    assert density.density[0] == pytest.approx(expected, abs=0.01 * exact.max())

    # The mean first-passage time from one margin to the other.
    behind = cumulative_trapezoid(rise / diffusion, x, initial=0)
    between = np.abs(x) <= loyalty_margin(model.arrays())
    stay = 2 / r * np.trapezoid((behind / rise)[between], x[between])
    assert density.loyalty_times[0, 1] == pytest.approx(stay, rel=0.03)


def test_the_density_is_a_normalised_one_that_gives_its_own_ratios():
    model = fr.Model(sizes=(1, 1.2))
    density = fr.stationary_density(model)
    masses = density.density * np.prod([axis[1] - axis[0] for axis in density.axes])
    assert masses.min() >= 0
    assert masses.sum(axis=(1, 2)) == pytest.approx(1)
    points = np.stack(np.meshgrid(*density.axes, indexing="ij"), axis=-1)
    choices = fr.Landscape(model, density.ratios).probabilities(points)
    visits = np.einsum("c,cij,ijm->cm", model.arrays().shares, masses, choices)
    buyers = np.array(model.p_buy) @ visits
    assert density.shares == pytest.approx(visits.sum(axis=0))
    assert density.ratios == pytest.approx(buyers / (density.shares - buyers), abs=2e-4)


def test_a_simulation_has_the_predicted_loyalties_shares_scores_and_stays():
    model = fr.Model(theta=(0.35, 0.45, 0.7), beta=4.6, r=0.015)
    density = fr.stationary_density(model)
    simulation = fr.Simulation(model, 8000).advance(10_000)
    simulation.restart_loyalty_times()
    loyalty = np.mean([simulation.advance(1000).loyalty() for _ in range(10)], axis=0)
    assert loyalty == pytest.approx(density.loyalty, abs=0.02)
    history = simulation.history
    assert history.shares[-10_000:].mean(axis=0) == pytest.approx(density.shares, abs=0.015)
    assert history.scores[-10_000:].mean(axis=0) == pytest.approx(density.scores, abs=0.01)
    # Eq. 4 leaves out the skew of the scores, and its traders change sides a little too often.
    longer = simulation.loyalty_times().mean / density.loyalty_times
    assert 1 < longer.min() <= longer.max() < 1.35


def test_peaks_fade_at_the_rate_that_the_minimal_actions_give():
    model, ratios = fr.Model(theta=(0.3, 0.47, 0.7), beta=6), (0.99, 1.0, 0.96)
    depths = [
        peak.depth for peak in sorted(fr.Landscape(model, ratios).peaks, key=lambda p: p.market)
    ]
    assert depths_by_equation_4(model, ratios) == pytest.approx(depths, rel=0.02)


def test_small_r_approaches_the_long_memory_state():
    density, limit = fr.stationary_density(fr.Model(r=5e-4)), fr.long_memory_state(fr.Model())
    assert density.converged
    assert density.loyalty == pytest.approx(limit.loyalty, abs=0.003)
    assert density.ratios == pytest.approx(limit.ratios, abs=0.004)


def test_the_start_chooses_among_steady_states():
    model = fr.Model(beta=5, r=0.005)
    assert fr.stationary_density(model).loyalty[:, 1].min() > 0.9
    assert fr.stationary_density(model, start=(1.3, 1.3, 0.95)).loyalty[:, 2].min() > 0.9


@settings(max_examples=6)
@given(st.permutations(range(3)), st.floats(0.35, 0.65), st.floats(3, 6))
def test_relabelling_and_mirroring_carry_over(order, middle, beta):
    model = fr.Model(theta=(0.25, middle, 0.8), beta=beta, p_buy=(0.85, 0.25), r=0.02)
    image = model.replace(theta=1 - np.array(model.theta)[order], p_buy=(0.15, 0.75))
    first, second = fr.stationary_density(model), fr.stationary_density(image)
    assert second.loyalty == pytest.approx(first.loyalty[:, order], abs=1e-3)
    assert second.ratios == pytest.approx(1 / first.ratios[order], abs=1e-3)


def test_smoothing_keeps_the_values_and_the_mass():
    density = fr.stationary_density(fr.Model())
    axes, smooth = density.smoothed(3)
    assert axes[1][::3] == pytest.approx(density.axes[1])
    assert smooth[:, ::3, ::3] == pytest.approx(density.density, abs=1e-4 * smooth.max())
    assert smooth.sum(axis=(1, 2)) / 9 == pytest.approx(density.density.sum(axis=(1, 2)), rel=0.02)


def test_only_the_last_step_is_converged():
    done, results = zip(*fr.stationary_density_steps(fr.Model()), strict=True)
    assert list(done) == sorted(done)
    assert [result.converged for result in results] == [False] * (len(done) - 1) + [True]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"p_buy": (1, 1)}, "nobody trades"),
        ({"theta": (0.3, 0.4), "beta": 1e4, "r": 1e-4}, "too"),
        (
            {"theta": (0.5, 0.5, 0.5), "r": 1, "sigma_bid": 5, "delta": 0, "p_buy": (1, 0)},
            "too large",
        ),
    ],
)
def test_what_is_not_resolved_says_so(changes, words):
    density = fr.stationary_density(fr.Model(**changes))
    assert not density.converged
    assert words in density.reason
    assert "unresolved" in density.label


def test_sharp_peaks_do_not_touch_the_rim():
    assert fr.stationary_density(fr.Model(theta=(0.49, 0.5, 0.51), beta=1 / 0.15, r=1e-3)).converged


def test_bad_input_is_refused():
    with pytest.raises(ValueError, match="two or three markets"):
        fr.stationary_density(fr.Model(theta=(0.2, 0.4, 0.6, 0.8)))
    with pytest.raises(ValueError, match="traders must be"):
        fr.stationary_density(fr.Model(), traders=0)
    for start in (1, 1), (1, np.nan, 1), (1, -1, 1):
        with pytest.raises(ValueError, match="start needs"):
            fr.stationary_density(fr.Model(), start)


def test_extreme_parameters_give_finite_results():
    models = [*extreme_models(30, 2, seed=1), *extreme_models(5, 3, seed=2)]
    for model, traders in zip(models, cycle([None, 2, 20_000, 10**7]), strict=False):
        density = fr.stationary_density(model, traders=traders)
        assert not density.converged or 1e-10 < density.ratios.min() <= density.ratios.max() < 1e10
        assert density.label
        for values in density.density, density.shares, density.scores:
            assert np.isfinite(values).all(), model
        assert density.loyalty.sum(axis=1) == pytest.approx(1), model
        assert min(density.loyalty.min(), density.loyalty_times.min()) >= 0, model


def test_a_finite_population_near_fair_markets_needs_the_correction_for_its_size():
    model = fr.Model(theta=(0.48, 0.5, 0.52), beta=1 / 0.24, r=0.01)
    simulation = fr.Simulation(model, 4000).advance(15_000)
    loyalty = np.mean([simulation.advance(2000).loyalty() for _ in range(15)], axis=0)
    infinite = fr.stationary_density(model).loyalty
    assert np.abs(infinite - loyalty).max() > 0.08
    assert fr.stationary_density(model, traders=4000).loyalty == pytest.approx(loyalty, abs=0.025)
    assert fr.stationary_density(model, traders=10**7).loyalty == pytest.approx(infinite, abs=0.02)
