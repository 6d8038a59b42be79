"""The Hamiltonian of a trader's own jumps, of which Eq. 4 keeps the terms up to q²:

    H(y, q) = ln Σ_m p_m(y) G_m(q·e_m) − q·y,    G_m(k) = E exp(k × score at market m).

A short step v costs the action max {q·v : H(y, q) ≤ 0}. That q is found by replacing H with its
quadratic model again and again (Heymann and Vanden-Eijnden 2008, Comm. Pure Appl. Math. 61, 1052).
"""

import math
from typing import Any

from marketscope.arrays import Floats
from marketscope.fragmentation.payoffs import normal_cdf
from marketscope.fragmentation.theory.metric import factorise, momentum_for, whiten
from marketscope.fragmentation.theory.trader import Trader
from marketscope.jit import inline, kernel

# The rows of `tilted`, whose columns are markets. Each is a term of Σ_m p_m G_m, or its derivative,
# over that sum: by k once and twice, and by the fill of the bid and of the ask.
WEIGHT, MEAN, SQUARE, BY_FILL = 0, 1, 2, 3
_LOG_CHOICE, _TILT, ROWS = 5, 6, 7  # ln p_m and k

_MAX_STEPS = 200
_SETTLED = 3e-6  # a change of q, relative to the largest that a step may make
_ROUNDING = 1e-10
_FAR_TAIL = -25.0  # below this Φ is near to underflow, and its asymptotic series is exact


@inline
def _tilted_order(order: Any, k: float, log_scale: float, edge: float) -> tuple[float, ...]:
    """E[exp(k S) Sⁿ] over the valid orders for n = 0, 1 and 2, times exp(`log_scale`).

    `edge` is exp(`log_scale` − k × fee), the weight of an order that is only just valid.
    """
    u, border = order.z + k * order.spread, edge * order.density
    if u > _FAR_TAIL:
        exponent = log_scale - k * order.fee + 0.5 * (u - order.z) * (u + order.z)
        mass = math.exp(exponent) * normal_cdf(u)
        first = u * mass + border
        second = u * first + mass
    else:
        w = 1 / (u * u)
        mass = -border / u * (1 - w * (1 - 3 * w * (1 - 5 * w)))
        first = border * w * (1 - 3 * w * (1 - 5 * w))
        second = -2 * border * w / u * (1 - 6 * w)
    mean = order.spread * first - order.fee * mass
    return mass, mean, order.spread * (order.spread * second - order.fee * first) - order.fee * mean


@inline
def _tilt(trader: Trader, q: Floats, tilted: Floats) -> float:
    """Fill in `tilted` for this momentum, and return ln Σ_m p_m G_m."""
    corners, orders = trader.corners, trader.orders
    largest = -math.inf  # of the terms' exponents; taken out so that none overflows
    for m in range(len(corners)):
        k = 0.0
        for i in range(len(q)):
            k += q[i] * corners[m, i]
        tilted[_TILT, m], exponent = k, 0.0
        for side in range(2):
            order = orders[m, side]
            u = max(order.z + k * order.spread, 0.0)
            exponent = max(exponent, 0.5 * (u * u - order.z**2) - k * order.fee)
        largest = max(largest, tilted[_LOG_CHOICE, m] + exponent)
    total = 0.0
    for m in range(len(corners)):
        k, log_scale, fee = tilted[_TILT, m], tilted[_LOG_CHOICE, m] - largest, orders[m, 0].fee
        weight = scale = math.exp(log_scale)
        edge, mean, square = math.exp(log_scale - k * fee) if fee else scale, 0.0, 0.0
        for side in range(2):
            order = orders[m, side]
            mass, first, second = _tilted_order(order, k, log_scale, edge)
            tilted[BY_FILL + side, m] = mass - scale * order.valid
            weight += order.fill * tilted[BY_FILL + side, m]
            mean, square = mean + order.fill * first, square + order.fill * second
        tilted[WEIGHT, m], tilted[MEAN, m], tilted[SQUARE, m] = weight, mean, square
        total += weight
    for row in range(_LOG_CHOICE):
        for m in range(len(corners)):
            tilted[row, m] /= total
    return largest + math.log(total)


@kernel
def exact_momentum(
    trader: Trader,
    y: Floats,
    v: Floats,
    floor: float,
    q: Floats,
    tilted: Floats,
    factor: Floats,
    work: Floats,
) -> float:
    """Move `q` from a guess to the momentum of the step `v` at `y`, and fill in `tilted` for it.

    Returns the speed ∂H/∂q over v, or NaN if no momentum was found. ½ `floor` |q|² is added to H.
    `factor` (d, d) and `work` (3, d) are scratch.
    """
    corners, axes = trader.corners, len(y)
    best, total, reach = -math.inf, 0.0, 0.0
    for m in range(len(corners)):
        attraction = 0.0
        for i in range(axes):
            attraction += trader.beta * corners[m, i] * y[i]
        tilted[_LOG_CHOICE, m], best = attraction, max(best, attraction)
        for side in range(2):
            order = trader.orders[m, side]
            reach = max(reach, order.spread * max(1.0, order.z), order.fee)
    for m in range(len(corners)):
        total += math.exp(tilted[_LOG_CHOICE, m] - best)
    for m in range(len(corners)):
        tilted[_LOG_CHOICE, m] -= best + math.log(total)

    change, rate, promised, share = work[2], 0.0, math.inf, 1.0
    for _ in range(_MAX_STEPS):
        energy, work_done, size = _tilt(trader, q, tilted), 0.0, 0.0
        for i in range(axes):
            energy, work_done = energy + q[i] * (0.5 * floor * q[i] - y[i]), work_done + q[i] * v[i]
        # Each step is Newton's for H − rate × q·v, which is convex. If that rose, go part way back.
        if energy - rate * work_done > promised:
            for i in range(axes):
                q[i] -= 0.7 * share * change[i]
            share *= 0.3
            continue
        for i in range(axes):
            gain = 0.0
            for m in range(len(corners)):
                gain += tilted[MEAN, m] * corners[m, i]
            change[i], work[0, i], work[1, i] = gain, v[i], gain - y[i] + floor * q[i]
            for j in range(i + 1):
                covariance = -gain * change[j]
                for m in range(len(corners)):
                    covariance += tilted[SQUARE, m] * corners[m, i] * corners[m, j]
                factor[i, j] = covariance
        factorise(factor, floor)
        length2, speed2 = whiten(factor, work, 0), whiten(factor, work, 1)
        rate = math.sqrt(max(speed2 - 2 * energy, 0.0) / length2)
        momentum_for(factor, work, rate, change)
        promised, allowed = energy - rate * work_done + _ROUNDING, 4 / reach**2
        for i in range(axes):
            size, allowed = size + change[i] ** 2, allowed + q[i] ** 2
        share = min(1.0, math.sqrt(allowed / size))
        for i in range(axes):
            q[i] += share * change[i]
        if size < _SETTLED**2 * allowed and rate > 0:
            return rate
    return math.nan
