"""Fixed points and peak depths against 1/β, and the thresholds as a table."""

from collections import defaultdict
from collections.abc import Callable
from itertools import groupby, pairwise
from typing import Any

import holoviews as hv
import numpy as np

from marketscope import fragmentation as fr
from marketscope.arrays import Floats
from marketscope.fragmentation.phases.bifurcation import Branch
from marketscope.plurals import plural
from marketscope_app.plots.cards import Datasets, Elements, Plot, Table
from marketscope_app.plots.cells import number
from marketscope_app.plots.columns import Series, band, joined
from marketscope_app.plots.figure import hatched
from marketscope_app.plots.markets.plane import difference
from marketscope_app.plots.palette import ACCENT, FAINT, INK, MARKETS, MUTED

INVERSE_BETA = ("inverse_beta", "1/β")
_NONE = number(None, "{}")


def bifurcation_plots(found: fr.Bifurcations, classes: int) -> list[Plot]:
    """For each class, its fixed points and the depths of its peaks."""
    reach = 1.15 * max((np.abs(b.positions[:, 0]).max() for b in found.branches), default=0) or 1
    deepest = max((b.depths.max() for b in found.branches if b.depths[0] >= 0), default=0) or 0.01
    depths = (-0.05 * deepest, 1.15 * deepest)
    gaps = "" if found.converged else "Gaps are values of 1/β that are unresolved."
    both: dict[str, Any] = {"chart": _chart, "x": INVERSE_BETA, "xlim": found.thresholds.span}
    both |= {"caption": gaps, "pins": ("Saddle", "Twice unstable", "Undecided", "Market")}
    plots = []
    for c in range(classes):
        own = [branch for branch in found.branches if branch.kind.trader_class == c]
        peaks = [branch for branch in own if not branch.kind.unstable_directions]
        plots += [
            Plot(
                key=f"bifurcation-{c + 1}",
                title=f"Class {c + 1}: fixed points",
                help="Where a trader's drift stops, among markets set by a homogeneous population. "
                "From right to left, peaks are born together with a saddle.",
                data=_strong_zones(found, -reach, reach) | _lines(own, lambda b: b.positions[:, 0]),
                y=difference(1),
                ylim=(-reach, reach),
                **both,
            ),
            Plot(
                key=f"depths-{c + 1}",
                title=f"Class {c + 1}: depths of the peaks",
                help="A peak's weight is of order exp(−depth/r), so only those of depth 0 stay "
                "large. Fragmentation turns strong where a second peak reaches 0.",
                data=_strong_zones(found, *depths) | _lines(peaks, lambda b: b.depths),
                y=("depth", "Depth"),
                ylim=depths,
                **both,
            ),
        ]
    return plots


def _chart(data: Datasets) -> Elements:
    drawn = [
        hv.Polygons(data["Strong fragmentation"]).opts(color=FAINT, hooks=[hatched]),
        hv.Curve(data["Twice unstable"]).opts(color=FAINT, line_width=1.3, line_dash="dotted"),
        hv.Curve(data["Saddle"]).opts(color=MUTED, line_width=1.3, line_dash="dashed"),
    ]
    for market, color in [(None, INK), *enumerate(MARKETS)]:
        large, small = (hv.Curve(data[_peak_name(market, large)]) for large in (True, False))
        drawn += [large.opts(color=color, line_width=4.5)]
        drawn += [small.opts(color=color, line_dash="dashdot")]
    return [*drawn, hv.VLines(data["Present 1/β"]).opts(color=ACCENT, show_legend=True)]


def _peak_name(market: int | None, large: bool) -> str:
    where = "Undecided" if market is None else f"Market {market + 1}"
    return f"{where}, {'large' if large else 'small'}"


def _lines(branches: list[Branch], values: Callable[[Branch], Floats]) -> dict[str, Series]:
    curves: dict[str, list[Floats]] = defaultdict(list)
    for branch in branches:
        kind, curve = branch.kind, np.column_stack([branch.inverse_betas, values(branch)])
        turns = np.flatnonzero(np.diff(branch.undecided)) + 1
        for start, end in pairwise([0, *turns, len(curve)]):
            home = None if branch.undecided[start] else kind.market
            names = _peak_name(home, kind.large), "Saddle", "Twice unstable"
            curves[names[min(kind.unstable_directions, 2)]].append(curve[start : end + 1])
    return {name: joined(pieces) for name, pieces in curves.items()}


def _strong_zones(found: fr.Bifurcations, low: float, high: float) -> dict[str, Series]:
    bands = (band(ends, [low] * 2, [high] * 2) for ends in found.thresholds.strong)
    return {"Strong fragmentation": [box for (box,) in bands]}


def _together(changes: list[fr.Threshold]) -> str:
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
    names = (f"{plural(len(c), 'Class')} {', '.join(c)}: {event}" for event, c in classes.items())
    return "; ".join(names)


def _rows(found: fr.Thresholds | None) -> dict[tuple[str, int], list[fr.Threshold]]:
    """The changes that come together, by their words and by how often those have come before."""
    rows: dict[tuple[str, int], list[fr.Threshold]] = {}
    for _, group in groupby(found or (), lambda each: (each.inverse_beta, each.kind)):
        words = _together(changes := list(group))
        rows[words, sum(known == words for known, _ in rows)] = changes
    return rows


def thresholds_table(found: fr.Thresholds | None, gaussian: fr.Thresholds | None = None) -> Table:
    """Changes that come together, as symmetry makes them, share a row.

    If `found` are for the exact action, the `gaussian` ones stand beside them.
    """
    columns = [_rows(found)] if gaussian is None else [_rows(found), _rows(gaussian)]
    firsts = {key: changes[0] for rows in columns[::-1] for key, changes in rows.items()}
    cells: list[list[str | float]] = []
    highlight = []
    for key, first in sorted(firsts.items(), key=lambda row: -row[1].inverse_beta):
        if first.kind == "strong":
            highlight.append(len(cells))
        values = (rows[key][0].inverse_beta if key in rows else _NONE for rows in columns)
        cells.append([*values, key[0] + ("\N{NO-BREAK SPACE}*" if first.past_onset else "")])
    for low, high in found.unresolved if found is not None else ():
        cells.append([high, *[_NONE] * (len(columns) - 1), f"Unresolved down to {low:.4f}"])
    caption = "Nothing changes in this range of 1/β." if found is not None and not cells else ""
    if any(each.past_onset for each in found or ()):
        caption = "* Past the strong onset, where the paper's method no longer holds."
    return Table(
        key="thresholds",
        title="Thresholds as β rises",
        help="Where the peak structure changes, by the paper's method, with every parameter but β "
        "as it stands.",
        caption=caption,
        width=4,
        columns=["1/β", *(["Gaussian"] if gaussian is not None else []), "What happens"],
        cells=cells,
        highlight=highlight,
    )
