"""A day's traders as dots, huddled in their opinion groups."""

import math
from functools import partial

import holoviews as hv
import numpy as np

from marketscope.arrays import Array, Floats, Ints
from marketscope_app.plots.cards import Datasets, Elements, Plot, diagram_axes
from marketscope_app.plots.palette import MUTED, SERIES

GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
BUY_COLOR, SELL_COLOR = SERIES[:2]
_ACTIONS = {"Holds": 0, "Buys": 1, "Sells": -1}


def huddle(groups: Ints, actions: Ints) -> tuple[Array, Ints]:
    """Places in the unit disc, as complex numbers, and the actions of the traders there.

    They come in an order that follows the place, so the i-th dot of one day is near the next day's.
    """
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    by_group = np.argsort(group, kind="stable")
    seat = np.arange(len(group)) - np.repeat(sizes.cumsum() - sizes, sizes)
    # Groups that trade are numbered first, and would otherwise all sit in the middle.
    slots = np.random.default_rng([len(sizes), *sizes[:8]]).permutation(len(sizes))
    centres = _sunflower(slots, len(sizes)) * (len(sizes) > 1)
    places = centres[group[by_group]] + 0.56 * _sunflower(seat, len(group))
    places /= max(1.0, np.abs(places).max())
    strips = places.real.argsort().argsort() // math.isqrt(len(places))
    order = np.lexsort((places.imag, strips))
    return places[order], actions[by_group][order]


def _sunflower(index: Ints, count: int) -> Array:
    """Evenly spread points, of which `count` fill the unit disc."""
    radius: Floats = np.sqrt((index + 0.5) / count)
    return radius * np.exp(1j * GOLDEN_ANGLE * index)


def groups_plot(places: Array, actions: Ints, n0: int, caption: str) -> Plot:
    dots = {name: 0.96 * places[actions == action] for name, action in _ACTIONS.items()}
    sampled = (
        f" Of the {n0:,} traders, a random {len(places):,} are shown." if n0 > len(places) else ""
    )
    return Plot(
        key="traders",
        title="Today's traders",
        caption=caption,
        help="Each dot is a trader, and each huddle an opinion group that buys, sells or holds as "
        f"one. The larger yesterday's move, the fewer the groups.{sampled}",
        width=4,
        data={name: (at.real, at.imag) for name, at in dots.items()},
        chart=partial(_chart, min(3.0, round(2 * (1024 / len(places)) ** 0.3) / 2)),
        **diagram_axes("huddle"),
    )


def _chart(growth: float, data: Datasets) -> Elements:
    return [
        hv.Scatter(data["Holds"]).opts(color=MUTED, size=3.2 * growth, alpha=0.6, line_width=0),
        hv.Scatter(data["Buys"]).opts(color=BUY_COLOR, size=6 * growth, marker="triangle"),
        hv.Scatter(data["Sells"]).opts(color=SELL_COLOR, size=4.6 * growth, marker="square"),
    ]
