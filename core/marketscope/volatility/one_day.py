"""The herding model averaged over its traders (Feng et al. 2012, Eq. 8), and the test of that."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from marketscope.arrays import Floats, Ints
from marketscope.jit import kernel
from marketscope.stats.intervals import NORMAL_QUANTILE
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
    """r = σ η with σ² = 2p n₀ |yesterday's r|.

    With normal noise the stationary law is Laplace's: |r| is exponential with mean p n₀.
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
    """Today's mean r² in bins of yesterday's |r|. Each field has an entry for each bin."""

    yesterday: Floats  # the mean |r| in the bin
    variance: Floats
    low: Floats  # 95%, for a process that remembers only yesterday
    high: Floats
    days: Ints

    def __repr__(self) -> str:
        return f"VarianceLink({len(self.days)} bins, {self.days.sum():,} days)"


def variance_link(returns: ArrayLike, bins: int = 24) -> VarianceLink:
    """Measure E[r² | yesterday's |r|], to set beside a model's `conditional_variance`.

    The bins are even in log |r|. Days after a zero are left out, as are bins with few moves.
    """
    if not 1 <= bins <= 10_000:
        raise ValueError(f"bins must be from 1 to 10,000, not {bins}")
    series = as_series(returns)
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
