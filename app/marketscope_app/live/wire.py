"""Cards as the browser gets them: JSON, with the arrays packed beside it, and only what changed."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, NamedTuple

import numpy as np

from marketscope_app.export.text import cell_text, markdown_html
from marketscope_app.plots.cards import Card, Figure, Note, Table
from marketscope_app.plots.layers import Image, Inset, Layer

_CARD_FIELDS = [field.name for field in fields(Card)]
_ARRAYS = {"x", "y", "dx", "dy", "at"}


@dataclass(slots=True)
class _Packed:
    type: Literal["f", "B"]  # float32 or bytes
    content: bytes


def pack(message: dict[str, Any]) -> bytes:
    """The length of the JSON in four bytes, the JSON, and the arrays, each aligned to four bytes.

    In the JSON an array, or a run of bytes, is {"$": [type, offset, bytes]}.
    """
    arrays = bytearray()

    def store(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        packed = _Packed("B", value) if isinstance(value, bytes) else value
        reference = {"$": [packed.type, len(arrays), len(packed.content)]}
        arrays.extend(packed.content + bytes(-len(packed.content) % 4))
        return reference

    text = json.dumps(message, default=store, separators=(",", ":"), allow_nan=False).encode()
    text += b" " * (-len(text) % 4)
    return len(text).to_bytes(4, "little") + text + arrays


def describe_layer(layer: Layer) -> dict[str, Any]:
    described = {"kind": type(layer).__name__, **vars(layer)}
    if isinstance(layer, Inset):
        described["layers"] = [describe_layer(inner) for inner in layer.layers]
    elif isinstance(layer, Image):
        described |= {"values": _Packed("B", layer.levels().tobytes()), "shape": layer.values.shape}
    else:
        for name in _ARRAYS.intersection(described):
            described[name] = _Packed("f", np.asarray(described[name], np.float32).tobytes())
    return described


def _describe_axis(figure: Figure, along: Literal["x", "y"]) -> dict[str, Any]:
    axis = getattr(figure, along)
    ticks = axis.ticks and [[float(at), label] for at, label in axis.ticks.items()]
    return vars(axis) | {"limits": figure.limits(along), "ticks": ticks}


def _describe_card(card: Card) -> dict[str, Any]:
    described = {name: getattr(card, name) for name in _CARD_FIELDS}
    described |= {"kind": type(card).__name__, "buttons": [vars(each) for each in card.buttons]}
    if job := card.job:
        described["job"] = {"state": job.state, "done": round(job.fraction, 2), "error": job.error}
    if isinstance(card, Figure):
        axes = {"x": _describe_axis(card, "x"), "y": _describe_axis(card, "y")}
        described |= {**axes, "listens": card.listens}
    elif isinstance(card, Table):
        cells = [[cell_text(cell) for cell in row] for row in card.cells]
        described |= {"columns": card.columns, "cells": cells, "highlight": card.highlight}
    elif isinstance(card, Note):
        body = {"html": markdown_html(card.text)} if card.markdown else {"text": card.text}
        described |= {**body, "tone": card.tone}
    return described


class _Sent(NamedTuple):
    card: Card
    described: dict[str, Any]
    layers: list[tuple[Layer, dict[str, Any]]]


class Changes:
    """Remembers what one browser has, and leaves that out of the next frame."""

    def __init__(self) -> None:
        self._state: dict[str, Any] = {}
        self._cards: dict[str, _Sent] = {}

    def state(self, state: dict[str, Any]) -> dict[str, Any]:
        changed = {name: new for name, new in state.items() if self._state.get(name, ...) != new}
        self._state |= changed
        return changed

    def forget(self, *names: str) -> None:
        for name in names:
            self._state.pop(name, None)

    def cards(self, cards: Sequence[Card]) -> list[dict[str, Any]]:
        """Every card in order. A layer that the browser has is given as its former position."""
        before, self._cards, updates = self._cards, {}, []
        for card in cards:
            old, update = before.get(card.key), dict[str, Any](key=card.key)
            if old and old.card is card:
                self._cards[card.key] = old
            else:
                self._cards[card.key] = _compare(card, old, update)
            updates.append(update)
        return updates


def _compare(card: Card, old: _Sent | None, update: dict[str, Any]) -> _Sent:
    """Add to `update` whatever differs from `old`."""
    described, layers = _describe_card(card), old.layers if old else []
    if not old or described != old.described:
        update["card"] = described
    if not isinstance(card, Figure):
        return _Sent(card, described, [])
    with np.errstate(over="ignore"):  # too large for float32 is off any screen anyway
        kept, sent = _layer_changes(card, layers)
    if "card" in update or sent != list(range(len(layers))):
        update["layers"] = sent
    return _Sent(card, described, kept)


def _layer_changes(
    figure: Figure, before: list[tuple[Layer, dict[str, Any]]]
) -> tuple[list[tuple[Layer, dict[str, Any]]], list[Any]]:
    places = {id(layer): place for place, (layer, _) in enumerate(before)}
    kept, sent = [], list[Any]()
    for place, layer in enumerate(figure.layers):
        known = places.get(id(layer))
        described = describe_layer(layer) if known is None else before[known][1]
        if known is None and place < len(before) and before[place][1] == described:
            known = place
        kept.append((layer, described))
        sent.append(described if known is None else known)
    return kept, sent
