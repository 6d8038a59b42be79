"""Autocorrelation functions, and what chance alone would give."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from numbers import Integral

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from marketscope.arrays import Floats
from marketscope.stats.intervals import NORMAL_QUANTILE
from marketscope.stats.series import Pool, Sample, normalise, parts_of


@dataclass(frozen=True, repr=False, eq=False)
class ReturnAcfs:
    """The ACFs of r, |r| and r², each at lags 0..max_lag."""

    signed: Floats
    absolute: Floats
    squared: Floats
    days: int

    def __repr__(self) -> str:
        return (
            f"ReturnAcfs({self.days:,} days; at lag 1 r: {self.signed[1]:.3f}, "
            f"|r|: {self.absolute[1]:.3f}, r²: {self.squared[1]:.3f})"
        )


def acf(values: Sample, max_lag: int = 500) -> Floats:
    """ρ(ℓ) = Σ (x_t − m)(x_t+ℓ − m) / Σ (x_t − m)² at lags 0..max_lag, m being the mean.

    For a pool it is the mean of its series' ACFs, weighted by their lengths.
    """
    return _acf(normalised(values, max_lag), max_lag)


def _acf(parts: Iterable[Floats], max_lag: int) -> Floats:
    sums = reduce(np.add, (_lagged_sums(part, max_lag) for part in parts))
    return sums / sums[0]


def return_acfs(returns: Sample, max_lag: int = 500) -> ReturnAcfs:
    """The three ACFs that tell returns, which are unpredictable, from their size, which is not."""
    if max_lag < 1:
        raise ValueError(f"max_lag must be at least 1, not {max_lag}")
    checked = Pool(parts_of(returns))
    signed, absolute, squared = (
        _acf(normalised(checked, max_lag, power), max_lag) for power in (0, 1, 2)
    )
    return ReturnAcfs(signed, absolute, squared, len(checked))


def null_band(days: int) -> float:
    """Independent values give an ACF within ± this at 95% of lags."""
    return NORMAL_QUANTILE / days**0.5


def robust_null_band(values: Sample, max_lag: int = 500) -> Floats:
    """`null_band` at lags 0..max_lag for values that are uncorrelated but cluster in size.

    It is 1.96 √(Σ x_t² x_t+ℓ²) / Σ x_t² for centred x, and is the one that suits signed returns.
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
