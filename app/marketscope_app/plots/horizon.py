"""The horizon model over time, its stable region, and its memory against d."""

from collections.abc import Mapping

import numpy as np

from marketscope import stats
from marketscope import volatility as vo
from marketscope.arrays import Floats
from marketscope.experiments.estimators import Estimators
from marketscope.volatility import published
from marketscope_app.compute.jobs import Progress
from marketscope_app.plots.autocorrelation import GAMMAS
from marketscope_app.plots.cards import Axis, Figure, Table
from marketscope_app.plots.daily import Timeline
from marketscope_app.plots.layers import Layer, Line, Points, Text, band
from marketscope_app.plots.scans import scan_caption, scan_layers


def price_figure(run: vo.VolatilityRun, timeline: Timeline, today: float) -> Figure:
    """`today` is the present log price."""
    prices = run.log_prices + (today - run.returns.sum())
    low, high = (prices.min(), prices.max()) if len(run) else (0, 0)
    return timeline.figure(
        Axis("Log price s", timeline.held("price", low, high)),
        [Line("Log price", timeline.days(len(run)), prices, width=1.5, legend=False)],
        key="price",
        title="Price",
        caption="A rise of 0.1 is about 10%.",
        help="The sum of all returns since the run began. Volatility is high while the price is "
        "far from where it has been. An upright dotted line marks a change of parameters.",
        width=4,
    )


def returns_figure(run: vo.VolatilityRun, timeline: Timeline) -> Figure:
    days, returns, sigma = timeline.days(len(run)), 100 * run.returns, 100 * run.volatility
    reach = max(np.abs(returns).max(initial=0), 2 * sigma.max(initial=0))
    edges = np.r_[days, np.nan, days], np.r_[2 * sigma, np.nan, -2 * sigma]
    return timeline.figure(
        Axis("Return in %", timeline.held("returns", -reach, reach)),
        [
            Line("Return r", days, returns, color="series1", width=0.8, alpha=0.75),
            Line("± 2σ", *edges, color="series2", width=1),
        ],
        key="returns",
        title="Returns and volatility",
        caption=f"Today σ = {sigma[-1]:.3g}%" if len(run) else "",
        help="Each return is the day's volatility σ times a random number. Calm and turbulent "
        "spells last for months.",
        width=4,
    )


def limit_between(limits: Mapping[float, float], d: float | Floats) -> Floats:
    """B* from its values at a few d. Its logarithm is so smooth that four give it to 0.5%."""
    logs = np.log([*limits.values()])
    return np.exp(np.polyval(np.polyfit([*limits], logs, len(limits) - 1), d))


def stability_figure(
    model: vo.HorizonModel, limit: float | None, limits: Mapping[float, float] | None
) -> Figure:
    """`limits` gives B* at some values of d, and `limit` is B* at the model's own."""
    left, right = min(1.0, model.d) - 0.03, max(1.6, model.d) + 0.03
    top = max(0.3, 1.15 * model.B, 1.15 * (limit or 0))
    layers: list[Layer] = []
    if limits:
        d = np.linspace(min(limits) - 0.03, max(limits) + 0.03, 60)
        edge = limit_between(limits, d)
        unstable = band(
            "Explodes", d, edge, np.maximum(edge, top), color="warn", alpha=0.14, pin=False
        )
        layers += [unstable, Line("Limit B*", d, edge, color="warn")]
    if limit:
        layers.append(
            Points("B* at this d", [model.d], [limit], color="warn", size=6, legend=False)
        )
    layers += [
        Points("Now", [model.d], [model.B], color="accent", size=11),
        Text(
            "Stable", [right - 0.03], [0.02 * top], color="muted", align="right", baseline="bottom"
        ),
    ]
    return Figure(
        key="stability",
        title="Feedback against its limit",
        caption=f"B is {model.B / limit:.0%} of B* = {limit:.3g}" if limit else "Finding B*…",
        help="Above B* each turbulent spell breeds a larger one, and the volatility grows without "
        "bound. The closer B comes, the fatter the tails. Click to choose d and B.",
        x=Axis("Horizon exponent d", (left, right)),
        y=Axis("Feedback B", (0, top)),
        layers=layers,
        listens=["tap"],
        width=4,
    )


def gammas_figure(job: Progress[vo.Scan], window: tuple[int, int]) -> Figure:
    ds = np.array([1.0, 1.55])
    lower, upper = np.transpose([published.equation_12(d) for d in ds])
    paper_d = vo.HorizonModel().d
    layers = [
        band("Eq. 12, range of γ₂", ds, lower, upper, color="series2", alpha=0.13, pin=False),
        Line("Eq. 12, γ₁ = 2d − 2", ds, lower, color="series1", dash="dashed", pin=False),
        *scan_layers("γ₁", job.value, "d", "gamma1", "series1"),
        *scan_layers("γ₂", job.value, "d", "gamma2", "series2", "square"),
        Points(
            "Paper's γ₁, γ₂",
            [paper_d] * 2,
            [*published.MODEL_GAMMAS.values()],
            marker="star",
            size=12,
            pin=False,
        ),
    ]
    drawn = np.concatenate([[0, 1.4], *(each.y for each in layers if isinstance(each, Points))])
    return Figure(
        key="gammas",
        title=f"Memory against d, on lags {window[0]} to {window[1]}",
        caption=scan_caption(job.value, "d"),
        help="The decay exponents at the present A, B and M, as means of independent runs with 95% "
        "intervals, beside the paper's Eq. 12. They grow with the window's lags.",
        x=Axis("Horizon exponent d", (ds[0], ds[1])),
        y=Axis("Exponent γ", (drawn.min(), 1.05 * drawn.max())),
        layers=layers,
        job=job,
    )


def paper_table(
    found: Mapping[str, float],
    ranges: Mapping[str, stats.Estimate] | None,
    runs: int,
    days: int,
    settings: Estimators,
) -> Table:
    """`found` are one run's exponents, and `ranges` an ensemble's once it has finished."""

    def row(name: str, label: str) -> list[str]:
        spread = "…" if ranges is None else "none"
        if ranges and name in ranges:
            spread = "{:.2f} ({:.2f} to {:.2f})".format(*ranges[name])
        ours, *papers = (
            f"{values[name]:.2f}" if name in values else ""
            for values in (found, published.MODEL_GAMMAS, published.DATA_GAMMAS)
        )
        return [label, ours or "none", spread, *papers]

    window, tail = settings.window, settings.tail
    lags = f"lags {window[0]} to {window[1]}"
    return Table(
        key="paper",
        title="Exponents beside the paper's",
        caption=f"Ours are for {days:,} days, and change with that length and with the window. "
        "The paper's are for d = 1.2, B = 0.05 and the index from 1971 to 2010.",
        help="One run of a process with long memory says little about the next, so the interval is "
        "the range of independent runs of the same length.",
        columns=[
            "",
            "This run",
            f"Median of {runs} runs (95% range)",
            "Paper's model",
            "Paper's S&P 500",
        ],
        cells=[
            row("gamma1", f"{GAMMAS['gamma1']}, of |r| on {lags}"),
            row("gamma2", f"{GAMMAS['gamma2']}, of r² on {lags}"),
            row("hill", f"ξ, of the top {100 * tail:g}%"),
        ],
        width=12,
        rows=0,
    )
