"""Counts of traders over their attraction differences."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from marketscope.arrays import Array, Floats, Ints
from marketscope.errors import whole_number
from marketscope.fragmentation.auction.state import BLOCK
from marketscope.fragmentation.lanes import (
    LANES,
    load,
    spread,
    store,
    to_int,
    where,
)
from marketscope.jit import kernel

MOST_BINS = 2048


@dataclass(frozen=True, repr=False)
class Histogram:
    """Traders by class and by one or two differences A₀ − Aₘ, from `Simulation.histogram`.

    Attributes
    ----------
    counts : ndarray of shape (classes, bins) or (classes, bins, bins)
        In the order of `axes`.
    outside : ndarray of shape (classes,)
        The traders beyond the limits.
    limits : ndarray of shape (len(axes), 2)
        The low and the high end of each axis.
    axes : tuple of int
        The markets m.

    References
    ----------
    The manual, docs/simulation.md.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> fr.Simulation(fr.Model(), traders=500).histogram(bins=8).counts.sum(axis=(1, 2))
    array([250, 250])
    """

    counts: Array
    outside: Ints
    limits: Floats
    axes: tuple[int, ...]

    @property
    def edges(self) -> list[Floats]:
        """The borders of the bins along each axis."""
        pairs = zip(self.limits, self.counts.shape[1:], strict=True)
        return [np.linspace(low, high, bins + 1) for (low, high), bins in pairs]

    def __repr__(self) -> str:
        return f"Histogram(shape={self.counts.shape}, outside={self.outside.tolist()})"


def count_differences(
    blocks: Array, attractions: Array, limits: ArrayLike, bins: int, axes: Sequence[int] | None
) -> Histogram:
    markets, classes = attractions.shape[1], blocks[-1]["trader_class"] + 1
    axes = tuple(range(1, min(markets, 3)) if axes is None else axes)
    if len(axes) not in (1, 2) or not all(axis in range(1, markets) for axis in axes):
        raise ValueError(f"axes must be one or two markets from 1 to {markets - 1}, not {axes}")
    bins = whole_number("bins", bins, 1, MOST_BINS)
    ranges = np.array(limits, dtype=float)
    if ranges.shape == (2,):
        ranges = np.array([ranges] * len(axes))
    if ranges.shape != (len(axes), 2) or not all(
        -1e6 <= low <= high - 1e-6 <= 1e6 for low, high in ranges.tolist()
    ):
        raise ValueError(f"limits must be (low, high), or one such pair for each axis: {limits!r}")
    shape = (int(bins),) * len(axes)
    cells = np.zeros((classes, shape[0] ** len(axes) + 1), np.int32)
    _count(blocks, attractions, np.array(axes, np.int64), ranges, shape[0], cells)
    return Histogram(cells[:, :-1].reshape(classes, *shape), cells[:, -1].astype(int), ranges, axes)


@kernel
def _count(
    blocks: Array, attractions: Array, axes: Ints, limits: Floats, bins: int, cells: Array
) -> None:
    """The last of a class's cells takes the traders outside the limits."""
    markets, outside = attractions.shape[1], cells.shape[1] - 1
    places = np.empty(BLOCK, np.uint32)
    for index in range(len(blocks)):
        size, first = blocks[index].size, index * markets * BLOCK
        for start in range(0, size, LANES):
            place, beyond = spread(np.int32(0)), spread(False)
            for axis in range(len(axes)):
                low, high = limits[axis, 0], limits[axis, 1]
                other = load(attractions, first + axes[axis] * BLOCK + start)
                x = load(attractions, first + start) - other
                beyond = beyond | (x < low) | (x > high)
                scaled = (x - low) * (bins / (high - low))
                place = place * bins + to_int(min(max(scaled, 0), bins - 1))
            store(places, start, where(beyond, outside, place))
        row = cells[blocks[index].trader_class]
        for trader in range(size):
            row[places[trader]] += 1
