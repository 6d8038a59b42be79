"""The returns in view, and the jobs that measure them."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from marketscope import prices, stats
from marketscope import volatility as vo
from marketscope.arrays import Floats
from marketscope.experiments.analysis import FEWEST_RETURNS, Suited, memory_exponents_steps, suit
from marketscope.experiments.estimators import Estimators
from marketscope.prices.options import counted, listed
from marketscope.steps import Steps
from marketscope.volatility.fitting import (
    Comparison,
    HorizonFit,
    compare_models_steps,
    fit_horizon_steps,
)
from marketscope_app.pages.data.uploads import Entry
from marketscope_app.plots.returns.autocorrelation import Memory, measure_memory, pooled_memory
from marketscope_app.plots.returns.tails import Tail, measure_tail

SHORTEST_IN_A_POOL = 200  # a shorter series would cut the lags of all the others
_SERIES_PER_STEP = 20
_MOST_REMARKS = 10


@dataclass(frozen=True)
class Selection:
    """A built-in series is given by its name, so that viewers share the jobs on it."""

    sources: tuple[str | Entry, ...]
    start: str = ""
    end: str = ""
    left_out: tuple[tuple[str, str | int], ...] = ()  # a series' label, and a day

    def whole(self) -> list[prices.Series]:
        return [
            prices.builtin(each) if isinstance(each, str) else replace(each.series, name=each.label)
            for each in self.sources
        ]

    def days_out(self, series: prices.Series) -> list[str | int]:
        return [day for label, day in self.left_out if label == series.name]

    def cut(self, series: prices.Series) -> prices.Series:
        series = series.without(self.days_out(series))
        return series if series.dates is None else series.between(self.start, self.end)

    def used(self) -> list[prices.Series]:
        """The series within the range, the longest first."""
        whole, parts = self.whole(), []
        for series in whole:
            with suppress(ValueError):
                parts.append(self.cut(series))
        parts = sorted(parts or [self.cut(whole[0])], key=len, reverse=True)
        enough = max(min(SHORTEST_IN_A_POOL, len(parts[0]) / 2), FEWEST_RETURNS)
        return [parts[0], *(part for part in parts[1:] if len(part) >= enough)]


@dataclass(frozen=True, eq=False)
class Overview:
    whole: list[prices.Series]
    used: list[prices.Series]

    @property
    def name(self) -> str:
        return self.used[0].name if len(self.used) == 1 else f"{len(self.used):,} series, pooled"

    @property
    def days(self) -> int:
        return sum(map(len, self.used))

    def remarks(self) -> list[str]:
        used = {series.name for series in self.used}
        unused = [series.name for series in self.whole if series.name not in used]
        few = f"{counted(len(unused), 'short one')} not pooled: {listed(unused, 3)}."
        own = dict.fromkeys(remark for series in self.used for remark in series.remarks)
        return [few] * bool(unused) + list(own)[:_MOST_REMARKS] * (len(self.used) > 1)


@dataclass(frozen=True, eq=False)
class Measured:
    name: str
    suited: Suited
    tail: Tail
    memory: Memory
    exponents: dict[str, stats.Estimate]


def overview_steps(selection: Selection) -> Steps[Overview]:
    yield 1.0, Overview(selection.whole(), selection.used())


def measure_steps(selection: Selection, settings: Estimators) -> Steps[Measured | None]:
    used = selection.used()
    suited = suit(settings, [len(series) for series in used])
    parts: list[Floats] = []
    memories = []
    for first in range(0, len(used), _SERIES_PER_STEP):
        some = stats.pool(series.returns for series in used[first : first + _SERIES_PER_STEP])
        parts += some.parts
        memories.append(measure_memory(some, suited.max_lag))
        yield 0.5 * len(parts) / len(used), None
    sample = stats.Pool(tuple(parts))
    tail = measure_tail("Data", sample, suited.settings.tail)
    for done, (gammas, _) in memory_exponents_steps(sample, suited.settings):  # noqa: B007
        yield 0.5 + 0.49 * done, None
    hill = {"hill": stats.Estimate(tail.fit.exponent, *tail.fit.interval)} if tail.fit else {}
    yield (
        1.0,
        Measured(Overview(used, used).name, suited, tail, pooled_memory(memories), hill | gammas),
    )


def band_steps(
    model: vo.ReturnModel[Any], lengths: tuple[int, ...], tail: float, max_lag: int, seed: int
) -> Steps[vo.EnsembleBands]:
    """The lag window is left out, so that dragging it needs no new runs."""
    days = lengths if len(lengths) > 1 else lengths[0]
    return vo.ensemble_bands_steps(
        model, days, runs=runs_for(lengths), seed=seed, tail=tail, max_lag=max_lag, window=(1, 3)
    )


def runs_for(lengths: tuple[int, ...]) -> int:
    """The range of 39 runs holds a further one 95% of the time; more make smoother bands."""
    return 119 if sum(lengths) <= 20_000 else 39


def fit_steps(selection: Selection) -> Steps[HorizonFit | None]:
    return fit_horizon_steps(selection.used()[0].returns)


def comparison_steps(selection: Selection) -> Steps[Comparison]:
    return compare_models_steps(100 * selection.used()[0].returns)
