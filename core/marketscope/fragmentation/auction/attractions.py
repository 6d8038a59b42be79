"""Attractions between the users' table, a row for each trader, and the kernels' blocks."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from marketscope.arrays import Array, Floats, Ints

_LARGEST = 1e6


def read_attractions(blocks: Array, attractions: Array) -> Floats:
    return np.concatenate(list(_rows(blocks, attractions)), dtype=float)


def write_attractions(blocks: Array, attractions: Array, sizes: Ints, given: ArrayLike) -> None:
    """`given` is one row for all, or a row for each class or for each trader."""
    markets, classes, traders = attractions.shape[1], len(sizes), int(sizes.sum())
    try:
        table = np.atleast_2d(np.asarray(given, dtype=float))
    except (TypeError, ValueError):
        table = np.empty(0)
    if table.shape not in [(rows, markets) for rows in (1, classes, traders)]:
        raise ValueError(
            f"attractions needs a number for each of the {markets} markets, or such a row for each "
            f"of the {classes} classes or of the {traders:,} traders"
        )
    if not -_LARGEST <= table.min() <= table.max() <= _LARGEST:
        raise ValueError("attractions must be numbers between −1e6 and 1e6")
    first = 0
    for rows, trader_class in zip(_rows(blocks, attractions), blocks["trader_class"], strict=True):
        own = (
            slice(first, first + len(rows)) if len(table) == traders else trader_class % len(table)
        )
        rows[:], first = table[own], first + len(rows)
    blocks["widest"] = max(table.max(), 0) - min(table.min(), 0)


def _rows(blocks: Array, attractions: Array) -> Iterator[Array]:
    """A view of each block's traders, (its size, markets)."""
    return (own.T[:size] for own, size in zip(attractions, blocks["size"].tolist(), strict=True))
