"""How deep each peak is, from the actions of the escapes between them."""

import math
from typing import NamedTuple

import numpy as np

from marketscope.arrays import Array, Floats, Ints
from marketscope.fragmentation.loans import borrow
from marketscope.fragmentation.model import FAST, ModelArrays
from marketscope.fragmentation.theory.basins import join_peaks
from marketscope.fragmentation.theory.fast import rewards_at
from marketscope.fragmentation.theory.fixed_points import (
    MAX_ROOTS,
    FixedPointArrays,
    find_fixed_points,
)
from marketscope.fragmentation.theory.minimiser import FIRST_SEGMENTS, SEGMENTS, least_action
from marketscope.fragmentation.theory.trader import Trader, at_beta, logit, make_trader
from marketscope.jit import inline, kernel

_EQUAL_DEPTH = 1e-7  # relative to the largest action
_CLEAR_DEPTH = 0.2  # likewise; several times what unrefined paths can be off by

EVERY_CLASS, NO_CLASS = -1, 0


class PeakArrays(NamedTuple):
    """The stable fixed points of several traders, one trader after another."""

    owners: Ints  # (peaks,), the number of each one's trader
    attractions: Floats  # (peaks, markets)
    probabilities: Floats  # (peaks, markets)
    depths: Floats  # (peaks,), 0 for a large one
    slopes: Floats  # (peaks, 2, markets), of the depths, in the fills of bids and asks
    converged: Array  # (traders,)


class Escapes(NamedTuple):
    """How escapes are worked out."""

    exact: bool = False
    # A bit for each class. Without it, a clearly deepest peak leaves the others' depths rough.
    all_depths: int = EVERY_CLASS
    segments: int = SEGMENTS


def peaks_at(model: ModelArrays, ratios: Floats, escapes: Escapes) -> PeakArrays:
    """Those of each class."""
    return find_peaks(model, model.beta[None], ratios[None], escapes)


@kernel
def tree_rule(costs: Floats) -> Floats:
    """W_i − min W, where W_i is the least total cost of a spanning tree directed to peak i.

    `costs[i, j, 0]` is the action from i to j, inf for no way; further entries on the last axis are
    derivatives, which are carried along. `costs` is overwritten. exp(−W/r) is the stationary law of
    a chain with rates exp(−cost/r), so this is the state reduction of Grassmann, Taksar and Heyman
    (1985, Oper. Res. 33, 1107) with min for + and + for ×.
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


@inline
def _depths(
    trader: Trader, points: Floats, joins: Array, peaks: Ints, segments: int
) -> tuple[Floats, float, bool]:
    """`tree_rule` with the slopes, the largest action, and whether every path was resolved."""
    count, markets = len(peaks), points.shape[1]
    costs, highest, converged = np.zeros((count, count, 1 + 2 * markets)), 0.0, True
    for i in range(count):
        for j in range(count):
            costs[i, j, 0] = math.inf
    for saddle in range(len(joins)):
        for i in range(count):
            if not joins[saddle, peaks[i]]:
                continue
            path = least_action(trader, points[peaks[i]], points[saddle], segments)
            highest, converged = max(highest, path.action), converged and path.converged
            for j in range(count):
                if joins[saddle, peaks[j]] and path.action < costs[i, j, 0]:
                    costs[i, j, 0] = path.action
                    for m in range(markets):
                        costs[i, j, 1 + m] = path.slopes[0, m]
                        costs[i, j, 1 + markets + m] = path.slopes[1, m]
    return tree_rule(costs), highest, converged


@kernel
def find_peaks(model: ModelArrays, betas: Floats, ratios: Floats, escapes: Escapes) -> PeakArrays:
    """The peaks of each class at each row of `betas` (n, classes) and `ratios` (n, markets).

    Trader k × classes + c is class c at row k. A fast class has one point that stands for it.
    """
    classes, markets = betas.shape[1], ratios.shape[1]
    room, found = betas.size * MAX_ROOTS * (markets + 1), 0
    owners, depths, slopes = np.empty(room, np.int64), np.empty(room), np.empty((room, 2, markets))
    attractions, probabilities = np.empty((room, markets)), np.empty((room, markets))
    converged = np.empty(betas.size, np.bool_)
    for owner in range(betas.size):
        row, c = divmod(owner, classes)
        here = at_beta(borrow(model), borrow(betas)[row])
        trader = make_trader(here, c, ratios[row], escapes.exact)
        points, choices, unstable = _fixed_points(here, c, ratios[row], trader)
        peaks, count = np.empty(len(points), np.int64), 0
        for point in range(len(points)):
            if unstable[point] == 0:
                peaks[count], count = point, count + 1
        joins, traced = np.zeros((0, 0), np.bool_), count > 0
        if count > 1:
            joins, traced = join_peaks(trader.mean_scores, trader.beta, points, choices, unstable)
        segments = escapes.segments if escapes.all_depths >> c & 1 else FIRST_SEGMENTS
        while True:
            totals, highest, resolved = _depths(trader, points, joins, peaks[:count], segments)
            near = 0
            for i in range(count):
                near += not totals[i, 0] > _CLEAR_DEPTH * highest
            if segments == escapes.segments or (resolved and near <= 1):
                break
            segments = escapes.segments
        converged[owner] = traced and resolved
        for i in range(count):
            owners[found], depths[found] = owner, totals[i, 0]
            if totals[i, 0] <= _EQUAL_DEPTH * highest:
                depths[found] = 0.0
            if not math.isfinite(totals[i, 0]):  # no escape was traced to or from this peak
                depths[found], converged[owner] = math.inf, False
            for m in range(markets):
                attractions[found, m] = points[peaks[i], m]
                probabilities[found, m] = choices[peaks[i], m]
                slopes[found, 0, m] = totals[i, 1 + m]
                slopes[found, 1, m] = totals[i, 1 + markets + m]
            found += 1
    kept = slice(found)
    return PeakArrays(
        owners[kept], attractions[kept], probabilities[kept], depths[kept], slopes[kept], converged
    )


@inline
def _fixed_points(model: ModelArrays, c: int, ratios: Floats, trader: Trader) -> FixedPointArrays:
    """Peaks and saddles."""
    if model.r[c] != FAST:
        # A literal 1 would have numba compile the search a second time.
        return find_fixed_points(trader.mean_scores, trader.beta, min(1, len(ratios)))
    attractions, choices = rewards_at(model, ratios)[0][c : c + 1], np.empty((1, len(ratios)))
    for m in range(len(ratios)):
        choices[0, m] = attractions[0, m]
    logit(trader.beta, choices[0])
    return FixedPointArrays(attractions, choices, np.zeros(1, np.int64))
