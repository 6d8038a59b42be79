"""What a block of traders makes of a round: scores after fees, and new attractions (Eq. 2)."""

from typing import Any

import numpy as np

from marketscope.arrays import Array, Floats
from marketscope.fragmentation.auction.draws import UNIT
from marketscope.fragmentation.auction.lanes import (
    LANES,
    add_into,
    load,
    spread,
    store,
    to_float,
    total,
    where,
    widen,
)
from marketscope.fragmentation.auction.state import BLOCK
from marketscope.jit import kernel


@kernel
def learn(block: Any, attractions: Array, exchange: Any, scratch: Any, sums: Floats) -> None:
    """`sums` gets the sum of the scores and, if fees are charged, of the surplus at each market."""
    # Rounding 1 - r must not change the balance between forgetting and learning.
    keep = np.float32(1 - exchange.habits[block.trader_class].r)
    r = 1.0 - keep
    per_bid, per_ask = r * exchange.sigma_bid / UNIT, r * exchange.sigma_ask / UNIT
    markets, orders, statuses = exchange.markets, block.orders, block.status
    charging, charges, surpluses = exchange.charging, scratch.charges, scratch.surpluses
    for market in range(markets if charging else 0):
        charges[market] = r * exchange.trade_fee[market]
        for at in range(8 * market, 8 * market + 8):
            surpluses[at] = 0
    gains = spread(np.float32(0))
    for start in range(0, block.size, LANES):
        status = load(statuses, start)
        scale = spread(np.float32(per_bid))
        if per_ask != per_bid:
            scale = where((widen(status) << 31) < 0, per_ask, scale)
        gain, traded_at = to_float(load(orders, start)) * scale, widen(status >> 1)
        if charging:
            for market in range(markets):
                at, here = market * BLOCK + start, traded_at == market
                add_into(surpluses, 8 * market, where(here, gain, 0))
                score = where(here, gain * exchange.kept[market] - charges[market], 0)
                gains = gains + score
                store(attractions, at, load(attractions, at) * keep + score)
        else:
            gains = gains + where(traded_at < markets, gain, 0)
            for market in range(markets):
                at, score = market * BLOCK + start, where(traded_at == market, gain, 0)
                store(attractions, at, load(attractions, at) * keep + score)
    block.widest = keep * block.widest + r * exchange.largest_score
    sums[0] = total(gains) / r
    for market in range(markets if charging else 0):
        surplus = 0.0
        for at in range(8 * market, 8 * market + 8):
            surplus += surpluses[at]
        sums[1 + market] = surplus / r
