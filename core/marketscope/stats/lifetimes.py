"""How many of some spells outlast each length of time, when not all were watched to their end."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from marketscope.arrays import Floats
from marketscope.stats.series import as_series


@dataclass(frozen=True, repr=False, eq=False)
class Survival:
    """A step curve. Each value holds from its time to the next, and the first time is 0."""

    times: Floats
    surviving: Floats  # the share that lasts longer
    low: Floats  # the 95% interval at each time
    high: Floats
    unfinished: Floats  # how long each spell was watched that had not ended

    @property
    def median(self) -> float:
        """Infinite if most spells outlast the watch."""
        return float(self.times[self.surviving <= 0.5 + 1e-12].min(initial=np.inf))

    def __repr__(self) -> str:
        return f"Survival(median={self.median:.4g}, {len(self.unfinished)} unfinished)"


def survival(times: ArrayLike, ended: ArrayLike) -> Survival:
    """Kaplan and Meier's estimate, from how long each spell was watched and whether it `ended`.

    The interval is Greenwood's, on the log-log scale. Where none or all have ended that has no
    width, and the binomial one of Clopper and Pearson takes its place.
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
