"""A card's numbers as CSV."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from marketscope_app.plots.cards import Card, Figure, Note, Table
from marketscope_app.plots.layers import Image, Inset, Layer, Marks, Points, Rule, Text

# A spreadsheet splits a comment into cells too, and none of them may start like a formula.
_FORMULA_AHEAD = re.compile(r"""([,;\t][\s"]*)(?=[=+@]|-(?![\d.e-]+[]),&]))""")


def card_csv(card: Card, about: Sequence[str]) -> bytes:
    """Lines that start with # give the origin; `pandas.read_csv(path, comment="#")` skips them."""
    rows: list[Sequence[Any]] = []
    if isinstance(card, Figure):
        rows.append(["series", card.x.label or "x", card.y.label or "y", "value"])
        rows += [row for layer in card.layers for row in _rows(layer)]
    elif isinstance(card, Table):
        rows = [card.columns, *card.cells]
    elif isinstance(card, Note):
        rows = [[card.title], *([line] for line in card.text.splitlines())]
    text = io.StringIO()
    text.writelines("# " + _FORMULA_AHEAD.sub(r"\1'", line) + "\r\n" for line in about)
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_inert, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _rows(layer: Layer) -> Iterator[Sequence[Any]]:
    if isinstance(layer, Image):
        x, y = np.meshgrid(*layer.centres())
        for at_x, at_y, value in zip(x.flat, y.flat, layer.values.flat, strict=True):
            named = layer.labels and not np.isnan(value)
            yield layer.name, at_x, at_y, layer.labels[int(value)] if named else value
    elif isinstance(layer, Inset):
        for marker in (inner for inner in layer.layers if isinstance(inner, Points)):
            # One marker says something about the inset's place; a crowd is data of its own.
            single = [(layer.name, layer.x, layer.y, marker.name)]
            yield from single if len(marker.x) == 1 else _rows(marker)
    elif isinstance(layer, Rule):
        for at in layer.at:
            yield (layer.name, at, "", "") if layer.vertical else (layer.name, "", at, "")
    elif isinstance(layer, Marks) and not isinstance(layer, Text):
        yield from ((layer.name, x, y, "") for x, y in zip(layer.x, layer.y, strict=True))


def _inert(cell: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets the apostrophe that keeps it text."""
    if isinstance(cell, str):
        return f"'{cell}" if cell.lstrip()[:1] in ("=", "+", "-", "@") else cell
    return cell.item() if isinstance(cell, np.generic) else cell
