"""What a trader earns at a market in a large population."""

import math

import numpy as np

from marketscope.arrays import Floats
from marketscope.fragmentation.model import ModelArrays
from marketscope.jit import kernel


@kernel
def _valid_order(z: float, sigma: float) -> tuple[float, float, float]:
    """For orders that beat the price by z standard deviations on average: the chance that one is
    valid, and the mean score and mean squared score if every valid one trades."""
    valid = 0.5 * math.erfc(-z / math.sqrt(2))
    density = math.exp(-0.5 * z * z) / math.sqrt(2 * math.pi)
    return valid, sigma * (z * valid + density), sigma**2 * ((1 + z * z) * valid + z * density)


@kernel
def order_table(model: ModelArrays) -> Floats:
    """What `moments` needs to know of each market, shape (markets, 5).

    The columns are valid bids per valid ask at equal numbers of buyers and sellers, then the mean
    score and mean squared score of a bid, and of an ask, if every valid order trades.
    """
    table = np.empty((len(model.theta), 5))
    for market in range(len(table)):
        below = model.theta[market] * model.delta
        above = (1 - model.theta[market]) * model.delta
        row = table[market]
        bids, row[1], row[2] = _valid_order(above / model.sigma_bid, model.sigma_bid)
        asks, row[3], row[4] = _valid_order(below / model.sigma_ask, model.sigma_ask)
        row[0] = bids / asks
    return table


@kernel
def moments(table: Floats, market: int, p_buy: float, ratio: float) -> tuple[float, float]:
    """P and Q, the mean score and mean squared score, at `ratio` buyers per seller (0 to inf)."""
    valid_ratio = ratio * table[market, 0]
    buys = p_buy * (1 / valid_ratio if valid_ratio > 1 else 1.0)
    sells = (1 - p_buy) * min(valid_ratio, 1.0)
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
