"""The plots of the first paper's results."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import holoviews as hv
import numpy as np

from marketscope import fragmentation as fr
from marketscope.arrays import Array
from marketscope.fragmentation.model import TERMS
from marketscope_app.plots.cards import Datasets, Elements, Plot
from marketscope_app.plots.columns import grid
from marketscope_app.plots.markets import competition, flow, trends
from marketscope_app.plots.markets.auction_round import round_plot
from marketscope_app.plots.markets.memory_length import memory_length_plot, memory_loyalty_plot
from marketscope_app.plots.markets.plane import Frame, difference, frame_for
from marketscope_app.plots.markets.population import BINS, population_plot
from marketscope_app.plots.markets.stays import stay_plot
from marketscope_app.plots.markets.triangle import triangle_plot
from marketscope_app.plots.palette import CLASSES, HEAT, ramp
from marketscope_app.plots.phases.bifurcation import INVERSE_BETA, bifurcation_plots
from marketscope_app.plots.phases.diagram import phase_plot, phase_series
from marketscope_app.plots.phases.sheet import strong_spots
from marketscope_app.plots.results.plain import lines, named_axis, points
from marketscope_app.sections import FlowSettings

_HEAT = ramp(HEAT)


def _frame(model: fr.Model, noisy: bool) -> Frame:
    return frame_for(model, tuple(range(1, min(model.markets, 3))), noisy)


def _simulation(sim: fr.Simulation) -> list[Plot]:
    frame = _frame(sim.model, noisy=True)
    found = sim.histogram(frame.span, BINS, frame.axes)
    classes = enumerate(zip(found.counts, found.outside, sim.loyalty(), strict=True))
    crowds = [population_plot(sim.model, c, frame, *own, {}, {}) for c, own in classes]
    return crowds + (_history(sim.history) if sim.rounds else [])


def _history(history: fr.History) -> list[Plot]:
    """With the markets' terms if any has changed them, or charges a fee."""
    if not len(history):
        raise ValueError("no round has been played yet; call advance first")
    trend = history.trend()
    (end, terms), moved = (int(trend.rounds[-1]), trend.terms), []
    if not (terms == terms[0]).all() or terms[:, 1:].any():
        moved = [plot for plot in competition.run_plots(history, end, []) if plot.key != "shares"]
    shares = trends.shares_plot(trend.rounds, trend.shares, end, [])
    return [shares, trends.ratios_plot(trend.rounds, trend.ratios, end, []), *moved]


def _over_differences(values: Array, places: Any, axes: Any, unit: str) -> list[Plot]:
    """`values` has each class's at the `places` along one or two attraction differences."""
    x, *y = map(difference, axes)
    if not y:
        curves = {f"Class {c}": (places[0], own) for c, own in enumerate(values, 1)}
        return [lines("density", unit, curves, CLASSES, x=x, y=(unit.lower(), unit))]
    xlim, ylim = ((1.5 * at[0] - 0.5 * at[1], 1.5 * at[-1] - 0.5 * at[-2]) for at in places)

    def chart(data: Datasets) -> Elements:
        return [hv.Image(data[unit]).opts(cmap=_HEAT)]

    both: Any = {"chart": chart, "x": x, "y": y[0], "xlim": xlim, "ylim": ylim}
    return [
        Plot(key=f"class{c}", title=f"Class {c}", data={unit: grid(own.T, xlim, ylim)}, **both)
        for c, own in enumerate(values, 1)
    ]


def _histogram(found: fr.Histogram) -> list[Plot]:
    centres = [(edges[1:] + edges[:-1]) / 2 for edges in found.edges]
    return _over_differences(found.counts, centres, found.axes, "Traders")


def _density(found: fr.StationaryDensity) -> list[Plot]:
    axes, density = found.smoothed()
    return _over_differences(density, axes, range(1, len(axes) + 1), "Density")


def _by_market(key: str, title: str, unit: str, *values: Array) -> list[Plot]:
    """Of arrays (classes, markets): the values, and perhaps the ends of their intervals."""
    classes, markets = values[0].shape
    curves = {
        f"Class {c + 1}": (np.arange(markets) + 0.08 * (c - classes / 2 + 0.5), *own)
        for c, own in enumerate(zip(*values, strict=True))
    }
    x = named_axis("x", ("market", "Market"), [str(m + 1) for m in range(markets)])
    return [points(key, title, curves, CLASSES, y=(key, unit), **x)]


def _landscape(land: fr.Landscape) -> list[Plot]:
    action: Any = "exact" if land.action == "gaussian" else "gaussian"
    other = fr.Landscape(land.model, land.ratios, land.trader_class, action=action)
    frame = _frame(land.model, noisy=False)
    if len(frame.axes) == 1:
        return flow.two_market_plots(land, other, land.peaks, frame)
    return [flow.flow_plot(land, other, land.peaks, frame, FlowSettings())]


def _dynamics(found: fr.HomogeneousDynamics) -> list[Plot]:
    return [trends.ratios_plot(found.rounds, found.ratios, found.rounds[-1] or 1, [])]


def _thresholds(found: fr.Thresholds) -> list[Plot]:
    rising = list(found)[::-1]
    y = named_axis("y", ("change", "As 1/β falls"), [each.name for each in rising])
    curves = {}
    for name, past in ("Threshold", False), ("Past the strong onset", True):
        places = [place for place, each in enumerate(rising) if each.past_onset == past]
        curves[name] = [rising[place].inverse_beta for place in places], places
    return [points("thresholds", "Thresholds", curves, x=INVERSE_BETA, **y)]


def _bifurcations(found: fr.Bifurcations) -> list[Plot]:
    classes = 1 + max((branch.kind.trader_class for branch in found.branches), default=0)
    return bifurcation_plots(found, classes)


def _diagram(diagram: fr.PhaseDiagram) -> list[Plot]:
    solved = {spot: diagram.structure_at(*spot) for spot in strong_spots(diagram)}
    return [phase_plot(diagram.plane, diagram.model.classes).plus(phase_series(diagram, solved))]


def _equilibrium(found: fr.MarketEquilibrium) -> list[Plot]:
    moved = np.flatnonzero(np.ptp(found.terms, axis=0).any(axis=1)).tolist() or [0]
    plots = (competition.responses_plot(found, range(found.model.markets), row) for row in moved)
    return [replace(plot, key=TERMS[row]) for plot, row in zip(plots, moved, strict=True)]


PLOTTERS: dict[type, Callable[[Any], list[Plot]]] = {
    fr.Simulation: _simulation,
    fr.History: _history,
    fr.Histogram: _histogram,
    fr.AuctionRound: lambda it: [round_plot(it)],
    fr.LoyaltyTimes: lambda it: _by_market("stay", "Loyalty", "Mean stay t", it.mean, *it.interval),
    fr.Landscape: _landscape,
    fr.HomogeneousState: lambda it: _by_market("choice", "Choices", "Chance", it.probabilities),
    fr.HomogeneousDynamics: _dynamics,
    fr.Classification: lambda it: [triangle_plot(it.peaks, it.model.markets)],
    fr.LongMemoryState: lambda it: [triangle_plot(it.peaks, it.model.markets)],
    fr.StationaryDensity: _density,
    fr.MemoryScan: lambda it: [memory_length_plot(it), memory_loyalty_plot(it)],
    fr.Thresholds: _thresholds,
    fr.Bifurcations: _bifurcations,
    fr.PhaseDiagram: _diagram,
    fr.Arrhenius: lambda it: [stay_plot("its peak", it.gaussian_action, it.exact_action, it)],
    fr.PayoffCurve: lambda it: [competition.payoff_plot(it, it.market, it.term, it.goal)],
    fr.MarketEquilibrium: _equilibrium,
}
