"""The order of events in a round, for one thread or several.

A round alternates between work on the traders, which is split into parts, and short steps of the
markets that need every part's result. All these tasks stand in one queue. Each thread takes the
next ticket and waits until the stage before it is finished, so one thread alone gets through too.
"""
# mypy: allow-untyped-defs

import sys
from typing import Any

from numba import types
from numba.extending import intrinsic

from marketscope.arrays import Array, Floats, Ints
from marketscope.fragmentation.auction.history import record_round
from marketscope.fragmentation.auction.learning import learn
from marketscope.fragmentation.auction.loyalty import follow_loyalty
from marketscope.fragmentation.auction.markets import (
    check_orders,
    count_trades,
    match_exactly,
    set_prices,
    thin_out,
)
from marketscope.fragmentation.auction.traders import place_orders
from marketscope.jit import kernel

# Learning waits for the next round's orders, so that attractions are fetched once for both.
_LEARN_AND_ORDER, _PRICE, _CHECK, _COUNT, _THIN, _MATCH, _STAGES = range(7)

_TAKEN, _FINISHED, QUEUE_SIZE = 0, 8, 16  # two counters, on different cache lines
_PATIENCE = 20_000  # looks at the counter before a waiting thread gives way to others

_give_way = types.ExternalFunction(
    "SwitchToThread" if sys.platform == "win32" else "sched_yield", types.int32()
)


@intrinsic
def _count_up(_, counters, index):
    """Add one to a counter that threads share, and return what it was."""

    def lower(context, builder, signature, values):
        data = context.make_array(counters)(context, builder, values[0]).data
        return builder.atomic_rmw(
            "add", builder.gep(data, values[1:]), values[1].type(1), "acq_rel"
        )

    return types.int64(counters, types.int64), lower


@intrinsic
def _read(_, counters, index):
    """The present value of a counter that threads share."""

    def lower(context, builder, signature, values):
        data = context.make_array(counters)(context, builder, values[0]).data
        return builder.load_atomic(builder.gep(data, values[1:]), "acquire", 8)

    return types.int64(counters, types.int64), lower


@kernel
def run_rounds(
    rounds: int,
    queue: Ints,
    scratch: Any,
    exchange: Any,
    blocks: Array,
    attractions: Array,
    tallies: Array,
    pools: Array,
    ends: Ints,
    sums: Floats,
    table: Floats,
) -> None:
    """Play `rounds` rounds, with any other threads that were given the same zeroed `queue`.

    `scratch` is the thread's own. There is one of `tallies` for each part of the traders.
    """
    markets, parts = exchange.markets, len(tallies)
    ticket, first = _count_up(queue, _TAKEN), 0
    for step in range(_STAGES * rounds + 2):
        stage, played = step % _STAGES, step // _STAGES
        tasks = 1 if stage % 2 else parts
        while ticket < first + tasks:
            looks = 0
            while _read(queue, _FINISHED) < first:
                looks += 1
                if looks > _PATIENCE:
                    _give_way()
            part = ticket - first
            tally = tallies[part]
            mine = range(part * len(blocks) // parts, (part + 1) * len(blocks) // parts)
            if stage == _LEARN_AND_ORDER:
                for group in range(2 * markets):
                    tally.orders[group] = tally.sums[group] = tally.valid[group] = 0
                for index in mine:
                    block, own = blocks[index], attractions[index]
                    if played > 0:
                        learn(block, own, exchange, sums[index])
                        every = exchange.habits[block.trader_class].check_every
                        if (exchange.rounds + 1) % every == 0:
                            follow_loyalty(block, own, markets, exchange.margin, scratch.bar)
                    if played < rounds:
                        place_orders(block, own, exchange, scratch, tally)
            elif stage == _PRICE:
                if played > 0:
                    record_round(exchange, sums, table)
                _add_up(tallies, exchange.tally, 2 * markets)
                set_prices(exchange)
            elif stage == _CHECK:
                for index in mine:
                    check_orders(blocks[index], exchange, tally)
            elif stage == _COUNT:
                _add_up(tallies, exchange.tally, 2 * markets)
                count_trades(exchange)
            elif stage == _THIN:
                for index in mine:
                    thin_out(blocks[index], index, exchange, scratch, pools)
            else:
                match_exactly(blocks, exchange, pools, ends)
            _count_up(queue, _FINISHED)
            ticket = _count_up(queue, _TAKEN)
        first += tasks


@kernel
def _add_up(tallies: Array, total: Any, groups: int) -> None:
    for group in range(groups):
        orders = sums = valid = 0
        for part in range(len(tallies)):
            orders += tallies[part].orders[group]
            sums += tallies[part].sums[group]
            valid += tallies[part].valid[group]
        total.orders[group], total.sums[group], total.valid[group] = orders, sums, valid
