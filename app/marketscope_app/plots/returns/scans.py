"""Means with their intervals, as a scan fills them in."""

import holoviews as hv
import numpy as np

from marketscope import volatility as vo
from marketscope_app.plots.cards import PRESS_COMPUTE, Datasets, Elements
from marketscope_app.plots.columns import Numbers, Series, strokes
from marketscope_app.plots.figure import QUIET


def error_bars(name: str, x: Numbers, y: Numbers, low: Numbers, high: Numbers) -> dict[str, Series]:
    rows = zip(y, low, high, strict=True)
    tips = [f"{name}: {value:.3g} ({below:.3g} to {above:.3g})" for value, below, above in rows]
    return {name: {"x": x, "y": y, "tip": tips}, f"{name}, interval": strokes(x, low, high)}


def error_chart(
    data: Datasets, name: str, color: str, marker: str = "circle", join: bool = False
) -> Elements:
    line = hv.Curve(data[name]).opts(color=color, line_width=1.2, alpha=0.6, **QUIET)
    return [
        *([line] if join else []),
        hv.Curve(data[f"{name}, interval"]).opts(color=color, line_width=1.5, **QUIET),
        hv.Scatter(data[name]).opts(color=color, marker=marker, size=12 if marker == "star" else 7),
    ]


def scan_series(
    name: str, scan: vo.Scan | None, parameter: str, exponent: str, **fixed: float
) -> dict[str, Series]:
    curve = scan.curve(parameter, exponent, fixed) if scan else np.empty((4, 0))
    return error_bars(name, *curve)


def scan_caption(scan: vo.Scan | None, symbols: str) -> str:
    if not scan:
        return PRESS_COMPUTE
    caption = f"{scan.runs} runs of {scan.days:,} days a point."
    gaps = [
        ", ".join(f"{value:g}" for value in each.at.values()) for each in scan.points if each.note
    ]
    return caption + (f" Runs with no exponent at {symbols} = {'; '.join(gaps)}." if gaps else "")
