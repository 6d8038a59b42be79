"""How many of some spells outlast each length of time, when not all were watched to their end."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from marketscope.arrays import Floats
from marketscope.frames import DataFrame, from_columns
from marketscope.stats.series import as_series


@dataclass(frozen=True, repr=False, eq=False)
class Survival:
    """The share of spells that outlast each time, from `survival`. It is a step curve.

    Attributes
    ----------
    times : ndarray
        From 0 on. Each value holds from its time to the next.
    surviving, low, high : ndarray
        The share that lasts longer, and its 95% interval.
    unfinished : ndarray
        How long each spell was watched that had not ended.

    References
    ----------
    The manual, docs/escapes.md.

    Examples
    --------
    >>> from marketscope import stats
    >>> stats.survival([1, 2, 3], ended=[True, True, False])
    Survival(median=2, 1 unfinished)
    """

    times: Floats
    surviving: Floats
    low: Floats
    high: Floats
    unfinished: Floats

    @property
    def median(self) -> float:
        """Infinite if most spells outlast the watch."""
        return float(self.times[self.surviving <= 0.5 + 1e-12].min(initial=np.inf))

    def to_frame(self) -> DataFrame:
        """A row for each step."""
        columns = {"surviving": self.surviving, "low": self.low, "high": self.high}
        return from_columns({"time": self.times, **columns}, "time")

    def __repr__(self) -> str:
        return f"Survival(median={self.median:.4g}, {len(self.unfinished)} unfinished)"


def survival(times: ArrayLike, ended: ArrayLike) -> Survival:
    """Give Kaplan and Meier's estimate of how long spells last, when some have not ended.

    The interval is Greenwood's, on the log-log scale. Where none or all have ended that has no
    width, and the binomial one of Clopper and Pearson takes its place.

    Parameters
    ----------
    times : array_like
        How long each spell was watched.
    ended : array_like of bool
        Whether it ended then.

    Returns
    -------
    Survival
        The curve, with its `median`.

    Raises
    ------
    ValueError
        If a time is below 0, or the two differ in length.

    References
    ----------
    The manual, docs/escapes.md.

    Examples
    --------
    >>> from marketscope import stats
    >>> stats.survival([1, 2, 3, 4], ended=[True, False, True, False]).surviving
    array([1.   , 0.75 , 0.75 , 0.375, 0.375])
    """
    from scipy.stats import CensoredData, ecdf

    watched, over = as_series(times), np.asarray(ended)
    if over.shape != watched.shape or not np.isin(over, (0, 1)).all() or (watched < 0).any():
        raise ValueError("survival needs a time from 0 up, and True or False, for each spell")
    curve = ecdf(CensoredData.right_censored(watched, over == 0)).sf
    with warnings.catch_warnings(action="ignore"):  # of the places where it has no interval
        band = curve.confidence_interval(method="log-log")
    at, share = np.r_[0.0, curve.quantiles], np.r_[1.0, curve.probabilities]
    low, high = (np.r_[np.nan, end.probabilities] for end in (band.low, band.high))
    unfinished, none = np.sort(watched[over == 0]), share == 1
    bound = np.full(len(at), 0.025) ** (1 / (len(watched) - np.searchsorted(unfinished, at)))
    low[none], high[none] = bound[none], 1.0
    low[share == 0], high[share == 0] = 0.0, 1 - bound[share == 0]
    return Survival(at, share, low, high, unfinished)
