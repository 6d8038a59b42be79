"""The horizon model over time, its stable region, and its memory against d."""

from collections.abc import Mapping

import numpy as np

from marketscope import volatility as vo
from marketscope.volatility import published
from marketscope_app.compute.jobs import Progress
from marketscope_app.plots.cards import Axis, Figure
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
            Line("± 2σ", *edges, color="series2", width=1.5),
        ],
        key="returns",
        title="Returns and volatility",
        caption=f"Today σ = {sigma[-1]:.3g}%" if len(run) else "",
        help="Each return is the day's volatility σ times a random number. Calm and turbulent "
        "spells last for months.",
        width=4,
    )


def stability_figure(
    model: vo.HorizonModel, limit: float | None, job: Progress[Mapping[float, float] | None]
) -> Figure:
    """`job` gives B* at some values of d, and `limit` is B* at the model's own."""
    left, right = min(1.0, model.d) - 0.03, max(1.6, model.d) + 0.03
    top = max(0.3, 1.15 * model.B, 1.15 * (limit or 0))
    layers: list[Layer] = []
    if limits := job.latest:
        d = np.linspace(min(limits) - 0.03, max(limits) + 0.03, 60)
        logs = np.log([*limits.values()])
        edge = np.exp(np.polynomial.Polynomial.fit([*limits], logs, len(limits) - 1)(d))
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
        job=job,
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
        "intervals, beside the paper's Eq. 12. A run has none if it explodes or has no memory.",
        x=Axis("Horizon exponent d", (ds[0], ds[1])),
        y=Axis("Exponent γ", (drawn.min(), 1.05 * drawn.max())),
        layers=layers,
        job=job,
    )
