"""Single traders, dropped into a landscape."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from marketscope.arrays import Floats
from marketscope_app.plots.cards import Axis, Figure
from marketscope_app.plots.layers import Layer, Line, Points, Rule, joined
from marketscope_app.plots.market_trends import horizon
from marketscope_app.plots.palette import market_color
from marketscope_app.plots.plane import Frame, difference


@dataclass(frozen=True, eq=False)
class Track:
    trail: Floats  # (latest rounds, markets − 1)
    past: Floats  # (samples, markets − 1), every `stride` rounds from the start
    stride: int
    rounds: int


def with_traders(figure: Figure, tracks: Sequence[Track], frame: Frame) -> Figure:
    """In a plane each trader draws a trail; with two markets it rides on the figure's curve."""
    trails = [frame.project(track.trail) for track in tracks]
    heads = np.array([trail[-1] for trail in trails]).reshape(-1, len(frame.axes)).T
    if len(frame.axes) == 2:
        trail = Line(
            "Trail",
            *joined(trails),
            color="series4",
            width=1.1,
            alpha=0.75,
            legend=False,
            pin=False,
        )
        return figure.with_layers(trail, _heads(*heads))
    curve = next(layer for layer in figure.layers if isinstance(layer, Line))
    return figure.with_layers(_heads(heads[0], np.interp(heads[0], curve.x, curve.y)))


def _heads(x: Floats, y: Floats) -> Points:
    return Points("Trader", x, y, color="series4", marker="square", size=9, pin=False)


def track_figure(track: Track, frame: Frame) -> Figure:
    rounds = np.arange(len(track.past)) * track.stride
    lines: list[Layer] = [
        Line(
            difference(market),
            rounds,
            track.past[:, market - 1],
            color=market_color(market),
            width=1.4,
            dash="dashed" if along else "solid",
        )
        for along, market in enumerate(frame.axes)
    ]
    return Figure(
        key="trader",
        title="The latest trader over time",
        help="A long level stretch is loyalty to one market, and a jump between levels an escape.",
        width=7,
        x=Axis("Round", (0, horizon(track.rounds))),
        y=Axis("Attraction difference", (-frame.limit, frame.limit)),
        layers=[
            Rule("Zero", [0], vertical=False, dash="solid", color="faint", legend=False),
            *lines,
        ],
    )
