"""Which peaks a saddle joins: those that the drift leads to from either side of it."""

import math

import numpy as np

from marketscope.arrays import Array, Floats, Ints
from marketscope.fragmentation.loans import borrow
from marketscope.fragmentation.theory.polyline import distance
from marketscope.fragmentation.theory.trader import logit
from marketscope.jit import kernel

_MAX_STEPS = 3000
_TIE = 1e-12


@kernel
def _unstable_direction(beta: float, attractions: Floats, p: Floats) -> Floats:
    """The unit eigenvector v_m ∝ a_m / (a_m − ν) of the largest eigenvalue ν − 1, with a = βA.

    ν solves Σ p_m / (a_m − ν) = 0 between the two largest a.
    """
    a, best, second = np.empty(len(p)), 0, 0.0
    for market in range(len(p)):
        a[market] = beta * attractions[market]
        if a[market] > a[best]:
            best = market
    for market in range(len(p)):
        if market != best:
            second = max(second, a[market])
    a[best] = max(a[best], second * (1 + 1e-7))  # a tie would leave no room for ν
    low, high = second, a[best]
    for _ in range(24):
        nu, total = 0.5 * (low + high), 0.0
        for market in range(len(p)):
            total += p[market] / (a[market] - nu)
        low, high = (low, nu) if total > 0 else (nu, high)
    size = 0.0
    for market in range(len(p)):
        a[market] /= a[market] - nu
        size += a[market] ** 2
    for market in range(len(p)):
        a[market] /= math.sqrt(size)
    return a


@kernel
def _implicit_step(
    scores: Floats, beta: float, point: Floats, p: Floats, duration: float, step: Floats
) -> float:
    """Fill in an implicit Euler step and return its length; inf if it outruns an instability.

    The Jacobian is diag(a − 1) − a pᵀ with a = βPp, so the formula of Sherman and Morrison
    (1950, Ann. Math. Stat. 21, 124) solves it.
    """
    pushed, coupling, negative = 0.0, 1.0, 0
    for m in range(len(p)):
        pivot = 1 / duration + 1 - beta * scores[m] * p[m]
        pushed += p[m] * (scores[m] * p[m] - point[m]) / pivot
        coupling += p[m] * beta * scores[m] * p[m] / pivot
        negative += pivot < 0
    length = 0.0
    for m in range(len(p)):
        a = beta * scores[m] * p[m]
        step[m] = (scores[m] * p[m] - point[m] - a * pushed / coupling) / (1 / duration + 1 - a)
        length += step[m] ** 2
    return math.sqrt(length) if negative == (coupling < 0) else math.inf


@kernel
def descend(
    scores: Floats, beta: float, point: Floats, attractions: Floats, reach: Floats, favoured: int
) -> int:
    """Follow the drift from `point` until it is within `reach` of a fixed point; −1 if never.

    Each step covers a small part of the way to the nearest fixed point, however slow the drift.
    The market `favoured`, unless that is −1, wins ties.
    """
    p, step, duration = np.empty(len(point)), np.empty(len(point)), 0.1
    for _ in range(_MAX_STEPS):
        nearest = math.inf
        for target in range(len(reach)):
            gap = 0.0
            for market in range(len(p)):
                gap += (point[market] - attractions[target, market]) ** 2
            if gap < reach[target] ** 2:
                return target
            nearest = min(nearest, gap)
        for market in range(len(p)):
            p[market] = point[market]
        if favoured >= 0:
            p[favoured] *= 1 + _TIE
        logit(beta, p)
        if _implicit_step(scores, beta, point, p, duration, step) <= 0.1 * math.sqrt(nearest):
            for market in range(len(p)):
                point[market] += step[market]
            duration = min(1.2 * duration, 1e12)
        else:
            duration *= 0.5
    return -1


@kernel
def join_peaks(
    scores: Floats, beta: float, attractions: Floats, probabilities: Floats, unstable: Ints
) -> tuple[Array, bool]:
    """Whether fixed point i is a saddle that leads to peak j, (n, n), and whether all were traced.

    Between identical markets a saddle can lead straight to another one, and from there to several
    peaks. So each such market in turn is given the slightest favour.
    """
    scores, attractions, probabilities = borrow((scores, attractions, probabilities))
    count, markets = attractions.shape
    room, reach = np.empty(count), np.zeros(count)
    for point in range(count):
        room[point] = 1 / beta
        for other in range(count):
            if other != point:
                room[point] = min(room[point], distance(attractions, point, other))
        if unstable[point] == 0:
            reach[point] = 0.25 * room[point]

    favourites, tied = np.empty(markets, np.int64), 0
    favourites[0] = -1
    for market in range(markets):
        equals = 0
        for other in range(markets):
            equals += abs(scores[other] - scores[market]) <= _TIE * scores[market]
        if equals > 1:
            favourites[tied], tied = market, tied + 1

    joins, traced, start = np.zeros((count, count), np.bool_), True, np.empty(markets)
    for saddle in range(count):
        if unstable[saddle] != 1:
            continue
        direction = _unstable_direction(beta, attractions[saddle], probabilities[saddle])
        for side in range(2):
            push, arrived = (0.1 - 0.2 * side) * room[saddle], False
            for run in range(max(tied, 1)):
                for market in range(markets):
                    start[market] = attractions[saddle, market] + push * direction[market]
                peak = descend(scores, beta, start, attractions, reach, favourites[run])
                if peak >= 0:
                    joins[saddle, peak] = arrived = True
            traced = traced and arrived
    return joins, traced
