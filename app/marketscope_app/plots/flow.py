"""One trader's landscape: the flow in a plane or, for two markets, the drift and the potential."""

from collections.abc import Sequence

import numpy as np

from marketscope import fragmentation as fr
from marketscope.arrays import Floats
from marketscope_app.plots.cards import Axis, Figure
from marketscope_app.plots.layers import Image, Layer, Line, Rule, Text, contours, joined
from marketscope_app.plots.palette import market_color, shade
from marketscope_app.plots.plane import (
    Frame,
    difference,
    fixed_points,
    streamlines,
    zone_labels,
    zones,
)
from marketscope_app.sections import FlowSettings

_MOST_LABELS = 6


def flow_figure(
    land: fr.Landscape, peaks: Sequence[fr.Peak], frame: Frame, shown: FlowSettings
) -> Figure:
    plane = fr.FlowPlane(land, frame.axes, frame.limit)
    in_plane = [point for point in land.fixed_points if _in_plane(point, frame)]
    places = plane.project(
        [point.position for point in in_plane] or np.empty((0, len(land.ratios)))
    )
    layers = [
        *([_basins(plane)] if shown.basins else zones(frame)),
        *streamlines(plane, 22, "muted", legend=True),
        *(_nullclines(plane, frame) if shown.nullclines else []),
        *(_escapes(land, frame) if shown.escapes else []),
        *fixed_points(in_plane, peaks, places, 12),
        *zone_labels(frame),
    ]
    many = len(land.ratios) > 3
    return Figure(
        key="flow",
        title=f"Where a trader of class {land.trader_class + 1} drifts",
        help="Arrows show how attractions change on average. Traders gather at stable and "
        "metastable points, and leave by chance over a saddle; the number on an escape path is its "
        "action S, and such escapes are rarer by exp(−S/r).",
        caption="The other markets' attractions have settled." * many,
        hint="Click to drop a trader.",
        width=7,
        rows=2,
        x=frame.axis(0),
        y=frame.axis(1),
        layers=layers,
        listens=["tap"],
    )


def _in_plane(point: fr.FixedPoint, frame: Frame) -> bool:
    """Whether no market that is left out of the picture leads the three in it."""
    shown = np.isin(np.arange(len(point.attractions)), (0, *frame.axes))
    hidden = point.attractions[~shown].max(initial=-np.inf)
    return bool(hidden <= point.attractions[shown].max() - 1e-9 or np.ptp(point.attractions) < 1e-9)


def _basins(plane: fr.FlowPlane) -> Image:
    basins = plane.basins()
    markets = [peak.market for peak in plane.land.peaks]
    # Two peaks may favour one market; the second gets a paler tint.
    colors = [
        shade("muted" if market is None else market_color(market))
        + ("1a" if market in markets[:n] else "33")
        for n, market in enumerate(markets)
    ]
    span = (-plane.limit, plane.limit)
    values = np.where(basins < 0, np.nan, basins)
    return Image("Basin of peak", values, span, span, colors=colors, legend=False, pin=False)


def _nullclines(plane: fr.FlowPlane, frame: Frame) -> list[Layer]:
    return [
        contours(
            f"{difference(market)} is still",
            plane.grid,
            plane.grid,
            plane.field[..., along],
            [0],
            color=market_color(market),
            dash="dashdot" if along else "dashed",
            width=1.4,
            pin=False,
        )
        for along, market in enumerate(frame.axes)
    ]


def _escapes(land: fr.Landscape, frame: Frame) -> list[Layer]:
    paths = [
        path
        for path in land.escape_paths
        if _in_plane(path.saddle, frame) and _in_plane(land.fixed_points[path.peak], frame)
    ]
    curves = [frame.project(path.nodes) for path in paths]
    layers: list[Layer] = [Line("Escape path", *joined(curves), color="accent", width=2.6)] * bool(
        paths
    )
    taken = [frame.project(point.position) for point in land.fixed_points]
    for path, curve in sorted(zip(paths, curves, strict=True), key=lambda pair: -pair[0].action):
        at = _free_place(curve, taken, frame.limit)
        words = f"S = {path.action:.3g}" + ("" if path.converged else " (unresolved)")
        # Paths that are mirror images of each other get one label.
        repeated = [layer.name for layer in layers].count(words) >= (1 if len(paths) > 2 else 2)
        if at is not None and not repeated and len(layers) <= _MOST_LABELS:
            taken += [at + np.multiply([side, 0], frame.limit) for side in (-0.08, 0, 0.08)]
            layers.append(Text(words, at[:1], at[1:], color="accent", boxed=True, size=0.92))
    return layers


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


def two_market_figures(land: fr.Landscape, peaks: Sequence[fr.Peak], frame: Frame) -> list[Figure]:
    """The drift and the potential."""
    x = np.linspace(-frame.limit, frame.limit, 201)
    fixed = np.array([point.position[0] for point in land.fixed_points])
    drift, heights = land.drift(x[:, None])[:, 0], fr.potential(land, x)
    heights -= (
        np.nanmin(heights, initial=np.inf, where=np.isfinite(heights))
        if np.isfinite(heights).any()
        else 0
    )
    levels = np.interp(fixed, x, heights)
    top = 0.05 * 2 ** np.ceil(
        np.log2(max(1.3 * levels[np.isfinite(levels)].max(initial=0) / 0.05, 1))
    )
    reach = 0.3 * frame.limit

    def marks(y: Floats) -> list[Layer]:
        return fixed_points(land.fixed_points, peaks, np.column_stack([fixed, y]), 11)

    return [
        Figure(
            key="flow",
            title=f"Drift of a trader of class {land.trader_class + 1}",
            help="Above zero the trader drifts toward market 1, below zero toward market 2.",
            hint="Click to drop a trader.",
            width=7,
            x=frame.axis(0),
            y=Axis("Drift μ", (-reach, reach)),
            layers=[
                Rule("Zero", [0], vertical=False, dash="solid", color="faint", legend=False),
                Line("Drift", x, drift, legend=False),
                *marks(0 * fixed),
            ],
            listens=["tap"],
        ),
        Figure(
            key="potential",
            title="Potential",
            help="U = ∫ −2μ/Σ dx. Traders collect in the valleys, with a density of about "
            "exp(−U/r), and the climb from a valley to the hilltop is the action of an escape.",
            width=7,
            x=frame.axis(0),
            y=Axis("Potential U", (-0.06 * top, top)),
            layers=[
                *zones(frame, top),
                Line("Potential", x, heights, legend=False),
                *marks(levels),
                *zone_labels(frame, height=top),
            ],
            listens=["tap"],
        ),
    ]
