"""Fast traders, with r = 1, whose only attraction is the last round's score.

After a score S such a trader leaves the market with the chance (M − 1) / (exp(βS) + M − 1), for any
other alike. Their choices are a Markov chain, which stays at each market in inverse proportion to
the mean of that chance. So the class chooses as one slow trader would with the attractions

    A_m = −ln(1 − β g_m) / β,    g_m = E[(exp(βS) − 1) / (exp(βS) − 1 + M)] / β,

and the theory lets that one point stand for it. This A_m is a fast class's *reward* at the market.
A slow class's reward is the mean score P_m, of which its attraction holds the share p_m.
"""

import math
from typing import Any

import numpy as np

from marketscope.arrays import Floats
from marketscope.fragmentation.model import FAST, ModelArrays
from marketscope.fragmentation.payoffs import (
    class_orders,
    fills,
    normal_cdf,
    normal_pdf,
    order_table,
)
from marketscope.jit import inline, kernel

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(8)  # Abramowitz and Stegun (1964), 25.4.29
_REACH = 8.0  # standard deviations
_LEAST_BETA = 1e-12  # stands for 0, by which the formulas divide
_LEAST_LEAVING = 1e-12  # what the quadrature can tell from never


@kernel
def _mean_hold(order: Any, beta: float, markets: int) -> float:
    """g, if every valid order of this kind trades. Panels narrow where the trader turns loyal."""
    steepness = beta * order.spread + 1e-300
    turn = (beta * order.fee + math.log(markets - 1)) / steepness
    low, total = max(order.z - _REACH, 0.0), 0.0
    while low < order.z + _REACH:
        half = min(1.0, max(1 / steepness, abs(low - turn) / 4))
        for node in range(len(_NODES)):
            x = low + half * (1 + _NODES[node])
            lift = math.expm1(min(steepness * x - beta * order.fee, 40.0))
            total += half * _WEIGHTS[node] * normal_pdf(x - order.z) * lift / (lift + markets)
        low += 2 * half
    return total / beta


@kernel
def reward_table(model: ModelArrays) -> Floats:
    """What `reward` needs to know, (classes, markets, 3): valid bids per valid ask at f = 1, then
    the mean score of a bid and of an ask if all that are valid trade, or their g if it is fast."""
    table, markets = order_table(model), len(model.theta)
    rewards = np.empty((len(model.r), markets, 3))
    for c in range(len(rewards)):
        for m in range(markets):
            rewards[c, m, 0], rewards[c, m, 1] = table[m, 0], table[m, 1]
            rewards[c, m, 2] = table[m, 3]
        if model.r[c] == FAST:
            orders, beta = class_orders(model, c, np.ones(markets)), model.beta[c] + _LEAST_BETA
            for m in range(markets):
                for side in range(2):
                    rewards[c, m, 1 + side] = _mean_hold(orders[m, side], beta, markets)
    return rewards


@inline
def reward(model: ModelArrays, rewards: Floats, c: int, market: int, ratio: float) -> float:
    """That of class `c` at `ratio` buyers per seller."""
    buys, sells = fills(model.p_buy[c], ratio * rewards[c, market, 0])
    mean = buys * rewards[c, market, 1] + sells * rewards[c, market, 2]
    if model.r[c] != FAST:
        return mean
    beta = model.beta[c] + _LEAST_BETA
    return -math.log1p(max(-beta * mean, _LEAST_LEAVING - 1)) / beta


@kernel
def rewards_at(model: ModelArrays, ratios: Floats) -> tuple[Floats, Floats]:
    """Each class's rewards, (classes, markets), and fills, (classes, 2, markets)."""
    table, shape = reward_table(model), (len(model.r), len(ratios))
    rewards, filled = np.empty(shape), np.empty((shape[0], 2, shape[1]))
    for c in range(shape[0]):
        for m in range(shape[1]):
            rewards[c, m] = reward(model, table, c, m, ratios[m])
            filled[c, 0, m], filled[c, 1, m] = fills(model.p_buy[c], ratios[m] * table[c, m, 0])
    return rewards, filled


@kernel
def fast_loyalty(model: ModelArrays, trader_class: int, ratios: Floats, choices: Floats) -> Floats:
    """The share of a fast class whose highest attraction is each market's. Ties are shared.

    After a gain that is the last market, after a loss any other, and after no trade any at all.
    """
    orders, markets = class_orders(model, trader_class, ratios), len(ratios)
    loyalty = np.full(markets, 1 / markets)
    for m in range(markets):
        for side in range(2):
            order = orders[m, side]
            gains = normal_cdf(order.z - order.fee / order.spread) if order.spread else 0.0
            losses = order.valid - gains if order.fee else 0.0
            lead = choices[m] * order.fill * (gains - losses / (markets - 1))
            for other in range(markets):
                loyalty[other] += lead * ((other == m) - 1 / markets)
    return loyalty
