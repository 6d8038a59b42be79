"""The population of one class over its attraction differences."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from marketscope import fragmentation as fr
from marketscope.arrays import Array, Floats
from marketscope_app.plots.cards import Axis, Figure
from marketscope_app.plots.layers import Area, Image, Layer, Line, contours
from marketscope_app.plots.palette import HEAT
from marketscope_app.plots.plane import Frame, fixed_points, streamlines, zone_labels, zones

BINS = 80
_CONTOUR_MASSES = (0.6, 0.98)


def population_figure(
    model: fr.Model,
    trader_class: int,
    frame: Frame,
    counts: Array,
    outside: int,
    loyalty: Floats,
    theory: Sequence[Layer],
) -> Figure:
    """`counts` is the class's histogram over `frame`, and `loyalty` its share at each market."""
    total = counts.sum() + outside
    percent, span = counts * np.float32(100 / total), (-frame.limit, frame.limit)
    # For two markets: about the height of a single peak, which narrows as memory grows.
    tallest = float(np.clip(np.ceil(1.5 / np.sqrt(np.min(model.r))), 10, 100))
    if counts.ndim == 2:
        y = frame.axis(1)
        crowd: Layer = Image(
            "% of class", percent.T, span, span, colors=HEAT, limits=(0, 4), power=0.36
        )
        reading = "The deeper the colour, the more traders hold these attractions."
    else:
        y = Axis("Percent of class", (0, tallest))
        edges = np.repeat(np.linspace(*span, BINS + 1), 2)
        heights = np.r_[0, np.repeat(percent, 2), 0]
        crowd = Area("Traders", edges, heights, color="heat2", alpha=0.8)
        reading = "The taller a bar, the more traders hold this difference of attractions."
    p_buy = model.p_buy[trader_class]
    role = "mostly buyers" if p_buy > 0.5 else "mostly sellers" if p_buy < 0.5 else "either side"
    return Figure(
        key=f"class{trader_class + 1}",
        title=f"Class {trader_class + 1}: {role}" if model.classes > 1 else "All traders",
        help=f"{reading} Each tinted zone prefers one market, and gives the share of the class "
        "that likes it best. The marks are the theory's: peaks stay at stable points, and fade "
        "from metastable ones as memory grows.",
        caption=f"{outside / total:.0%} lie outside the picture." if outside > total / 100 else "",
        width=4,
        stretch=1.14,
        x=frame.axis(0),
        y=y,
        layers=[
            crowd,
            *zones(frame, tallest),
            *theory,
            *zone_labels(frame, loyalty, tallest),
        ],
    )


def flow_overlay(land: fr.Landscape, peaks: Sequence[fr.Peak], frame: Frame) -> list[Layer]:
    """Streamlines and fixed points; among many markets, only the stable points."""
    points = [
        each for each in land.fixed_points if len(land.ratios) <= 3 or not each.unstable_directions
    ]
    places = frame.project(np.array([point.position for point in points]))
    if len(frame.axes) == 1:
        return fixed_points(points, peaks, np.column_stack([places, 0 * places + 0.5]), 9)
    plane = fr.FlowPlane(land, frame.axes, frame.limit)
    return [*streamlines(plane, 11, "faint"), *fixed_points(points, peaks, places, 7)]


def density_overlay(axes: Sequence[Floats], density: Floats, frame: Frame, name: str) -> Layer:
    """A predicted density: as a curve, or as the contours that hold 60% and 98% of the class."""
    style: dict[str, Any] = {"color": "good", "width": 1.5, "pin": False}
    if density.ndim == 1:
        return Line(name, axes[0], density * 100 * 2 * frame.limit / BINS, **style)
    falling = np.sort(density, axis=None)[::-1]
    levels = falling[np.searchsorted(np.cumsum(falling) / falling.sum(), _CONTOUR_MASSES)]
    x, y = (axes[market - 1] for market in frame.axes)
    return contours(name, x, y, density.T if frame.axes == (1, 2) else density, levels, **style)
