"""The theory in plain NumPy and SciPy, straight from the equations. It shares no code with ours."""

from itertools import combinations, product

import numpy as np
from scipy.integrate import solve_ivp
from scipy.linalg import null_space
from scipy.optimize import minimize, root
from scipy.special import ndtr


def softmax(values):
    weights = np.exp(values - values.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def payoffs(model):
    """A function from the ratios to P and Q, each (classes, markets)."""
    theta, p_buy = np.array(model.theta), np.array(model.p_buy)[:, None]
    sigma = np.array([[model.sigma_bid], [model.sigma_ask]])
    z = np.array([1 - theta, theta]) * model.delta / sigma
    valid, density = ndtr(z), np.exp(-z * z / 2) / np.sqrt(2 * np.pi)
    first, second = sigma * (z * valid + density), sigma**2 * ((1 + z * z) * valid + z * density)
    k, c = 1 - np.array(model.profit_fee), np.array(model.trade_fee)
    first, second = k * first - c * valid, k * k * second - 2 * k * c * first + c * c * valid

    def at(ratios):
        excess = ratios * valid[0] / valid[1]
        buys, sells = p_buy * np.minimum(1, 1 / excess), (1 - p_buy) * np.minimum(1, excess)
        return buys * first[0] + sells * first[1], buys * second[0] + sells * second[1]

    return at


def homogeneous(model, rounds=None, tolerance=1e-8):
    """Attractions (times, classes, markets) and ratios (times, markets); by default, at rest."""
    shape, moments = (model.classes, model.markets), payoffs(model)
    beta, r, sizes = (np.full(shape[0], each) for each in (model.beta, model.r, model.sizes))
    buyers, sellers = sizes * model.p_buy, sizes * (1 - np.array(model.p_buy))

    def choices(attractions):
        p = softmax(beta[:, None] * attractions)
        return p, (buyers @ p) / (sellers @ p)

    def velocity(_, flat):
        p, ratios = choices(flat.reshape(shape))
        return (r[:, None] * (moments(ratios)[0] * p - flat.reshape(shape))).ravel()

    rounds = [2000 / r.min()] if rounds is None else rounds
    options = {"t_eval": rounds, "rtol": tolerance, "atol": tolerance / 100}
    run = solve_ivp(velocity, (0, rounds[-1]), np.zeros(shape).ravel(), "LSODA", **options)
    attractions = run.y.T.reshape(-1, *shape)
    return attractions, choices(attractions)[1]


class Trader:
    def __init__(self, mean, square, beta):
        self.mean, self.square, self.beta = mean, square, beta
        self.axes = len(mean) - 1

    def choices(self, x):
        return softmax(-self.beta * np.concatenate([0 * x[..., :1], x], axis=-1))

    def drift(self, x):
        gains = self.choices(x) * self.mean
        return gains[..., :1] - gains[..., 1:] - x

    def diffusion(self, x):
        noise, g = self.choices(x) * self.square, self.drift(x) + x
        own = noise[..., :1, None] + noise[..., 1:, None] * np.eye(self.axes)
        across, down = (..., None, slice(None)), (..., None)
        return own - x[down] * g[across] - g[down] * x[across] + x[down] * x[across]

    def jacobian(self, x):
        steps = 1e-6 * np.eye(self.axes)
        return (self.drift(x + steps) - self.drift(x - steps)).T / 2e-6

    def fixed_points(self, levels=(0, 1)):
        """Pairs of position and unstable directions, from starts that mix the markets."""
        weights = np.array(list(product(levels, repeat=self.axes + 1))[1:], dtype=float)
        mixes = weights / weights.sum(axis=1, keepdims=True) * self.mean
        starts = mixes[:, :1] - mixes[:, 1:]
        points = []
        for start in [*starts, *(0.3 * starts)]:
            found = root(self.drift, start)
            if np.abs(found.fun).max() < 1e-8 and all(
                np.abs(found.x - x).max() > 1e-5 for x in points
            ):
                points.append(found.x)
        return [(x, int((np.linalg.eigvals(self.jacobian(x)).real > 0).sum())) for x in points]

    def ends(self, saddle, peaks):
        """The peaks that the drift leads to from both sides of a saddle."""
        values, vectors = np.linalg.eig(self.jacobian(saddle))
        push = 1e-3 * vectors[:, values.real.argmax()].real
        starts = np.array([saddle + push, saddle - push])

        def velocity(_, flat):
            return self.drift(flat.reshape(2, -1)).ravel()

        last = solve_ivp(velocity, (0, 1000), starts.ravel(), "LSODA", rtol=1e-4).y[:, -1]
        return {int(np.abs(peaks - end).sum(axis=1).argmin()) for end in last.reshape(2, -1)}

    def segment_actions(self, nodes):
        middle, step = (nodes[..., 1:, :] + nodes[..., :-1, :]) / 2, np.diff(nodes, axis=-2)
        both = np.stack([step, self.drift(middle)], axis=-1)
        inner = both.swapaxes(-1, -2) @ np.linalg.solve(self.diffusion(middle), both)
        return np.sqrt(inner[..., 0, 0] * inner[..., 1, 1]) - inner[..., 0, 1]

    def action(self, peak, saddle, segments=32):
        """The least geometric action over polylines whose nodes move across the chord."""
        across, offsets = null_space((saddle - peak)[None]).T, np.zeros((2, self.axes - 1))
        along = np.array([0.0, 1.0])
        # A node touches two segments, so one batch with every other node moved gives the gradient.
        for count in [8 << k for k in range((segments // 8).bit_length())]:
            finer = (1 - np.cos(np.linspace(0, np.pi, count + 1))) / 2
            start = np.array([np.interp(finer, along, each) for each in offsets.T]).T
            along, chord = finer, peak + finer[:, None] * (saddle - peak)
            if self.axes == 1:
                least = self.segment_actions(chord).sum()
                continue
            parity = np.arange(count + 1) % 2
            nudges = 1e-8 * (parity == [[0], [1]])[:, None, :, None] * across[:, None]
            nudges = np.concatenate([0 * nudges[0, :1], *nudges])

            def value(inner, chord=chord, nudges=nudges, parity=parity, count=count):
                nodes = chord.copy()
                nodes[1:-1] += inner.reshape(count - 1, -1) @ across
                parts = self.segment_actions(nodes + nudges)
                change = (parts[1:] - parts[0]).reshape(2, -1, count) / 1e-8
                slopes = change[..., 1:] + change[..., :-1]
                return parts[0].sum(), slopes[parity[1:-1], :, np.arange(count - 1)].ravel()

            options = {"ftol": 3e-7 * (32 / segments) ** 3, "maxcor": 30}
            best = minimize(
                value, start[1:-1].ravel(), jac=True, method="L-BFGS-B", options=options
            )
            least, offsets = best.fun, np.pad(best.x.reshape(count - 1, -1), ((1, 1), (0, 0)))
        return least

    def peaks(self, segments=32):
        """Positions and depths."""
        points = self.fixed_points()
        peaks = np.array([x for x, unstable in points if not unstable])
        costs = np.full((len(peaks), len(peaks)), np.inf)
        for saddle in (x for x, unstable in points if unstable == 1):
            for i, j in combinations(self.ends(saddle, peaks), 2):
                for a, b in ((i, j), (j, i)):
                    costs[a, b] = min(costs[a, b], self.action(peaks[a], saddle, segments))
        totals = tree_totals(costs)
        return peaks, totals - totals.min() if np.isfinite(totals).any() else totals


def tree_totals(costs):
    """W for each peak, by trying every tree."""
    count = len(costs)
    totals = np.full(count, np.inf)
    for parents in product(range(count), repeat=count):
        ends = list(range(count))
        for _ in range(count):
            ends = [parents[each] for each in ends]
        if len(set(ends)) == 1:
            total = sum(costs[i, j] for i, j in enumerate(parents) if i != j)
            totals[ends[0]] = min(totals[ends[0]], total)
    return totals


def classify(model, segments=32):
    """The ratios, and each class's peaks and depths."""
    ratios = homogeneous(model, tolerance=1e-5)[1][-1]
    beta = np.full(model.classes, model.beta)
    traders = map(Trader, *payoffs(model)(ratios), beta)
    return ratios, [trader.peaks(segments) for trader in traders]
