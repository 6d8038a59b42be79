"""The Markets page: a live population, with the theory drawn over it."""

from dataclasses import replace
from typing import Any

import numpy as np

from marketscope import fragmentation as fr
from marketscope.arrays import Floats
from marketscope.fragmentation.flow.warm_up import warm_up as flow_kernels
from marketscope.fragmentation.phases.warm_up import warm_up as phase_kernels
from marketscope_app.compute.jobs import Progress
from marketscope_app.pages.auction import equations
from marketscope_app.pages.auction.run import PopulationPage, SteeredRun
from marketscope_app.pages.auction.sidebar import axis_menus, model_groups, resize, threshold_marks
from marketscope_app.pages.auction.steady_state import (
    THEORY_KERNELS,
    SteadyState,
    triangle_card,
)
from marketscope_app.pages.base import if_computed
from marketscope_app.pages.markets import predictions
from marketscope_app.pages.markets.branches import Branch, Homes, density_for, nearest_steady_state
from marketscope_app.plots.cards import Card, Plot, Table, based_on
from marketscope_app.plots.markets import population, trends
from marketscope_app.plots.markets.loyalty import loyalty_table, states_table
from marketscope_app.plots.markets.memory_length import memory_length_plot, memory_loyalty_plot
from marketscope_app.plots.markets.plane import frame_for
from marketscope_app.scenario import Scenario
from marketscope_app.sections import PopulationOptions
from marketscope_app.session.content import Event, Playback, View
from marketscope_app.session.controls import Group

_NO_JOB: Progress[Any] = Progress(None, "done")
_WAITING = {
    False: "The traders are learning. The theory joins them as soon as it is compiled.",
    True: "The traders are learning.",
}


class MarketsPage(PopulationPage[SteeredRun]):
    key = "markets"
    run_type = SteeredRun
    later_kernels = (*THEORY_KERNELS, flow_kernels, phase_kernels)
    equations = (*equations.RULES, *equations.DRIFT, *equations.DENSITY)

    @classmethod
    def card_keys(cls, scenario: Scenario) -> list[str]:
        classes = [f"class{c + 1}" for c in range(scenario[fr.Model].classes)]
        studies = ["states", "memory-length", "memory-loyalty"]
        return [*classes, "triangle", "shares", "ratios", "loyalty", *studies]

    def controls(self, scenario: Scenario) -> list[Group]:
        model, display = scenario[fr.Model], scenario[PopulationOptions]
        shown = ["watch.speed", "watch.flow", "watch.density", "watch.homogeneous"]
        view = Group("View", [*axis_menus(model, display), *shown], folded=model.markets <= 3)
        ready = self.cache.ready(*self.later_kernels)
        marks = threshold_marks(self.cache, model) if ready else []
        return [*model_groups(model, marks, running=True), view]

    def act(self, scenario: Scenario, event: Event) -> Scenario | None:
        return resize(scenario, event)

    def playback(self, scenario: Scenario) -> Playback:
        return Playback(scenario[PopulationOptions].speed, "run.seed", settled=20_000)

    def draw(self, scenario: Scenario) -> View:
        run = self._steered(scenario)
        cache, simulation = self.cache, run.simulation
        theory, loyalty = cache.ready(*THEORY_KERNELS, flow_kernels), simulation.loyalty()
        (solving, homes, tipped), (density, *_) = self._branches(scenario, loyalty)
        steady, solved = solving.latest, density.value

        # The last flow stays under a moving run until the next one comes, so that nothing blinks.
        flow = steady if self.playing else solving.value
        populations, undecided = self._populations(scenario, loyalty, flow, solved)
        moment = self._reading_moment(simulation.rounds)
        state = solving.value
        limit = (state.loyalty, state.undecided) if state and state.converged else None
        arguments = simulation, solved, limit
        table = cache.snapshot((moment, arguments), loyalty_table, *arguments)
        cards: list[Card] = [
            *populations,
            *based_on(solving, cache.memo(triangle_card, steady, solving.error)),
            *self._trends(scenario, solved, theory),
            replace(table, job=density),
        ]
        if theory:
            cards += cache.memo(_study_cards, *self._studies(scenario))
        facts = cache.memo(SteadyState.facts, steady) if steady else {}
        facts = facts | {f"loyalty_{c + 1}_{m + 1}": x for (c, m), x in np.ndenumerate(loyalty)}
        facts |= {f"undecided_{c}": share for c, share in enumerate(undecided, 1)}
        for shares in simulation.history.shares[-1:]:
            facts |= {f"share_{m}": share for m, share in enumerate(shares, 1)}
        headline = (
            cache.memo(_headline, steady, solved, homes, tipped) if steady else _WAITING[theory]
        )
        clock, failure = f"Round {simulation.rounds:,}", steady.reason if steady else ""
        return View(headline, cards, facts, clock, solving, failure)

    def _branches(self, scenario: Scenario, loyalty: Floats) -> tuple[Branch, Branch]:
        """The states for r → 0 and of Eq. 4 that the run is in."""
        model, traders, none = scenario[fr.Model], scenario[fr.Run].traders, Branch(_NO_JOB)
        if not self.cache.ready(*THEORY_KERNELS, flow_kernels):
            return none, none
        steady = nearest_steady_state(self.cache, model, loyalty)
        density = density_for(self.cache, model, traders, loyalty) if _solvable(scenario) else none
        return steady, density

    def _populations(
        self,
        scenario: Scenario,
        loyalty: Floats,
        steady: SteadyState | None,
        density: fr.StationaryDensity | None,
    ) -> tuple[list[Plot], Floats]:
        """A plot for each class, and the share of each class in the middle of its plot."""
        model, display, memo = scenario[fr.Model], scenario[PopulationOptions], self.cache.memo
        frame = memo(frame_for, model, display.axes(model.markets))
        awaited = population.awaited_theory(frame, display.flow, _solvable(scenario))
        overlays = [awaited] * model.classes
        if display.flow and steady and steady.converged:
            flows = memo(predictions.flow_overlays, steady, frame)
            overlays = [own | flow for own, flow in zip(overlays, flows, strict=True)]
        if density and density.converged:
            lines = memo(predictions.density_overlays, density, frame)
            overlays = [own | {"Eq. 4": line} for own, line in zip(overlays, lines, strict=True)]
        simulation = self._steered(scenario).simulation
        histogram = simulation.histogram((-frame.limit, frame.limit), population.BINS, frame.axes)
        per_class = zip(histogram.counts, histogram.outside, loyalty, overlays, strict=True)
        aliases = {"Eq. 4": density.label} if density else {}
        plots = [
            population.population_plot(model, trader_class, frame, *own, aliases)
            for trader_class, own in enumerate(per_class)
        ]
        middle = (slice(3 * population.BINS // 8, 5 * population.BINS // 8),) * len(frame.axes)
        return plots, np.array([c[middle].sum() for c in histogram.counts]) / simulation.class_sizes

    def _trends(
        self, scenario: Scenario, density: fr.StationaryDensity | None, theory: bool
    ) -> list[Plot]:
        cache, run = self.cache, self._steered(scenario)
        rounds = run.simulation.rounds
        end = trends.horizon(rounds)
        dynamics = None
        if theory and scenario[PopulationOptions].homogeneous:
            dynamics = cache.job(predictions.homogeneous_lines, scenario[fr.Model], end, quick=True)
        moment = self._trend_moment(rounds, end)
        shares, ratios = cache.snapshot((moment, end, run, scenario[fr.Model]), _trend_plots, run)
        if _solvable(scenario):
            shares, ratios = cache.memo(predictions.with_steady_lines, shares, ratios, density, end)
        if dynamics:
            lines = {"Homogeneous dynamics": dynamics.value or []}
            ratios = replace(ratios.plus(lines), job=dynamics)
        return [shares, ratios]

    def _studies(self, scenario: Scenario) -> tuple[Progress[Table], Progress[fr.MemoryScan]]:
        model = self.cache.memo(fr.Model.with_slow_r, scenario[fr.Model])
        search = self.cache.job(predictions.search_states, model, on_click=True)
        return search, self.cache.job(fr.scan_memory_steps, model, on_click=True)

    def script(self, scenario: Scenario) -> str:
        run = self._steered(scenario)
        limit, density = self._branches(scenario, run.simulation.loyalty())
        lines = [run.script(), "print(sim.loyalty(), sim.loyalty_times())  # also sim.history"]
        lines.append(f"limit = fr.long_memory_state(model, homes={limit.homes})")
        if _solvable(scenario):
            options = f"homes={density.homes}, traders={run.simulation.traders}"
            lines.append(f"density = fr.stationary_density(model, {options})")
        if scenario[PopulationOptions].homogeneous:
            lines.append("dynamics = fr.homogeneous_dynamics(model, sim.history.rounds)")
        search, scan = self._studies(scenario)
        lines.append(if_computed(search, "states = fr.long_memory_states(model)"))
        return "\n".join([*lines, if_computed(scan, "scan = fr.scan_memory(model)")])


def _headline(
    steady: SteadyState, density: fr.StationaryDensity | None, homes: Homes, tipped: bool
) -> str:
    if homes:
        why = (
            "This run has tipped from an unstable balance" if tipped else "Other runs end elsewhere"
        )
        return f"{steady.sentence()} {why}."
    restless = steady.stable and density and density.converged and not density.stable
    return steady.sentence() + (" At this r that is unstable." if restless else "")


def _study_cards(search: Progress[Table], scan: Progress[fr.MemoryScan]) -> list[Card]:
    return [
        replace(search.value or states_table([]), job=search),
        replace(memory_length_plot(scan.value), job=scan),
        replace(memory_loyalty_plot(scan.value), job=scan),
    ]


def _solvable(scenario: Scenario) -> bool:
    return bool(scenario[PopulationOptions].density and scenario[fr.Model].markets <= 3)


def _trend_plots(run: SteeredRun) -> tuple[Plot, Plot]:
    history, marks = run.simulation.history, run.changes.marks
    trend, end = history.trend(250), trends.horizon(run.simulation.rounds)
    shares = trends.shares_plot(trend.rounds, trend.shares, end, marks)
    ratios = trends.ratios_plot(trend.rounds, trend.ratios, end, marks)
    return (
        replace(shares, whole=trends.recorded(history.rounds, history.shares, 100)),
        replace(ratios, whole=trends.recorded(history.rounds, history.ratios, 1)),
    )
