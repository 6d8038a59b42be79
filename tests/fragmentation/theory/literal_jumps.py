"""A trader's own jumps in plain NumPy and SciPy, from the rules. It shares no code with ours."""

import numpy as np
from scipy.integrate import quad
from scipy.optimize import brentq
from scipy.special import ndtr

from tests.fragmentation.theory import literal


class JumpTrader(literal.Trader):
    """Its `action` is the exact one."""

    def __init__(self, model, ratios, trader_class=0):
        ratios, p_buy = np.array(ratios, float), model.p_buy[trader_class]
        mean, square = (each[trader_class] for each in literal.payoffs(model)(ratios))
        super().__init__(mean, square, np.full(model.classes, model.beta)[trader_class])
        theta, sigma = np.array(model.theta), np.array([[model.sigma_bid], [model.sigma_ask]])
        self.z = np.array([1 - theta, theta]) * model.delta / sigma  # (sides, markets)
        excess = ratios * ndtr(self.z[0]) / ndtr(self.z[1])
        self.w = np.array([p_buy / np.maximum(excess, 1), (1 - p_buy) * np.minimum(excess, 1)])
        self.spread = sigma * (1 - np.full(len(theta), model.profit_fee))
        self.fee = np.full(len(theta), model.trade_fee)

    def expected(self, function, market):
        """E function(score) at a market, by quadrature."""
        total, fee = function(0.0), self.fee[market]
        for w, z, spread in zip(
            self.w[:, market], self.z[:, market], self.spread[:, market], strict=True
        ):

            def change(u, z=z, spread=spread):
                return (function(spread * u - fee) - function(0.0)) * np.exp(-((u - z) ** 2) / 2)

            total += w * quad(change, 0, z + 12, epsabs=1e-12)[0] / np.sqrt(2 * np.pi)
        return total

    def hamiltonian(self, x, p):
        k = np.concatenate([p.sum(axis=-1, keepdims=True), -p], axis=-1)[..., None, :]
        t = k * self.spread
        trades = np.exp(t * self.z + t * t / 2 - k * self.fee) * ndtr(self.z + t) - ndtr(self.z)
        generating = 1 + (self.w * trades).sum(axis=-2)
        return np.log((self.choices(x) * generating).sum(axis=-1)) - (p * x).sum(axis=-1)

    def rise(self, start, end):
        """Two markets: ∫ p dx on the root p ≠ 0 of H."""

        def momentum(x):
            uphill = -np.sign(self.drift(np.array([x]))[0])
            ends = 1e-6 * uphill, 20 * uphill
            return brentq(lambda p: self.hamiltonian(np.array([x]), np.array([p])), *ends)

        nodes, weights = np.polynomial.legendre.leggauss(16)
        half = (end - start) / 2
        return half * weights @ [momentum(start + half * (1 + node)) for node in nodes]

    def segment_actions(self, nodes):
        """The most that p·step gets on H ≤ 0, with H's derivatives by complex and finite steps."""
        middle, step = (nodes[..., 1:, :] + nodes[..., :-1, :]) / 2, np.diff(nodes, axis=-2)
        p, unit = np.zeros_like(step), np.eye(self.axes)
        nudges = 1e-20j * unit + 1e-6 * np.r_[0 * unit[:1], unit][:, None]
        for _ in range(200):
            values = self.hamiltonian(middle[..., None, None, :], p[..., None, None, :] + nudges)
            energy, slopes = values[..., 0, 0].real, values.imag / 1e-20
            both = np.stack([step, slopes[..., 0, :]], axis=-1)
            solved = np.linalg.solve((slopes[..., 1:, :] - slopes[..., :1, :]) / 1e-6, both)
            length, speed = np.moveaxis((both * solved).sum(axis=-2), -1, 0)
            rate = np.sqrt((speed - 2 * energy).clip(0) / length)
            move = rate[..., None] * solved[..., 0] - solved[..., 1]
            p += move / np.abs(move).max(axis=-1, keepdims=True).clip(1)
            if np.abs(move).max() < 1e-6:
                return (p * step).sum(axis=-1)
        raise RuntimeError("no momentum was found")

    def fast_choices(self):
        """The stationary choices of a trader with r = 1."""
        markets = np.eye(self.axes + 1)
        chain = [
            [
                self.expected(lambda s, at=at, to=to: literal.softmax(self.beta * s * at) @ to, m)
                for to in markets
            ]
            for m, at in enumerate(markets)
        ]
        values, vectors = np.linalg.eig(np.transpose(chain))
        steady = vectors[:, np.abs(values - 1).argmin()].real
        return steady / steady.sum()

    def play(self, attractions, r, random):
        """One round for each row of `attractions`."""
        rows = np.arange(len(attractions))
        shares = literal.softmax(self.beta * attractions).cumsum(axis=1)[:, :-1]
        market = (random.random((len(rows), 1)) > shares).sum(axis=1)
        luck = random.random(len(rows))
        side = (luck > self.w[0, market]).astype(int)
        surplus = self.z[side, market] + random.standard_normal(len(rows))
        trades = (luck < self.w.sum(axis=0)[market]) & (surplus > 0)
        attractions *= 1 - r
        attractions[rows, market] += (
            r * trades * (self.spread[side, market] * surplus - self.fee[market])
        )


def plain_stays(trader, exits, r, count):
    """The lengths in t of so many whole stays, side by side."""
    random, attractions = np.random.default_rng(0), np.tile(exits.start, (count, 1))
    stays, rounds = [], 0
    while len(attractions):
        trader.play(attractions, r, random)
        rounds, gone = rounds + 1, ((attractions - exits.start) @ exits.lines.T).max(axis=1) >= 1
        stays += [rounds * r] * int(gone.sum())
        attractions = attractions[~gone]
    return np.array(stays)
