"""Series against the day: the latest days as they scroll by, and a whole run."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from marketscope import stats
from marketscope.arrays import Array, Floats
from marketscope_app.plots.cards import Axis, Figure
from marketscope_app.plots.changes import Changes, change_marks
from marketscope_app.plots.layers import Layer, Line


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

    def figure(self, y: Axis, layers: Sequence[Layer], **card: Any) -> Figure:
        in_view = [(day - self.today + 0.5, symbols) for day, symbols in self.changes]
        in_view = [change for change in in_view if change[0] > -self.span]
        marks = change_marks(in_view, self.span, y.limits[1] if y.limits else 0)
        x = Axis("Days from today", (-self.span, 0.025 * self.span))
        return Figure(x=x, y=y, layers=[*layers, *marks], **card)


def stems(name: str, x: Floats, heights: Array, **style: Any) -> Line:
    """A stroke from zero to each height."""
    gaps = np.full(len(x), np.nan)
    ends = np.column_stack([np.zeros(len(x)), heights, gaps])
    return Line(name, np.column_stack([x, x, gaps]).ravel(), ends.ravel(), **style)


def whole_run_figure(returns: Array, label: str, **card: Any) -> Figure:
    kept = stats.thin(returns, 3000)
    reach = 1.08 * float(np.abs(returns[kept]).max()) or 1.0
    return Figure(
        key="sample",
        title=f"All {len(returns):,} measured days",
        help="The run whose tails and memory are shown. Only the highest and the lowest return of "
        "each stretch of days is drawn, so no extreme is lost.",
        x=Axis("Day", (0, len(returns))),
        y=Axis(label, (-reach, reach)),
        layers=[Line("Return", kept + 1, returns[kept], color="series1", width=0.8, legend=False)],
        **card,
    )
