"""Means with their intervals, as a scan fills them in."""

import numpy as np

from marketscope import volatility as vo
from marketscope_app.plots.layers import Layer, Line, Marker, Numbers, Points


def error_bars(
    name: str,
    x: Numbers,
    y: Numbers,
    low: Numbers,
    high: Numbers,
    color: str,
    marker: Marker = "circle",
) -> list[Layer]:
    gaps = np.full(len(x), np.nan)
    bars = np.column_stack([x, x, gaps]).ravel(), np.column_stack([low, high, gaps]).ravel()
    tips = [
        f"{name}: {value:.3g} ({below:.3g} to {above:.3g})"
        for value, below, above in zip(y, low, high, strict=True)
    ]
    return [
        Points(
            name, x, y, color=color, marker=marker, size=12 if marker == "star" else 7, tips=tips
        ),
        Line(f"{name}, interval", *bars, color=color, width=1.5, legend=False, pin=False),
    ]


def scan_layers(
    name: str,
    scan: vo.Scan | None,
    parameter: str,
    exponent: str,
    color: str,
    marker: Marker = "circle",
    **fixed: float,
) -> list[Layer]:
    x, y, low, high = scan.curve(parameter, exponent, **fixed) if scan else np.empty((4, 0))
    trend = Line(f"{name}, joined", x, y, color=color, width=1.2, alpha=0.6, legend=False)
    return [*error_bars(name, x, y, low, high, color, marker), trend]


def scan_caption(scan: vo.Scan | None, symbols: str) -> str:
    if not scan:
        return "Press Compute to run the scan."
    caption = f"{scan.runs} runs of {scan.days:,} days a point."
    gaps = [
        ", ".join(f"{value:g}" for value in each.at.values()) for each in scan.points if each.note
    ]
    return caption + f" Runs with no exponent at {symbols} = {'; '.join(gaps)}." * bool(gaps)
