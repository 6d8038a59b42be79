"""Measuring real returns, which come in any length."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from marketscope import stats
from marketscope.experiments.estimators import MAX_LAG, Estimators
from marketscope.stats.tail_exponent import FEWEST
from marketscope.steps import Steps, finish

FEWEST_RETURNS = 30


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


def memory_exponents(sample: stats.Sample, settings: Estimators) -> Gammas:
    """Those of "gamma1" and "gamma2" that exist, with intervals, and why the others don't."""
    return finish(memory_exponents_steps(sample, settings))


def memory_exponents_steps(sample: stats.Sample, settings: Estimators) -> Steps[Gammas]:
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
