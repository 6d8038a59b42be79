"""How near a model is to exploding: its limit, and the edge of its stable region."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from marketscope import volatility as vo
from marketscope.arrays import Floats
from marketscope.steps import Steps
from marketscope_app.compute.result_cache import ResultCache
from marketscope_app.plots.cards import Plot
from marketscope_app.plots.palette import WARN
from marketscope_app.plots.returns import stability as plots
from marketscope_app.session.controls import Setting
from marketscope_app.widgets.slider import Mark

USUAL_DS = (1.0, 1.6)
EDGE_DS = (0, 0.25, 0.5, 0.75, 1.0, 1.2, 1.4, 1.6, 2, 2.5, 3, 4, 5)  # where B* is worked out
EDGE_SHARES = (0, 0.15, 0.4, 0.7, 0.87, 1)  # of C in the feedback, where F* is


class Stability(NamedTuple):
    limit: float | None  # until it is known
    plot: Plot
    slider: Setting  # the one that tells of the limit


def stability(cache: ResultCache, model: vo.PathModel) -> Stability:
    if isinstance(model, vo.LeverageModel):
        return _of_leverage(cache, model)
    assert isinstance(model, vo.HorizonModel)
    limit = cache.job(_limit, cache.ignoring(model, "A", "B")).value
    edge = cache.job(_edge, cache.ignoring(model, "A", "B", "d"), _edge_ds(model.d))
    if not limit and edge.value:
        limit = float(cache.memo(plots.limit_between, edge.value, model.d))
    plot = cache.memo(plots.horizon_stability, model, limit, edge.latest)
    marks = [Mark(limit, f"Stability limit B* = {limit:.3g}", WARN)] if limit else []
    slider = Setting("horizon.B", marks, note=f"B* = {limit:.3g}" if limit else "B* = …")
    return Stability(limit, replace(plot, job=edge, basis=edge), slider)


def tapped(model: vo.PathModel, x: float, y: float) -> dict[str, float]:
    """The parameters that a click on the plot asks for."""
    x, y = max(x, 0), max(y, 0)
    if not isinstance(model, vo.LeverageModel):
        return {"horizon.d": round(x, 2), "horizon.B": round(y, 3)}
    rises = _share_of_rises(model)
    values = {"C": x, "B_rise": rises * y, "B_fall": (1 - rises) * y}
    return {f"leverage.{name}": round(value, 3) for name, value in values.items()}


def _of_leverage(cache: ResultCache, model: vo.LeverageModel) -> Stability:
    limit = cache.job(_limit, cache.ignoring(model, "A")).value
    shape = cache.ignoring(model, "A", "C", "B_rise", "B_fall")
    edge = cache.job(_leverage_edge, shape, round(_share_of_rises(model), 2))
    plot = cache.memo(plots.leverage_stability, model, limit, edge.latest)
    note = "F* = …"
    if limit:
        note = f"F = {model.feedback / limit:.0%} of F*" if math.isfinite(limit) else ""
    return Stability(limit, replace(plot, job=edge, basis=edge), Setting("leverage.C", note=note))


def _share_of_rises(model: vo.LeverageModel) -> float:
    both = model.B_rise + model.B_fall
    return float(model.B_rise / both) if both else 0.5


def _limit(model: vo.PathModel) -> Steps[float]:
    yield 1.0, model.stability_limit().value


def _edge_ds(d: float) -> tuple[float, ...]:
    """Those that span the plot, which reaches from the usual d to the present one."""
    low = max(each for each in EDGE_DS if each <= min(d, USUAL_DS[0]))
    high = min(each for each in EDGE_DS if each >= max(d, USUAL_DS[1]))
    return tuple(each for each in EDGE_DS if low <= each <= high)


def _edge(model: vo.HorizonModel, ds: tuple[float, ...]) -> Steps[Mapping[float, float] | None]:
    limits = {}
    for d in ds:
        limits[d] = model.replace(d=d).stability_limit().value
        yield len(limits) / len(ds), limits if d == ds[-1] else None


def _leverage_edge(model: vo.LeverageModel, rises: float) -> Steps[Floats | None]:
    """Rows of C and of B₊ + B₋ at the limit, where there is one."""
    points = []
    for done, share in enumerate(EDGE_SHARES):
        yield done / len(EDGE_SHARES), None
        ray = model.replace(C=share, B_rise=rises * (1 - share), B_fall=(1 - rises) * (1 - share))
        if math.isfinite(limit := ray.stability_limit().value):
            points.append((limit * share, limit * (1 - share)))
    yield 1.0, np.reshape(points, (-1, 2)).T
