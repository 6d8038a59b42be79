"""What the horizon and leverage models share: σ is A plus weighted sums over the last M days."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from marketscope.arrays import Floats
from marketscope.fields import Real
from marketscope.stats.intervals import Estimate
from marketscope.stats.labelled import by_column, like, observed
from marketscope.steps import Steps, finish
from marketscope.volatility.fitting.forms import Form
from marketscope.volatility.fitting.maximum import checked_returns, history_length, maximum_steps
from marketscope.volatility.fitting.result import Fit, fit_result
from marketscope.volatility.model import ReturnModel
from marketscope.volatility.noise import VolatilityProcess, VolatilityRun, checked_noise, draw_noise
from marketscope.volatility.price_windows import LagWeights, PriceWindows
from marketscope.volatility.stability import stability_limit

# A run has exploded once σ/A passes the first of these with the feedback above its limit. Just
# below it bursts of any size come and go, and a run ends only at the second, where A is lost in
# rounding.
RUNAWAY, CEILING = 1e3, 1e15


class ExplosionError(ValueError):
    """The volatility grew without bound.

    It is a `ValueError`, and names the feedback and its limit.

    References
    ----------
    The manual, docs/volatility.md.

    Examples
    --------
    >>> from marketscope import volatility as vo
    >>> try:
    ...     vo.HorizonModel(B=2, M=5).simulate(days=1000)
    ... except vo.ExplosionError as error:
    ...     print(str(error)[:42])
    the run exploded: B = 2 is above its limit
    """


def floor_field() -> Real:
    return Real(
        0.002,
        bounds=(1e-12, 1e6),
        softbounds=(1e-4, 0.02),
        log=True,
        label="Background volatility A",
        doc="The volatility when prices have stood still. It scales all returns, "
        "and changes neither tails nor memory.",
    )


class PathModel(ReturnModel[VolatilityRun]):
    """The base of the models whose σ depends on past prices alone, so that they can be fitted.

    References
    ----------
    The manual, docs/fitting.md.

    Examples
    --------
    >>> from marketscope import volatility as vo
    >>> issubclass(vo.LeverageModel, vo.PathModel)
    True
    """

    form: ClassVar[Form]
    symbol: ClassVar[str]  # of the feedback
    remedy: ClassVar[str]  # for an explosion
    inner: ClassVar[tuple[str, ...]]  # a fit has converged only with these inside their ranges

    # Fields of every subclass, which declares them in its own order.
    A: Any
    d: Any
    M: Any
    noise: Any
    dof: Any

    @classmethod
    @by_column
    def fit(cls, returns: ArrayLike, M: int | None = None, noise: str | None = None) -> Fit[Self]:
        """Find the most likely model for a series.

        Parameters
        ----------
        returns : array_like or pandas.DataFrame
            Log returns, oldest first. A data frame gives a result for each column.
        M : int, optional
            The longest horizon. The first M days serve only as history. By default 500, or half the
            series if that is less.
        noise : {"normal", "student"}, optional
            By default the model's usual kind.

        Returns
        -------
        Fit
            Check that it has `converged`.

        Raises
        ------
        ValueError
            If the series is too short, stale, not finite, or looks like prices.
        """
        fit = finish(cls.fit_steps(returns, M, noise))
        assert fit is not None
        return fit

    @classmethod
    def fit_steps(
        cls, returns: ArrayLike, M: int | None = None, noise: str | None = None
    ) -> Steps[Fit[Self] | None]:
        """`fit` in short steps: yields progress from 0 to 1, and with the last the fit."""
        returns, noise = checked_returns(returns), checked_noise(noise or cls.noise)
        M = history_length(len(returns), M)
        for done, top in maximum_steps(cls.form, returns, M, noise):
            yield done, fit_result(cls, top, M, noise, returns[M:]) if top else None

    @by_column
    def volatility(self, returns: ArrayLike) -> Floats:
        """Work out each day's σ, from earlier days only.

        The price is taken as flat before the first day, so σ starts at A and is too low until about
        M days have passed.

        Parameters
        ----------
        returns : array_like or pandas.DataFrame
            Log returns, oldest first. A data frame gives a result for each column.

        Returns
        -------
        ndarray or pandas.Series
            A value for each return.
        """
        given = observed(returns)
        return like(given, self.form.volatility(checked_returns(given), self.M, self.values()))

    @property
    def feedback(self) -> float:
        """The sum of the amplitudes with which past days raise σ."""
        return sum(getattr(self, name) for name in self.form.amplitudes)

    def lag_weights(self) -> LagWeights:
        raise NotImplementedError

    def stability_limit(self) -> Estimate:
        """The `feedback` above which runs explode, with its Monte Carlo interval.

        Several amplitudes keep their proportions, or count alike if all are 0. A plays no part.
        """
        names, total = self.form.amplitudes, self.feedback
        shares = {name: getattr(self, name) / total if total else 1 / len(names) for name in names}
        return stability_limit(self.replace(**shares).lag_weights(), self.noise, self.dof)

    @property
    def burn_in(self) -> int:
        return 200 + 10 * self.M

    @property
    def days_per_step(self) -> int:
        return 2 * 10**8 // (len(self.form.terms) * self.M + 300)

    def process(self, stream: Generator) -> "PathProcess":
        return PathProcess(self, stream)

    def side_by_side(self, days: int, streams: Sequence[Generator]) -> list[VolatilityRun]:
        returns, volatility = np.empty((2, len(streams), self.burn_in + days))
        _fill(self, PriceWindows(len(streams)), streams, returns, volatility)
        return [
            VolatilityRun(*rows)[self.burn_in :] for rows in zip(returns, volatility, strict=True)
        ]


class PathProcess(VolatilityProcess):
    model: PathModel

    def __init__(self, model: PathModel, stream: Generator) -> None:
        super().__init__(model, stream)
        self.windows = PriceWindows(1)

    def fill(self, run: VolatilityRun) -> None:
        _fill(self.model, self.windows, [self.stream], run.returns[None], run.volatility[None])


def _fill(
    model: PathModel,
    windows: PriceWindows,
    streams: Sequence[Generator],
    returns: Floats,
    volatility: Floats,
) -> None:
    for stream, row in zip(streams, returns, strict=True):
        draw_noise(stream, model.noise, model.dof, row)
    windows.set_weights(model.lag_weights())
    windows.advance(model.A, returns, volatility)
    highest = volatility.max() / model.A
    if highest <= RUNAWAY:
        return
    limit, feedback = model.stability_limit().value, f"{model.symbol} = {model.feedback:g}"
    setting = f"{model.symbol}* ≈ {limit:.3g} for d = {model.d:g} and M = {model.M:,}"
    if limit < model.feedback:
        raise ExplosionError(
            f"the run exploded: {feedback} is above its limit {setting}. {model.remedy}"
        )
    if not highest <= CEILING:
        raise ExplosionError(
            f"the run exploded: σ passed {CEILING:.0e} A, as it can in a burst when {feedback} "
            f"is this large, even below its limit {setting}. {model.remedy}"
        )
