"""One round at one market, with every step on show."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from marketscope.arrays import Floats
from marketscope.fragmentation.auction.simulation import Run, class_sizes
from marketscope.fragmentation.model import Model, market_index
from marketscope.parameters import Seed


@dataclass(frozen=True, repr=False)
class Orders:
    """One side of a market. Every array has an entry for each order."""

    prices: Floats
    valid: NDArray[np.bool_]  # not on the wrong side of the trading price
    traded: NDArray[np.bool_]
    scores: Floats  # after fees

    def __repr__(self) -> str:
        return f"Orders({len(self.prices)}, valid={self.valid.sum()}, traded={self.traded.sum()})"


@dataclass(frozen=True)
class AuctionRound:
    """One round at one market, from `auction_round`.

    Attributes
    ----------
    bids, asks : Orders
        Each has `prices`, `valid`, `traded` and `scores`, with an entry for each order.
    price : float or None
        None without a buyer or without a seller.
    seed : int
        The number that repeats it.
    model : Model
        That it was worked out for.

    References
    ----------
    Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021), section 3.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> played = fr.auction_round(fr.Model(), traders=12)
    >>> played.trades == played.asks.traded.sum().item()
    True
    """

    bids: Orders
    asks: Orders
    price: float | None
    seed: int
    model: Model = field(repr=False)

    @property
    def trades(self) -> int:
        """How many pairs traded."""
        return int(self.bids.traded.sum())


def auction_round(model: Model, market: int = 0, traders: int = 40, seed: Seed = 1) -> AuctionRound:
    """Send some traders to one market for one round. Prices are measured from the mean ask.

    A seed gives the same orders whatever θ is, so that the effect of θ alone can be seen.

    Parameters
    ----------
    model : Model
        The markets and the traders.
    market : int, default 0
        Counted from 0.
    traders : int, default 40
        All of whom go there.
    seed : int, numpy.random.Generator or None, default 1
        A generator or None gives a number, which is recorded as `seed`.

    Returns
    -------
    AuctionRound
        Every order, and what became of it.

    Raises
    ------
    ValueError
        If the model has no such market, or more classes than `traders`.

    References
    ----------
    Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021), section 3.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> fr.auction_round(fr.Model(), market=0, traders=12).bids
    Orders(5, valid=4, traded=4)
    """
    run = Run(traders=traders, seed=seed)
    market = market_index(market, model.markets)
    random = np.random.default_rng(run.seed)
    buys = random.random(run.traders) < np.repeat(model.p_buy, class_sizes(model, run.traders))
    noise, luck = random.standard_normal(run.traders), random.random(run.traders)
    bids, asks = model.delta + model.sigma_bid * noise[buys], model.sigma_ask * noise[~buys]
    (theta, profit_fee, trade_fee), price = model.terms()[:, market], None
    gains = [np.full(len(bids), -np.inf), np.full(len(asks), -np.inf)]
    if len(bids) and len(asks):
        price = float((1 - theta) * asks.mean() + theta * bids.mean())
        gains = [bids - price, price - asks]
    trades = min(np.count_nonzero(gain >= 0) for gain in gains)

    def settle(prices: Floats, gain: Floats, turn: Floats) -> Orders:
        valid, traded = gain >= 0, np.zeros(len(prices), bool)
        traded[np.argsort(np.where(valid, turn, np.inf))[:trades]] = True
        scores = np.zeros(len(prices))
        scores[traded] = (1 - profit_fee) * gain[traded] - trade_fee
        return Orders(prices, valid, traded, scores)

    return AuctionRound(
        settle(bids, gains[0], luck[buys]),
        settle(asks, gains[1], luck[~buys]),
        price,
        run.seed,
        model.replace(),
    )
