import numpy as np
import pytest

from marketscope import fragmentation as fr

# θ; kind, class and market, from 0; 1/β
REFERENCE = [
    ((0.5, 0.5, 0.5), ("appears", 0, 0), 0.25415),
    ((0.5, 0.5, 0.5), ("strong", 1, 2), 0.25152),
    ((0.5, 0.5, 0.5), ("vanishes", 0, None), 0.23260),
    ((0.3, 0.7), ("appears", None, None), 0.2817),
    ((0.3, 0.47, 0.7), ("appears", 0, 0), 0.2455),
    ((0.3, 0.47, 0.7), ("appears", 1, 2), 0.2289),
    ((0.3, 0.47, 0.7), ("appears", 1, 0), 0.2066),
    ((0.3, 0.47, 0.7), ("appears", 0, 2), 0.1987),
    ((0.3, 0.5, 0.7), ("appears", 0, 0), 0.2368),
    ((0.3, 0.5, 0.7), ("appears", 0, 2), 0.2019),
    ((0.3, 0.5, 0.9), ("appears", 0, 0), 0.2416),
    ((0.3, 0.5, 0.9), ("appears", 0, 2), 0.1586),
    ((0.3, 0.5, 0.9), ("appears", 1, 0), 0.2040),
    ((0.3, 0.5, 0.9), ("appears", 1, 2), 0.2139),
    ((0.3, 0.40, 0.7), ("strong", 0, None), 0.2465),
    ((0.3, 0.44, 0.7), ("strong", 0, None), 0.2452),
]


@pytest.mark.parametrize(("theta", "change", "expected"), REFERENCE)
def test_reference_thresholds(theta, change, expected):
    found = fr.thresholds(fr.Model(theta=theta))
    assert found.converged
    assert found.first(*change) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("theta", "expected", "within"), [(0.45, 0.229, 0.001), (0.46, 0.17, 0.005)]
)
def test_the_steep_strong_onset(theta, expected, within):
    onset = fr.thresholds(fr.Model(theta=(0.3, theta, 0.7))).strong_onset
    assert onset == pytest.approx(expected, abs=within)
    either_side = [fr.Model(theta=(0.3, theta, 0.7), beta=1 / (onset + d)) for d in (1e-4, -1e-4)]
    assert [fr.classify(model).regime for model in either_side] == ["weak", "strong"]


def test_thresholds_are_named_and_ordered():
    found = fr.thresholds(fr.Model(theta=(0.3, 0.5, 0.9)))
    assert found[0].name == "Class 1: a peak appears at market 1"
    assert found[0].name in repr(found)
    assert [each.beta for each in found] == sorted(each.beta for each in found)
    assert found.strong_onset is None


def test_a_narrow_band_between_equal_structures_is_found():
    model = fr.Model(theta=(0.465, 0.5, 0.535))
    ((low, high),) = fr.thresholds(model).strong
    assert high - low < 0.001
    regimes = [
        fr.classify(model.replace(beta=1 / y)).regime for y in (0.26, (low + high) / 2, 0.255)
    ]
    assert regimes == ["unfragmented", "strong", "unfragmented"]


def test_thresholds_scale_with_prices():
    usual = fr.thresholds(fr.Model(theta=(0.3, 0.44, 0.7)))
    tripled = fr.thresholds(fr.Model(theta=(0.3, 0.44, 0.7), delta=3, sigma_bid=3, sigma_ask=3))
    assert [each.inverse_beta / 3 for each in tripled] == pytest.approx(
        [each.inverse_beta for each in usual], abs=2e-5
    )


def test_classes_keep_the_proportions_of_their_betas():
    found = fr.thresholds(fr.Model(theta=(0.5, 0.5, 0.5), beta=(3, 6)))
    assert found.first("appears", 1) == pytest.approx(0.25415, abs=1e-4)
    assert found.first("appears", 0) == pytest.approx(0.25415 / 2, abs=1e-4)


def test_what_does_not_converge_is_reported():
    found = fr.thresholds(fr.Model(theta=(0.8272, 0.8158), p_buy=(0.443, 0.6595)), (0.27, 0.3))
    assert any(low < 1 / 3.526 < high for low, high in found.unresolved)
    assert not found.converged


@pytest.mark.parametrize("span", [(0.3, 0.2), (0, 1), (0.1,), (0.1, np.nan)])
def test_bad_spans(span):
    with pytest.raises(ValueError, match=r"top|bottom|span"):
        fr.thresholds(fr.Model(), span)


def test_branches_hold_the_fixed_points_and_end_at_the_thresholds():
    model = fr.Model(theta=(0.3, 0.47, 0.7))
    found = fr.bifurcations(model, (0.19, 0.3))
    peaks = {b.kind[::2]: b for b in found.branches if not b.kind.unstable_directions}
    assert found.converged
    assert len(peaks) == len(found.branches) - 4 == 6
    for each in found.thresholds:
        born = peaks[each.trader_class, each.market].inverse_betas[0]
        assert born == pytest.approx(each.inverse_beta, abs=5e-5)
    for peak in fr.classify(model.replace(beta=1 / 0.22)).peaks[0]:
        branch = peaks[0, peak.market]
        values = (branch.depths, *branch.positions.T)
        there = [np.interp(-0.22, -branch.inverse_betas, each) for each in values]
        assert there == pytest.approx([peak.depth, *peak.position], abs=1e-4)
