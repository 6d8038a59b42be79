"""A pinned run, drawn on the same axes as the present one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import holoviews as hv
import numpy as np

from marketscope_app.plots.cards import Card, Chart, Datasets, Elements, Plot, Table
from marketscope_app.plots.cells import Worded, number, numbers
from marketscope_app.plots.columns import KEY, Series, centres, contours
from marketscope_app.plots.figure import QUIET
from marketscope_app.plots.palette import MUTED
from marketscope_app.scenario import Scenario

PINNED, _OUTLINE = "Pinned: ", "Pinned outline"
_DOTTED: dict[str, Any] = {"line_dash": "dotted", "alpha": 0.7}
_PALE = {hv.Curve: _DOTTED, hv.Scatter: {"alpha": 0.4}}


class Pinned:
    def __init__(self, scenario: Scenario, cards: Sequence[Card], summary: str) -> None:
        self._scenario, self._summary = scenario, summary
        self._plots = {
            card.key: replace(card, data=_kept(card), xlim=card.limits("x"), ylim=card.limits("y"))
            for card in cards
            if isinstance(card, Plot) and card.pins and not card.outdated
        }

    def beside(self, scenario: Scenario, cards: Sequence[Card]) -> list[Card]:
        """A table of what changed, and then `cards` with the pinned run in each plot."""
        before, now = self._scenario.values(), scenario.values()
        changes = [
            [str(scenario.locate(path)[1].label), _written(before[path]), _written(now[path])]
            for path in now
            if now[path] != before[path]
        ]
        table = Table(
            key="pinned",
            title="Compared with the pinned run",
            help="The pinned run is drawn dotted and pale, on the same axes as the present one.",
            caption=f"Pinned: {self._summary}",
            width=12,
            rows=0,
            columns=["Changed parameter", "Pinned", "Now"],
            cells=changes or [["None yet: move a slider.", "", ""]],
        )
        return [table, *map(self._overlay, cards)]

    def _overlay(self, card: Card) -> Card:
        old = self._plots.get(card.key)
        if not (old and isinstance(card, Plot) and (old.x, old.y) == (card.x, card.y)):
            return card
        both = ([*old.limits(along), *card.limits(along)] for along in "xy")
        xlim, ylim = ((min(ends), max(ends)) for ends in both)
        data = {**card.data, **old.data, "Pinned run": KEY}
        chart, whole = partial(_chart, card.chart), partial(_whole, card, old)
        return replace(card, data=data, chart=chart, whole=whole, xlim=xlim, ylim=ylim)


def shows_pin(card: Card) -> bool:
    return "Pinned run" in card.data if isinstance(card, Plot) else card.key == "pinned"


def _whole(plot: Plot, pinned: Plot) -> dict[str, Series]:
    return {**plot.whole(), **{PINNED + name: each for name, each in pinned.whole().items()}}


def _chart(chart: Chart, data: Datasets) -> Elements:
    """The chart twice over: of the present series, and of the pinned ones under their old names."""
    kept = {name.removeprefix(PINNED): data[name] for name in data if name.startswith(PINNED)}
    pinned = chart(defaultdict(list, kept))
    return [
        *chart(data),
        *(each.opts(**_PALE.get(type(each), {}), **QUIET) for each in pinned),
        hv.Curve(data[_OUTLINE]).opts(line_dash="dotted", line_width=1.6, **QUIET),
        hv.Curve(data["Pinned run"]).opts(color=MUTED, line_dash="dotted"),
    ]


def _kept(plot: Plot) -> dict[str, Series]:
    kept: dict[str, Series] = {}
    for name in plot.data:
        if plot.data[name] is KEY or not name.startswith(plot.pins):
            continue
        if isinstance(columns := plot[name], list):
            kept[PINNED + name] = columns
        elif "box" in columns:
            values = np.nan_to_num(columns["value"])
            kept[_OUTLINE] = contours(*centres(columns), values, [0.055 * values.max()])
        else:
            # Copies, since a live page may go on writing to its arrays.
            kept[PINNED + name] = copy = {key: np.array(each) for key, each in columns.items()}
            if plot.diagram:  # small, in a corner
                copy |= {"x": 0.36 * copy["x"] - 0.66, "y": 0.36 * copy["y"] + 0.62}
                copy |= {"size": 0.45 * copy["size"]} if "size" in copy else {}
    return kept


def _written(value: Any) -> str:
    if isinstance(value, tuple):
        return numbers(value, "{:.5g}", map(str, range(1, len(value) + 1)))
    return number(value, "{:.5g}") if isinstance(value, float) else Worded(str(value), {"": value})
