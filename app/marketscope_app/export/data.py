"""A card's numbers as CSV."""

import csv
import io
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from marketscope_app.plots.cards import Card, Note, Plot, Table
from marketscope_app.plots.columns import KEY, centres
from marketscope_app.plots.compare import PINNED

_COLUMNS = ("x", "y", "value")
# A spreadsheet splits a comment into cells too, and none of them may start like a formula.
_FORMULA_AHEAD = re.compile(r"""([,;\t][\s"]*)(?=[=+@]|-(?![\d.e-]+[]),&]))""")


def card_csv(card: Card, about: Sequence[str]) -> bytes:
    """Lines that start with # give the origin; `pandas.read_csv(path, comment="#")` skips them."""
    rows: list[Sequence[Any]] = []
    if isinstance(card, Plot):
        rows.append(["series", card.x[1], card.y[1], "value"])
        for name in (name for name, series in card.data.items() if series is not KEY):
            for columns in card[name] if isinstance(card[name], list) else [card[name]]:
                rows += _rows(card.aliases.get(name, name), columns)
    elif isinstance(card, Table):
        rows = [card.columns, *card.cells]
    elif isinstance(card, Note):
        rows = [[card.title], *([line] for line in card.text.splitlines())]
    text = io.StringIO()
    text.writelines("# " + _FORMULA_AHEAD.sub(r"\1'", line) + "\r\n" for line in about)
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_inert, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _rows(name: str, columns: dict[str, Any]) -> list[Sequence[Any]]:
    if "box" in columns:
        columns = columns | dict(zip("xy", np.meshgrid(*centres(columns)), strict=True))
    if "words" in columns:  # the values are places in this list
        codes = np.nan_to_num(columns["value"], nan=-1).astype(int)
        columns["value"] = np.array([*columns["words"], ""])[codes]
    own = np.char.add(PINNED * name.startswith(PINNED), np.array(columns.get("name", ()), str))
    cells = np.broadcast_arrays(own if own.size else name, *(columns.get(k, "") for k in _COLUMNS))
    return [] if "text" in columns else list(zip(*(c.ravel().tolist() for c in cells), strict=True))


def _inert(cell: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets the apostrophe that keeps it text."""
    if isinstance(cell, str):
        return f"'{cell}" if cell.lstrip()[:1] in ("=", "+", "-", "@") else cell
    return cell.item() if isinstance(cell, np.generic) else cell
