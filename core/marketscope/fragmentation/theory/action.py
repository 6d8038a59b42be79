"""The geometric action of a polyline, with its first and second derivatives.

The action is ∫ max {q·dy : H(y, q) ≤ 0} (Heymann and Vanden-Eijnden 2008), by the midpoint rule. A
segment v contributes the value of q·v − h H(y, q) that is stationary in the momentum q and the
duration h. So the action's derivatives follow from those of H = Σ_m p_m ψ_m, where

    ψ_m = G_m(k) exp(−s) − 1                     for the exact action (see `jumps`),
    ψ_m = P_m k (1 − s) + ½ Q_m k² − s + ½ s²    for the Gaussian one,

with s = q·y and k = q·e_m. The second is the first up to q², and gives H = q·μ + ½ qᵀΣq.
"""

import math

import numpy as np

from marketscope.arrays import Floats
from marketscope.fragmentation.theory.jumps import (
    BY_FILL,
    MEAN,
    ROWS,
    SQUARE,
    WEIGHT,
    exact_momentum,
)
from marketscope.fragmentation.theory.metric import factorise, momentum_for, whiten
from marketscope.fragmentation.theory.trader import Trader, choose, increments
from marketscope.jit import kernel

# Where one market takes all choices Σ is singular, so this share of its trace, over segments², is
# added to it. That fades like the error of the midpoint rule, and is extrapolated away with it.
_NOISE_FLOOR = 0.02
_EXACT_FLOOR = 0.25  # the same, of the largest Q; it rounds the corners that exact paths have
_ALIKE = 1e-10  # qᵀΣq below which the two actions differ by less than the exact one's rounding

# The rows of `terms`, whose columns are markets. Each is p_m times ψ_m, ∂ψ_m/∂k, −∂ψ_m/∂s or
# −∂²ψ_m/∂k∂s. What all markets share may be left out of ψ_m and ∂ψ_m/∂s.
_PSI, _BY_K, _BY_S, _BY_BOTH = range(4)


@kernel
def action_terms(
    trader: Trader, nodes: Floats, normals: Floats
) -> tuple[float, Floats, Floats, Floats]:
    """The action along `nodes` (n + 1, d), and how it changes.

    Node k may move along each row of `normals[k]`, shape (n + 1, w, d); w = 0 skips that work.
    Returns the action; its derivatives in the fills of bids and asks, (2, markets); its gradient
    in the moves, ((n + 1) w,); and two symmetric band matrices, (2, (n + 1) w, 2w) with entry
    [i, i − j] for i ≥ j: the Hessian, and a positive part of it that serves to damp Newton's
    method. All are NaN if a segment's exact momentum was not found.
    """
    scores, squares, beta, corners, orders, exact = trader
    markets, axes = corners.shape
    width = normals.shape[1]
    slopes, gradient = np.zeros((2, markets)), np.zeros(len(nodes) * width)
    bands = np.zeros((2, len(nodes) * width, 2 * width))

    # `white` holds v, μ and a row for each move; `exact_momentum` borrows three rows as scratch.
    vectors, white = np.zeros((5, axes)), np.empty((3 + 2 * width, axes))
    y, v, q, last_q, drift = vectors[0], vectors[1], vectors[2], vectors[3], vectors[4]
    p, ones, factor = np.empty(markets), np.ones(markets), np.empty((axes, axes))
    terms, tilted = np.empty((4, markets)), np.empty((ROWS, markets))
    tilts, per_move = np.empty((2 * width, markets)), np.empty((2 * width, 3))
    action, noise = 0.0, _NOISE_FLOOR / (len(nodes) - 1) ** 2
    exact_floor = _EXACT_FLOOR * squares.max() / (len(nodes) - 1) ** 2
    for segment in range(len(nodes) - 1):
        for i in range(axes):
            y[i] = 0.5 * (nodes[segment + 1, i] + nodes[segment, i])
            v[i] = nodes[segment + 1, i] - nodes[segment, i]
        choose(corners, beta, y, p)
        increments(corners, scores, squares, y, p, drift, factor)
        floor = 1e-100
        for i in range(axes):
            floor += noise * factor[i, i]
            white[0, i], white[1, i] = v[i], drift[i]
        factorise(factor, floor)
        length2 = whiten(factor, white, 0)
        rate = math.sqrt(whiten(factor, white, 1) / length2)
        effort = momentum_for(factor, white, rate, q)

        if exact and effort > _ALIKE:
            rate = exact_momentum(trader, y, v, exact_floor, last_q, tilted, factor, white)
            increments(corners, tilted[MEAN], tilted[SQUARE], y, ones, drift, factor)
            factorise(factor, exact_floor)
            for i in range(axes):
                q[i], white[0, i] = last_q[i], v[i]
                action += q[i] * v[i] if rate > 0 else math.nan
            length2, h = whiten(factor, white, 0), 1 / rate
            mean_psi, pull = 1.0, -1.0  # pull is ∂H/∂s
            for m in range(markets):
                terms[_PSI, m] = terms[_BY_S, m] = tilted[WEIGHT, m]
                terms[_BY_K, m] = terms[_BY_BOTH, m] = tilted[MEAN, m]
                for side in range(2):
                    slopes[side, m] -= h * tilted[BY_FILL + side, m]
        else:
            h, s = 1 / rate, 0.0
            action += 0.5 * h * effort
            for i in range(axes):
                s += q[i] * y[i]
                last_q[i] = q[i]
            mean_psi, pull = 0.0, s - 1
            for m in range(markets):
                k = 0.0
                for i in range(axes):
                    k += q[i] * corners[m, i]
                by_mean, by_square = p[m] * k * (1 - s), 0.5 * p[m] * k * k
                terms[_PSI, m] = by_mean * scores[m] + by_square * squares[m]
                terms[_BY_K, m] = p[m] * (scores[m] * (1 - s) + squares[m] * k)
                terms[_BY_S, m], terms[_BY_BOTH, m] = p[m] * scores[m] * k, p[m] * scores[m]
                mean_psi, pull = mean_psi + terms[_PSI, m], pull - terms[_BY_S, m]
                for side in range(2):
                    order = orders[m, side]
                    slopes[side, m] -= h * (by_mean * order.mean + by_square * order.square)

        for move in range(2 * width):
            # Moving one end by u shifts the midpoint by u/2, and the segment by ∓u.
            node, normal = (segment, move) if move < width else (segment + 1, move - width)
            sign = -1.0 if move < width else 1.0
            ds = mean_tilt = d_gain = d_h = 0.0
            for i in range(axes):
                ds += 0.5 * q[i] * normals[node, normal, i]
            for m in range(markets):
                tilt = 0.0
                for i in range(axes):
                    tilt += 0.5 * beta * corners[m, i] * normals[node, normal, i]
                tilts[move, m] = tilt
                mean_tilt += p[m] * tilt
            for m in range(markets):
                tilts[move, m] -= mean_tilt  # the change in ln p_m
                d_gain += tilts[move, m] * terms[_BY_S, m]
                d_h += tilts[move, m] * terms[_PSI, m]
            d_h += ds * pull
            for i in range(axes):
                d_velocity = (ds - d_gain) * y[i] + 0.5 * pull * normals[node, normal, i]
                for m in range(markets):
                    weight = tilts[move, m] * terms[_BY_K, m] - ds * terms[_BY_BOTH, m]
                    d_velocity += weight * corners[m, i]
                white[2 + move, i] = sign * normals[node, normal, i] - h * d_velocity
            whiten(factor, white, 2 + move)
            stretch = h * d_h
            for i in range(axes):
                stretch += white[0, i] * rate * white[2 + move, i]
            per_move[move, 0], per_move[move, 1], per_move[move, 2] = ds, d_gain, stretch

            row = segment * width + move
            gradient[row] += 2 * sign * ds - h * d_h
            for other in range(move + 1):
                positive = 0.0
                for i in range(axes):
                    positive += white[2 + move, i] * white[2 + other, i] * rate
                bend = (ds - d_gain) * per_move[other, 0] - ds * per_move[other, 1]
                for m in range(markets):
                    bend += tilts[move, m] * tilts[other, m] * (terms[_PSI, m] - p[m] * mean_psi)
                retiming = stretch * per_move[other, 2] * h / length2
                bands[0, row, move - other] += positive - h * bend - retiming
                bands[1, row, move - other] += positive
    return action, slopes, gradient, bands
