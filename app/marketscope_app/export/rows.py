"""Rows of plain values as CSV."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any


def rows_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    """The columns in the order of the fullest row, with nothing for NaN or None."""
    text, fullest_first = io.StringIO(), sorted(rows, key=len, reverse=True)
    headings = dict.fromkeys(heading for row in fullest_first for heading in row)
    writer = csv.DictWriter(text, headings, lineterminator="\n")
    writer.writeheader()
    for row in rows:
        known = {key: value for key, value in row.items() if value == value}
        writer.writerow(known | {key: inert(v) for key, v in known.items() if isinstance(v, str)})
    return text.getvalue()


def inert(cell: str) -> str:
    """Text that a spreadsheet would run as a formula gets the apostrophe that keeps it text."""
    return f"'{cell}" if cell.lstrip()[:1] in ("=", "+", "-", "@") else cell
