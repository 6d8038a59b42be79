"""Hill's estimate of ξ in P(|X| ≥ x) ∝ x^−ξ (Hill 1975, Ann. Statist. 3:1163)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from marketscope.arrays import Floats, Ints
from marketscope.frames import DataFrame, from_columns, from_rows
from marketscope.stats import intervals
from marketscope.stats.labelled import by_column
from marketscope.stats.series import (
    NOT_RETURNS,
    NoExponentError,
    Sample,
    log_spaced,
    parts_of,
    wanders,
)

FEWEST = 5  # values in a tail
# A tail has hit a ceiling if this many of its values, and this share of them, equal the largest.
PILE_COUNT, PILE_SHARE = 5, 0.015


@dataclass(frozen=True, repr=False)
class TailFit:
    """A power law for the largest values, from `hill`.

    Attributes
    ----------
    exponent : float
        ξ: the share of values that reach x falls as x^−ξ.
    interval : (float, float)
        For 95%, by block bootstrap.
    threshold : float
        Where the fitted power law starts.
    count : int
        The values above the threshold.
    tail : float
        Their share of all values. Ties make it larger than was asked.

    References
    ----------
    Hill, Ann. Statist. 3:1163 (1975).

    Examples
    --------
    >>> from marketscope import prices, stats
    >>> stats.hill(prices.builtin("sp500").returns).count
    50
    """

    exponent: float
    interval: tuple[float, float]
    threshold: float
    count: int
    tail: float

    @property
    def estimate(self) -> intervals.Estimate:
        """The exponent with its interval."""
        return intervals.Estimate(self.exponent, *self.interval)

    def curve(self, x: ArrayLike) -> Floats:
        """The fitted P(|X| ≥ x)."""
        return self.tail * (np.asarray(x) / self.threshold) ** -self.exponent

    def to_frame(self) -> DataFrame:
        """One row."""
        row = *self.estimate, self.threshold, self.count, self.tail
        return from_rows(["exponent", "low", "high", "threshold", "count", "tail"], [row])

    def __repr__(self) -> str:
        return f"TailFit(exponent={self.estimate}, from the largest {self.count:,} values)"


@dataclass(frozen=True, repr=False, eq=False)
class HillPlot:
    """`TailFit`s at growing tails, from `hill_plot`. A power law shows as a level stretch.

    Attributes
    ----------
    exponent, low, high, threshold, count, tail : ndarray
        As in `TailFit`, with an entry for each tail.

    References
    ----------
    Hill, Ann. Statist. 3:1163 (1975).

    Examples
    --------
    >>> from marketscope import prices, stats
    >>> stats.hill_plot(prices.builtin("sp500").returns, points=3).count
    array([  10,  100, 1006])
    """

    exponent: Floats
    low: Floats
    high: Floats
    threshold: Floats
    count: Ints
    tail: Floats

    def to_frame(self) -> DataFrame:
        """A row for each tail."""
        return from_columns(vars(self))

    def __repr__(self) -> str:
        return (
            f"HillPlot(exponent {self.exponent[0]:.3g} at a tail of {self.tail[0]:.3%} "
            f"to {self.exponent[-1]:.3g} at {self.tail[-1]:.3%})"
        )


@by_column
def hill(values: Sample, tail: float = 0.01) -> TailFit:
    """Estimate the tail exponent ξ of the absolute values.

    ξ = k / Σ ln(xᵢ / threshold) over the k largest, and the threshold is the next value. Values
    tied with the k-th are all taken, and the threshold then lies halfway to the next.

    Parameters
    ----------
    values : array_like, Pool or pandas.DataFrame
        A series. A data frame gives a result for each column.
    tail : float, default 0.01
        The share of the largest values that Hill's exponent is fitted to.

    Returns
    -------
    TailFit
        ξ with its 95% interval.

    Raises
    ------
    NoExponentError
        If the tail has fewer than five values, or piles up at a ceiling.
    ValueError
        If a value is not finite, or the values look like prices.

    References
    ----------
    Hill, Ann. Statist. 3:1163 (1975).

    Examples
    --------
    >>> from marketscope import prices, stats
    >>> round(stats.hill(prices.builtin("sp500").returns, tail=0.01).exponent, 2)
    3.83
    """
    parts = _not_prices(values)
    fit = _fit(parts, np.array([_tail_count(parts, tail)]))
    interval = float(fit.low[0]), float(fit.high[0])
    return TailFit(
        float(fit.exponent[0]),
        interval,
        float(fit.threshold[0]),
        int(fit.count[0]),
        float(fit.tail[0]),
    )


@by_column
def hill_plot(values: Sample, largest_tail: float = 0.2, points: int = 60) -> HillPlot:
    """Estimate `hill` at many tails, from ten values on. Tails that have no exponent are left out.

    Parameters
    ----------
    values : array_like, Pool or pandas.DataFrame
        A series. A data frame gives a result for each column.
    largest_tail : float, default 0.2
        The share of all values at which to stop.
    points : int, default 60
        The most tails to try.

    Returns
    -------
    HillPlot
        The exponents, with intervals.

    Raises
    ------
    NoExponentError
        If no tail has an exponent.
    ValueError
        If a value is not finite, or the values look like prices.

    References
    ----------
    Hill, Ann. Statist. 3:1163 (1975).

    Examples
    --------
    >>> from marketscope import prices, stats
    >>> stats.hill_plot(prices.builtin("sp500").returns, points=3).exponent.round(1)
    array([3.6, 3.4, 2.2])
    """
    parts = _not_prices(values)
    most = _tail_count(parts, largest_tail)
    return _fit(parts, log_spaced(min(2 * FEWEST, most), most, points))


def _not_prices(values: Sample) -> tuple[Floats, ...]:
    parts = parts_of(values)
    if wanders(parts[0]):
        raise ValueError(f"{NOT_RETURNS}. If they are not, sort them first")
    return parts


def _tail_count(parts: tuple[Floats, ...], tail: float) -> int:
    if not 0 < tail < 1:
        raise ValueError(f"tail must be a share between 0 and 1, such as 0.01, not {tail}")
    total = sum(map(len, parts))
    count = round(tail * total)
    if count < FEWEST:
        raise NoExponentError(
            f"a tail of {100 * tail:.3g}% holds only {count} of the {total:,} values, and an "
            f"exponent needs {FEWEST}: take a larger tail or a longer series"
        )
    return count


def _fit(parts: tuple[Floats, ...], counts: Ints) -> HillPlot:
    sizes, cells = _largest(parts, int(counts[-1]))
    counts, thresholds = _cut(np.sort(sizes), counts)
    # Each value goes to the shortest tail that holds it; the longer ones get it by summation.
    inside = sizes > thresholds[-1]
    sizes, cells = sizes[inside], cells[inside]
    slots = cells * len(counts) + np.searchsorted(-thresholds, -sizes, side="right")
    cell_counts, cell_logs = (
        np.bincount(slots, weights, intervals.CELLS * len(counts))
        .reshape(intervals.CELLS, -1)
        .cumsum(axis=1, dtype=np.float64)
        for weights in (None, np.log(sizes) - np.log(thresholds[-1]))
    )
    cell_logs -= cell_counts * (np.log(thresholds) - np.log(thresholds[-1]))
    if not (cell_logs.sum(axis=0) > 0).all():
        raise NoExponentError("the largest values differ only by rounding: there is no tail")
    exponents = counts / cell_logs.sum(axis=0)
    logs, sampled = intervals.resample(cell_logs), intervals.resample(cell_counts)
    usable = (sampled > 0) & (logs > 0)
    replicates = np.log(np.where(usable, logs, 1) / np.where(usable, sampled, 1))
    margins = np.maximum(  # never narrower than for independent values
        intervals.bootstrap_margin(replicates, usable),
        intervals.NORMAL_QUANTILE / np.sqrt(counts),
    )
    low, high = exponents * np.exp(-margins), exponents * np.exp(margins)
    return HillPlot(exponents, low, high, thresholds, counts, counts / sum(map(len, parts)))


def _largest(parts: tuple[Floats, ...], count: int) -> tuple[Floats, Ints]:
    """The `count` largest absolute values, their ties and some smaller ones, with their cells."""
    # A sparse probe finds a floor, so that the bulk of a long series is only compared with it.
    stride = 31
    probe = np.abs(np.concatenate([part[::stride] for part in parts]))
    rank = round(1.3 * count / stride) + 20
    guess = np.partition(probe, -rank)[-rank] if rank < len(probe) else 0.0
    for floor in (guess, guess / 2, 0.0):
        days = [np.flatnonzero((part >= floor) | (part <= -floor)) for part in parts]
        sizes = np.abs(np.concatenate([part[day] for part, day in zip(parts, days, strict=True)]))
        if len(sizes) and np.count_nonzero(sizes > sizes.min()) >= count:
            break
    cells = [day * intervals.CELLS // len(part) for part, day in zip(parts, days, strict=True)]
    return sizes, np.concatenate(cells)


def _cut(rising: Floats, counts: Ints) -> tuple[Ints, Floats]:
    """The distinct usable tails: their counts with ties included, and their thresholds."""
    starts = np.unique(np.searchsorted(rising, rising[-counts]))[::-1]
    starts = starts[starts > 0]
    if not len(starts):
        raise NoExponentError(
            f"fewer than {counts[0]:,} values are larger in size than {rising[0]:.6g}, "
            "the smallest: there is no tail to fit"
        )
    counts = len(rising) - starts
    piled = np.count_nonzero(rising == rising[-1])
    free = piled < np.maximum(PILE_COUNT, PILE_SHARE * counts)
    if not free.any():
        raise NoExponentError(
            f"{piled:,} values pile up at the largest, {rising[-1]:.6g}: "
            "a tail with a ceiling has no exponent"
        )
    starts = starts[free]
    lowest, below = rising[starts], rising[starts - 1]
    tied = (rising[starts + 1] == lowest) | (below == 0)
    halfway = np.minimum(below / 2 + lowest / 2, np.nextafter(lowest, 0))
    return counts[free], np.where(tied, halfway, below)
