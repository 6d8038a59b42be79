"""Which peaks a saddle joins: those that the drift leads to from either side of it."""

import math

import numpy as np

from marketscope.arrays import Array, Floats, Ints
from marketscope.fragmentation.theory.polyline import distance
from marketscope.fragmentation.theory.trader import logit
from marketscope.jit import kernel

_MAX_STEPS = 400_000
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
def descend(
    scores: Floats, beta: float, point: Floats, attractions: Floats, reach: Floats, favoured: int
) -> int:
    """Follow the drift from `point` until it is within `reach` of a fixed point; −1 if never."""
    p = np.empty(len(point))
    for _ in range(_MAX_STEPS):
        for market in range(len(p)):
            p[market] = point[market]
        p[favoured] *= 1 + _TIE
        logit(beta, p)
        for market in range(len(p)):
            point[market] += 0.5 * (scores[market] * p[market] - point[market])
        for target in range(len(reach)):
            gap = 0.0
            for market in range(len(p)):
                gap += (point[market] - attractions[target, market]) ** 2
            if gap < reach[target] ** 2:
                return target
    return -1


@kernel
def join_peaks(
    scores: Floats, beta: float, attractions: Floats, probabilities: Floats, unstable: Ints
) -> tuple[Array, bool]:
    """Whether fixed point i is a saddle that leads to peak j, (n, n), and whether all were traced.

    Between identical markets a saddle can lead straight to another one, and from there to several
    peaks. So each such market in turn is given the slightest favour.
    """
    count, markets = attractions.shape
    room, reach = np.empty(count), np.zeros(count)
    for point in range(count):
        room[point] = 1 / beta
        for other in range(count):
            if other != point:
                room[point] = min(room[point], distance(attractions, point, other))
        if unstable[point] == 0:
            reach[point] = 0.25 * room[point]

    joins, traced, start = np.zeros((count, count), np.bool_), True, np.empty(markets)
    for saddle in range(count):
        if unstable[saddle] != 1:
            continue
        direction = _unstable_direction(beta, attractions[saddle], probabilities[saddle])
        for favoured in range(markets):
            equals = 0
            for market in range(markets):
                equals += abs(scores[market] - scores[favoured]) <= _TIE * scores[favoured]
            if favoured > 0 and equals == 1:
                continue
            for side in range(2):
                push = (0.1 - 0.2 * side) * room[saddle]
                for market in range(markets):
                    start[market] = attractions[saddle, market] + push * direction[market]
                peak = descend(scores, beta, start, attractions, reach, favoured)
                if peak < 0:
                    traced = False
                else:
                    joins[saddle, peak] = True
    return joins, traced
