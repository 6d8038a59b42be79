"""What the estimators take: one series, or several pooled."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from marketscope.arrays import Floats, Ints
from marketscope.parameters import Seed, seed_number
from marketscope.stats.labelled import by_column, columns_of, observed

_FEWEST_PRICES = 100
LONG_STANDSTILL = 20  # days
NOT_RETURNS = "these look like prices; give their returns, such as np.diff(np.log(prices))"


class NoExponentError(ValueError):
    """A valid series has no exponent of the kind asked for. It is a `ValueError`, and says why.

    References
    ----------
    The manual, docs/estimators.md.

    Examples
    --------
    >>> from marketscope import stats
    >>> try:
    ...     stats.hill([1, -2, 3])
    ... except stats.NoExponentError as error:
    ...     print(str(error)[:41])
    a tail of 1% holds only 0 of the 3 values
    """


@dataclass(frozen=True, repr=False, eq=False)
class Pool:
    """Several series taken as one sample, from `pool`.

    No lag reaches from one series into the next.

    Attributes
    ----------
    parts : tuple of ndarray
        The series.
    seed : int or None
        If it is from `shuffled`, the number that repeats it.

    References
    ----------
    The manual, docs/estimators.md.

    Examples
    --------
    >>> from marketscope import stats
    >>> stats.pool([[1, 2, 4], [3, 1]])
    Pool(2 series, 5 values)
    """

    parts: tuple[Floats, ...]
    seed: int | None = None

    def __len__(self) -> int:
        return sum(map(len, self.parts))

    def __repr__(self) -> str:
        return f"Pool({len(self.parts)} series, {len(self):,} values)"


Sample = ArrayLike | Pool


def pool(series: Iterable[ArrayLike], days_axis: int | None = None) -> Pool:
    """Take several series as one sample, after giving each zero mean and unit variance.

    Parameters
    ----------
    series : iterable of array_like, or pandas.DataFrame
        Each column of a data frame is a series.
    days_axis : int, optional
        For an array with two axes: 0 if each column is a series, and 1 if each row is.

    Returns
    -------
    Pool
        Which the estimators take in place of one series.

    Raises
    ------
    ValueError
        If a series is constant or not finite, or an array needs `days_axis`.

    References
    ----------
    Feng, Li, Podobnik, Preis and Stanley, PNAS 109:8388 (2012).

    Examples
    --------
    >>> from marketscope import prices, stats
    >>> both = stats.pool(prices.builtin(name).returns for name in prices.INDICES)
    >>> round(stats.hill(both).exponent, 1)
    4.1
    """
    if hasattr(series, "columns") and days_axis in (None, 0):
        series = columns_of(series).values()
    elif days_axis is not None:
        series = np.moveaxis(np.asanyarray(series), days_axis, -1)
    elif getattr(series, "ndim", 0) == 2:
        raise ValueError(
            "which way do the days run in this array? Give "
            "days_axis=0 if each column is a series, or days_axis=1 if each row is"
        )
    parts = tuple(normalise(observed(values)) for values in series)
    if not parts:
        raise ValueError("there are no series to pool")
    return Pool(parts)


def normalise(values: ArrayLike) -> Floats:
    """Give a series zero mean and unit variance.

    Parameters
    ----------
    values : array_like
        One series.

    Returns
    -------
    ndarray
        As long as the series.

    Raises
    ------
    ValueError
        If the values are all equal, or one is not finite.

    References
    ----------
    The manual, docs/estimators.md.

    Examples
    --------
    >>> from marketscope import stats
    >>> stats.normalise([1, 3])
    array([-1.,  1.])
    """
    series = as_series(values)
    low, high = series.min(), series.max()
    if low == high:
        raise ValueError("all the values are equal, so they have no variance")
    scaled = series / max(-low, high)  # squares can then neither overflow nor all vanish
    scaled -= scaled.mean()
    scaled /= np.sqrt(np.einsum("i,i", scaled, scaled) / len(scaled))
    return scaled


def wanders(series: Floats) -> bool:
    """Whether values move as prices do: in small steps, which add up as those of a random walk.

    Volumes and volatilities keep coming back instead, and a sorted sample only rises.
    """
    if len(series) < _FEWEST_PRICES:
        return False
    far = max(len(series) // 50, 10)
    recent = series[-2000:] / (np.abs(series[-2000:]).max() or 1)  # enough to rule out most else
    if np.square(np.diff(recent)).mean() >= 0.2 * recent.var():
        return False
    levels = np.log(series) if series.min() > 0 else series
    steps, leaps = np.diff(levels), levels[far:] - levels[:-far]
    return bool(steps.min() < 0 < steps.max() and leaps.var() > 0.3 * far * steps.var())


def standstill(returns: Floats) -> int:
    """The most days on end without a move."""
    return int(np.diff(np.flatnonzero(returns), prepend=-1, append=len(returns)).max()) - 1


def staleness(returns: Floats) -> str:
    """Why a price stands still too much to be fitted or pooled; empty if it doesn't."""
    days, moved, longest = len(returns), np.count_nonzero(returns), standstill(returns)
    if not moved:
        return "the price is constant: every return is zero"
    if moved < days / 2:
        return f"the price is stale: it is unchanged on {days - moved:,} of {days:,} days"
    if longest >= max(days / 10, LONG_STANDSTILL):
        return f"the price is stale: it is unchanged for {longest:,} days on end, of {days:,}"
    return ""


@by_column
def shuffled(values: Sample, seed: Seed = 0) -> Pool:
    """Make a control with the same tails and no memory: each series in random order.

    Parameters
    ----------
    values : array_like, Pool or pandas.DataFrame
        A series. A data frame gives a result for each column.
    seed : int, numpy.random.Generator or None, default 0
        A generator or None gives a number, which is recorded as `seed`.

    Returns
    -------
    Pool
        Which the estimators take in place of the series.

    Raises
    ------
    ValueError
        If a series is empty, or has a value that is not finite.

    References
    ----------
    The manual, docs/estimators.md.

    Examples
    --------
    >>> from marketscope import prices, stats
    >>> sizes = abs(prices.builtin("sp500").returns)
    >>> bool(abs(stats.acf(stats.shuffled(sizes), 1)[1]) < 0.05 < stats.acf(sizes, 1)[1])
    True
    """
    generator = np.random.default_rng(number := seed_number(seed))
    return Pool(tuple(generator.permutation(part) for part in parts_of(values)), number)


def parts_of(values: Sample) -> tuple[Floats, ...]:
    return values.parts if isinstance(values, Pool) else (as_series(observed(values)),)


def as_series(values: ArrayLike) -> Floats:
    """The values as a flat array of finite numbers, or a `ValueError` that says why not."""
    if np.iscomplexobj(values):
        raise ValueError("the values must be real numbers, not complex ones")
    try:
        series = np.ma.filled(np.asanyarray(values, dtype=np.float64), np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(f"the values must be a series of numbers: {error}") from None
    if series.ndim == 2 and 1 in series.shape:
        series = series.ravel()
    if series.ndim != 1:
        raise ValueError(
            f"the values must be one series, not an array of shape {series.shape}; "
            "stats.pool combines several"
        )
    if not len(series):
        raise ValueError("the series is empty")
    if not (finite := np.isfinite(series)).all():
        first = int(finite.argmin())
        kind = "NaN" if np.isnan(series[first]) else "infinity"
        raise ValueError(f"the series holds {kind} at index {first}; estimators need finite values")
    return series


def thin(values: ArrayLike, points: int = 2000) -> Ints:
    """Pick a few values that draw like a whole series: its ends, and the extremes of each stretch.

    Parameters
    ----------
    values : array_like
        One series.
    points : int, default 2000
        The most to keep, 4 at least.

    Returns
    -------
    ndarray of int
        Rising indices.

    Raises
    ------
    ValueError
        If a series is empty, or has a value that is not finite.

    References
    ----------
    The manual, docs/estimators.md.

    Examples
    --------
    >>> from marketscope import stats
    >>> stats.thin([0, 1, 9, 2, -7, 1, 0], points=4)
    array([0, 2, 4, 6])
    """
    series = as_series(values)
    if points < 4:
        raise ValueError(f"points must be at least 4, not {points}")
    count = len(series)
    if count <= points:
        return np.arange(count)
    width = -(-count // ((points - 2) // 2))
    whole = count - count % width
    kept = [np.array([0, count - 1])]
    for start, stretches in ((0, series[:whole].reshape(-1, width)), (whole, series[None, whole:])):
        if stretches.size:
            starts = start + width * np.arange(len(stretches))
            kept += [starts + stretches.argmin(axis=1), starts + stretches.argmax(axis=1)]
    return np.unique(np.concatenate(kept))


def log_spaced(first: int, last: int, points: int) -> Ints:
    """Spread distinct whole numbers evenly along a logarithmic axis.

    Parameters
    ----------
    first, last : int
        The ends, from 1 on.
    points : int
        The most to give.

    Returns
    -------
    ndarray of int
        Rising.

    References
    ----------
    The manual, docs/estimators.md.

    Examples
    --------
    >>> from marketscope import stats
    >>> stats.log_spaced(1, 100, 5)
    array([  1,   3,  10,  32, 100])
    """
    return np.unique(np.geomspace(first, last, points).round().astype(np.int64))
