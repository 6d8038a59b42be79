"""Two plain kinds of plot, for results that no page shows on their own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle
from typing import Any

import holoviews as hv
import numpy as np

from marketscope_app.plots.cards import Chart, Datasets, Elements, Plot
from marketscope_app.plots.columns import Series, band
from marketscope_app.plots.figure import QUIET
from marketscope_app.plots.palette import INK, SERIES
from marketscope_app.plots.returns.scans import error_bars, error_chart

COLORS = (*SERIES, INK)
Colors = Sequence[str]
Curves = Mapping[str, tuple[Any, ...]]
"""By name, x and y, and perhaps the low and high ends of an interval."""


def lines(key: str, title: str, curves: Curves, colors: Colors = COLORS, **axes: Any) -> Plot:
    """Curves, with their intervals as bands."""
    frame = _frame(key, title, curves, partial(_line_chart, [*curves], colors), axes)
    data: dict[str, Series] = {}
    for name, (x, y, *ends) in curves.items():
        data |= {name: (x, y), f"{name}, 95%": band(x, *np.clip(ends, *frame.ylim)) if ends else []}
    return replace(frame, data=data)


def points(
    key: str, title: str, curves: Curves, colors: Colors = COLORS, join: bool = False, **axes: Any
) -> Plot:
    """Markers, with their intervals as strokes. An infinite one runs out of the plot."""
    frame = _frame(key, title, curves, partial(_point_chart, [*curves], colors, join), axes)
    data: dict[str, Series] = {}
    for name, (x, y, *ends) in curves.items():
        low, high = np.clip(ends or (y, y), *frame.ylim)
        data |= error_bars(name, x, np.where(np.isfinite(y), y, np.nan), low, high)
    return replace(frame, data=data)


def _frame(key: str, title: str, curves: Curves, chart: Chart, axes: dict[str, Any]) -> Any:
    """A plot whose y axis has room for all that is finite."""
    every = {f"{name} {n}": (x, y) for name, (x, *ys) in curves.items() for n, y in enumerate(ys)}
    plot = Plot(key=key, title=title, data=every, chart=chart, **axes)
    return replace(plot, ylim=plot.limits("y"))


def _line_chart(names: list[str], colors: Colors, data: Datasets) -> Elements:
    drawn = []
    for name, color in zip(names, cycle(colors), strict=False):
        drawn += [hv.Polygons(data[f"{name}, 95%"]).opts(color=color, fill_alpha=0.15, **QUIET)]
        drawn += [hv.Curve(data[name]).opts(color=color)]
    return drawn


def _point_chart(names: list[str], colors: Colors, join: bool, data: Datasets) -> Elements:
    looks = zip(names, cycle(colors), cycle(("circle", "square", "diamond")), strict=False)
    return [each for look in looks for each in error_chart(data, *look, join=join)]


def named_axis(along: str, dimension: tuple[str, str], names: list[str]) -> dict[str, Any]:
    """The arguments of a `Plot` whose axis has these names at 0, 1, 2, ..."""
    limits = -0.5, max(len(names), 1) - 0.5
    return {along: dimension, f"{along}lim": limits, f"{along}ticks": dict(enumerate(names))}
