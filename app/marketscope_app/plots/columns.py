"""Series of numbers, in the forms that HoloViews' elements take.

A series is (x, y), or named columns, or a list of such columns with one entry for each polygon or
path. A NaN breaks a curve. A `tip` column shows under the pointer, and `name` names a CSV's rows.
In a plot's `whole` data, x may be dates, and `more` holds further columns by their headings.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from marketscope.arrays import Array, Floats
from marketscope_app.plots.palette import INK

Numbers = Array | Sequence[float]
Columns = dict[str, Any]
Series = tuple[Numbers, Numbers] | Columns | list[Columns]


class Label(NamedTuple):
    text: str
    x: float
    y: float
    color: str
    align: str
    baseline: str


EMPTY: Series = ((), ())
KEY: Series = ([np.nan], [np.nan])  # stands in the legend, and draws nothing


def named(series: Series) -> Any:
    return dict(zip("xy", series, strict=True)) if isinstance(series, tuple) else series


def is_empty(series: Series) -> bool:
    return not len(series if isinstance(series, list) else next(iter(named(series).values())))


def from_rows(names: str, rows: Iterable[Sequence[Any]]) -> Columns:
    rows = list(rows)
    return {name: [row[n] for row in rows] for n, name in enumerate(names.split())}


def label(text: str, x: float, y: float, color: str = INK, anchor: str = "center middle") -> Label:
    align, baseline = anchor.split()
    return Label(text, float(x), float(y), color, align, baseline)


def labels(*rows: Label) -> Columns:
    """For `hv.Labels`."""
    return from_rows(" ".join(Label._fields), rows)


def grid(values: Array, x: tuple[float, float], y: tuple[float, float]) -> Columns:
    """For `hv.Image`: `values[row, column]` over a box, with rows from the bottom up."""
    return {"value": values, "box": (x[0], y[0], x[1], y[1])}


def centres(image: Columns) -> tuple[Floats, Floats]:
    (left, bottom, right, top), (rows, columns) = image["box"], image["value"].shape
    across = np.linspace(left, right, 2 * columns + 1)[1::2]
    return across, np.linspace(bottom, top, 2 * rows + 1)[1::2]


def shapes(pieces: Iterable[Array]) -> list[Columns]:
    """For `hv.Polygons`, from outlines of shape (points, 2)."""
    return [{"x": piece[:, 0], "y": piece[:, 1]} for piece in pieces if len(piece)]


def band(x: Numbers, low: Numbers, high: Numbers) -> list[Columns]:
    """The polygon between two curves, where both are known."""
    known = np.isfinite(low) & np.isfinite(high)
    lower, upper = (np.column_stack([x, edge])[known] for edge in (low, high))
    return shapes([np.vstack([lower, upper[::-1]])])


def bars(edges: Array, heights: Array) -> list[Columns]:
    """A histogram, as one polygon."""
    return [{"x": edges.repeat(2), "y": np.r_[0, heights.repeat(2), 0]}]


def joined(pieces: Iterable[Array]) -> tuple[Floats, Floats]:
    """Curves of shape (points, 2) as one curve with gaps, which draws far faster."""
    gap = np.full((1, 2), np.nan)
    points = np.concatenate([gap[:0], *(part for piece in pieces for part in (piece, gap))])
    return points[:-1, 0], points[:-1, 1]


def strokes(x: Numbers, low: Numbers | float, high: Numbers) -> tuple[Floats, Floats]:
    """An upright stroke at each x, as one curve with gaps."""
    gaps = np.full(len(x), np.nan)
    ends = np.column_stack([np.broadcast_to(low, len(x)), high, gaps])
    return np.column_stack([x, x, gaps]).ravel(), ends.ravel()


def contours(x: Array, y: Array, z: Array, levels: Numbers) -> tuple[Floats, Floats]:
    """Where `z[row, column]`, on the grid of `x` (columns) and `y` (rows), meets each level."""
    from contourpy import contour_generator

    tracer = contour_generator(x, y, z, line_type="Separate")
    return joined(np.asarray(piece) for level in levels for piece in tracer.lines(level))
