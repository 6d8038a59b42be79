"""What the theory says of the present parameters, and the same in words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from marketscope import fragmentation as fr
from marketscope.arrays import Floats
from marketscope.fragmentation.population.warm_up import warm_up as population_kernels
from marketscope.fragmentation.theory.trader import Action
from marketscope.fragmentation.theory.warm_up import warm_up as theory_kernels
from marketscope.plurals import plural
from marketscope.steps import Steps
from marketscope_app.compute.jobs import Progress, at_end
from marketscope_app.compute.result_cache import ResultCache
from marketscope_app.plots.cards import Card, Note
from marketscope_app.plots.markets.triangle import triangle_plot

THEORY_KERNELS = (theory_kernels, population_kernels)
UNRESOLVED = "Unresolved: the theory did not converge here."
REGIMES = {
    "unfragmented": "No fragmentation",
    "weak": "Weak fragmentation",
    "strong": "Strong fragmentation",
}


@dataclass(frozen=True, eq=False)
class SteadyState:
    """A steady state in the limit of long memory."""

    model: fr.Model
    ratios: Floats
    peaks: Sequence[Sequence[fr.Peak]]
    regime: str
    method: str
    action: Action
    stable: bool
    reason: str  # why it is not converged
    loyalty: Floats | None = None  # the paper's method gives none
    undecided: Floats | None = None

    @property
    def converged(self) -> bool:
        return not self.reason

    def landscape(self, trader_class: int) -> fr.Landscape:
        return fr.Landscape(self.model, self.ratios, trader_class, action=self.action)

    def one_sided(self) -> bool:
        return all(sum(peak.large for peak in peaks) == 1 for peaks in self.peaks)

    def facts(self) -> dict[str, float | str]:
        facts: dict[str, float | str] = {"regime": self.regime}
        for number, peaks in enumerate(self.peaks, 1):
            facts[f"peaks_{number}"] = len(peaks)
            facts[f"large_peaks_{number}"] = sum(peak.large for peak in peaks)
        if self.loyalty is not None:
            facts |= {f"limit_{c + 1}_{m + 1}": x for (c, m), x in np.ndenumerate(self.loyalty)}
        return facts

    def sentence(self) -> str:
        if not self.converged:
            return f"The theory gives no result here: {self.reason}."
        if self.method == "homogeneous" and self.regime == "strong" and self.one_sided():
            return (
                "Strong fragmentation: the homogeneous population is not on its deepest peak, so "
                "the paper's method can't say where it ends up."
            )
        habits: dict[str, list[int]] = {}
        for trader_class, peaks in enumerate(self.peaks):
            habit = "remembers only one round" if self.model.fast[trader_class] else _habit(peaks)
            habits.setdefault(habit, []).append(trader_class)
        clauses = [f"{_each_of(who, len(self.peaks))} {habit}" for habit, who in habits.items()]
        warning = "" if self.stable else " This balance is unstable: a run can tip away from it."
        memory = "" if self.model.fast.all() else "with long memory "
        return f"{REGIMES[self.regime]}: {memory}{'; '.join(clauses)}.{warning}"


def _listed(noun: str, indices: Sequence[int]) -> str:
    *first, last = (str(index + 1) for index in indices)
    numbers = f"{', '.join(first)} and {last}" if first else last
    return f"{plural(len(indices), noun)} {numbers}"


def _each_of(classes: Sequence[int], total: int) -> str:
    if len(classes) == 1:
        return _listed("class", classes)
    return "each class" if len(classes) == total else f"each of {_listed('class', classes)}"


def _habit(peaks: Sequence[fr.Peak]) -> str:
    large = [peak for peak in peaks if peak.large]
    homes = sorted({peak.home for peak in large if peak.home is not None})
    if not homes:
        return "stays undecided"
    if any(peak.undecided for peak in large):
        return f"is partly undecided and partly at {_listed('market', homes)}"
    if len(homes) > 1:
        return f"splits between {_listed('market', homes)}"
    loyal = max(peak.probabilities.max() for peak in large) > 0.7
    return f"{'keeps to' if loyal else 'leans to'} market {homes[0] + 1}"


def consistent_steps(
    model: fr.Model, homes: Sequence[int] | None, action: Action = "gaussian"
) -> Steps[SteadyState | None]:
    def steady(state: fr.LongMemoryState) -> SteadyState:
        found = model, state.ratios, state.peaks, state.regime, "consistent", action
        shares = (state.loyalty, state.undecided) if state.converged else ()
        return SteadyState(*found, state.stable, state.reason, *shares)

    return at_end(fr.long_memory_state_steps(model, homes=homes, action=action), steady)


def _solve(model: fr.Model, method: str, action: Action) -> Steps[SteadyState | None]:
    if method != "homogeneous":
        return consistent_steps(model, None, action)
    state = fr.classify(model, action=action)
    found = model, state.ratios, state.peaks, state.regime, method, action, state.stable
    return iter(
        [(1.0, SteadyState(*found, "" if state.converged else "the solver did not converge"))]
    )


def steady_state_job(
    cache: ResultCache, model: fr.Model, method: str = "consistent", action: Action = "gaussian"
) -> Progress[SteadyState | None]:
    """It has no `latest` state if that would be for other numbers of markets or classes."""
    job = cache.job(_solve, cache.memo(fr.Model.with_slow_r, model), method, action, quick=True)
    old = job.latest.model if job.latest else model
    fits = (old.markets, old.classes) == (model.markets, model.classes)
    return job if fits else replace(job, latest=None)


def triangle_card(steady: SteadyState | None, error: str = "", width: int = 4) -> Card:
    if steady and steady.converged:
        groups = fr.count_groups(steady.model, steady.peaks)
        caption = str(groups) if steady.stable else f"Unstable. {groups}"
        return triangle_plot(steady.peaks, steady.model.markets, caption, width)
    text = f"Unresolved: {steady.reason}." if steady else "Working out the theory…"
    title, help = "Who is loyal where", "The groups that traders form as memory grows long."
    return Note(key="triangle", title=title, help=help, text=error or text, width=width)
