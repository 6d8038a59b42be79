"""Each market over the course of a run."""

import math
from collections.abc import Callable
from typing import Any

import holoviews as hv
import numpy as np

from marketscope.arrays import Array, Floats
from marketscope_app.plots.cards import Datasets, Elements, Limits, Plot
from marketscope_app.plots.changes import Changes, change_chart, change_marks
from marketscope_app.plots.columns import Series, label, labels
from marketscope_app.plots.figure import BOXED
from marketscope_app.plots.palette import MARKETS

ROUND = ("round", "Round")
_RATIO_SPANS = (1.15, 1.5, 2, 4, 10, 100)


def horizon(rounds: int) -> int:
    """The end of the time axis. It doubles now and then, and otherwise holds still."""
    return int(500 * 2 ** math.ceil(math.log2(max(rounds / 500, 1))))


def market_curves(name: str, x: Array, values: Floats) -> Series:
    """A theory's curves, from `values` (points, markets)."""
    return [
        {"x": x, "y": series, "color": MARKETS[m], "name": f"{name}, market {m + 1}"}
        for m, series in enumerate(values.T)
    ]


def recorded(rounds: Array, values: Floats, unit: float) -> Callable[[], dict[str, Series]]:
    """Every recorded round, for a CSV. A run that goes on writes only to the last of its rows."""
    earlier, last = values[:-1], values[-1:].copy()
    return lambda: {
        f"Market {m}": (rounds, unit * y) for m, y in enumerate(np.vstack([earlier, last]).T, 1)
    }


def shares_plot(rounds: Floats, shares: Floats, end: int, marks: Changes) -> Plot:
    return Plot(
        key="shares",
        title="Market shares",
        help="The percentage of all orders that each market receives. An upright line marks a "
        "change of parameters.",
        y=("percent_of_orders", "Percent of orders"),
        **over_time(rounds, 100 * shares, end, marks, (0, 100), log=False),
    )


def ratios_plot(rounds: Floats, ratios: Floats, end: int, marks: Changes) -> Plot:
    known = ratios[ratios > 0]
    furthest = max(known.max(initial=1), 1 / known.min(initial=1))
    top = next((span for span in _RATIO_SPANS if span > furthest), 1.2 * furthest)
    ticks = [1 / top, top**-0.5, 1.0, top**0.5, top]
    if top < 2:
        ticks = [0.9, 1.0, 1.1] if top < 1.2 else [0.7, 0.8, 1.0, 1.2, 1.4]
    return Plot(
        key="ratios",
        title="Buyers per seller",
        help="The ratio f at each market. Above 1 buyers crowd each other out, below 1 sellers do. "
        "A gap means that a market had no buyers or no sellers.",
        y=("buyers_per_seller", "f"),
        yticks={tick: f"{tick:.3g}" for tick in ticks},
        **over_time(rounds, np.where(ratios > 0, ratios, np.nan), end, marks, (1 / top, top), True),
    )


def over_time(
    rounds: Floats, values: Floats, end: int, marks: Changes, ylim: Limits, log: bool
) -> dict[str, Any]:
    """A line for each market, with its number at its tip, so that colour isn't the only clue."""
    data: dict[str, Series] = {f"Market {m}": (rounds, y) for m, y in enumerate(values.T, 1)}
    data["Numbers"] = labels()
    if len(rounds):
        at = min(rounds[-1] + 0.02 * end, 0.985 * end)
        data["Numbers"] = market_numbers(at, values[-1], ylim, log, gap=0.11)
    data |= change_marks(marks, (0, end), ylim[1])
    axes = {"x": ROUND, "xlim": (0, end), "ylim": ylim, "logy": log}
    return {"data": data, "chart": trend_chart, "pins": ("Market",), "stretch": 0.86, **axes}


def trend_chart(data: Datasets) -> Elements:
    theory = {"color": "color", "line_width": 1.4}
    return [
        hv.Polygons(data["Cycle"]),
        *(hv.Curve(data[f"Market {m}"]).opts(color=color) for m, color in enumerate(MARKETS, 1)),
        hv.Contours(data["Eq. 4"]).opts(line_dash="dashed", **theory),
        hv.Contours(data["Equilibrium"]).opts(line_dash="dashed", **theory),
        hv.Contours(data["Trade fee c"]).opts(line_dash="dotted", color="color", line_width=2),
        hv.Contours(data["Homogeneous dynamics"]).opts(line_dash="dashdot", **theory),
        *change_chart(data),
        hv.Labels(data["Numbers"]).opts(**BOXED),
    ]


def market_numbers(x: float, heights: Floats, ylim: Limits, log: bool, gap: float) -> Series:
    """Each market's number at its height, moved up to leave `gap` of the axis between them."""
    scale, unscale = (np.log, np.exp) if log else (np.asarray, np.asarray)
    low, high = scale(ylim)
    places, place, rows = (scale(np.clip(heights, *ylim)) - low) / (high - low), -gap / 2, []
    for market in np.argsort(places)[: np.isfinite(places).sum()].tolist():
        place = max(places[market], place + gap)
        y = float(unscale(low + min(place, 1 - gap / 2) * (high - low)))
        rows.append(label(str(market + 1), x, y, MARKETS[market]))
    return labels(*rows)
