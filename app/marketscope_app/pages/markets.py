"""The Markets page: a live population, with the theory drawn over it."""

import time
from dataclasses import replace

import numpy as np

from marketscope import fragmentation as fr
from marketscope.arrays import Floats
from marketscope.fragmentation.auction.warm_up import warm_up as auction_kernels
from marketscope.fragmentation.flow.warm_up import warm_up as flow_kernels
from marketscope.fragmentation.phases.warm_up import warm_up as phase_kernels
from marketscope_app.compute.jobs import Progress
from marketscope_app.pages.auction import equations, predictions
from marketscope_app.pages.auction.outlook import (
    OUTLOOK_KERNELS,
    Outlook,
    triangle_card,
    usable,
    watch_outlook,
)
from marketscope_app.pages.auction.run import SteeredRun
from marketscope_app.pages.auction.sidebar import axis_menus, model_groups, resize, threshold_marks
from marketscope_app.pages.base import Event, Page, Playback, View
from marketscope_app.pages.controls import Group
from marketscope_app.plots import market_trends, population
from marketscope_app.plots.cards import Card, Figure, Table
from marketscope_app.plots.layers import Layer
from marketscope_app.plots.loyalty import loyalty_table, states_table
from marketscope_app.plots.memory_length import memory_length_figure, memory_loyalty_figure
from marketscope_app.plots.plane import frame_for
from marketscope_app.scenario import Scenario
from marketscope_app.sections import Watch

KEPT_WHILE_HIDDEN = 100_000  # traders; a few megabytes
_WAITING = {
    False: "The traders are learning. The theory joins them as soon as it is compiled.",
    True: "The traders are learning.",
}


class MarketsPage(Page):
    kernels = (auction_kernels,)
    later_kernels = (*OUTLOOK_KERNELS, flow_kernels, phase_kernels)
    equations = (*equations.RULES, *equations.DRIFT, *equations.DENSITY)

    _run: SteeredRun | None = None

    def controls(self, scenario: Scenario) -> list[Group]:
        model, watch = scenario[fr.Model], scenario[Watch]
        shown = ["watch.speed", "watch.flow", "watch.density", "watch.homogeneous"]
        view = Group("View", [*axis_menus(model, watch), *shown], folded=model.markets <= 3)
        ready = self.bench.ready(*self.later_kernels)
        marks = threshold_marks(self.bench, model) if ready else []
        return [*model_groups(model, marks, running=True), view]

    def act(self, scenario: Scenario, event: Event) -> Scenario | None:
        return resize(scenario, event)

    def playback(self, scenario: Scenario) -> Playback:
        return Playback(scenario[Watch].speed, "run.seed", settled=20_000)

    def advance(self, scenario: Scenario, steps: int) -> None:
        self._steered(scenario).simulation.advance(steps)

    def restart(self) -> None:
        self._run = None

    def hide(self) -> None:
        if self._run and self._run.simulation.traders > KEPT_WHILE_HIDDEN:
            self.restart()

    def draw(self, scenario: Scenario) -> View:
        model, watch, run = scenario[fr.Model], scenario[Watch], self._steered(scenario)
        bench, simulation = self.bench, run.simulation
        theory = bench.ready(*OUTLOOK_KERNELS, flow_kernels)
        solving = watch_outlook(bench, model) if theory else None
        outlook = usable(solving, model)
        solvable = theory and watch.density and model.markets <= 3
        density = (
            bench.job(predictions.solve_density, model, simulation.traders)
            if solvable
            else Progress(None, "done")
        )
        solved = density.value if density.value and density.value.converged else None

        loyalty = simulation.loyalty()
        populations, undecided = self._populations(scenario, loyalty, outlook, solved)
        cards: list[Card] = [
            *populations,
            bench.memo(triangle_card, outlook, solving.error if solving else ""),
            *self._trends(scenario, solved, theory),
            replace(self._loyalty_table(simulation, outlook, density.value), job=density),
        ]
        if theory:
            cards += self._studies(scenario)
        facts = bench.memo(Outlook.facts, outlook) if outlook else {}
        facts = facts | {f"loyalty_{c + 1}_{m + 1}": x for (c, m), x in np.ndenumerate(loyalty)}
        facts |= {f"undecided_{c}": share for c, share in enumerate(undecided, 1)}
        for shares in simulation.history.shares[-1:]:
            facts |= {f"share_{m}": share for m, share in enumerate(shares, 1)}
        headline = bench.memo(Outlook.sentence, outlook) if outlook else _WAITING[theory]
        return View(headline, cards, facts, f"Round {simulation.rounds:,}")

    def _populations(
        self,
        scenario: Scenario,
        loyalty: Floats,
        outlook: Outlook | None,
        density: fr.StationaryDensity | None,
    ) -> tuple[list[Figure], Floats]:
        """A figure for each class, and the share of each class in the middle of its figure."""
        model, watch, memo = scenario[fr.Model], scenario[Watch], self.bench.memo
        frame = memo(frame_for, model, watch.axes(model.markets))
        overlays: list[list[Layer]] = [[] for _ in range(model.classes)]
        if watch.flow and outlook and outlook.converged:
            overlays = memo(predictions.flow_overlays, outlook, frame)
        if density:
            contours = memo(predictions.density_overlays, density, frame)
            overlays = [[*flow, line] for flow, line in zip(overlays, contours, strict=True)]
        simulation = self._steered(scenario).simulation
        histogram = simulation.histogram((-frame.limit, frame.limit), population.BINS, frame.axes)
        per_class = zip(histogram.counts, histogram.outside, loyalty, overlays, strict=True)
        figures = [
            population.population_figure(model, trader_class, frame, *own)
            for trader_class, own in enumerate(per_class)
        ]
        middle = (slice(3 * population.BINS // 8, 5 * population.BINS // 8),) * len(frame.axes)
        return figures, np.array(
            [c[middle].sum() for c in histogram.counts]
        ) / simulation.class_sizes

    def _trends(
        self, scenario: Scenario, density: fr.StationaryDensity | None, theory: bool
    ) -> list[Figure]:
        bench, run = self.bench, self._steered(scenario)
        rounds = run.simulation.rounds
        end = market_trends.horizon(rounds)
        dynamics = None
        if theory and scenario[Watch].homogeneous:
            dynamics = bench.job(predictions.homogeneous_lines, scenario[fr.Model], end, quick=True)
        # While the run plays, the lines are drawn again once they have grown by a few pixels.
        moment = (self.playing, rounds * 160 // end if self.playing else rounds)
        steady = bench.memo(predictions.steady_lines, density, end) if density else None
        lines = dynamics.value if dynamics else None
        state = (moment, end, run, density, scenario[fr.Model], bool(lines))
        shares, ratios = bench.snapshot(state, _trend_figures, run, steady, lines)
        return [shares, replace(ratios, job=dynamics) if dynamics else ratios]

    def _loyalty_table(
        self,
        simulation: fr.Simulation,
        outlook: Outlook | None,
        density: fr.StationaryDensity | None,
    ) -> Table:
        # Numbers that changed with every frame couldn't be read.
        moment = (self.playing, int(time.monotonic()) if self.playing else simulation.rounds)
        arguments = simulation, density, outlook.loyalty if outlook else None
        return self.bench.snapshot((moment, arguments), loyalty_table, *arguments)

    def _studies(self, scenario: Scenario) -> list[Card]:
        model = self.bench.ignoring(scenario[fr.Model], "r")
        search = self.bench.job(predictions.search_states, model, on_click=True)
        scan = self.bench.job(fr.scan_memory_steps, model, on_click=True)
        return self.bench.memo(_study_cards, search, scan)

    def script(self, scenario: Scenario) -> str:
        return "\n".join(
            [
                "from marketscope import fragmentation as fr",
                "",
                *self._steered(scenario).script(),
                "print(sim.loyalty())  # also sim.attractions and sim.history",
            ]
        )

    def _steered(self, scenario: Scenario) -> SteeredRun:
        model, settings = scenario[fr.Model], scenario[fr.Run]
        if not (self._run and self._run.steer(model, settings)):
            self._run = None  # so that two large populations never exist at once
            self._run = SteeredRun(model, settings)
        return self._run


def _study_cards(search: Progress[Table], scan: Progress[fr.MemoryScan]) -> list[Card]:
    return [
        replace(search.value or states_table([]), job=search),
        replace(memory_length_figure(scan.value), job=scan),
        replace(memory_loyalty_figure(scan.value), job=scan),
    ]


def _trend_figures(
    run: SteeredRun, steady: tuple[list[Layer], list[Layer]] | None, dynamics: list[Layer] | None
) -> tuple[Figure, Figure]:
    trend, marks = run.simulation.history.trend(250), run.changes.marks
    end, (shares, ratios) = market_trends.horizon(run.simulation.rounds), steady or ([], [])
    return (
        market_trends.shares_figure(trend.rounds, trend.shares, end, marks, shares),
        market_trends.ratios_figure(
            trend.rounds, trend.ratios, end, marks, [*ratios, *(dynamics or [])]
        ),
    )


PAGE = MarketsPage
