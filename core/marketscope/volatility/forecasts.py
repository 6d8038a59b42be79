"""What a horizon or leverage model says of the days that follow a series."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import SFC64, Generator
from numpy.typing import ArrayLike

from marketscope.arrays import Floats
from marketscope.fields import Flag, Real, Whole
from marketscope.frames import DataFrame, from_columns
from marketscope.parameters import Parameters, Seed, seed_number
from marketscope.stats.labelled import by_column
from marketscope.volatility.fitting.maximum import checked_returns
from marketscope.volatility.noise import draw_noise, tail_risk
from marketscope.volatility.path_model import ExplosionError, PathModel
from marketscope.volatility.price_windows import PriceWindows

PATHS = 4096
FAN = (0.025, 0.25, 0.5, 0.75, 0.975)
_PATHS_AT_ONCE = 8  # whose windows fit the fastest cache


class Risk(Parameters):
    """How far ahead to look, and how rare a loss to guard against."""

    days = Whole(
        60,
        bounds=(1, 1000),
        softbounds=(5, 250),
        label="Days ahead",
        doc="How many trading days the fan reaches beyond the last return.",
    )
    level = Real(
        0.01,
        bounds=(1e-4, 0.25),
        softbounds=(0.001, 0.1),
        log=True,
        label="Chance of a breach",
        doc="The value at risk is the loss that a day exceeds with this chance: 0.01 is one day "
        "in a hundred.",
    )
    empirical = Flag(
        False,
        label="Tail from residuals",
        doc="The model's noise is symmetric, but markets fall harder than they rise. This sets the "
        "risk by the worst past values of r / σ instead.",
    )


@dataclass(frozen=True, repr=False, eq=False)
class Forecast:
    """What a model says of the days after a series, from `forecast`.

    Losses are positive, and like all else here in the units of the returns given.

    Attributes
    ----------
    volatility : ndarray
        Each past day's σ, from earlier days only.
    residuals : ndarray
        r / σ for the days after the first M. The model says that these are its noise.
    tomorrow : float
        σ of the day after the last.
    value_at_risk : float
        Tomorrow's loss exceeds this with the chance `level`.
    expected_shortfall : float
        The mean loss, if it does.
    level : float
        That chance.
    price_fan, volatility_fan : ndarray of shape (5, days)
        The 2.5, 25, 50, 75 and 97.5% points of the change in log price, and of σ, on each coming
        day.
    seed : int
        The number that repeats it.

    References
    ----------
    The manual, docs/forecasts.md.

    Examples
    --------
    >>> from marketscope import prices
    >>> from marketscope import volatility as vo
    >>> vo.forecast(vo.HorizonModel(), prices.builtin("ibm").returns, days=5).price_fan.shape
    (5, 5)
    """

    volatility: Floats
    residuals: Floats
    tomorrow: float
    value_at_risk: float
    expected_shortfall: float
    level: float
    price_fan: Floats
    volatility_fan: Floats
    seed: int

    def to_frame(self) -> DataFrame:
        """A row for each coming day, with columns such as `price_2.5%` and `volatility_50%`."""
        columns: dict[str, Any] = {"days_ahead": np.arange(1, self.price_fan.shape[1] + 1)}
        for name, fan in ("price", self.price_fan), ("volatility", self.volatility_fan):
            columns |= zip((f"{name}_{100 * share:g}%" for share in FAN), fan, strict=True)
        return from_columns(columns, "days_ahead")

    def __repr__(self) -> str:
        return (
            f"Forecast(tomorrow σ = {self.tomorrow:.4g}; at {100 * self.level:g}%, value at risk "
            f"{self.value_at_risk:.4g} and expected shortfall {self.expected_shortfall:.4g})"
        )


@by_column
def forecast(
    model: PathModel,
    returns: ArrayLike,
    days: int = 60,
    level: float = 0.01,
    empirical: bool = False,
    seed: Seed = 1,
) -> Forecast:
    """Give tomorrow's risk, and a fan of 4,096 paths that takes the model's parameters as known.

    Parameters
    ----------
    model : PathModel
        Its A must be in the units of the returns, as it is after a fit to them.
    returns : array_like or pandas.DataFrame
        Log returns, oldest first. A data frame gives a result for each column.
    days : int, default 60
        How far the fan reaches, up to 1,000.
    level : float, default 0.01
        The chance that a loss exceeds the value at risk.
    empirical : bool, default False
        Whether the tail comes from past residuals, and not from the model's noise.
    seed : int, numpy.random.Generator or None, default 1
        A generator or None gives a number, which is recorded as `seed`.

    Returns
    -------
    Forecast
        With σ over the past days too.

    Raises
    ------
    ValueError
        If there are no more than M returns.
    ExplosionError
        If the paths grow without bound.

    References
    ----------
    The manual, docs/forecasts.md.

    Examples
    --------
    >>> from marketscope import prices
    >>> from marketscope import volatility as vo
    >>> returns = prices.builtin("sp500").returns
    >>> found = vo.forecast(vo.HorizonModel.fit(returns).model, returns, days=5)
    >>> round(found.value_at_risk, 3)
    0.031
    """
    risk, returns = Risk(days=days, level=level), checked_returns(returns)
    if len(returns) <= model.M:
        raise ValueError(f"a forecast needs over M = {model.M:,} returns, not {len(returns):,}")
    sigma = model.form.volatility(np.append(returns, 0.0), model.M, model.values())
    tomorrow, residuals = float(sigma[-1]), (returns / sigma[:-1])[model.M :]
    var, shortfall = risk_factors(
        risk.level, model.noise, model.dof, residuals if empirical else None
    )
    seed = seed_number(seed)
    price_fan, volatility_fan = _fans(model, returns, risk.days, Generator(SFC64(seed)))
    losses = tomorrow * var, tomorrow * shortfall
    return Forecast(
        sigma[:-1], residuals, tomorrow, *losses, risk.level, price_fan, volatility_fan, seed
    )


def risk_factors(
    level: float, noise: str, dof: float, residuals: Floats | None
) -> tuple[float, float]:
    """Value at risk and expected shortfall over σ: of the residuals if given, else of the noise."""
    if residuals is None:
        return tail_risk(noise, dof, level)
    if level * len(residuals) < 2:
        raise ValueError(
            f"a tail of {100 * level:g}% needs {2 / level:,.0f} past residuals, and there are "
            f"{len(residuals):,}"
        )
    # Weibull's position is the one that a further day passes with the stated chance.
    loss = -float(np.quantile(residuals, level, method="weibull"))
    return loss, -float(residuals[residuals <= -loss].mean())


def _fans(model: PathModel, returns: Floats, days: int, stream: Generator) -> Floats:
    paths = np.empty((2, PATHS, days))
    draw_noise(stream, model.noise, model.dof, paths[0, : PATHS // 2].reshape(-1))
    paths[0, PATHS // 2 :] = -paths[0, : PATHS // 2]  # mirrored noise steadies the fan
    start = PriceWindows(_PATHS_AT_ONCE, np.append(0.0, returns[-model.M :].cumsum()))
    start.set_weights(model.lag_weights())
    for first in range(0, PATHS, _PATHS_AT_ONCE):
        start.copy().advance(model.A, *paths[:, first : first + _PATHS_AT_ONCE])
    if not np.isfinite(paths).all():
        raise ExplosionError(f"the paths exploded within {days:,} days. {model.remedy}")
    paths[0] = paths[0].cumsum(axis=1)
    by_day = paths.swapaxes(1, 2).copy()
    by_day.sort()  # several times as fast as the partitions of `np.quantile`
    return by_day[..., np.round(np.multiply(FAN, PATHS - 1)).astype(int)].swapaxes(1, 2)
