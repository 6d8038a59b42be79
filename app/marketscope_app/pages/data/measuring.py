"""The job that measures the returns in view as one sample."""

from dataclasses import dataclass

from marketscope import stats
from marketscope.arrays import Floats
from marketscope.experiments.analysis import (
    Suited,
    memory_exponents_steps,
    suit,
    volume_pool,
    volumes_of,
)
from marketscope.experiments.estimators import Estimators
from marketscope.stats.stylised import LEVERAGE_LAGS, stylised_facts
from marketscope.steps import Steps
from marketscope_app.pages.data.selection import Selection
from marketscope_app.plots.returns.autocorrelation import Memory, measure_memory, pooled_memory
from marketscope_app.plots.returns.tails import Tail, measure_tail

_SERIES_PER_STEP = 20


@dataclass(frozen=True, eq=False)
class Tails:
    name: str
    suited: Suited
    returns: Tail
    volumes: Tail | None  # detrended


@dataclass(frozen=True, eq=False)
class Measured:
    name: str
    suited: Suited
    tail: Tail
    memory: Memory
    leverage: Floats
    exponents: dict[str, stats.Estimate]
    facts: dict[str, float | None]  # all that the scorecard needs


def tails_steps(selection: Selection, settings: Estimators) -> Steps[Tails | None]:
    overview = selection.overview()
    used, volumes = overview.used, []
    suited = suit(settings, [len(series) for series in used])
    for first in range(0, len(used), _SERIES_PER_STEP):
        volumes += volumes_of(used[first : first + _SERIES_PER_STEP])
        yield 0.5 * len(volumes) / len(used), None
    tail, traded = suited.settings.tail, volume_pool(volumes)
    returns = measure_tail("Data", stats.pool(series.returns for series in used), tail)
    yield (
        1.0,
        Tails(
            overview.name,
            suited,
            returns,
            measure_tail("Volumes", traded, tail) if traded else None,
        ),
    )


def measure_steps(selection: Selection, settings: Estimators) -> Steps[Measured | None]:
    overview = selection.overview()
    used = overview.used
    suited = suit(settings, [len(series) for series in used])
    parts: list[Floats] = []
    memories, volumes = [], []
    for first in range(0, len(used), _SERIES_PER_STEP):
        some = used[first : first + _SERIES_PER_STEP]
        pooled = stats.pool(series.returns for series in some)
        parts += pooled.parts
        memories.append(measure_memory(pooled, suited.max_lag))
        volumes += volumes_of(some)
        yield 0.5 * len(parts) / len(used), None
    sample, memory = stats.Pool(tuple(parts)), pooled_memory(memories)
    tail = measure_tail("Data", sample, suited.settings.tail)
    for done, (gammas, _) in memory_exponents_steps(sample, suited.settings):  # noqa: B007
        yield 0.5 + 0.45 * done, None
    hill = {"hill": tail.fit.estimate} if tail.fit else {}
    lead = stats.leverage(sample, min(suited.max_lag, LEVERAGE_LAGS))
    facts = stylised_facts(sample, memory.acfs, lead, volumes)
    facts |= {name: estimate.value for name, estimate in (hill | gammas).items()}
    yield 1.0, Measured(overview.name, suited, tail, memory, lead, hill | gammas, facts)
