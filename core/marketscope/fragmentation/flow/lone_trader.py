"""A single trader in markets so large that their own orders change nothing."""

import numpy as np
from numpy.typing import ArrayLike

from marketscope.arrays import Floats
from marketscope.fragmentation.model import Model, ModelArrays
from marketscope.fragmentation.payoffs import order_table
from marketscope.fragmentation.theory.peaks import differences
from marketscope.fragmentation.theory.trader import logit
from marketscope.jit import kernel


class LoneTrader:
    """Starts at the attraction differences `start`, and learns by the model's exact rules."""

    def __init__(self, start: ArrayLike, seed: int = 1) -> None:
        self._attractions = np.r_[0.0, -np.asarray(start, dtype=float)]
        # Two streams, so that the path doesn't depend on how the rounds are split into calls.
        self._uniform, self._normal = np.random.default_rng(seed).spawn(2)

    def advance(self, model: Model, ratios: ArrayLike, trader_class: int, rounds: int) -> Floats:
        """The differences after each further round, (rounds, markets − 1)."""
        ratios = np.array(ratios, dtype=float)
        if ratios.shape != self._attractions.shape or len(ratios) != model.markets:
            raise ValueError(f"the start and the ratios must be those of {model.markets} markets")
        if trader_class not in range(model.classes):
            raise ValueError(f"trader_class must be from 0 to {model.classes - 1}")
        arrays, path = model.arrays(), np.empty((rounds, model.markets))
        draws = self._uniform.random((rounds, 3)), self._normal.standard_normal(rounds)
        valid_ratios = ratios * order_table(arrays)[:, 0]
        _trade(arrays, trader_class, valid_ratios, *draws, self._attractions, path)
        return differences(path)


@kernel
def _trade(
    model: ModelArrays,
    trader_class: int,
    valid_ratios: Floats,
    uniform: Floats,
    normal: Floats,
    attractions: Floats,
    path: Floats,
) -> None:
    p, r = attractions.copy(), model.r[trader_class]
    for now in range(len(path)):
        for market in range(len(p)):
            p[market] = attractions[market]
            attractions[market] *= 1 - r
        logit(model.beta[trader_class], p)
        chosen, left = 0, uniform[now, 0] - p[0]
        while left > 0 and chosen < len(p) - 1:
            chosen += 1
            left -= p[chosen]
        price = model.theta[chosen] * model.delta
        if uniform[now, 1] < model.p_buy[trader_class]:
            surplus = model.delta + model.sigma_bid * normal[now] - price
            matched = uniform[now, 2] * valid_ratios[chosen] < 1
        else:
            surplus = price - model.sigma_ask * normal[now]
            matched = uniform[now, 2] < valid_ratios[chosen]
        if matched and surplus >= 0:
            score = (1 - model.profit_fee[chosen]) * surplus - model.trade_fee[chosen]
            attractions[chosen] += r * score
        for market in range(len(p)):
            path[now, market] = attractions[market]
