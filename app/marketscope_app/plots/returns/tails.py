"""Tails on log-log axes and the Hill plot, for simulated and real returns alike."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import holoviews as hv
import numpy as np

from marketscope import stats
from marketscope.stats.series import parts_of
from marketscope_app.plots.cards import Datasets, Elements, Plot
from marketscope_app.plots.columns import EMPTY, Series, band
from marketscope_app.plots.figure import QUIET
from marketscope_app.plots.palette import INK, MUTED, SERIES, WARN
from marketscope_app.plots.returns.scans import error_chart

POINTS = 56
EXPONENT = ("tail_exponent", "Exponent ξ")
# The colour, marker and dash of each sample that may be measured.
_LOOKS = {
    "Data": (SERIES[0], "circle", "solid"),
    "Returns": (SERIES[0], "circle", "solid"),
    "Volumes": (SERIES[1], "square", "solid"),
    "Trades": (SERIES[2], "circle", "dashed"),
    "One-day model": (SERIES[1], "square", "dashdot"),
}
MODEL_RUNS, MEAN_OF_RUNS = "95% of model runs", "Returns, mean"


@dataclass(frozen=True, eq=False)
class Tail:
    """What the plots show of one series. It is small, so the series itself can be let go."""

    name: str
    days: int
    mean: float
    sd: float
    distribution: stats.TailDistribution
    fit: stats.TailFit | None
    problem: str  # why there is no fit
    hill_plot: stats.HillPlot | None

    @property
    def exponent(self) -> str:
        if not self.fit:
            return "no exponent"
        low, high = self.fit.interval
        return f"{self.fit.exponent:.2f} ({low:.2f} to {high:.2f})"


def measure_tail(name: str, values: stats.Sample, tail: float) -> Tail:
    fit, problem, plot = None, "", None
    try:
        fit = stats.hill(values, tail)
    except stats.NoExponentError as error:
        problem = str(error)
    with suppress(stats.NoExponentError):
        plot = stats.hill_plot(values)
    joined = np.concatenate(parts_of(values))
    moments = len(joined), float(joined.mean()), float(joined.std())
    return Tail(name, *moments, stats.tail_distribution(values, POINTS), fit, problem, plot)


def tails_plot(
    tails: Sequence[Tail],
    *,
    symbol: str = "|r|",
    shuffled: Tail | None = None,
    whose: str = "",
    **card: Any,
) -> Plot:
    """Each tail in its own standard deviations; the first with its Hill fit and its Gaussian."""
    first = tails[0]
    floor, unit = 0.5 / max(each.days for each in tails), first.sd or 1.0
    largest = max(each.distribution.x.max(initial=0) / (each.sd or 1.0) for each in tails)
    right = next((end for end in (30, 100) if 1.1 * largest < end), 1.5 * largest)
    data = {tail.name: _scaled(tail) for tail in tails} | {"Gaussian": EMPTY, "Hill fit": EMPTY}
    if shuffled:
        data["Shuffled"] = _scaled(shuffled)
    if first.sd:
        x = np.geomspace(0.1, abs(first.mean) / unit + 6.5, 80)
        data["Gaussian"] = x, stats.gaussian_tail(x, mean=first.mean / unit)
    caption = f"No exponent: {first.problem}."
    if fit := first.fit:
        x = np.array([fit.threshold, 1.3 * first.distribution.x[-1]])
        data["Hill fit"] = x / unit, fit.curve(x)
        caption = f"{whose}ξ = {first.exponent}, top {fit.tail:.1%}"
    plot = Plot(
        key="tails",
        title="Fat tails",
        caption=caption,
        help="The share of days on which a size is reached or passed. A power law with exponent "
        "ξ is a straight line here, and a Gaussian plunges. Shuffling the days leaves the tail as "
        "it is. ξ is Hill's estimate; a range beside it is for 95%.",
        data=data,
        chart=_tails_chart,
        x=(f"{first.name.lower()}_size", f"{symbol} in standard deviations"),
        y=("share_of_days", "Share of days"),
        xlim=(0.2, right),
        ylim=(floor, 1.5),
        logx=True,
        logy=True,
        xticks=log_ticks(0.3, right),
        pins=(*_LOOKS, "Hill fit"),
    )
    return replace(plot, **card)


def with_model_runs(plot: Plot, runs: stats.Band | None) -> Plot:
    """A plot of tails over the band of a model's runs, once there is one."""
    if not runs:
        return plot.plus({MODEL_RUNS: []})
    seen, floor = runs.high > 0, plot.limits("y")[0]
    low, high = (np.maximum(edge[seen], floor) for edge in (runs.low, runs.high))
    return plot.plus({MODEL_RUNS: band(runs.x[seen], low, high)})


def _tails_chart(data: Datasets) -> Elements:
    return [
        hv.Polygons(data[MODEL_RUNS]),
        hv.Curve(data["Shuffled"]).opts(color=SERIES[2], line_width=1),
        hv.Curve(data["Gaussian"]).opts(color=MUTED, line_dash="dashed"),
        hv.Curve(data["Hill fit"]).opts(color=WARN, line_width=2.5),
        *(
            hv.Scatter(data[name]).opts(color=color, marker=marker, size=4.5, alpha=0.85)
            for name, (color, marker, _) in _LOOKS.items()
        ),
    ]


def hill_plot(tails: Sequence[Tail], tail: float, **card: Any) -> Plot:
    """The exponent against the share of values fitted."""
    data: dict[str, Series] = {"Fitted tail": {"x": [tail]}}
    for each in tails:
        curve = each.hill_plot
        data[each.name] = (curve.tail, curve.exponent) if curve else EMPTY
        data[f"{each.name}, 95%"] = band(curve.tail, curve.low, curve.high) if curve else []
    middles = [np.median(each.hill_plot.exponent) for each in tails if each.hill_plot]
    top = 5 * max(2.0, np.ceil(1.3 * max(middles, default=0) / 5))
    left = min(10 / max(each.days for each in tails), tail)
    return Plot(
        key="hill",
        title="Hill plot",
        caption="A power law would be level.",
        hint="Drag the line.",
        help="Hill's exponent against the share of the largest values that it is fitted to, "
        "with its 95% interval. If the curve never levels off, ξ says as much about the cut-off "
        "as about the market.",
        data=data,
        chart=_hill_chart,
        x=("tail_fitted", "Tail fitted"),
        y=EXPONENT,
        xlim=(left, max(0.2, tail)),
        ylim=(0, top),
        logx=True,
        xticks={share: f"{100 * share:g}%" for share in (1e-5, 1e-4, 1e-3, 1e-2, 0.1)},
        pins=tuple(_LOOKS),
        drags={"Fitted tail": "estimators.tail"},
        **card,
    )


def _hill_chart(data: Datasets) -> Elements:
    drawn = []
    for name, (color, _, dash) in _LOOKS.items():
        drawn.append(hv.Polygons(data[f"{name}, 95%"]).opts(color=color, fill_alpha=0.13, **QUIET))
        drawn.append(hv.Curve(data[name]).opts(color=color, line_dash=dash))
    paper = hv.HLines(data["Paper"]).opts(color=INK, line_dash="dotted", show_legend=True)
    drawn += error_chart(data, MEAN_OF_RUNS, INK, "diamond")
    return [*drawn, paper, hv.VLines(data["Fitted tail"]).opts(color=WARN)]


def log_ticks(low: float, high: float) -> dict[float, str]:
    """Ticks at 1 and 3 times the powers of ten, for an axis too short for the powers alone."""
    ticks = (float(f"{lead}e{power}") for power in range(-4, 9) for lead in (1, 3))
    return {tick: f"{tick:g}" for tick in ticks if low <= tick <= high}


def _scaled(tail: Tail) -> Series:
    return tail.distribution.x / (tail.sd or 1.0), tail.distribution.probability
