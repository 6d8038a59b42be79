"""What the stationary solution of Eq. 4 says of a population."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from marketscope.arrays import Floats
from marketscope.fragmentation.payoffs import markets_frame
from marketscope.frames import DataFrame

# A line through the medians that `python -m tests.benchmarks.study_density error` measures.
_ERROR_PER_R = 0.8
_LEAST_ERROR = 0.01
_ROUGH = 0.06
_DRAWN_RANGE = 1e-5
_SLOW = 50_000  # rounds
_POWERS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
FROZEN = 1e-12  # a round; slower rates are lost in rounding


class Growth(NamedTuple):
    rate: float  # per round, of the disturbance that grows fastest or lasts longest
    stable: bool


@dataclass(frozen=True, eq=False, repr=False)
class StationaryDensity:
    """A steady state of the Fokker–Planck equation (Eq. 4), from `stationary_density`.

    Attributes
    ----------
    ratios : ndarray of shape (markets,)
        Buyers per seller.
    loyalty : ndarray of shape (classes, markets)
        The share whose highest attraction is each market's.
    shares : ndarray of shape (markets,)
        Of all traders, those who go to each market in a round.
    trades, revenue : ndarray of shape (markets,)
        In a round, for each trader of the whole population.
    scores : ndarray of shape (classes,)
        The mean score in a round.
    loyalty_times : ndarray of shape (classes, markets)
        In t = rounds × r, as `Simulation` measures them.
    axes : tuple of ndarray
        Evenly spaced values of A₁ − A₂ and, for three markets, of A₁ − A₃.
    density : ndarray
        Each class's, on the grid of `axes`. It integrates to 1.
    r : float
        The largest of the classes'.
    traders : int or None
        The number that the scores are corrected for, if any.
    grid_error : float
        An estimate of what the grid costs in loyalty and in log f.
    reason : str
        What is wrong with the state, if it is not `converged`.

    References
    ----------
    Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021), Eq. 4.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> fr.stationary_density(fr.Model(theta=(0.3, 0.6), r=0.05)).converged
    True
    """

    ratios: Floats
    loyalty: Floats
    shares: Floats
    trades: Floats
    revenue: Floats
    scores: Floats
    loyalty_times: Floats
    axes: tuple[Floats, ...]
    density: Floats
    r: float
    traders: int | None
    grid_error: float
    reason: str
    _disturb: Callable[[], Growth] | None = None  # as dear as the solution, so only on demand

    @property
    def converged(self) -> bool:
        """Whether it can be trusted. If not, `reason` says why."""
        return not self.reason

    @property
    def stable(self) -> bool:
        """Whether small disturbances die out, symmetric or not."""
        return self._growth.stable

    @property
    def growth_rate(self) -> float:
        """Per round, of the disturbance that grows fastest or lasts longest; 0 if too slow to tell.

        A run needs a few times 1 / |growth_rate| rounds to reach a stable state, or to leave one
        that isn't.
        """
        return self._growth.rate

    @property
    def attainable(self) -> bool:
        """Whether a run that heads for it is there within some 50,000 rounds."""
        return self.growth_rate < -3 / _SLOW

    @cached_property
    def _growth(self) -> Growth:
        return self._disturb() if self._disturb and self.converged else Growth(math.nan, False)

    @property
    def expected_error(self) -> float:
        """The share of a class that, typically at this r, a settled run has elsewhere.

        Eq. 4 keeps two moments of a trader's step, which is right only for small r. Loyalties are
        much closer than this. The effect of a finite population comes on top, unless `traders`
        was given.
        """
        return min(_LEAST_ERROR + _ERROR_PER_R * self.r, 1.0)

    @property
    def label(self) -> str:
        """A few words for a legend on how far the density can be trusted."""
        name = "Eq. 4" if self.traders else "Eq. 4, N → ∞"
        if not self.converged:
            return f"{name} (unresolved)"
        if abs(self.growth_rate) < FROZEN:
            return f"{name} (too slow for any run)"
        if not self.stable:
            return f"{name} (unstable)"
        if not self.attainable:
            power = str(round(math.log10(-3 / self.growth_rate))).translate(_POWERS)
            return f"{name} (slow: 10{power} rounds)"
        if self.expected_error > _ROUGH:
            return f"{name} (a rough guide at this r)"
        return f"{name} (about {self.expected_error:.0%} off)"

    def smoothed(self, factor: int = 4) -> tuple[tuple[Floats, ...], Floats]:
        """`axes` and `density` at `factor` times the resolution, for drawing round contours.

        The logarithm is interpolated by cubic splines, which are exact for a Gaussian peak.
        """
        from scipy.interpolate import make_interp_spline

        tops = self.density.max(axis=tuple(range(1, self.density.ndim)), keepdims=True)
        logs = np.log(np.maximum(self.density, _DRAWN_RANGE * tops))
        axes = tuple(np.linspace(x[0], x[-1], (len(x) - 1) * factor + 1) for x in self.axes)
        for axis, (known, wanted) in enumerate(zip(self.axes, axes, strict=True), 1):
            logs = make_interp_spline(known, logs, axis=axis)(wanted)
        return axes, np.exp(logs)

    def to_frame(self) -> DataFrame:
        """A row for each market, with `loyalty_c` and `loyalty_time_c` for class c."""
        return markets_frame(self, loyalty=self.loyalty, loyalty_time=self.loyalty_times)

    def __repr__(self) -> str:
        status = f"stable={self.stable}" if self.converged else f"reason={self.reason!r}"
        return (
            f"StationaryDensity(ratios={self.ratios.round(4).tolist()}, "
            f"loyalty={self.loyalty.round(4).tolist()}, converged={self.converged}, {status})"
        )
