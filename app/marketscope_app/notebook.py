"""The dashboard's figures as HoloViews objects, to show, combine and restyle in a notebook."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import holoviews as hv
import holoviews.plotting.bokeh
import numpy as np
from bokeh.palettes import interp_palette

from marketscope_app.pages import show
from marketscope_app.plots.cards import Figure
from marketscope_app.plots.layers import Area, Arrows, Image, Inset, Layer, Line, Points, Rule, Text
from marketscope_app.plots.palette import shade
from marketscope_app.scenario import Scenario

_WIDTH, _HEIGHT = 480, 360


def plots(scenario: Scenario | Mapping[str, Any], steps: int | None = None) -> dict[str, Any]:
    """Every figure of a page, by its key, for a scenario or for changes to the default one."""
    scenario = scenario if isinstance(scenario, Scenario) else Scenario().edit(scenario)
    cards = show(scenario, steps).cards
    return {card.key: plot(card) for card in cards if isinstance(card, Figure) and card.layers}


def plot(figure: Figure) -> Any:
    """A `holoviews.Overlay` with options for the Bokeh backend."""
    layers = [inner for layer in figure.layers for inner in _unpacked(layer, figure)]
    layers.sort(key=lambda layer: _ORDER.index(type(layer)))
    options = {
        "title": figure.title,
        "frame_width": _WIDTH,
        "frame_height": _HEIGHT,
        "legend_position": "right",
    }
    for name, axis, limits in (
        ("x", figure.x, figure.limits("x")),
        ("y", figure.y, figure.limits("y")),
    ):
        options |= {f"{name}label": axis.label, f"{name}lim": limits, f"log{name}": axis.log}
        options |= {f"{name}ticks": list(axis.ticks.items())} if axis.ticks else {}
        options |= {} if axis.visible else {f"{name}axis": None}
    elements = [_element(layer) for layer in layers]
    return hv.Overlay(elements).opts(backend="bokeh", **options)


_ORDER: list[type[Layer]] = [Image, Area, Line, Rule, Arrows, Points, Text]


def _unpacked(layer: Layer, figure: Figure) -> Iterator[Layer]:
    if not isinstance(layer, Inset):
        yield layer
        return
    radius = layer.size * _HEIGHT / 2
    across, up = np.ptp(figure.limits("x")) / _WIDTH, np.ptp(figure.limits("y")) / _HEIGHT
    for inner in layer.layers:
        x, y = np.multiply(inner.x, radius * across), np.multiply(inner.y, radius * up)
        yield replace(inner, x=layer.x + x, y=layer.y + y, legend=False)


def _element(layer: Any) -> Any:
    color = shade(layer.color)
    if isinstance(layer, Line | Points) and not len(layer.x):
        layer = replace(layer, x=[np.nan], y=[np.nan])  # or its legend entry would have no symbol
    style: dict[str, Any] = {"alpha": layer.alpha, "color": color}
    if isinstance(layer, Image):
        colors = [shade(each) for each in layer.colors]
        levels = np.where(np.isnan(layer.values), np.nan, layer.levels())
        element = hv.Image((*layer.centres(), levels))
        ramp = list(interp_palette(tuple(colors), 255)) if layer.limits else colors
        style = {"cmap": ramp, "clim": (-0.5, len(ramp) - 0.5), "alpha": layer.alpha}
    elif isinstance(layer, Rule):
        element = (hv.VLines if layer.vertical else hv.HLines)(list(layer.at))
        style |= {"line_dash": layer.dash, "line_width": layer.width}
    elif isinstance(layer, Area):
        element = hv.Polygons([{"x": layer.x, "y": layer.y}] if len(layer.x) else [])
        style |= {"line_width": 0}
        style |= (
            {"fill_alpha": 0, "hatch_pattern": "/", "hatch_color": color} if layer.hatched else {}
        )
    elif isinstance(layer, Line):
        element = hv.Curve((layer.x, layer.y))
        style |= {"line_dash": layer.dash, "line_width": layer.width}
    elif isinstance(layer, Text):
        element = hv.Labels((layer.x, layer.y, [layer.name] * len(layer.x)), vdims="text")
        style = {"text_color": color, "text_align": layer.align, "text_baseline": layer.baseline}
        style |= {"text_font_size": f"{9 * layer.size}pt"}
    elif isinstance(layer, Arrows):
        element = hv.Scatter(
            (layer.x, layer.y, np.degrees(np.arctan2(layer.dy, layer.dx)) - 90),
            vdims=["y", "angle"],
        )
        style |= {"marker": "triangle_pin", "size": layer.size, "angle": "angle"}
    else:
        element = hv.Scatter((layer.x, layer.y))
        style |= {"marker": layer.marker, "size": layer.size}
        style |= {"fill_color": color if layer.filled else "white"}
    named = layer.legend and isinstance(layer, Line | Points)
    return element.relabel(layer.name if named else "").opts(backend="bokeh", **style)
