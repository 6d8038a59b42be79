"""A phase diagram: regions coloured by peak structure, named boundaries, and triangles."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import holoviews as hv
import numpy as np

from marketscope import fragmentation as fr
from marketscope.arrays import Floats
from marketscope.fragmentation.phases.outlines import Boundary
from marketscope.fragmentation.phases.plane import AXES, inverse_beta_of
from marketscope.fragmentation.phases.structure import Change
from marketscope_app.plots.cards import Datasets, Elements, Plot
from marketscope_app.plots.columns import EMPTY, Columns, Label, Series, joined, labels, shapes
from marketscope_app.plots.figure import BOXED, QUIET, hatched
from marketscope_app.plots.markets.triangle import peak_chart, triangles
from marketscope_app.plots.palette import (
    ACCENT,
    CLASSES,
    FAINT,
    GRID,
    MUTED,
    PAPER,
    PHASES,
    SERIES,
    WARN,
)
from marketscope_app.plots.phases.bifurcation import INVERSE_BETA
from marketscope_app.plots.phases.sheet import Sheet, Spot

_DASHES = ("solid", "dashed", "dashdot", "dotted")
_SIGNS = {"appears": "+", "vanishes": "−"}
_CURVES = {"appears": "", "vanishes": "", "strong": ", strong", "weakens": ", strong"}
_HATCHED = {"strong": "Strong fragmentation", "unresolved": "Unresolved"}
_BADGE = np.array([(-1.5, -1), (1.5, -1), (1.5, 1), (-1.5, 1)])  # around a triangle, in its radii
GAUSSIAN = "With the Gaussian action"
TAGS = "Below a curve “+ market 1”, the class of that curve has a further peak at market 1."


def plane_axes(plane: fr.Plane) -> dict[str, Any]:
    limits = {"xlim": (plane.left, plane.right), "ylim": (plane.bottom, plane.top)}
    return {"x": (plane.along, AXES[plane.along]), "y": INVERSE_BETA, **limits}


def phase_plot(plane: fr.Plane, classes: int) -> Plot:
    """The frame for `phase_series`. All its series are there from the start, if only empty."""
    awaited: dict[str, Series] = {name: [] for name in (*_fill_names(classes), *_HATCHED.values())}
    awaited |= _curves([], classes) | triangles([], 3) | {"Leaders": EMPTY, "Names": labels()}
    awaited["Unstable"] = []
    return Plot(
        key="diagram",
        title="Phase diagram",
        help="Going down, traders follow their attractions more firmly and new peaks appear; each "
        "curve has the colour and dash of its class. Thin grey ones mark other changes, such as "
        "of the market that a peak leans to. In the hatched zone each triangle is self-consistent, "
        "and holds for its own point. Point at the diagram to see any other, click to take those "
        "parameters, and zoom in to see narrow bands.",
        hint="Click a point to take it to Markets and Flow.",
        width=8,
        rows=2,
        data=awaited,
        chart=partial(_chart, classes),
        **plane_axes(plane),
        pins=("Class", "Present parameters"),
        listens=("tap", "hover", "zoom"),
    )


def _chart(classes: int, data: Datasets) -> Elements:
    *fills, beyond = _fill_names(classes)
    drawn = [
        *(hv.Polygons(data[n]).opts(color=PHASES[at], fill_alpha=1) for at, n in enumerate(fills)),
        hv.Polygons(data[beyond]).opts(color=GRID, fill_alpha=1, **QUIET),
        *hatch_chart(data),
        hv.Curve(data["Other changes"]).opts(color=FAINT, line_width=1, **QUIET),
    ]
    for c in range(classes):
        look = {"color": CLASSES[c], "line_dash": _DASHES[c % len(_DASHES)]}
        drawn.append(hv.Curve(data[f"Class {c + 1}"]).opts(line_width=1.6, **look))
        drawn.append(hv.Curve(data[f"Class {c + 1}, strong"]).opts(line_width=2.8, **look, **QUIET))
    outline = {"fill_color": PAPER, "fill_alpha": 0.9, "line_alpha": 1, **QUIET}
    return [
        *drawn,
        hv.Curve(data[GAUSSIAN]).opts(color=SERIES[1], line_width=2.2, line_dash="dotted"),
        hv.Curve(data["Leaders"]).opts(color=MUTED, line_width=1, **QUIET),
        unstable_chart(data),
        hv.Polygons(data["Triangles"]).opts(**outline),
        *peak_chart(data),
        hv.Labels(data["Names"]).opts(text_font_size="11px", **BOXED),
        here_chart(data),
    ]


def hatch_chart(data: Datasets) -> Elements:
    return [
        hv.Polygons(data["Strong fragmentation"]).opts(fill_alpha=0.3, hooks=[hatched]),
        hv.Polygons(data["Unresolved"]).opts(color=WARN, fill_alpha=1, hooks=[hatched]),
    ]


def here_chart(data: Datasets) -> Any:
    look = {"color": ACCENT, "line_color": PAPER, "line_width": 2, "marker": "diamond", "size": 19}
    return hv.Scatter(data["Present parameters"]).opts(**look)


def phase_series(
    diagram: fr.PhaseDiagram, solved: Mapping[Spot, fr.Structure | None] | None = None
) -> dict[str, Series]:
    """`solved` has the structures at `strong_spots`, once they are known."""
    sheet, model = Sheet(diagram), diagram.model
    inner, names = sheet.inner_triangles(solved or {}), _names(diagram, sheet)
    outer, leaders = sheet.callouts()
    data = _fills(diagram) | hatching(diagram) | _curves(diagram.boundaries, model.classes)
    badges = (np.add(own.centre, own.radii * _BADGE) for own in inner + outer if not own.stable)
    data["Unstable"] = [*unstable_zone(diagram), *shapes(badges)]
    return data | triangles(inner + outer, model.markets) | {"Leaders": leaders, "Names": names}


def size_boundaries(diagram: fr.PhaseDiagram) -> Series:
    """Those at which peaks become large or small, and which the action thus decides."""
    kinds = ("strong", "weakens", "grows", "shrinks")
    own = (each.pieces for each in diagram.boundaries if each.change.kind in kinds)
    # Where two classes change together, dots drawn twice would run into a line.
    return joined({piece.tobytes(): piece for pieces in own for piece in pieces}.values())


def you_are_here(model: fr.Model, plane: fr.Plane) -> dict[str, Series]:
    x, y = plane.value_of(model), inverse_beta_of(model)
    return {"Present parameters": EMPTY if x is None or not np.isfinite(y) else ([x], [y])}


def hatching(diagram: fr.PhaseDiagram) -> dict[str, Series]:
    """The strongly fragmented zone, as in the paper's Fig. 4, and what is unresolved."""
    return {
        name: shapes(each.outline for each in diagram.regions if each.structure.regime == regime)
        for regime, name in _HATCHED.items()
    }


def unstable_zone(diagram: fr.PhaseDiagram) -> list[Columns]:
    known = (region for region in diagram.regions if not diagram.beyond_method(region))
    return shapes(region.outline for region in known if not region.structure.stable)


def unstable_chart(data: Datasets) -> Any:
    return hv.Polygons(data["Unstable"]).opts(color=WARN, fill_alpha=0.25)


def _fill_names(classes: int) -> list[str]:
    *some, most = (f"{classes + extra} peaks" for extra in range(1, len(PHASES)))
    return ["Unfragmented", *some, f"{most} or more", "Beyond the paper's method"]


def _fills(diagram: fr.PhaseDiagram) -> dict[str, Series]:
    """Each further peak takes the next shade. The paper's strong zone stays grey."""
    outlines: dict[str, list[Floats]] = defaultdict(list)
    *names, beyond = _fill_names(classes := diagram.model.classes)
    for region in diagram.regions:
        peaks = sum(map(len, region.structure.peaks))
        if diagram.beyond_method(region):
            outlines[beyond].append(region.outline)
        elif peaks:
            outlines[names[min(peaks - classes, len(names) - 1)]].append(region.outline)
    return {name: shapes(own) for name, own in outlines.items()}


def _curves(boundaries: Sequence[Boundary], classes: int) -> dict[str, Series]:
    """The boundaries that look alike make one series, whose rows bear their own names."""
    names = [f"Class {c + 1}{kind}" for c in range(classes) for kind in ("", ", strong")]
    pieces: dict[str, list[Any]] = {name: [] for name in (*names, "Other changes")}
    for boundary in boundaries:
        kind, c, _ = boundary.change
        series = f"Class {c + 1}{_CURVES[kind]}" if kind in _CURVES else "Other changes"
        pieces[series] += [(boundary.name, piece) for piece in boundary.pieces]
    data: dict[str, Series] = {}
    for series, own in pieces.items():
        x, y = joined(piece for _, piece in own)
        words = [name for name, piece in own for _ in range(len(piece) + 1)][:-1]
        data[series] = {"x": x, "y": y, "tip": words, "name": words}
    return data


def _names(diagram: fr.PhaseDiagram, sheet: Sheet) -> Series:
    """Each class's strong onset is named once; then the other curves, the widest first."""
    pieces = [(b.change, piece) for b in diagram.boundaries if _tag(b.change) for piece in b.pieces]
    pieces.sort(key=lambda each: (each[0].kind != "strong", -np.ptp(each[1][:, 0])))
    names: list[Label] = []
    for change, piece in pieces:
        if change.kind != "strong" or all(name.text != _tag(change) for name in names):
            names += sheet.name(_tag(change), piece, change)
    return labels(*names)


def _tag(change: Change) -> str:
    if change.kind in _SIGNS and change.market is not None:
        return f"{_SIGNS[change.kind]} market {change.market + 1}"
    return f"class {change.trader_class + 1} splits" if change.kind == "strong" else ""
