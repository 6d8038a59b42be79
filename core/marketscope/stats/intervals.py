"""95% intervals that respect serial dependence: over independent runs, or by a block bootstrap.

The blocks are circular: Politis and Romano (1992), in Exploring the Limits of Bootstrap, 263.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from marketscope.arrays import Array, Floats, Ints
from marketscope.frames import DataFrame, from_columns, from_rows
from marketscope.stats.series import as_series

NORMAL_QUANTILE = 1.959963984540054

# A series is cut into CELLS stretches, and estimators sum what they need within each. A replicate
# joins BLOCKS runs of consecutive cells, so it costs the same however long the series is. Few, long
# blocks keep as much of a long memory as possible.
CELLS = 120
BLOCKS = 8
REPLICATES = 400


class Estimate(NamedTuple):
    """A value with its 95% interval.

    Attributes
    ----------
    value, low, high : float
        It unpacks in this order.

    References
    ----------
    The manual, docs/estimators.md.

    Examples
    --------
    >>> from marketscope import stats
    >>> stats.Estimate(3.8, 3.1, 4.6)
    3.8 (95%: 3.1 to 4.6)
    """

    value: float
    low: float
    high: float

    def to_frame(self) -> DataFrame:
        """One row."""
        return from_rows(self._fields, [self])

    def __repr__(self) -> str:
        return f"{self.value:.4g} (95%: {self.low:.4g} to {self.high:.4g})"


@dataclass(frozen=True, repr=False, eq=False)
class Band:
    """Where the curves of an ensemble lie, from `ensemble_band`.

    Attributes
    ----------
    x : ndarray
        The places.
    low, median, high : ndarray
        At each place, 95% of curves lie between `low` and `high`.

    References
    ----------
    The manual, docs/estimators.md.

    Examples
    --------
    >>> from marketscope import stats
    >>> stats.ensemble_band([0, 1], [[1, 2], [3, 4]])
    Band(2 points from 0 to 1)
    """

    x: Floats
    low: Floats
    median: Floats
    high: Floats

    def to_frame(self) -> DataFrame:
        """A row for each x."""
        return from_columns(vars(self), "x")

    def __repr__(self) -> str:
        return f"Band({len(self.x)} points from {self.x[0]:.4g} to {self.x[-1]:.4g})"


def ensemble_mean(samples: ArrayLike) -> Estimate:
    """Take the mean over independent runs, with Student's interval for that mean.

    Parameters
    ----------
    samples : array_like
        One value from each run.

    Returns
    -------
    Estimate
        The mean and its 95% interval.

    Raises
    ------
    ValueError
        With fewer than two runs, or a value that is not finite.

    References
    ----------
    The manual, docs/estimators.md.

    Examples
    --------
    >>> from marketscope import stats
    >>> stats.ensemble_mean([3.9, 4.0, 4.1])
    4 (95%: 3.752 to 4.248)
    """
    values = as_series(samples)
    if len(values) < 2:
        raise ValueError("an interval needs at least two runs")
    mean = float(values.mean())
    margin = _student(len(values) - 1) * float(values.std(ddof=1)) / len(values) ** 0.5
    return Estimate(mean, mean - margin, mean + margin)


def mean_duration(totals: ArrayLike, ends: ArrayLike) -> Estimate:
    """Estimate the mean length of spells, some of which have not ended.

    Spells that are still under way count with their time alone. The interval is Poisson's, widened
    if the batches differ by more than that allows.

    Parameters
    ----------
    totals, ends : array_like
        For each batch, the time that was watched and the number of spells that ended.

    Returns
    -------
    Estimate
        With no end seen, only `low` is finite.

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
    >>> stats.mean_duration(totals=[100, 120], ends=[10, 12]).value
    10.0
    """
    from scipy.special import gammaincinv

    times, counts = as_series(totals), as_series(ends)
    total, count, spread = float(times.sum()), float(counts.sum()), 1.0
    if count and total and len(times) > 1:
        squares = np.square(counts - count * times / total).sum() * len(times) / (len(times) - 1)
        spread = max(1.0, squares / count * (_student(len(times) - 1) / NORMAL_QUANTILE) ** 2)
        spread = min(spread, count)  # at worst all ends came as one
    most = spread * float(gammaincinv(count / spread + 1, 0.975))
    if not count:
        return Estimate(np.inf, total / most, np.inf)
    fewest = spread * float(gammaincinv(count / spread, 0.025))
    return Estimate(total / count, total / most, total / fewest)


def ensemble_range(samples: ArrayLike) -> Estimate:
    """Take the median over independent runs, and the range in which a further run falls.

    Parameters
    ----------
    samples : array_like
        One value from each run.

    Returns
    -------
    Estimate
        The median and the 95% range, which takes 39 runs to be right.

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
    >>> stats.ensemble_range(range(1, 40))
    20 (95%: 1 to 39)
    """
    low, median, high = _quantiles(as_series(samples)).tolist()
    return Estimate(median, low, high)


def ensemble_band(x: ArrayLike, curves: ArrayLike) -> Band:
    """Take `ensemble_range` at each point of some curves.

    Parameters
    ----------
    x : array_like
        The places.
    curves : array_like of shape (runs, len(x))
        One for each run.

    Returns
    -------
    Band
        The median and the 95% range at each place.

    Raises
    ------
    ValueError
        If `x` is not finite.

    References
    ----------
    The manual, docs/estimators.md.

    Examples
    --------
    >>> from marketscope import stats
    >>> stats.ensemble_band([0, 1], [[1, 2], [3, 4], [5, 9]]).median
    array([3., 4.])
    """
    return Band(as_series(x), *_quantiles(np.asarray(curves, dtype=np.float64)))


def _quantiles(samples: Floats) -> Floats:
    # Weibull's positions are the ones whose range holds a further run with the stated probability.
    return np.quantile(samples, [0.025, 0.5, 0.975], axis=0, method="weibull")


def cell_edges(length: int) -> Ints:
    """Where the cells of a series start, and the last one ends: shape (CELLS + 1,)."""
    return np.arange(CELLS + 1) * length // CELLS


def resample(cell_sums: Floats) -> Floats:
    """Totals of the circular block bootstrap, (REPLICATES, n), from sums of shape (CELLS, n)."""
    return _cell_weights() @ cell_sums


def bootstrap_margin(replicates: Floats, usable: Array) -> Floats:
    """Half the width of the interval for each column, from the replicates that had an estimate."""
    count = usable.sum(axis=0)
    mean = replicates.sum(axis=0, where=usable) / np.maximum(count, 1)
    squares = np.square(replicates - mean).sum(axis=0, where=usable)
    variance = np.where(count > 1, squares / np.maximum(count, 1), np.inf)
    # BLOCKS blocks know the variance only as well as a sample of that size does.
    return np.sqrt(variance * BLOCKS / (BLOCKS - 1)) * _student(BLOCKS - 1)


@cache
def _cell_weights() -> Floats:
    starts = np.random.default_rng(0).integers(CELLS, size=(REPLICATES, BLOCKS, 1))
    cells = (starts + np.arange(CELLS // BLOCKS)).reshape(REPLICATES, CELLS) % CELLS
    return np.array([np.bincount(row, minlength=CELLS) for row in cells], dtype=np.float64)


@cache
def _student(degrees_of_freedom: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(degrees_of_freedom, 0.975))
