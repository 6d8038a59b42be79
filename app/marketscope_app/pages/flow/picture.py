"""All that the Flow page shows of a landscape, but for the traders in it."""

from dataclasses import dataclass, replace

import numpy as np

from marketscope import fragmentation as fr
from marketscope.fragmentation.flow.exits import barrier
from marketscope.steps import Steps
from marketscope_app.pages.auction.steady_state import SteadyState
from marketscope_app.plots.cards import Card, Plot, Table
from marketscope_app.plots.markets.flow import flow_plot, two_market_plots
from marketscope_app.plots.markets.flow_tables import escape_table, fixed_point_table, home_of
from marketscope_app.plots.markets.plane import Frame
from marketscope_app.plots.markets.stays import stay_plot, stay_table
from marketscope_app.sections import FlowSettings

_FAST = "This class is fast, and has no peaks. Shown are those of a slow trader with its tastes."


@dataclass(frozen=True)
class Stay:
    """A peak at which to time stays. Its values are plain, so that viewers can share the job."""

    model: fr.Model
    ratios: tuple[float, ...]
    trader_class: int
    peak: int
    place: str
    gaussian: float  # the least action of an escape; NaN if there is none, or it is unresolved
    exact: float

    def cards(self, found: fr.Arrhenius | None) -> tuple[Card, Card]:
        return stay_plot(self.place, self.gaussian, self.exact, found), stay_table(found)


@dataclass(frozen=True, eq=False)
class Picture:
    land: fr.Landscape
    frame: Frame
    plots: list[Plot]
    tables: tuple[Table, Table]
    stay: Stay


def draw_picture(
    steady: SteadyState, trader_class: int, frame: Frame, shown: FlowSettings
) -> Steps[Picture]:
    gaussian, exact = (
        fr.Landscape(steady.model, steady.ratios, trader_class, action=action)
        for action in ("gaussian", "exact")
    )
    land, other = (exact, gaussian) if steady.action == "exact" else (gaussian, exact)
    fast = steady.model.fast[trader_class]
    peaks = land.peaks if fast else steady.peaks[trader_class]
    if len(frame.axes) == 1:
        plots = two_market_plots(land, other, peaks, frame)
    else:
        plots = [flow_plot(land, other, peaks, frame, shown)]
    if fast:
        plots[0] = replace(plots[0], caption=_FAST)
    tables = fixed_point_table(land, peaks), escape_table(gaussian, exact, land.peaks)
    # Of peaks that are equally deep, the one that is hardest to leave counts as the deeper.
    barriers = [barrier(gaussian, peak) for peak in range(len(peaks))]
    order = np.lexsort((np.negative(barriers).round(9), np.array([p.depth for p in peaks])))
    peak = int(order[0 if shown.peak == "deepest" else -1])
    place = home_of(peaks[peak]).replace("undecided", "the undecided peak")
    where = steady.model, tuple(land.ratios.tolist()), trader_class, peak, place
    stay = Stay(*where, barriers[peak], barrier(exact, peak))
    yield 1.0, Picture(land, frame, plots, tables, stay)


def time_stays(stay: Stay, seed: int) -> Steps[fr.Arrhenius]:
    return fr.arrhenius_steps(stay.model, stay.ratios, stay.trader_class, stay.peak, seed=seed)
