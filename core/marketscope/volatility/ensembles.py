"""What a model predicts for a sample of a given length."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from marketscope import stats
from marketscope.arrays import Floats
from marketscope.frames import DataFrame, from_rows
from marketscope.parameters import Seed
from marketscope.stats.stylised import LEVERAGE_LAGS, stylised_facts
from marketscope.steps import Steps, finish, steps_of
from marketscope.threads import CORES
from marketscope.volatility.model import ReturnModel, Run

TAIL_POINTS = np.geomspace(0.05, 100, 100)  # in standard deviations

Exponents = dict[str, float | None]  # of one run, by name; None where it has none


@dataclass(frozen=True, repr=False, eq=False)
class EnsembleBands:
    """Where 95% of a model's runs of one length lie, from `ensemble_bands`.

    Set a real series against these.

    Attributes
    ----------
    days, runs : int
        The length of a run, and their number.
    tail : Band
        The share of days that reach each size, for returns of zero mean and unit variance.
    signed, absolute, squared : Band
        The ACFs of r, |r| and r² at lags 0..max_lag.
    leverage : Band
        `stats.leverage`, at lags 0..30 or as many as the ACFs have.
    acfs : tuple of ReturnAcfs
        Those of each run.
    facts : dict of str to Estimate
        The median and range of each stylised fact.
    exponents : dict of str to Estimate
        The same for "hill", "gamma1" and "gamma2". One that most runs lack is missing.
    fitted_runs : dict of str to int
        How many runs have each exponent.
    seed : int
        The number that repeats it.

    References
    ----------
    The manual, docs/volatility.md.

    Examples
    --------
    >>> from marketscope import volatility as vo
    >>> vo.ensemble_bands(vo.OneDayModel(), 1000, runs=5, max_lag=20).absolute
    Band(21 points from 0 to 20)
    """

    days: int
    runs: int
    tail: stats.Band
    signed: stats.Band
    absolute: stats.Band
    squared: stats.Band
    leverage: stats.Band
    acfs: tuple[stats.ReturnAcfs, ...]
    facts: dict[str, stats.Estimate]
    exponents: dict[str, stats.Estimate]
    fitted_runs: dict[str, int]
    seed: int

    def gammas(self, window: tuple[int, int], log_lags: bool = False) -> dict[str, stats.Estimate]:
        """The two gammas of `exponents` on another window."""
        measured = [decay_exponents(acfs, window, log_lags) for acfs in self.acfs]
        return summarise(measured, stats.ensemble_range)[0]

    def to_frame(self) -> DataFrame:
        """A row for each exponent and stylised fact: its median and its range."""
        rows = ((name, *estimate) for name, estimate in (self.exponents | self.facts).items())
        return from_rows(["quantity", "median", "low", "high"], rows, "quantity")

    def __repr__(self) -> str:
        return f"EnsembleBands({self.runs} runs of {self.days:,} days, {self.exponents})"


class _RunFacts(NamedTuple):
    tail: Floats  # at TAIL_POINTS
    leverage: Floats
    acfs: stats.ReturnAcfs
    facts: Exponents
    exponents: Exponents


def ensemble_bands(
    model: ReturnModel[Any],
    days: int | Sequence[int],
    *,
    runs: int = 100,
    seed: Seed = 1,
    max_lag: int = 500,
    tail: float = 0.01,
    window: tuple[int, int] = (10, 100),
    log_lags: bool = False,
    facts: bool = True,
    threads: int = CORES,
) -> EnsembleBands:
    """Find what a model predicts for the tails and memory of a sample of a given length.

    Parameters
    ----------
    model : ReturnModel
        The model to simulate.
    days : int or sequence of int
        Several lengths cut each run into series of those lengths, and pool them.
    runs : int, default 100
        The range of 39 holds a further run 95% of the time; more make smoother bands.
    seed : int, numpy.random.Generator or None, default 1
        A generator or None gives a number, which is recorded as `seed`.
    max_lag : int, default 500
        The last lag, in days.
    tail : float, default 0.01
        The share of the largest values that Hill's exponent is fitted to.
    window : (int, int)
        The first and last lag to which γ is fitted.
    log_lags : bool, default False
        Whether to fit 30 lags spread evenly over ln lag, which gives the short ones more say.
    facts : bool, default True
        Whether to measure the stylised facts too. It is quicker without.
    threads : int
        How many to use. The result doesn't depend on it.

    Returns
    -------
    EnsembleBands
        Medians and 95% ranges.

    Raises
    ------
    ValueError
        If the runs are no longer than the largest lag.
    ExplosionError
        If a run grows without bound.

    References
    ----------
    The manual, docs/volatility.md.

    Examples
    --------
    >>> from marketscope import volatility as vo
    >>> list(vo.ensemble_bands(vo.HorizonModel(M=100), 5000, runs=5).exponents)
    ['hill', 'gamma1', 'gamma2']
    """
    sampling: Any = {"runs": runs, "seed": seed, "threads": threads}
    lags: Any = {"max_lag": max_lag, "window": window, "log_lags": log_lags}
    return finish(ensemble_bands_steps(model, days, tail=tail, facts=facts, **sampling, **lags))


@steps_of(ensemble_bands)
def ensemble_bands_steps(
    model: ReturnModel[Any],
    days: int | Sequence[int],
    *,
    runs: int = 100,
    seed: Seed = 1,
    max_lag: int = 500,
    tail: float = 0.01,
    window: tuple[int, int] = (10, 100),
    log_lags: bool = False,
    facts: bool = True,
    threads: int = 1,
) -> Steps[EnsembleBands]:
    """`ensemble_bands` in short steps.

    Examples
    --------
    >>> from marketscope import volatility as vo
    >>> steps = vo.ensemble_bands_steps(vo.OneDayModel(), 1000, runs=4)
    >>> *_, (done, result) = steps
    >>> done
    1.0
    """
    lengths = np.atleast_1d(days)
    total, cuts = lengths.sum().item(), lengths.cumsum()[:-1].astype(int)

    def measure(run: Run) -> _RunFacts:
        pooled = stats.pool(np.split(run.returns, cuts))
        sample = pooled if len(lengths) > 1 else run.returns
        acfs = stats.return_acfs(sample, max(max_lag, window[1]))
        hill = exponent_or_none(stats.hill, sample, tail)
        probability = stats.tail_probability(pooled, TAIL_POINTS)
        lead = stats.leverage(pooled, min(len(acfs.signed) - 1, LEVERAGE_LAGS))
        trades = np.split(run.trades, cuts) if hasattr(run, "trades") else [None] * len(lengths)
        exponents = {"hill": hill, **decay_exponents(acfs, window, log_lags)}
        found = stylised_facts(pooled, acfs, lead, trades) if facts else {}
        return _RunFacts(probability, lead, acfs, found, exponents)

    lags, summarised = np.arange(max_lag + 1), 0
    for done, measured in model.measure_steps(measure, total, runs, seed, threads):
        if not measured:
            continue
        if done == 1 or len(measured) >= 2 * summarised:  # quantiles cost more than a short run
            summarised = len(measured)
            acfs, leads = tuple(run.acfs for run in measured), [run.leverage for run in measured]
            signed, absolute, squared = (
                stats.ensemble_band(lags, [getattr(run, kind)[lags] for run in acfs])
                for kind in ("signed", "absolute", "squared")
            )
            lead = stats.ensemble_band(np.arange(len(leads[0])), leads)
            curves = (
                stats.ensemble_band(TAIL_POINTS, [run.tail for run in measured]),
                signed,
                absolute,
                squared,
                lead,
            )
            usual = summarise([run.facts for run in measured], stats.ensemble_range)[0]
            ranges = summarise([run.exponents for run in measured], stats.ensemble_range)
            bands = EnsembleBands(total, summarised, *curves, acfs, usual, *ranges, measured.seed)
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
