"""The results of a sweep against its first varied parameter."""

from itertools import product
from typing import Any

import numpy as np

from marketscope.arrays import Array, Floats
from marketscope.experiments.sweeps import Sweep, SweepResults
from marketscope.experiments.sweeps.table import label
from marketscope_app.plots.cards import Axis, Figure
from marketscope_app.plots.layers import Image, Layer, Line, Points, joined
from marketscope_app.plots.palette import market_color

MOST_CURVES = 8
MOST_TICKS = 9
_MARKERS: Any = ("circle", "square", "diamond", "triangle", "star", "x", "cross", "circle")
_RAMP = ("#440154", "#3b528b", "#21918c", "#5ec962", "#fde725")  # viridis


def sweep_figures(results: SweepResults, name: str | None = None) -> list[Figure]:
    """Plots of one result, or of a family such as "share"; by default the study's main one.

    Other varied parameters give a curve each, or a map if they have many values.
    """
    sweep, name = results.sweep, name or results.sweep.study.headline
    summaries = {quantity: results.summary(quantity) for quantity in results.family(name)}
    rows = int(np.prod(sweep.shape[1:]))
    numeric = all(each["value"].dtype.kind == "f" for each in summaries.values())
    if numeric and rows == 1 and len(summaries) <= MOST_CURVES:
        return [_curves(sweep, name, summaries)]
    if not numeric or rows > MOST_CURVES:
        return [_map(sweep, quantity, summary) for quantity, summary in summaries.items()]
    names = _row_names(sweep)
    return [
        _curves(sweep, quantity, {names[row]: summary.iloc[row::rows] for row in range(rows)})
        for quantity, summary in summaries.items()
    ]


def _curves(sweep: Sweep, name: str, summaries: dict[str, Any]) -> Figure:
    x, axis = _across(sweep)
    order, layers = np.argsort(x), list[Layer]()
    for index, (title, summary) in enumerate(summaries.items()):
        value, low, high = (summary[each].to_numpy()[order] for each in ("value", "low", "high"))
        look: dict[str, Any] = {"color": market_color(index)}
        if sweep.replicates > 1:
            bars = joined(np.stack([np.c_[x[order], low], np.c_[x[order], high]], axis=1))
            layers.append(Line(f"{title}, 95% interval", *bars, width=1.5, legend=False, **look))
        if not axis.ticks:
            layers.append(Line(title, x[order], value, width=1.2, legend=False, **look))
        size = 6 if len(x) <= 60 else 2.5
        layers.append(Points(title, x[order], value, marker=_MARKERS[index], size=size, **look))
    intervals = ", with 95% intervals" * (sweep.replicates > 1)
    return _figure(sweep, name, list(summaries.values()), intervals, axis, Axis(name), layers)


def _map(sweep: Sweep, name: str, summary: Any) -> Figure:
    """A cell for each point, however unevenly the values are spaced."""
    columns, values = sweep.shape[0] if sweep.shape else 1, summary["value"]
    if values.dtype.kind == "f":
        low, high = np.nan_to_num([values.min(), values.max()]).tolist()
        look: dict[str, Any] = {"colors": _RAMP, "limits": (low, high if high > low else low + 1)}
    else:
        codes, words = values.factorize(sort=True)
        values = np.where(codes < 0, np.nan, codes)
        colors = [market_color(index % MOST_CURVES) for index in range(max(len(words), 1))]
        look = {"colors": colors, "labels": list(words)}
    cells: Array = np.asarray(values).reshape(columns, -1).T
    x, y = (-0.5, columns - 0.5), (-0.5, len(cells) - 0.5)
    first, *others = [axis[0] for axis in sweep.axes] or [""]
    across = Axis(first, x, ticks=_ticks([_short(each) for each in sweep.vary.get(first, [""])]))
    up = Axis(", ".join(others), y, ticks=_ticks(_row_names(sweep, False)), visible=bool(others))
    return _figure(sweep, name, [summary], "", across, up, [Image(name, cells, x, y, **look)])


def _figure(
    sweep: Sweep, name: str, summaries: list[Any], extra: str, x: Axis, y: Axis, layers: list[Layer]
) -> Figure:
    notes = [f"Means of {sweep.replicates:,} runs{extra}."] if sweep.replicates > 1 else []
    if missing := sum(int((sweep.replicates - each["runs"]).sum()) for each in summaries):
        notes.append(f"Left out as failed, unconverged or without a finite value: {missing:,}.")
    title, caption = f"{sweep.study.name}: {name}", " ".join(notes)
    return Figure(key=name, title=title, caption=caption, x=x, y=y, layers=layers)


def _across(sweep: Sweep) -> tuple[Floats, Axis]:
    name = sweep.axes[0][0] if sweep.axes else ""
    values = sweep.vary.get(name, [""])
    if not all(type(value) in (int, float) for value in values):
        ticks = _ticks([_short(value) for value in values])
        return np.arange(float(len(values))), Axis(name, (-0.5, len(values) - 0.5), ticks=ticks)
    x = np.array(values, dtype=float)
    # Values that crowd at the low end of a wide range were meant for a logarithmic axis.
    log = x.min() > 0 and x.max() >= 10 * x.min() and np.median(x) < 0.35 * x.max()
    return x, Axis(name, log=bool(log))


def _row_names(sweep: Sweep, named: bool = True) -> list[str]:
    """Each combination of the axes after the first."""
    parts = [
        [f"{axis[0]} = " * named + _short(value) for value in sweep.vary[axis[0]]]
        for axis in sweep.axes[1:]
    ]
    return [", ".join(combination) for combination in product(*parts)]


def _ticks(names: list[str]) -> dict[float, str]:
    return {at: names[at] for at in range(0, len(names), -(-len(names) // MOST_TICKS))}


def _short(value: Any) -> str:
    return f"{value:.5g}" if isinstance(value, float) else str(label(value))
