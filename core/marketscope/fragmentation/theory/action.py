"""The geometric action of a polyline, with its first and second derivatives.

The action is ∫ (|dy| |μ| − ⟨dy, μ⟩) in the metric Σ⁻¹ (Heymann and Vanden-Eijnden 2008), by the
midpoint rule. A segment v contributes the value of q·v − h H(y, q) that is stationary in the
momentum q and the duration h, where

    H = q·μ + ½ qᵀΣq = Σ_m p_m φ_m − s + ½ s²,   φ_m = P_m q_m (1 − s) + ½ Q_m q_m²,

with s = q·y and q_m = q·e_m. So the action's derivatives follow from those of H.
"""

import math

import numpy as np

from marketscope.arrays import Floats
from marketscope.fragmentation.theory.trader import Trader, choose, increments
from marketscope.jit import inline, kernel

# Where one market takes all choices Σ is singular, so this share of its trace, over segments², is
# added to it. That fades like the error of the midpoint rule, and is extrapolated away with it.
_NOISE_FLOOR = 0.02


@inline
def _factor(matrix: Floats, noise: float) -> None:
    """Overwrite the lower triangle with the Cholesky factor C, its diagonal inverted."""
    floor = 1e-100
    for i in range(len(matrix)):
        floor += noise * matrix[i, i]
    for i in range(len(matrix)):
        for j in range(i + 1):
            rest = matrix[i, j] + (floor if i == j else 0.0)
            for k in range(j):
                rest -= matrix[i, k] * matrix[j, k]
            matrix[i, j] = rest * matrix[j, j] if j < i else 1 / math.sqrt(rest)


@inline
def _whiten(factor: Floats, vectors: Floats, row: int) -> None:
    """Multiply one row of `vectors` by C⁻¹, which turns the metric Σ⁻¹ into the plain one."""
    for i in range(len(factor)):
        rest = vectors[row, i]
        for k in range(i):
            rest -= factor[i, k] * vectors[row, k]
        vectors[row, i] = rest * factor[i, i]


@kernel
def action_terms(
    trader: Trader, nodes: Floats, normals: Floats
) -> tuple[float, Floats, Floats, Floats]:
    """The action along `nodes` (n + 1, d), and how it changes.

    Node k may move along each row of `normals[k]`, shape (n + 1, w, d); w = 0 skips that work.
    Returns the action; its derivatives in P and Q, (2, markets); its gradient in the moves,
    ((n + 1) w,); and two symmetric band matrices, (2, (n + 1) w, 2w) with entry [i, i − j] for
    i ≥ j: the Hessian, and a positive part of it that serves to damp Newton's method.
    """
    scores, squares, beta, corners = trader
    markets, axes = corners.shape
    width = normals.shape[1]
    slopes, gradient = np.zeros((2, markets)), np.zeros(len(nodes) * width)
    bands = np.zeros((2, len(nodes) * width, 2 * width))

    y, q, drift, p = np.empty(axes), np.empty(axes), np.empty(axes), np.empty(markets)
    factor, white = np.empty((axes, axes)), np.empty((2 + 2 * width, axes))
    per_market, tilts = np.empty((3, markets)), np.empty((2 * width, markets))
    per_move = np.empty((2 * width, 3))
    action, noise = 0.0, _NOISE_FLOOR / (len(nodes) - 1) ** 2
    for segment in range(len(nodes) - 1):
        for i in range(axes):
            y[i] = 0.5 * (nodes[segment + 1, i] + nodes[segment, i])
        choose(corners, beta, y, p)
        increments(corners, scores, squares, y, p, drift, factor)
        _factor(factor, noise)
        for i in range(axes):
            white[0, i], white[1, i] = nodes[segment + 1, i] - nodes[segment, i], drift[i]
        length2 = speed2 = 1e-100
        for row in range(2):
            _whiten(factor, white, row)
        for i in range(axes):
            length2 += white[0, i] ** 2
            speed2 += white[1, i] ** 2
        h = math.sqrt(length2 / speed2)
        rate, s = 1 / h, 0.0
        for i in range(axes - 1, -1, -1):
            rest = white[0, i] * rate - white[1, i]
            action += 0.5 * h * rest * rest
            for k in range(i + 1, axes):
                rest -= factor[k, i] * q[k]
            q[i] = rest * factor[i, i]
            s += q[i] * y[i]

        mean_phi, pull = 0.0, s - 1  # pull is ∂H/∂s
        for m in range(markets):
            q_m = 0.0
            for i in range(axes):
                q_m += q[i] * corners[m, i]
            per_market[0, m] = scores[m] * q_m
            per_market[1, m] = scores[m] * q_m * (1 - s) + 0.5 * squares[m] * q_m * q_m  # φ
            per_market[2, m] = scores[m] * (1 - s) + squares[m] * q_m  # ∂φ/∂q_m
            mean_phi += p[m] * per_market[1, m]
            pull -= p[m] * per_market[0, m]
            slopes[0, m] -= h * p[m] * q_m * (1 - s)
            slopes[1, m] -= h * p[m] * q_m * q_m * 0.5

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
                d_gain += p[m] * tilts[move, m] * per_market[0, m]
                d_h += p[m] * tilts[move, m] * per_market[1, m]
            d_h += ds * pull
            for i in range(axes):
                d_velocity = (ds - d_gain) * y[i] + 0.5 * pull * normals[node, normal, i]
                for m in range(markets):
                    weight = tilts[move, m] * per_market[2, m] - ds * scores[m]
                    d_velocity += p[m] * weight * corners[m, i]
                white[2 + move, i] = sign * normals[node, normal, i] - h * d_velocity
            _whiten(factor, white, 2 + move)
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
                    bend += p[m] * tilts[move, m] * tilts[other, m] * (per_market[1, m] - mean_phi)
                retiming = stretch * per_move[other, 2] * rate / speed2
                bands[0, row, move - other] += positive - h * bend - retiming
                bands[1, row, move - other] += positive
    return action, slopes, gradient, bands
