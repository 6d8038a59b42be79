"""One trader's landscape: the flow in a plane or, for two markets, the drift and the potential."""

from collections.abc import Sequence
from typing import Any

import holoviews as hv
import numpy as np

from marketscope import fragmentation as fr
from marketscope.arrays import Floats
from marketscope_app.plots.cards import Datasets, Elements, Plot
from marketscope_app.plots.columns import Label, Series, contours, grid, joined, label, labels
from marketscope_app.plots.figure import BOXED, QUIET
from marketscope_app.plots.markets import plane
from marketscope_app.plots.markets.dropped import trader_chart
from marketscope_app.plots.markets.plane import FIXED_POINTS, Frame, difference
from marketscope_app.plots.palette import ACCENT, FAINT, MARKETS, MUTED
from marketscope_app.sections import FlowSettings

_MOST_LABELS = 6
# Ends a series' name, so that whatever hides or pins a curve does the same to the other action's.
_OTHER = {"gaussian": ", Gaussian", "exact": ", exact"}
_PROJECTED = "The other markets' attractions have settled. Their own peaks lie off this plane."
_STILL = [f"{difference(market)[1]} is still" for market in range(len(MARKETS))]
# Two peaks may favour one market; the second gets a paler tint.
_BASINS = [color + alpha for alpha in ("33", "1a") for color in (MUTED, *MARKETS)]


def flow_plot(
    land: fr.Landscape,
    other: fr.Landscape,
    peaks: Sequence[fr.Peak],
    frame: Frame,
    shown: FlowSettings,
) -> Plot:
    """`other` is the same landscape with the other action."""
    flow = fr.FlowPlane(land, frame.axes, frame.limit)
    points = [p for p in land.fixed_points if _in_plane(p, frame) or not p.unstable_directions]
    places = flow.project([point.position for point in points] or np.empty((0, len(land.ratios))))
    data = {
        **({"Basin of market": _basins(flow)} if shown.basins else {"Zones": plane.zones(frame)}),
        "Drift": plane.streamlines(flow, 22),
        **(_nullclines(flow, frame) if shown.nullclines else {}),
        **(_escapes(land, other, frame) if shown.escapes else {}),
        **plane.no_fixed_points(frame) | plane.fixed_points(points, peaks, places, 12),
        "Zone names": plane.zone_labels(frame),
        **({"Other markets": plane.outsiders(peaks, frame)} if len(land.ratios) > 3 else {}),
    }
    return Plot(
        key="flow",
        title=f"Where a trader of class {land.trader_class + 1} drifts",
        help="Arrows show how attractions change on average. Traders gather at stable and "
        "metastable points, and leave by chance over a saddle; the number on an escape path is its "
        "action S, and such escapes are rarer by exp(−S/r).",
        caption=(_PROJECTED if len(land.ratios) > 3 else ""),
        hint="Click to drop a trader.",
        width=7,
        rows=2,
        data=data,
        chart=_chart,
        x=difference(frame.axes[0]),
        y=difference(frame.axes[1]),
        xlim=frame.span,
        ylim=frame.span,
        pins=("Escape path", *FIXED_POINTS),
        listens=["tap"],
    )


def _chart(data: Datasets) -> Elements:
    still = [(name, color) for name, color in zip(_STILL, MARKETS, strict=True) if name in data]
    basins = {"cmap": _BASINS, "clim": (-0.5, len(_BASINS) - 0.5), **QUIET}
    lines = plane.zone_chart(
        data,
        hv.Image(data["Basin of market"]).opts(**basins),
        hv.Curve(data["Drift"]).opts(color=MUTED, line_width=1, alpha=0.6),
        *(
            hv.Curve(data[name]).opts(color=color, line_dash=dash, line_width=1.4)
            for (name, color), dash in zip(still, ("dashed", "dashdot"), strict=False)
        ),
        *_other_chart(data, "Escape path"),
        hv.Curve(data["Escape path"]).opts(color=ACCENT, line_width=2.6),
        hv.Labels(data["Actions"]).opts(text_font_style="normal", **BOXED),
    )
    return [*lines, *trader_chart(data)]


def _other_chart(data: Datasets, name: str) -> Elements:
    look = {"color": ACCENT, "line_width": 1.6, "line_dash": "dotted"}
    return [hv.Curve(data[name + action]).opts(**look) for action in _OTHER.values()]


def _curve_chart(data: Datasets) -> Elements:
    zero = hv.HLines(data["Zero"]).opts(color=FAINT, line_dash="solid")
    curves = (hv.Curve(data[name]).opts(**QUIET) for name in ("Drift", "Potential"))
    return [
        *plane.zone_chart(data, zero, *_other_chart(data, "Potential"), *curves),
        *trader_chart(data),
    ]


def _in_plane(point: fr.FixedPoint, frame: Frame) -> bool:
    """Whether no market that is left out of the picture leads the three in it."""
    shown = np.isin(np.arange(len(point.attractions)), (0, *frame.axes))
    hidden = point.attractions[~shown].max(initial=-np.inf)
    return bool(hidden <= point.attractions[shown].max() - 1e-9 or np.ptp(point.attractions) < 1e-9)


def _basins(flow: fr.FlowPlane) -> Series:
    """The market that each point drifts to, from 1, or 0 for none; 9 more for its second peak."""
    markets = [0 if peak.home is None else peak.home + 1 for peak in flow.land.peaks]
    codes = [m + len(_BASINS) // 2 * (m in markets[:n]) for n, m in enumerate(markets)]
    span = (-flow.limit, flow.limit)
    return grid(np.array([*codes, np.nan])[np.maximum(flow.basins(), -1)], span, span)


def _nullclines(flow: fr.FlowPlane, frame: Frame) -> dict[str, Series]:
    return {
        _STILL[market]: contours(flow.grid, flow.grid, flow.field[..., n], [0])
        for n, market in enumerate(frame.axes)
    }


def _paths_in(land: fr.Landscape, frame: Frame) -> list[fr.EscapePath]:
    return [
        path
        for path in land.escape_paths
        if _in_plane(path.saddle, frame) and _in_plane(land.fixed_points[path.peak], frame)
    ]


def _escapes(land: fr.Landscape, other: fr.Landscape, frame: Frame) -> dict[str, Series]:
    paths = _paths_in(land, frame)
    curves = [frame.project(path.nodes) for path in paths]
    actions: list[Label] = []
    taken = [frame.project(point.position) for point in land.fixed_points]
    for path, curve in sorted(zip(paths, curves, strict=True), key=lambda pair: -pair[0].action):
        at = _free_place(curve, taken, frame.limit)
        words = f"S = {path.action:.3g}" + ("" if path.converged else " (unresolved)")
        # Paths that are mirror images of each other get one label.
        repeated = [each[0] for each in actions].count(words) >= (1 if len(paths) > 2 else 2)
        if at is not None and not repeated and len(actions) < _MOST_LABELS:
            taken += [at + np.multiply([side, 0], frame.limit) for side in (-0.08, 0, 0.08)]
            actions.append(label(words, at[0], at[1], ACCENT))
    others = joined(frame.project(path.nodes) for path in _paths_in(other, frame) if path.converged)
    return {
        f"Escape path{_OTHER[other.action]}": others,
        "Escape path": joined(curves),
        "Actions": labels(*actions),
    }


def _free_place(curve: Floats, taken: Sequence[Floats], limit: float) -> Floats | None:
    """Beside the middle of `curve`, where a label hides nothing. The table has every action."""
    lengths = np.r_[0, np.linalg.norm(np.diff(curve, axis=0), axis=1).cumsum()]
    middle = np.array([np.interp(lengths[-1] / 2, lengths, along) for along in curve.T])
    dx, dy = (curve[-1] - curve[0]) / (np.linalg.norm(curve[-1] - curve[0]) + 1e-300)
    room = np.multiply([0.19, 0.07], limit)
    places = (middle + side * room * [-dy, dx] for side in (1, -1))
    long_enough = lengths[-1] > 0.12 * limit
    clear = (at for at in places if (np.abs(at - taken) > 0.9 * room).any(axis=1).all())
    return next(clear, None) if long_enough else None


def two_market_plots(
    land: fr.Landscape, other: fr.Landscape, peaks: Sequence[fr.Peak], frame: Frame
) -> list[Plot]:
    """The drift and the potential."""
    x, points = np.linspace(*frame.span, 201), land.fixed_points
    fixed = np.array([point.position[0] for point in points])
    drift, heights = land.drift(x[:, None])[:, 0], _heights(land, x)
    beside = {f"Potential{_OTHER[other.action]}": (x[::2], _heights(other, x[::2]))}
    levels = np.interp(fixed, x, heights)
    highest = 1.3 * levels[np.isfinite(levels)].max(initial=0)
    top = 0.05 * 2 ** np.ceil(np.log2(max(highest / 0.05, 1)))

    def marks(y: Floats) -> dict[str, Series]:
        places = np.column_stack([fixed, y])
        return plane.no_fixed_points(frame) | plane.fixed_points(points, peaks, places, 11)

    tints = {"Zones": plane.zones(frame, top), "Zone names": plane.zone_labels(frame, height=top)}
    both: dict[str, Any] = {"chart": _curve_chart, "x": difference(1), "xlim": frame.span}
    both |= {"width": 7, "listens": ["tap"], "pins": ("Drift", "Potential", *FIXED_POINTS)}
    return [
        Plot(
            key="flow",
            title=f"Drift of a trader of class {land.trader_class + 1}",
            help="Above zero the trader drifts toward market 1, below zero toward market 2.",
            hint="Click to drop a trader.",
            data={"Drift": (x, drift), "Zero": {"y": [0]}, **marks(0 * fixed)},
            y=("drift", "Drift μ"),
            ylim=(-0.3 * frame.limit, 0.3 * frame.limit),
            **both,
        ),
        Plot(
            key="potential",
            title="Potential",
            help="Traders collect in the valleys, with a density of about exp(−U/r), and the climb "
            "from a valley to the hilltop is the action of an escape. With the Gaussian action, "
            "U = ∫ −2μ/Σ dx.",
            data={"Potential": (x, heights), **beside, **marks(levels), **tints},
            y=("potential", "Potential U"),
            ylim=(-0.06 * top, top),
            **both,
        ),
    ]


def _heights(land: fr.Landscape, x: Floats) -> Floats:
    """The potential, from its lowest point."""
    heights = fr.potential(land, x)
    known = heights[np.isfinite(heights)]
    return heights - (known.min() if known.size else 0)
