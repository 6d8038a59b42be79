"""The model one trader at a time, as the paper words it."""

import math
import random
from statistics import fmean

import numpy as np

from marketscope.fragmentation.auction.simulation import class_sizes


def simulate(model, traders, rounds, seed):
    """The final attractions, and each round's shares, prices, trades, revenue and scores."""
    draw, arrays, sizes = random.Random(seed), model.arrays(), class_sizes(model, traders)
    classes = np.repeat(range(model.classes), sizes).tolist()
    beta, r, p_buy = arrays.beta.tolist(), arrays.r.tolist(), model.p_buy
    markets, delta, sigma_bid, sigma_ask = model.markets, *arrays[-3:]
    attractions = [[0.0] * markets for _ in classes]
    names = "shares", "prices", "trades", "revenue"
    record = {name: np.zeros((rounds, markets)) for name in names}
    record["scores"] = np.zeros((rounds, model.classes))
    for now in range(rounds):
        books = [({}, {}) for _ in range(markets)]
        for trader, kind in enumerate(classes):
            own = attractions[trader]
            weights = [math.exp(beta[kind] * (each - max(own))) for each in own]
            bids, asks = draw.choices(books, weights)[0]
            if draw.random() < p_buy[kind]:
                bids[trader] = draw.gauss(delta, sigma_bid)
            else:
                asks[trader] = draw.gauss(0, sigma_ask)
            attractions[trader] = [(1 - r[kind]) * each for each in own]
        for market, ((bids, asks), theta) in enumerate(zip(books, model.theta, strict=True)):
            record["shares"][now, market] = (len(bids) + len(asks)) / traders
            if not bids or not asks:
                record["prices"][now, market] = math.nan
                continue
            price = (1 - theta) * fmean(asks.values()) + theta * fmean(bids.values())
            buyers = [(trader, bid - price) for trader, bid in bids.items() if bid >= price]
            sellers = [(trader, price - ask) for trader, ask in asks.items() if ask <= price]
            trades = min(len(buyers), len(sellers))
            for trader, surplus in draw.sample(buyers, trades) + draw.sample(sellers, trades):
                fee = arrays.profit_fee[market] * surplus + arrays.trade_fee[market]
                kind, score = classes[trader], surplus - fee
                record["revenue"][now, market] += fee / traders
                attractions[trader][market] += r[kind] * score
                record["scores"][now, kind] += score / sizes[kind]
            record["prices"][now, market], record["trades"][now, market] = price, trades
    return np.array(attractions), record
