"""Single traders, dropped into a landscape."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import holoviews as hv
import numpy as np

from marketscope.arrays import Floats, Ints
from marketscope_app.plots.cards import Datasets, Elements, Plot
from marketscope_app.plots.columns import Series, joined
from marketscope_app.plots.figure import QUIET
from marketscope_app.plots.markets.plane import Frame, difference
from marketscope_app.plots.markets.trends import ROUND, horizon
from marketscope_app.plots.palette import FAINT, MARKETS, SERIES


@dataclass(frozen=True, eq=False)
class Track:
    trail: Floats  # (latest rounds, markets − 1)
    past: Floats  # (samples, markets − 1), every `stride` rounds from the start
    stride: int
    rounds: int


def with_traders(plot: Plot, tracks: Sequence[Track], frame: Frame) -> Plot:
    """In a plane each trader draws a trail; with two markets it rides on the plot's curve."""
    trails = [frame.project(track.trail) for track in tracks]
    x, *y = np.array([trail[-1] for trail in trails]).T
    if y:
        return plot.plus({"Trail": joined(trails), "Trader": (x, y[0])})
    curve = plot["Drift" if "Drift" in plot.data else "Potential"]
    return plot.plus({"Trader": (x, np.interp(x, curve["x"], curve["y"]))})


def trader_chart(data: Datasets) -> Elements:
    return [
        hv.Curve(data["Trail"]).opts(color=SERIES[3], line_width=1.1, alpha=0.75, **QUIET),
        hv.Scatter(data["Trader"]).opts(color=SERIES[3], marker="square", size=9),
    ]


def track_plot(track: Track, frame: Frame, replay: Callable[[], tuple[Ints, Floats]]) -> Plot:
    def whole() -> dict[str, Series]:
        rounds, path = replay()
        return {difference(m)[1]: (rounds, values) for m, values in enumerate(path.T, 1)}

    rounds = np.arange(len(track.past)) * track.stride
    lines = {difference(market)[1]: (rounds, track.past[:, market - 1]) for market in frame.axes}
    return Plot(
        key="trader",
        title="The latest trader over time",
        help="A long level stretch is loyalty to one market, and a jump between levels an escape.",
        width=7,
        data={"Zero": {"y": [0]}, **lines},
        whole=whole,
        chart=partial(_track_chart, frame.axes),
        x=ROUND,
        y=("attraction_difference", "Attraction difference"),
        xlim=(0, horizon(track.rounds)),
        ylim=frame.span,
        pins=tuple(lines),
    )


def _track_chart(markets: tuple[int, ...], data: Datasets) -> Elements:
    lines = (
        hv.Curve(data[difference(m)[1]]).opts(color=MARKETS[m], line_width=1.4, line_dash=dash)
        for m, dash in zip(markets, ("solid", "dashed"), strict=False)
    )
    return [hv.HLines(data["Zero"]).opts(color=FAINT, line_dash="solid"), *lines]
