"""What a block of traders does in a round: choose a market, and place an order."""

import math
from typing import Any

import numpy as np

from marketscope.arrays import Array
from marketscope.fragmentation.auction.draws import (
    fill_normal,
    fill_random,
    power_of_two,
    uniform,
)
from marketscope.fragmentation.auction.state import ABSENT, BLOCK
from marketscope.fragmentation.lanes import (
    LANES,
    add_into,
    count_bytes,
    load,
    narrow,
    spread,
    store,
    where,
    widen,
)
from marketscope.jit import inline, kernel

LANE_NUMBERS = np.arange(LANES, dtype=np.int32)

_WIDEST = 120  # weights differ by 2^_WIDEST at most, so that their sum can't overflow
_BLUNTEST = 1e-20  # as good as β = 0, but still keeps traders from a closed market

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
    sharpness = max(habits.beta / math.log(2), _BLUNTEST)
    if sharpness * block.widest > _WIDEST or exchange.any_closed:
        _clip(attractions, exchange, block.size, _WIDEST / sharpness, scratch.clipped)
        _cumulate_weights(scratch.clipped, markets, block.size, sharpness, scratch.weights)
    else:
        _cumulate_weights(attractions, markets, block.size, sharpness, scratch.weights)
    _choose(block, markets, habits.p_buy, length, scratch, tally)


@inline
def appeal(attractions: Array, handicaps: Array, start: int, market: int) -> Any:
    """The attractions to a market, or far less if it is closed."""
    return load(attractions, market * BLOCK + start) - handicaps[market]


@kernel
def _clip(attractions: Array, exchange: Any, size: int, reach: float, out: Array) -> None:
    """Attractions less the trader's highest, down to -`reach`. Closed markets are down there."""
    markets, handicaps = exchange.markets, exchange.handicaps
    for start in range(0, size, LANES):
        highest = appeal(attractions, handicaps, start, 0)
        for market in range(1, markets):
            highest = max(highest, appeal(attractions, handicaps, start, market))
        for market in range(markets):
            behind = appeal(attractions, handicaps, start, market) - highest
            store(out, market * BLOCK + start, max(behind, -reach))


@kernel
def _cumulate_weights(
    attractions: Array, markets: int, size: int, sharpness: float, weights: Array
) -> None:
    """Running sums over markets of exp(β (A_m - A_0)). Row 0 of `weights` always holds ones."""
    for row in range(BLOCK, markets * BLOCK, BLOCK):
        for start in range(0, size, LANES):
            lead = load(attractions, row + start) - load(attractions, start)
            before = load(weights, row - BLOCK + start)
            store(weights, row + start, before + power_of_two(lead, sharpness))


@kernel
def _choose(
    block: Any, markets: int, p_buy: float, first_word: int, scratch: Any, tally: Any
) -> None:
    """Set every trader's status from a random word, and tally the groups."""
    size, orders, status, weights = block.size, block.orders, block.status, scratch.weights
    last = (size - 1) // LANES * LANES
    present = load(LANE_NUMBERS, 0) < size - last
    store(orders, last, where(present, load(orders, last), 0))

    # Row m of `sums` is for the traders who get as far as market m: eight partial sums of all
    # their orders, then eight of their asks. The words that made the orders are spent.
    sums, asks, last_buyer = scratch.sums, scratch.words, round(p_buy * 2**31) - 1
    for start in range(0, 16 * (markets + 1), LANES):
        store(sums, start, spread(np.int32(0)))
    for start in range(0, size, LANES):
        word = load(scratch.words, first_word + start)
        point = uniform(word * GOLDEN) * load(weights, (markets - 1) * BLOCK + start)
        sells = (word >> 1) > last_buyer
        store(asks, start, where(sells, load(orders, start), 0))
        add_into(sums, 0, load(orders, start))
        add_into(sums, 8, load(asks, start))
        group = where(sells, spread(np.int32(1)), 0)
        for market in range(1, markets):
            further = point > load(weights, (market - 1) * BLOCK + start)
            group = group + where(further, spread(np.int32(2)), 0)
            add_into(sums, 16 * market, where(further, load(orders, start), 0))
            add_into(sums, 16 * market + 8, where(further, load(asks, start), 0))
        store(status, start, narrow(group))
    store(status, last, narrow(where(present, widen(load(status, last)), ABSENT)))

    for market in range(markets):
        both = sold = 0
        for at in range(16 * market, 16 * market + 8):
            both += sums[at] - sums[at + 16]
            sold += sums[at + 8] - sums[at + 24]
        tally.sums[2 * market] += both - sold
        tally.sums[2 * market + 1] += sold
    count_groups(block, markets, tally.orders)


@kernel
def count_groups(block: Any, markets: int, counts: Array) -> None:
    """Count the orders of each group that are still in the round, and add them to `counts`."""
    for group in range(0, 2 * markets, 2):
        buyers = sellers = spread(np.int8(0))
        for start in range(0, block.size, LANES):
            status = load(block.status, start)
            buyers = where(status == group, buyers + 1, buyers)
            sellers = where(status == group + 1, sellers + 1, sellers)
        block.counts[group], block.counts[group + 1] = count_bytes(buyers), count_bytes(sellers)
        counts[group] += block.counts[group]
        counts[group + 1] += block.counts[group + 1]
