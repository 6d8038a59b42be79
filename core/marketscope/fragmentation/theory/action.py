"""The geometric action of a polyline, with its first and second derivatives.

The action is ∫ max {q·dy : H(y, q) ≤ 0} (Heymann and Vanden-Eijnden 2008, Comm. Pure Appl. Math.
61, 1052), by the midpoint rule. A segment v contributes the value of q·v − h H(y, q) that is
stationary in the momentum q and the duration h. So the action's derivatives follow from those of
H = Σ_m p_m ψ_m, where

    ψ_m = G_m(k) exp(−s) − 1                     for the exact action (see `jumps`),
    ψ_m = P_m k (1 − s) + ½ Q_m k² − s + ½ s²    for the Gaussian one,

with s = q·y and k = q·e_m. The second is the first up to q², and gives H = q·μ + ½ qᵀΣq.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import carray

from marketscope.arrays import Floats
from marketscope.fragmentation.loans import borrow
from marketscope.fragmentation.theory.batches import BATCH, numbers, stack_space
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

_Y, _V, _Q, _DRIFT = range(4)
# p_m, then p_m times ψ_m, ∂ψ_m/∂k, −∂ψ_m/∂s and −∂²ψ_m/∂k∂s, then the slopes in both fills.
# What all markets share may be left out of ψ_m and ∂ψ_m/∂s.
_P, _PSI, _BY_K, _BY_S, _BY_BOTH, _SLOPES = range(6)
# The action, qᵀΣq, 1/h, vᵀΣ⁻¹v, Σ_m p_m ψ_m and ∂H/∂s.
_ACTION, _EFFORT, _RATE, _LENGTH2, _MEAN_PSI, _PULL = range(6)


class ActionTerms(NamedTuple):
    """All are NaN if a segment's exact momentum was not found."""

    action: float
    slopes: Floats  # (2, markets), in the fills of bids and asks
    gradient: Floats  # ((n + 1) w,), in the moves
    # Two symmetric band matrices, (2, (n + 1) w, 2w), with entry [j, i − j] for i ≥ j: the Hessian,
    # and a positive part of it that serves to damp Newton's method.
    bands: Floats


class _Segments(NamedTuple):
    """A batch of them. Rows have the names above."""

    vectors: Any  # (4, d)
    terms: Any  # (7, markets)
    sums: Any  # (6,)
    factor: Any  # (d, d), of Σ
    white: Any  # (2 + 2w, d): v, μ and a row for each move, in the metric Σ⁻¹


@kernel
def action_terms(trader: Trader, nodes: Floats, normals: Floats) -> ActionTerms:
    """The action along `nodes` (n + 1, d), and how it changes. n is a multiple of `BATCH`.

    Node k may move along each row of `normals[k]`, shape (n + 1, w, d); w = 0 skips that work.
    """
    markets, axes = trader.corners.shape
    count, width = len(nodes) - 1, normals.shape[1]
    slopes, gradient = np.zeros((2, markets)), np.zeros(len(nodes) * width)
    bands, action = np.zeros((2, len(nodes) * width, 2 * width)), 0.0
    batch = _Segments(
        carray(stack_space(), (4, axes)),
        carray(stack_space(), (7, markets)),
        carray(stack_space(), 6),
        carray(stack_space(), (axes, axes)),
        carray(stack_space(), (2 + 2 * width, axes)),
    )
    vectors, terms, sums = numbers(batch.vectors), numbers(batch.terms), numbers(batch.sums)
    last_q = np.zeros(axes)
    for first in range(0, count, BATCH):
        for lane in range(BATCH):
            for i in range(axes):
                start, end = nodes[first + lane, i], nodes[first + lane + 1, i]
                vectors[_Y, i, lane], vectors[_V, i, lane] = 0.5 * (end + start), end - start
        _gaussian_terms(trader, batch, _NOISE_FLOOR / count**2)
        if trader.exact:
            _exact_terms(trader, batch, _EXACT_FLOOR / count**2, last_q)
        for lane in range(BATCH):
            action += sums[_ACTION, lane]
            for m in range(markets):
                slopes[0, m] += terms[_SLOPES, m, lane]
                slopes[1, m] += terms[_SLOPES + 1, m, lane]
        _add_derivatives(trader, batch, first, borrow(normals), borrow(gradient), borrow(bands))
    return ActionTerms(action, slopes, gradient, bands)


@kernel
def _gaussian_terms(trader: Trader, batch: _Segments, noise: float) -> None:
    """Fill in the batch from its y and v."""
    scores, squares, beta, corners, orders, _ = trader
    vectors, terms, sums, factor, white = batch
    y, q, drift, p = vectors[_Y], vectors[_Q], vectors[_DRIFT], terms[_P]
    choose(corners, beta, y, p)
    increments(corners, scores, squares, y, p, drift, factor)
    floor = 1e-100
    for i in range(len(y)):
        floor += noise * factor[i, i]
        white[0, i], white[1, i] = vectors[_V, i], drift[i]
    factorise(factor, floor)
    length2 = whiten(factor, white, 0)
    rate = math.sqrt(whiten(factor, white, 1) / length2)
    effort, h, s = momentum_for(factor, white, rate, q), 1 / rate, 0.0
    for i in range(len(y)):
        s += q[i] * y[i]
    mean_psi, pull = 0.0, s - 1
    for m in range(len(p)):
        k = 0.0
        for i in range(len(y)):
            k += q[i] * corners[m, i]
        by_mean, by_square = p[m] * k * (1 - s), 0.5 * p[m] * k * k
        terms[_PSI, m] = by_mean * scores[m] + by_square * squares[m]
        terms[_BY_K, m] = p[m] * (scores[m] * (1 - s) + squares[m] * k)
        terms[_BY_S, m], terms[_BY_BOTH, m] = p[m] * scores[m] * k, p[m] * scores[m]
        mean_psi, pull = mean_psi + terms[_PSI, m], pull - terms[_BY_S, m]
        for side in range(2):
            order = orders[m, side]
            terms[_SLOPES + side, m] = h * (by_mean * -order.mean - by_square * order.square)
    sums[_ACTION], sums[_EFFORT], sums[_RATE] = 0.5 * h * effort, effort, rate
    sums[_LENGTH2], sums[_MEAN_PSI], sums[_PULL] = length2, mean_psi, pull


@kernel
def _exact_terms(trader: Trader, batch: _Segments, noise: float, q: Floats) -> None:
    """Replace the Gaussian terms one segment at a time, each from the momentum `q` of the last."""
    markets, axes = trader.corners.shape
    vectors, terms, sums = numbers(batch.vectors), numbers(batch.terms), numbers(batch.sums)
    factors, whites = numbers(batch.factor), numbers(batch.white)
    y, v, drift, ones = np.empty(axes), np.empty(axes), np.empty(axes), np.empty(markets)
    tilted, factor, white = np.empty((ROWS, markets)), np.empty((axes, axes)), np.empty((3, axes))
    floor = 0.0
    for m in range(markets):
        ones[m], floor = 1.0, max(floor, noise * trader.mean_squares[m])
    for lane in range(BATCH):
        if not sums[_EFFORT, lane] > _ALIKE:
            for i in range(axes):
                q[i] = vectors[_Q, i, lane]
            continue
        for i in range(axes):
            y[i], v[i] = vectors[_Y, i, lane], vectors[_V, i, lane]
        rate = exact_momentum(trader, y, v, floor, q, tilted, factor, white)
        increments(trader.corners, tilted[MEAN], tilted[SQUARE], y, ones, drift, factor)
        factorise(factor, floor)
        action = 0.0 if rate > 0 else math.nan
        for i in range(axes):
            action, white[0, i] = action + q[i] * v[i], v[i]
        sums[_ACTION, lane], sums[_LENGTH2, lane] = action, whiten(factor, white, 0)
        sums[_RATE, lane], sums[_MEAN_PSI, lane], sums[_PULL, lane] = rate, 1.0, -1.0
        for i in range(axes):
            vectors[_Q, i, lane], whites[0, i, lane] = q[i], white[0, i]
            for j in range(i + 1):
                factors[i, j, lane] = factor[i, j]
        for m in range(markets):
            terms[_PSI, m, lane] = terms[_BY_S, m, lane] = tilted[WEIGHT, m]
            terms[_BY_K, m, lane] = terms[_BY_BOTH, m, lane] = tilted[MEAN, m]
            for side in range(2):
                terms[_SLOPES + side, m, lane] = -tilted[BY_FILL + side, m] / rate


@kernel
def _add_derivatives(
    trader: Trader, batch: _Segments, first: int, normals: Floats, gradient: Floats, bands: Floats
) -> None:
    """Those of the segments from number `first` on."""
    (vectors, terms, sums, factor, white), corners = batch, trader.corners
    (markets, axes), width = corners.shape, normals.shape[1]
    rate, h, pull = sums[_RATE], 1 / sums[_RATE], sums[_PULL]
    retiming = h / sums[_LENGTH2]
    # Each move's direction, its change in ln p_m, and its ds, change of gain and stretch.
    moves = carray(stack_space(), (2 * width, axes))
    tilts = carray(stack_space(), (2 * width, markets))
    per_move = carray(stack_space(), (2 * width, 3))
    weights = carray(stack_space(), (2, markets))
    row = carray(stack_space(), (3, 2 * width))  # of the Hessian, its positive part, the gradient
    directions, entries = numbers(moves), numbers(row)
    for move in range(2 * width):
        node, normal = (first, move) if move < width else (first + 1, move - width)
        for lane in range(BATCH):
            for i in range(axes):
                directions[move, i, lane] = normals[node + lane, normal, i]
    for move in range(2 * width):
        # Moving one end by u shifts the midpoint by u/2, and the segment by ∓u.
        sign = -1.0 if move < width else 1.0
        ds = mean_tilt = d_gain = d_h = 0.0
        for i in range(axes):
            ds += 0.5 * vectors[_Q, i] * moves[move, i]
        for m in range(markets):
            tilt = 0.0
            for i in range(axes):
                tilt += corners[m, i] * moves[move, i]
            tilts[move, m] = 0.5 * trader.beta * tilt
            mean_tilt += terms[_P, m] * tilts[move, m]
        for m in range(markets):
            tilt = tilts[move, m] = tilts[move, m] - mean_tilt
            d_gain, d_h = d_gain + tilt * terms[_BY_S, m], d_h + tilt * terms[_PSI, m]
            weights[0, m] = tilt * terms[_BY_K, m] - ds * terms[_BY_BOTH, m]
            weights[1, m] = tilt * (terms[_PSI, m] - terms[_P, m] * sums[_MEAN_PSI])
        d_h += ds * pull
        for i in range(axes):
            d_velocity = (ds - d_gain) * vectors[_Y, i] + 0.5 * pull * moves[move, i]
            for m in range(markets):
                d_velocity += weights[0, m] * corners[m, i]
            white[2 + move, i] = sign * moves[move, i] - h * d_velocity
        whiten(factor, white, 2 + move)
        stretch = h * d_h
        for i in range(axes):
            stretch += white[0, i] * rate * white[2 + move, i]
        per_move[move, 0], per_move[move, 1], per_move[move, 2] = ds, d_gain, stretch
        row[2, 0] = 2 * sign * ds - h * d_h
        for other in range(move + 1):
            positive = 0.0
            for i in range(axes):
                positive += white[2 + move, i] * white[2 + other, i]
            bend = (ds - d_gain) * per_move[other, 0] - ds * per_move[other, 1]
            for m in range(markets):
                bend += weights[1, m] * tilts[other, m]
            row[1, move - other] = positive = positive * rate
            row[0, move - other] = positive - h * bend - stretch * per_move[other, 2] * retiming
        for lane in range(BATCH):
            at = (first + lane) * width + move
            gradient[at] += entries[2, 0, lane]
            for offset in range(move + 1):
                bands[0, at - offset, offset] += entries[0, offset, lane]
                bands[1, at - offset, offset] += entries[1, offset, lane]
