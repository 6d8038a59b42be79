"""The results of a sweep against its first varied parameter."""

from collections.abc import Collection
from dataclasses import replace
from itertools import product
from typing import Any

import holoviews as hv
import numpy as np

from marketscope.arrays import Array, Floats
from marketscope.experiments.sweeps import SweepResults, table
from marketscope.experiments.sweeps.grid import Grid
from marketscope_app.plots.cards import Datasets, Elements, Plot
from marketscope_app.plots.columns import KEY, Label, Series, grid, label, labels
from marketscope_app.plots.figure import BOXED, QUIET
from marketscope_app.plots.palette import MARKETS, ramp
from marketscope_app.plots.survival import survival_plot
from marketscope_app.plots.sweep_points import key_chart, point_chart, point_series, summary_to_draw

MOST_CURVES = 8
MOST_TICKS = 9
_MARKERS = ("circle", "square", "diamond", "triangle", "star", "x", "cross", "circle")
_SMALL: dict[str, Any] = {"text_font_size": "10px", "text_font_style": "normal"}
_VIRIDIS = ramp(["#440154", "#3b528b", "#21918c", "#5ec962", "#fde725"])


def sweep_figures(results: SweepResults, name: str | None = None) -> list[Plot]:
    """Plots of one result, or of a family such as "share"; by default the study's main one.

    Other varied parameters give a curve each, or a map if they have many values. The survival
    curves of a lifetime follow.
    """
    name = name or results.headline
    lifetimes = [each for each in results.family(name) if results.has_survival(each)]
    return _means(results, name, bool(lifetimes)) + [
        plot for each in lifetimes for plot in _survival(results, each)
    ]


def _survival(results: SweepResults, name: str) -> list[Plot]:
    """A curve for each value of the first varied parameter, and a plot for each of the others'."""
    sweep, curves, rows = results.sweep, results.survival(name), _row_names(results.sweep)
    first = sweep.axes[0][0] if sweep.axes else ""
    names = [f"{first} = {_short(value)}" for value in sweep.vary.get(first, [])] or ["All runs"]
    plots = []
    for row in _some(len(rows)):
        own = {names[at]: curves[at * len(rows) + row] for at in _some(len(names))}
        key = f"{name}-survival-{row + 1}" if len(rows) > 1 else f"{name}-survival"
        plots.append(
            survival_plot(key, ", ".join(filter(None, [f"{name}: survival", rows[row]])), own)
        )
    return plots


def _some(count: int) -> list[int]:
    """As many as can be told apart, from the first to the last."""
    return np.linspace(0, count - 1, min(count, MOST_CURVES)).round().astype(int).tolist()


def _means(results: SweepResults, name: str, logy: bool) -> list[Plot]:
    sweep = results.sweep
    summaries = {quantity: summary_to_draw(results, quantity) for quantity in results.family(name)}
    rows = int(np.prod(sweep.shape[1:]))
    numeric = all(each["value"].dtype.kind == "f" for each in summaries.values())
    if numeric and rows == 1 and len(summaries) <= MOST_CURVES:
        return [_curves(sweep, name, summaries, logy)]
    if not numeric or rows > MOST_CURVES:
        return [_map(sweep, quantity, summary) for quantity, summary in summaries.items()]
    names = _row_names(sweep)
    return [
        _curves(sweep, quantity, {names[row]: summary.iloc[row::rows] for row in range(rows)}, logy)
        for quantity, summary in summaries.items()
    ]


def _curves(sweep: Grid, name: str, summaries: dict[str, Any], logy: bool) -> Plot:
    x, axis = _across(sweep)
    order, data = np.argsort(x), dict[str, Series]()
    for title, summary in summaries.items():
        data |= point_series(title, x[order], summary.iloc[order])

    def chart(data: Datasets) -> Elements:
        drawn, size = [], 6 if len(x) <= 60 else 2.5
        for title, color, marker in zip(summaries, MARKETS, _MARKERS, strict=False):
            look = {"color": color, "marker": marker, "size": size}
            drawn += point_chart(data, title, "xticks" not in axis, **look)
        return [*drawn, *key_chart(data), hv.Labels(data["Counts"]).opts(**_SMALL)]

    words = _words(sweep, name, summaries.values(), ", with 95% intervals")
    plot = Plot(data=data, chart=chart, y=(f"{name}_result", name), logy=logy, **axis, **words)
    return _with_counts(plot, x, [summary["count"] for summary in summaries.values()])


def _with_counts(plot: Plot, x: Floats, counts: list[Any]) -> Plot:
    """Above the points, a line of counts for each curve that has any."""
    (low, top), rows = plot.limits("y"), list[Label]()
    sides = {x.min(): "left", x.max(): "right"}
    line = top * ((top / low) ** 0.055 - 1) if plot.logy else 0.055 * (top - low)
    for own, color in zip(counts, MARKETS, strict=False):
        for at, words in zip(x, own, strict=True):
            if words:
                rows.append(label(words, at, top, color, f"{sides.get(at, 'center')} bottom"))
        top += line * any(own)
    return replace(plot.plus({"Counts": labels(*rows)}), ylim=(low, top))


def _map(sweep: Grid, name: str, summary: Any) -> Plot:
    """A cell for each point, however unevenly the values are spaced."""
    columns, values, words = sweep.shape[0] if sweep.shape else 1, summary["value"], []
    if values.dtype.kind == "f":
        low, high = np.nan_to_num([values.min(), values.max()]).tolist()
        look = {"cmap": _VIRIDIS, "clim": (low, high if high > low else low + 1)}
    else:
        codes, words = values.factorize(sort=True)
        values = np.where(codes < 0, np.nan, codes)
        colors = [MARKETS[index % MOST_CURVES] for index in range(max(len(words), 1))]
        look = {"cmap": colors, "clim": (-0.5, len(colors) - 0.5), **QUIET}

    def chart(data: Datasets) -> Elements:
        keys = zip(words, look["cmap"], strict=False)
        squares = (hv.Scatter(data[w]).opts(color=color, marker="square") for w, color in keys)
        marks = hv.Labels(data["Counts"]).opts(**_SMALL, **BOXED)
        unstable = hv.Scatter(data["Unstable"]).opts(marker="x", size=4)
        return [hv.Image(data[name]).opts(**look), *squares, unstable, marks]

    cells: Array = np.asarray(values).reshape(columns, -1).T
    first, *others = [axis[0] for axis in sweep.axes] or [""]
    xlim, ylim = (-0.5, columns - 0.5), (-0.5, len(cells) - 0.5)
    places = np.divmod(np.arange(cells.size), len(cells))
    notes = (summary["count"] + summary["split"].map({True: " split", False: ""})).str.strip()
    marks: dict[str, Series] = {
        "Counts": labels(*(label(*row) for row in zip(notes, *places, strict=True) if row[0])),
        "Unstable": (places[0][~summary["stable"]], places[1][~summary["stable"]]),
    }
    meanings = {"words": list(words)} if len(words) else {}
    return Plot(
        data={**dict.fromkeys(words, KEY), name: grid(cells, xlim, ylim) | meanings, **marks},
        chart=chart,
        x=(f"{first}_index", first or "x"),
        y=("_".join([*others, "row"]), ", ".join(others) or " "),
        xlim=xlim,
        ylim=ylim,
        xticks=_ticks([_short(each) for each in sweep.vary.get(first, [""])]),
        yticks=_ticks(_row_names(sweep, False)),
        **_words(sweep, name, [summary], ""),
    )


def _words(sweep: Grid, name: str, summaries: Collection[Any], extra: str) -> dict[str, Any]:
    notes = [f"Means of {sweep.replicates:,} runs{extra}."] if sweep.replicates > 1 else []
    if missing := sum(int((sweep.replicates - each["runs"]).sum()) for each in summaries):
        notes.append(f"Left out as failed, unconverged or without a value: {missing:,}.")
    if endless := sum(int(each["censored"].sum()) for each in summaries):
        notes.append(f"Infinite, or outlasting the run (∞): {endless:,}.")
    title = ": ".join(dict.fromkeys([sweep.study.name, name]))
    return {"key": name, "title": title, "caption": " ".join(notes)}


def _across(sweep: Grid) -> tuple[Floats, dict[str, Any]]:
    name = sweep.axes[0][0] if sweep.axes else "point"
    values = sweep.vary.get(name, [""])
    if not all(type(value) in (int, float) for value in values):
        axis = {"xlim": (-0.5, len(values) - 0.5), "xticks": _ticks([*map(_short, values)])}
        return np.arange(float(len(values))), {"x": (f"{name}_index", name), **axis}
    x = np.array(values, dtype=float)
    # Values that crowd at the low end of a wide range were meant for a logarithmic axis.
    log = x.min() > 0 and x.max() >= 10 * x.min() and np.median(x) < 0.35 * x.max()
    return x, {"x": (name, name), "logx": bool(log)}


def _row_names(sweep: Grid, named: bool = True) -> list[str]:
    """Each combination of the axes after the first."""
    parts = [
        [(f"{axis[0]} = " if named else "") + _short(value) for value in sweep.vary[axis[0]]]
        for axis in sweep.axes[1:]
    ]
    return [", ".join(combination) for combination in product(*parts)]


def _ticks(names: list[str]) -> dict[float, str]:
    return {at: names[at] for at in range(0, len(names), -(-len(names) // MOST_TICKS))}


def _short(value: Any) -> str:
    return f"{value:.5g}" if isinstance(value, float) else str(table.label(value))
