import numpy as np
import pytest

from marketscope import fragmentation as fr
from marketscope.fragmentation.payoffs import class_moments
from marketscope.fragmentation.population import chain, lattice

TWO = fr.Model(theta=(0.3, 0.7), beta=5, r=0.02)


def test_the_even_split_of_two_markets_lasts_only_with_short_memory():
    even, brief = fr.stationary_density(TWO), fr.stationary_density(TWO.replace(r=0.05))
    assert (even.converged, even.stable, brief.stable) == (True, False, True)
    assert np.exp(even.growth_rate * 200 / TWO.r) == pytest.approx(9, rel=0.2)
    assert even.label.endswith("(unstable)")
    frozen = fr.stationary_density(TWO.replace(r=0.002))
    assert (frozen.growth_rate, frozen.stable) == (0, False)


@pytest.mark.parametrize("home", [0, 1])
def test_homes_lead_to_the_stable_state_at_either_market(home):
    density = fr.stationary_density(TWO, homes=(home, home))
    limit = fr.long_memory_state(TWO, homes=(home, home))
    assert (density.stable, limit.stable) == (True, True)
    assert density.loyalty[:, home].mean() == pytest.approx(0.987, abs=0.003)
    assert limit.loyalty[:, home].tolist() == [1, 1]
    with pytest.raises(ValueError, match="homes needs a market from 0 to 1 for each class"):
        fr.stationary_density(TWO, homes=(2, 0))


@pytest.mark.parametrize("changes", [{}, {"r": (0.05, 0.02), "sizes": (1, 1.5), "beta": 4}])
def test_the_rate_is_the_leading_eigenvalue_of_the_whole_dynamics(changes):
    density = fr.stationary_density(model := TWO.replace(**changes))
    arrays, spacing = model.arrays(), np.diff(density.axes[0])[0]
    grid = lattice.lattice(lattice.reaches(arrays), spacing)
    choices = fr.Landscape(model, density.ratios).probabilities(density.axes[0][:, None])

    def change(masses):
        visits = arrays.shares[:, None] * masses @ choices
        ratios, gains = arrays.p_buy @ visits / ((1 - arrays.p_buy) @ visits), []
        for c, own in enumerate(masses):
            moments = class_moments(arrays, c, ratios)
            flows = own[:, None] * chain.jump_rates(grid, *moments, arrays.beta[c], arrays.r[c])[0]
            arriving = np.bincount(grid.targets.ravel() + 1, flows.ravel())[1:]
            gains.append(arrays.r[c] * (arriving - flows.sum(axis=1)))
        return np.ravel(gains)

    masses = density.density * spacing
    nudges = 1e-6 * np.eye(masses.size).reshape(-1, *masses.shape)
    rates = np.linalg.eigvals([(change(masses + e) - change(masses - e)) / 2e-6 for e in nudges])
    moving = rates[np.abs(rates).argsort()][2:]  # each class keeps its mass
    assert density.growth_rate == pytest.approx(moving.real.max(), rel=1e-3)


def test_a_cycle_of_the_homogeneous_dynamics_is_an_instability_at_long_memory():
    model = fr.Model(theta=(0.8272, 0.8158), p_buy=(0.443, 0.6595), beta=3.526)
    assert [fr.stationary_density(model.replace(r=r)).stable for r in (1e-3, 0.05)] == [False, True]


@pytest.mark.parametrize("inverse_beta", [0.15, 0.1, 0.08, 0.07, 0.06, 0.05])
def test_at_large_beta_a_ratio_is_right_or_unresolved_and_the_label_promises_nothing(inverse_beta):
    model = fr.Model(beta=1 / inverse_beta)
    density = fr.stationary_density(model, traders=20_000)
    assert "chance decides" in density.reason or density.ratios[0] == pytest.approx(
        1.028, abs=0.005
    )
    assert not density.attainable
    assert "% off" not in density.label


def placed_near(density, model, traders, random):
    """A run whose traders are drawn from the density, but for 1% at the first market."""
    run, row = fr.Simulation(model, traders, seed=int(random.integers(1000))), 0
    nodes = np.stack(np.meshgrid(*density.axes, indexing="ij"), axis=-1)
    nodes, attractions = nodes.reshape(-1, len(density.axes)), []
    for own, size in zip(density.density, run.class_sizes, strict=True):
        x = random.choice(nodes, size, p=own.ravel() / own.sum())
        attractions.append(np.column_stack([0 * x[:, 0], -x]))
    attractions = np.vstack(attractions)
    moved = random.random(traders) < 0.01
    attractions[moved] = np.eye(model.markets)[0] * 0.5
    attractions -= attractions.min(axis=1, keepdims=True)
    for block, size in zip(run._attractions, run._blocks["size"], strict=True):
        block[:, :size], row = attractions[row : row + size].T, row + size
    return run


def test_no_large_run_contradicts_a_state_that_is_converged_and_stable():
    random, verdicts = np.random.default_rng(12), []
    for case in range(30):
        a, b, c = random.uniform(0.15, 0.85, 3)
        theta = [(a, 1 - a), (a, 0.5, 1 - a), (a, b), (a, b, c), (a, a, c)][case % 5]
        model = fr.Model(
            theta=theta, beta=1 / random.uniform(0.12, 0.32), r=random.uniform(0.015, 0.04)
        )
        homes = tuple(random.integers(model.markets, size=2).tolist()) if case % 4 == 3 else None
        density = fr.stationary_density(model, homes=homes, traders=30_000)
        if density.converged:
            run = placed_near(density, model, 30_000, random).advance(round(300 / model.r))
            gap = np.abs(run.loyalty() - density.loyalty).max()
            assert gap < 0.05 or not density.stable, (model, homes)
            verdicts.append((density.stable, gap > 0.1))
    assert verdicts.count((True, False)) >= 20
    assert (False, True) in verdicts  # so the runs are long enough to contradict a state
