"""The Phases page: peak structure over a plane of parameters, and along 1/β."""

from dataclasses import dataclass, replace

import numpy as np

from marketscope import fragmentation as fr
from marketscope.fragmentation.phases.plane import (
    INVERSE_BETA,
    axes_of,
    inverse_beta_of,
    with_inverse_beta,
)
from marketscope.fragmentation.phases.warm_up import warm_up as phase_kernels
from marketscope.fragmentation.theory.trader import Action
from marketscope.steps import Steps
from marketscope_app.compute.jobs import Progress, at_end
from marketscope_app.pages.auction import equations
from marketscope_app.pages.auction.sidebar import model_groups, resize, threshold_marks
from marketscope_app.pages.auction.steady_state import (
    REGIMES,
    THEORY_KERNELS,
    UNRESOLVED,
    SteadyState,
    steady_state_job,
    triangle_card,
)
from marketscope_app.pages.base import Page
from marketscope_app.plots.cards import Button, Card, Note, Plot, Table, based_on
from marketscope_app.plots.columns import EMPTY, Series
from marketscope_app.plots.markets.triangle import triangle_plot
from marketscope_app.plots.phases.bifurcation import bifurcation_plots, thresholds_table
from marketscope_app.plots.phases.diagram import (
    GAUSSIAN,
    TAGS,
    phase_plot,
    phase_series,
    size_boundaries,
    you_are_here,
)
from marketscope_app.plots.phases.maps import share_maps
from marketscope_app.plots.phases.sheet import strong_spots
from marketscope_app.scenario import Scenario
from marketscope_app.session.content import Event, View
from marketscope_app.session.controls import Group, Setting

_NARROWEST_ZOOM = 1e-4
_EDGES = ("left", "right", "bottom", "top")
_WAITING = "Each region of the diagram has its own pattern of loyal groups."
_NO_THRESHOLDS = thresholds_table(None)
_BUTTONS = (
    Button("Open in Markets", "open", "markets", "Watch a population with these parameters."),
    Button("Open in Flow", "open", "flow", "See one trader's drift with these parameters."),
)


@dataclass(frozen=True, eq=False)
class Drawing:
    """A diagram with its pictures, which are made once for all who watch it."""

    diagram: fr.PhaseDiagram
    data: dict[str, Series]
    maps: list[Plot]


@dataclass(frozen=True, eq=False)
class Slice:
    """What changes along 1/β for the present parameters."""

    thresholds: fr.Thresholds
    table: Table
    plots: list[Plot]


class PhasesPage(Page):
    key = "phases"
    kernels = (*THEORY_KERNELS, phase_kernels)
    equations = (*equations.DRIFT, *equations.ESCAPE)

    _pointer: tuple[float, float] | None = None
    _zoom: tuple[object, dict[str, float]] | None = None  # the edges it started from, and has now

    @classmethod
    def card_keys(cls, scenario: Scenario) -> list[str]:
        model = scenario[fr.Model]
        keys = [f"share-{m + 1}" for m in range(model.markets)]
        for c in range(model.classes):
            keys += [f"bifurcation-{c + 1}", f"depths-{c + 1}"]
        return ["diagram", "triangle", "thresholds", "concentration", *keys]

    def controls(self, scenario: Scenario) -> list[Group]:
        model = scenario[fr.Model]
        edges = [f"phases.{name}" for name in (*_EDGES, "resolution")]
        along = Setting("phases.along", options=axes_of(model), value=self._plane(scenario).along)
        marks = threshold_marks(self.cache, model, scenario[fr.Plane].action)
        return [
            Group("Diagram", [along, "phases.method", "phases.action"]),
            *model_groups(model, marks, running=False),
            Group("Range", edges, folded=True),
        ]

    def adjust(self, before: Scenario, after: Scenario) -> Scenario:
        old, new, model = before[fr.Plane], after[fr.Plane], after[fr.Model]
        if new.along != old.along:
            return after.with_sections(_along(new, new.along, model))
        return after

    def act(self, scenario: Scenario, event: Event) -> Scenario | None:
        model, plane = scenario[fr.Model], self._plane(scenario)
        if event.action == "hover":
            self._pointer = event.value and tuple(event.value)
        elif event.action == "zoom":
            self._zoom = event.value and (_edges(scenario[fr.Plane]), _zoomed(*event.value))
        elif event.action == "tap":
            return scenario.with_sections(plane.model_at(model, *_rounded(plane, *event.value)))
        elif event.action == "open":
            return scenario.edit({"page": event.value, "flow.action": plane.action})
        elif resized := resize(scenario, event):
            return resized.with_sections(_fitted(scenario[fr.Plane], resized[fr.Model]))
        return None

    def draw(self, scenario: Scenario) -> View:
        cache, model, plane = self.cache, scenario[fr.Model], self._plane(scenario)
        here = cache.memo(you_are_here, model, plane)
        rest = cache.memo(_without_plane, model, plane)
        job = cache.job(_drawings, rest, plane, quick=True)
        # The last drawing stays until the next has a picture, unless its axis is another.
        if job.latest and job.latest.diagram.plane.along != plane.along:
            job = replace(job, latest=None)
        drawing = job.latest
        plot = cache.memo(phase_plot, plane, model.classes).plus(drawing.data if drawing else {})
        if plane.action == "exact":
            gaussian = cache.job(_gaussian_boundaries, rest, cache.ignoring(plane, "action"))
            plot = plot.plus({GAUSSIAN: gaussian.value or EMPTY})
        plot = replace(plot.plus(here), job=job, basis=job, caption=_remark(model, plane))
        whole = scenario[fr.Plane]
        along = cache.job(
            _slices, cache.memo(_without_beta, model), whole.bottom, whole.top, plane.action
        )
        thresholds = along.latest.thresholds if along.latest else None
        solving = steady_state_job(cache, model, action=plane.action)
        steady = solving.latest
        cards: list[Card] = [
            plot,
            self._pointed_at(job) or replace(cache.memo(_present_triangle, steady), basis=solving),
            replace(along.latest.table if along.latest else _NO_THRESHOLDS, job=along, basis=along),
            *based_on(job, *(each.plus(here) for each in (drawing.maps if drawing else ()))),
            *based_on(
                along, *(_marked(p, model) for p in (along.latest.plots if along.latest else ()))
            ),
        ]
        headline = cache.memo(SteadyState.sentence, steady) if steady else _WAITING
        return View(headline, cards, cache.memo(_facts, steady, thresholds, drawing), basis=solving)

    def script(self, scenario: Scenario) -> str:
        plane, whole = self._plane(scenario), scenario[fr.Plane]
        options = ", ".join(f"{name}={value!r}" for name, value in plane.values().items())
        return f"""from marketscope import fragmentation as fr

model = fr.{scenario[fr.Model]!r}
diagram = fr.phase_diagram(model, {options})
print(diagram)  # see diagram.regions, diagram.boundaries and diagram.shares()
found = fr.bifurcations(model, span={(whole.bottom, whole.top)}, action={plane.action!r})
limit = fr.long_memory_state(model, action={plane.action!r})
print(found.thresholds, limit.peaks)"""

    def hide(self) -> None:
        self._pointer = self._zoom = None

    def _plane(self, scenario: Scenario) -> fr.Plane:
        """The plane on show: the scenario's, or the part that the viewer has zoomed in on."""
        plane = self.cache.memo(_fitted, scenario[fr.Plane], scenario[fr.Model])
        if self._zoom and self._zoom[0] != _edges(scenario[fr.Plane]):
            self._zoom = None
        return plane.replace(**self._zoom[1]) if self._zoom else plane

    def _pointed_at(self, job: Progress[Drawing | None]) -> Card | None:
        if not (job.value and self._pointer):
            return None
        return self.cache.job(_triangle_at, job.value.diagram, *self._pointer, quick=True).latest


def _drawings(model: fr.Model, plane: fr.Plane) -> Steps[Drawing | None]:
    drawing = None
    for done, diagram in fr.phase_diagram_steps(model, plane):
        if diagram.xs and not (drawing and drawing.diagram is diagram):
            drawing = Drawing(diagram, phase_series(diagram), share_maps(diagram))
        yield 0.95 * done, drawing
    assert drawing
    solved = {}
    for spot in strong_spots(diagram):
        solved[spot] = diagram.structure_at(*spot)
        yield 0.95, drawing
    yield 1.0, replace(drawing, data=phase_series(diagram, solved)) if solved else drawing


def _gaussian_boundaries(model: fr.Model, plane: fr.Plane) -> Steps[Series | None]:
    return at_end(fr.phase_diagram_steps(model, plane), size_boundaries)


def _slices(model: fr.Model, bottom: float, top: float, action: Action) -> Steps[Slice | None]:
    gaussian = None
    if action == "exact":
        for _, gaussian in fr.thresholds_steps(model, (bottom, top)):  # noqa: B007
            yield 0.0, None

    def drawn(found: fr.Bifurcations) -> Slice:
        table = thresholds_table(found.thresholds, gaussian)
        return Slice(found.thresholds, table, bifurcation_plots(found, model.classes))

    yield from at_end(fr.bifurcations_steps(model, (bottom, top), action=action), drawn)


def _without_beta(model: fr.Model) -> fr.Model:
    """One model for all that differ only in what the result doesn't depend on."""
    return with_inverse_beta(model if isinstance(model.r, tuple) else model.with_slow_r(), 1.0)


def _without_plane(model: fr.Model, plane: fr.Plane) -> fr.Model:
    return plane.model_at(_without_beta(model), 0.5, 1.0)


def _fitted(plane: fr.Plane, model: fr.Model) -> fr.Plane:
    """The plane, along the last market's bias if its own market or class has been removed."""
    present = plane.along in axes_of(model)
    return plane if present else _along(plane, f"theta_{model.markets}", model)


def _along(plane: fr.Plane, along: str, model: fr.Model) -> fr.Plane:
    """The whole range of another parameter, and enough of 1/β to hold the present point."""
    now = float(np.clip(inverse_beta_of(model), *INVERSE_BETA))
    bottom = plane.bottom if plane.bottom < now else max(0.8 * now, INVERSE_BETA[0])
    top = plane.top if now < plane.top else min(1.2 * now, INVERSE_BETA[1])
    return plane.replace(along=along, left=0, right=1, bottom=bottom, top=top)


def _edges(plane: fr.Plane) -> tuple[object, ...]:
    return plane.along, plane.left, plane.right, plane.bottom, plane.top


def _zoomed(x0: float, x1: float, y0: float, y1: float) -> dict[str, float]:
    """The nearest edges that make sense."""
    ends = []
    for (start, end), (low, high) in (((x0, x1), (0, 1)), ((y0, y1), INVERSE_BETA)):
        start = min(max(start, low), high - _NARROWEST_ZOOM)
        ends += [round(start, 6), round(min(max(end, start + _NARROWEST_ZOOM), high), 6)]
    return dict(zip(_EDGES, ends, strict=True))


def _rounded(plane: fr.Plane, x: float, y: float) -> tuple[float, float]:
    """A click, without the digits that are finer than the pointer."""
    across, up = (
        round(min(max(value, low), high), int(np.ceil(np.log10(500 / (high - low)))))
        for value, low, high in ((x, plane.left, plane.right), (y, plane.bottom, plane.top))
    )
    return across, max(up, INVERSE_BETA[0])


def _remark(model: fr.Model, plane: fr.Plane) -> str:
    if plane.value_of(model) is None:
        return "The present parameters lack this symmetry, so they aren't on the diagram."
    if isinstance(model.beta, tuple):
        return "1/β is that of the class with the largest β; the others keep their proportions."
    return TAGS


def _marked(plot: Plot, model: fr.Model) -> Plot:
    if not np.isfinite(at := inverse_beta_of(model)):
        return plot
    drags = {} if isinstance(model.beta, tuple) else {"Present 1/β": "markets.T"}
    return replace(plot.plus({"Present 1/β": {"x": [at]}}), drags=drags)


def _triangle_at(diagram: fr.PhaseDiagram, x: float, y: float) -> Steps[Card | None]:
    structure, title = diagram.structure_at(x, y), f"At {x:.4g}, 1/β = {y:.4g}"
    card: Card = Note(key="triangle", title="", text=UNRESOLVED, width=4)
    if structure and structure.peaks:
        caption = REGIMES[structure.regime] + ("" if structure.stable else ", unstable")
        card = triangle_plot(structure.peaks, diagram.model.markets, caption)
    yield 1.0, replace(card, title=title, buttons=_BUTTONS) if structure else None


def _present_triangle(steady: SteadyState | None) -> Card:
    card = triangle_card(steady)
    caption = ""
    if steady and steady.converged:
        caption = "Self-consistent." if steady.stable else "Self-consistent, and unstable."
    return replace(card, title="At the present parameters", caption=caption, buttons=_BUTTONS)


def _facts(
    steady: SteadyState | None, thresholds: fr.Thresholds | None, drawing: Drawing | None
) -> dict[str, float | str]:
    facts: dict[str, float | str] = {"regime": steady.regime} if steady else {}
    if thresholds is not None:
        onsets = {"weak_onset": thresholds.weak_onset, "strong_onset": thresholds.strong_onset}
        facts |= {name: "none" if at is None else at for name, at in onsets.items()}
    if drawing:
        regimes = ("unfragmented", "weak", "strong", "unresolved")
        facts |= {f"{regime}_area": drawing.diagram.area(regime) for regime in regimes}
    return facts
