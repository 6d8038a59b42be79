"""Eq. 4 for three markets in plain SciPy: central differences, sparse LU and a root-finder."""

import numpy as np
from scipy import optimize, sparse
from scipy.sparse.linalg import splu

from marketscope.fragmentation.payoffs import class_moments


class PlainSolver:
    """On a square grid from −limit to limit, with the mixed derivative along the diagonal."""

    def __init__(self, model, points, limit):
        self.model = model.arrays()
        axis, self.h = np.linspace(-limit, limit, points, retstep=True)
        self.axis = axis
        self.x = np.stack(np.meshgrid(axis, axis, indexing="ij")).reshape(2, -1)
        self.attractions = np.vstack([np.zeros(points**2), -self.x])
        numbers = np.arange(points**2).reshape(points, points)
        self.edges = [
            (numbers[:-1].ravel(), numbers[1:].ravel()),
            (numbers[:, :-1].ravel(), numbers[:, 1:].ravel()),
            (numbers[:-1, :-1].ravel(), numbers[1:, 1:].ravel()),
        ]
        self.choices = [np.exp(beta * self.attractions) for beta in self.model.beta]
        self.choices = [p / p.sum(axis=0) for p in self.choices]
        self.pinned = [points**2 // 2] * len(self.choices)

    def masses(self, trader_class, ratios):
        mean, square = class_moments(self.model, trader_class, ratios)
        p, x, h, r = self.choices[trader_class], self.x, self.h, self.model.r[trader_class]
        gain = p[0] * mean[0] - p[1:] * mean[1:, None]
        mixed = p[0] * square[0] - x[0] * gain[1] - x[1] * gain[0] + x[0] * x[1]
        own = p[0] * square[0] + p[1:] * square[1:, None] - 2 * x * gain + x**2
        spreads, drifts = [*(own - mixed), mixed], [*(gain - x), 0 * mixed]
        sources, targets, rates = [], [], []
        for (low, high), spread, drift in zip(self.edges, spreads, drifts, strict=True):
            sources += [low, high]
            targets += [high, low]
            rates += [r * spread[low] + h * drift[low], r * spread[high] - h * drift[high]]
        sources, targets, rates = map(np.concatenate, (sources, targets, rates))
        size, pinned = x.shape[1], self.pinned[trader_class]
        outflow = np.bincount(sources, rates, size)
        outflow[pinned] += 1.0  # with the source below, this fixes the scale
        matrix = sparse.diags_array(outflow) - sparse.csc_array((rates, (targets, sources)))
        # This ordering, without pivoting, is about twice as fast as SuperLU's default here.
        factors = splu(matrix.tocsc(), permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0.0)
        masses = factors.solve(np.eye(1, size, pinned)[0])
        self.pinned[trader_class] = np.abs(masses).argmax()
        return masses / masses.sum()

    def solve(self, start):
        """The ratios, loyalties (classes, markets) and density (classes, points, points)."""
        model, found = self.model, {}

        def residual(ratios):
            found["masses"] = [self.masses(c, ratios) for c in range(len(model.p_buy))]
            visits = np.array([p @ m for p, m in zip(self.choices, found["masses"], strict=True)])
            buyers = model.shares * model.p_buy @ visits
            return buyers / (model.shares @ visits - buyers) - ratios

        ratios = optimize.root(residual, start, options={"xtol": 1e-4}).x
        best = self.attractions > self.attractions.max(axis=0) - 1e-9
        masses = np.array(found["masses"])
        density = masses.reshape(-1, len(self.axis), len(self.axis)) / self.h**2
        return ratios, masses @ (best / best.sum(axis=0)).T, density
