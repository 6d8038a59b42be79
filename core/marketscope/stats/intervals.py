"""95% intervals that respect serial dependence: over independent runs, or by a block bootstrap."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from marketscope.arrays import Array, Floats, Ints
from marketscope.stats.series import as_series

NORMAL_QUANTILE = 1.959963984540054

# A series is cut into CELLS stretches, and estimators sum what they need within each. A replicate
# joins BLOCKS runs of consecutive cells, so it costs the same however long the series is. Few, long
# blocks keep as much of a long memory as possible.
CELLS = 120
BLOCKS = 8
REPLICATES = 400


class Estimate(NamedTuple):
    """A value with its 95% interval."""

    value: float
    low: float
    high: float

    def __repr__(self) -> str:
        return f"{self.value:.4g} (95%: {self.low:.4g} to {self.high:.4g})"


@dataclass(frozen=True, repr=False, eq=False)
class Band:
    """Where the curves of an ensemble lie: 95% of them between `low` and `high` at each x."""

    x: Floats
    low: Floats
    median: Floats
    high: Floats

    def __repr__(self) -> str:
        return f"Band({len(self.x)} points from {self.x[0]:.4g} to {self.x[-1]:.4g})"


def ensemble_mean(samples: ArrayLike) -> Estimate:
    """The mean over independent runs, with Student's interval for that mean."""
    values = as_series(samples)
    if len(values) < 2:
        raise ValueError("an interval needs at least two runs")
    mean = float(values.mean())
    margin = _student(len(values) - 1) * float(values.std(ddof=1)) / len(values) ** 0.5
    return Estimate(mean, mean - margin, mean + margin)


def mean_duration(totals: ArrayLike, ends: ArrayLike) -> Estimate:
    """The mean length of spells, from batches that each saw a total time and a number of ends.

    Spells that are still under way count with their time alone. The interval is Poisson's, widened
    if the batches differ by more than that allows. With no end seen, only `low` is finite.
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
    """The median over independent runs, and the range in which a further run falls."""
    low, median, high = _quantiles(as_series(samples)).tolist()
    return Estimate(median, low, high)


def ensemble_band(x: ArrayLike, curves: ArrayLike) -> Band:
    """`ensemble_range` at each x, for curves of shape (runs, len(x))."""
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
