"""The cards that only real returns have: the series over time, its origin, and its exponents."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from marketscope import prices, stats
from marketscope.arrays import Array
from marketscope_app.plots.cards import Plot, Table
from marketscope_app.plots.cells import interval, number
from marketscope_app.plots.columns import Columns, Series
from marketscope_app.plots.returns.daily import trace_chart
from marketscope_app.plots.returns.dates import dated, time_axis, times, trace

SYMBOLS = {"hill": "ξ", "gamma1": "γ₁", "gamma2": "γ₂"}


def returns_plot(whole: prices.Series, pooled: Sequence[prices.Series], **card: Any) -> Plot:
    """A series in grey, and its part in use, which is the first of those `pooled`, in colour."""
    used, percent = pooled[0], 100 * pooled[0].returns
    data: dict[str, Series] = {"Return": trace(used, percent, whole)}
    if len(used) < len(whole):
        data["Not used"] = trace(whole, 100 * whole.returns)
    if len(odd := [int(used.on(suspect.day).argmax()) for suspect in used.suspects]):
        tips = [str(suspect) for suspect in used.suspects]
        data["Suspicious"] = {"x": times(used, whole)[odd], "y": percent[odd], "tip": tips}
    reach = 1.12 * float(np.abs(percent).max()) or 1.0
    return Plot(
        key="returns",
        title=used.name,
        caption=used.extent,
        help="Each day's log return. Calm and turbulent stretches alternate: that is the memory "
        "that the other plots measure. A long series is thinned without losing its extremes; its "
        "CSV has every day.",
        data=data,
        whole=partial(_every_day, whole, pooled),
        chart=trace_chart,
        **time_axis(whole),
        y=("log_return_percent", "Log return in %"),
        ylim=(-reach, reach),
        pins=("Return",),
        **card,
    )


def _every_day(whole: prices.Series, pooled: Sequence[prices.Series]) -> dict[str, Series]:
    def rows(series: prices.Series, which: Array | slice = slice(None)) -> Columns:
        return dated(series, 100 * series.returns, which)

    used = pooled[0]
    odd = np.array([used.on(suspect.day).argmax() for suspect in used.suspects], int)
    names = [each.name for each in pooled] if len(pooled) > 1 else ["Return"]
    return {
        "Return": [rows(each) | {"name": name} for name, each in zip(names, pooled, strict=True)],
        "Not used": rows(whole, ~np.isin(whole.rows, used.rows)),
        "Suspicious": rows(used, odd),
    }


def understood_table(used: Sequence[prices.Series], remarks: Sequence[str], **card: Any) -> Table:
    first = used[0]
    if len(used) == 1:
        cells = [*map(list, first.understood.items()), *(["Note", n] for n in first.remarks)]
    else:
        cells = [[series.name, series.extent] for series in used[:50]]
    return Table(
        key="understood",
        title="What was understood" if len(used) == 1 else "What was pooled",
        help="How the file was read. For your own file, the sidebar can overrule each choice.",
        columns=["What", "As read"] if len(used) == 1 else ["Series", "Extent"],
        cells=[*cells, *(["Note", remark] for remark in remarks)],
        **card,
    )


def exponents_table(
    data: Mapping[str, stats.Estimate], model: Mapping[str, stats.Estimate], **card: Any
) -> Table:
    cells = [
        [symbol, number(data[name].value if name in data else None, "{:.2f}")]
        + [interval(each.get(name), "{1:.2f} to {2:.2f}") for each in (data, model)]
        for name, symbol in SYMBOLS.items()
    ]
    return Table(
        key="exponents",
        title="Exponents, with their intervals",
        caption="ξ is the tail's exponent; γ₁ and γ₂ say how fast |r| and r² forget.",
        help="The data's interval is for 95%, by block bootstrap. The model's range holds 95% of "
        "its runs of the same length. Pooled runs are independent, but real series often move "
        "together, which makes that range too narrow.",
        columns=["Name", "Data", "Interval", "Model's range"],
        cells=cells,
        **card,
    )
