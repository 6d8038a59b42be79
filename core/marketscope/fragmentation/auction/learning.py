"""What a block of traders makes of a round: scores after fees, and new attractions (Eq. 2)."""

from typing import Any

import numpy as np

from marketscope.arrays import Array, Floats
from marketscope.fragmentation.auction.draws import UNIT
from marketscope.fragmentation.auction.state import BLOCK
from marketscope.fragmentation.lanes import (
    LANES,
    load,
    spread,
    store,
    to_float,
    total,
    where,
    widen,
)
from marketscope.jit import inline, kernel


@kernel
def learn(block: Any, attractions: Array, exchange: Any, sums: Floats) -> None:
    """`sums` gets the sum of the scores and, if fees are charged, of the surplus at each market."""
    # Rounding 1 - r must not change the balance between forgetting and learning.
    keep = np.float32(1 - exchange.habits[block.trader_class].r)
    r = 1.0 - keep
    if exchange.charging:
        sums[0] = _learn_with_fees(block, attractions, exchange, keep, sums) / r
    else:
        sums[0] = _learn_for_free(block, attractions, exchange, keep) / r
    block.widest = keep * block.widest + r * exchange.largest_score


@inline
def _surplus(block: Any, start: int, per_bid: float, per_ask: float) -> Any:
    """Each order's surplus in these units, and its market; or a higher number, without a trade."""
    status, scale = load(block.status, start), spread(np.float32(per_bid))
    if per_ask != per_bid:
        scale = where((widen(status) << 31) < 0, per_ask, scale)
    return to_float(load(block.orders, start)) * scale, widen(status >> 1)


@kernel
def _learn_for_free(block: Any, attractions: Array, exchange: Any, keep: np.float32) -> float:
    """A loop of its own, so that a run without fees pays nothing for them."""
    r, markets, gains = 1.0 - keep, exchange.markets, spread(np.float32(0))
    per_bid, per_ask = r * exchange.sigma_bid / UNIT, r * exchange.sigma_ask / UNIT
    for start in range(0, block.size, LANES):
        gain, traded_at = _surplus(block, start, per_bid, per_ask)
        gains = gains + where(traded_at < markets, gain, 0)
        for market in range(markets):
            at, score = market * BLOCK + start, where(traded_at == market, gain, 0)
            store(attractions, at, load(attractions, at) * keep + score)
    return total(gains)


@kernel
def _learn_with_fees(
    block: Any, attractions: Array, exchange: Any, keep: np.float32, sums: Floats
) -> float:
    """Market by market, so that the sums stay in registers."""
    r, gains = 1.0 - keep, spread(np.float32(0))
    per_bid, per_ask = r * exchange.sigma_bid / UNIT, r * exchange.sigma_ask / UNIT
    for market in range(exchange.markets):
        kept, charge = 1 - exchange.profit_fee[market], r * exchange.trade_fee[market]
        surplus = spread(np.float32(0))
        for start in range(0, block.size, LANES):
            gain, traded_at = _surplus(block, start, per_bid, per_ask)
            at, here = market * BLOCK + start, traded_at == market
            score = where(here, gain * kept - charge, 0)
            surplus, gains = surplus + where(here, gain, 0), gains + score
            store(attractions, at, load(attractions, at) * keep + score)
        sums[1 + market] = total(surplus) / r
    return total(gains)
