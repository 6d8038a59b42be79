"""What a block of traders does in a round: choose a market, place an order, learn."""

import math
from typing import Any

import numpy as np

from marketscope.arrays import Array
from marketscope.fragmentation.auction.draws import (
    UNIT,
    fill_normal,
    fill_random,
    power_of_two,
    uniform,
)
from marketscope.fragmentation.auction.lanes import (
    LANES,
    count,
    greatest,
    larger,
    load,
    narrow,
    spread,
    store,
    to_float,
    total,
    where,
    widen,
)
from marketscope.fragmentation.auction.state import ABSENT, BLOCK, UNMATCHED
from marketscope.jit import kernel

LANE_NUMBERS = np.arange(LANES, dtype=np.int32)

_WIDEST = 100  # weights differ by 2^_WIDEST at most, so that their sum can't overflow

# One random word w gives a trader's side, and w times this (2^32 / golden ratio) their market.
# The pairs form a lattice that fills the unit square more evenly than single precision can tell.
GOLDEN = 0x9E3779B9


@kernel
def place_orders(block: Any, attractions: Array, exchange: Any, scratch: Any, tally: Any) -> None:
    """Draw every trader's market (Eq. 3), side and order, and add them to `tally`."""
    habits, markets = exchange.habits[block.trader_class], exchange.markets
    length = -(-block.size // (2 * LANES)) * 2 * LANES
    fill_random(block.generator, scratch.words, 2 * length)
    fill_normal(scratch.words, block.orders, length)
    sharpness = habits.beta / math.log(2)
    if sharpness * block.highest > _WIDEST:
        _clip(attractions, markets, block.size, _WIDEST / sharpness, scratch.clipped)
        _cumulate_weights(scratch.clipped, markets, block.size, sharpness, scratch.weights)
    else:
        _cumulate_weights(attractions, markets, block.size, sharpness, scratch.weights)
    _choose(block, markets, habits.p_buy, length, scratch, tally)


@kernel
def _clip(attractions: Array, markets: int, size: int, reach: float, out: Array) -> None:
    """Attractions less the trader's highest, down to -`reach`."""
    for start in range(0, size, LANES):
        highest = load(attractions, start)
        for market in range(1, markets):
            highest = larger(highest, load(attractions, market * BLOCK + start))
        for at in range(start, markets * BLOCK, BLOCK):
            store(out, at, larger(load(attractions, at) - highest, -reach))


@kernel
def _cumulate_weights(
    attractions: Array, markets: int, size: int, sharpness: float, weights: Array
) -> None:
    """Running sums over markets of exp(β (A_m - A_0)). Row 0 of `weights` always holds ones."""
    for row in range(BLOCK, markets * BLOCK, BLOCK):
        for start in range(0, size, LANES):
            lead = load(attractions, row + start) - load(attractions, start)
            before = load(weights, row - BLOCK + start)
            store(weights, row + start, before + power_of_two(lead * sharpness))


@kernel
def _choose(
    block: Any, markets: int, p_buy: float, first_word: int, scratch: Any, tally: Any
) -> None:
    size, orders, status, weights = block.size, block.orders, block.status, scratch.weights
    last = (size - 1) // LANES * LANES
    present = load(LANE_NUMBERS, 0) < size - last
    store(orders, last, where(present, load(orders, last), 0))

    # The first words are spent, so their place holds the groups.
    groups, last_buyer = scratch.words, round(p_buy * 2**31) - 1
    order_sum = bid_sum = spread(np.int32(0))
    for start in range(0, size, LANES):
        word = load(scratch.words, first_word + start)
        weight = load(weights, (markets - 1) * BLOCK + start)
        store(scratch.point, start, uniform(word * GOLDEN) * weight)
        sells = (word >> 1) > last_buyer
        store(groups, start, widen(sells))
        order = load(orders, start)
        bid = where(sells, 0, order)
        store(scratch.bids, start, bid)
        order_sum, bid_sum = order_sum + order, bid_sum + bid

    # A market's sums are those of the traders who got as far as it, less those who went further.
    orders_here, bids_here = total(order_sum), total(bid_sum)
    for market in range(markets):
        order_sum = bid_sum = spread(np.int32(0))
        for start in range(0, size if market < markets - 1 else 0, LANES):
            further = load(scratch.point, start) > load(weights, market * BLOCK + start)
            store(groups, start, load(groups, start) + (widen(further) << 1))
            order_sum = order_sum + where(further, load(orders, start), 0)
            bid_sum = bid_sum + where(further, load(scratch.bids, start), 0)
        orders_further, bids_further = total(order_sum), total(bid_sum)
        bids = bids_here - bids_further
        tally.sums[2 * market] += bids
        tally.sums[2 * market + 1] += orders_here - orders_further - bids
        orders_here, bids_here = orders_further, bids_further

    store(groups, last, where(present, load(groups, last), ABSENT))
    for start in range(0, size, LANES):
        store(status, start, narrow(load(groups, start)))
    count_groups(block, markets, tally.orders)


@kernel
def count_groups(block: Any, markets: int, counts: Array) -> None:
    """Add to `counts` the orders of each group that are still in the round."""
    for group in range(0, 2 * markets, 2):
        buyers = sellers = 0
        for start in range(0, block.size, LANES):
            status = load(block.status, start)
            buyers += count(status == group)
            sellers += count(status == group + 1)
        counts[group] += buyers
        counts[group + 1] += sellers


@kernel
def learn(block: Any, attractions: Array, exchange: Any) -> float:
    """Update the attractions with the round's scores (Eq. 2), and return the sum of the scores."""
    # Rounding 1 - r must not change the balance between forgetting and learning.
    keep = np.float32(1 - exchange.habits[block.trader_class].r)
    r = 1.0 - keep
    per_bid = spread(np.float32(r * exchange.sigma_bid / UNIT))
    per_ask = spread(np.float32(r * exchange.sigma_ask / UNIT))
    markets, orders, statuses = exchange.markets, block.orders, block.status
    gains = highest = spread(np.float32(0))
    for start in range(0, block.size, LANES):
        status = widen(load(statuses, start))
        gain = to_float(load(orders, start)) * where((status << 31) < 0, per_ask, per_bid)
        gains = gains + where(status < UNMATCHED, gain, 0)
        traded_at = status >> 1
        for market in range(markets):
            at = market * BLOCK + start
            attraction = load(attractions, at) * keep + where(traded_at == market, gain, 0)
            store(attractions, at, attraction)
            highest = larger(highest, attraction)
    block.highest = greatest(highest)
    return total(gains) / r
