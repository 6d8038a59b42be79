"""Maps of each market's share of traders, and of concentration, over a phase diagram's plane."""

from functools import partial
from typing import Any

import holoviews as hv
import numpy as np

from marketscope import fragmentation as fr
from marketscope.arrays import Floats
from marketscope_app.plots.cards import Datasets, Elements, Plot
from marketscope_app.plots.columns import Series, grid, joined
from marketscope_app.plots.figure import QUIET
from marketscope_app.plots.palette import GRID, MARKETS, ramp
from marketscope_app.plots.phases.diagram import (
    hatch_chart,
    hatching,
    here_chart,
    plane_axes,
    unstable_chart,
    unstable_zone,
)

_PIXELS = (96, 128)
_RAMPS = [ramp([GRID, color]) for color in MARKETS]
_CONCENTRATION = ramp(["#fdf3b5", "#fdbb5d", "#ee6a50", "#a52a7b", "#4b1d8f"])


def share_maps(diagram: fr.PhaseDiagram) -> list[Plot]:
    plane, markets, axes = diagram.plane, diagram.model.markets, plane_axes(diagram.plane)
    onsets = [piece for b in diagram.boundaries if b.change.kind == "strong" for piece in b.pieces]
    over: dict[str, Series] = hatching(diagram)
    over |= {"Strong onset": joined(onsets), "Unstable": unstable_zone(diagram)}
    over |= {} if plane.method == "paper" else {"Strong fragmentation": []}
    unknown = (
        " The paper's method gives none in the hatched zone." if plane.method == "paper" else ""
    )

    def plot(key: str, title: str, words: str, values: Floats, name: str, *look: Any) -> Plot:
        return Plot(
            key=key,
            title=title,
            help=words + unknown,
            width=4 if markets % 3 == 2 else 3,
            data={name: grid(values.astype(np.float32), axes["xlim"], axes["ylim"]), **over},
            chart=partial(_chart, name, *look),
            **axes,
            listens=("tap",),
        )

    shares = diagram.shares(*_PIXELS)
    words = "The share of all traders who come to this market, when memory is long."
    maps = [
        plot(f"share-{m}", f"Share of market {m}", words, shares[..., m - 1], "Share", colors, 0)
        for m, colors in enumerate(_RAMPS[:markets], 1)
    ]
    words = "The sum of the squared shares: light where markets coexist, dark where one dominates."
    squares = diagram.concentration(*_PIXELS), "Σ share²", _CONCENTRATION, 1 / markets
    return [*maps, plot("concentration", "Concentration", words, *squares)]


def _chart(name: str, colors: list[str], lowest: float, data: Datasets) -> Elements:
    marks = [
        *hatch_chart(data),
        unstable_chart(data),
        hv.Curve(data["Strong onset"]).opts(line_width=1.2),
    ]
    image = hv.Image(data[name]).opts(cmap=colors, clim=(lowest, 1))
    return [image, *(each.opts(**QUIET) for each in (*marks, here_chart(data)))]
