"""The theory's series on the Markets page, each made once for its parameters."""

from dataclasses import replace

import numpy as np

from marketscope import fragmentation as fr
from marketscope.steps import Steps
from marketscope_app.pages.auction.steady_state import SteadyState
from marketscope_app.plots.cards import Plot, Table
from marketscope_app.plots.columns import Series
from marketscope_app.plots.markets import population, trends
from marketscope_app.plots.markets.loyalty import states_table
from marketscope_app.plots.markets.plane import Frame


def flow_overlays(steady: SteadyState, frame: Frame) -> list[dict[str, Series]]:
    """A fast class has no flow to follow."""
    return [
        {} if fast else population.flow_overlay(steady.landscape(c), steady.peaks[c], frame)
        for c, fast in enumerate(steady.model.fast)
    ]


def density_overlays(density: fr.StationaryDensity, frame: Frame) -> list[Series]:
    axes, densities = density.smoothed(2)
    return [population.density_overlay(axes, each, frame) for each in densities]


def with_steady_lines(
    shares: Plot, ratios: Plot, density: fr.StationaryDensity | None, end: int
) -> tuple[Plot, Plot]:
    """With the values that a run should approach, or else with a warning in the legend."""

    def marked(plot: Plot, name: str, unit: float) -> Plot:
        if not (density and density.converged):
            return plot.plus({"Eq. 4": []})
        values = np.tile(unit * getattr(density, name), (2, 1))
        lines = trends.market_curves("Eq. 4", np.array([0.0, end]), values)
        aliases = {} if density.attainable else {"Eq. 4": density.label}
        return replace(plot.plus({"Eq. 4": lines}), aliases=aliases)

    return marked(shares, "shares", 100), marked(ratios, "ratios", 1)


def homogeneous_lines(model: fr.Model, end: int) -> Steps[Series]:
    rounds = end * np.linspace(0, 1, 120) ** 2
    ratios = fr.homogeneous_dynamics(model, rounds).ratios
    yield 1.0, trends.market_curves("Homogeneous dynamics", rounds, ratios)


def search_states(model: fr.Model) -> Steps[Table]:
    table = states_table([])
    for done, states in fr.long_memory_states_steps(model):
        table = table if len(states) == len(table.cells) else states_table(states)
        yield done, table
