"""Series straight into the Bokeh sources that HoloViews has made for them.

Making an element takes about a millisecond and updating a figure tens, which thirty viewers can't
spend on every frame.
"""

from functools import cached_property
from typing import Any

import numpy as np
from bokeh.models import LinearColorMapper, MultiPolygons

from marketscope_app.plots.cards import Plot
from marketscope_app.plots.columns import Series, named
from marketscope_app.plots.palette import INK, shade


class Source:
    """One rendered element, which has these `options` and draws a series `like` that one."""

    def __init__(self, renderer: Any, options: dict[str, Any], like: Series, plot: Plot) -> None:
        self.renderer, self._source, self._options = renderer, renderer.data_source, options
        self.name, glyph = self._source.name, renderer.glyph
        self._shown: Any = self
        # The series' column behind each of the source's: an axis, an option's, or its namesake.
        axes = {plot.x[0]: "x", plot.y[0]: "y", "xs": "x", "ys": "y"}
        self._columns = {key: axes.get(key) or options.get(key, key) for key in self._source.data}
        self._many, self.tipped = isinstance(like, list), "tip" in like
        self._columns |= {"tip": "tip"} if self.tipped else {}
        given = glyph.properties_with_values(include_defaults=False)
        constants = {name: getattr(each, "value", each) for name, each in given.items()}
        self._light = {
            name: value
            for name, value in constants.items()
            if name.endswith(("color", "font_size")) and isinstance(value, str)
        }

    def dress(self, dark: bool, type_scale: float) -> None:
        glyph, self._dark, self._shown = self.renderer.glyph, dark, self
        for name, value in self._light.items():
            pixels = value.endswith("px") and f"{type_scale * float(value[:-2]):g}px"
            setattr(glyph, name, pixels or shade(value, dark))
        if "cmap" in self._options:  # an image travels as a byte a cell, which picks its colour
            colors = [*(shade(each, dark) for each in self._options["cmap"]), "#00000000"]
            glyph.color_mapper = LinearColorMapper(palette=colors, low=-0.5, high=len(colors) - 0.5)

    def show(self, series: Series | None) -> None:
        if series is self._shown or _same(series, self._shown):
            return
        self._shown = series
        if series is None:
            self._source.data = {key: [] for key in self._columns}
        elif "cmap" in self._options:
            self._source.data = self._image(named(series))
        else:
            columns = self._columns.items()
            self._source.data = {key: self._column(named(series), name) for key, name in columns}

    def _column(self, series: Any, name: str) -> Any:
        values = [each.get(name, INK) for each in series] if self._many else series[name]
        if name in ("color", "fill"):
            return [shade(color, self._dark) for color in values]
        if name not in ("x", "y", "size"):
            return list(values)
        if isinstance(self.renderer.glyph, MultiPolygons):  # each could have parts and holes
            return [[[_numbers(each)]] for each in values]
        return [*map(_numbers, values)] if self._many else _numbers(values)

    @cached_property
    def _edges(self) -> Any:
        """Between the colours of an image. Only NaN lies beyond the last, and is transparent."""
        space: Any = np.geomspace if self._options.get("cnorm") == "log" else np.linspace
        return np.append(
            space(*self._options["clim"], len(self._options["cmap"]) + 1)[1:-1], np.nan
        )

    def _image(self, image: dict[str, Any]) -> dict[str, Any]:
        cells = np.searchsorted(self._edges, image["value"], "right").astype(np.uint8, order="C")
        left, bottom, right, top = map(float, image["box"])
        return {
            "image": [cells],
            "x": [left],
            "y": [bottom],
            "dw": [right - left],
            "dh": [top - bottom],
        }


def _numbers(values: Any) -> Any:
    """An array costs two messages of its own, which pays only if it is long."""
    array = np.ascontiguousarray(values, dtype=float)
    return array if len(array) > 24 else array.tolist()


def _same(new: Any, old: Any) -> bool:
    """Whether two short series hold the same. Long ones are the same only if they are one."""
    if isinstance(new, dict) and isinstance(old, dict):
        return all(type(new[key]) is type(old[key]) is list and new[key] == old[key] for key in new)
    return isinstance(new, list) and isinstance(old, list) and not new and not old
