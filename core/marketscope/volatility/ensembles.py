"""What a model predicts for a sample of a given length."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from marketscope import stats
from marketscope.arrays import Floats
from marketscope.stats.stylised import LEVERAGE_LAGS, stylised_facts
from marketscope.steps import Steps, finish
from marketscope.threads import CORES
from marketscope.volatility.model import ReturnModel, Run

TAIL_POINTS = np.geomspace(0.05, 100, 100)  # in standard deviations

Exponents = dict[str, float | None]  # of one run, by name; None where it has none


@dataclass(frozen=True, repr=False, eq=False)
class EnsembleBands:
    """Where 95% of a model's runs of one length lie. A real series is set against these."""

    days: int
    runs: int
    tail: stats.Band  # P(|r| ≥ x), for returns of zero mean and unit variance
    signed: stats.Band  # the ACF of r at lags 0..max_lag
    absolute: stats.Band
    squared: stats.Band
    leverage: stats.Band  # `stats.leverage`, at lags 0..30 or as many as the ACFs have
    acfs: tuple[stats.ReturnAcfs, ...]  # of each run
    facts: dict[str, stats.Estimate]  # the median and range of each of the `stylised_facts`
    # "hill", "gamma1" and "gamma2": the median and range over the runs that have that exponent,
    # and how many runs do. An exponent that most runs lack is missing from `exponents`.
    exponents: dict[str, stats.Estimate]
    fitted_runs: dict[str, int]

    def gammas(self, window: tuple[int, int], log_lags: bool = False) -> dict[str, stats.Estimate]:
        """The two gammas of `exponents` on another window."""
        measured = [decay_exponents(acfs, window, log_lags) for acfs in self.acfs]
        return summarise(measured, stats.ensemble_range)[0]

    def __repr__(self) -> str:
        return f"EnsembleBands({self.runs} runs of {self.days:,} days, {self.exponents})"


def ensemble_bands(
    model: ReturnModel[Any], days: int | Sequence[int], *, threads: int = CORES, **options: Any
) -> EnsembleBands:
    """Bands for the tails and ACFs of `days` returns. `ensemble_bands_steps` lists the options."""
    return finish(ensemble_bands_steps(model, days, threads=threads, **options))


def ensemble_bands_steps(
    model: ReturnModel[Any],
    days: int | Sequence[int],
    *,
    runs: int = 100,
    seed: int = 1,
    max_lag: int = 500,
    tail: float = 0.01,
    window: tuple[int, int] = (10, 100),
    log_lags: bool = False,
    facts: bool = True,
    threads: int = 1,
) -> Steps[EnsembleBands]:
    """Several lengths in `days` cut each run into series of those lengths, and pool them.

    Without `facts`, that field is left empty, which is quicker.
    """
    lengths = np.atleast_1d(days)
    total, cuts = lengths.sum().item(), lengths.cumsum()[:-1].astype(int)

    def measure(run: Run) -> tuple[Floats, Floats, stats.ReturnAcfs, Exponents, Exponents]:
        pooled = stats.pool(np.split(run.returns, cuts))
        sample = pooled if len(lengths) > 1 else run.returns
        acfs = stats.return_acfs(sample, max(max_lag, window[1]))
        hill = exponent_or_none(stats.hill, sample, tail)
        probability = stats.tail_probability(pooled, TAIL_POINTS)
        lead = stats.leverage(pooled, min(len(acfs.signed) - 1, LEVERAGE_LAGS))
        trades = np.split(run.trades, cuts) if hasattr(run, "trades") else [None] * len(lengths)
        exponents = {"hill": hill, **decay_exponents(acfs, window, log_lags)}
        found = stylised_facts(pooled, acfs, lead, trades) if facts else {}
        return probability, lead, acfs, found, exponents

    lags, summarised = np.arange(max_lag + 1), 0
    for done, measured in model.measure_steps(measure, total, runs, seed, threads):
        if not measured:
            continue
        if done == 1 or len(measured) >= 2 * summarised:  # quantiles cost more than a short run
            summarised = len(measured)
            tails, leads, acfs, found, exponents = zip(*measured, strict=True)
            signed, absolute, squared = (
                stats.ensemble_band(lags, [getattr(run, kind)[lags] for run in acfs])
                for kind in ("signed", "absolute", "squared")
            )
            lead = stats.ensemble_band(np.arange(len(leads[0])), leads)
            curves = stats.ensemble_band(TAIL_POINTS, tails), signed, absolute, squared, lead
            usual = summarise(found, stats.ensemble_range)[0]
            ranges = summarise(exponents, stats.ensemble_range)
            bands = EnsembleBands(total, summarised, *curves, acfs, usual, *ranges)
        yield done, bands


def summarise(
    measured: Sequence[Exponents], estimate: Callable[[list[float]], stats.Estimate]
) -> tuple[dict[str, stats.Estimate], dict[str, int]]:
    """An estimate of each exponent that most of the runs have, and how many runs have each."""
    found = {
        name: [value for run in measured if (value := run[name]) is not None]
        for name in measured[0]
    }
    usual = {name: values for name, values in found.items() if 2 * len(values) > len(measured)}
    counts = {name: len(values) for name, values in found.items()}
    return {name: estimate(values) for name, values in usual.items()}, counts


def decay_exponents(acfs: stats.ReturnAcfs, window: tuple[int, int], log_lags: bool) -> Exponents:
    return {
        "gamma1": exponent_or_none(stats.decay, acfs.absolute, window, log_lags),
        "gamma2": exponent_or_none(stats.decay, acfs.squared, window, log_lags),
    }


def exponent_or_none(estimator: Callable[..., Any], *arguments: Any) -> float | None:
    try:
        return float(estimator(*arguments).exponent)
    except stats.NoExponentError:
        return None
