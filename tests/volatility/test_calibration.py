import numpy as np
import pytest

from marketscope import stats
from marketscope import volatility as vo
from marketscope.volatility.calibration import OMEGAS, omega_at


@pytest.fixture(scope="module")
def scan():
    return vo.scan_omega(vo.HerdingModel(), OMEGAS, days=50_000)


@pytest.mark.parametrize("of", ["returns", "trades"])
def test_a_known_omega_is_recovered_and_covered(scan, of):
    model = vo.HerdingModel(omega=1.05)
    found = [
        omega_at(stats.hill(getattr(model.simulate(10_000, seed), of)), scan, of)
        for seed in range(2, 82)
    ]
    assert np.median([each.omega.value for each in found]) == pytest.approx(1.05, abs=0.03)
    assert np.mean([each.omega.low <= 1.05 <= each.omega.high for each in found]) > 0.9
    assert np.median([each.omega.high - each.omega.low for each in found]) < 0.4
    assert all(each.robust.low <= each.omega.low + 1e-9 for each in found)


def test_a_tail_that_no_omega_gives_is_reported_and_an_open_end_is_infinite(scan):
    generator = np.random.default_rng(0)
    with pytest.raises(stats.NoExponentError, match=r"no ω gives returns a tail exponent of 1\.\d"):
        omega_at(stats.hill(generator.standard_t(1.5, 50_000)), scan, "returns")
    fit = stats.TailFit(3.3, (2.0, 5.4), 1.0, 30, 0.01)
    assert omega_at(fit, scan, "returns").omega.low == -np.inf


def test_a_misspelt_kind_is_refused():
    with pytest.raises(ValueError, match="'returns' or 'trades'"):
        vo.calibrate_omega(np.ones(1000), of="volumes")
