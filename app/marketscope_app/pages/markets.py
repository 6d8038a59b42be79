"""The Markets page: a live population, with the theory drawn over it."""

import numpy as np

from marketscope import fragmentation as fr
from marketscope.experiments.scenario import Scenario
from marketscope.experiments.sections.markets import Watch
from marketscope.fragmentation.auction.warm_up import warm_up as auction_kernels
from marketscope.fragmentation.flow.warm_up import warm_up as flow_kernels
from marketscope.fragmentation.theory.warm_up import warm_up as theory_kernels
from marketscope.steps import Steps
from marketscope_app.pages.auction import equations
from marketscope_app.pages.auction.outlook import Outlook, triangle_card, usable, watch_outlook
from marketscope_app.pages.auction.run import SteeredRun
from marketscope_app.pages.auction.sidebar import axis_menus, model_groups, resize
from marketscope_app.pages.base import Event, Page, Playback, View
from marketscope_app.pages.controls import Group
from marketscope_app.plots import market_trends, population
from marketscope_app.plots.cards import Card
from marketscope_app.plots.layers import Layer
from marketscope_app.plots.plane import Frame, frame_for

KEPT_WHILE_HIDDEN = 100_000  # traders; a few megabytes


class MarketsPage(Page):
    kernels = (auction_kernels,)
    later_kernels = (theory_kernels, flow_kernels)
    equations = (*equations.RULES, *equations.DRIFT, *equations.DENSITY)

    _run: SteeredRun | None = None

    def controls(self, scenario: Scenario) -> list[Group]:
        model, watch = scenario[fr.Model], scenario[Watch]
        shown = ["watch.speed", "watch.flow", "watch.density", "watch.homogeneous"]
        view = Group("View", [*axis_menus(model, watch), *shown], folded=model.markets <= 3)
        return [*self.bench.memo(model_groups, model, (), True), view]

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
        simulation, memo = run.simulation, self.bench.memo
        solving = watch_outlook(self.bench, model) if self.bench.ready(theory_kernels) else None
        outlook = usable(solving, model)
        frame = memo(frame_for, model, watch.axes(model.markets))
        overlays: list[list[Layer]] = [[] for _ in range(model.classes)]
        if watch.flow and outlook and outlook.converged and self.bench.ready(flow_kernels):
            overlays = memo(_flow_overlays, outlook, frame)

        histogram = simulation.histogram((-frame.limit, frame.limit), population.BINS, frame.axes)
        loyalty = simulation.loyalty()
        per_class = zip(histogram.counts, histogram.outside, loyalty, overlays, strict=True)
        cards: list[Card] = [
            population.population_figure(model, trader_class, frame, *own)
            for trader_class, own in enumerate(per_class)
        ]
        cards.append(memo(triangle_card, outlook, solving.error if solving else ""))

        trend, end = simulation.history.trend(250), market_trends.horizon(simulation.rounds)
        ratio_lines: list[Layer] = []
        if watch.homogeneous and solving:
            ratio_lines += self.bench.job(_homogeneous, model, end, quick=True).value or []
        cards += [
            market_trends.shares_figure(trend.rounds, trend.shares, end, run.marks, []),
            market_trends.ratios_figure(trend.rounds, trend.ratios, end, run.marks, ratio_lines),
        ]
        headline = memo(Outlook.sentence, outlook) if outlook else "The traders are learning."
        return View(headline, cards, {}, f"Round {simulation.rounds:,}")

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


def _flow_overlays(outlook: Outlook, frame: Frame) -> list[list[Layer]]:
    return [
        population.flow_overlay(outlook.landscape(trader_class), peaks, frame)
        for trader_class, peaks in enumerate(outlook.peaks)
    ]


def _homogeneous(model: fr.Model, end: int) -> Steps[list[Layer]]:
    rounds = end * np.linspace(0, 1, 120) ** 2
    ratios = fr.homogeneous_dynamics(model, rounds).ratios
    yield 1.0, market_trends.predicted("Homogeneous dynamics", rounds, ratios, "dashdot")


PAGE = MarketsPage
