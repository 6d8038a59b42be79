"""Whether an r → 0 state outlasts a small disturbance.

Time scales part in this limit. With the weights frozen, the ratios must relax back. Then, with the
ratios keeping up, traders must cross between large peaks so as to undo a change of the weights;
of two such crossings, the one over the lower barrier is infinitely faster.
"""

import math
from functools import lru_cache

import numpy as np

from marketscope.arrays import Floats
from marketscope.fragmentation.model import ModelArrays
from marketscope.fragmentation.population.balance import Balance, jacobian_at
from marketscope.fragmentation.population.continuation import Point
from marketscope.fragmentation.population.groups import Groups, choice_slopes
from marketscope.fragmentation.theory.basins import join_peaks
from marketscope.fragmentation.theory.fast import reward_table
from marketscope.fragmentation.theory.fixed_points import find_fixed_points
from marketscope.fragmentation.theory.minimiser import SEGMENTS, least_action
from marketscope.fragmentation.theory.trader import make_trader
from marketscope.jit import kernel

_ON_KINK = 1e-7  # in log f
_SLOWER = 0.03  # stands for the ratio of the rates of two crossings
_NEUTRAL = 1e-5  # a change of weights that moves no ratio is undone by the crossings alone


@kernel
def _linearised(model: ModelArrays, groups: Groups, logs: Floats, weights: Floats) -> Floats:
    """The Jacobian of `balance` on each side of the kinks of the payoffs that the state lies on."""
    markets, size = len(logs), len(logs) + len(weights)
    table, slopes = reward_table(model), choice_slopes(model, groups)
    z, identity, kinks = np.empty(size), np.zeros((size, size)), 0
    for row in range(size):
        identity[row, row], z[row] = 1.0, logs[row] if row < markets else weights[row - markets]
    for m in range(markets):
        kinks += abs(logs[m] + math.log(table[0, m, 0])) < _ON_KINK
    jacobians = np.empty((1 << kinks, size, size))
    for side in range(len(jacobians)):
        bits = side
        for m in range(markets):
            if abs(logs[m] + math.log(table[0, m, 0])) < _ON_KINK:
                z[m], bits = logs[m] + (2 if bits & 1 else -2) * _ON_KINK, bits >> 1
        jacobian = jacobian_at(Balance(model, groups, identity, logs, 0.0), table, slopes, z)
        for row in range(size):
            for column in range(size):
                jacobians[side, row, column] = jacobian[row, column]
    return jacobians


def is_stable(model: ModelArrays, point: Point) -> bool:
    """A state on a kink of the payoffs counts as stable if it is so on each side."""
    markets = len(model.theta)
    large = markets + (point.weights > 0).nonzero()[0]
    crossing = _crossing_rates(model, point) if len(large) > len(model.r) else None
    for jacobian in _linearised(model, point.groups, point.logs, point.weights):
        fast = jacobian[:markets, :markets]
        if np.linalg.eigvals(fast).real.max() >= 0:
            return False
        if crossing:
            exchange, slowest = crossing
            deepening = jacobian[large, :markets] @ np.linalg.solve(
                fast, -jacobian[:markets, large]
            )
            if np.linalg.eigvals(exchange @ deepening).real.max() > _NEUTRAL * slowest:
                return False
    return True


def _crossing_rates(model: ModelArrays, point: Point) -> tuple[Floats, float]:
    """How the large groups' weights change as they deepen, and the slowest rate in that."""
    large = point.weights > 0
    classes = point.groups.classes[large].tolist()
    ranks = [0] * len(classes)
    if len(classes) > len(model.r) + 1:  # a single crossing has no other to be faster than
        barriers = np.concatenate([_barriers(model, point, c) for c in range(len(model.r))])
        lower = barriers[:, None] > barriers * (1 + 1e-3)
        ranks = np.unique(lower.sum(axis=1), return_inverse=True)[1].tolist()
    return _exchange((*classes,), (*ranks,))


@lru_cache(256)
def _exchange(classes: tuple[int, ...], ranks: tuple[int, ...]) -> tuple[Floats, float]:
    rates = _SLOWER ** np.array(ranks)
    together = np.equal.outer(classes, classes) * rates
    exchange = np.diag(rates) - rates[:, None] * together / together.sum(axis=1, keepdims=True)
    return exchange, float(rates.min())


def _barriers(model: ModelArrays, point: Point, trader_class: int) -> Floats:
    """From each large peak of a class, the height of the lowest pass to another."""
    members = point.groups.classes == trader_class
    depths, large = point.groups.depths[members], point.weights[members] > 0
    if large.sum() == 1:
        return np.array([np.inf])
    trader = make_trader(model, trader_class, point.groups.ratios, point.exact)
    points = find_fixed_points(trader.mean_scores, trader.beta, 1)
    peaks = np.flatnonzero(points.unstable_directions == 0)
    joins = join_peaks(trader.mean_scores, trader.beta, *points)[0][:, peaks]
    passes = np.full((len(peaks), len(peaks)), np.inf)
    for saddle, peak in np.argwhere(joins):
        start, end = points.attractions[[peaks[peak], saddle]]
        path = least_action(trader, start, end, SEGMENTS)
        passes[peak, joins[saddle]] = passes[peak, joins[saddle]].clip(
            max=depths[peak] + path.action
        )
    for via in range(len(peaks)):
        passes = np.minimum(passes, np.maximum(passes[:, via, None], passes[via]))
    np.fill_diagonal(passes, np.inf)
    return passes[large][:, large].min(axis=1)
