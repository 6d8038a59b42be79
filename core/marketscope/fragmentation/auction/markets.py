"""What the markets do in a round: set prices, rule orders invalid, match the rest.

Exactly min(valid bids, valid asks) orders of the crowded side trade. Each is first kept with about
the right probability, which vectorises; then randomly chosen ones are added or dropped until the
number is exact. No step tells one valid order from another, so every subset is equally likely.
"""

import math
from typing import Any

import numpy as np

from marketscope.arrays import Array
from marketscope.fragmentation.auction.draws import TAIL, UNIT, fill_random, random_below
from marketscope.fragmentation.auction.state import INVALID, UNMATCHED
from marketscope.fragmentation.auction.traders import count_groups
from marketscope.fragmentation.lanes import (
    LANES,
    count_bytes,
    load,
    look_up,
    mask_bits,
    narrow,
    ones,
    spread,
    store,
    where,
    widen,
)
from marketscope.jit import kernel

_UNREACHABLE = 1000 * UNIT


@kernel
def set_prices(exchange: Any) -> None:
    """Eq. 1, and the least order of each group that is valid at that price."""
    orders, sums = exchange.tally.orders, exchange.tally.sums
    bid_step, ask_step = exchange.sigma_bid / UNIT, exchange.sigma_ask / UNIT
    largest = 0.0
    for market in range(exchange.markets):
        buyers, sellers = 2 * market, 2 * market + 1
        if orders[buyers] == 0 or orders[sellers] == 0:
            exchange.prices[market] = math.nan
            exchange.limits[buyers] = exchange.limits[sellers] = _UNREACHABLE
            continue
        bid = exchange.delta + bid_step * sums[buyers] / orders[buyers]
        ask = -ask_step * sums[sellers] / orders[sellers]
        exchange.prices[market] = price = ask + exchange.theta[market] * (bid - ask)
        # Rounding keeps a lone order valid when θ is 0 or 1 and it sets the price itself.
        exchange.limits[buyers] = round((price - exchange.delta) / bid_step)
        exchange.limits[sellers] = round(-price / ask_step)
        best_bid, best_ask = exchange.delta + TAIL * exchange.sigma_bid, -TAIL * exchange.sigma_ask
        largest = max(largest, best_bid - price, price - best_ask, exchange.trade_fee[market])
    exchange.largest_score = largest


@kernel
def check_orders(block: Any, exchange: Any, tally: Any) -> None:
    """Measure orders from the price, mark the invalid ones, and add the others to `tally`."""
    orders, statuses, limits, markets = (
        block.orders,
        block.status,
        exchange.limits,
        exchange.markets,
    )
    for start in range(0, block.size, LANES):
        status = load(statuses, start)
        group = widen(status)
        limit = look_up(limits, 0, group)
        if markets > 4:
            limit = where(group > 7, look_up(limits, 8, group), limit)
        surplus = load(orders, start) - limit
        store(orders, start, surplus)
        store(statuses, start, status | narrow(surplus >> 31) * INVALID)
    count_groups(block, markets, tally.valid)


@kernel
def count_trades(exchange: Any) -> None:
    valid = exchange.tally.valid
    for market in range(exchange.markets):
        buyers, sellers = 2 * market, 2 * market + 1
        exchange.crowded[market] = buyers if valid[buyers] > valid[sellers] else sellers
        exchange.trades[market] = min(valid[buyers], valid[sellers])
        share = exchange.trades[market] / max(valid[buyers], valid[sellers], 1)
        exchange.last_kept[market] = max(round(256 * share), 1) - 129


@kernel
def thin_out(block: Any, index: int, exchange: Any, scratch: Any, pools: Array) -> None:
    """Leave about the right share of each crowded group unmatched.

    `pools[market, 0, index]` becomes the number kept, and `pools[market, 1, index]` the others.
    """
    size, statuses, dice = block.size, block.status, scratch.dice
    fill_random(block.generator, dice, size)
    for market in range(exchange.markets):
        group = exchange.crowded[market]
        last_kept, dropped = exchange.last_kept[market], spread(np.int8(0))
        for start in range(0, size, LANES):
            status = load(statuses, start)
            drop = (status == group) & (load(dice, start) > last_kept)
            store(statuses, start, status | where(drop, spread(np.int8(UNMATCHED)), 0))
            dropped = where(drop, dropped + 1, dropped)
        pools[market, 1, index] = left_out = count_bytes(dropped)
        pools[market, 0, index] = block.counts[group] - left_out


@kernel
def match_exactly(blocks: Array, exchange: Any, pools: Array, ends: Array) -> None:
    """Move randomly chosen orders between the pools until as many are kept as can trade."""
    for market in range(exchange.markets):
        excess = -exchange.trades[market]
        for index in range(len(blocks)):
            excess += pools[market, 0, index]
        source = 0 if excess > 0 else 1
        size = 0
        for index in range(len(blocks)):
            size += pools[market, source, index]
            ends[index] = size
        status = exchange.crowded[market] + source * UNMATCHED
        moves = abs(excess)
        while moves:
            rank = random_below(exchange.generator, size)
            index, span = 0, len(blocks)
            while span > 1:
                half = span >> 1
                index += half * (ends[index + half - 1] <= rank)
                span -= half
            # Ranks are those of the pool before any move. One that has fallen vacant is redrawn.
            rank = ends[index] - 1 - rank
            if rank < pools[market, source, index]:
                _move(blocks[index], status, rank)
                pools[market, source, index] -= 1
                moves -= 1


@kernel
def _move(block: Any, status: int, rank: int) -> None:
    """Move to the other pool the order that has `rank` others of its status before it."""
    statuses, found = block.status, 0
    for at in range(0, block.size, LANES):
        found = mask_bits(load(statuses, at) == status)
        if ones(found) > rank:
            break
        rank -= ones(found)
    place = 0  # found by halving, without branches to mispredict
    for halving in range(5):
        step = 16 >> halving
        place += step * (ones(found & ((1 << (place + step)) - 1)) <= rank)
    statuses[at + place] = status ^ UNMATCHED
