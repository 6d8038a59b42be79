"""Which market traders prefer, and how long they stay with it."""

from typing import Any

import numpy as np

from marketscope.arrays import Array, Floats
from marketscope.fragmentation.auction.state import BLOCK, SHUT
from marketscope.fragmentation.auction.traders import LANE_NUMBERS, appeal
from marketscope.fragmentation.lanes import (
    LANES,
    greatest,
    load,
    mask_bits,
    narrow,
    ones,
    spread,
    store,
    to_float,
    total,
    where,
)
from marketscope.fragmentation.model import ModelArrays
from marketscope.fragmentation.payoffs import market_moments
from marketscope.jit import kernel

_TRACE = 1e-20


def loyalty_margin(model: ModelArrays) -> float:
    """A quarter of the mean score at a fair, balanced market, for even odds of buying.

    Fees don't count, so that a change of fees doesn't change what it means to be loyal.
    Without a margin, a trader on the border between two zones would change sides all the time.
    """
    fair = model.with_terms([[0.5], [0.0], [0.0]])._replace(p_buy=np.array([0.5]))
    return market_moments(fair, 0, 0, 1.0)[0] / 4


@kernel
def follow_loyalty(block: Any, attractions: Array, markets: int, margin: float, bar: Array) -> None:
    """Count who was loyal to each market since the last look, and who has now left it.

    `bar` is room for what each trader's best attraction must exceed to be a clear leader.
    """
    highest = lowest = spread(np.float32(0))
    loyal_to = block.loyal_to
    for start in range(0, block.size, LANES):
        best, second = load(attractions, start), spread(np.float32(-SHUT))
        lowest = min(lowest, best)
        for market in range(1, markets):
            attraction = load(attractions, market * BLOCK + start)
            second = max(second, min(best, attraction))
            best, lowest = max(best, attraction), min(lowest, attraction)
        highest = max(highest, best)
        store(bar, start, second + margin)
    block.widest = greatest(highest - lowest)
    for start in range(0, block.size, LANES):
        leader = spread(np.int32(0))
        for market in range(markets):
            attraction = load(attractions, market * BLOCK + start)
            # Left to decay further it would become subnormal, which some processors do slowly.
            store(attractions, market * BLOCK + start, (attraction + _TRACE) - _TRACE)
            leader = leader | where(attraction > load(bar, start), spread(np.int32(market + 1)), 0)
        clear, before = narrow(leader), load(loyal_to, start)
        after = where(clear > 0, clear - 1, before)
        store(loyal_to, start, after)
        for market in range(markets):
            loyal = mask_bits(before == market)
            block.loyal_checks[market] += ones(loyal)
            block.departures[market] += ones(loyal & ~mask_bits(after == market))


@kernel
def count_favourites(blocks: Array, attractions: Array, handicaps: Array, out: Floats) -> None:
    """Add to `out` (classes, markets) one for each trader, shared among their best open markets."""
    markets = attractions.shape[1]
    highest, votes = np.empty(BLOCK, np.float32), np.empty(BLOCK, np.float32)
    for index in range(len(blocks)):
        size, first = blocks[index].size, index * markets * BLOCK
        for start in range(0, size, LANES):
            best, ties = spread(np.float32(-SHUT)), spread(np.int32(0))
            for market in range(markets):
                best = max(best, appeal(attractions, handicaps, first + start, market))
            for market in range(markets):
                tied = appeal(attractions, handicaps, first + start, market) == best
                ties = where(tied, ties + 1, ties)
            store(highest, start, best)
            # 840 divides evenly among up to eight markets, so the sums are exact.
            present = load(LANE_NUMBERS, 0) < size - start
            store(votes, start, where(present, 840 / to_float(ties), 0))
        for market in range(markets):
            received = spread(np.float32(0))
            for start in range(0, size, LANES):
                own = appeal(attractions, handicaps, first + start, market)
                received = received + where(own == load(highest, start), load(votes, start), 0)
            out[blocks[index].trader_class, market] += total(received) / 840
