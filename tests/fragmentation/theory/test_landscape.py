import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose
from scipy.integrate import quad

from marketscope import fragmentation as fr
from marketscope.fragmentation.theory.action import action_terms
from marketscope.fragmentation.theory.escapes import Escapes, peaks_at, tree_rule
from marketscope.fragmentation.theory.polyline import normals_of
from tests.fragmentation.theory import literal
from tests.fragmentation.theory.strategies import models, random_model


def fair(inverse_beta, markets=3, **options):
    model = fr.Model(theta=[0.5] * markets, beta=1 / inverse_beta)
    return fr.Landscape(model, np.ones(markets), **options)


def uneven(model, **options):
    return fr.Landscape(model, np.linspace(0.9, 1.15, model.markets), **options)


def literal_trader(land):
    return literal.Trader(land.mean_scores, land.mean_squares, land.beta)


def test_reference_moments_drift_and_diffusion():
    land = fr.Landscape(fr.Model(theta=(0.3, 0.5, 0.7), beta=4), (1.2, 1, 0.8))
    assert_allclose(land.mean_scores, (0.57140, 0.69780, 0.56334), atol=6e-6)
    assert_allclose(land.mean_squares, (0.89016, 1.04036, 0.80617), atol=6e-6)
    assert_allclose(land.drift((-0.3, 0.1)), (-0.04974, -0.06117), atol=6e-6)
    assert_allclose(land.diffusion((-0.3, 0.1)), [[0.75068, 0.195], [0.195, 0.28889]], atol=6e-6)


@given(models(most_markets=8))
def test_motion_matches_the_equations_on_arrays_of_points(model):
    land = uneven(model, trader_class=model.classes - 1)
    mean, square = literal.payoffs(model)(land.ratios)
    trader = literal.Trader(mean[-1], square[-1], model.beta[-1])
    x = np.random.default_rng(1).normal(0, 0.4, (2, 3, model.markets - 1))
    assert_allclose(land.probabilities(x), trader.choices(x), atol=1e-12)
    assert_allclose(land.drift(x), trader.drift(x), atol=1e-12)
    assert_allclose(land.diffusion(x), trader.diffusion(x), atol=1e-12)


def test_drift_and_diffusion_are_the_moments_of_sampled_increments():
    rng, count, x = np.random.default_rng(2), 400_000, np.array([-0.3, 0.1])
    theta, ratios = np.array([0.3, 0.5, 0.7]), np.array([1.2, 1, 0.8])
    land = fr.Landscape(fr.Model(theta=theta, beta=4), ratios)
    market = rng.choice(3, count, p=literal.softmax(-4 * np.r_[0, x]))
    buys = rng.random(count) < 0.8
    margin = np.where(buys, 1 - theta[market], theta[market]) + rng.normal(size=count)
    excess = (ratios * literal.ndtr(1 - theta) / literal.ndtr(theta))[market]
    scores = margin.clip(0) * (rng.random(count) < np.where(buys, 1 / excess, excess))
    gains = scores[:, None] * np.eye(3)[market]
    steps = gains[:, :1] - gains[:, 1:] - x
    assert_allclose(land.drift(x), steps.mean(axis=0), atol=0.005)
    assert_allclose(land.diffusion(x), steps.T @ steps / count, atol=0.01)


@given(models(most_markets=8))
def test_fixed_points_are_zeros_whose_indices_sum_to_one(model):
    land = uneven(model)
    trader = literal_trader(land)
    assert sum((-1) ** point.unstable_directions for point in land.fixed_points) == 1
    for point in land.fixed_points[:20]:
        assert_allclose(trader.drift(point.position), 0, atol=1e-11)
        eigenvalues = np.sort(np.linalg.eigvals(trader.jacobian(point.position)).real)[::-1]
        assert_allclose(point.eigenvalues, eigenvalues, atol=1e-5)
        assert point.unstable_directions == (eigenvalues > 0).sum()


@pytest.mark.parametrize("seed", range(8))
def test_no_fixed_point_that_a_root_finder_sees_is_missed(seed):
    land = uneven(random_model(seed, most_markets=3))
    ours = np.array([point.position for point in land.fixed_points])
    for position, _ in literal_trader(land).fixed_points(levels=range(4)):
        assert np.abs(ours - position).max(axis=1).min() < 1e-6


@pytest.mark.parametrize("markets", [2, 3, 5, 8])
def test_every_mix_of_fair_markets_is_a_fixed_point_at_large_beta(markets):
    land = fair(0.02, markets)
    assert len(land.fixed_points) == 2**markets - 1
    assert sorted(peak.market for peak in land.peaks if peak.large) == list(range(markets))
    assert all(len(saddle.peaks) == 2 for saddle in land.saddles)
    assert land.converged


@pytest.mark.parametrize("markets", [2, 3, 4])
@pytest.mark.parametrize("offset", [-1e-3, -1e-5, 1e-5, 1e-3])
def test_the_centre_of_fair_markets_turns_unstable_at_p_over_m(markets, offset):
    land = fair(fair(1).mean_scores[0] / markets + offset, markets)
    assert any(peak.market is None for peak in land.peaks) == (offset > 0)
    assert sum((-1) ** point.unstable_directions for point in land.fixed_points) == 1
    assert land.converged


def test_reference_actions_among_fair_markets():
    actions = sorted(path.action for path in fair(0.253).escape_paths)
    assert_allclose(actions, [2.9156e-4] * 3 + [1.3602e-3] * 3, rtol=1e-4)
    land = fair(0.2)
    assert_allclose([path.action for path in land.escape_paths], [0.08747] * 6, rtol=2e-4)
    for path in land.escape_paths:
        assert_allclose(path.nodes[0], land.peaks[path.peak].position, atol=1e-12)
        assert_allclose(path.nodes[-1], path.saddle.position, atol=1e-12)


@pytest.mark.parametrize("inverse_beta", [0.22, 0.1, 0.02, 0.001])
def test_two_market_actions_have_their_closed_form(inverse_beta):
    land = fr.Landscape(fr.Model(theta=(0.3, 0.7), beta=1 / inverse_beta), (1.1, 0.9))
    for path in land.escape_paths:
        start, end = path.nodes[[0, -1], 0]
        near = end + (start - end) * np.array([0.003, 0.03])
        exact = quad(
            lambda x: -2 * land.drift(x)[0] / land.diffusion(x)[0, 0], start, end, points=near
        )
        assert path.action == pytest.approx(exact[0], rel=1e-3)
    if inverse_beta == 0.22:
        assert_allclose([p.action for p in land.escape_paths], [0.063869, 0.024106], atol=1e-6)


@pytest.mark.parametrize("theta", [(0.5, 0.65, 0.4), (0.5, 0.65, 0.4, 0.3)])
def test_curved_paths_have_their_action_and_scipy_finds_no_cheaper(theta):
    model = fr.Model(theta=theta, beta=1 / 0.14)
    land, fine = uneven(model), uneven(model, segments=256)
    trader = literal_trader(land)
    for path, finer in list(zip(land.escape_paths, fine.escape_paths, strict=True))[:3]:
        assert path.action == pytest.approx(trader.segment_actions(finer.nodes).sum(), rel=3e-4)
        assert 0.998 < trader.action(*path.nodes[[0, -1]]) / path.action < 1.03


@pytest.mark.parametrize("kind", ["gaussian", "exact"])
def test_gradient_and_hessian_of_the_action(kind):
    rng = np.random.default_rng(3)
    trader = uneven(fr.Model(theta=(0.5, 0.6, 0.4, 0.3)), action=kind).trader
    nodes = np.linspace((0.3, 0.2, 0.1), (-0.1, 0.1, 0.2), 33) + rng.normal(0, 0.001, (33, 3))
    normals, move = normals_of(nodes), rng.normal(0, 1e-6, (33, 2))
    low, (action, _, gradient, bands), high = (
        action_terms(trader, nodes + side * np.einsum("kw,kwd->kd", move, normals), normals)
        for side in (-1, 0, 1)
    )
    lower = sum(np.diag(bands[0, : 66 - k, k], -k) for k in range(4))
    curvature = move.ravel() @ (lower + np.tril(lower, -1).T) @ move.ravel()
    assert (high[0] - low[0]) / 2 == pytest.approx(gradient @ move.ravel(), rel=1e-3)
    assert high[0] + low[0] - 2 * action == pytest.approx(curvature, rel=1e-3)


@pytest.mark.parametrize("action", ["gaussian", "exact"])
def test_slopes_of_the_depths(action):
    model = fr.Model(theta=(0.5, 0.65, 0.4), beta=1 / 0.14, trade_fee=(0, 0.02, 0))
    ratios = np.add((0.9, 1.2, 1.1), np.outer((-1, 0, 1), (1e-3, -2e-3, 5e-4)))
    traders = [fr.Landscape(model, each, action=action).trader for each in ratios]
    arrays = model.replace(p_buy=model.p_buy[:1]).arrays()
    escapes = Escapes(action == "exact", segments=128)
    low, here, high = (peaks_at(arrays, each, escapes) for each in ratios)
    change = (traders[2].orders["fill"] - traders[0].orders["fill"]).T
    assert_allclose(high.depths - low.depths, (here.slopes * change).sum((1, 2)), rtol=5e-3)


@pytest.mark.parametrize("seed", range(12))
def test_tree_rule_against_every_tree(seed):
    rng, count = np.random.default_rng(seed), 2 + seed % 4
    costs = np.where(rng.random((count, count)) < 0.4, np.inf, rng.random((count, count)))
    costs[np.arange(count), np.arange(count) - 1] = rng.random(count)  # a ring joins them all
    totals = literal.tree_totals(costs)
    assert_allclose(tree_rule(costs[..., None].copy())[:, 0], totals - totals.min(), atol=1e-12)


def test_a_saddle_that_leads_to_identical_markets_joins_both():
    land = fr.Landscape(fr.Model(theta=(0.3, 0.5, 0.5), beta=1 / 0.197), (1.048, 0.992, 0.992))
    assert sorted(saddle.peaks for saddle in land.saddles) == [(0, 1, 2), (1, 2)]
    assert [peak.large for peak in land.peaks] == [False, True, True]
    assert land.converged


def test_a_path_through_another_fixed_point_converges():
    assert fr.classify(fr.Model(theta=(0.3, 0.5, 0.50390625), beta=1 / 0.1687866)).converged


@pytest.mark.parametrize("beta", [50, 1000, 10_000])
def test_large_beta_converges(beta):
    model = fr.Model(theta=(0.3, 0.5, 0.7), beta=beta)
    land, finer = uneven(model), uneven(model, segments=256)
    assert land.converged
    actions = [[path.action for path in each.escape_paths] for each in (land, finer)]
    assert_allclose(*actions, rtol=5e-3)


@pytest.mark.parametrize("beta", [0, 1e-300, 1e-60, 1e-12])
def test_no_learning_leaves_one_indifferent_peak(beta):
    land = uneven(fr.Model(beta=beta))
    (peak,) = land.peaks
    assert (peak.market, peak.large) == (None, True)
    assert_allclose(peak.position, (land.mean_scores[0] - land.mean_scores[1:]) / 3)


def test_markets_without_buyers_or_sellers():
    land = fr.Landscape(fr.Model(p_buy=(1,), beta=10), (0, np.inf, np.inf))
    assert land.mean_scores[1:].tolist() == [0, 0]
    assert [peak.market for peak in land.peaks] == [0]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"ratios": (1, 1)}, "each of the 3 markets"),
        ({"ratios": (1, np.nan, 1)}, "from 0 to inf"),
        ({"ratios": (1, -1, 1)}, "from 0 to inf"),
        ({"ratios": (1, 1, 1), "trader_class": 2}, "from 0 to 1"),
        ({"ratios": (1, 1, 1), "segments": 3}, "segments"),
    ],
)
def test_bad_arguments(arguments, words):
    with pytest.raises(ValueError, match=words):
        fr.Landscape(fr.Model(), **arguments)


@pytest.mark.parametrize("x", [(0, 0, 0), (0, np.nan), 0.1])
def test_bad_points(x):
    with pytest.raises(ValueError, match="2 finite attraction differences"):
        fair(0.2).drift(x)
