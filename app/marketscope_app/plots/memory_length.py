"""Market shares against the length of traders' memory."""

import math
from typing import Any

import numpy as np

from marketscope import fragmentation as fr
from marketscope.fragmentation.population.memory_scan import Shares
from marketscope_app.plots.cards import Axis, Figure
from marketscope_app.plots.layers import Layer, Line, Points, Rule, Text
from marketscope_app.plots.palette import market_color

_ZERO = 4e-4  # where r → 0 stands on the logarithmic axis
_TICKS = {_ZERO: "→ 0", 0.001: "0.001", 0.003: "0.003", 0.01: "0.01", 0.03: "0.03", 0.1: "0.1"}
_FORGETTING = Axis("Forgetting rate r", (_ZERO / 1.6, 0.25), log=True, ticks=_TICKS)
_LABEL_GAP = 0.08  # of the plot's height


def memory_length_figure(scan: fr.MemoryScan | None) -> Figure:
    """The share of orders. Without a `scan`, the empty axes."""
    percent = Axis("Percent of orders", (-3, 103))
    return Figure(
        key="memory-length",
        title="Market shares against forgetting",
        help="Memory lengthens toward the left, and trade gathers in fewer markets. An empty dot "
        "is a run too slow to be sure that it has settled. The lines are for infinitely many "
        "traders, so among nearly equal markets the dots can lie off them.",
        x=_FORGETTING,
        y=percent,
        layers=_layers(scan, scan.orders, percent) if scan else [],
    )


def memory_loyalty_figure(scan: fr.MemoryScan | None) -> Figure:
    """The share of loyal traders, on a scale where a vanishing group and a small one differ."""
    ticks = {share: f"{share:g}" for share in (0.01, 0.1, 1.0, 10.0, 100.0)}
    percent = Axis("Percent who like it best", (0.005, 160), log=True, ticks=ticks)
    return Figure(
        key="memory-loyalty",
        title="Weak and strong fragmentation",
        help="As memory lengthens, toward the left, a weakly fragmented group drops out of the "
        "picture. A strongly fragmented one levels off at its diamond.",
        x=_FORGETTING,
        y=percent,
        layers=_layers(scan, scan.loyalty, percent) if scan else [],
    )


def _layers(scan: fr.MemoryScan, shares: Shares, axis: Axis) -> list[Layer]:
    layers: list[Layer] = [Rule("Break in the axis", [_ZERO * 1.6], dash="dotted", legend=False)]
    lowest = 0.0 if axis.log else -math.inf
    predicted, simulated, limit = (
        np.where(values > lowest, 100 * values, np.nan).T
        for values in (shares.predicted, shares.simulated, shares.limit[None])
    )
    for market in range(len(limit)):
        name, color = f"market {market + 1}", market_color(market)
        style: dict[str, Any] = {"color": color, "legend": False}
        layers.append(Line(f"Eq. 4, {name}", scan.predicted_r, predicted[market], **style))
        layers.append(
            Points(f"r → 0, {name}", [_ZERO], limit[market], marker="diamond", size=11, **style)
        )
        for words, settled in ("Simulated", True), ("Not settled", False):
            shown = (scan.settled == settled) & np.isfinite(simulated[market])
            x, y = scan.simulated_r[shown], simulated[market, shown]
            layers.append(Points(f"{words}, {name}", x, y, size=8, filled=settled, **style))
    return [
        *layers,
        *_numbers(shares, axis),
        Points("Simulated", [], [], color="muted", pin=False),
        Points("Not settled", [], [], color="muted", filled=False, pin=False),
        Line("Eq. 4", [], [], color="muted", pin=False),
        Points("r → 0", [], [], color="muted", marker="diamond", pin=False),
    ]


def _numbers(shares: Shares, axis: Axis) -> list[Layer]:
    """Each market's number beside its limit, or at the foot, moved apart where they overlap."""
    assert axis.limits
    scale, unscale = (np.log, np.exp) if axis.log else (np.asarray, np.asarray)
    low, high = scale(axis.limits)
    places = (scale(np.clip(100 * shares.limit, *axis.limits)) - low) / (high - low)
    layers: list[Layer] = []
    place = -_LABEL_GAP / 2
    for market in np.argsort(places)[: np.isfinite(places).sum()].tolist():
        place = max(min(places[market], 1 - _LABEL_GAP / 2), place + _LABEL_GAP)
        at = [_ZERO / 1.33], [float(unscale(low + place * (high - low)))]
        layers.append(Text(str(market + 1), *at, color=market_color(market), bold=True))
    return layers
