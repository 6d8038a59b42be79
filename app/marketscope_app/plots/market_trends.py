"""Each market over the course of a run."""

import math
from collections.abc import Sequence

import numpy as np

from marketscope.arrays import Floats
from marketscope_app.plots.cards import Axis, Figure
from marketscope_app.plots.changes import Changes, change_marks
from marketscope_app.plots.layers import Dash, Layer, Line, Text
from marketscope_app.plots.palette import market_color

_RATIO_SPANS = (1.15, 1.5, 2, 4, 10, 100)


def horizon(rounds: int) -> int:
    """The end of the time axis. It doubles now and then, and otherwise holds still."""
    return int(500 * 2 ** math.ceil(math.log2(max(rounds / 500, 1))))


def predicted(name: str, rounds: Floats, values: Floats, dash: Dash = "dashed") -> list[Layer]:
    """A theory's curves (times, markets), with one entry in the legend."""
    return [
        *(
            Line(
                f"{name}, market {m + 1}",
                rounds,
                series,
                color=market_color(m),
                dash=dash,
                width=1.4,
                legend=False,
                pin=False,
            )
            for m, series in enumerate(values.T)
        ),
        Line(name, [], [], color="muted", dash=dash, pin=False),
    ]


def shares_figure(
    rounds: Floats, shares: Floats, end: int, marks: Changes, theory: Sequence[Layer]
) -> Figure:
    return Figure(
        key="shares",
        title="Market shares",
        help="The percentage of all orders that each market receives. An upright line marks a "
        "change of parameters.",
        stretch=0.86,
        x=Axis("Round", (0, end)),
        y=Axis("Percent of orders", (0, 100)),
        layers=[
            *_series(rounds, 100 * shares, end, (0, 100)),
            *theory,
            *change_marks(marks, end, 100),
        ],
    )


def ratios_figure(
    rounds: Floats, ratios: Floats, end: int, marks: Changes, theory: Sequence[Layer]
) -> Figure:
    known = ratios[ratios > 0]
    furthest = max(known.max(initial=1), 1 / known.min(initial=1))
    top = next((span for span in _RATIO_SPANS if span > furthest), 1.2 * furthest)
    ticks = {tick: f"{tick:.3g}" for tick in (1 / top, top**-0.5, 1.0, top**0.5, top)}
    if top < 2:
        ticks = {
            tick: f"{tick:g}"
            for tick in ((0.9, 1.0, 1.1) if top < 1.2 else (0.7, 0.8, 1.0, 1.2, 1.4))
        }
    series = _series(rounds, np.where(ratios > 0, ratios, np.nan), end, (1 / top, top), log=True)
    return Figure(
        key="ratios",
        title="Buyers per seller",
        help="The ratio f at each market. Above 1 buyers crowd each other out, below 1 sellers do. "
        "A gap means that a market had no buyers or no sellers.",
        stretch=0.86,
        x=Axis("Round", (0, end)),
        y=Axis("f", (1 / top, top), log=True, ticks=ticks),
        layers=[*series, *theory, *change_marks(marks, end, top)],
    )


def _series(
    rounds: Floats, values: Floats, end: int, limits: tuple[float, float], log: bool = False
) -> list[Layer]:
    """A line for each market, with its number at its tip, so that colour isn't the only clue."""
    layers: list[Layer] = [
        Line(f"Market {m + 1}", rounds, series, color=market_color(m))
        for m, series in enumerate(values.T)
    ]
    if not len(rounds):
        return layers
    scale, unscale = (np.log, np.exp) if log else (np.asarray, np.asarray)
    (low, high), tips = scale(limits), scale(values[-1])
    gap, floor = 0.11 * (high - low), low
    for market in np.argsort(tips)[: np.isfinite(tips).sum()].tolist():
        floor = max(tips[market], floor + gap / 2)
        at = (
            [min(rounds[-1] + 0.02 * end, 0.985 * end)],
            [float(unscale(min(floor, high - gap / 2)))],
        )
        layers.append(Text(str(market + 1), *at, color=market_color(market), bold=True, boxed=True))
        floor += gap / 2
    return layers
