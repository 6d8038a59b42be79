"""Series against the day: the latest days as they scroll by, and a whole run."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import holoviews as hv
import numpy as np

from marketscope import stats
from marketscope import volatility as vo
from marketscope.arrays import Array, Floats
from marketscope.experiments.estimators import RunSettings
from marketscope_app.plots.cards import Datasets, Elements, Limits, Plot
from marketscope_app.plots.changes import Changes, change_marks
from marketscope_app.plots.columns import Series
from marketscope_app.plots.figure import QUIET
from marketscope_app.plots.palette import FAINT, PAPER, SERIES, WARN


@dataclass
class Timeline:
    """The latest `span` days up to `today`, the changes made in them, and their plots' limits."""

    span: int
    today: int = 0
    changes: Changes = ()
    _limits: dict[str, tuple[float, float]] = field(default_factory=dict)

    def days(self, count: int) -> Floats:
        return np.arange(1.0 - count, 1)

    def held(self, key: str, low: float, high: float) -> tuple[float, float]:
        """Limits around a range. They move only once it leaves them, or has shrunk far inside."""
        bottom, top = self._limits.get(key, (math.inf, -math.inf))
        width = high - low or 1.0
        if low < bottom or high > top or 5 * width < top - bottom:
            bottom, top = self._limits[key] = low - 0.25 * width, high + 0.25 * width
        return bottom, top

    def plot(self, data: Mapping[str, Series], ylim: Limits, **card: Any) -> Plot:
        in_view = [(day - self.today + 0.5, words) for day, words in self.changes]
        in_view = [change for change in in_view if change[0] > -self.span]
        xlim = (-self.span, 0.025 * self.span)
        data = {**data, **change_marks(in_view, xlim, ylim[1])}
        x = ("days_from_today", "Days from today")
        return Plot(data=data, x=x, xlim=xlim, ylim=ylim, width=4, **card)


def day_by_day(days: Array, run: vo.Run) -> dict[str, Series]:
    """All that a run holds, in the units of its plots."""
    if isinstance(run, vo.HerdingRun):
        more = {"Trades N": run.trades, "Groups c": run.groups}
        return {"Return": {"x": days, "y": run.returns, "more": more}}
    assert isinstance(run, vo.VolatilityRun)
    more = {"Volatility σ in %": 100 * run.volatility}
    return {"Return": {"x": days, "y": 100 * run.returns, "more": more}}


def _simulated_again(model: vo.ReturnModel[Any], sample: RunSettings) -> dict[str, Series]:
    """For a CSV. Keeping the run instead would cost each viewer up to 24 MB."""
    return day_by_day(np.arange(1, sample.days + 1), model.simulate(sample.days, sample.seed))


def whole_run_plot(
    model: vo.ReturnModel[Any], sample: RunSettings, returns: Array, y: tuple[str, str]
) -> Plot:
    kept = stats.thin(returns, 3000)
    reach = 1.08 * float(np.abs(returns[kept]).max()) or 1.0
    return Plot(
        key="sample",
        title=f"All {len(returns):,} measured days",
        help="The run whose tails and memory are shown. Only the highest and the lowest return of "
        "each stretch of days is drawn, so no extreme is lost. The CSV has every day.",
        width=12,
        data={"Return": (kept + 1, returns[kept])},
        whole=partial(_simulated_again, model, sample),
        chart=trace_chart,
        x=("day", "Day"),
        y=y,
        xlim=(0, len(returns)),
        ylim=(-reach, reach),
        pins=("Return",),
    )


def trace_chart(data: Datasets) -> Elements:
    return [
        hv.Curve(data["Not used"]).opts(color=FAINT, line_width=0.8),
        hv.Curve(data["Return"]).opts(color=SERIES[0], line_width=0.8, **QUIET),
        hv.Scatter(data["Suspicious"]).opts(color=WARN, fill_color=PAPER, size=11),
    ]
