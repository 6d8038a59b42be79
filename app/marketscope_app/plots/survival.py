"""The share of runs that outlast each time."""

from collections.abc import Mapping

import holoviews as hv
import numpy as np

from marketscope.stats import Survival
from marketscope_app.plots.cards import Datasets, Elements, Plot
from marketscope_app.plots.columns import KEY, Series, band
from marketscope_app.plots.figure import QUIET
from marketscope_app.plots.palette import MARKETS, MUTED


def survival_plot(key: str, title: str, curves: Mapping[str, Survival | None]) -> Plot:
    """Up to eight curves, by name. Time is logarithmic, as lifetimes span decades."""
    known = {name: curve for name, curve in curves.items() if curve}
    first = min((curve.times[1] for curve in known.values()), default=1.0) / 2
    data: dict[str, Series] = {}
    for name, curve in known.items():
        times = np.maximum(curve.times, first).repeat(2)[1:]
        share, low, high = (
            each.repeat(2)[:-1] for each in (curve.surviving, curve.low, curve.high)
        )
        left = np.unique(curve.unfinished)
        data[name], data[f"{name}, 95% interval"] = (times, share), band(times, low, high)
        data[f"{name}, unfinished"] = left, curve.surviving[np.searchsorted(curve.times, left)]
    unfinished = sum(len(curve.unfinished) for curve in known.values())

    def chart(data: Datasets) -> Elements:
        drawn = []
        for name, color in zip(known, MARKETS, strict=False):
            drawn += [
                hv.Polygons(data[f"{name}, 95% interval"]).opts(
                    color=color, fill_alpha=0.13, **QUIET
                ),
                hv.Curve(data[name]).opts(color=color),
                hv.Scatter(data[f"{name}, unfinished"]).opts(
                    color=color, marker="triangle", **QUIET
                ),
            ]
        return [*drawn, hv.Scatter(data["Unfinished"]).opts(color=MUTED, marker="triangle")]

    return Plot(
        key=key,
        title=title,
        caption=f"With 95% intervals. Unfinished runs count while they ran: {unfinished:,}.",
        data=data | {"Unfinished": KEY} if unfinished else data,
        chart=chart,
        x=("survival_time", "Time t"),
        y=("surviving", "Share of runs that last longer"),
        ylim=(-0.03, 1.03),
        logx=True,
    )
