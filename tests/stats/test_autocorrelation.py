import numpy as np
import pytest
from scipy.signal import lfilter
from statsmodels.tsa.stattools import acf as statsmodels_acf

from marketscope import stats
from marketscope import volatility as vo

SERIES = 5 + lfilter([1], [1, -0.9], np.random.default_rng(1).standard_normal(40_000))


@pytest.mark.parametrize(
    ("days", "max_lag"), [(2, 1), (50, 49), (100, 0), (4096, 3), (4097, 100), (40_000, 500)]
)
def test_acf_agrees_with_statsmodels(days, max_lag):
    theirs = statsmodels_acf(SERIES[:days], nlags=max_lag)
    np.testing.assert_allclose(stats.acf(SERIES[:days], max_lag), theirs, atol=1e-12)


@pytest.mark.parametrize("unit", [1, 100, 1e-200, 1e200])
def test_return_acfs_are_those_of_r_its_size_and_its_square_in_any_unit(unit):
    r = SERIES - 5
    acfs = stats.return_acfs(unit * r, 20)
    expected = [statsmodels_acf(values, nlags=20) for values in (r, abs(r), r**2)]
    np.testing.assert_allclose([acfs.signed, acfs.absolute, acfs.squared], expected, atol=1e-12)


def test_no_lag_crosses_from_one_pooled_series_to_the_next():
    parts = SERIES[:100], SERIES[100:400]
    expected = np.average([stats.acf(part, 50) for part in parts], axis=0, weights=[1, 3])
    np.testing.assert_allclose(stats.acf(stats.pool(parts), 50), expected, atol=1e-12)


@pytest.mark.parametrize("max_lag", [-1, 10, 2.5])
def test_lags_must_fit_the_series(max_lag):
    with pytest.raises(ValueError, match="lags from 0 to 9"):
        stats.acf(SERIES[:10], max_lag)


def test_a_constant_series_has_no_acf():
    with pytest.raises(ValueError, match="equal"):
        stats.acf(np.full(100, 0.1), 5)


def test_null_band_holds_95_percent_of_independent_lags():
    acf = stats.acf(stats.shuffled(SERIES), 2000)[1:]
    assert np.mean(abs(acf) < stats.null_band(len(SERIES))) == pytest.approx(0.95, abs=0.015)


def test_only_the_robust_band_holds_for_returns_that_cluster():
    runs = vo.HorizonModel().ensemble(20_000, 20)
    acfs = np.abs([stats.acf(run, 100)[1:] for run in runs])
    bands = [stats.robust_null_band(run, 100)[1:] for run in runs]
    assert np.mean(acfs < bands) == pytest.approx(0.95, abs=0.02)
    assert np.mean(acfs < stats.null_band(20_000)) < 0.85


@pytest.mark.parametrize("log_lags", [False, True])
def test_decay_recovers_a_power_law_from_its_window_alone(log_lags):
    acf = np.full(300, -1.0)
    acf[10:101] = 0.4 * np.arange(10, 101) ** -0.37
    fit = stats.decay(acf, (10, 100), log_lags)
    assert (fit.exponent, fit.amplitude, fit.dropped) == pytest.approx((0.37, 0.4, 0))
    assert fit.curve([10, 100]) == pytest.approx(acf[[10, 100]])


def test_decay_counts_the_lags_it_leaves_out():
    acf = np.arange(1.0, 102) ** -0.5
    acf[[50, 60]] = 0, -0.1
    assert stats.decay(acf).dropped == 2


def test_noise_has_no_decay_exponent():
    with pytest.raises(stats.NoExponentError, match="no decay"):
        stats.decay(stats.acf(stats.shuffled(SERIES), 100))


@pytest.mark.parametrize("window", [(0, 10), (10, 11), (20, 10), (1.5, 10), (10, 101)])
def test_bad_windows_are_refused(window):
    with pytest.raises(ValueError, match="lag"):
        stats.decay(np.ones(101), window)


@pytest.mark.parametrize("power", [1, 2])
@pytest.mark.parametrize("days", [110, 5003])
def test_memory_exponent_is_the_decay_of_the_acf(power, days):
    values = SERIES[:days]
    estimate = stats.memory_exponent(values, power, (1, 4))
    assert estimate.value == pytest.approx(
        stats.decay(stats.acf(abs(values) ** power, 4), (1, 4)).exponent
    )
    assert estimate.low < estimate.value < estimate.high
