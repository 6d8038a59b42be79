"""The stable regions of the horizon and leverage models."""

import math
from collections.abc import Mapping

import holoviews as hv
import numpy as np

from marketscope import volatility as vo
from marketscope.arrays import Floats
from marketscope_app.plots.cards import Datasets, Elements, Plot
from marketscope_app.plots.columns import EMPTY, Series, band, label, labels, shapes
from marketscope_app.plots.figure import QUIET
from marketscope_app.plots.palette import ACCENT, MUTED, WARN
from marketscope_app.plots.returns.horizon import EXPONENT


def limit_between(limits: Mapping[float, float], d: float | Floats) -> Floats:
    """B* from its values at a few d. Its logarithm is so smooth that they give it to 1%."""
    logs = np.log([*limits.values()])
    return np.exp(np.polyval(np.polyfit([*limits], logs, min(len(limits) - 1, 6)), d))


def horizon_stability(
    model: vo.HorizonModel, limit: float | None, limits: Mapping[float, float] | None
) -> Plot:
    """`limits` gives B* at some values of d, and `limit` is B* at the model's own."""
    left, right = min(1.0, model.d) - 0.03, max(1.6, model.d) + 0.03
    top = max(0.3, 1.15 * model.B, 1.15 * (limit or 0))
    data: dict[str, Series] = {
        **{"Explodes": [], "Limit B*": EMPTY, "Now": ([model.d], [model.B])},
        "B* at this d": ([model.d], [limit]) if limit else EMPTY,
        "Stable": labels(label("Stable", right - 0.03, 0.02 * top, MUTED, "right bottom")),
    }
    if limits:
        d = np.linspace(max(left, min(limits) - 0.03), min(right, max(limits) + 0.03), 60)
        edge = limit_between(limits, d)
        data |= {"Explodes": band(d, edge, np.maximum(edge, top)), "Limit B*": (d, edge)}
    return Plot(
        key="stability",
        title="Feedback against its limit",
        caption=f"B is {model.B / limit:.0%} of B* = {limit:.3g}" if limit else "Finding B*…",
        help="Above B* each turbulent spell breeds a larger one, and the volatility grows without "
        "bound. The closer B comes, the fatter the tails. Click to choose d and B.",
        width=4,
        data=data,
        chart=_stability_chart,
        x=EXPONENT,
        y=("feedback", "Feedback B"),
        xlim=(left, right),
        ylim=(0, top),
        pins=("Limit B*", "Now"),
        listens=["tap"],
    )


def leverage_stability(model: vo.LeverageModel, limit: float | None, edge: Floats | None) -> Plot:
    """`edge` has rows of C and of B₊ + B₋ at the limit. `limit` is F* for the model's own mix."""
    now = np.array([[model.C], [model.B_rise + model.B_fall]])
    known = np.hstack([now, [[1.3], [1.0]], *([] if edge is None else [edge[:, -1:]])])
    right, top = 1.15 * known.max(axis=1)
    data: dict[str, Series] = {"Explodes": [], "Limit F*": EMPTY, "Now": (now[0], now[1])}
    data["Stable"] = labels(label("Stable", 0.03 * right, 0.02 * top, MUTED, "left bottom"))
    if edge is not None and edge.size:
        far = max(top, edge[1, 0])
        outline = np.vstack([edge.T, [(right, 0), (right, far), (edge[0, 0], far)]])
        data |= {"Explodes": shapes([outline]), "Limit F*": (edge[0], edge[1])}
    caption, data["F* at this mix"] = "No limit at this mix" if limit else "Finding F*…", EMPTY
    if limit and math.isfinite(limit):
        caption = f"F = B₊ + B₋ + C is {model.feedback / limit:.0%} of F* = {limit:.3g}"
        if model.feedback:
            data["F* at this mix"] = tuple(now * limit / model.feedback)
    return Plot(
        key="stability",
        title="Feedback against its limit",
        caption=caption,
        help="Beyond the curve each turbulent spell breeds a larger one, and the volatility grows "
        "without bound. F* is the sum of the three feedbacks at which that begins, if they keep "
        "their proportions. Click to choose C and the sum of B₊ and B₋.",
        width=4,
        data=data,
        chart=_stability_chart,
        x=("daily_feedback", "Feedback of daily moves C"),
        y=("horizon_feedback", "B₊ + B₋"),
        xlim=(0, right),
        ylim=(0, top),
        pins=("Limit F*", "Now"),
        listens=["tap"],
    )


def _stability_chart(data: Datasets) -> Elements:
    return [
        hv.Polygons(data["Explodes"]).opts(color=WARN, fill_alpha=0.14),
        *(hv.Curve(data[name]).opts(color=WARN) for name in ("Limit B*", "Limit F*")),
        *(
            hv.Scatter(data[name]).opts(color=WARN, size=6, **QUIET)
            for name in ("B* at this d", "F* at this mix")
        ),
        hv.Scatter(data["Now"]).opts(color=ACCENT, size=11),
        hv.Labels(data["Stable"]).opts(text_font_style="normal"),
    ]
