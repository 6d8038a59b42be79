"""Volatility driven by traders who watch different horizons (Feng et al. 2012, Eq. 11)."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from marketscope.arrays import Floats
from marketscope.fields import Real, Whole
from marketscope.stats.intervals import Estimate
from marketscope.volatility.model import ReturnModel
from marketscope.volatility.noise import (
    VolatilityProcess,
    VolatilityRun,
    dof_field,
    draw_noise,
    noise_field,
)
from marketscope.volatility.price_windows import PriceWindows
from marketscope.volatility.stability import stability_limit

if TYPE_CHECKING:
    from marketscope.volatility.fitting import HorizonFit

# A run has exploded once σ/A passes the first of these with B above B*. Just below B* bursts of
# any size come and go, and a run ends only at the second, where A is lost in rounding.
RUNAWAY, CEILING = 1e3, 1e15


class ExplosionError(ValueError):
    """The volatility grew without bound. The message names B and its limit."""


class HorizonModel(ReturnModel[VolatilityRun]):
    """r = σ η with σ_t+1 = A + B Σ_{i=1..M} i^−d |s_t − s_t−i|, s being the log price."""

    d = Real(
        1.2,
        bounds=(0, 5),
        softbounds=(1.0, 1.6),
        step=0.01,
        label="Horizon exponent d",
        doc="The share of traders who look back i days falls as i^−d. "
        "The smaller d, the more long horizons count, and the longer the memory.",
    )
    A = Real(
        0.002,
        bounds=(1e-12, 1e6),
        softbounds=(1e-4, 0.02),
        log=True,
        label="Background volatility A",
        doc="The volatility when prices have stood still. It scales all returns, "
        "and changes neither tails nor memory.",
    )
    B = Real(
        0.05,
        bounds=(0, 10),
        softbounds=(0, 0.3),
        step=0.001,
        label="Feedback B",
        doc="How strongly past price changes raise tomorrow's volatility. "
        "Above the limit B* the volatility grows without bound.",
    )
    M = Whole(
        500,
        bounds=(1, 10_000),
        softbounds=(10, 5000),
        log=True,
        label="Longest horizon M",
        doc="How many trading days the most patient traders look back.",
    )
    noise = noise_field()
    dof = dof_field()

    @classmethod
    def fit(cls, returns: ArrayLike, M: int | None = None) -> "HorizonFit":
        """A, B and d by maximum likelihood: see `fitting.fit_horizon`."""
        from marketscope.volatility.fitting import fit_horizon

        return fit_horizon(returns, M)

    def weights(self) -> Floats:
        """B i^−d for i = 1..M."""
        return self.B * np.arange(1.0, self.M + 1) ** -self.d

    def stability_limit(self) -> Estimate:
        """B*, above which runs explode, with its Monte Carlo interval. A and B play no part."""
        return stability_limit(self.d, self.M, self.noise, self.dof * (self.noise == "student"))

    @property
    def burn_in(self) -> int:
        return 200 + 10 * self.M

    @property
    def days_per_step(self) -> int:
        return 2 * 10**8 // (self.M + 300)

    def process(self, stream: Generator) -> "HorizonProcess":
        return HorizonProcess(self, stream)

    def side_by_side(self, days: int, streams: Sequence[Generator]) -> list[VolatilityRun]:
        returns, volatility = np.empty((2, len(streams), self.burn_in + days))
        _fill(self, PriceWindows(len(streams)), streams, returns, volatility)
        return [
            VolatilityRun(*rows)[self.burn_in :] for rows in zip(returns, volatility, strict=True)
        ]


class HorizonProcess(VolatilityProcess):
    model: HorizonModel

    def __init__(self, model: HorizonModel, stream: Generator) -> None:
        super().__init__(model, stream)
        self.windows = PriceWindows(1)

    def fill(self, run: VolatilityRun) -> None:
        _fill(self.model, self.windows, [self.stream], run.returns[None], run.volatility[None])


def _fill(
    model: HorizonModel,
    windows: PriceWindows,
    streams: Sequence[Generator],
    returns: Floats,
    volatility: Floats,
) -> None:
    for stream, row in zip(streams, returns, strict=True):
        draw_noise(stream, model.noise, model.dof, row)
    windows.set_weights(model.weights())
    windows.advance(model.A, returns, volatility)
    highest = volatility.max() / model.A
    if highest <= RUNAWAY:
        return
    limit = model.stability_limit().value
    setting = f"B* ≈ {limit:.3g} for d = {model.d:g} and M = {model.M:,}"
    if limit < model.B:
        raise ExplosionError(
            f"the run exploded: B = {model.B:g} is above its limit {setting}. Lower B or raise d"
        )
    if not highest <= CEILING:
        raise ExplosionError(
            f"the run exploded: σ passed {CEILING:.0e} A, as it can in a burst when B = "
            f"{model.B:g} is this close to its limit {setting}. Lower B or raise d"
        )
