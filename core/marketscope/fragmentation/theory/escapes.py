"""How deep each peak is, from the actions of the escapes between them."""

import math
from typing import NamedTuple

import numpy as np

from marketscope.arrays import Array, Floats
from marketscope.fragmentation.model import FAST, ModelArrays
from marketscope.fragmentation.theory.basins import join_peaks
from marketscope.fragmentation.theory.fast import rewards_at
from marketscope.fragmentation.theory.fixed_points import find_fixed_points
from marketscope.fragmentation.theory.minimiser import least_action
from marketscope.fragmentation.theory.trader import Trader, logit, make_trader
from marketscope.jit import kernel

_EQUAL_DEPTH = 1e-7  # relative to the largest action


class PeakArrays(NamedTuple):
    """The stable fixed points of one trader."""

    attractions: Floats  # (peaks, markets)
    probabilities: Floats  # (peaks, markets)
    depths: Floats  # (peaks,)
    large: Array  # (peaks,), depth 0
    slopes: Floats  # (peaks, 2, markets), of the depths, in the fills of bids and asks
    converged: bool


@kernel
def tree_rule(costs: Floats) -> Floats:
    """W_i − min W, where W_i is the least total cost of a spanning tree directed to peak i.

    `costs[i, j, 0]` is the action from i to j, inf for no way; further entries on the last axis are
    derivatives, which are carried along. `costs` is overwritten. exp(−W/r) is the stationary law of
    a chain with rates exp(−cost/r), so this is the state reduction of Grassmann, Taksar and Heyman
    (1985) with min for + and + for ×.
    """
    count, _, terms = costs.shape
    for last in range(count - 1, 0, -1):
        easiest = 0
        for j in range(last):
            if costs[last, j, 0] < costs[last, easiest, 0]:
                easiest = j
        for i in range(last):
            for term in range(terms):
                costs[i, last, term] -= costs[last, easiest, term]
            for j in range(last):
                if costs[i, last, 0] + costs[last, j, 0] < costs[i, j, 0]:
                    for term in range(terms):
                        costs[i, j, term] = costs[i, last, term] + costs[last, j, term]
    totals, deepest = np.zeros((count, terms)), 0
    for peak in range(1, count):
        for i in range(peak):
            if i == 0 or totals[i, 0] + costs[i, peak, 0] < totals[peak, 0]:
                for term in range(terms):
                    totals[peak, term] = totals[i, term] + costs[i, peak, term]
        if totals[peak, 0] < totals[deepest, 0]:
            deepest = peak
    for term in range(terms):
        least = totals[deepest, term]
        for peak in range(count):
            totals[peak, term] -= least
    return totals


@kernel
def find_peaks(trader: Trader, segments: int) -> PeakArrays:
    """A trader's peaks with their depths, from paths of at least `segments` segments."""
    mean_scores, beta = trader.mean_scores, trader.beta
    markets, count = len(mean_scores), 0
    # Peaks and saddles. A literal 1 would have numba compile the search a second time.
    points, choices, unstable = find_fixed_points(mean_scores, beta, min(1, markets))
    peaks = np.empty(len(points), np.int64)
    for point in range(len(points)):
        if unstable[point] == 0:
            peaks[count], count = point, count + 1

    costs, highest, converged = np.zeros((count, count, 1 + 2 * markets)), 0.0, count > 0
    for i in range(count):
        for j in range(count):
            costs[i, j, 0] = math.inf
    if count > 1:
        joins, converged = join_peaks(mean_scores, beta, points, choices, unstable)
        for saddle in range(len(points)):
            for i in range(count):
                if not joins[saddle, peaks[i]]:
                    continue
                _, action, rates, resolved = least_action(
                    trader, points[peaks[i]], points[saddle], segments
                )
                highest, converged = max(highest, action), converged and resolved
                for j in range(count):
                    if joins[saddle, peaks[j]] and action < costs[i, j, 0]:
                        costs[i, j, 0] = action
                        for m in range(markets):
                            costs[i, j, 1 + m] = rates[0, m]
                            costs[i, j, 1 + markets + m] = rates[1, m]

    totals = tree_rule(costs)
    attractions, probabilities = np.empty((count, markets)), np.empty((count, markets))
    depths, large = np.empty(count), np.empty(count, np.bool_)
    slopes = np.empty((count, 2, markets))
    for i in range(count):
        large[i] = totals[i, 0] <= _EQUAL_DEPTH * highest
        depths[i] = 0.0 if large[i] else totals[i, 0]
        if not math.isfinite(totals[i, 0]):  # no escape was traced to or from this peak
            depths[i], converged = math.inf, False
        for m in range(markets):
            attractions[i, m], probabilities[i, m] = points[peaks[i], m], choices[peaks[i], m]
            slopes[i, 0, m], slopes[i, 1, m] = totals[i, 1 + m], totals[i, 1 + markets + m]
    return PeakArrays(attractions, probabilities, depths, large, slopes, converged)


@kernel
def class_peaks(
    model: ModelArrays, trader_class: int, ratios: Floats, segments: int, exact: bool
) -> PeakArrays:
    """Those of a slow class's trader, or the one point that stands for a fast class."""
    if model.r[trader_class] != FAST:
        return find_peaks(make_trader(model, trader_class, ratios, exact), segments)
    attractions = rewards_at(model, ratios)[0][trader_class : trader_class + 1]
    choices, slopes = attractions.copy(), np.zeros((1, 2, len(ratios)))
    logit(model.beta[trader_class], choices[0])
    return PeakArrays(attractions, choices, np.zeros(1), np.ones(1, np.bool_), slopes, True)
