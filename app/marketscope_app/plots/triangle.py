"""The first paper's notation for peak structure: a triangle, or a polygon for other markets."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from marketscope.arrays import Floats
from marketscope_app.plots.cards import Axis, Figure
from marketscope_app.plots.layers import Area, Inset, Layer, Line, Marks, Points, Text
from marketscope_app.plots.palette import class_color, market_color


class Peak(Protocol):
    @property
    def market(self) -> int | None: ...
    @property
    def large(self) -> bool: ...


Peaks = Sequence[Sequence[Peak]]  # for each class


def corners(markets: int) -> Floats:
    """Shape (markets, 2), clockwise from the lower left; two markets are the ends of a bar."""
    angles = -np.pi / 2 - np.pi / markets - 2 * np.pi * np.arange(markets) / markets
    points = np.column_stack([np.cos(angles), np.sin(angles)])
    return points - [0, (points[:, 1].max() + points[:, 1].min()) / 2]


def triangle(
    peaks: Peaks, markets: int, x: float, y: float, size: float = 0.12, labelled: bool = False
) -> Inset:
    """The glyph centred on (x, y). Markers of a corner sit side by side, class after class."""
    outline = corners(markets) * (0.72 if labelled else 0.9)
    closed = np.vstack([outline, outline[:1]]).T
    layers: list[Marks] = [
        Area("", *closed, color="paper", alpha=0.9),
        Line("", *closed, color="faint" if labelled else "muted", width=2 if labelled else 1),
    ]
    marker_size, spacing = (19, 0.2) if labelled else (max(7.0, 62 * size), 0.46)
    for market in [*range(markets), None]:
        here = [(c, peak) for c, own in enumerate(peaks) for peak in own if peak.market == market]
        centre = outline.mean(axis=0) if market is None else outline[market]
        squeeze = min(1.0, 10 / max(len(here) * markets, 1)) ** 0.5
        for place, (trader_class, peak) in enumerate(here):
            where = "no market" if market is None else f"market {market + 1}"
            name = f"Class {trader_class + 1}: {'large' if peak.large else 'small'} peak at {where}"
            layers.append(
                Points(
                    name,
                    [centre[0] + (place - (len(here) - 1) / 2) * spacing * squeeze],
                    [centre[1]],
                    color=class_color(trader_class),
                    marker="star" if market is None else "circle",
                    size=marker_size * squeeze * (1.25 if market is None else 1),
                    filled=peak.large,
                    tips=[name],
                )
            )
    if labelled:
        layers += [_corner_label(market, outline) for market in range(markets)]
    return Inset("Peaks", x, y, layers, size=size, pin=labelled)


def _corner_label(market: int, outline: Floats) -> Text:
    x, y = outline[market]
    few = len(outline) <= 4
    at = (x, y + (0.24 if y > 0.01 else -0.24)) if few else (1.36 * x, 1.32 * y)
    words = f"Market {market + 1}" if few else str(market + 1)
    return Text(words, [at[0]], [at[1]], color=market_color(market), bold=True)


def triangle_key(classes: int) -> list[Layer]:
    """Layers that draw nothing, and explain the glyph in the legend."""
    return [
        *(Points(f"Class {c + 1}", [], [], color=class_color(c)) for c in range(classes)),
        Points("Large peak", [], [], color="muted"),
        Points("Small peak", [], [], color="muted", filled=False),
        Points("Indifferent", [], [], color="muted", marker="star"),
    ]


def triangle_figure(peaks: Peaks, markets: int, caption: str = "", width: int = 4) -> Figure:
    blank = Axis(limits=(-1, 1), visible=False)
    return Figure(
        key="triangle",
        title="Who is loyal where",
        help="Each corner is a market and each marker a group of traders; a star is a group with "
        "no favourite. Filled groups stay as memory grows long, and empty ones fade away. At a "
        "corner the classes stand in order from left to right.",
        caption=caption,
        width=width,
        x=blank,
        y=blank,
        layers=[triangle(peaks, markets, 0, 0, size=1.0, labelled=True), *triangle_key(len(peaks))],
    )
