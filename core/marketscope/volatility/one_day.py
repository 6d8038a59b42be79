"""The herding model averaged over its traders (Feng et al. 2012, Eq. 8), and the test of that."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from marketscope.arrays import Floats, Ints
from marketscope.frames import DataFrame, from_columns
from marketscope.jit import kernel
from marketscope.stats.intervals import NORMAL_QUANTILE
from marketscope.stats.labelled import by_column, observed
from marketscope.stats.series import as_series
from marketscope.volatility.model import ReturnModel
from marketscope.volatility.noise import (
    VolatilityProcess,
    VolatilityRun,
    dof_field,
    noise_field,
    student_scale,
)
from marketscope.volatility.traders import n0_field, p_field

FEWEST_MOVES = 20  # in a bin; with fewer, the mean of r² says little


class OneDayModel(ReturnModel[VolatilityRun]):
    """r = σ η with σ² = 2p n₀ |r| for yesterday's r: the herding model, averaged over its traders.

    With normal noise the stationary law is Laplace's: |r| is exponential with mean p n₀.

    Raises
    ------
    ValueError
        If a value is out of bounds.

    References
    ----------
    Feng, Li, Podobnik, Preis and Stanley, PNAS 109:8388 (2012), Eq. 8.

    Examples
    --------
    >>> from marketscope import volatility as vo
    >>> round(abs(vo.OneDayModel(n0=1000, p=0.01).simulate().returns).mean())
    10
    """

    n0 = n0_field()
    p = p_field()
    noise = noise_field()
    dof = dof_field()

    def process(self, stream: Generator) -> "OneDayProcess":
        return OneDayProcess(self, stream)

    def conditional_variance(self, yesterday: ArrayLike) -> Floats:
        """E[r² | yesterday's return]: Eq. 8."""
        return 2 * self.p * self.n0 * np.abs(np.asarray(yesterday, dtype=np.float64))


class OneDayProcess(VolatilityProcess):
    model: OneDayModel
    yesterday = 0.0

    def fill(self, run: VolatilityRun) -> None:
        model = self.model
        # Zero would last for ever, so a process at rest starts from a typical move.
        yesterday = self.yesterday or model.p * model.n0
        dof = model.dof if model.noise == "student" else math.inf
        gain, scale = 2 * model.p * model.n0, student_scale(model.dof)
        _run(self.stream, dof, scale, gain, yesterday, run.returns, run.volatility)
        self.yesterday = float(run.returns[-1])


@kernel
def _run(
    stream: Generator,
    dof: float,
    scale: float,
    gain: float,
    r: float,
    returns: Floats,
    volatility: Floats,
) -> None:
    # Drawn here, tomorrow's noise is ready while today's square root is still under way.
    for day in range(len(returns)):
        sigma = math.sqrt(gain * abs(r))
        r = sigma * (scale * stream.standard_t(dof) if dof < math.inf else stream.standard_normal())
        returns[day], volatility[day] = r, sigma


@dataclass(frozen=True, repr=False, eq=False)
class VarianceLink:
    """Today's mean r² in bins of yesterday's |r|, from `variance_link`.

    Arrays have an entry for each bin.

    Attributes
    ----------
    yesterday : ndarray
        The mean |r| in the bin.
    variance, low, high : ndarray
        The mean r², with its 95% interval for a process that remembers only yesterday.
    days : ndarray
        How many fall in the bin.

    References
    ----------
    Feng, Li, Podobnik, Preis and Stanley, PNAS 109:8388 (2012), Eq. 8.

    Examples
    --------
    >>> from marketscope import prices
    >>> from marketscope import volatility as vo
    >>> vo.variance_link(prices.builtin("sp500").returns, bins=5)
    VarianceLink(5 bins, 5,026 days)
    """

    yesterday: Floats
    variance: Floats
    low: Floats
    high: Floats
    days: Ints

    def to_frame(self) -> DataFrame:
        """A row for each bin."""
        return from_columns(vars(self))

    def __repr__(self) -> str:
        return f"VarianceLink({len(self.days)} bins, {self.days.sum():,} days)"


@by_column
def variance_link(returns: ArrayLike, bins: int = 24) -> VarianceLink:
    """Measure the mean of r² given yesterday's |r|, to set beside a model's `conditional_variance`.

    Parameters
    ----------
    returns : array_like or pandas.DataFrame
        Log returns, oldest first. A data frame gives a result for each column.
    bins : int, default 24
        They are even in log |r|. Days after a zero are left out, as are bins with few moves.

    Returns
    -------
    VarianceLink
        The means, with intervals.

    Raises
    ------
    ValueError
        If a return is not finite.

    References
    ----------
    Feng, Li, Podobnik, Preis and Stanley, PNAS 109:8388 (2012), Eq. 8.

    Examples
    --------
    >>> from marketscope import volatility as vo
    >>> link = vo.variance_link(vo.HerdingModel().simulate(days=10_000).returns)
    >>> bool(link.variance[-1] > link.variance[0])
    True
    """
    if not 1 <= bins <= 10_000:
        raise ValueError(f"bins must be from 1 to 10,000, not {bins}")
    series = as_series(observed(returns))
    moved = np.flatnonzero(series[:-1])
    before, squares = np.abs(series[moved]), series[moved + 1] ** 2
    logs = np.log(before)
    logs -= logs.min(initial=np.inf)
    index = np.minimum(logs * (bins / (logs.max(initial=0) or 1)), bins - 1).astype(np.intp)
    kept = np.bincount(index, squares > 0, bins) >= FEWEST_MOVES
    days = np.bincount(index, minlength=bins)[kept]
    yesterday, variance, fourth = (
        np.bincount(index, values, bins)[kept] / days for values in (before, squares, squares**2)
    )
    factor = np.exp(NORMAL_QUANTILE * np.sqrt(np.maximum(fourth / variance**2 - 1, 0) / (days - 1)))
    return VarianceLink(yesterday, variance, variance / factor, variance * factor, days)
