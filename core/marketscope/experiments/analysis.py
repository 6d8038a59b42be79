"""Measuring real returns, which come in any length."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from marketscope import prices, stats
from marketscope.arrays import Floats
from marketscope.experiments.estimators import MAX_LAG, Estimators
from marketscope.stats.series import staleness
from marketscope.stats.tail_exponent import FEWEST
from marketscope.steps import Steps, finish

FEWEST_RETURNS = 30
SHORTEST_IN_A_POOL = 200  # a shorter series would cut the lags of all the others


@dataclass(frozen=True)
class Suited:
    """Settings that a sample is long enough for, and words on what had to give."""

    settings: Estimators
    max_lag: int
    remarks: list[str] = field(default_factory=list)


def suit(settings: Estimators, lengths: Sequence[int]) -> Suited:
    """Widen the tail, and shorten the lag window, where series of these lengths need it."""
    total, shortest = sum(lengths), min(lengths)
    if shortest < FEWEST_RETURNS:
        raise ValueError(
            f"tails and memory need at least {FEWEST_RETURNS} returns, and there are {shortest}"
        )
    remarks = []
    if settings.tail * total < FEWEST:
        wider = 2 * FEWEST / total
        remarks.append(
            f"The top {100 * settings.tail:.3g}% of {total:,} returns are too few for a tail "
            f"exponent, so it is fitted to the top {wider:.1%}."
        )
        settings = settings.replace(tail=max(wider, Estimators.param["tail"].bounds[0]))
    max_lag = min(MAX_LAG, shortest // 2)
    if settings.last_lag > max_lag:
        first = min(settings.first_lag, max_lag // 3)
        remarks.append(
            f"{shortest:,} returns are too few for lag {settings.last_lag}, "
            f"so γ is fitted on lags {first} to {max_lag}."
        )
        settings = settings.replace(first_lag=first, last_lag=max_lag)
    return Suited(settings, max_lag, remarks)


Gammas = tuple[dict[str, stats.Estimate], dict[str, str]]


def memory_exponents_steps(sample: stats.Sample, settings: Estimators) -> Steps[Gammas]:
    """Those of "gamma1" and "gamma2" that exist, with intervals, and why the others don't."""
    found: dict[str, stats.Estimate] = {}
    problems, lags = {}, (settings.window, settings.log_lags)
    for power, name in enumerate(("gamma1", "gamma2"), 1):
        try:
            for done, estimate in stats.memory_exponent_steps(sample, power, *lags):
                found |= {name: estimate} if estimate else {}
                yield (power - 1 + done) / 2, ({}, {})
        except ValueError as error:
            problems[name] = str(error)
    yield 1.0, (found, problems)


def poolable(series: Sequence[prices.Series]) -> tuple[list[prices.Series], dict[str, str]]:
    """The series that can be pooled, the longest first, and why the others can't.

    A stale one, brought to unit variance, would give the pool a tail that no market has.
    """
    stale = {each: staleness(each.returns) for each in series}
    left_out = {each.name: cause for each, cause in stale.items() if cause}
    sound = [each for each in series if not stale[each]]
    if not sound:
        raise ValueError(f"no series can be pooled, as {next(iter(left_out.values()))}")
    longest, *others = sorted(sound, key=len, reverse=True)
    enough = max(min(SHORTEST_IN_A_POOL, len(longest) / 2), FEWEST_RETURNS)
    left_out |= {each.name: f"it has only {each.extent}" for each in others if len(each) < enough}
    return [longest, *(each for each in others if len(each) >= enough)], left_out


def volumes_of(series: Sequence[prices.Series]) -> list[Floats | None]:
    """Each series' detrended volumes, or None where it has too few."""
    found: list[Floats | None] = [None] * len(series)
    for place, each in enumerate(series):
        if each.volumes is not None:
            with suppress(ValueError):
                found[place] = stats.detrended(each.volumes)
    return found


def volume_pool(volumes: Sequence[Floats | None]) -> stats.Pool | None:
    """Those that are known. Detrended volumes have a median of 1, so they pool as they are."""
    parts = tuple(each[~np.isnan(each)] for each in volumes if each is not None)
    return stats.Pool(parts) if parts else None


@dataclass(frozen=True, eq=False)
class Measurement:
    """Exponents are "hill", "gamma1" and "gamma2" and, if there are volumes, "volume_hill".

    One series also has "raw_volume_hill", of its volumes with their trend.
    """

    returns: int
    suited: Suited
    exponents: dict[str, stats.Estimate]
    tails: dict[str, stats.TailFit]  # the fits behind the Hill exponents
    problems: dict[str, str]  # why an exponent is missing


def measure(series: Sequence[prices.Series], wanted: Estimators) -> Measurement:
    """The exponents of one series, or of several pooled."""
    suited = suit(wanted, [len(each) for each in series])
    sample = stats.pool(each.returns for each in series)
    found, problems = finish(memory_exponents_steps(sample, suited.settings))
    samples, tails = {"hill": sample, "volume_hill": volume_pool(volumes_of(series))}, {}
    if len(series) == 1 and samples["volume_hill"]:
        samples["raw_volume_hill"] = volume_pool([series[0].volumes])
    for name, values in samples.items():
        try:
            if values:
                tails[name] = stats.hill(values, suited.settings.tail)
        except ValueError as error:
            problems[name] = str(error)
    found |= {name: fit.estimate for name, fit in tails.items()}
    return Measurement(len(sample), suited, found, tails, problems)
