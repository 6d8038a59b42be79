"""A phase diagram: regions coloured by peak structure, named boundaries, and triangles."""

from collections import defaultdict

import numpy as np

from marketscope import fragmentation as fr
from marketscope.arrays import Floats
from marketscope.fragmentation.phases.outlines import Boundary
from marketscope.fragmentation.phases.plane import AXES, inverse_beta_of
from marketscope.fragmentation.phases.structure import Change
from marketscope_app.plots.cards import Axis, Figure
from marketscope_app.plots.layers import Area, Dash, Layer, Line, Points, joined
from marketscope_app.plots.palette import class_color
from marketscope_app.plots.phase_labels import Sheet

# Translucent, so that they suit both themes. Each step adds a small peak, or a loyalty group.
_WEAK = ("#f6d860", "#9fdc7c", "#3fc6b4", "#3d9be9", "#6a6cf0")
_STRONG = ("#ff9d5c", "#f2607a", "#c653c9", "#8444c2")
_DASHES: tuple[Dash, ...] = ("solid", "dashed", "dashdot", "dotted")
_SHORT = {"appears": "gains", "vanishes": "loses"}


def plane_axes(plane: fr.Plane) -> tuple[Axis, Axis]:
    return (
        Axis(AXES[plane.along], (plane.left, plane.right)),
        Axis("1/β", (plane.bottom, plane.top)),
    )


def phase_figure(plane: fr.Plane, layers: list[Layer]) -> Figure:
    """The frame for `phase_layers`."""
    x, y = plane_axes(plane)
    return Figure(
        key="diagram",
        title="Phase diagram",
        help="Going down, traders follow their attractions more firmly and new peaks appear; each "
        "curve is named for the class and the market of that peak. Point at the diagram to see "
        "its triangle, click to take those parameters, and zoom in to see narrow bands.",
        width=8,
        rows=2,
        x=x,
        y=y,
        layers=layers,
        listens=("tap", "hover", "zoom"),
    )


def phase_layers(diagram: fr.PhaseDiagram) -> list[Layer]:
    sheet = Sheet(diagram)
    triangles = sheet.inner_triangles()
    names = [
        layer
        for boundary in sorted(diagram.boundaries, key=lambda each: each.change.kind != "strong")
        if (words := _short_name(boundary.change))
        for piece in boundary.pieces
        for layer in sheet.label(words, piece, class_color(boundary.change.trader_class))
    ]
    return [
        *_fills(diagram),
        *hatching(diagram),
        *map(_curve, diagram.boundaries),
        *_line_key(diagram),
        *triangles,
        *sheet.callouts(),
        *names,
    ]


def you_are_here(model: fr.Model, plane: fr.Plane) -> list[Layer]:
    x, y = plane.value_of(model), inverse_beta_of(model)
    if x is None or not np.isfinite(y):
        return []
    return [
        Points("", [x], [y], color="paper", marker="diamond", size=22, legend=False, pin=False),
        Points("Present parameters", [x], [y], color="accent", marker="diamond", size=15),
    ]


def hatching(diagram: fr.PhaseDiagram) -> list[Layer]:
    """The strongly fragmented zone, as in the paper's Fig. 4, and what is unresolved."""
    layers: list[Layer] = []
    for regime, name, color, alpha in (
        ("strong", "Strong fragmentation", "muted", 0.22),
        ("unresolved", "Unresolved", "warn", 1.0),
    ):
        own = [region.outline for region in diagram.regions if region.structure.regime == regime]
        if own:
            layers.append(
                Area(name, *joined(own), color=color, alpha=alpha, hatched=True, pin=False)
            )
    return layers


def _fills(diagram: fr.PhaseDiagram) -> list[Layer]:
    outlines: dict[tuple[int, str, str], list[Floats]] = defaultdict(list)
    for region in diagram.regions:
        if region.structure.peaks:
            outlines[_shade(region.structure, diagram.plane.method)].append(region.outline)
    return [
        Area(name, *joined(own), color=color, alpha=0.42, legend=color != "faint", pin=False)
        for (_, name, color), own in sorted(outlines.items())
    ]


def _shade(structure: fr.Structure, method: str) -> tuple[int, str, str]:
    """A region's place in the legend, its name and its colour."""
    peaks, classes = [peak for own in structure.peaks for peak in own], len(structure.peaks)
    if structure.regime != "strong":
        small = min(len(peaks) - classes, len(_WEAK) - 1)
        more = " or more" * (small == len(_WEAK) - 1 and len(peaks) - classes > small)
        name = f"{small}{more} small peak{'s' * (small > 1)}" if small else "Unfragmented"
        return small, name, _WEAK[small]
    if method == "paper":
        return len(_WEAK), "Beyond the paper's method", "faint"
    groups = sum(peak.large for peak in peaks)
    color = _STRONG[min(groups - classes, len(_STRONG)) - 1]
    return len(_WEAK) + groups, f"{groups} loyalty groups", color


def _short_name(change: Change) -> str:
    who = f"Class {change.trader_class + 1}"
    if change.kind in _SHORT and change.market is not None:
        return f"{who} {_SHORT[change.kind]} market {change.market + 1}"
    return f"{who} splits" if change.kind == "strong" else ""


def _curve(boundary: Boundary) -> Line:
    kind, trader_class, market = boundary.change
    return Line(
        boundary.name,
        *joined(boundary.pieces),
        color="muted" if kind == "turns" else class_color(trader_class),
        width={"strong": 3.2, "weakens": 3.2, "turns": 0.8}.get(kind, 1.5),
        dash=_DASHES[(market or 0) % len(_DASHES)] if kind in _SHORT else "solid",
        legend=False,
    )


def _line_key(diagram: fr.PhaseDiagram) -> list[Layer]:
    """Entries of the legend: a boundary has its class's colour and its market's dash."""
    changes = [boundary.change for boundary in diagram.boundaries]
    classes = sorted({change.trader_class for change in changes if change.kind != "turns"})
    markets = sorted({c.market for c in changes if c.kind in _SHORT and c.market is not None})
    return [
        *(Line(f"Class {c + 1}", [], [], color=class_color(c), pin=False) for c in classes),
        *(
            Line(f"Peak at market {m + 1}", [], [], color="muted", dash=dash, pin=False)
            for m in markets
            for dash in [_DASHES[m % len(_DASHES)]]
        ),
    ]
