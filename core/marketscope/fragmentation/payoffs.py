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
def market_moments(
    model: ModelArrays, market: int, trader_class: int, ratio: float
) -> tuple[float, float]:
    """P and Q, the mean score and mean squared score, at `ratio` buyers per seller (0 to inf)."""
    theta, p_buy = model.theta[market], model.p_buy[trader_class]
    bids, bid_p, bid_q = _valid_order((1 - theta) * model.delta / model.sigma_bid, model.sigma_bid)
    asks, ask_p, ask_q = _valid_order(theta * model.delta / model.sigma_ask, model.sigma_ask)
    valid_ratio = ratio * bids / asks
    buys = p_buy * (1 / valid_ratio if valid_ratio > 1 else 1.0)
    sells = (1 - p_buy) * min(valid_ratio, 1.0)
    return buys * bid_p + sells * ask_p, buys * bid_q + sells * ask_q


@kernel
def class_moments(model: ModelArrays, trader_class: int, ratios: Floats) -> tuple[Floats, Floats]:
    """P and Q at every market, each of shape (markets,)."""
    mean, square = np.empty(len(ratios)), np.empty(len(ratios))
    for market in range(len(ratios)):
        mean[market], square[market] = market_moments(model, market, trader_class, ratios[market])
    return mean, square
