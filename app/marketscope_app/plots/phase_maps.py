"""Maps of each market's share of traders, and of concentration, over a phase diagram's plane."""

from dataclasses import replace

import numpy as np

from marketscope import fragmentation as fr
from marketscope.arrays import Floats
from marketscope_app.plots.cards import Figure
from marketscope_app.plots.layers import Image, Layer, Line, joined
from marketscope_app.plots.palette import market_color
from marketscope_app.plots.phase_diagram import hatching, plane_axes

_PIXELS = (96, 128)
_CONCENTRATION = ("#fdf3b5", "#fdbb5d", "#ee6a4f", "#a52a7a", "#4b1d8f")


def share_maps(diagram: fr.PhaseDiagram) -> list[Figure]:
    plane, markets = diagram.plane, diagram.model.markets
    x, y = plane_axes(plane)
    onsets = [piece for b in diagram.boundaries if b.change.kind == "strong" for piece in b.pieces]
    over: list[Layer] = [
        Line("Strong onset", *joined(onsets), width=1.2, legend=False, pin=False),
        *(
            replace(layer, legend=False)
            for layer in hatching(diagram)
            if plane.method == "paper" or layer.name == "Unresolved"
        ),
    ]
    unknown = " The paper's method gives none in the hatched zone." * (plane.method == "paper")

    def figure(key: str, title: str, words: str, values: Floats, low: float, *ramp: str) -> Figure:
        name = "Share" if low == 0 else "Σ share²"
        box = (plane.left, plane.right), (plane.bottom, plane.top)
        image = Image(name, values.astype(np.float32), *box, colors=ramp, limits=(low, 1))
        return Figure(
            key=key,
            title=title,
            help=words + unknown,
            width=4 if markets % 3 == 2 else 3,
            x=x,
            y=y,
            layers=[image, *over],
            listens=("tap",),
        )

    shares = diagram.shares(*_PIXELS)
    return [
        *(
            figure(
                f"share-{m + 1}",
                f"Share of market {m + 1}",
                "The share of all traders who come to this market, when memory is long.",
                shares[..., m],
                0,
                "grid",
                market_color(m),
            )
            for m in range(markets)
        ),
        figure(
            "concentration",
            "Concentration",
            "The sum of the squared shares: light where markets coexist, dark where one dominates.",
            diagram.concentration(*_PIXELS),
            1 / markets,
            *_CONCENTRATION,
        ),
    ]
