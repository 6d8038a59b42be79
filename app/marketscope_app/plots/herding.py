"""The herding model over time, its link to Eq. 8, and its exponent against its parameters."""

import numpy as np

from marketscope import stats
from marketscope import volatility as vo
from marketscope.arrays import Array
from marketscope.volatility import published
from marketscope.volatility.ensembles import exponent_or_none
from marketscope.volatility.scans import FUNDAMENTALIST_VELOCITIES, OMEGAS, TRADER_COUNTS
from marketscope_app.compute.jobs import Progress
from marketscope_app.plots.cards import Axis, Figure, Table
from marketscope_app.plots.daily import Timeline, stems
from marketscope_app.plots.layers import Layer, Line, Points, band
from marketscope_app.plots.opinion_groups import BUY_COLOR, SELL_COLOR
from marketscope_app.plots.scans import error_bars, scan_caption, scan_layers
from marketscope_app.plots.tails import MARKERS, log_ticks

NAMES = {"returns": "Returns", "trades": "Trades", "one_day": "One-day model"}
COLORS = {"returns": "series1", "trades": "series3", "one_day": "series2"}
TABLE_TAILS = (0.001, 0.005, 0.01, 0.05)
_DECADES = {10.0**power: f"{10**power:,}" for power in range(5)}


def returns_figure(run: vo.HerdingRun, timeline: Timeline) -> Figure:
    days, r = timeline.days(len(run)), run.returns
    reach = float(np.abs(r).max())
    layers = [
        stems("More buyers", days[r > 0], r[r > 0], color=BUY_COLOR, width=2.6),
        stems("More sellers", days[r < 0], r[r < 0], color=SELL_COLOR, width=2.6),
        Points("Today", [0], r[-1:], legend=False, pin=False),
    ]
    return timeline.figure(
        Axis("Return r", timeline.held("returns", -reach, reach)),
        layers,
        key="returns",
        title="Returns",
        caption=f"Today r = {r[-1]:,}, from {run.trades[-1]:,} trades".replace("-", "−"),
        help="A day's return is the number of buyers minus the number of sellers. "
        "An upright dotted line marks a change of parameters.",
        width=4,
    )


def group_count_figure(run: vo.HerdingRun, timeline: Timeline, n0: int) -> Figure:
    days, top = timeline.days(len(run)), 3.0 * max(n0, run.groups.max())
    steps = np.repeat(days, 2) + np.tile([-0.5, 0.5], len(days))
    layers = [
        Line("Groups", steps, np.repeat(run.groups, 2), color="series3", width=1.6),
        Points("Today", [0], run.groups[-1:], pin=False),
    ]
    return timeline.figure(
        Axis("Groups c", (0.8, top), log=True, ticks=_DECADES if n0 < 10**4 else None),
        layers,
        key="groups",
        title="Opinion groups",
        caption="Their number dips after each large move.",
        help="The number of groups into which the traders fall each day. When there are few, one "
        "group's decision moves the price a long way, which in turn keeps them few.",
        width=4,
    )


def variance_figure(
    link: vo.VarianceLink, model: vo.HerdingModel, one_day: vo.OneDayModel
) -> Figure:
    right = max(1.6 * link.yesterday.max(initial=0), 10)
    sizes = np.geomspace(1, min(right, model.n0), 40)
    layers = [
        Line("Exact", sizes, model.conditional_variance(sizes), width=1.6),
        Line("Eq. 8", sizes, one_day.conditional_variance(sizes), color="series2", dash="dashed"),
        *error_bars("Simulated", link.yesterday, link.variance, link.low, link.high, "series1"),
    ]
    return Figure(
        key="variance",
        title="From traders to an equation",
        caption="Eq. 8 gives today's variance as 2p n₀ |r|.",
        help="The mean of r² on the days after a move of a given size, with its 95% interval. "
        "Eq. 8 takes all groups as equally large, and so falls short after small moves.",
        x=Axis("Yesterday's |r|", (0.85, right), log=True, ticks=log_ticks(1, right)),
        y=Axis("Today's variance", log=True),
        layers=layers if model.p else [],
    )


def omega_figure(job: Progress[vo.Scan]) -> Figure:
    returns, error = published.MODEL_TAILS["returns"]
    layers = [
        *scan_layers("Returns", job.value, "omega", "returns", "series1"),
        *scan_layers("Trades", job.value, "omega", "trades", "series3", "square"),
        *error_bars(
            "Paper, returns", [1], [returns], [returns - error], [returns + error], "ink", "star"
        ),
    ]
    return Figure(
        key="omega",
        title="Tail exponent against ω",
        caption=scan_caption(job.value, "ω"),
        help="Hill's exponent at the present tail, as the mean of independent runs with its 95% "
        "interval. At small ω the returns pile up at n₀, and there is no exponent.",
        x=Axis("Herding exponent ω", (OMEGAS[0] - 0.05, OMEGAS[-1] + 0.05)),
        y=Axis("Exponent ξ", None if job.value and job.value.points else (2, 7)),
        layers=layers,
        job=job,
    )


def traders_figure(job: Progress[vo.Scan]) -> Figure:
    ends, (low, high) = (TRADER_COUNTS[0] / 1.5, TRADER_COUNTS[-1] * 1.5), published.TABLE_2_RANGE
    layers: list[Layer] = [
        band("Paper's range", ends, [low] * 2, [high] * 2, color="muted", pin=False)
    ]
    for place, (V_f, marker) in enumerate(zip(FUNDAMENTALIST_VELOCITIES, MARKERS, strict=True)):
        name, color = f"V_f = {V_f}", f"series{place + 1}"
        layers += scan_layers(name, job.value, "n0", "returns", color, marker, V_f=V_f)
    drawn = np.concatenate([[3, 4.5], *(layer.y for layer in layers if isinstance(layer, Line))])
    return Figure(
        key="table2",
        title="Tail exponent against n₀ and V_f",
        caption=scan_caption(job.value, "n₀, V_f"),
        help="The paper's Table 2: the exponent of returns hardly depends on the number of "
        "traders, or on how often fundamentalists trade. Means of runs, with 95% intervals.",
        x=Axis("Traders n₀", ends, log=True, ticks={n0: f"{n0:,}" for n0 in TRADER_COUNTS}),
        y=Axis("Exponent ξ", (np.nanmin(drawn), np.nanmax(drawn))),
        layers=layers,
        job=job,
    )


def paper_table(series: dict[str, Array]) -> Table:
    def quoted(values: dict[str, tuple[float, float]], name: str) -> str:
        return "{:.2f} ± {:.2f}".format(*values[name]) if name in values else ""

    def ours(values: Array, tail: float) -> str:
        exponent = exponent_or_none(stats.hill, values, tail)
        return "none" if exponent is None else f"{exponent:.2f}"

    return Table(
        key="paper",
        title="Tail exponents beside the paper's",
        caption="The paper's are for ω = 1 and p = 0.0154. It finds about 4 for both "
        "returns and trades, which a long run of ours gives at no single cut-off.",
        help="Hill's exponent of the measured run at four cut-offs, and the paper's for its "
        "simulation and for 309 stocks of the S&P 500.",
        columns=[
            "",
            *(f"Top {100 * tail:g}%" for tail in TABLE_TAILS),
            "Paper's model",
            "Paper's stocks",
        ],
        cells=[
            [
                NAMES[name],
                *(ours(values, tail) for tail in TABLE_TAILS),
                quoted(published.MODEL_TAILS, name),
                quoted(published.DATA_TAILS, name),
            ]
            for name, values in series.items()
        ],
        width=12,
        rows=0,
    )
