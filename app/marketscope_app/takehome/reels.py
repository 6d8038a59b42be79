"""One card through all the states of a step."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from bokeh.embed import json_item
from markupsafe import Markup

from marketscope_app.plots.cards import Card, Note, Plot, Table
from marketscope_app.screen.live_plot import LivePlot
from marketscope_app.screen.markup import legend_html, note_html, table_html
from marketscope_app.screen.rendering import structure


class Reel:
    """Plots of one structure share a Bokeh figure, whose `tags` have its data in each state."""

    def __init__(self, cards: Sequence[Card]) -> None:
        self.cards, self.bodies = cards, [Markup()] * len(cards)
        alike: dict[Hashable, dict[int, Plot]] = {}
        for state, card in enumerate(cards):
            if isinstance(card, Plot):
                alike.setdefault(structure(card), {})[state] = card
            elif isinstance(card, Note | Table):
                body = note_html(card) if isinstance(card, Note) else table_html(card)
                self.bodies[state] = Markup(body)
        self.figures = [self._figure(plots) for plots in alike.values()]

    def _figure(self, plots: dict[int, Plot]) -> dict[str, Any]:
        first = next(iter(plots.values()))
        live = LivePlot(first, {n: x for plot in plots.values() for n, x in plot.data.items()})
        shown: list[Any] = [None] * len(self.cards)
        for state, plot in plots.items():
            live.show(plot, dark=False, type_scale=1, zoomed=False)
            shown[state] = _snapshot(live, plot)
            self.bodies[state] = Markup(legend_html(live.legend, plot))
        live.add_tips()
        live.figure.tags = shown
        states = " ".join(map(str, plots))
        return {"item": json_item(live.figure), "states": states, "diagram": first.diagram}


def _snapshot(live: LivePlot, plot: Plot) -> dict[str, Any]:
    sources = [renderer.data_source.data for renderer in live.figure.renderers]
    return {
        "data": [{name: _light(column) for name, column in each.items()} for each in sources],
        "limits": [plot.limits(along) for along in "xy"],
        "ticks": [list((ticks or {}).items()) for ticks in (plot.xticks, plot.yticks)],
    }


def _light(column: Any) -> Any:
    """Single precision is enough to draw."""
    floats = isinstance(column, np.ndarray) and column.dtype == float
    return column.astype(np.float32) if floats else column
