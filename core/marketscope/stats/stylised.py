"""Facts that hold for most markets, beside tails and memory."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from marketscope.arrays import Array, Floats
from marketscope.stats.autocorrelation import ReturnAcfs, normalised
from marketscope.stats.labelled import by_column, is_pandas, like, observed
from marketscope.stats.series import Pool, Sample, normalise, parts_of

LEVERAGE_LAGS = 30
NEAR_LAGS = 10  # over which clustering and leverage are averaged
MONTH = 20
TREND_DAYS = 251
FEWEST_VOLUMES = 30


@by_column
def leverage(returns: Sample, max_lag: int = LEVERAGE_LAGS) -> Floats:
    """Correlate today's return with the size of later ones.

    Parameters
    ----------
    returns : array_like, Pool or pandas.DataFrame
        Oldest first. A data frame gives a result for each column.
    max_lag : int
        The last lag, in days.

    Returns
    -------
    ndarray
        At lags 0..max_lag. It is below 0 if falls raise the volatility more than rises do.

    Raises
    ------
    ValueError
        If a series is constant, not finite, or no longer than the last lag.

    References
    ----------
    The manual, docs/stocks.md.

    Examples
    --------
    >>> from marketscope import prices, stats
    >>> stats.leverage(prices.builtin("sp500").returns)[1:3].round(2)
    array([-0.13, -0.11])
    """
    sample, sums = Pool(parts_of(returns)), np.zeros(max_lag + 1)
    for signed, size in zip(*(normalised(sample, max_lag, power) for power in (0, 1)), strict=True):
        later = sliding_window_view(np.append(size, np.zeros(max_lag)), len(size))
        sums += np.einsum("ij,j->i", later, signed)
    return sums / len(sample)


@by_column
def size_ratio(returns: Sample, span: int = 1) -> float:
    """Divide the mean size of returns by their standard deviation.

    This is Geary's ratio. Unlike the kurtosis, it needs no fourth moment.

    Parameters
    ----------
    returns : array_like, Pool or pandas.DataFrame
        Oldest first. A data frame gives a result for each column.
    span : int, default 1
        The days over which returns are summed first.

    Returns
    -------
    float
        0.80 for a Gaussian, and less with fat tails.

    Raises
    ------
    ValueError
        If a series is constant, not finite, or no longer than `span`.

    References
    ----------
    The manual, docs/stocks.md.

    Examples
    --------
    >>> from marketscope import prices, stats
    >>> round(stats.size_ratio(prices.builtin("sp500").returns), 2)
    0.67
    """
    sums = [np.append(0, part.cumsum()) for part in normalised(returns, span)]
    changes = np.concatenate([each[span:] - each[:-span] for each in sums])
    return float(np.abs(changes).mean() / (np.sqrt(np.square(changes).mean()) or 1))


@by_column
def detrended(volumes: ArrayLike, days: int = TREND_DAYS) -> Floats:
    """Divide each volume by the median of those around it.

    A median follows the step that a split makes, and is not lifted by the peaks to be measured.

    Parameters
    ----------
    volumes : array_like or pandas.DataFrame
        One series. A data frame is taken column by column.
    days : int
        How many the median is taken over.

    Returns
    -------
    ndarray or pandas.Series
        NaN where a volume is missing or zero.

    Raises
    ------
    ValueError
        If a volume is below 0, or fewer than 30 are above.

    References
    ----------
    The manual, docs/stocks.md.

    Examples
    --------
    >>> from marketscope import stats
    >>> stats.detrended([100] * 40 + [250])[-2:]
    array([1. , 2.5])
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
    return like(volumes, values)


@by_column
def volume_correlation(returns: Sample, volumes: Sequence[Array | None]) -> float | None:
    """Correlate a day's volume with the size of its return.

    Parameters
    ----------
    returns : array_like, Pool or pandas.DataFrame
        Oldest first. A data frame gives a result for each column.
    volumes : sequence of ndarray or None
        Those of each series, NaN where one is missing. With pandas returns, give a series or a data
        frame with the same columns; they are matched by date.

    Returns
    -------
    float or None
        Over those series that have volumes; None if none has.

    Raises
    ------
    ValueError
        If there are more or fewer volumes than series.

    References
    ----------
    The manual, docs/stocks.md.

    Examples
    --------
    >>> from marketscope import prices, stats
    >>> sp500 = prices.builtin("sp500")
    >>> round(stats.volume_correlation(sp500.returns, [stats.detrended(sp500.volumes)]), 2)
    0.29
    """
    if is_pandas(returns):
        volumes = [_on_the_days_of(returns, volumes)]
    products = []
    for part, traded in zip(parts_of(returns), volumes, strict=True):
        if traded is not None:
            known = ~np.isnan(traded)
            pair = np.abs(part[known]), traded[known]
            products += [np.multiply(*map(normalise, pair))] if all(map(np.ptp, pair)) else []
    return float(np.concatenate(products).mean()) if products else None


def _on_the_days_of(returns: Any, volumes: Any) -> Floats:
    """Those that go with a pandas series: by date if they have dates, and else by position."""
    (own,) = [volumes] if is_pandas(volumes) else volumes
    both = returns.to_frame("returns").assign(
        volumes=own[returns.name] if np.ndim(own) > 1 else own
    )
    return both["volumes"].loc[observed(returns).index].to_numpy(float)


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
