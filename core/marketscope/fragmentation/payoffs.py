"""What traders and markets earn in a large population."""

import math
from typing import Any, NamedTuple

import numpy as np

from marketscope.arrays import Array, Floats
from marketscope.fragmentation.model import ModelArrays
from marketscope.frames import DataFrame, from_columns
from marketscope.jit import inline, kernel

_Order = tuple[float, float, float]

# A bid or an ask at one market. With X ~ N(z, 1) it is valid if X > 0, and if it is then matched it
# scores spread × X − fee.
ORDER = np.dtype(
    [
        ("z", "f8"),
        ("spread", "f8"),
        ("fee", "f8"),
        ("valid", "f8"),  # Φ(z)
        ("density", "f8"),  # φ(z)
        ("mean", "f8"),  # of the score, if every valid order trades
        ("square", "f8"),  # likewise
        ("fill", "f8"),  # the chance that a visit brings this order, and a partner if it is valid
    ]
)


class Takings(NamedTuple):
    """What each market gets in a round, for each trader of the whole population. (markets,)"""

    share: Floats
    trades: Floats
    revenue: Floats


@inline
def normal_cdf(z: float) -> float:
    return 0.5 * math.erfc(-z / math.sqrt(2))


@inline
def normal_pdf(z: float) -> float:
    return math.exp(-0.5 * z * z) / math.sqrt(2 * math.pi)


@kernel
def _valid_order(z: float, sigma: float) -> _Order:
    """For orders that beat the price by z standard deviations on average: the chance that one is
    valid, and the mean score and mean squared score if every valid one trades."""
    valid, density = normal_cdf(z), normal_pdf(z)
    return valid, sigma * (z * valid + density), sigma**2 * ((1 + z * z) * valid + z * density)


@kernel
def _margins(model: ModelArrays, market: int) -> tuple[tuple[float, float], ...]:
    """z and the standard deviation of a market's bids, and of its asks."""
    below, above = model.theta[market] * model.delta, (1 - model.theta[market]) * model.delta
    return (above / model.sigma_bid, model.sigma_bid), (below / model.sigma_ask, model.sigma_ask)


@kernel
def _valid_orders(model: ModelArrays, market: int) -> tuple[_Order, _Order]:
    """`_valid_order` for a market's bids, and for its asks."""
    bids, asks = _margins(model, market)
    return _valid_order(*bids), _valid_order(*asks)


@kernel
def _after_fees(order: _Order, profit_fee: float, trade_fee: float) -> tuple[float, float]:
    valid, mean, square = order
    kept = 1 - profit_fee
    net_square = kept**2 * square - 2 * kept * trade_fee * mean + trade_fee**2 * valid
    return kept * mean - trade_fee * valid, net_square


@kernel
def order_table(model: ModelArrays) -> Floats:
    """What `moments` needs to know of each market, shape (markets, 5).

    The columns are valid bids per valid ask at equal numbers of buyers and sellers, then the mean
    score and mean squared score of a bid, and of an ask, after fees, if every valid order trades.
    """
    table = np.empty((len(model.theta), 5))
    for market in range(len(table)):
        (bids, asks), row = _valid_orders(model, market), table[market]
        row[0] = bids[0] / asks[0]
        row[1], row[2] = _after_fees(bids, model.profit_fee[market], model.trade_fee[market])
        row[3], row[4] = _after_fees(asks, model.profit_fee[market], model.trade_fee[market])
    return table


def best_scores(model: ModelArrays) -> Floats:
    """No ratio gives a class a higher mean score at a market than this. (classes, markets)"""
    sides = np.column_stack([model.p_buy, 1 - model.p_buy])
    return sides @ order_table(model)[:, [1, 3]].clip(0).T


@kernel
def takings(model: ModelArrays, shares: Floats, ratios: Floats) -> Takings:
    """What markets get that have these shares of all traders, and these buyers per seller."""
    trades, revenue = np.empty(len(shares)), np.empty(len(shares))
    for market in range(len(shares)):
        bids, asks = _valid_orders(model, market)
        sellers = 1 / (1 + ratios[market])
        trades[market] = shares[market] * min((1 - sellers) * bids[0], sellers * asks[0])
        surplus = bids[1] / bids[0] + asks[1] / asks[0]
        fees = model.profit_fee[market] * surplus + 2 * model.trade_fee[market]
        revenue[market] = trades[market] * fees
    return Takings(shares, trades, revenue)


@inline
def fills(p_buy: float, valid_ratio: float) -> tuple[float, float]:
    """The `fill` of a bid and of an ask, at `valid_ratio` valid bids per valid ask.

    The law of a score depends on the ratios through these alone, and is linear in them.
    """
    buys = p_buy * (1 / valid_ratio if valid_ratio > 1 else 1.0)
    return buys, (1 - p_buy) * min(valid_ratio, 1.0)


@kernel
def class_orders(model: ModelArrays, trader_class: int, ratios: Floats) -> Array:
    """A class's `ORDER`s, (markets, 2): the bid and the ask."""
    table, orders = order_table(model), np.empty((len(ratios), 2), ORDER)
    for market in range(len(ratios)):
        filled = fills(model.p_buy[trader_class], ratios[market] * table[market, 0])
        for side in range(2):
            order = orders[market, side]
            order.z, sigma = _margins(model, market)[side]
            order.spread, order.fee = (
                (1 - model.profit_fee[market]) * sigma,
                model.trade_fee[market],
            )
            order.valid, order.density = normal_cdf(order.z), normal_pdf(order.z)
            order.mean, order.square = table[market, 1 + 2 * side], table[market, 2 + 2 * side]
            order.fill = filled[side]
    return orders


@kernel
def moments(table: Floats, market: int, p_buy: float, ratio: float) -> tuple[float, float]:
    """P and Q, the mean score and mean squared score, at `ratio` buyers per seller (0 to inf)."""
    buys, sells = fills(p_buy, ratio * table[market, 0])
    return (
        buys * table[market, 1] + sells * table[market, 3],
        buys * table[market, 2] + sells * table[market, 4],
    )


@kernel
def market_moments(
    model: ModelArrays, market: int, trader_class: int, ratio: float
) -> tuple[float, float]:
    """P and Q at one market. In a loop, `moments` is faster."""
    return moments(order_table(model), market, model.p_buy[trader_class], ratio)


@kernel
def class_moments(model: ModelArrays, trader_class: int, ratios: Floats) -> tuple[Floats, Floats]:
    """P and Q at every market, each of shape (markets,)."""
    table, p_buy = order_table(model), model.p_buy[trader_class]
    mean, square = np.empty(len(ratios)), np.empty(len(ratios))
    for market in range(len(ratios)):
        mean[market], square[market] = moments(table, market, p_buy, ratios[market])
    return mean, square


def markets_frame(state: Any, **by_class: Floats) -> DataFrame:
    """A row for each market of a steady state, with further arrays of (classes, markets)."""
    columns = {"market": np.arange(1, len(state.ratios) + 1), "ratio": state.ratios}
    columns |= {"share": state.shares, "trades": state.trades, "revenue": state.revenue}
    return from_columns(columns | {name: each.T for name, each in by_class.items()}, "market")
