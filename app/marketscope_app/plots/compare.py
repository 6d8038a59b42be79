"""A pinned run, drawn on the same axes as the present one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from marketscope_app.plots.cards import Axis, Card, Figure, Table
from marketscope_app.plots.layers import Image, Inset, Layer, Line, Points, Text, contours
from marketscope_app.scenario import Scenario


class Pinned:
    def __init__(self, scenario: Scenario, cards: Sequence[Card], summary: str) -> None:
        self._scenario, self._summary = scenario, summary
        self._figures = {
            card.key: replace(
                card, layers=list(_ghosts(card)), x=_held(card, "x"), y=_held(card, "y")
            )
            for card in cards
            if isinstance(card, Figure)
        }

    def beside(self, scenario: Scenario, cards: Sequence[Card]) -> list[Card]:
        """A table of what changed, and then `cards` with the pinned run in each figure."""
        before, now = self._scenario.values(), scenario.values()
        changes = [
            [str(scenario.locate(path)[1].label), _written(before[path]), _written(now[path])]
            for path in now
            if now[path] != before[path]
        ]
        table = Table(
            key="comparison",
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
        old = self._figures.get(card.key)
        if not (old and old.layers and isinstance(card, Figure)):
            return card
        if (old.x.label, old.y.label) != (card.x.label, card.y.label):
            return card
        x, y = (
            replace(axis, limits=_span(old.limits(along), card.limits(along)))
            for along, axis in zip(_ALONG, (card.x, card.y), strict=True)
        )
        key = Line("Pinned run", [], [], color="muted", dash="dotted")
        return replace(card, layers=[*card.layers, *old.layers, key], x=x, y=y)


_ALONG: tuple[Literal["x", "y"], ...] = ("x", "y")


def _held(figure: Figure, along: Literal["x", "y"]) -> Axis:
    axis: Axis = getattr(figure, along)
    return replace(axis, limits=figure.limits(along))


def _span(one: tuple[float, float], other: tuple[float, float]) -> tuple[float, float]:
    return min(one[0], other[0]), max(one[1], other[1])


def _ghosts(figure: Figure) -> Iterator[Layer]:
    for layer in figure.layers:
        name = f"Pinned: {layer.name}"
        if not layer.pin:
            continue
        if isinstance(layer, Line | Points):
            look = {"dash": "dotted", "alpha": 0.7} if isinstance(layer, Line) else {"alpha": 0.3}
            # Copies, since a live page may go on writing to its arrays.
            copied: dict[str, Any] = {"x": np.array(layer.x), "y": np.array(layer.y), **look}
            yield replace(layer, name=name, legend=False, **copied)
        elif isinstance(layer, Image) and layer.limits:
            levels = layer.levels().astype(float)
            style: dict[str, Any] = {"dash": "dotted", "legend": False, "width": 1.6}
            yield contours(name, *layer.centres(), levels, [0.35 * levels.max()], **style)
        elif isinstance(layer, Inset):
            marks = [inner for inner in layer.layers if not isinstance(inner, Text)]
            caption = Text("Pinned", [0], [-0.95], color="muted", size=0.85)
            small = [_shrunk(inner) for inner in marks]
            yield replace(layer, name=name, x=-0.7, y=0.62, size=0.4, layers=[*small, caption])


def _shrunk(layer: Any) -> Any:
    return replace(layer, size=0.45 * layer.size) if isinstance(layer, Points) else layer


def _written(value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(_written, value))
    return f"{value:.5g}" if isinstance(value, float) else str(value)
