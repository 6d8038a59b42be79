"""Layers on the plane of attraction differences, which the Markets and Flow pages share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from marketscope import fragmentation as fr
from marketscope.arrays import Floats
from marketscope_app.plots.cards import Axis
from marketscope_app.plots.layers import Area, Arrows, Layer, Line, Marker, Points, Text, joined
from marketscope_app.plots.palette import market_color

SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_ROUND_LIMITS = np.outer(10.0 ** np.arange(-2, 3), [1, 1.5, 2, 3, 4, 6]).ravel()


def difference(market: int) -> str:
    return f"A1 − A{market + 1}".translate(SUBSCRIPTS)


@dataclass(frozen=True)
class Frame:
    """Which differences are shown, and how far. With two markets there is only one."""

    axes: tuple[int, ...]
    limit: float

    def axis(self, along: int) -> Axis:
        return Axis(difference(self.axes[along]), (-self.limit, self.limit))

    def project(self, x: Floats) -> Floats:
        return x[..., np.subtract(self.axes, 1)]


def frame_for(model: fr.Model, axes: tuple[int, ...], noisy: bool = True) -> Frame:
    """Wide enough for a loyal trader and, if `noisy`, their spread. θ, β and p_B never move it."""
    score = 0.4 * max(model.sigma_bid, model.sigma_ask) + 0.33 * model.delta
    score = max(score, 0.55 * model.delta)
    reach = score * (1 + 3.3 * np.sqrt(np.max(model.r)) if noisy else 1.3)
    return Frame(axes, float(_ROUND_LIMITS[np.searchsorted(_ROUND_LIMITS, reach)]))


@lru_cache(64)
def zones(frame: Frame, height: float = 1.0) -> Sequence[Layer]:
    """A tint where each market is the favourite. `height` is the top of a two-market plot."""
    edge = frame.limit
    shapes: list[tuple[list[float], list[float]]]
    shapes = [([0, 1, 1, 0], [0, 0, 1, 1]), ([0, 0, -1, -1], [0, 1, 1, -1])]
    shapes.append(([0, -1, 1, 1], [0, -1, -1, 0]))
    if len(frame.axes) == 1:
        shapes = [([0, side, side, 0], [0, 0, height / edge, height / edge]) for side in (1, -1)]
    return [
        Area(
            f"Market {market + 1} preferred",
            np.multiply(x, edge),
            np.multiply(y, edge),
            color=market_color(market),
            alpha=0.11,
            legend=False,
            pin=False,
        )
        for market, (x, y) in zip((0, *frame.axes), shapes, strict=True)
    ]


def zone_labels(frame: Frame, shares: Floats | None = None, height: float = 1.0) -> list[Layer]:
    """Each zone's market, with its share of the class if `shares` (markets,) is given."""
    edge = 0.96 * frame.limit
    top = edge if len(frame.axes) > 1 else 0.98 * height
    places = [(edge, top), (-edge, top), (edge, -edge)]
    return [
        Text(
            f"Market {market + 1}" + ("" if shares is None else f": {shares[market]:.0%}"),
            [x],
            [y],
            color=market_color(market),
            align="right" if x > 0 else "left",
            baseline="top" if y > 0 else "bottom",
            bold=True,
        )
        for market, (x, y) in zip((0, *frame.axes), places, strict=False)
    ]


def streamlines(plane: fr.FlowPlane, cells: int, color: str, legend: bool = False) -> list[Layer]:
    curves = plane.streamlines(cells)
    middles = np.array([curve[len(curve) // 2 :][:2] for curve in curves]).reshape(-1, 2, 2)
    (x, y), (dx, dy) = middles[:, 0].T, (middles[:, 1] - middles[:, 0]).T
    return [
        Line("Drift", *joined(curves), color=color, width=1, alpha=0.6, legend=legend, pin=False),
        Arrows("Direction", x, y, dx=dx, dy=dy, color=color, alpha=0.8, legend=False, pin=False),
    ]


def point_kind(point: fr.FixedPoint, peaks: Sequence[fr.Peak]) -> str:
    if point.unstable_directions:
        return "Saddle" if point.unstable_directions < len(point.position) else "Unstable"
    return "Stable" if peak_at(point, peaks).large else "Metastable"


def peak_at(point: fr.FixedPoint, peaks: Sequence[fr.Peak]) -> fr.Peak:
    return min(peaks, key=lambda peak: float(np.abs(peak.position - point.position).max()))


def fixed_points(
    points: Sequence[fr.FixedPoint], peaks: Sequence[fr.Peak], places: Floats, size: float
) -> list[Layer]:
    """A layer for each kind among `points`, which are drawn at `places` (points, 2)."""
    kinds = np.array([point_kind(point, peaks) for point in points], dtype=str)
    tips = [
        f"{kind}\nEigenvalues {', '.join(f'{value:.3g}' for value in point.eigenvalues)}"
        for kind, point in zip(kinds, points, strict=True)
    ]
    # The legend keeps its length as points come and go, so that the plot keeps its size.
    always = ("Stable", "Metastable", "Saddle" if len(peaks[0].position) > 1 else "Unstable")
    return [
        Points(
            kind,
            *places[kinds == kind].T,
            marker=marker,
            filled=kind == "Stable",
            color="ink" if marker != "circle" else "accent",
            size=size,
            tips=np.array(tips)[kinds == kind].tolist(),
        )
        for kind, marker in _MARKERS
        if kind in kinds or kind in always
    ]


_MARKERS: tuple[tuple[str, Marker], ...] = (
    ("Stable", "circle"),
    ("Metastable", "circle"),
    ("Saddle", "x"),
    ("Unstable", "diamond"),
)
