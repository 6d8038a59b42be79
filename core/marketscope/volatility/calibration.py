"""The herding exponent ω at which the model's tail is that of a series."""

import math
from dataclasses import dataclass

import numpy as np

from marketscope import stats
from marketscope.frames import DataFrame, from_rows
from marketscope.parameters import Seed
from marketscope.stats.intervals import NORMAL_QUANTILE
from marketscope.stats.labelled import by_column
from marketscope.steps import Steps, finish
from marketscope.threads import CORES
from marketscope.volatility.herding import HerdingModel
from marketscope.volatility.scans import Scan, scan_omega_steps

OMEGAS = (0.75, 0.8, 0.9, 1.0, 1.1, 1.2, 1.35, 1.5, 1.75)


@dataclass(frozen=True, repr=False)
class Calibration:
    """The herding exponent ω that gives a series' tail, from `calibrate_omega`.

    An end of an interval is infinite if it lies beyond the range of ω that sets the tail.

    Attributes
    ----------
    omega : Estimate
        Its interval holds if large days come as the model has them.
    robust : Estimate
        With the interval of the series' own block bootstrap, which allows for long memory.
    span : (float, float)
        That range.
    seed : int
        The number that repeats it.

    References
    ----------
    The manual, docs/stocks.md.

    Examples
    --------
    >>> import numpy as np
    >>> from marketscope import stats
    >>> from marketscope import volatility as vo
    >>> ends = stats.Estimate(1.0, 0.9, 1.1), stats.Estimate(1.0, 0.8, np.inf)
    >>> vo.Calibration(*ends, span=(0.75, 1.75), seed=1)
    Calibration(ω = 1 (95%: 0.9 to 1.1), robust 0.8 to inf)
    """

    omega: stats.Estimate
    robust: stats.Estimate
    span: tuple[float, float]
    seed: int

    def to_frame(self) -> DataFrame:
        """A row for each kind of interval."""
        rows = [("model", *self.omega), ("robust", *self.robust)]
        return from_rows(["interval", "omega", "low", "high"], rows, "interval")

    def __repr__(self) -> str:
        return (
            f"Calibration(ω = {self.omega}, robust {self.robust.low:.4g} to {self.robust.high:.4g})"
        )


@by_column
def calibrate_omega(
    values: stats.Sample,
    model: HerdingModel | None = None,
    tail: float = 0.01,
    of: str = "returns",
    seed: Seed = 1,
) -> Calibration:
    """Find the herding exponent ω at which the model has the Hill exponent of a series.

    Parameters
    ----------
    values : array_like, Pool or pandas.DataFrame
        A series. A data frame gives a result for each column.
    model : HerdingModel, optional
        It gives n₀, p and b.
    tail : float, default 0.01
        The share of the largest values that Hill's exponent is fitted to.
    of : {"returns", "trades"}, default "returns"
        What the values are set against. Take "trades" for detrended volumes.
    seed : int, numpy.random.Generator or None, default 1
        A generator or None gives a number, which is recorded as `seed`.

    Returns
    -------
    Calibration
        ω with two intervals.

    Raises
    ------
    NoExponentError
        If no ω gives so fat or so thin a tail.

    References
    ----------
    The manual, docs/stocks.md.

    Examples
    --------
    >>> from marketscope import prices
    >>> from marketscope import volatility as vo
    >>> round(vo.calibrate_omega(prices.builtin("sp500").returns).omega.value, 1)
    1.0
    """
    if of not in ("returns", "trades"):
        raise ValueError(f"of must be 'returns' or 'trades', not {of!r}")
    fit = stats.hill(values, tail)
    return omega_at(fit, finish(omega_scan_steps(model or HerdingModel(), tail, seed, CORES)), of)


def omega_scan_steps(
    model: HerdingModel, tail: float, seed: Seed = 1, threads: int = 1
) -> Steps[Scan]:
    """The model's curves of ξ against ω, which serve for any series."""
    return scan_omega_steps(model, OMEGAS, tail, seed=seed, threads=threads)


def omega_at(fit: stats.TailFit, scan: Scan, of: str) -> Calibration:
    """Read ω off the curve where it rises, with intervals that include the curve's own noise."""
    omegas, curve, low, _ = scan.curve("omega", of)
    # Small ω press returns against their ceiling, which thins the tail again.
    rising = np.arange(len(curve)) >= curve.argmin() if len(curve) else np.zeros(0, bool)
    rising[rising] = np.diff(np.maximum.accumulate(curve[rising]), prepend=0) > 0
    omegas, noise, curve = omegas[rising], (curve - low)[rising], curve[rising]
    if len(curve) < 2:
        raise stats.NoExponentError(f"at these n₀ and p the model's {of} have no tail that ω sets")
    if not curve[0] <= fit.exponent <= curve[-1]:
        raise stats.NoExponentError(
            f"no ω gives {of} a tail exponent of {fit.exponent:.2f}: from ω = {omegas[0]:g} to "
            f"{omegas[-1]:g} the model's runs from {curve[0]:.2f} to {curve[-1]:.2f}"
        )

    def within(margin: float) -> stats.Estimate:
        """`margin` is that of ln ξ."""
        margin = math.hypot(margin, np.interp(fit.exponent, curve, noise) / fit.exponent)
        exponents = fit.exponent * np.exp([0, -margin, margin])
        return stats.Estimate(*np.interp(exponents, curve, omegas, -np.inf, np.inf).tolist())

    margins = NORMAL_QUANTILE / math.sqrt(fit.count), math.log(fit.interval[1] / fit.exponent)
    return Calibration(within(margins[0]), within(margins[1]), (omegas[0], omegas[-1]), scan.seed)
