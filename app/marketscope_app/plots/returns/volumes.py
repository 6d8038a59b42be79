"""Real volumes beside the herding model's trades, and the ω that their tails point to."""

import math
from collections.abc import Mapping
from typing import Any

import holoviews as hv
import numpy as np

from marketscope import prices, stats
from marketscope import volatility as vo
from marketscope.arrays import Floats
from marketscope.errors import sentence
from marketscope.volatility import published
from marketscope_app.plots.cards import Datasets, Elements, Plot, Table
from marketscope_app.plots.cells import BLANK, Worded, interval, number
from marketscope_app.plots.columns import EMPTY, Series, strokes
from marketscope_app.plots.figure import QUIET
from marketscope_app.plots.palette import SERIES
from marketscope_app.plots.returns.dates import dated, time_axis, trace
from marketscope_app.plots.returns.tails import EXPONENT

# For each kind of the model's output: its name, and that of the data that it stands for.
KINDS = {"returns": ("Returns", "Returns"), "trades": ("Trades", "Volumes")}
Calibrations = Mapping[str, vo.Calibration | str]  # or why there is none


def volumes_plot(series: prices.Series, detrended: Floats, **card: Any) -> Plot:
    assert series.volumes is not None
    volumes, trend = series.volumes, series.volumes / detrended
    more = {"Trend": trend, "Volume over trend": detrended}
    link = stats.volume_correlation(stats.normalise(series.returns), [detrended])
    return Plot(
        key="volumes",
        title=f"Volumes: {series.name}",
        caption="" if link is None else f"Over its trend, volume correlates {link:.2f} with |r|",
        help="Volumes grow over the years and jump at a split, which has nothing to do with "
        "herding. So each day's is divided by the median of the year around it.",
        data={"Each day": trace(series, volumes), "Trend": trace(series, trend)},
        whole=lambda: {"Each day": dated(series, volumes) | {"more": more}, "Trend": EMPTY},
        chart=_volumes_chart,
        **time_axis(series),
        y=("volume", "Volume"),
        logy=True,
        pins=("Trend",),
        **card,
    )


def _volumes_chart(data: Datasets) -> Elements:
    return [
        hv.Curve(data["Each day"]).opts(color=SERIES[1], line_width=0.8, alpha=0.6),
        hv.Curve(data["Trend"]),
    ]


def omega_plot(
    scan: vo.Scan | None, fits: Mapping[str, stats.TailFit], found: Calibrations, **card: Any
) -> Plot:
    data: dict[str, Series] = {}
    for kind, (model, real) in KINDS.items():
        data[f"Model's {model.lower()}"] = tuple(scan.curve("omega", kind)[:2]) if scan else EMPTY
        data[f"Real {real.lower()}"] = data[f"{real}, interval"] = EMPTY
        if isinstance(own := found.get(kind), vo.Calibration):
            low, high = np.clip(own.omega[1:], *own.span)
            data[f"Real {real.lower()}"] = [own.omega.value], [fits[kind].exponent]
            data[f"{real}, interval"] = strokes([fits[kind].exponent], low, [high])[::-1]
    return Plot(
        key="omega",
        title="Which ω has this tail?",
        caption="The smaller ω, the more traders herd after a large move.",
        help="The curves are the herding model's tail exponents, each point the mean of 8 runs of "
        "100,000 days. A dot lies where the curve reaches the data's exponent, with its 95% "
        "interval. If herding explains both tails, both dots have one ω.",
        data=data,
        chart=_omega_chart,
        x=("herding_exponent", "Herding exponent ω"),
        y=EXPONENT,
        xlim=(0.7, 1.8),
        ylim=(2, max([9, *(1.1 * fit.exponent for fit in fits.values())])),
        pins=("Model's", "Real"),
        **card,
    )


def _omega_chart(data: Datasets) -> Elements:
    return [
        hv.Curve(data["Model's returns"]).opts(color=SERIES[0], line_width=1.5),
        hv.Curve(data["Model's trades"]).opts(color=SERIES[2], line_width=1.5, line_dash="dashed"),
        hv.Curve(data["Returns, interval"]).opts(color=SERIES[0], line_width=3, **QUIET),
        hv.Curve(data["Volumes, interval"]).opts(color=SERIES[1], line_width=3, **QUIET),
        hv.Scatter(data["Real returns"]).opts(color=SERIES[0], size=11),
        hv.Scatter(data["Real volumes"]).opts(color=SERIES[1], size=11, marker="square"),
    ]


def calibration_table(
    fits: Mapping[str, stats.TailFit],
    model: Mapping[str, stats.TailFit],
    found: Calibrations,
    **card: Any,
) -> Table:
    def column(kind: str) -> list[Worded]:
        fit, run, own = fits.get(kind), model.get(kind), found.get(kind)
        cells = [interval(fit.estimate if fit else None)]
        cells += [
            number(run.exponent if run else None, "{:.2f}"),
            number(published.DATA_TAILS[kind][0], "{:.2f}"),
        ]
        if not isinstance(own, vo.Calibration):
            return [*cells, *[Worded(BLANK, {"": math.nan})] * 2]
        return [*cells, omega_words(own.omega, own.span), omega_words(own.robust, own.span)]

    rows = [
        "Data's ξ",
        "Model's ξ at the slider's ω",
        "Paper's ξ, 309 stocks",
        "Calibrated ω",
        "The same, robust",
    ]
    problems = (sentence(why) for why in found.values() if isinstance(why, str))
    return Table(
        key="calibration",
        title="Tails, and the ω that they imply",
        caption=" ".join(problems),
        help="Intervals are for 95%. The first one for ω holds if large days come as the herding "
        "model has them. The robust one is from the series' own blocks of days, and is wider where "
        "they come in a few crises. An end marked < or > lies beyond the ω that set the tail.",
        columns=["What", *(real for _, real in KINDS.values())],
        cells=[*map(list, zip(rows, *map(column, KINDS), strict=True))],
        **card,
    )


def omega_words(omega: stats.Estimate, span: tuple[float, float]) -> Worded:
    low = f"{omega.low:.2f}" if math.isfinite(omega.low) else f"<{span[0]:g}"
    high = f"{omega.high:.2f}" if math.isfinite(omega.high) else f">{span[1]:g}"
    return Worded(f"{omega.value:.2f} ({low} to {high})", interval(omega).parts)
