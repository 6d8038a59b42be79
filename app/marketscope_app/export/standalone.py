"""Figures that are handed to users, who draw them with HoloViews and not through `picture`."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import holoviews as hv
from matplotlib.collections import PatchCollection
from matplotlib.legend_handler import HandlerPolyCollection
from matplotlib.ticker import NullFormatter

from marketscope_app.export.print_options import for_matplotlib
from marketscope_app.plots.cards import Plot
from marketscope_app.plots.figure import figure, options_of, styling

_LAYOUT = {"fig_size": 150, "hspace": 0.8, "vspace": 0.35, "sublabel_format": ""}
_LABELS: WeakKeyDictionary[Any, dict[str, str]] = WeakKeyDictionary()


def standalone(plots: Sequence[Plot]) -> Any:
    """An overlay, or a layout of several, with options for both back ends."""
    height = 360 if len(plots) == 1 else 225  # pixels; two fit side by side in a notebook
    first, *others = (_overlay(plot, height) for plot in plots)
    if not others:
        return first
    with styling():  # axes that share a name need not share a range
        layout = hv.Layout([first, *others]).cols(2).opts(shared_axes=False)
        return layout.opts(backend="matplotlib", shared_axes=False, **_LAYOUT)


def _overlay(plot: Plot, height: int) -> Any:
    """With the areas in its legend and a bar for its colours, which a card shows below itself."""
    overlay, position = for_matplotlib(figure(plot)), "right"
    with styling():
        for element in overlay:
            given, wanted = options_of(element), {}
            listed = given.get("show_legend", True)
            if listed and isinstance(element, hv.Polygons) and given["color"].startswith("#"):
                wanted = {"show_legend": True}
            elif listed and isinstance(element, hv.Image):
                wanted, position = {"colorbar": True, "clabel": element.label}, "bottom"
            for backend in ("bokeh", "matplotlib") if wanted else ():
                element.opts(backend=backend, **wanted)
        areas = {"handler_map": {PatchCollection: HandlerPolyCollection()}}
        aspect = 1.0 if plot.diagram else 4 / 3
        size = {"frame_width": round(aspect * height), "frame_height": height}
        return overlay.opts(legend_position=position, **size).opts(
            backend="matplotlib",
            aspect=aspect,
            legend_position=position,
            legend_opts=areas | {"frameon": False},
            fig_size=130,
            hooks=[_tidy, _keep_labels],
        )


def _tidy(plot: Any, overlay: Any) -> None:
    """HoloViews misjudges the aspect of half-logarithmic axes, and labels their minor ticks."""
    axes = plot.handles["axis"]
    if not isinstance(plot.aspect, str):
        axes.set(aspect="auto", box_aspect=1 / plot.aspect)
    for axis, ticks in (axes.xaxis, plot.xticks), (axes.yaxis, plot.yticks):
        if ticks:
            axis.set_minor_formatter(NullFormatter())


def _keep_labels(plot: Any, overlay: Any) -> None:
    """HoloViews' HLines and VLines relabel the first axes of a layout, wherever they stand."""
    axes = plot.handles["axis"]
    _LABELS[axes] = {"xlabel": axes.get_xlabel(), "ylabel": axes.get_ylabel()}
    (first := axes.figure.axes[0]).set(**_LABELS.get(first, {}))
