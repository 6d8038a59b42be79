"""A plot as a HoloViews figure, for the screen, for files and for notebooks alike."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import holoviews as hv
import holoviews.plotting.bokeh

from marketscope_app.plots.cards import Plot
from marketscope_app.plots.columns import Series, is_empty, named
from marketscope_app.plots.palette import INK, MUTED, PAPER

FONT_PIXELS = 13
QUIET: dict[str, Any] = {"show_legend": False}
BOXED: dict[str, Any] = {"background_fill_color": PAPER, "background_fill_alpha": 0.85}

_RULE = {"color": MUTED, "line_width": 1.2, "line_dash": "dashed", **QUIET}
_DEFAULTS = {
    hv.Curve: {"color": INK, "line_width": 2},
    hv.Scatter: {"color": INK, "size": 7},
    hv.Polygons: {"color": MUTED, "fill_alpha": 0.2, "line_alpha": 0},
    hv.VLines: _RULE,
    hv.HLines: _RULE,
    hv.Labels: {
        **{"text_color": "color", "text_align": "align", "text_baseline": "baseline"},
        **{"text_font_style": "bold", "text_font_size": f"{FONT_PIXELS}px", **QUIET},
    },
}
_STORE = threading.RLock()


@contextmanager
def styling() -> Iterator[None]:
    """For setting options. HoloViews keeps them in one store, which is not safe for threads."""
    with _STORE:
        chosen, hv.Store.current_backend = hv.Store.current_backend, "bokeh"
        try:
            yield
        finally:
            hv.Store.current_backend = chosen


def options_of(element: Any) -> dict[str, Any]:
    return dict(element.opts.get(backend="bokeh", defaults=False).kwargs)


def hatched(plot: Any, element: Any) -> None:
    """A hook that hatches polygons in their colour, for which HoloViews has no option."""
    glyph = plot.handles["glyph"]
    glyph.update(hatch_color=glyph.fill_color, hatch_alpha=glyph.fill_alpha, hatch_pattern="/")
    glyph.update(hatch_scale=9, fill_alpha=0.002)  # Bokeh skips polygons with no fill at all


def elements(plot: Plot) -> list[Any]:
    """An element for each series that the chart draws, labelled with the series' name."""
    datasets: dict[str, Any] = defaultdict(list)
    datasets.update({name: _dataset(name, series, plot) for name, series in plot.data.items()})
    with styling():
        drawn = [each for each in plot.chart(datasets) if each.label]
        return [each.opts(**_DEFAULTS.get(type(each), {}) | options_of(each)) for each in drawn]


def overlay(plot: Plot, drawn: list[Any], **options: Any) -> Any:
    """These elements on the plot's axes."""
    for along in "xy":
        options |= {f"{along}lim": plot.limits(along), f"log{along}": getattr(plot, f"log{along}")}
        options |= {f"{along}label": getattr(plot, along)[1]}
        if ticks := getattr(plot, f"{along}ticks"):
            options[f"{along}ticks"] = list(ticks.items())
        if plot.diagram:
            options[f"{along}axis"] = None
    with styling():
        axes = hv.Curve([], [_dimension(plot, "x")], [_dimension(plot, "y")]).opts(**QUIET)
        return hv.Overlay(drawn or [axes]).opts(show_grid=not plot.diagram, **options)


def figure(plot: Plot) -> Any:
    """The whole plot as a `holoviews.Overlay`, with options for Bokeh."""
    drawn = [each for each in elements(plot) if not is_empty(plot.data[each.label])]
    drawn = [each.relabel(plot.aliases.get(each.label, each.label)) for each in drawn]
    return overlay(plot, drawn, title=plot.title, legend_position="right")


def _dimension(plot: Plot, along: str) -> tuple[str, str]:
    """HoloViews links axes by label. An axis with its own ticks, or none, goes by its name."""
    name, words = getattr(plot, along)
    return name, name if plot.diagram or getattr(plot, f"{along}ticks") else words


def _dataset(name: str, series: Series, plot: Plot) -> Any:
    columns, axes = named(series), {along: _dimension(plot, along) for along in "xy"}
    if isinstance(columns, dict) and "box" in columns:
        values, box = columns["value"][::-1], columns["box"]
        return hv.Image(values, [*axes.values()], [("value", name)], bounds=box, label=name)
    paths = columns if isinstance(columns, list) else [columns]
    renamed = [{axes[k][0] if k in axes else k: v for k, v in each.items()} for each in paths]
    first = paths[0] if paths else axes
    places, extras = [axes[k] for k in axes if k in first], [k for k in first if k not in axes]
    if isinstance(columns, list):
        return hv.Path(renamed, places, extras, label=name)
    keys = len(places) if "text" in columns else 1
    dimensions = places[:keys], [*places[keys:], *extras]
    return hv.Dataset(renamed[0], *dimensions, label=name, datatype=["dictionary"])
