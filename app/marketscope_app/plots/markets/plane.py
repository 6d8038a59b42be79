"""Series on the plane of attraction differences, which the Markets and Flow pages share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import holoviews as hv
import numpy as np

from marketscope import fragmentation as fr
from marketscope.arrays import Floats
from marketscope_app.plots.cards import Datasets, Elements, Limits
from marketscope_app.plots.columns import Label, Series, from_rows, joined, label, labels
from marketscope_app.plots.figure import BOXED, QUIET
from marketscope_app.plots.palette import ACCENT, MARKETS, MUTED, PAPER

FIXED_POINTS = ("Stable", "Metastable", "Saddle", "Unstable")
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_ROUND_LIMITS = np.outer(10.0 ** np.arange(-2, 3), [1, 1.5, 2, 3, 4, 6]).ravel()


def difference(market: int) -> tuple[str, str]:
    """The dimension of an attraction difference."""
    return f"A1_minus_A{market + 1}", f"A1 − A{market + 1}".translate(SUBSCRIPTS)


@dataclass(frozen=True)
class Frame:
    """Which differences are shown, and how far. With two markets there is only one."""

    axes: tuple[int, ...]
    limit: float

    @property
    def span(self) -> Limits:
        return -self.limit, self.limit

    def project(self, x: Floats) -> Floats:
        return x[..., np.subtract(self.axes, 1)]


def frame_for(model: fr.Model, axes: tuple[int, ...], noisy: bool = True) -> Frame:
    """Wide enough for a loyal trader and, if `noisy`, their spread. θ, β and p_B never move it."""
    score = 0.4 * max(model.sigma_bid, model.sigma_ask) + 0.33 * model.delta
    score = max(score, 0.55 * model.delta)
    # Fast traders spread so widely that slow ones would shrink to a line beside them.
    r = np.max(model.r if model.fast.all() else model.arrays().r[~model.fast])
    reach = score * (1 + 3.3 * np.sqrt(r) if noisy else 1.3)
    return Frame(axes, float(_ROUND_LIMITS[np.searchsorted(_ROUND_LIMITS, reach)]))


@lru_cache(64)
def zones(frame: Frame, height: float = 1.0) -> Series:
    """A tint where each market is the favourite. `height` is the top of a two-market plot."""
    edge = frame.limit
    corners: list[Any] = [([0, 1, 1, 0], [0, 0, 1, 1]), ([0, 0, -1, -1], [0, 1, 1, -1])]
    corners.append(([0, -1, 1, 1], [0, -1, -1, 0]))
    if len(frame.axes) == 1:
        corners = [([0, side, side, 0], [0, 0, height / edge, height / edge]) for side in (1, -1)]
    return [
        {"x": np.multiply(x, edge), "y": np.multiply(y, edge), "color": MARKETS[market]}
        | {"name": f"Market {market + 1} preferred"}
        for market, (x, y) in zip((0, *frame.axes), corners, strict=True)
    ]


def zone_labels(frame: Frame, shares: Floats | None = None, height: float = 1.0) -> Series:
    """Each zone's market, over its share of the class if `shares` (markets,) is given."""
    edge = 0.96 * frame.limit
    top = edge if len(frame.axes) > 1 else 0.98 * height
    places = [(edge, top, "right top"), (-edge, top, "left top"), (edge, -edge, "right bottom")]
    rows = []
    for market, (x, y, anchor) in zip((0, *frame.axes), places, strict=False):
        share = "" if shares is None else f"\n{shares[market]:.0%}"
        rows.append(label(f"Market {market + 1}{share}", x, y, MARKETS[market], anchor))
    if shares is not None and len(shares) > 3:
        others = np.delete(shares, (0, *frame.axes)).sum()
        rows.append(label(f"Other markets\n{others:.0%}", -edge, -edge, MUTED, "left bottom"))
    return labels(*rows)


def outsiders(peaks: Sequence[fr.Peak], frame: Frame) -> Series:
    """A name beside each peak whose market has no zone here."""
    rows, reach = list[Label](), 0.06 * frame.limit
    for peak in peaks:
        if peak.market is not None and peak.market not in (0, *frame.axes):
            x, y = frame.project(peak.position) + reach * np.array([1, -1 - 2.2 * len(rows)])
            words = f"{'Leans to' if peak.undecided else 'Market'} {peak.market + 1}"
            rows.append(label(words, x, y, MARKETS[peak.market], "left top"))
    return labels(*rows)


def zone_chart(data: Datasets, *between: Any) -> Elements:
    """The tints, then these elements, then the fixed points and the zones' names."""
    return [
        hv.Polygons(data["Zones"]).opts(color="color", fill_alpha=0.11, **QUIET),
        *between,
        hv.Scatter(data["Metastable"]).opts(color=ACCENT, fill_color=PAPER, size="size"),
        hv.Scatter(data["Stable"]).opts(color=ACCENT, size="size"),
        hv.Scatter(data["Saddle"]).opts(marker="x", size="size", line_width=1.6),
        hv.Scatter(data["Unstable"]).opts(marker="diamond", fill_color=PAPER, size="size"),
        hv.Labels(data["Zone names"]),
        hv.Labels(data["Other markets"]).opts(**BOXED),
    ]


def streamlines(plane: fr.FlowPlane, cells: int) -> Series:
    """Each with an arrowhead halfway along."""
    curves = plane.streamlines(cells)
    middles = np.array([curve[len(curve) // 2 :][:2] for curve in curves]).reshape(-1, 2, 2)
    tips, ahead = middles.transpose(1, 0, 2) @ [1, 1j]
    backward = -0.5 * plane.limit / cells * np.exp(1j * np.angle(ahead - tips))
    heads = tips[:, None] + backward[:, None] * [np.exp(0.45j), 0, np.exp(-0.45j)]
    return joined([*curves, *np.stack([heads.real, heads.imag], axis=-1)])


def point_kind(point: fr.FixedPoint, peaks: Sequence[fr.Peak]) -> str:
    if point.unstable_directions:
        return "Saddle" if point.unstable_directions < len(point.position) else "Unstable"
    return "Stable" if peak_at(point, peaks).large else "Metastable"


def peak_at(point: fr.FixedPoint, peaks: Sequence[fr.Peak]) -> fr.Peak:
    return min(peaks, key=lambda peak: float(np.abs(peak.position - point.position).max()))


def fixed_points(
    points: Sequence[fr.FixedPoint], peaks: Sequence[fr.Peak], places: Iterable[Floats], size: float
) -> dict[str, Series]:
    """A series for each kind among `points`, which are drawn at `places` (points, 2)."""
    kinds: dict[str, list[Any]] = {}
    for point, place in zip(points, places, strict=True):
        kind, values = point_kind(point, peaks), (f"{each:.3g}" for each in point.eigenvalues)
        tip = f"{kind}, with eigenvalues {', '.join(values)}"
        kinds.setdefault(kind, []).append((*place, size, tip))
    return {kind: from_rows("x y size tip", rows) for kind, rows in kinds.items()}


def no_fixed_points(frame: Frame) -> dict[str, Series]:
    """The usual kinds. They keep the legend's length as points come and go."""
    kinds = "Stable", "Metastable", "Saddle" if len(frame.axes) > 1 else "Unstable"
    return dict.fromkeys(kinds, from_rows("x y size tip", []))
