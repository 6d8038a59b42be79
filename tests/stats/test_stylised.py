import numpy as np
import pandas as pd
import pytest

from marketscope import prices, stats

SP500 = prices.builtin("sp500").returns


def test_leverage_is_the_literal_correlation():
    literal = [np.corrcoef(SP500[:-lag], np.abs(SP500[lag:]))[0, 1] for lag in range(1, 11)]
    assert stats.leverage(SP500, 10)[1:] == pytest.approx(literal, abs=1e-3)
    assert stats.leverage(SP500, 10)[1:].mean() == pytest.approx(-0.083, abs=5e-4)
    assert stats.leverage(stats.pool([SP500, -SP500])) == pytest.approx(0)


def test_the_size_ratio_has_its_closed_forms():
    generator = np.random.default_rng(0)
    laplace = generator.laplace(size=400_000)
    assert stats.size_ratio(generator.normal(size=400_000), 5) == pytest.approx(
        np.sqrt(2 / np.pi), abs=0.002
    )
    assert stats.size_ratio(laplace) == pytest.approx(2**-0.5, abs=0.002)
    assert stats.size_ratio(laplace, 2) == pytest.approx(0.75, abs=0.002)


def test_growth_and_a_split_leave_the_tail_of_detrended_volumes_as_it_was():
    own = np.random.default_rng(0).pareto(4, 20_000) + 1
    volumes = own * np.geomspace(1, 50, len(own)) * np.where(np.arange(len(own)) > 7000, 4, 1)
    assert (
        np.corrcoef(volumes, own)[0, 1]
        < 0.4
        < 0.98
        < np.corrcoef(stats.detrended(volumes), own)[0, 1]
    )
    assert stats.hill(stats.detrended(volumes)).exponent == pytest.approx(
        stats.hill(own).exponent, abs=0.25
    )


def test_the_trend_is_a_running_median_that_passes_over_gaps():
    volumes = prices.builtin("nasdaq").volumes
    known = pd.Series(volumes).dropna()
    expected = (known / known.rolling(251, center=True).median()).dropna()
    found = stats.detrended(volumes)
    assert found[expected.index] == pytest.approx(expected.to_numpy())
    assert (np.isnan(found) == np.isnan(volumes)).all()
    with pytest.raises(ValueError, match="at least 30 volumes above 0, not 0"):
        stats.detrended(np.zeros(100))
