"""A day's traders as dots, huddled in their opinion groups."""

import math
from typing import Any

import numpy as np

from marketscope.arrays import Array, Floats, Ints
from marketscope_app.plots.cards import Axis, Figure
from marketscope_app.plots.layers import Inset, Points

GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
BUY_COLOR, SELL_COLOR = "series1", "series2"

_LOOKS: dict[int, dict[str, Any]] = {
    0: {"name": "Holds", "color": "muted", "size": 2.6, "alpha": 0.6},
    1: {"name": "Buys", "color": BUY_COLOR, "size": 6, "marker": "triangle"},
    -1: {"name": "Sells", "color": SELL_COLOR, "size": 4.6, "marker": "square"},
}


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


def groups_figure(places: Array, actions: Ints, n0: int, **card: Any) -> Figure:
    growth = min(3.0, (1024 / len(places)) ** 0.3)
    dots = [
        Points(
            x=places.real[actions == action],
            y=places.imag[actions == action],
            **look | {"size": growth * look["size"]},
        )
        for action, look in _LOOKS.items()
    ]
    keys = [Points(x=[], y=[], pin=False, **look) for look in _LOOKS.values()]
    sampled = f" Of the {n0:,} traders, a random {len(places):,} are shown." * (n0 > len(places))
    hidden = Axis(limits=(-1, 1), visible=False)
    return Figure(
        key="traders",
        title="Today's traders",
        help="Each dot is a trader, and each huddle an opinion group that buys, sells or holds as "
        f"one. The larger yesterday's move, the fewer the groups.{sampled}",
        x=hidden,
        y=hidden,
        layers=[Inset("Traders", 0, 0, dots, size=0.96), *keys],
        **card,
    )
