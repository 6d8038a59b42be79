"""A phase diagram: regions coloured by peak structure, named boundaries, and triangles."""

from collections import defaultdict
from dataclasses import replace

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

_SHADES = 5
_DASHES: tuple[Dash, ...] = ("solid", "dashed", "dashdot", "dotted")
_SIGNS = {"appears": "+", "vanishes": "−"}
_WIDTHS = {"appears": 1.6, "vanishes": 1.6, "strong": 2.8, "weakens": 2.8}
TAGS = "Below a curve “+ market 1”, the class of that curve has a further peak at market 1."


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
        "curve has the colour and dash of its class. Thin grey ones mark other changes, such as "
        "of a favourite market. Point at the diagram to see a triangle, click to take those "
        "parameters, and zoom in to see narrow bands.",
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
    names = _names(diagram, sheet)
    return [
        *_fills(diagram),
        *hatching(diagram),
        *sorted(map(_curve, diagram.boundaries), key=lambda line: line.color != "faint"),
        *(_class_line(f"Class {c + 1}", c, []) for c in range(diagram.model.classes)),
        *triangles,
        *sheet.callouts(),
        *names,
        *map(sheet.tips, diagram.boundaries),
    ]


def you_are_here(model: fr.Model, plane: fr.Plane) -> list[Layer]:
    x, y = plane.value_of(model), inverse_beta_of(model)
    if x is None or not np.isfinite(y):
        return []
    return [
        Points(
            "Present parameters, halo",
            [x],
            [y],
            color="paper",
            marker="diamond",
            size=22,
            legend=False,
            pin=False,
        ),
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
    """Each further peak takes the next shade. The paper's strong zone stays grey."""
    outlines: dict[int, list[Floats]] = defaultdict(list)
    classes, last = diagram.model.classes, _SHADES - 1
    for region in diagram.regions:
        peaks = sum(map(len, region.structure.peaks))
        if diagram.plane.method == "paper" and any(region.structure.strong):
            outlines[-1].append(region.outline)
        elif peaks:
            outlines[min(peaks - classes, last)].append(region.outline)
    names = {-1: "", 0: "Unfragmented", last: f"{classes + last} peaks or more"}
    return [
        Area(
            names.get(extra, f"{classes + extra} peaks"),
            *joined(own),
            color=f"phase{extra}" if extra >= 0 else "grid",
            alpha=1,
            pin=False,
        )
        for extra, own in sorted(outlines.items())
    ]


def _names(diagram: fr.PhaseDiagram, sheet: Sheet) -> list[Layer]:
    """Each class's strong onset is named once; then the other curves, the widest first."""
    pieces = [(b.change, piece) for b in diagram.boundaries if _tag(b.change) for piece in b.pieces]
    pieces.sort(key=lambda each: (each[0].kind != "strong", -np.ptp(each[1][:, 0])))
    names: list[Layer] = []
    for change, piece in pieces:
        if change.kind != "strong" or all(name.name != _tag(change) for name in names):
            names += sheet.label(_tag(change), piece, change)
    return names


def _tag(change: Change) -> str:
    if change.kind in _SIGNS and change.market is not None:
        return f"{_SIGNS[change.kind]} market {change.market + 1}"
    return f"class {change.trader_class + 1} splits" if change.kind == "strong" else ""


def _curve(boundary: Boundary) -> Line:
    kind, trader_class, _ = boundary.change
    if kind not in _WIDTHS:
        return Line(boundary.name, *joined(boundary.pieces), color="faint", width=1, legend=False)
    line = _class_line(boundary.name, trader_class, boundary.pieces)
    return replace(line, width=_WIDTHS[kind], legend=False)


def _class_line(name: str, trader_class: int, pieces: list[Floats]) -> Line:
    dash = _DASHES[trader_class % len(_DASHES)]
    return Line(name, *joined(pieces), color=class_color(trader_class), dash=dash)
