"""Guesses at a number, against the model's result."""

from collections.abc import Sequence

import holoviews as hv
import numpy as np

from marketscope_app.plots.cards import Datasets, Elements, Plot
from marketscope_app.plots.columns import EMPTY, Series, bars, strokes
from marketscope_app.plots.palette import ACCENT, GOOD, PAPER

KEY = "guesses"
_BINS = 20


def guesses_plot(
    label: str,
    span: tuple[float, float],
    guesses: Sequence[float],
    own: float | None,
    result: float | None,
    caption: str = "",
) -> Plot:
    """A histogram over `span`. The axis widens to hold a result that lies outside."""
    counts, edges = np.histogram(guesses, _BINS, span)
    top = max(4, int(counts.max()) + 1)
    data: dict[str, Series] = {
        "Guesses": bars(edges, counts) if guesses else [],
        "Your guess": EMPTY if own is None else ([own], [0.06 * top]),
        "Result": EMPTY if result is None else strokes([result], 0, [top]),
    }
    ends = [*span, *([result] if result is not None and np.isfinite(result) else [])]
    margin = 0.03 * (max(ends) - min(ends))
    return Plot(
        key=KEY,
        title="Guesses and result",
        help="The taller a bar, the more guesses fell there. The result is the present run's.",
        caption=caption,
        data=data,
        whole=lambda: {"Guesses": ((edges[:-1] + edges[1:]) / 2, counts)},
        chart=_chart,
        x=("guess", label),
        y=("guesses", "Guesses"),
        xlim=(min(ends) - margin, max(ends) + margin),
        ylim=(0, top),
        yticks={count: str(count) for count in range(0, top + 1, -(-top // 5))},
        rows=2,
    )


def _chart(data: Datasets) -> Elements:
    return [
        hv.Polygons(data["Guesses"]).opts(color=ACCENT, fill_alpha=0.6),
        hv.Curve(data["Result"]).opts(color=GOOD, line_width=4),
        hv.Scatter(data["Your guess"]).opts(marker="diamond", size=18, fill_color=PAPER),
    ]
