"""The horizon model's Gaussian likelihood, with σ = A + B S and S = Σ i^(−d) |s_t − s_(t−i)|."""

import math

import numpy as np

from marketscope.arrays import Floats
from marketscope.jit import fast_kernel

MAX_SHARE = 1 - 1e-9  # keeps σ above zero on days when S is zero
_BLOCK = 768  # horizons at a time, so that their weights stay in the fastest cache


def horizon_weights(d: float, M: int) -> Floats:
    """i^(−d) and its first two derivatives by d, shape (3, M), longest horizon first."""
    logs = np.log(np.arange(M, 0, -1.0))
    weights = np.exp(-d * logs)
    return np.stack([weights, -logs * weights, logs**2 * weights])


@fast_kernel
def fill_sums(log_prices: Floats, weights: Floats, first: int, last: int, sums: Floats) -> None:
    """S and its two derivatives by d, shape (3, days), for the scored days first..last − 1."""
    M = weights.shape[1]
    for start in range(0, M, _BLOCK):
        stop = min(start + _BLOCK, M)
        plain, once, twice = weights[0, start:stop], weights[1, start:stop], weights[2, start:stop]
        for day in range(first, last):
            window, today = log_prices[day + start : day + stop], log_prices[day + M]
            total = slope = curvature = 0.0
            for i in range(stop - start):
                move = abs(today - window[i])
                total += plain[i] * move
                slope += once[i] * move
                curvature += twice[i] * move
            if start:
                total += sums[0, day]
                slope += sums[1, day]
                curvature += sums[2, day]
            sums[0, day], sums[1, day], sums[2, day] = total, slope, curvature


@fast_kernel
def _profile(squares: Floats, sums: Floats, mean: float, share: float) -> tuple[float, ...]:
    """With σ = c (1 − share + share S / mean): the best c, and at that c the first two
    derivatives of minus the mean log-likelihood by the share."""
    u = uu = q = qu = quu = 0.0
    for day in range(len(squares)):
        excess = sums[day] / mean - 1
        inverse = 1 / (1 + share * excess)
        change, scaled = excess * inverse, squares[day] * inverse * inverse
        u += change
        uu += change * change
        q += scaled
        qu += scaled * change
        quu += scaled * change * change
    days = len(squares)
    return math.sqrt(q / days), u / days - qu / q, 3 * quu / q - 2 * (qu / q) ** 2 - uu / days


@fast_kernel
def best_levels(squares: Floats, sums: Floats) -> tuple[float, float, float]:
    """The most likely A and B for given S, and the share of the mean σ that B accounts for."""
    mean = max(sums.mean(), 1e-100)
    low, high, share = 0.0, MAX_SHARE, 0.5
    if _profile(squares, sums, mean, low)[1] >= 0:
        share = low
    else:
        for _ in range(100):  # Newton's method, kept inside a bracket
            _, slope, curvature = _profile(squares, sums, mean, share)
            low, high = (share, high) if slope < 0 else (low, share)
            step = -slope / curvature
            if curvature > 0 and abs(step) < 1e-10 * (1 - share):
                break
            if high - low < 1e-13:
                break
            share = share + step if low < share + step < high else (low + high) / 2
    scale = _profile(squares, sums, mean, share)[0]
    return scale * (1 - share), scale * share / mean, share


@fast_kernel
def score(
    squares: Floats, sums: Floats, A: float, B: float, gradient: Floats, matrices: Floats
) -> float:
    """The log-likelihood. Adds to its gradient by (A, B, d), to the observed information
    `matrices[0]`, and to the sum of the days' outer products of gradients `matrices[1]`."""
    total = 0.0
    for day in range(len(squares)):
        sigma = A + B * sums[0, day]
        surprise = squares[day] / sigma**2
        total -= math.log(sigma) + surprise / 2
        slope, curvature = (surprise - 1) / sigma, (3 * surprise - 1) / sigma**2
        by = (1.0, sums[0, day], B * sums[1, day])
        for i in range(3):
            gradient[i] += slope * by[i]
            for j in range(3):
                matrices[0, i, j] += curvature * by[i] * by[j]
                matrices[1, i, j] += slope * slope * by[i] * by[j]
        matrices[0, 1, 2] -= slope * sums[1, day]
        matrices[0, 2, 1] -= slope * sums[1, day]
        matrices[0, 2, 2] -= slope * B * sums[2, day]
    return total - len(squares) * math.log(2 * math.pi) / 2
