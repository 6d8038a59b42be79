"""Autocorrelation functions, and what chance alone would give."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from numbers import Integral

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from marketscope.arrays import Floats
from marketscope.frames import DataFrame, from_columns
from marketscope.stats.intervals import NORMAL_QUANTILE
from marketscope.stats.labelled import by_column
from marketscope.stats.series import Pool, Sample, normalise, parts_of


@dataclass(frozen=True, repr=False, eq=False)
class ReturnAcfs:
    """The autocorrelation functions of returns, from `return_acfs`.

    Attributes
    ----------
    signed, absolute, squared : ndarray
        Those of r, |r| and r², each at lags 0..max_lag.
    days : int
        The length of the sample.

    References
    ----------
    The manual, docs/estimators.md.

    Examples
    --------
    >>> from marketscope import prices, stats
    >>> stats.return_acfs(prices.builtin("sp500").returns)
    ReturnAcfs(5,030 days; at lag 1 r: -0.070, |r|: 0.244, r²: 0.208)
    """

    signed: Floats
    absolute: Floats
    squared: Floats
    days: int

    def to_frame(self) -> DataFrame:
        """A row for each lag."""
        columns = {"signed": self.signed, "absolute": self.absolute, "squared": self.squared}
        return from_columns({"lag": np.arange(len(self.signed)), **columns}, "lag")

    def __repr__(self) -> str:
        return (
            f"ReturnAcfs({self.days:,} days; at lag 1 r: {self.signed[1]:.3f}, "
            f"|r|: {self.absolute[1]:.3f}, r²: {self.squared[1]:.3f})"
        )


@by_column
def acf(values: Sample, max_lag: int = 500) -> Floats:
    """Measure the autocorrelation function ρ(ℓ) = Σ (x(t) − m)(x(t + ℓ) − m) / Σ (x(t) − m)².

    m is the mean. For a pool it is the mean of its series' ACFs, weighted by their lengths.

    Parameters
    ----------
    values : array_like, Pool or pandas.DataFrame
        A series. A data frame gives a result for each column.
    max_lag : int, default 500
        The last lag, in days.

    Returns
    -------
    ndarray
        ρ at lags 0..max_lag.

    Raises
    ------
    ValueError
        If a series is constant, not finite, or no longer than the last lag.

    References
    ----------
    The manual, docs/estimators.md.

    Examples
    --------
    >>> from marketscope import prices, stats
    >>> stats.acf(abs(prices.builtin("sp500").returns))[[1, 10, 100]].round(3)
    array([0.244, 0.29 , 0.12 ])
    """
    return _acf(normalised(values, max_lag), max_lag)


def _acf(parts: Iterable[Floats], max_lag: int) -> Floats:
    sums = reduce(np.add, (_lagged_sums(part, max_lag) for part in parts))
    return sums / sums[0]


@by_column
def return_acfs(returns: Sample, max_lag: int = 500) -> ReturnAcfs:
    """Measure the ACFs of returns, which are unpredictable, and of their size, which is not.

    Parameters
    ----------
    returns : array_like, Pool or pandas.DataFrame
        Oldest first. A data frame gives a result for each column.
    max_lag : int, default 500
        The last lag, in days.

    Returns
    -------
    ReturnAcfs
        Those of r, |r| and r².

    Raises
    ------
    ValueError
        If a series is constant, not finite, or no longer than the last lag.

    References
    ----------
    Feng, Li, Podobnik, Preis and Stanley, PNAS 109:8388 (2012).

    Examples
    --------
    >>> from marketscope import prices, stats
    >>> stats.return_acfs(prices.builtin("sp500").returns, max_lag=2).signed.round(2)
    array([ 1.  , -0.07, -0.05])
    """
    if max_lag < 1:
        raise ValueError(f"max_lag must be at least 1, not {max_lag}")
    checked = Pool(parts_of(returns))
    signed, absolute, squared = (
        _acf(normalised(checked, max_lag, power), max_lag) for power in (0, 1, 2)
    )
    return ReturnAcfs(signed, absolute, squared, len(checked))


def null_band(days: int) -> float:
    """Say how far chance alone takes the ACF of independent values.

    Parameters
    ----------
    days : int
        The length of the sample.

    Returns
    -------
    float
        The ACF lies within ± this at 95% of lags.

    References
    ----------
    The manual, docs/estimators.md.

    Examples
    --------
    >>> from marketscope import stats
    >>> round(stats.null_band(10_000), 4)
    0.0196
    """
    return NORMAL_QUANTILE / days**0.5


@by_column
def robust_null_band(values: Sample, max_lag: int = 500) -> Floats:
    """`null_band` for values that are uncorrelated but cluster in size, as signed returns do.

    It is 1.96 √(Σ x(t)² x(t + ℓ)²) / Σ x(t)², for x less its mean.

    Parameters
    ----------
    values : array_like, Pool or pandas.DataFrame
        A series. A data frame gives a result for each column.
    max_lag : int, default 500
        The last lag, in days.

    Returns
    -------
    ndarray
        Half the width of the band, at lags 0..max_lag.

    Raises
    ------
    ValueError
        If a series is constant, not finite, or no longer than the last lag.

    References
    ----------
    The manual, docs/estimators.md.

    Examples
    --------
    >>> from marketscope import prices, stats
    >>> stats.robust_null_band(prices.builtin("sp500").returns)[[1, 500]].round(3)
    array([0.049, 0.023])
    """
    checked = Pool(parts_of(values))
    sums = reduce(np.add, (_lagged_sums(x**2, max_lag) for x in normalised(checked, max_lag)))
    return NORMAL_QUANTILE * np.sqrt(np.maximum(sums, 0)) / len(checked)


def sizes(returns: Sample, power: int) -> Pool:
    """|r| to a power, up to a factor that keeps it from overflowing."""
    return Pool(tuple(_size(part, power) for part in parts_of(returns)))


def _size(returns: Floats, power: int) -> Floats:
    size = np.abs(returns)
    size /= size.max() or 1.0
    size **= power
    return size


def normalised(values: Sample, max_lag: int, power: int = 0) -> Iterator[Floats]:
    """One by one, each series or a `power` of its size, with zero mean and unit variance."""
    parts = parts_of(values)
    shortest = min(map(len, parts))
    if not isinstance(max_lag, Integral) or not 0 <= max_lag < shortest:
        raise ValueError(
            f"a series of {shortest:,} values has whole lags from 0 to {shortest - 1:,}, "
            f"not {max_lag}"
        )
    return (normalise(_size(part, power) if power else part) for part in parts)


def _lagged_sums(series: Floats, max_lag: int) -> Floats:
    """Σ x_t x_t+ℓ for ℓ = 0..max_lag, from the spectra of stretches that fit the cache."""
    from scipy.fft import irfft, next_fast_len, rfft

    # A stretch reaches max_lag into the next one, whose share of the sums is then taken off again.
    count = max(len(series) // max(16 * max_lag, 4096), 1)
    step = -(-len(series) // count)
    padded = np.zeros(count * step + max_lag)
    padded[: len(series)] = series
    stretches = sliding_window_view(padded, step + max_lag)[::step]
    sums = np.zeros(max_lag + 1)
    for sign, rows in ((1, stretches), (-1, stretches[:-1, step:])):
        size = next_fast_len(rows.shape[1] + max_lag + 1, real=True)
        power = np.zeros(2 * (size // 2 + 1))
        for first in range(0, len(rows), 8):
            spectra = rfft(rows[first : first + 8], size).view(np.float64)
            power += np.einsum("ij,ij->j", spectra, spectra)
        sums += sign * irfft(power[::2] + power[1::2], size)[: max_lag + 1]
    return sums
