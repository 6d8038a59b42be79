"""The one Bokeh plot, with a renderer for each kind of layer.

The browser makes a copy for every figure and fills its sources. The server thus builds no Bokeh
models for a viewer, and a frame is a single message.
"""

from typing import Any, Literal

from bokeh.embed import json_item
from bokeh.models import BoxZoomTool, ColumnDataSource, Range1d, WheelZoomTool
from bokeh.plotting import figure

# glyph method: the columns that it reads, by property. They are drawn in this order.
_RENDERERS = {
    "image_rgba": {
        "image": "image",
        "x": "x",
        "y": "y",
        "dw": "dw",
        "dh": "dh",
        "global_alpha": "alpha",
    },
    "patches": {
        **{"xs": "x", "ys": "y", "fill_color": "fill", "fill_alpha": "alpha"},
        **{"hatch_pattern": "hatch", "hatch_color": "color", "hatch_alpha": "alpha"},
    },
    "multi_line": {
        **{"xs": "x", "ys": "y", "line_color": "color", "line_alpha": "alpha"},
        **{"line_width": "width", "line_dash": "dash"},
    },
    "scatter": {
        **{"x": "x", "y": "y", "marker": "marker", "size": "size", "angle": "angle"},
        **{"line_color": "color", "fill_color": "fill", "line_width": "width"},
        **{"line_alpha": "alpha", "fill_alpha": "alpha"},
    },
    "text": {
        **{"x": "x", "y": "y", "text": "text", "text_color": "color", "text_alpha": "alpha"},
        **{"text_align": "align", "text_baseline": "baseline", "text_font_size": "size"},
        **{"text_font_style": "style", "background_fill_color": "fill"},
    },
}
Scale = Literal["linear", "log"]
_SCALES: tuple[Scale, ...] = ("linear", "log")
_FIXED: dict[str, dict[str, Any]] = {
    "patches": {"line_color": None, "hatch_scale": 9},
    "multi_line": {"line_join": "bevel"},
    "text": {"text_font": {"value": "system-ui"}, "background_fill_alpha": 0.85, "padding": 2},
}


def blank_plots() -> dict[str, Any]:
    """A plot for each pair of scales, such as "linear-log"."""
    return {f"{x}-{y}": _blank_plot(x, y) for x in _SCALES for y in _SCALES}


def _blank_plot(x_scale: Scale, y_scale: Scale) -> Any:
    plot = figure(
        name="plot",
        x_range=Range1d(start=1, end=10),
        y_range=Range1d(start=1, end=10),
        x_axis_type=x_scale,
        y_axis_type=y_scale,
        tools="",
        toolbar_location=None,
        sizing_mode="stretch_both",
        background_fill_color=None,
        border_fill_color=None,
        outline_line_color=None,
        min_border_top=6,
        min_border_right=14,
        lod_threshold=None,
    )
    for method, columns in _RENDERERS.items():
        source = ColumnDataSource({column: [] for column in columns.values()}, name=method)
        specs = {name: {"field": column} for name, column in columns.items()}
        renderer = getattr(plot, method)(
            source=source, level="overlay", **specs, **_FIXED.get(method, {})
        )
        renderer.nonselection_glyph = renderer.selection_glyph = renderer.muted_glyph = None
    wheel = WheelZoomTool(modifiers={"ctrl": True})
    plot.add_tools(BoxZoomTool(name="box"), wheel)
    plot.toolbar.active_scroll = wheel
    plot.axis.minor_tick_line_color = None
    plot.axis.major_tick_in = 0
    plot.axis.major_tick_out = 4
    plot.axis.axis_label_standoff = 3
    plot.axis.axis_label_text_font_style = "normal"
    plot.axis.axis_label_text_font = plot.axis.major_label_text_font = "system-ui"
    return json_item(plot)
