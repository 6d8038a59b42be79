"""What figures are made of. Whatever their order, images lie lowest, then areas, lines, rules,
points and text. A NaN in x or y breaks a line or an area into pieces."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np

from marketscope.arrays import Array, Floats

Numbers = Array | Sequence[float]
Dash = Literal["solid", "dashed", "dotted", "dashdot"]
Marker = Literal["circle", "square", "diamond", "triangle", "star", "x", "cross"]

NO_VALUE = 255


@dataclass(frozen=True, eq=False)
class Layer:
    """`name` labels the layer in the legend and in the CSV; `color` is a role or a hex code."""

    name: str
    _: KW_ONLY
    color: str = "ink"
    alpha: float = 1.0
    legend: bool = True
    pin: bool = True  # whether a pinned run keeps it; guides and backdrops say no


@dataclass(frozen=True, eq=False)
class Marks(Layer):
    x: Numbers
    y: Numbers


@dataclass(frozen=True, eq=False, kw_only=True)
class Line(Marks):
    width: float = 2.0
    dash: Dash = "solid"


@dataclass(frozen=True, eq=False, kw_only=True)
class Area(Marks):
    """A filled polygon, or a hatched one."""

    alpha: float = 0.2
    hatched: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Points(Marks):
    marker: Marker = "circle"
    size: float = 7.0
    filled: bool = True
    tips: Sequence[str] = ()  # one for each point, shown on hover


@dataclass(frozen=True, eq=False, kw_only=True)
class Arrows(Marks):
    """Arrowheads that point along (dx, dy), given in the units of the axes."""

    dx: Numbers
    dy: Numbers
    size: float = 7.0


@dataclass(frozen=True, eq=False, kw_only=True)
class Text(Marks):
    """The layer's name, written at each (x, y)."""

    legend: bool = False
    pin: bool = False
    align: Literal["left", "center", "right"] = "center"
    baseline: Literal["top", "middle", "bottom"] = "middle"
    size: float = 1.0  # relative to the axis labels
    bold: bool = False
    boxed: bool = False  # on a patch of background, to be read over a busy picture


@dataclass(frozen=True, eq=False)
class Rule(Layer):
    """Lines right across the plot. If `drags` is a parameter's path, dragging one sets it."""

    at: Numbers
    _: KW_ONLY
    color: str = "muted"
    pin: bool = False
    vertical: bool = True
    width: float = 1.2
    dash: Dash = "dashed"
    drags: str = ""


@dataclass(frozen=True, eq=False)
class Image(Layer):
    """`values[row, column]` over the box `x` by `y`, rows from the bottom up; NaN is clear.

    `colors` is a ramp over `limits`, bent by `power`. Without limits the values are whole numbers
    that each pick one colour, and `labels`, if given, name them in the legend.
    """

    values: Array
    x: tuple[float, float]
    y: tuple[float, float]
    _: KW_ONLY
    colors: Sequence[str]
    limits: tuple[float, float] | None = None
    power: float = 1.0
    labels: Sequence[str] = ()

    def levels(self) -> Array:
        """The values as bytes: a colour's index, or 0 to 254 along the ramp; else `NO_VALUE`."""
        values = np.asarray(self.values, dtype=np.float32)
        if self.limits:
            low, high = self.limits
            values = np.clip((values - low) / (high - low), 0, 1) ** self.power * 254 + 0.5
        return np.where(np.isnan(values), NO_VALUE, values).astype(np.uint8)

    def centres(self) -> tuple[Floats, Floats]:
        rows, columns = self.values.shape
        across = np.linspace(*self.x, 2 * columns + 1)[1::2]
        return across, np.linspace(*self.y, 2 * rows + 1)[1::2]


@dataclass(frozen=True, eq=False)
class Inset(Layer):
    """A drawing centred on (x, y) that keeps its shape and size whatever the axes do.

    Its layers use coordinates from −1 to 1, which span `size` times the plot's shorter side.
    """

    x: float
    y: float
    layers: Sequence[Marks]
    _: KW_ONLY
    size: float = 0.12
    legend: bool = False
    pin: bool = False


def band(name: str, x: Numbers, low: Numbers, high: Numbers, **style: Any) -> Area:
    """The area between two curves, where both are known."""
    x, low, high = (np.asarray(values, dtype=float) for values in (x, low, high))
    known = np.isfinite(low) & np.isfinite(high)
    x, low, high = x[known], low[known], high[known]
    return Area(name, np.r_[x, x[::-1]], np.r_[low, high[::-1]], **style)


def joined(pieces: Iterable[Array]) -> tuple[Floats, Floats]:
    """Curves of shape (points, 2) as the x and y of one line with gaps, which draws far faster."""
    gap = np.full((1, 2), np.nan)
    points = np.concatenate([gap[:0], *(part for piece in pieces for part in (piece, gap))])
    return points[:-1, 0], points[:-1, 1]


def contours(name: str, x: Array, y: Array, z: Array, levels: Numbers, **style: Any) -> Line:
    """Where `z[row, column]`, on the grid of `x` (columns) and `y` (rows), meets each level."""
    from contourpy import contour_generator

    tracer = contour_generator(x, y, z, line_type="Separate")
    pieces = [np.asarray(piece) for level in levels for piece in tracer.lines(level)]
    return Line(name, *joined(pieces), **style)
