"""The population of one class over its attraction differences."""

from collections.abc import Mapping, Sequence

import holoviews as hv
import numpy as np

from marketscope import fragmentation as fr
from marketscope.arrays import Array, Floats
from marketscope_app.plots.cards import Datasets, Elements, Plot
from marketscope_app.plots.columns import EMPTY, Series, bars, contours, grid
from marketscope_app.plots.figure import QUIET
from marketscope_app.plots.markets import plane
from marketscope_app.plots.markets.plane import FIXED_POINTS, Frame, difference
from marketscope_app.plots.palette import FAINT, GOOD, HEAT, ramp

BINS = 80
_CONTOUR_MASSES = (0.6, 0.98)
_PERCENTS = (0.002, 4)  # in a bin, at the ends of the ramp
_HEAT = [HEAT[0], *ramp(HEAT, (np.geomspace(*_PERCENTS, 48)[1:] / _PERCENTS[1]) ** 0.36)]


def class_title(model: fr.Model, trader_class: int) -> str:
    p_buy = model.p_buy[trader_class]
    role = "mostly buyers" if p_buy > 0.5 else "mostly sellers" if p_buy < 0.5 else "either side"
    return f"Class {trader_class + 1}: {role}" if model.classes > 1 else "All traders"


def population_plot(
    model: fr.Model,
    trader_class: int,
    frame: Frame,
    counts: Array,
    outside: int,
    loyalty: Floats,
    theory: Mapping[str, Series],
    aliases: Mapping[str, str],
) -> Plot:
    """`counts` is the class's histogram over `frame`, and `loyalty` its share at each market."""
    total = counts.sum() + outside
    percent = counts * np.float32(100 / total)
    # For two markets: about the height of a single peak, which narrows as memory grows.
    tallest = float(np.clip(np.ceil(1.5 * frame.limit / np.sqrt(np.min(model.r))), 10, 100))
    if counts.ndim == 2:
        y, ylim = difference(frame.axes[1]), frame.span
        crowd: dict[str, Series] = {"% of class": grid(percent.T, frame.span, frame.span)}
        reading = "The deeper the colour, the more traders hold these attractions."
    else:
        y, ylim = ("percent_of_class", "Percent of class"), (0, tallest)
        crowd = {"Traders": bars(np.linspace(*frame.span, BINS + 1), percent)}
        reading = "The taller a bar, the more traders hold this difference of attractions."
    names = plane.zone_labels(frame, loyalty, tallest)
    return Plot(
        key=f"class{trader_class + 1}",
        title=class_title(model, trader_class),
        help=f"{reading} Each tinted zone prefers one market, and gives the share of the class "
        "that likes it best. The marks are the theory's: peaks stay at stable points, and fade "
        "from metastable ones as memory grows.",
        caption=f"{outside / total:.0%} lie outside the picture." if outside > total / 100 else "",
        width=4,
        stretch=1.14,
        data={**crowd, "Zones": plane.zones(frame, tallest), "Zone names": names, **theory},
        chart=_chart,
        x=difference(frame.axes[0]),
        y=y,
        xlim=frame.span,
        ylim=ylim,
        aliases=aliases,
        pins=("% of class", *FIXED_POINTS),
    )


def _chart(data: Datasets) -> Elements:
    return plane.zone_chart(
        data,
        hv.Image(data["% of class"]).opts(cmap=_HEAT, clim=_PERCENTS, cnorm="log"),
        hv.Polygons(data["Traders"]).opts(color=HEAT[2], fill_alpha=0.8),
        hv.Curve(data["Drift"]).opts(color=FAINT, line_width=1, alpha=0.8, **QUIET),
        hv.Curve(data["Eq. 4"]).opts(color=GOOD, line_width=1.5),
    )


def awaited_theory(frame: Frame, flow: bool, density: bool) -> dict[str, Series]:
    """Empty series for what the theory will add, so that the chart needn't be drawn again."""
    drift = {"Drift": EMPTY, **plane.no_fixed_points(frame)} if flow else {}
    return drift | ({"Eq. 4": EMPTY} if density else {})


def flow_overlay(land: fr.Landscape, peaks: Sequence[fr.Peak], frame: Frame) -> dict[str, Series]:
    """Streamlines and fixed points; among many markets, only the stable points."""
    points = [
        each for each in land.fixed_points if len(land.ratios) <= 3 or not each.unstable_directions
    ]
    places = frame.project(np.array([point.position for point in points]))
    if len(frame.axes) == 1:
        return plane.fixed_points(points, peaks, np.column_stack([places, 0 * places + 0.5]), 9)
    drift = plane.streamlines(fr.FlowPlane(land, frame.axes, frame.limit), 11)
    others = {"Other markets": plane.outsiders(peaks, frame)} if len(land.ratios) > 3 else {}
    return {"Drift": drift, **plane.fixed_points(points, peaks, places, 7), **others}


def density_overlay(axes: Sequence[Floats], density: Floats, frame: Frame) -> Series:
    """A predicted density: as a curve, or as the contours that hold 60% and 98% of the class."""
    if density.ndim == 1:
        return axes[0], density * 100 * 2 * frame.limit / BINS
    falling = np.sort(density, axis=None)[::-1]
    levels = falling[np.searchsorted(np.cumsum(falling) / falling.sum(), _CONTOUR_MASSES)]
    x, y = (axes[market - 1] for market in frame.axes)
    return contours(x, y, density.T if frame.axes == (1, 2) else density, levels)
