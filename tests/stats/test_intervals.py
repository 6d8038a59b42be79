import tracemalloc

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.stats import ttest_1samp

from marketscope import prices, stats


def coverage(intervals, truth):
    return np.mean([low <= truth <= high for low, high in intervals])


def test_hill_interval_covers_the_exponent_of_independent_values():
    samples = 1 + np.random.default_rng(1).pareto(3, (150, 4000))
    intervals = np.array([stats.hill(sample, 0.05).interval for sample in samples])
    assert coverage(intervals, 3) >= 0.95
    assert np.median(np.diff(intervals)) < 1.5 * (2 * 1.96 * 3 / 200**0.5)


def test_hill_interval_widens_when_extremes_come_in_clusters():
    distinct = 1 + np.random.default_rng(2).pareto(3, (150, 2000))
    fits = [stats.hill(np.repeat(sample, 10), 0.05) for sample in distinct]
    margin = np.exp(np.array([-1.96, 1.96]) / fits[0].count ** 0.5)
    assert coverage([fit.interval for fit in fits], 3) >= 0.9
    assert coverage([fit.exponent * margin for fit in fits], 3) < 0.6


def test_pooling_a_series_with_itself_brings_no_false_precision():
    values = np.repeat(np.random.default_rng(3).standard_t(3, 2000), 4)
    alone, pooled = (stats.hill(stats.pool([values] * copies), 0.05) for copies in (1, 3))
    assert pooled.interval == pytest.approx(alone.interval)


def test_decay_interval_covers_the_slope_of_a_known_acf():
    noise = np.random.default_rng(4).standard_normal((120, 4000))
    samples = 50 + lfilter([1], [1, -0.9], noise)
    truth = stats.decay(0.9 ** np.arange(9), (1, 8)).exponent
    intervals = [stats.memory_exponent(sample, 1, (1, 8))[1:] for sample in samples]
    assert 0.88 <= coverage(intervals, truth) <= 0.995


def test_ensemble_mean_has_students_interval():
    samples = [1.0, 2.5, 3.0, 7.0]
    expected = ttest_1samp(samples, 0).confidence_interval()
    assert stats.ensemble_mean(samples) == pytest.approx((3.375, *expected))
    with pytest.raises(ValueError, match="two runs"):
        stats.ensemble_mean([1.0])


def test_a_band_holds_a_further_run_95_percent_of_the_time():
    curves = np.random.default_rng(5).standard_normal((101, 5000))
    band = stats.ensemble_band(np.arange(5000), curves[:100])
    inside = (band.low < curves[100]) & (curves[100] < band.high)
    assert inside.mean() == pytest.approx(0.95, abs=0.01)


def test_the_memory_that_a_pool_takes_does_not_grow_with_its_series():
    returns = prices.builtin("sp500").returns[:1600]

    def peak(count):
        sample = stats.Pool((returns,) * count)
        tracemalloc.start()
        estimate = stats.memory_exponent(sample), stats.return_acfs(sample).absolute[3]
        taken = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return taken, [*estimate[0], estimate[1]]

    _, (few, first), (many, second) = peak(1), peak(2), peak(300)
    assert many < 1.2 * few
    assert second == pytest.approx(first)
    assert len([*stats.memory_exponent_steps(stats.Pool((returns,) * 5))]) > 5
