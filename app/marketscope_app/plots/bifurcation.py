"""Fixed points and peak depths against 1/β, and the thresholds as a table."""

from collections import defaultdict
from collections.abc import Callable
from itertools import groupby

import numpy as np

from marketscope import fragmentation as fr
from marketscope.arrays import Floats
from marketscope.fragmentation.phases.bifurcation import Branch, BranchKind
from marketscope_app.plots.cards import Axis, Figure, Table
from marketscope_app.plots.layers import Area, Layer, Line, joined
from marketscope_app.plots.palette import market_color
from marketscope_app.plots.plane import difference


def bifurcation_figures(found: fr.Bifurcations, classes: int) -> list[Figure]:
    """For each class, its fixed points and the depths of its peaks."""
    x = Axis("1/β", found.thresholds.span)
    reach = 1.15 * max((np.abs(b.positions[:, 0]).max() for b in found.branches), default=0) or 1
    deepest = max((b.depths.max() for b in found.branches if b.depths[0] >= 0), default=0) or 0.01
    depths = (-0.05 * deepest, 1.15 * deepest)
    gaps = "" if found.converged else "Gaps are values of 1/β that are unresolved."
    figures = []
    for c in range(classes):
        own = [branch for branch in found.branches if branch.kind.trader_class == c]
        peaks = [branch for branch in own if not branch.kind.unstable_directions]
        figures += [
            Figure(
                key=f"bifurcation-{c + 1}",
                title=f"Class {c + 1}: fixed points",
                help="Where a trader's drift stops, among markets set by a homogeneous population. "
                "From right to left, peaks are born together with a saddle.",
                caption=gaps,
                x=x,
                y=Axis(difference(1), (-reach, reach)),
                layers=[
                    *_strong_zones(found, -reach, reach),
                    *_lines(own, lambda b: b.positions[:, 0]),
                ],
            ),
            Figure(
                key=f"depths-{c + 1}",
                title=f"Class {c + 1}: depths of the peaks",
                help="A peak's weight is of order exp(−depth/r), so only those of depth 0 stay "
                "large. Fragmentation turns strong where a second peak reaches 0.",
                caption=gaps,
                x=x,
                y=Axis("Depth", depths),
                layers=[*_strong_zones(found, *depths), *_lines(peaks, lambda b: b.depths)],
            ),
        ]
    return figures


def _lines(branches: list[Branch], values: Callable[[Branch], Floats]) -> list[Layer]:
    curves: dict[BranchKind, list[Floats]] = defaultdict(list)
    for branch in branches:
        curves[branch.kind].append(np.column_stack([branch.inverse_betas, values(branch)]))
    order = sorted(curves, key=lambda k: (-k.unstable_directions, k.market or 0, not k.large))
    return [_line(kind, *joined(curves[kind])) for kind in order]


def _line(kind: BranchKind, x: Floats, y: Floats) -> Line:
    if kind.unstable_directions == 1:
        return Line("Saddle", x, y, color="muted", width=1.3, dash="dashed")
    if kind.unstable_directions:
        return Line("Twice unstable", x, y, color="faint", width=1.3, dash="dotted")
    where = "No favourite" if kind.market is None else f"Market {kind.market + 1}"
    return Line(
        f"{where}, {'large' if kind.large else 'small'}",
        x,
        y,
        color="ink" if kind.market is None else market_color(kind.market),
        width=4.5 if kind.large else 2,
        dash="solid" if kind.large else "dashdot",
    )


def _strong_zones(found: fr.Bifurcations, low: float, high: float) -> list[Layer]:
    boxes = [
        np.array([(left, low), (right, low), (right, high), (left, high)])
        for left, right in found.thresholds.strong
    ]
    name = "Strong fragmentation"
    return [Area(name, *joined(boxes), color="faint", hatched=True, pin=False)] if boxes else []


def _together(changes: list[fr.Threshold]) -> list[str]:
    """Their names, with the classes that change alike, and the markets of each, run together."""
    events: dict[int, str] = {}
    for each in changes:
        if each.trader_class in events and each.market is not None:
            events[each.trader_class] += f", {each.market + 1}"
        else:
            events[each.trader_class] = each.change.event
    classes: dict[str, list[str]] = defaultdict(list)
    for trader_class, event in events.items():
        classes[event].append(str(trader_class + 1))
    return [f"Class{'es' * (len(c) > 1)} {', '.join(c)}: {event}" for event, c in classes.items()]


def thresholds_table(found: fr.Thresholds | None) -> Table:
    """Changes that come together, as symmetry makes them, share a row."""
    cells: list[list[str | float]] = []
    highlight = []
    for (at, kind), group in groupby(found or (), lambda each: (each.inverse_beta, each.kind)):
        changes = list(group)
        if kind == "strong":
            highlight.append(len(cells))
        names = _together(changes)
        cells.append([at, "; ".join(names) + "\N{NO-BREAK SPACE}*" * changes[0].past_onset])
    for low, high in found.unresolved if found is not None else ():
        cells.append([high, f"Unresolved down to {low:.4f}"])
    remarks = [
        "* Past the strong onset, where the paper's method no longer holds."
        * any(each.past_onset for each in found or ()),
        "Nothing changes in this range of 1/β." * (found is not None and not cells),
    ]
    return Table(
        key="thresholds",
        title="Thresholds as β rises",
        help="Where the peak structure changes, by the paper's method, with every parameter but β "
        "as it stands.",
        caption="".join(remarks),
        width=4,
        columns=["1/β", "What happens"],
        cells=cells,
        highlight=highlight,
    )
