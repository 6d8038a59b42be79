"""A figure's options for Bokeh, said again for HoloViews' matplotlib back end."""

from typing import Any

import holoviews as hv
import holoviews.plotting.mpl
from matplotlib.artist import setp
from matplotlib.colors import ListedColormap

from marketscope_app.plots.figure import hatched, options_of, styling

POINTS_PER_PIXEL = 0.72
MARKERS = {
    **{"circle": "o", "square": "s", "diamond": "D", "triangle": "^"},
    **{"star": "*", "x": "x", "cross": "+"},
}
_SAME = "alpha clim cnorm show_legend title logx logy"
_SAME += " xlim ylim xticks yticks xaxis yaxis xlabel ylabel"


def for_matplotlib(figure: Any) -> Any:
    """The same overlay, which now has options for both back ends."""
    with styling():
        for each in (*figure, figure):
            each.opts(backend="matplotlib", **_translated(each))
    return figure


def _translated(element: Any) -> dict[str, Any]:
    given = options_of(element)
    options = {name: given[name] for name in _SAME.split() if name in given}
    color, width = given.get("color"), POINTS_PER_PIXEL * given.get("line_width", 1)
    fill, edge = given.get("fill_color", color), given.get("line_color", color)
    if isinstance(element, hv.Overlay):
        return options | {"legend_position": "right"}
    if isinstance(element, hv.Image):
        return options | {"cmap": ListedColormap(given["cmap"]), "colorbar": False}
    if isinstance(element, hv.Labels):
        points = POINTS_PER_PIXEL * float(given["text_font_size"].removesuffix("px"))
        middle = hv.dim("baseline").categorize({"top": "top", "bottom": "bottom"}, "center")
        options |= {"horizontalalignment": hv.dim("align"), "verticalalignment": middle}
        options |= {"color": hv.dim("color"), "weight": given["text_font_style"], "size": points}
        box = {"color": "white", "alpha": given.get("background_fill_alpha", 0), "pad": 1}
        options |= _by_hook(bbox=box, clip_on=True, zorder=1000)
    elif isinstance(element, hv.Scatter):
        size = hv.dim("size") if given["size"] == "size" else given["size"]
        marker = MARKERS[given.get("marker", "circle")]
        diameter = POINTS_PER_PIXEL * (1.3 if marker == "*" else 1) * size
        options |= {"marker": marker, "s": diameter**2, "linewidth": width, "color": fill}
        options |= {"edgecolors": None if marker in "x+" else edge}
    elif isinstance(element, hv.Polygons):
        options |= {"alpha": given["fill_alpha"], "linewidth": width * given["line_alpha"]}
        options |= {"color": fill}
        if hatched in given.get("hooks", ()):
            options |= _by_hook(facecolor="none", edgecolor=edge, hatch="///")
        elif color != "color":
            options |= _by_hook(facecolor=fill, edgecolor=edge)
    else:
        options |= {"color": color, "linewidth": width}
        options |= {"linestyle": given.get("line_dash", "solid")}
    return options


def _by_hook(**look: Any) -> dict[str, Any]:
    """For what HoloViews has no option, or lets the defaults of either back end override."""
    return {"hooks": [lambda plot, element: setp(plot.handles["artist"], **look)]}
