"""A rolling test of one-day value at risk and expected shortfall."""

import math
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from marketscope.arrays import Array, Floats
from marketscope.stats.intervals import Estimate, ensemble_mean
from marketscope.steps import Steps, finish
from marketscope.volatility.fitting.maximum import (
    FEWEST_DAYS,
    Maximum,
    checked_returns,
    history_length,
    maximum_steps,
)
from marketscope.volatility.forecasts import Risk, risk_factors
from marketscope.volatility.leverage import LeverageModel
from marketscope.volatility.noise import checked_noise
from marketscope.volatility.path_model import PathModel

FIRST_FIT = 500  # days scored by the first fit, or half of those after M if that is less


@dataclass(frozen=True, repr=False, eq=False)
class Backtest:
    """The days from `start` on, each forecast by a fit to earlier ones. Losses are positive."""

    start: int
    level: float
    returns: Floats
    volatility: Floats
    value_at_risk: Floats
    expected_shortfall: Floats
    fits: int
    unconverged: int  # fits that stopped short of a maximum; their forecasts are counted too

    @cached_property
    def breaches(self) -> Array:
        """Which days lost more than their value at risk."""
        return -self.returns > self.value_at_risk

    @cached_property
    def coverage(self) -> float:
        """The p-value of Kupiec's test (1995) that the share `level` of days breach."""
        from scipy.stats import power_divergence

        days, count = len(self.returns), self.breaches.sum()
        expected = days * np.array([self.level, 1 - self.level])
        return float(power_divergence([count, days - count], expected, lambda_=0).pvalue)

    @cached_property
    def independence(self) -> float:
        """The p-value of Christoffersen's test (1998) that a breach says nothing of the next day.

        NaN without a breach.
        """
        from scipy.stats import chi2_contingency

        table = np.bincount(2 * self.breaches[:-1] + self.breaches[1:], minlength=4).reshape(2, 2)
        if not (table.sum(axis=0).all() and table.sum(axis=1).all()):
            return math.nan
        return float(chi2_contingency(table, correction=False, lambda_=0).pvalue)

    @cached_property
    def shortfall_ratio(self) -> Estimate | None:
        """Loss over expected shortfall on the days of a breach, which should average 1."""
        ratios = (-self.returns / self.expected_shortfall)[self.breaches]
        return ensemble_mean(ratios) if len(ratios) > 1 else None

    def __repr__(self) -> str:
        days = len(self.returns)
        failed = f"; {self.unconverged} of {self.fits} fits not converged" * bool(self.unconverged)
        return (
            f"Backtest({self.breaches.sum()} breaches in {days:,} days, {self.level * days:.1f} "
            f"expected; coverage p = {self.coverage:.2g}, independence p = {self.independence:.2g}"
            f"; loss over shortfall {self.shortfall_ratio}{failed})"
        )


def backtest(
    returns: ArrayLike,
    model: type[PathModel] = LeverageModel,
    level: float = 0.01,
    empirical: bool = False,
    *,
    M: int | None = None,
    noise: str = "student",
    refit: int = 250,
    window: int = 2500,
) -> Backtest:
    """Fit the model anew every `refit` days, to the last `window`, and forecast each day ahead.

    `empirical` takes the tail from the residuals of those days, and not from the model's noise.
    """
    steps = backtest_steps(
        returns, model, level, empirical, M=M, noise=noise, refit=refit, window=window
    )
    result = finish(steps)
    assert result is not None
    return result


def backtest_steps(
    returns: ArrayLike,
    model: type[PathModel] = LeverageModel,
    level: float = 0.01,
    empirical: bool = False,
    *,
    M: int | None = None,
    noise: str = "student",
    refit: int = 250,
    window: int = 2500,
) -> Steps[Backtest | None]:
    """`backtest` in steps: yields progress, and with the last the result."""
    returns, level, noise = checked_returns(returns), Risk(level=level).level, checked_noise(noise)
    if not (isinstance(model, type) and issubclass(model, PathModel)):
        raise ValueError("a backtest fits its own models: give vo.LeverageModel or vo.HorizonModel")
    for name, value, least in ("refit", refit, 1), ("window", window, FEWEST_DAYS):
        if not isinstance(value, Integral) or value < least:
            raise ValueError(f"{name} must be a whole number of days from {least} on, not {value}")
    M = history_length(len(returns), M)
    start = M + min(FIRST_FIT, (len(returns) - M) // 2)
    if start < M + FEWEST_DAYS:
        raise ValueError(f"{len(returns):,} returns are too few for a backtest")
    firsts, unconverged = range(start, len(returns), refit), 0
    top: Maximum | None = None
    forecasts = []
    for count, first in enumerate(firsts):
        known = returns[max(first - window - M, 0) : first]
        try:
            for done, top in maximum_steps(model.form, known, M, noise, top):  # noqa: B007, B020
                yield 0.99 * (count + done) / len(firsts), None
        except ValueError as error:
            raise ValueError(f"in the {len(known):,} days before day {first:,}, {error}") from None
        assert top is not None
        unconverged += not top.reached
        lead = len(known) if empirical else M
        sigma = model.form.volatility(returns[first - lead : first + refit], M, top.values)
        residuals = (known / sigma[:lead])[M:] if empirical else None
        factors = risk_factors(level, noise, top.values.get("dof", math.inf), residuals)
        forecasts.append(np.outer((1, *factors), sigma[lead:]))
    sigma, var, shortfall = np.hstack(forecasts)
    fits = len(firsts), unconverged
    yield 1.0, Backtest(start, level, returns[start:], sigma, var, shortfall, *fits)
