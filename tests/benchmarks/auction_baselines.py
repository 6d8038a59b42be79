"""The double auction as a good user would write it with NumPy, with numba and with Mesa."""

import numba
import numpy as np

from marketscope.fragmentation.auction.simulation import class_sizes


class WithNumpy:
    """No Python loop over traders, and one contiguous row of attractions for each market."""

    def __init__(self, model, traders, seed=1):
        self.model, self.random = model, np.random.default_rng(seed)
        self.p_buy = np.repeat(model.p_buy, class_sizes(model, traders))
        self.attractions = np.zeros((model.markets, traders))

    def advance(self, rounds):
        model, random, attractions = self.model, self.random, self.attractions
        markets, traders = attractions.shape
        everyone, theta = np.arange(traders), np.array(model.theta)
        mean = np.tile([model.delta, 0.0], markets)
        sigma = np.tile([model.sigma_bid, model.sigma_ask], markets)
        sign = np.tile([1.0, -1.0], markets)
        for _ in range(rounds):
            weights = attractions - attractions.max(axis=0)
            weights *= model.beta
            np.exp(weights, out=weights)
            for row in range(1, markets):
                weights[row] += weights[row - 1]
            market = (weights[:-1] < random.random(traders) * weights[-1]).sum(axis=0)
            group = 2 * market + (random.random(traders) >= self.p_buy)
            order = mean[group] + sigma[group] * random.standard_normal(traders)
            with np.errstate(invalid="ignore"):
                sums = np.bincount(group, order, 2 * markets)
                bid, ask = (sums / np.bincount(group, minlength=2 * markets)).reshape(-1, 2).T
            score = (order - (ask + theta * (bid - ask))[market]) * sign[group]
            valid = score >= 0
            score = np.fmax(score, 0)
            counts = np.bincount(group, valid, 2 * markets).astype(int).reshape(-1, 2)
            for each, (bids, asks) in enumerate(counts):
                crowded = np.flatnonzero(valid & (group == 2 * each + int(asks > bids)))
                score[random.choice(crowded, abs(bids - asks), replace=False, shuffle=False)] = 0
            attractions *= 1 - model.r
            attractions.ravel()[market * traders + everyone] += model.r * score


class WithNumba(WithNumpy):
    """A compiled loop over traders."""

    def __init__(self, model, traders, seed=1):
        super().__init__(model, traders, seed)
        self.attractions = self.attractions.T.copy()

    def advance(self, rounds):
        model = self.model
        numbers = (model.beta, model.r, model.delta, model.sigma_bid, model.sigma_ask)
        _loop(self.attractions, self.p_buy, np.array(model.theta), *numbers, rounds, self.random)


@numba.njit(cache=True, error_model="numpy")
def _loop(attractions, p_buy, theta, beta, r, delta, sigma_bid, sigma_ask, rounds, random):
    traders, markets = attractions.shape
    weights, orders = np.empty(markets), np.empty(traders)
    groups, valid = np.empty(traders, np.int64), np.empty((2 * markets, traders), np.int64)
    for _ in range(rounds):
        sums, counts = np.zeros(2 * markets), np.zeros(2 * markets)
        for trader in range(traders):
            highest, total = 0.0, 0.0
            for market in range(markets):
                highest = max(highest, attractions[trader, market])
            for market in range(markets):
                total += np.exp(beta * (attractions[trader, market] - highest))
                weights[market] = total
                attractions[trader, market] *= 1 - r
            point, group = random.random() * total, 0
            for market in range(markets - 1):
                group += 2 * (point > weights[market])
            sells, noise = random.random() >= p_buy[trader], random.standard_normal()
            orders[trader] = sigma_ask * noise if sells else delta + sigma_bid * noise
            groups[trader] = group + sells
            sums[group + sells] += orders[trader]
            counts[group + sells] += 1
        means = sums / counts
        prices = means[1::2] + theta * (means[::2] - means[1::2])
        found = np.zeros(2 * markets, np.int64)
        for trader in range(traders):
            group = groups[trader]
            orders[trader] = (orders[trader] - prices[group // 2]) * (1 - 2 * (group % 2))
            valid[group, found[group]] = trader
            found[group] += orders[trader] >= 0
        for group in range(2 * markets):
            trades = min(found[group], found[group ^ 1])
            for place in range(trades):
                pick = place
                if found[group] > trades:
                    pick += int(random.random() * (found[group] - place))
                trader, valid[group, pick] = valid[group, pick], valid[group, place]
                attractions[trader, group // 2] += r * orders[trader]


def with_mesa(model, traders, seed=1):
    """One Mesa agent for each trader. Returns an object with `advance`."""
    import math

    import mesa

    class Trader(mesa.Agent):
        def __init__(self, world, p_buy):
            super().__init__(world)
            self.p_buy, self.attractions = p_buy, [0.0] * len(theta)

        def order(self, books):
            highest = max(self.attractions)
            weights = [math.exp(beta * (each - highest)) for each in self.attractions]
            (book,) = self.random.choices(books, weights)
            buys = self.random.random() < self.p_buy
            book[not buys].append((self.random.gauss(*(bid_law if buys else ask_law)), self))
            self.attractions = [(1 - r) * each for each in self.attractions]

    class World(mesa.Model):
        def advance(self, rounds):
            for _ in range(rounds):
                books = [([], []) for _ in theta]
                self.agents.do("order", books)
                for market, (bids, asks) in enumerate(books):
                    if bids and asks:
                        self.clear(market, bids, asks)

        def clear(self, market, bids, asks):
            bid, ask = (sum(order for order, _ in side) / len(side) for side in (bids, asks))
            price = ask + theta[market] * (bid - ask)
            bids = [(order - price, trader) for order, trader in bids if order >= price]
            asks = [(price - order, trader) for order, trader in asks if order <= price]
            for side in bids, asks:
                for score, trader in self.random.sample(side, min(len(bids), len(asks))):
                    trader.attractions[market] += r * score

    theta, beta, r = model.theta, model.beta, model.r
    bid_law, ask_law = (model.delta, model.sigma_bid), (0, model.sigma_ask)
    world = World(rng=seed)
    for p_buy in np.repeat(model.p_buy, class_sizes(model, traders)).tolist():
        Trader(world, p_buy)
    return world
