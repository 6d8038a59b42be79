"""One viewer's figure of a plot, kept in step with it."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import panel as pn
from bokeh.models import HoverTool

from marketscope_app.plots.cards import Limits, Plot
from marketscope_app.plots.columns import Series
from marketscope_app.plots.figure import FONT_PIXELS
from marketscope_app.plots.palette import FAINT, GRID, MUTED, shade
from marketscope_app.screen.rendering import rendering, structure
from marketscope_app.screen.sources import Source
from marketscope_app.widgets.look import styled


class LivePlot:
    """It also has room for the series that were `seen_before`, which may well come back."""

    def __init__(self, plot: Plot, seen_before: Mapping[str, Series]) -> None:
        master, copies = rendering(plot, {**seen_before, **plot.data}), dict[Any, Any]()
        self.structure, self.blanks, self.legend = structure(plot), master.blanks, master.legend
        self.figure = master.copied(master.figure, copies)
        self.sources = [
            Source(copies[renderer], options, self.blanks[name], plot)
            for name, options, renderer in master.parts
        ]
        self.figure.name = plot.key
        self._axes = {"x": self.figure.below[0], "y": self.figure.left[0]}
        self._grids = list(self.figure.center)
        self._look: tuple[bool, float] | None = None
        self._limits: dict[str, Limits] = {}

    @cached_property
    def pane(self) -> pn.pane.Bokeh:
        """Made on the event loop: Panel reads the current document, which that keeps changing."""
        return pn.pane.Bokeh(self.figure, autodispatch=False, **styled(""))

    def show(self, plot: Plot, dark: bool, type_scale: float, zoomed: bool) -> None:
        if (dark, type_scale) != self._look:
            self._look = dark, type_scale
            self._dress(dark, type_scale)
        for source in self.sources:
            source.show(plot.data.get(source.name))
        for along, axis in self._axes.items():
            if (limits := plot.limits(along)) != self._limits.get(along) and not zoomed:
                self.place(along, limits)
            if (ticks := getattr(plot, f"{along}ticks")) and ticks != axis.major_label_overrides:
                axis.ticker.ticks, axis.major_label_overrides = list(ticks), dict(ticks)

    def add_tips(self) -> None:
        """Under the pointer, for the series that have them."""
        if tipped := [source.renderer for source in self.sources if source.tipped]:
            self.figure.add_tools(HoverTool(renderers=tipped, tooltips="@tip", limit=1))

    def place(self, along: str, limits: Limits) -> None:
        self._limits[along] = limits
        getattr(self.figure, f"{along}_range").update(start=limits[0], end=limits[1])

    def _dress(self, dark: bool, type_scale: float) -> None:
        faint, muted, pixels = shade(FAINT, dark), shade(MUTED, dark), FONT_PIXELS * type_scale
        for axis, grid in zip(self._axes.values(), self._grids, strict=True):
            axis.update(axis_line_color=faint, major_tick_line_color=faint)
            axis.update(axis_label_text_color=muted, major_label_text_color=muted)
            axis.axis_label_text_font_size = f"{pixels:g}px"
            axis.major_label_text_font_size = f"{0.92 * pixels:g}px"
            grid.grid_line_color = shade(GRID, dark)
        for source in self.sources:
            source.dress(dark, type_scale)
