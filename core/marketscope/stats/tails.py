"""The distribution of absolute values, as it is drawn on log-log axes."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from marketscope.arrays import Floats
from marketscope.frames import DataFrame, from_columns
from marketscope.stats.labelled import by_column
from marketscope.stats.series import Sample, log_spaced, parts_of


class TailDistribution(NamedTuple):
    """How often each size is reached, from `tail_distribution`.

    Attributes
    ----------
    x : ndarray
        The sizes: distinct, positive and rising.
    probability : ndarray
        The share of values whose size is x or more.

    References
    ----------
    The manual, docs/estimators.md.

    Examples
    --------
    >>> from marketscope import stats
    >>> stats.tail_distribution([1, -2]).to_frame()["probability"].to_dict()
    {1.0: 1.0, 2.0: 0.5}
    """

    x: Floats
    probability: Floats

    def to_frame(self) -> DataFrame:
        """A row for each x."""
        return from_columns(self._asdict(), "x")


@by_column
def tail_distribution(values: Sample, points: int | None = None) -> TailDistribution:
    """Count how often each size is reached. Zeros count in the total, but get no point.

    Parameters
    ----------
    values : array_like, Pool or pandas.DataFrame
        A series. A data frame gives a result for each column.
    points : int, optional
        The most to keep, evenly spread over the logarithm of the share, the largest size among
        them.

    Returns
    -------
    TailDistribution
        To draw on log-log axes.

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
    >>> stats.tail_distribution([0, 1, -1, 3]).probability
    array([0.75, 0.25])
    """
    sizes = _sorted_sizes(values)
    zeros = int(np.searchsorted(sizes, 0.0, side="right"))
    positive = sizes[zeros:]
    if points is not None and points < 2:
        raise ValueError(f"points must be at least 2, not {points}")
    if points is None or len(positive) <= points:
        firsts = zeros + np.flatnonzero(np.diff(positive, prepend=0.0))
    else:
        kept = np.unique(positive[-log_spaced(1, len(positive), points)])
        firsts = np.searchsorted(sizes, kept)
    return TailDistribution(sizes[firsts], (len(sizes) - firsts) / len(sizes))


@by_column
def tail_probability(values: Sample, x: ArrayLike) -> Floats:
    """Count how often some given sizes are reached.

    Parameters
    ----------
    values : array_like, Pool or pandas.DataFrame
        A series. A data frame gives a result for each column.
    x : array_like
        The sizes.

    Returns
    -------
    ndarray
        The share of values whose size is x or more.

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
    >>> stats.tail_probability([0, 1, -1, 3], x=[1, 2])
    array([0.75, 0.25])
    """
    sizes = _sorted_sizes(values)
    return (len(sizes) - np.searchsorted(sizes, np.asarray(x))) / len(sizes)


def gaussian_tail(x: ArrayLike, sd: float = 1.0, mean: float = 0.0) -> Floats:
    """Give the chance that a normal number reaches some sizes, as a control.

    Parameters
    ----------
    x : array_like
        The sizes.
    sd, mean : float
        Of the normal number.

    Returns
    -------
    ndarray
        The chance that its size is x or more.

    Raises
    ------
    ValueError
        If `sd` is not above 0.

    References
    ----------
    The manual, docs/estimators.md.

    Examples
    --------
    >>> from marketscope import stats
    >>> stats.gaussian_tail([1.96]).round(3)
    array([0.05])
    """
    from scipy.special import ndtr

    if not 0 < sd < math.inf:
        raise ValueError(f"sd must be a number above 0, not {sd}")
    sizes = np.asarray(x, dtype=np.float64)
    return ndtr((mean - sizes) / sd) + ndtr((-mean - sizes) / sd)


def _sorted_sizes(values: Sample) -> Floats:
    sizes = np.concatenate(parts_of(values))
    np.abs(sizes, out=sizes)
    sizes.sort()
    return sizes
