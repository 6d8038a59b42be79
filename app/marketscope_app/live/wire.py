"""Cards as the browser gets them: JSON, with the arrays packed beside it, and only what changed."""

import json
from collections.abc import Sequence
from dataclasses import fields
from typing import Any, Literal

import numpy as np

from marketscope_app.export.text import cell_text, markdown_html
from marketscope_app.plots.cards import Card, Figure, Note, Table
from marketscope_app.plots.layers import Image, Inset, Layer

_ARRAYS = {"x", "y", "dx", "dy", "at"}


def pack(message: dict[str, Any]) -> bytes:
    """The length of the JSON in four bytes, the JSON, and the arrays, each aligned to four bytes.

    In the JSON an array, or a run of bytes, is {"$": [type, offset, length]}.
    """
    arrays = bytearray()

    def store(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        array = np.frombuffer(value, np.uint8) if isinstance(value, bytes) else value
        reference = {"$": [array.dtype.char, len(arrays), array.size]}
        arrays.extend(array.tobytes() + bytes(-array.nbytes % 4))
        return reference

    text = json.dumps(message, default=store, separators=(",", ":"), allow_nan=False).encode()
    text += b" " * (-len(text) % 4)
    return len(text).to_bytes(4, "little") + text + arrays


def describe_layer(layer: Layer) -> dict[str, Any]:
    described = {"kind": type(layer).__name__, **vars(layer)}
    if isinstance(layer, Inset):
        described["layers"] = [describe_layer(inner) for inner in layer.layers]
    elif isinstance(layer, Image):
        described |= {"values": layer.levels(), "shape": layer.values.shape}
    else:
        with np.errstate(over="ignore"):  # too large for float32 is off any screen anyway
            for name in _ARRAYS & described.keys():
                described[name] = np.asarray(described[name], dtype=np.float32)
    return described


def _same(old: Any, new: Any) -> bool:
    if old is new:
        return True
    if isinstance(old, np.ndarray):
        return isinstance(new, np.ndarray) and old.tobytes() == new.tobytes()
    if isinstance(old, dict):
        return old.keys() == new.keys() and all(_same(old[name], new[name]) for name in old)
    if isinstance(old, list):
        return len(old) == len(new) and all(map(_same, old, new))
    return bool(old == new)


def _describe_axis(figure: Figure, along: Literal["x", "y"]) -> dict[str, Any]:
    axis = getattr(figure, along)
    ticks = axis.ticks and [[float(at), label] for at, label in axis.ticks.items()]
    return vars(axis) | {"limits": figure.limits(along), "ticks": ticks}


def _describe_card(card: Card) -> dict[str, Any]:
    described = {field.name: getattr(card, field.name) for field in fields(Card)}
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


class Changes:
    """Remembers what one browser has, and leaves that out of the next frame."""

    def __init__(self) -> None:
        self._state: dict[str, Any] = {}
        self._cards: dict[str, dict[str, Any]] = {}
        self._shown: set[Card] = set()
        self._layers: dict[str, list[tuple[Layer, dict[str, Any]]]] = {}

    def state(self, state: dict[str, Any]) -> dict[str, Any]:
        changed = {name: new for name, new in state.items() if self._state.get(name, ...) != new}
        self._state |= changed
        return changed

    def forget(self, *names: str) -> None:
        for name in names:
            self._state.pop(name, None)

    def cards(self, cards: Sequence[Card]) -> list[dict[str, Any]]:
        """Every card in order. A layer that the browser has is given as its former position."""
        described = {
            card.key: self._cards[card.key] if card in self._shown else _describe_card(card)
            for card in cards
        }
        layers, updates = {}, []
        for card in cards:
            changed = described[card.key] != self._cards.get(card.key)
            update: dict[str, Any] = {"key": card.key}
            if changed:
                update["card"] = described[card.key]
            if isinstance(card, Figure):
                layers[card.key], sent = _layer_changes(card, self._layers.get(card.key, []))
                if changed or sent != list(range(len(self._layers.get(card.key, [])))):
                    update["layers"] = sent
            updates.append(update)
        self._cards, self._layers, self._shown = described, layers, set(cards)
        return updates


def _layer_changes(
    figure: Figure, before: list[tuple[Layer, dict[str, Any]]]
) -> tuple[list[tuple[Layer, dict[str, Any]]], list[Any]]:
    places = {id(layer): place for place, (layer, _) in enumerate(before)}
    kept, sent = [], list[Any]()
    for place, layer in enumerate(figure.layers):
        known = places.get(id(layer))
        described = describe_layer(layer) if known is None else before[known][1]
        if known is None and place < len(before) and _same(before[place][1], described):
            known = place
        kept.append((layer, described))
        sent.append(described if known is None else known)
    return kept, sent
