"""One round at one market, with every step on show."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from marketscope.arrays import Floats
from marketscope.fragmentation.auction.simulation import Run, class_sizes
from marketscope.fragmentation.model import Model, market_index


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
    bids: Orders
    asks: Orders
    price: float | None  # None without a buyer or without a seller

    @property
    def trades(self) -> int:
        return int(self.bids.traded.sum())


def auction_round(model: Model, market: int = 0, traders: int = 40, seed: int = 1) -> AuctionRound:
    """Send all of `traders` to one market for one round. Prices are measured from the mean ask.

    A seed gives the same orders whatever θ is, so that the effect of θ alone can be seen.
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
        settle(bids, gains[0], luck[buys]), settle(asks, gains[1], luck[~buys]), price
    )
