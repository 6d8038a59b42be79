"""The exact action."""

import numpy as np
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose

from marketscope import fragmentation as fr
from marketscope.fragmentation.theory.jumps import MEAN, ROWS, SQUARE, WEIGHT, exact_momentum
from tests.fragmentation.theory.literal_jumps import JumpTrader
from tests.fragmentation.theory.strategies import models

FEES = {"profit_fee": (0.1, 0, 0.2), "trade_fee": (0, 0.08, 0.03), "sigma_ask": 0.8}


def actions(theta, inverse_beta, ratios, action="exact", **more):
    model = fr.Model(theta=theta, beta=1 / inverse_beta, **more)
    land = fr.Landscape(model, ratios, action=action)
    assert land.converged
    return sorted(path.action for path in land.escape_paths)


@pytest.mark.parametrize(
    ("theta", "inverse_beta", "ratios", "gaussian", "exact"),
    [
        ((0.3, 0.7), 0.22, (1.1, 0.9), [0.024106, 0.063869], [0.024111, 0.064806]),
        ((0.3, 0.7), 0.12, (1.1, 0.9), [0.20889, 0.24413], [0.22410, 0.27548]),
        ((0.5, 0.5), 0.2, (1, 1), [0.14313] * 2, [0.14564] * 2),
        ((0.5, 0.5), 0.15, (1, 1), [0.25863] * 2, [0.27557] * 2),
        ((0.5, 0.5), 0.1, (1, 1), [0.39441] * 2, [0.46803] * 2),
        (
            (0.5,) * 3,
            0.253,
            (1, 1, 1),
            np.repeat([2.9156e-4, 1.3602e-3], 3),
            np.repeat([2.9178e-4, 1.3569e-3], 3),
        ),
    ],
)
def test_reference_values(theta, inverse_beta, ratios, gaussian, exact):
    assert_allclose(actions(theta, inverse_beta, ratios, "gaussian"), gaussian, rtol=5e-5)
    assert_allclose(actions(theta, inverse_beta, ratios), exact, rtol=5e-5)


@pytest.mark.parametrize(
    ("model", "ratios"),
    [
        (fr.Model(theta=(0.5, 0.5, 0.5), beta=1 / 0.12), (1, 1, 1)),
        (fr.Model(theta=(0.3, 0.5, 0.6), beta=1 / 0.12, **FEES), (1.1, 1, 0.9)),
    ],
)
def test_curved_paths_against_scipy(model, ratios):
    path = fr.Landscape(model, ratios, action="exact").escape_paths[0]
    trader, (peak, saddle) = JumpTrader(model, ratios), path.nodes[[0, -1]]
    assert path.action == pytest.approx(trader.action(peak, saddle), rel=2e-3)
    assert trader.segment_actions(np.linspace(peak, saddle, 33)).sum() > 1.03 * path.action
    assert fr.Landscape(model, ratios).escape_paths[0].action != pytest.approx(
        path.action, rel=0.02
    )


@pytest.mark.parametrize("inverse_beta", [0.15, 0.05])
def test_two_markets_with_fees_against_the_root_of_the_hamiltonian(inverse_beta):
    fees = {"profit_fee": (0.2, 0), "trade_fee": (0.02, 0.15), "sigma_bid": 1.2}
    model, ratios = fr.Model(theta=(0.4, 0.7), beta=1 / inverse_beta, **fees), (1.2, 0.8)
    land, trader = fr.Landscape(model, ratios, action="exact"), JumpTrader(model, ratios)
    assert len(land.escape_paths) == 2
    for path in land.escape_paths:
        ends = path.nodes[[0, -1], 0]
        assert path.action == pytest.approx(trader.rise(*ends), rel=2e-4)
        rise = fr.potential(land, np.linspace(*ends, 9))[-1]
        assert rise == pytest.approx(path.action, rel=1e-3)


@pytest.mark.parametrize("step", [(1, 0), (-1, 0.3), (-0.6, -1), (-0.8, -0.47)])
def test_a_momentum_lies_on_the_level_of_the_score_s_own_law(step):
    """The last step forgets faster than all but the unluckiest, far into the normal's tail."""
    model, ratios = fr.Model(theta=(0.3, 0.5, 0.6), beta=300, **FEES), (1.1, 1, 0.9)
    trader, law = fr.Landscape(model, ratios, action="exact").trader, JumpTrader(model, ratios)
    y, q, tilted = 0.02 * trader.corners[0], np.zeros(2), np.empty((ROWS, 3))
    v, scratch = np.array(step, float), (np.empty((2, 2)), np.empty((3, 2)))
    rate = exact_momentum(trader, y, v, 1e-12, q, tilted, *scratch)
    weights = law.choices(np.full(2, 0.02)) * np.exp(-q @ y)
    moments = weights * [
        [
            law.expected(lambda s, k=k, n=n: s**n * np.exp(k * s), m)
            for m, k in enumerate(trader.corners @ q)
        ]
        for n in range(3)
    ]
    assert_allclose(tilted[[WEIGHT, MEAN, SQUARE]], moments, rtol=1e-3, atol=1e-9)
    assert moments[0].sum() == pytest.approx(1)
    assert_allclose(moments[1] @ trader.corners - y, rate * v, rtol=1e-3, atol=1e-6)


@settings(max_examples=15)
@given(models(most_classes=1))
def test_relabelling_the_markets_changes_no_depth(model):
    ratios = fr.homogeneous_state(model).ratios
    turned = model.with_terms(model.terms()[:, ::-1])
    lands = [
        fr.Landscape(*each, action="exact") for each in ((model, ratios), (turned, ratios[::-1]))
    ]
    assert lands[0].converged
    assert_allclose(*(sorted(peak.depth for peak in land.peaks) for land in lands), atol=1e-6)


def test_finer_paths_find_no_cheaper_way_among_five_markets():
    """Begun on the Gaussian path, the search here stops at one that is 3% too dear."""
    model = fr.Model(theta=(0.9753, 0.3661, 0.4778, 0.6685, 0.9684), beta=35.194, p_buy=[0.5343])
    ratios = (0.0308, 0.3929, 0.0308, 0.0308, 0.0308)
    lands = (fr.Landscape(model, ratios, segments=n, action="exact") for n in (32, 128))
    assert_allclose(*([path.action for path in land.escape_paths] for land in lands), rtol=4e-3)


def test_a_path_that_is_not_resolved_says_so():
    model = fr.Model(theta=(0.3, 0.5, 0.6), beta=3000, p_buy=[0.5])
    found = fr.classify(model, action="exact")
    assert fr.classify(model).converged
    assert not found.converged


def test_the_strong_onset_of_fair_markets_hardly_moves():
    found = fr.thresholds(fr.Model(theta=(0.5, 0.5, 0.5)), (0.24, 0.26), action="exact")
    assert found.strong_onset == pytest.approx(0.25152, abs=1e-5)


def test_every_solver_takes_the_action():
    """At this point of Fig. 4 the two actions disagree on whether fragmentation is strong."""
    model = fr.Model(theta=(0.3, 0.465, 0.7), beta=1 / 0.133)
    window = {"left": 0.464, "right": 0.466, "bottom": 0.131, "top": 0.135, "resolution": 4}
    for action, regime in (("gaussian", "weak"), ("exact", "strong")):
        assert fr.classify(model, action=action).regime == regime
        assert fr.long_memory_state(model, action=action).regime == regime
        assert (fr.thresholds(model, action=action).strong_onset > 0.133) == (regime == "strong")
        for method in ("paper", "self-consistent"):
            diagram = fr.phase_diagram(model, "theta_2", action=action, method=method, **window)
            assert diagram.structure_at(0.465, 0.133).regime == regime


@pytest.mark.parametrize("solve", [fr.classify, fr.thresholds, fr.long_memory_state])
def test_a_misspelt_action_is_named(solve):
    with pytest.raises(ValueError, match="unknown action 'exakt'; did you mean 'exact'"):
        solve(fr.Model(), action="exakt")
