"""A chart as HoloViews renders it for the screen. Viewers get copies, at a fifth of the cost."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from functools import partial
from threading import Lock
from typing import Any

import holoviews as hv
import numpy as np
from bokeh import models
from bokeh.document import Document
from bokeh.model import Model
from cachetools import LRUCache, cached

from marketscope_app.plots.cards import Plot
from marketscope_app.plots.columns import KEY, Series, named
from marketscope_app.plots.figure import elements, options_of, overlay, styling
from marketscope_app.plots.legend import entries
from marketscope_app.plots.palette import INK, MUTED

_FONT = "system-ui"
# Two rows that differ, since HoloViews would take a column of one value for a constant.
_BLANKS: dict[str, Any] = {
    **{"x": [1.0, 2.0], "y": [1.0, 2.0], "size": [1, 2], "value": np.ones((2, 2))},
    **{"color": [INK, MUTED], "fill": [INK, MUTED], "box": (1, 1, 2, 2)},
    **{"align": ["left", "right"], "baseline": ["top", "bottom"]},
}


def structure(plot: Plot) -> Hashable:
    """What can't change without rendering the chart again, beside the names of its series."""
    ticked = plot.xticks is None, plot.yticks is None
    return _identity(plot.chart), plot.x, plot.y, plot.logx, plot.logy, ticked, *plot.drags.items()


def _identity(part: Any) -> Any:
    if isinstance(part, partial):
        return part.func, *map(_identity, part.args)
    return tuple(part) if isinstance(part, list) else part


class Rendering:
    """Made from stand-ins for the data, so it holds nothing of any viewer's."""

    def __init__(self, plot: Plot, data: Mapping[str, Series]) -> None:
        self.blanks = {name: _blank(series) for name, series in data.items()}
        self.parts: list[tuple[str, dict[str, Any], Any]] = []  # a series, its options and renderer
        drawn = elements(replace(plot, data=self.blanks))
        self.legend = entries(drawn)
        drawn = [each for each in drawn if data[each.label] is not KEY]
        bare: dict[str, Any] = {"default_tools": [], "toolbar": None, "show_legend": False}
        with styling():
            for each in drawn:
                each.opts(hooks=[*options_of(each).get("hooks", ()), self._found], **bare)
            figure = overlay(plot, drawn, responsive=True, active_tools=[], **bare)
            self.figure = hv.renderer("bokeh").get_plot(figure, doc=Document()).state
        self._set_up(plot)
        self._properties = {
            model: model.properties_with_values(include_defaults=False)
            for model in self.figure.references()
        }

    def copied(self, value: Any, copies: dict[Model, Model]) -> Any:
        """One of its Bokeh models with all that it refers to, each of which `copies` then lists."""
        if isinstance(value, Model) and value not in copies:
            kind = models.Plot if isinstance(value, models.Plot) else type(value)
            copies[value] = kind(**self.copied(self._properties[value], copies))
        if isinstance(value, dict):
            return {key: self.copied(each, copies) for key, each in value.items()}
        if isinstance(value, list):
            return [self.copied(each, copies) for each in value]
        return copies[value] if isinstance(value, Model) else value

    def _found(self, rendered: Any, element: Any) -> None:
        self.parts.append((element.label, options_of(element), rendered.handles["glyph_renderer"]))

    def _set_up(self, plot: Plot) -> None:
        # Every message costs time for each model of the page, so those that do nothing are shared.
        figure, every, union = self.figure, models.AllIndices(), models.UnionRenderers()
        for name, _, renderer in self.parts:
            renderer.update(selection_glyph=None, nonselection_glyph=None, muted_glyph=None)
            renderer.data_source.update(name=name, selection_policy=union)
            renderer.view.filter = every
            if isinstance(renderer.glyph, models.Text):
                renderer.glyph.update(text_font={"value": _FONT}, text_line_height=1.05)
        # Without a graphics card, WebGL halves the frame rate.
        figure.update(
            output_backend="canvas", lod_threshold=None, title=None, center=list(figure.grid)
        )
        figure.update(background_fill_color=None, border_fill_color=None, outline_line_color=None)
        figure.update(min_border=0, min_border_top=6, min_border_right=0 if plot.diagram else 14)
        figure.update(
            css_classes=["plot", *(["diagram"] if plot.diagram else [])], sizing_mode="stretch_both"
        )
        figure.grid.level, figure.grid.visible = "image", not plot.diagram
        for along, axis in zip("xy", figure.axis, strict=True):
            axis.update(minor_tick_line_color=None, major_tick_in=0, major_tick_out=4)
            axis.update(axis_label_standoff=3, axis_label_text_font_style="normal")
            axis.update(axis_label_text_font=_FONT, major_label_text_font=_FONT)
            axis.major_label_policy = models.NoOverlap(min_distance=8)
            axis.major_label_overrides = {}
            if getattr(plot, f"{along}ticks") is None:
                axis.ticker.desired_num_ticks = 5
            if getattr(plot, f"log{along}"):
                axis.formatter.min_exponent = 3
            else:
                axis.formatter.update(power_limit_high=7, power_limit_low=-4)


@cached(LRUCache(200), lambda plot, data: (structure(plot), frozenset(data)), Lock())
def rendering(plot: Plot, data: Mapping[str, Series]) -> Rendering:
    return Rendering(plot, data)


def _blank(series: Series) -> Series:
    if isinstance(series, list):
        return [{"x": [1, 2, 2], "y": [1, 1, 2], "color": color} for color in _BLANKS["color"]]
    return KEY if series is KEY else {key: _BLANKS.get(key, ["", " "]) for key in named(series)}
