"""The Flow page: the landscape in which one trader moves."""

from dataclasses import replace
from functools import partial

import numpy as np

from marketscope import fragmentation as fr
from marketscope.arrays import Floats
from marketscope.fragmentation.flow.warm_up import warm_up as flow_kernels
from marketscope.fragmentation.flow.warm_up import warm_up_stays as stay_kernels
from marketscope_app.compute.jobs import Progress
from marketscope_app.pages.auction import equations
from marketscope_app.pages.auction.sidebar import axis_menus, model_groups, resize, threshold_marks
from marketscope_app.pages.auction.steady_state import (
    THEORY_KERNELS,
    SteadyState,
    steady_state_job,
    triangle_card,
)
from marketscope_app.pages.base import Page, if_computed
from marketscope_app.pages.flow.dropped import DroppedTrader
from marketscope_app.pages.flow.picture import Picture, Stay, draw_picture, time_stays
from marketscope_app.plots.cards import Button, Card, Note, based_on
from marketscope_app.plots.markets.dropped import track_plot, with_traders
from marketscope_app.plots.markets.plane import frame_for
from marketscope_app.scenario import Scenario
from marketscope_app.sections import FlowSettings, PopulationOptions
from marketscope_app.session.content import Event, Playback, View
from marketscope_app.session.controls import Group, Setting

MOST_TRADERS = 5
_ROUNDS_PER_CALL = 50_000
_WAITING = Note(key="flow", title="Finding the escape paths…", text="", width=7)


class FlowPage(Page):
    key = "flow"
    kernels = (*THEORY_KERNELS, flow_kernels)
    later_kernels = (stay_kernels,)
    equations = (*equations.DRIFT, *equations.ESCAPE)

    _traders: tuple[DroppedTrader, ...] = ()
    _setting: tuple[object, ...] = ()
    _picture: Picture | None = None

    @classmethod
    def card_keys(cls, scenario: Scenario) -> list[str]:
        potential = ["potential"] if scenario[fr.Model].markets == 2 else []
        stays = ["stays", "stay-values"]
        return ["flow", "triangle", "fixed-points", "trader", "escapes", *stays, *potential]

    def controls(self, scenario: Scenario) -> list[Group]:
        model = scenario[fr.Model]
        classes = {c + 1: f"Class {c + 1}" for c in range(model.classes)}
        marks = threshold_marks(self.cache, model, scenario[FlowSettings].action)
        main, *rest = model_groups(model, marks, running=False)
        trader = [
            Setting("flow.trader_class", options=classes, value=_trader_class(scenario) + 1),
            *axis_menus(model, scenario[PopulationOptions]),
            Button("Drop at centre", "drop", help="Drop a trader who has no preference yet."),
            Button("Clear traders", "clear", help="Take away all but the latest trader."),
        ]
        layers = ["flow.basins", "flow.nullclines", "flow.escapes"] if model.markets > 2 else []
        view = Group("View", ["flow.ratios", *layers, "watch.speed", "run.seed"], folded=True)
        escapes = Group("Escapes", ["flow.action", "flow.peak"])
        return [main, Group("Single traders", trader), escapes, *rest, view]

    def act(self, scenario: Scenario, event: Event) -> Scenario | None:
        picture = self._picture
        if event.action in ("tap", "drop") and picture and self._traders:
            start = np.zeros(len(picture.land.ratios) - 1)
            if event.action == "tap" and len(start) == 1:
                start[0] = event.value[0]
            elif event.action == "tap":
                start = fr.FlowPlane(picture.land, picture.frame.axes).lift(event.value)
            dropped = DroppedTrader(start, self._traders[-1].seed + 1)
            self._traders = (*self._traders, dropped)[-MOST_TRADERS:]
        if event.action == "clear":
            self._traders = self._traders[-1:]
        return resize(scenario, event)

    def playback(self, scenario: Scenario) -> Playback:
        return Playback(scenario[PopulationOptions].speed, "run.seed", settled=20_000)

    def advance(self, scenario: Scenario, steps: int) -> None:
        steady = self._solving(scenario).value
        if not (steady and steady.converged):
            return
        for trader in self._placed(scenario):
            for done in range(0, steps, _ROUNDS_PER_CALL):
                rounds = min(steps - done, _ROUNDS_PER_CALL)
                trader.advance(scenario[fr.Model], steady.ratios, _trader_class(scenario), rounds)

    def restart(self) -> None:
        self._setting = ()

    def draw(self, scenario: Scenario) -> View:
        model, settings = scenario[fr.Model], scenario[FlowSettings]
        solving = self._solving(scenario)
        steady = solving.latest
        (triangle,) = based_on(solving, self.cache.memo(triangle_card, steady, solving.error, 5))
        if not steady:
            return View("Working out the theory…", [triangle], failure=solving.error)
        if not steady.converged:
            return View(steady.sentence(), [triangle], basis=solving, failure=steady.reason)
        frame = self.cache.memo(
            frame_for, model, scenario[PopulationOptions].axes(model.markets), False
        )
        trader_class = _trader_class(scenario)
        drawing = self.cache.job(draw_picture, steady, trader_class, frame, settings, quick=True)
        picture = self._picture = drawing.latest
        if not picture or len(picture.land.ratios) != model.markets:
            return View(
                steady.sentence(), [replace(_WAITING, job=drawing), triangle], basis=solving
            )

        traders, basis = self._placed(scenario), solving if solving.outdated else drawing
        tracks = [trader.track for trader in traders]
        first, *second = (with_traders(each, tracks, picture.frame) for each in picture.plots)
        flow, points, escapes, *potential = based_on(basis, first, *picture.tables, *second)
        path = partial(traders[-1].replay, model, steady.ratios, trader_class, tracks[-1].rounds)
        cards: list[Card] = [replace(flow, job=drawing), triangle, *potential]
        cards += [escapes if second else points, track_plot(tracks[-1], picture.frame, path)]
        cards.append(points if second else escapes)
        timing = self._timing(scenario, picture.stay)
        stays, values = self.cache.memo(Stay.cards, picture.stay, timing.value if timing else None)
        cards += based_on(basis, replace(stays, job=timing), values)
        facts = self.cache.memo(_facts, steady, picture.land) | _visits(tracks[-1].past)
        headline = self.cache.memo(SteadyState.sentence, steady)
        return View(headline, cards, facts, f"Round {tracks[-1].rounds:,}", solving)

    def script(self, scenario: Scenario) -> str:
        homogeneous = scenario[FlowSettings].ratios == "homogeneous"
        trader_class, latest = _trader_class(scenario), self._placed(scenario)[-1]
        stay = self._picture and self._picture.stay
        stays = ""
        if stay and (timing := self._timing(scenario, stay)):
            given = f"{trader_class}, peak={stay.peak}, seed={scenario[fr.Run].seed}"
            stays = if_computed(timing, f"stays = fr.arrhenius(model, state.ratios, {given})\n")
        return f"""from marketscope import fragmentation as fr

model, action = fr.{scenario[fr.Model]!r}, {scenario[FlowSettings].action!r}
state = fr.{"classify" if homogeneous else "long_memory_state"}(model, action=action)
land = fr.Landscape(model, state.ratios, trader_class={trader_class}, action=action)
print(state.peaks, land.fixed_points, land.escape_paths, sep="\\n")
{stays}
trader = fr.LoneTrader({latest.start.tolist()}, seed={latest.seed})
path = trader.advance(model, state.ratios, {trader_class}, rounds={latest.track.rounds})"""

    def _solving(self, scenario: Scenario) -> Progress[SteadyState | None]:
        settings = scenario[FlowSettings]
        return steady_state_job(self.cache, scenario[fr.Model], settings.ratios, settings.action)

    def _timing(self, scenario: Scenario, stay: Stay) -> Progress[fr.Arrhenius] | None:
        if np.isnan(stay.gaussian + stay.exact) or not self.cache.ready(stay_kernels):
            return None
        return self.cache.job(time_stays, stay, scenario[fr.Run].seed, on_click=True)

    def _placed(self, scenario: Scenario) -> tuple[DroppedTrader, ...]:
        """The dropped traders. After a change of parameters they start again where they fell."""
        model, seed, shown = scenario[fr.Model], scenario[fr.Run].seed, scenario[FlowSettings]
        setting = (model.key(), seed, _trader_class(scenario), shown.ratios, shown.action)
        if setting != self._setting:
            starts = [each.start for each in self._traders if len(each.start) == model.markets - 1]
            starts = starts or [np.zeros(model.markets - 1)]
            self._traders = tuple(DroppedTrader(start, seed + n) for n, start in enumerate(starts))
            self._setting = setting
        return self._traders


def _trader_class(scenario: Scenario) -> int:
    return int(min(scenario[FlowSettings].trader_class, scenario[fr.Model].classes)) - 1


def _facts(steady: SteadyState, land: fr.Landscape) -> dict[str, float | str]:
    least = min((path.action for path in land.escape_paths), default=np.inf)
    counts = {"fixed_points": len(land.fixed_points), "saddles": len(land.saddles)}
    return {**steady.facts(), **counts, "least_action": least}


def _visits(past: Floats) -> dict[str, float | str]:
    """How many markets the latest trader has clearly preferred at some time."""
    attractions = np.column_stack([np.zeros(len(past)), -past])
    ranked = np.sort(attractions, axis=1)
    clear = ranked[:, -1] - ranked[:, -2] > 0.3
    return {"markets_visited": len(set(attractions[clear].argmax(axis=1).tolist()))}
