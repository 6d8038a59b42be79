"""The first paper's notation for peak structure: a triangle, or a polygon for other markets."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import holoviews as hv
import numpy as np

from marketscope import fragmentation as fr
from marketscope.arrays import Floats
from marketscope.fragmentation.phases.structure import PeakKind
from marketscope_app.plots.cards import Datasets, Elements, Plot, diagram_axes
from marketscope_app.plots.columns import KEY, Numbers, Series, from_rows, label, labels, shapes
from marketscope_app.plots.figure import QUIET
from marketscope_app.plots.palette import CLASSES, FAINT, MARKETS, MUTED, PAPER

_RADIUS = 0.72
_LEAN = 0.25  # of the way to a corner
Peaks = Sequence[Sequence[fr.Peak | PeakKind]]  # for each class


def corners(markets: int) -> Floats:
    """Shape (markets, 2), clockwise from the lower left; two markets are the ends of a bar."""
    angles = -np.pi / 2 - np.pi / markets - 2 * np.pi * np.arange(markets) / markets
    points = np.column_stack([np.cos(angles), np.sin(angles)])
    return points - [0, (points[:, 1].max() + points[:, 1].min()) / 2]


class Glyph(NamedTuple):
    peaks: Peaks
    centre: Numbers
    radii: Numbers  # along each axis, in its units
    marker_size: float
    spacing: float  # of the markers at a corner, in radii
    stable: bool = True


def triangles(glyphs: Iterable[Glyph], markets: int) -> dict[str, Any]:
    """Markers of a corner sit side by side, class after class."""
    outline, outlines = corners(markets), []
    markers: dict[str, list[Any]] = {"Peaks": [], "Central peaks": []}
    middle = outline.mean(axis=0)
    for peaks, centre, radii, size, spacing, _ in glyphs:
        outlines.append(centre + np.vstack([outline, outline[:1]]) * radii)
        # Undecided groups sit together in the middle, whatever markets they lean to.
        for market in [*range(markets), None]:
            here = [(c, p) for c, own in enumerate(peaks) for p in own if p.home == market]
            corner = middle if market is None else outline[market]
            squeeze = min(1.0, 10 / max(len(here) * markets, 1)) ** 0.5
            for place, (c, peak) in enumerate(here):
                aside = (place - (len(here) - 1) / 2) * spacing * squeeze
                leaning = market is None and peak.market is not None
                lean = _LEAN * (outline[peak.market] - middle) if leaning else 0
                name = f"Class {c + 1}: {'large' if peak.large else 'small'} peak{_where(peak)}"
                colors = CLASSES[c], CLASSES[c] if peak.large else PAPER
                at = centre + np.add(corner + lean, [aside, 0]) * radii
                pixels = size * squeeze * (1.25 if market is None else 1)
                kind = "Central peaks" if market is None else "Peaks"
                markers[kind].append((*at, *colors, pixels, name, name))
    data = {kind: from_rows("x y color fill size tip name", rows) for kind, rows in markers.items()}
    return {"Triangles": shapes(outlines), **data}


def _where(peak: fr.Peak | PeakKind) -> str:
    if peak.market is None:
        return ", undecided"
    return f"{', undecided but leaning to' if peak.undecided else ' at'} market {peak.market + 1}"


def peak_chart(data: Datasets) -> Elements:
    look = {"line_color": "color", "fill_color": "fill", "size": "size", "line_width": 1.5, **QUIET}
    return [
        hv.Scatter(data["Peaks"]).opts(**look),
        hv.Scatter(data["Central peaks"]).opts(marker="star", **look),
    ]


def triangle_plot(peaks: Peaks, markets: int, caption: str = "", width: int = 4) -> Plot:
    data = triangles([Glyph(peaks, (0, 0), (_RADIUS, _RADIUS), 19, 0.28)], markets)
    (data["Outline"],) = data.pop("Triangles")  # as a curve
    data["Corners"] = _corner_labels(markets)
    keys = [*(f"Class {c + 1}" for c in range(len(peaks))), "Large peak", "Small peak"]
    return Plot(
        key="triangle",
        title="Who is loyal where",
        help="Each corner is a market and each marker a group of traders; a star is undecided, and "
        "chooses no market twice as often as the next. Filled groups stay as memory grows long, "
        "and empty ones fade away. At a corner the classes stand in order from left to right.",
        caption=caption,
        width=width,
        data=data | dict.fromkeys([*keys, "Undecided"], KEY),
        chart=_chart,
        **diagram_axes("triangle"),
        pins=("Outline", "Peaks", "Central peaks"),
    )


def _chart(data: Datasets) -> Elements:
    return [
        hv.Curve(data["Outline"]).opts(color=FAINT, **QUIET),
        *peak_chart(data),
        hv.Labels(data["Corners"]),
        *(hv.Scatter(data[f"Class {c}"]).opts(color=color) for c, color in enumerate(CLASSES, 1)),
        hv.Scatter(data["Large peak"]).opts(color=MUTED),
        hv.Scatter(data["Small peak"]).opts(color=MUTED, fill_color=PAPER),
        hv.Scatter(data["Undecided"]).opts(color=MUTED, marker="star"),
    ]


def _corner_labels(markets: int) -> Series:
    places = list(enumerate(_RADIUS * corners(markets)))
    if markets > 4:
        return labels(*(label(str(m + 1), 1.3 * x, 1.3 * y, MARKETS[m]) for m, (x, y) in places))
    # Long words lean inward, to stay within the square.
    places = [(m, (0.85 * x, y + (0.24 if y > 0.01 else -0.24))) for m, (x, y) in places]
    return labels(*(label(f"Market {m + 1}", x, y, MARKETS[m]) for m, (x, y) in places))
