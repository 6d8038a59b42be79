"""Results as pandas tables. pandas is slow to import, so that waits until one is asked for."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

if TYPE_CHECKING:
    import pandas

DataFrame: TypeAlias = "pandas.DataFrame"


def numbered(name: str, place: Iterable[int]) -> str:
    """The column for an entry of an array. Markets and classes count from 1, as on screen."""
    return name + "".join(f"_{at + 1}" for at in place)


def unnumbered(column: str) -> str:
    """The name that `numbered` made it of."""
    return re.sub(r"(_\d+)+$", "", column)


def from_columns(columns: Mapping[str, Any], index: str | None = None) -> DataFrame:
    """Rows run along each array's first axis, and its other axes give `numbered` columns."""
    import pandas as pd

    flat = {
        numbered(name, place): values[:, *place] if place else values
        for name, values in columns.items()
        for place in np.ndindex(np.shape(values)[1:])
    }
    frame = pd.DataFrame(flat, copy=True)
    return frame.set_index(index) if index else frame


def from_rows(
    names: Sequence[str], rows: Iterable[Sequence[Any]], index: str | None = None
) -> DataFrame:
    """`from_columns`, given row by row."""
    rows = list(rows)
    columns = {name: np.array([row[n] for row in rows]) for n, name in enumerate(names)}
    return from_columns(columns, index)


def from_one(index: int | None) -> float:
    """A market's number as a table gives it; NaN for none."""
    return np.nan if index is None else index + 1
