"""A card's numbers as CSV."""

import csv
import io
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from marketscope.arrays import Array
from marketscope_app.export.rows import inert
from marketscope_app.plots.cards import Card, Note, Plot, Table
from marketscope_app.plots.cells import Worded
from marketscope_app.plots.columns import KEY, centres, named
from marketscope_app.plots.compare import PINNED

# A spreadsheet splits a comment into cells too, and none of them may start like a formula.
_FORMULA_AHEAD = re.compile(r"""([,;\t][\s"]*)(?=[=+@]|-(?![\d.e-]+[]),&]))""")


def card_csv(card: Card, about: Sequence[str]) -> bytes:
    """Lines that start with # give the origin; `pandas.read_csv(path, comment="#")` skips them."""
    blocks = _blocks(card)
    headings = list(dict.fromkeys(heading for block in blocks for heading in block))
    text = io.StringIO()
    text.writelines("# " + _FORMULA_AHEAD.sub(r"\1'", line) + "\r\n" for line in about)
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(inert, headings))
    for block in blocks:
        columns = np.broadcast_arrays(*(_cells(block.get(heading, "")) for heading in headings))
        writer.writerows(zip(*(column.ravel() for column in columns), strict=True))
    return text.getvalue().encode("utf-8-sig")


def _blocks(card: Card) -> list[dict[str, Any]]:
    """Runs of rows, each as columns by heading. One value may stand for a whole column."""
    if isinstance(card, Plot):
        data = {**card.data, **card.whole()}
        return [dict.fromkeys(["series", card.x[1], card.y[1], "value"], ())] + [
            _series_block(card, card.aliases.get(name, name), columns)
            for name, series in data.items()
            for columns in (series if isinstance(series, list) else [named(series)])
            if series is not KEY and "text" not in columns
        ]
    if isinstance(card, Table):
        rows = [_row_block(card.columns, row) for row in card.cells]
        return rows or [dict.fromkeys(card.columns, ())]
    assert isinstance(card, Note)
    return [{card.title: card.text.splitlines()}]


def _series_block(plot: Plot, name: str, columns: dict[str, Any]) -> dict[str, Any]:
    if "box" in columns:
        columns = columns | dict(zip("xy", np.meshgrid(*centres(columns)), strict=True))
    if "words" in columns:  # the values are places in this list
        codes = np.nan_to_num(columns["value"], nan=-1).astype(int)
        columns["value"] = np.array([*columns["words"], ""])[codes]
    own = np.char.add(
        PINNED if name.startswith(PINNED) else "", np.array(columns.get("name", ()), str)
    )
    headings = {"x": plot.x[1], "y": plot.y[1], "value": "value"}
    block = {heading: columns[key] for key, heading in headings.items() if key in columns}
    return {"series": own if own.size else name, **block, **columns.get("more", {})}


def _row_block(headings: Sequence[str], row: Sequence[str | float]) -> dict[str, Any]:
    return {
        ", ".join(filter(None, (heading, part))): value
        for heading, cell in zip(headings, row, strict=True)
        for part, value in (cell.parts if isinstance(cell, Worded) else {"": cell}).items()
    }


def _cells(values: Any) -> Array:
    """Numbers with every digit, dates as in ISO 8601, and nothing for NaN."""
    array = np.asarray(values)
    if array.dtype.kind in "biuf":
        return np.where(np.isnan(array), None, array.astype(object))  # type: ignore[call-overload]
    return np.vectorize(inert, [object])(array.astype(str))
