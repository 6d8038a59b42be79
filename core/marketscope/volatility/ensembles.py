"""What a model predicts for a sample of a given length."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from marketscope import stats
from marketscope.steps import Steps, finish
from marketscope.threads import CORES
from marketscope.volatility.model import ReturnModel, Run

TAIL_POINTS = np.geomspace(0.05, 100, 100)  # in standard deviations


@dataclass(frozen=True, repr=False, eq=False)
class EnsembleBands:
    """Where 95% of a model's runs of one length lie. A real series is set against these."""

    days: int
    runs: int
    tail: stats.Band  # P(|r| ≥ x), for returns of zero mean and unit variance
    signed: stats.Band  # the ACF of r at lags 0..max_lag
    absolute: stats.Band
    squared: stats.Band
    # "hill", "gamma1" and "gamma2": the median and range over the runs that have that exponent,
    # and how many runs do. An exponent that most runs lack is missing from `exponents`.
    exponents: dict[str, stats.Estimate]
    fitted_runs: dict[str, int]

    def __repr__(self) -> str:
        return f"EnsembleBands({self.runs} runs of {self.days:,} days, {self.exponents})"


def ensemble_bands(
    model: ReturnModel[Any], days: int, *, threads: int = CORES, **options: Any
) -> EnsembleBands:
    """Bands for the tails and ACFs of `days` returns. `ensemble_bands_steps` lists the options."""
    return finish(ensemble_bands_steps(model, days, threads=threads, **options))


def ensemble_bands_steps(
    model: ReturnModel[Any],
    days: int,
    *,
    runs: int = 100,
    seed: int = 1,
    max_lag: int = 500,
    tail: float = 0.01,
    window: tuple[int, int] = (10, 100),
    threads: int = 1,
) -> Steps[EnsembleBands]:
    def measure(run: Run) -> dict[str, Any]:
        acfs = stats.return_acfs(run.returns, max(max_lag, window[1]))
        return {
            "tail": stats.tail_probability(stats.normalise(run.returns), TAIL_POINTS),
            "signed": acfs.signed[: max_lag + 1],
            "absolute": acfs.absolute[: max_lag + 1],
            "squared": acfs.squared[: max_lag + 1],
            "hill": exponent_or_none(stats.hill, run.returns, tail),
            "gamma1": exponent_or_none(stats.decay, acfs.absolute, window),
            "gamma2": exponent_or_none(stats.decay, acfs.squared, window),
        }

    lags = np.arange(max_lag + 1)
    axes = {"tail": TAIL_POINTS, "signed": lags, "absolute": lags, "squared": lags}
    summarised = 0
    for done, measured in model.measure_steps(measure, days, runs, seed, threads):
        if done == 1 or len(measured) >= 2 * summarised:  # quantiles cost more than a short run
            summarised = len(measured)
            curves = {
                name: stats.ensemble_band(x, [run[name] for run in measured])
                for name, x in axes.items()
            }
            found = {
                name: [run[name] for run in measured if run[name] is not None]
                for name in ("hill", "gamma1", "gamma2")
            }
            bands = EnsembleBands(
                days,
                summarised,
                **curves,
                exponents={
                    name: stats.ensemble_range(values)
                    for name, values in found.items()
                    if 2 * len(values) > summarised
                },
                fitted_runs={name: len(values) for name, values in found.items()},
            )
        yield done, bands


def exponent_or_none(estimator: Callable[..., Any], *arguments: Any) -> float | None:
    try:
        return float(estimator(*arguments).exponent)
    except stats.NoExponentError:
        return None
