"""A single trader in markets so large that their own orders change nothing."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from marketscope.arrays import Floats
from marketscope.fragmentation.model import MARKETS, TERMS, Model, ModelArrays
from marketscope.fragmentation.payoffs import order_table
from marketscope.fragmentation.theory.peaks import differences
from marketscope.fragmentation.theory.trader import logit
from marketscope.jit import inline, kernel
from marketscope.parameters import Seed, seed_number

# All that a lone trader's rounds depend on. numba counts no references to a record, as it would to
# each array of a tuple in every round.
Rules = Any
_RULES = np.dtype(
    [(name, "f8") for name in ("p_buy", "beta", "r", "delta", "sigma_bid", "sigma_ask")]
    + [(name, "f8", MARKETS[1]) for name in (*TERMS, "valid_ratios")]
)


class LoneTrader:
    """One trader who learns by the model's exact rules, in markets too large to feel their orders.

    Parameters
    ----------
    start : array_like of shape (markets − 1,)
        The attraction differences A₁ − A₂, A₁ − A₃, ...
    seed : int, numpy.random.Generator or None, default 1
        A generator or None gives a number, which is recorded as `seed`.

    Attributes
    ----------
    seed : int
        The number that repeats it.

    References
    ----------
    Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021), section 3.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> fr.LoneTrader(start=(0, 0)).advance(fr.Model(), (1, 1, 1), 0, rounds=50).shape
    (50, 2)
    """

    def __init__(self, start: ArrayLike, seed: Seed = 1) -> None:
        self.seed = seed_number(seed)
        self._attractions = np.r_[0.0, -np.asarray(start, dtype=float)]
        # Two streams, so that the path doesn't depend on how the rounds are split into calls.
        self._uniform, self._normal = np.random.default_rng(self.seed).spawn(2)

    def advance(self, model: Model, ratios: ArrayLike, trader_class: int, rounds: int) -> Floats:
        """Play more rounds.

        Parameters
        ----------
        model : Model
            The markets and the traders.
        ratios : array_like of shape (markets,)
            The buyers per seller at each market, from 0 to inf.
        trader_class : int
            Counted from 0.
        rounds : int
            How many.

        Returns
        -------
        ndarray of shape (rounds, markets − 1)
            The attraction differences after each.

        Raises
        ------
        ValueError
            If the start, the ratios or the class don't fit the model.
        """
        ratios = np.array(ratios, dtype=float)
        if ratios.shape != self._attractions.shape or len(ratios) != model.markets:
            raise ValueError(f"the start and the ratios must be those of {model.markets} markets")
        if trader_class not in range(model.classes):
            raise ValueError(f"trader_class must be from 0 to {model.classes - 1}")
        arrays, path = model.arrays(), np.empty((rounds, model.markets))
        draws = self._uniform.random((rounds, 3)), self._normal.standard_normal(rounds)
        _trade(rules_of(arrays, trader_class, ratios), *draws, self._attractions, path)
        return differences(path)


def rules_of(model: ModelArrays, trader_class: int, ratios: Floats) -> Rules:
    rules, markets = np.zeros((), _RULES), len(ratios)
    for name in ("p_buy", "beta", "r"):
        rules[name] = getattr(model, name)[trader_class]
    for name in ("delta", "sigma_bid", "sigma_ask"):
        rules[name] = getattr(model, name)
    for name in TERMS:
        rules[name][:markets] = getattr(model, name)
    rules["valid_ratios"][:markets] = ratios * order_table(model)[:, 0]
    return rules[()]


@inline
def choose_market(rules: Rules, draw: float, attractions: Floats, p: Floats) -> int:
    """Fill in the choice probabilities, and pick a market by a uniform `draw`."""
    for market in range(len(p)):
        p[market] = attractions[market]
    logit(rules.beta, p)
    chosen, left = 0, draw - p[0]
    while left > 0 and chosen < len(p) - 1:
        chosen += 1
        left -= p[chosen]
    return chosen


@inline
def visit(
    rules: Rules, chosen: int, draws: tuple[float, float, float], attractions: Floats
) -> None:
    """Trade at a market and learn from it, given two uniform `draws` and a normal one."""
    for_side, for_partner, normal = draws
    for market in range(len(attractions)):
        attractions[market] *= 1 - rules.r
    price = rules.theta[chosen] * rules.delta
    if for_side < rules.p_buy:
        surplus = rules.delta + rules.sigma_bid * normal - price
        matched = for_partner * rules.valid_ratios[chosen] < 1
    else:
        surplus = price - rules.sigma_ask * normal
        matched = for_partner < rules.valid_ratios[chosen]
    score = (1 - rules.profit_fee[chosen]) * surplus - rules.trade_fee[chosen]
    attractions[chosen] += rules.r * score * (matched & (surplus >= 0))


@kernel
def _trade(
    rules: Rules, uniform: Floats, normal: Floats, attractions: Floats, path: Floats
) -> None:
    p = attractions.copy()
    for now in range(len(path)):
        chosen = choose_market(rules, uniform[now, 0], attractions, p)
        visit(rules, chosen, (uniform[now, 1], uniform[now, 2], normal[now]), attractions)
        for market in range(len(p)):
            path[now, market] = attractions[market]
