"""A rolling test of one-day value at risk and expected shortfall."""

import math
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from marketscope.arrays import Array, Floats
from marketscope.frames import DataFrame, from_columns
from marketscope.stats.intervals import Estimate, ensemble_mean
from marketscope.stats.labelled import by_column, is_pandas, observed
from marketscope.steps import Steps, finish, steps_of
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
    """Days that were each forecast by a fit to earlier ones, from `backtest`. Losses are positive.

    Attributes
    ----------
    start : int
        The place of the first of them in the series.
    level : float
        The stated chance of a breach.
    days : array_like
        Their labels in a pandas series, or else their places.
    returns, volatility, value_at_risk, expected_shortfall : ndarray
        What happened on each day, and what was forecast.
    fits, unconverged : int
        How many fits there were, and how many stopped short of a maximum. Their forecasts count
        too.

    References
    ----------
    The manual, docs/forecasts.md.

    Examples
    --------
    >>> from marketscope import prices
    >>> from marketscope import volatility as vo
    >>> test = vo.backtest(prices.builtin("ibm").to_frame()["returns"], vo.HorizonModel, M=20)
    >>> str(test.to_frame().index[-1].date())
    '2013-03-01'
    """

    start: int
    level: float
    days: Any
    returns: Floats
    volatility: Floats
    value_at_risk: Floats
    expected_shortfall: Floats
    fits: int
    unconverged: int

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

    def to_frame(self) -> DataFrame:
        """A row for each day that was forecast."""
        names = "returns", "volatility", "value_at_risk", "expected_shortfall", "breaches"
        return from_columns({"day": self.days} | {n: getattr(self, n) for n in names}, "day")

    def __repr__(self) -> str:
        days = len(self.returns)
        failed = (
            f"; {self.unconverged} of {self.fits} fits not converged" if self.unconverged else ""
        )
        return (
            f"Backtest({self.breaches.sum()} breaches in {days:,} days, {self.level * days:.1f} "
            f"expected; coverage p = {self.coverage:.2g}, independence p = {self.independence:.2g}"
            f"; loss over shortfall {self.shortfall_ratio}{failed})"
        )


@by_column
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
    """Test a model's value at risk, by forecasting each day from a fit to earlier ones.

    Parameters
    ----------
    returns : array_like or pandas.DataFrame
        Log returns, oldest first. A data frame gives a result for each column.
    model : type
        `LeverageModel` or `HorizonModel`.
    level : float, default 0.01
        The chance that a loss exceeds the value at risk.
    empirical : bool, default False
        Whether the tail comes from past residuals, and not from the model's noise.
    M : int, optional
        The longest horizon. The first M days serve only as history. By default 500, or half the
        series if that is less.
    noise : {"student", "normal"}, default "student"
        That of the fits.
    refit : int, default 250
        The days between two fits.
    window : int, default 2500
        The days that each fit scores.

    Returns
    -------
    Backtest
        With the p-values `coverage` and `independence`.

    Raises
    ------
    ValueError
        If the series is too short, or a window of it can't be fitted.

    References
    ----------
    The manual, docs/forecasts.md.

    Examples
    --------
    >>> from marketscope import prices
    >>> from marketscope import volatility as vo
    >>> test = vo.backtest(prices.builtin("ibm").returns, vo.HorizonModel, M=20, refit=1000)
    >>> test.fits, test.level
    (3, 0.01)
    """
    steps = backtest_steps(
        returns, model, level, empirical, M=M, noise=noise, refit=refit, window=window
    )
    result = finish(steps)
    assert result is not None
    return result


@steps_of(backtest)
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
    """`backtest` in short steps.

    Examples
    --------
    >>> from marketscope import prices
    >>> from marketscope import volatility as vo
    >>> steps = vo.backtest_steps(prices.builtin("ibm").returns, vo.HorizonModel, M=20, refit=3000)
    >>> *_, (done, result) = steps
    >>> done
    1.0
    """
    given = observed(returns)
    returns, level, noise = checked_returns(given), Risk(level=level).level, checked_noise(noise)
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
    days = given.index if is_pandas(given) else np.arange(len(returns))
    yield 1.0, Backtest(start, level, days[start:], returns[start:], sigma, var, shortfall, *fits)
