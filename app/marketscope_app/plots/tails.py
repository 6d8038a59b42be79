"""Tails on log-log axes and the Hill plot, for simulated and real returns alike."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from marketscope import stats
from marketscope.stats.series import parts_of
from marketscope_app.plots.cards import Axis, Figure
from marketscope_app.plots.layers import Layer, Line, Marker, Points, Rule, band

POINTS = 56
MARKERS: tuple[Marker, ...] = ("circle", "square", "triangle", "diamond")


@dataclass(frozen=True, eq=False)
class Tail:
    """What the figures show of one series. It is small, so the series itself can be let go."""

    name: str
    color: str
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


def measure_tail(name: str, values: stats.Sample, tail: float, color: str = "series1") -> Tail:
    fit, problem, plot = None, "", None
    try:
        fit = stats.hill(values, tail)
    except stats.NoExponentError as error:
        problem = str(error)
    with suppress(stats.NoExponentError):
        plot = stats.hill_plot(values)
    joined = np.concatenate(parts_of(values))
    moments = len(joined), float(joined.mean()), float(joined.std())
    return Tail(name, color, *moments, stats.tail_distribution(values, POINTS), fit, problem, plot)


def tails_figure(
    tails: Sequence[Tail],
    *,
    symbol: str = "|r|",
    shuffled: Tail | None = None,
    ensemble: stats.Band | None = None,
    ensemble_name: str = "95% of model runs",
    **card: Any,
) -> Figure:
    """Each tail in its own standard deviations; the first with its Hill fit and its Gaussian."""
    first = tails[0]
    floor, unit = 0.5 / max(each.days for each in tails), first.sd or 1.0
    largest = max(each.distribution.x.max(initial=0) / (each.sd or 1.0) for each in tails)
    right = next((end for end in (30, 100) if 1.1 * largest < end), 1.5 * largest)
    layers: list[Layer] = []
    if ensemble:
        seen = ensemble.high > 0
        low, high = (np.maximum(edge[seen], floor) for edge in (ensemble.low, ensemble.high))
        layers.append(band(ensemble_name, ensemble.x[seen], low, high, color="muted", pin=False))
    for place, tail in enumerate(tails):
        look: dict[str, Any] = {"color": tail.color, "marker": MARKERS[place % len(MARKERS)]}
        layers.append(Points(tail.name, *_scaled(tail), size=4.5, alpha=0.85, **look))
    if shuffled:
        layers.append(Line("Shuffled", *_scaled(shuffled), color="series3", width=1, pin=False))
    if first.sd:
        x = np.geomspace(0.1, abs(first.mean) / unit + 6.5, 80)
        gaussian = stats.gaussian_tail(x, mean=first.mean / unit)
        layers.append(Line("Gaussian", x, gaussian, color="muted", dash="dashed", pin=False))
    caption = f"No exponent: {first.problem}."
    if fit := first.fit:
        x = np.array([fit.threshold, 1.3 * first.distribution.x[-1]])
        layers.append(Line("Hill fit", x / unit, fit.curve(x), color="warn", width=2.5))
        caption = f"ξ = {first.exponent}, top {fit.tail:.1%}"
    defaults: dict[str, Any] = {
        "key": "tails",
        "title": "Fat tails",
        "caption": caption,
        "help": "The share of days on which a size is reached or passed. A power law with exponent "
        "ξ is a straight line here, and a Gaussian plunges. Shuffling the days leaves the tail as "
        "it is. ξ is Hill's estimate; a range beside it is for 95%.",
    }
    return Figure(
        x=Axis(f"{symbol} in standard deviations", (0.2, right), True, log_ticks(0.3, right)),
        y=Axis("Share of days", (floor, 1.5), log=True),
        layers=layers,
        **defaults | card,
    )


def hill_figure(
    tails: Sequence[Tail],
    tail: float,
    *,
    drags: str = "",
    guides: Sequence[Layer] = (),
    **card: Any,
) -> Figure:
    """The exponent against the share of values fitted. `drags` is the path that sets `tail`."""
    layers: list[Layer] = []
    for place, each in enumerate(tails):
        if plot := each.hill_plot:
            name, dash = each.name, ("solid", "dashed", "dashdot", "dotted")[place % 4]
            interval = band(
                f"{name}, 95%",
                plot.tail,
                plot.low,
                plot.high,
                color=each.color,
                alpha=0.13,
                legend=False,
                pin=False,
            )
            layers += [interval, Line(name, plot.tail, plot.exponent, color=each.color, dash=dash)]  # type: ignore[arg-type]
    layers += [*guides, Rule("Fitted tail", [tail], color="warn", drags=drags, legend=False)]
    middles = [np.median(each.hill_plot.exponent) for each in tails if each.hill_plot]
    top = 5 * max(2.0, np.ceil(1.3 * max(middles, default=0) / 5))
    left = min(10 / max(each.days for each in tails), tail)
    ticks = {share: f"{100 * share:g}%" for share in (1e-5, 1e-4, 1e-3, 1e-2, 0.1)}
    defaults: dict[str, Any] = {
        "key": "hill",
        "title": "Hill plot",
        "caption": "A power law would be level." + " Drag the line." * bool(drags),
        "help": "Hill's exponent against the share of the largest values that it is fitted to, "
        "with its 95% interval. If the curve never levels off, ξ says as much about the cut-off "
        "as about the market.",
    }
    return Figure(
        x=Axis("Tail fitted", (left, max(0.2, tail)), log=True, ticks=ticks),
        y=Axis("Exponent ξ", (0, top)),
        layers=layers,
        **defaults | card,
    )


def log_ticks(low: float, high: float) -> dict[float, str]:
    """Ticks at 1 and 3 times the powers of ten, for an axis too short for the powers alone."""
    ticks = (float(f"{lead}e{power}") for power in range(-4, 9) for lead in (1, 3))
    return {tick: f"{tick:g}" for tick in ticks if low <= tick <= high}


def _scaled(tail: Tail) -> tuple[Any, Any]:
    return tail.distribution.x / (tail.sd or 1.0), tail.distribution.probability
