"""The herding model over time, its link to Eq. 8, and its exponent against its parameters."""

import math
from collections.abc import Mapping

import holoviews as hv
import numpy as np

from marketscope import volatility as vo
from marketscope.volatility import published
from marketscope.volatility.scans import FUNDAMENTALIST_VELOCITIES, OMEGAS, TRADER_COUNTS
from marketscope_app.compute.jobs import Progress
from marketscope_app.plots.cards import Datasets, Elements, Plot, Table
from marketscope_app.plots.cells import Worded, interval
from marketscope_app.plots.changes import change_chart
from marketscope_app.plots.columns import EMPTY, Series, band, named, strokes
from marketscope_app.plots.palette import INK, SERIES
from marketscope_app.plots.returns.daily import Timeline, day_by_day
from marketscope_app.plots.returns.opinion_groups import BUY_COLOR, SELL_COLOR
from marketscope_app.plots.returns.scans import error_bars, error_chart, scan_caption, scan_series
from marketscope_app.plots.returns.tails import EXPONENT, log_ticks

NAMES = {"returns": "Returns", "trades": "Trades", "one_day": "One-day model"}
RETURN = ("buyers_less_sellers", "Return r")
TABLE_TAILS = (0.001, 0.005, 0.01, 0.05)
_STROKES = ("More buyers", "Today", "More sellers")
_DECADES = {10.0**power: f"{10**power:,}" for power in range(5)}


def returns_plot(run: vo.HerdingRun, timeline: Timeline) -> Plot:
    days, r = timeline.days(len(run)), run.returns
    reach = float(np.abs(r).max())
    rises, falls = (strokes(days[side], 0, r[side]) for side in (r > 0, r < 0))
    return timeline.plot(
        dict(zip(_STROKES, (rises, ([0], r[-1:]), falls), strict=True)),
        timeline.held("returns", -reach, reach),
        key="returns",
        title="Returns",
        caption=f"Today r = {r[-1]:,}, from {run.trades[-1]:,} trades".replace("-", "−"),
        help="A day's return is the number of buyers minus the number of sellers. "
        "An upright dotted line marks a change of parameters.",
        chart=_daily_chart,
        whole=lambda: dict.fromkeys(_STROKES, EMPTY) | day_by_day(days, run),
        y=RETURN,
        pins=("More",),
    )


def group_count_plot(run: vo.HerdingRun, timeline: Timeline, n0: int) -> Plot:
    days, top = timeline.days(len(run)), 3.0 * max(n0, run.groups.max())
    steps = np.repeat(days, 2) + np.tile([-0.5, 0.5], len(days))
    return timeline.plot(
        {"Groups": (steps, np.repeat(run.groups, 2)), "Today": ([0], run.groups[-1:])},
        (0.8, top),
        key="groups",
        title="Opinion groups",
        caption="Their number dips after each large move.",
        help="The number of groups into which the traders fall each day. When there are few, one "
        "group's decision moves the price a long way, which in turn keeps them few.",
        chart=_daily_chart,
        whole=lambda: {"Groups": (days, run.groups), "Today": EMPTY},
        y=("groups", "Groups c"),
        logy=True,
        yticks=_DECADES if n0 < 10**4 else None,
        pins=("Groups",),
    )


def _daily_chart(data: Datasets) -> Elements:
    return [
        hv.Curve(data["More buyers"]).opts(color=BUY_COLOR, line_width=2.6),
        hv.Curve(data["More sellers"]).opts(color=SELL_COLOR, line_width=2.6),
        hv.Curve(data["Groups"]).opts(color=SERIES[2], line_width=1.6),
        hv.Scatter(data["Today"]).opts(show_legend="Groups" in data),
        *change_chart(data),
    ]


def variance_plot(link: vo.VarianceLink, model: vo.HerdingModel, one_day: vo.OneDayModel) -> Plot:
    right = max(1.6 * link.yesterday.max(initial=0), 10)
    sizes = np.geomspace(1, min(right, model.n0), 40)
    data = error_bars("Simulated", link.yesterday, link.variance, link.low, link.high)
    data["Exact"] = sizes, model.conditional_variance(sizes)
    data["Eq. 8"] = sizes, one_day.conditional_variance(sizes)
    return Plot(
        key="variance",
        title="From traders to an equation",
        caption="Eq. 8 gives today's variance as 2p n₀ |r|.",
        help="The mean of r² on the days after a move of a given size, with its 95% interval. "
        "Eq. 8 takes all groups as equally large, and so falls short after small moves.",
        data=data if model.p else {},
        chart=_variance_chart,
        x=("yesterdays_move", "Yesterday's |r|"),
        y=("todays_variance", "Today's variance"),
        xlim=(0.85, right),
        logx=True,
        logy=True,
        xticks=log_ticks(1, right),
        pins=("Exact", "Eq. 8", "Simulated"),
    )


def _variance_chart(data: Datasets) -> Elements:
    return [
        hv.Curve(data["Exact"]).opts(line_width=1.6),
        hv.Curve(data["Eq. 8"]).opts(color=SERIES[1], line_dash="dashed"),
        *error_chart(data, "Simulated", SERIES[0]),
    ]


def omega_plot(job: Progress[vo.Scan]) -> Plot:
    returns, error = published.MODEL_TAILS["returns"]
    data = error_bars("Paper, returns", [1], [returns], [returns - error], [returns + error])
    for name in ("returns", "trades"):
        data |= scan_series(NAMES[name], job.value, "omega", name)
    return Plot(
        key="omega",
        title="Tail exponent against ω",
        caption=scan_caption(job.value, "ω"),
        help="Hill's exponent at the present tail, as the mean of independent runs with its 95% "
        "interval. At small ω the returns pile up at n₀, and there is no exponent.",
        data=data,
        chart=_omega_chart,
        x=("omega", "Herding exponent ω"),
        y=EXPONENT,
        xlim=(OMEGAS[0] - 0.05, OMEGAS[-1] + 0.05),
        ylim=None if job.value and job.value.points else (2, 7),
        pins=("Returns", "Trades"),
        job=job,
    )


def _omega_chart(data: Datasets) -> Elements:
    return [
        *error_chart(data, "Returns", SERIES[0], join=True),
        *error_chart(data, "Trades", SERIES[2], "square", join=True),
        *error_chart(data, "Paper, returns", INK, "star"),
    ]


def traders_plot(job: Progress[vo.Scan]) -> Plot:
    ends, (low, high) = (TRADER_COUNTS[0] / 1.5, TRADER_COUNTS[-1] * 1.5), published.TABLE_2_RANGE
    data: dict[str, Series] = {}
    for V_f in FUNDAMENTALIST_VELOCITIES:
        data |= scan_series(f"V_f = {V_f}", job.value, "n0", "returns", V_f=V_f)
    drawn = np.concatenate([[3, 4.5], *(named(series)["y"] for series in data.values())])
    return Plot(
        key="table2",
        title="Tail exponent against n₀ and V_f",
        caption=scan_caption(job.value, "n₀, V_f"),
        help="The paper's Table 2: the exponent of returns hardly depends on the number of "
        "traders, or on how often fundamentalists trade. Means of runs, with 95% intervals.",
        data=data | {"Paper's range": band(ends, [low] * 2, [high] * 2)},
        chart=_traders_chart,
        x=("traders", "Traders n₀"),
        y=EXPONENT,
        xlim=ends,
        ylim=(np.nanmin(drawn), np.nanmax(drawn)),
        logx=True,
        xticks={n0: f"{n0:,}" for n0 in TRADER_COUNTS},
        pins=("V_f",),
        job=job,
    )


def _traders_chart(data: Datasets) -> Elements:
    drawn = [hv.Polygons(data["Paper's range"])]
    markers = "circle", "square", "triangle", "diamond"
    for V_f, color, marker in zip(FUNDAMENTALIST_VELOCITIES, SERIES, markers, strict=True):
        drawn += error_chart(data, f"V_f = {V_f}", color, marker, join=True)
    return drawn


def paper_table(job: Progress[dict[str, vo.Scan]]) -> Table:
    """From the scans of the herding model over tails, and of the one-day model if it is shown."""

    def printed(paper: Mapping[str, tuple[float, float]], name: str) -> Worded:
        value, error = paper.get(name, (math.nan, math.nan))
        return Worded(
            f"{value:.2f} ± {error:.2f}" if name in paper else "", {"": value, "error": error}
        )

    scans, cells = job.value or {}, []
    rows = [("returns", "herding", "returns"), ("trades", "herding", "trades")]
    for name, model, series in (*rows, ("one_day", "one_day", "returns")):
        if scan := scans.get(model):
            ours = (interval(point.exponents.get(series)) for point in scan.points[1:])
            papers = (printed(own, name) for own in (published.MODEL_TAILS, published.DATA_TAILS))
            cells.append([NAMES[name], *ours, *papers])
    tops = (f"Top {100 * tail:g}%" for tail in TABLE_TAILS)
    ours_are = "".join(
        f"Ours are means of {s.runs} runs, with 95% intervals. " for s in [*scans.values()][:1]
    )
    return Table(
        key="paper",
        title="Tail exponents beside the paper's",
        caption=f"{ours_are}The paper's are for ω = 1 and p = 0.0154. It finds about 4 for both "
        "returns and trades, which our runs give at no single cut-off.",
        help="Hill's exponent of the model at four cut-offs, and the paper's for its simulation "
        "and for 309 stocks of the S&P 500. A dash means that most runs have no exponent.",
        columns=["Series", *tops, "Paper's model", "Paper's stocks"],
        cells=cells,
        width=12,
        rows=0,
        job=job,
    )
