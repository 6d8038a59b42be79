"""Market shares against the length of traders' memory."""

import math
from typing import Any

import holoviews as hv
import numpy as np

from marketscope import fragmentation as fr
from marketscope.arrays import Floats
from marketscope.fragmentation.population.memory_scan import Shares
from marketscope_app.plots.cards import PRESS_COMPUTE, Datasets, Elements, Limits, Plot
from marketscope_app.plots.columns import Numbers, Series, from_rows
from marketscope_app.plots.markets.trends import market_curves, market_numbers
from marketscope_app.plots.palette import MARKETS, PAPER

_RATE = ("forgetting_rate", "Forgetting rate r")
_DIAMOND: dict[str, Any] = {"marker": "diamond", "size": 11}
_ZERO = 4e-4  # where r → 0 stands on the logarithmic axis
_TICKS = {_ZERO: "→ 0", 0.001: "0.001", 0.003: "0.003", 0.01: "0.01", 0.03: "0.03", 0.1: "0.1"}


def memory_length_plot(scan: fr.MemoryScan | None) -> Plot:
    """The share of orders. Without a `scan`, the empty axes."""
    return Plot(
        key="memory-length",
        title="Market shares against forgetting",
        help="Memory lengthens toward the left, and trade gathers in fewer markets. An empty dot "
        "is a run too slow to be sure that it has settled. The lines are for infinitely many "
        "traders, so among nearly equal markets the dots can lie off them.",
        y=("percent_of_orders", "Percent of orders"),
        **_against_r(scan, "orders", (-3, 103), log=False),
    )


def memory_loyalty_plot(scan: fr.MemoryScan | None) -> Plot:
    """The share of loyal traders, on a scale where a vanishing group and a small one differ."""
    return Plot(
        key="memory-loyalty",
        title="Weak and strong fragmentation",
        help="As memory lengthens, toward the left, a weakly fragmented group drops out of the "
        "picture. A strongly fragmented one levels off at its diamond.",
        y=("percent_loyal", "Percent who like it best"),
        yticks={share: f"{share:g}" for share in (0.01, 0.1, 1.0, 10.0, 100.0)},
        **_against_r(scan, "loyalty", (0.005, 160), log=True),
    )


def _against_r(scan: fr.MemoryScan | None, kind: str, ylim: Limits, log: bool) -> dict[str, Any]:
    data = _series(scan, getattr(scan, kind), ylim, log) if scan else {}
    axes = {"x": _RATE, "xlim": (_ZERO / 1.6, 0.25), "logx": True, "xticks": _TICKS}
    axes |= {"ylim": ylim, "logy": log, "caption": "" if scan else PRESS_COMPUTE}
    return {"data": data, "chart": _chart, "pins": ("Eq. 4", "Simulated", "r → 0"), **axes}


def _series(scan: fr.MemoryScan, shares: Shares, ylim: Limits, log: bool) -> dict[str, Series]:
    predicted, simulated, limit = (
        np.where(values > (0.0 if log else -math.inf), 100 * values, np.nan)
        for values in (shares.predicted, shares.simulated, shares.limit[None])
    )

    def dots(name: str, rates: Numbers, values: Floats) -> Series:
        known = np.argwhere(np.isfinite(values))
        rows = [(rates[n], values[n, m], MARKETS[m], f"{name}, market {m + 1}") for n, m in known]
        return from_rows("x y color name", rows)

    settled = scan.settled
    lines = {
        name: market_curves(name, scan.predicted_r, np.where(own[:, None], predicted, np.nan))
        for name, own in (("Eq. 4", scan.stable), ("Eq. 4, unstable", ~scan.stable))
        if np.isfinite(predicted[own]).any()
    }
    zero = "r → 0" if scan.limit_stable or np.isnan(shares.limit).all() else "r → 0, unstable"
    return {
        "Break in the axis": {"x": [_ZERO * 1.6]},
        **lines,
        "Simulated": dots("Simulated", scan.simulated_r[settled], simulated[settled]),
        "Not settled": dots("Not settled", scan.simulated_r[~settled], simulated[~settled]),
        zero: dots(zero, [_ZERO], limit),
        "Numbers": market_numbers(_ZERO / 1.33, 100 * shares.limit, ylim, log, gap=0.08),
    }


def _chart(data: Datasets) -> Elements:
    return [
        hv.VLines(data["Break in the axis"]).opts(line_dash="dotted"),
        hv.Contours(data["Eq. 4"]).opts(color="color", line_width=2),
        hv.Contours(data["Eq. 4, unstable"]).opts(color="color", line_width=2, line_dash="dotted"),
        hv.Scatter(data["Simulated"]).opts(color="color", size=8),
        hv.Scatter(data["Not settled"]).opts(line_color="color", fill_color=PAPER, size=8),
        hv.Scatter(data["r → 0"]).opts(color="color", **_DIAMOND),
        hv.Scatter(data["r → 0, unstable"]).opts(line_color="color", fill_color=PAPER, **_DIAMOND),
        hv.Labels(data["Numbers"]),
    ]
