"""The theory's series on the Markets page, each made once for its parameters."""

import numpy as np

from marketscope import fragmentation as fr
from marketscope.steps import Steps
from marketscope_app.compute.jobs import at_end
from marketscope_app.pages.auction.outlook import Outlook
from marketscope_app.plots.cards import Table
from marketscope_app.plots.columns import Series
from marketscope_app.plots.markets import population, trends
from marketscope_app.plots.markets.loyalty import states_table
from marketscope_app.plots.markets.plane import Frame


def flow_overlays(outlook: Outlook, frame: Frame) -> list[dict[str, Series]]:
    return [
        population.flow_overlay(outlook.landscape(trader_class), peaks, frame)
        for trader_class, peaks in enumerate(outlook.peaks)
    ]


def solve_density(model: fr.Model, traders: int) -> Steps[fr.StationaryDensity | None]:
    return at_end(fr.stationary_density_steps(model, traders=traders), lambda density: density)


def density_overlays(density: fr.StationaryDensity, frame: Frame) -> list[Series]:
    axes, densities = density.smoothed(2)
    return [population.density_overlay(axes, each, frame) for each in densities]


def steady_lines(density: fr.StationaryDensity, end: int) -> tuple[Series, Series]:
    """The shares and the ratios that a run should approach."""
    rounds = np.array([0.0, end])
    return (
        trends.market_curves("Eq. 4", rounds, np.tile(100 * density.shares, (2, 1))),
        trends.market_curves("Eq. 4", rounds, np.tile(density.ratios, (2, 1))),
    )


def homogeneous_lines(model: fr.Model, end: int) -> Steps[Series]:
    rounds = end * np.linspace(0, 1, 120) ** 2
    ratios = fr.homogeneous_dynamics(model, rounds).ratios
    yield 1.0, trends.market_curves("Homogeneous dynamics", rounds, ratios)


def search_states(model: fr.Model) -> Steps[Table]:
    table = states_table([])
    for done, states in fr.long_memory_states_steps(model):
        table = table if len(states) == len(table.cells) else states_table(states)
        yield done, table
