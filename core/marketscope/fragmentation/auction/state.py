"""How a simulation lies in memory.

Traders come in blocks of one class, small enough to stay in a core's own caches. Each block has
its own random streams, so the result doesn't depend on which thread takes it. Attractions are a
separate array of shape (blocks, markets, BLOCK). Kernels get records rather than many small arrays,
because numba passes a record as one pointer and counts no references to it.

A *group* is one side of one market: 2m for the buyers at market m, 2m + 1 for its sellers.
"""

import math

import numpy as np
from numpy.typing import DTypeLike

from marketscope.arrays import Array
from marketscope.fragmentation.auction.draws import GENERATOR
from marketscope.fragmentation.model import CLASSES, MARKETS

BLOCK = 1024
MOST_MARKETS = MARKETS[1]
GROUPS = 2 * MOST_MARKETS

# A trader's status is their group, plus one of these once their order is out of the round.
UNMATCHED = GROUPS
INVALID = 2 * GROUPS
ABSENT = 4 * GROUPS  # the status of the empty places at the end of a class

SHUT = 1e30  # taken off an attraction, it puts a market out of reach

CACHE_LINE = 64


def _record(*fields: tuple) -> np.dtype:
    """A record type that fills whole cache lines."""
    size = np.dtype(list(fields), align=True).itemsize
    return np.dtype([*fields, ("padding", "u1", CACHE_LINE - size % CACHE_LINE)], align=True)


TRADERS = _record(
    # By how much a bid is above, or an ask below, its mean; after pricing, by how much it beats
    # the price. In standard deviations times UNIT.
    ("orders", "i4", BLOCK),
    ("status", "i1", BLOCK),
    ("loyal_to", "i1", BLOCK),  # a market, or -1
    ("generator", GENERATOR),
    ("size", "i8"),
    ("trader_class", "i8"),
    ("widest", "f8"),  # no trader's attractions differ by more
    ("counts", "i4", GROUPS),  # of the orders that are still in the round
    ("loyal_checks", "i8", MOST_MARKETS),
    ("departures", "i8", MOST_MARKETS),
)

SCRATCH = _record(
    ("words", "i4", 2 * BLOCK),
    ("dice", "i1", BLOCK),
    ("sums", "i4", (MOST_MARKETS + 2) * 16),
    ("bar", "f4", BLOCK),
    ("weights", "f4", (MOST_MARKETS, BLOCK)),
    ("clipped", "f4", (MOST_MARKETS, BLOCK)),
)

TALLY = _record(("orders", "i8", GROUPS), ("sums", "i8", GROUPS), ("valid", "i8", GROUPS))
"""Totals by group over some blocks."""

HABITS = np.dtype(
    [
        ("p_buy", "f8"),
        ("beta", "f8"),
        ("r", "f8"),
        ("size", "i8"),
        ("end", "i8"),  # one past the class's last block
        ("check_every", "i8"),  # rounds between two looks at loyalty
    ]
)

EXCHANGE = _record(
    # The model.
    ("markets", "i8"),
    ("classes", "i8"),
    ("theta", "f8", MOST_MARKETS),
    ("profit_fee", "f8", MOST_MARKETS),
    ("trade_fee", "f8", MOST_MARKETS),
    ("charging", "?"),  # whether any fee is above 0
    ("handicaps", "f4", MOST_MARKETS),  # 0 for an open market, and SHUT for a closed one
    ("any_closed", "?"),
    ("delta", "f8"),
    ("sigma_bid", "f8"),
    ("sigma_ask", "f8"),
    ("margin", "f8"),
    ("habits", HABITS, CLASSES[1]),
    # The round under way.
    ("rounds", "i8"),  # completed ones
    ("tally", TALLY),
    ("prices", "f8", MOST_MARKETS),
    ("largest_score", "f8"),  # no gain or loss is larger
    ("limits", "i4", GROUPS),  # the least order that is valid
    ("crowded", "i8", MOST_MARKETS),  # the group with more valid orders
    ("last_kept", "i1", MOST_MARKETS),  # its orders are first kept if a random byte is at most this
    ("trades", "i8", MOST_MARKETS),
    ("generator", GENERATOR),
    # For the history.
    ("orders_ever", "i8", GROUPS),
    ("trades_ever", "i8", MOST_MARKETS),
    ("revenue_ever", "f8", MOST_MARKETS),  # for each trader
    ("stride", "i8"),
    ("time_step", "f8"),
    ("round_of_change", "i8"),  # when the time step last changed
    ("time_of_change", "f8"),
)

# What a saved simulation holds of them. A change to these, or to BLOCK, makes a new file format.
LASTING_IN_BLOCKS = "loyal_to generator.words generator.counter widest loyal_checks departures"
LASTING_IN_EXCHANGE = (
    "rounds generator.words generator.counter orders_ever trades_ever revenue_ever time_step "
    "round_of_change time_of_change"
)


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """Zeros that start on a cache line, so that no vector straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.zeros(size + CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % CACHE_LINE
    return raw[start : start + size].view(dtype).reshape(shape)
