"""Facts that hold for most markets, beside tails and memory."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from marketscope.arrays import Array, Floats
from marketscope.stats.autocorrelation import ReturnAcfs, normalised
from marketscope.stats.series import Pool, Sample, normalise, parts_of

LEVERAGE_LAGS = 30
NEAR_LAGS = 10  # over which clustering and leverage are averaged
MONTH = 20
TREND_DAYS = 251
FEWEST_VOLUMES = 30


def leverage(returns: Sample, max_lag: int = LEVERAGE_LAGS) -> Floats:
    """The correlation of r today with |r| ℓ days later, at lags 0..max_lag.

    It is below 0 if falls raise the volatility more than rises do.
    """
    sample, sums = Pool(parts_of(returns)), np.zeros(max_lag + 1)
    for signed, size in zip(*(normalised(sample, max_lag, power) for power in (0, 1)), strict=True):
        later = sliding_window_view(np.append(size, np.zeros(max_lag)), len(size))
        sums += np.einsum("ij,j->i", later, signed)
    return sums / len(sample)


def size_ratio(returns: Sample, span: int = 1) -> float:
    """Mean size over SD of the returns over `span` days: 0.80 if normal, less with fat tails.

    This is Geary's ratio. Unlike the kurtosis, it needs no fourth moment.
    """
    sums = [np.append(0, part.cumsum()) for part in normalised(returns, span)]
    changes = np.concatenate([each[span:] - each[:-span] for each in sums])
    return float(np.abs(changes).mean() / (np.sqrt(np.square(changes).mean()) or 1))


def detrended(volumes: ArrayLike, days: int = TREND_DAYS) -> Floats:
    """Each volume over the median of the `days` around it; NaN where it is missing or zero.

    A median follows the step that a split makes, and is not lifted by the peaks to be measured.
    """
    from scipy.ndimage import median_filter

    values = np.array(volumes, dtype=np.float64)
    if values.ndim != 1 or (values < 0).any() or np.isinf(values).any():
        raise ValueError("volumes must be one series of finite numbers, none below 0")
    known = values > 0
    if (count := int(known.sum())) < FEWEST_VOLUMES:
        raise ValueError(f"a trend needs at least {FEWEST_VOLUMES} volumes above 0, not {count}")
    values[known] /= median_filter(values[known], min(days, count), mode="reflect")
    values[~known] = np.nan
    return values


def volume_correlation(returns: Sample, volumes: Sequence[Array | None]) -> float | None:
    """Of a day's volume with its |r|, over those series of a pool that have volumes."""
    products = []
    for part, traded in zip(parts_of(returns), volumes, strict=True):
        if traded is not None:
            known = ~np.isnan(traded)
            pair = np.abs(part[known]), traded[known]
            products += [np.multiply(*map(normalise, pair))] if all(map(np.ptp, pair)) else []
    return float(np.concatenate(products).mean()) if products else None


def stylised_facts(
    returns: Sample, acfs: ReturnAcfs, lead: Floats, volumes: Sequence[Array | None]
) -> dict[str, float | None]:
    """One number for each fact, given the returns' ACFs, their `leverage` and their volumes."""
    near = slice(1, NEAR_LAGS + 1)
    month = min(MONTH, min(map(len, parts_of(returns))) - 1)
    return {
        "linear": float(acfs.signed[1]),
        "clustering": float(acfs.absolute[near].mean()),
        "leverage": float(lead[near].mean()),
        "gaussian": size_ratio(returns, month) - size_ratio(returns),
        "volume": volume_correlation(returns, volumes),
    }
