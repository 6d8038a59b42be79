"""The horizon or leverage model over time, and its memory against d."""

from collections.abc import Mapping

import holoviews as hv
import numpy as np

from marketscope import stats
from marketscope import volatility as vo
from marketscope.experiments.estimators import Estimators
from marketscope.volatility import published
from marketscope_app.compute.jobs import Progress
from marketscope_app.plots.cards import Datasets, Elements, Plot, Table
from marketscope_app.plots.cells import Worded, interval, number
from marketscope_app.plots.changes import change_chart
from marketscope_app.plots.columns import EMPTY, Series, band, named
from marketscope_app.plots.figure import QUIET
from marketscope_app.plots.palette import SERIES
from marketscope_app.plots.returns.autocorrelation import GAMMAS
from marketscope_app.plots.returns.daily import Timeline, day_by_day
from marketscope_app.plots.returns.scans import error_chart, scan_caption, scan_series

RETURN = ("return_percent", "Return in %")
EXPONENT = ("horizon_exponent", "Horizon exponent d")


def price_plot(run: vo.VolatilityRun, timeline: Timeline, today: float) -> Plot:
    """`today` is the present log price."""
    prices = run.log_prices + (today - run.returns.sum())
    low, high = (prices.min(), prices.max()) if len(run) else (0, 0)
    return timeline.plot(
        {"Log price": (timeline.days(len(run)), prices)},
        timeline.held("price", low, high),
        key="price",
        title="Price",
        caption="A rise of 0.1 is about 10%.",
        help="The sum of all returns since the run began. Volatility is high while the price is "
        "far from where it has been. An upright dotted line marks a change of parameters.",
        chart=_daily_chart,
        y=("log_price", "Log price s"),
        pins=("Log price",),
    )


def returns_plot(run: vo.VolatilityRun, timeline: Timeline) -> Plot:
    days, returns, sigma = timeline.days(len(run)), 100 * run.returns, 100 * run.volatility
    reach = max(np.abs(returns).max(initial=0), 2 * sigma.max(initial=0))
    edges = np.r_[days, np.nan, days], np.r_[2 * sigma, np.nan, -2 * sigma]
    return timeline.plot(
        {"Return r": (days, returns), "± 2σ": edges},
        timeline.held("returns", -reach, reach),
        key="returns",
        title="Returns and volatility",
        caption=f"Today σ = {sigma[-1]:.3g}%" if len(run) else "",
        help="Each return is the day's volatility σ times a random number. Calm and turbulent "
        "spells last for months.",
        chart=_daily_chart,
        whole=lambda: {"Return r": day_by_day(days, run)["Return"], "± 2σ": EMPTY},
        y=RETURN,
        pins=("Return r", "± 2σ"),
    )


def _daily_chart(data: Datasets) -> Elements:
    return [
        hv.Curve(data["Log price"]).opts(line_width=1.5, **QUIET),
        hv.Curve(data["Return r"]).opts(color=SERIES[0], line_width=0.8, alpha=0.75),
        hv.Curve(data["± 2σ"]).opts(color=SERIES[1], line_width=1),
        *change_chart(data),
    ]


def gammas_plot(job: Progress[vo.Scan], window: tuple[int, int]) -> Plot:
    ds = np.array([1.0, 1.55])
    lower, upper = np.transpose([published.equation_12(d) for d in ds])
    data: dict[str, Series] = {
        "Eq. 12, range of γ₂": band(ds, lower, upper),
        "Eq. 12, γ₁ = 2d − 2": (ds, lower),
        "Paper's γ₁, γ₂": ([vo.HorizonModel().d] * 2, [*published.MODEL_GAMMAS.values()]),
    }
    for name, symbol in GAMMAS.items():
        data |= scan_series(symbol, job.value, "d", name)
    drawn = np.concatenate([[0, 1.4], *(named(data[symbol])["y"] for symbol in GAMMAS.values())])
    return Plot(
        key="gammas",
        title=f"Memory against d, on lags {window[0]} to {window[1]}",
        caption=scan_caption(job.value, "d"),
        help="The decay exponents with all but d as it is, as means of independent runs with 95% "
        "intervals. They grow with the window's lags. Eq. 12 is the paper's, for its own model.",
        data=data,
        chart=_gammas_chart,
        x=EXPONENT,
        y=("decay_exponent", "Exponent γ"),
        xlim=(ds[0], ds[1]),
        ylim=(drawn.min(), 1.05 * drawn.max()),
        pins=("γ",),
        width=4,
        job=job,
    )


def _gammas_chart(data: Datasets) -> Elements:
    return [
        hv.Polygons(data["Eq. 12, range of γ₂"]).opts(color=SERIES[1], fill_alpha=0.13),
        hv.Curve(data["Eq. 12, γ₁ = 2d − 2"]).opts(color=SERIES[0], line_dash="dashed"),
        *error_chart(data, "γ₁", SERIES[0], join=True),
        *error_chart(data, "γ₂", SERIES[1], "square", join=True),
        hv.Scatter(data["Paper's γ₁, γ₂"]).opts(marker="star", size=12),
    ]


def paper_table(
    found: Mapping[str, float],
    ranges: Mapping[str, stats.Estimate] | None,
    runs: int,
    days: int,
    settings: Estimators,
) -> Table:
    """`found` are one run's exponents, and `ranges` an ensemble's once it has finished."""

    def row(name: str, label: str) -> list[str]:
        spread = interval((ranges or {}).get(name))
        ours, *papers = (
            number(values.get(name), "{:.2f}")
            for values in (found, published.MODEL_GAMMAS, published.DATA_GAMMAS)
        )
        return [label, ours, Worded("…", spread.parts) if ranges is None else spread, *papers]

    lags, median = "lags {} to {}".format(*settings.window), f"Median of {runs} runs (95% range)"
    return Table(
        key="paper",
        title="Exponents beside the paper's",
        caption=f"Ours are for {days:,} days, and change with that length and with the window. "
        "The paper's are for its model at d = 1.2 and B = 0.05, and for the index "
        "from 1971 to 2010.",
        help="One run of a process with long memory says little about the next, so the interval is "
        "the range of independent runs of the same length.",
        columns=["Exponent", "This run", median, "Paper's model", "Paper's S&P 500"],
        cells=[
            row("gamma1", f"γ₁, of |r| on {lags}"),
            row("gamma2", f"γ₂, of r² on {lags}"),
            row("hill", f"ξ, of the top {100 * settings.tail:g}%"),
        ],
        width=12,
        rows=0,
    )
