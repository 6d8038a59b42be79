"""The sums over past days that a volatility is made of, with their derivatives.

A term's weights have a row for their values at lags 1..M, then one for the derivative by each
parameter of their shape, then one for each pair of those. Its sums have the same rows.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from marketscope.arrays import Floats
from marketscope.jit import fast_kernel

_BLOCK = 768  # lags at a time, so that their weights stay in the fastest cache


@dataclass(frozen=True)
class Term:
    """Adds each of its amplitudes, times a sum over the last M days, to σ."""

    amplitudes: tuple[str, ...]
    shape: tuple[str, ...]
    weights: Callable[..., Floats]  # of M and the shape
    # Of M + n − 1 returns and the weights. Shape (amplitudes, rows, n), for the n days after M.
    sums: Callable[[Floats, Floats], Floats]


def pairs(count: int) -> list[tuple[int, ...]]:
    """The order of the rows of second derivatives."""
    return list(combinations_with_replacement(range(count), 2))


def power_law(M: int, d: float) -> Floats:
    """i^−d."""
    logs = np.log(np.arange(1.0, M + 1))
    weights = np.exp(-d * logs)
    return np.stack([weights, -logs * weights, logs**2 * weights])


def horizon_shares(M: int, d: float) -> Floats:
    """i^−d, scaled to sum to 1."""
    logs = np.log(np.arange(1.0, M + 1))
    return _shares(-d * logs, [-logs], [np.zeros(M)])


def fading_shares(M: int, e: float, j0: float) -> Floats:
    """(j + j₀)^−e, scaled to sum to 1 (Guyon and Lekeufack 2023)."""
    lags = np.arange(1.0, M + 1) + j0
    logs = np.log(lags / lags[0])
    return _shares(-e * logs, [-logs, -e / lags], [np.zeros(M), -1 / lags, e / lags**2])


def _shares(logs: Floats, slopes: list[Floats], curvatures: list[Floats]) -> Floats:
    """exp(logs) over its sum, from the first and second derivatives of the logs."""
    shares = np.exp(logs)
    shares /= shares.sum()
    once = [slope - shares @ slope for slope in slopes]
    twice = [
        once[a] * once[b] + curvature
        for (a, b), curvature in zip(pairs(len(once)), curvatures, strict=True)
    ]
    return shares * np.stack([np.ones(len(logs)), *once, *(row - shares @ row for row in twice)])


def moves(returns: Floats, weights: Floats) -> Floats:
    """Σ w_i |s_t − s_t−i|, s being the log price."""
    M = weights.shape[1]
    sums = np.zeros((3, len(returns) - M + 1))
    _add_moves(np.concatenate([[0.0], returns.cumsum()]), np.resize(weights[:, ::-1], (3, M)), sums)
    return sums[None, : len(weights)]


def rises_and_falls(returns: Floats, weights: Floats) -> Floats:
    """Σ w_i (s_t − s_t−i)₊ and Σ w_i (s_t−i − s_t)₊."""
    # A day's return is part of the change over every longer horizon.
    signed = trend(returns, weights[:, ::-1].cumsum(axis=1)[:, ::-1])
    unsigned = moves(returns, weights)
    return np.concatenate([unsigned + signed, unsigned - signed]) / 2


def trend(returns: Floats, weights: Floats) -> Floats:
    """Σ v_j r_t+1−j. An FFT would let rounding carry a trace of later days into each sum."""
    return np.array([[np.convolve(returns, row, "valid") for row in weights]])


def sizes(returns: Floats, weights: Floats) -> Floats:
    """Σ v_j |r_t+1−j|."""
    return trend(np.abs(returns), weights)


def root_mean_square(returns: Floats, weights: Floats) -> Floats:
    """√(Σ v_j r²_t+1−j), for weights with two parameters."""
    (rows,) = trend(returns**2, weights)
    root = np.sqrt(np.maximum(rows[0], 1e-200))
    rows[0], rows[1:] = root, rows[1:] / (2 * root)
    for row, (a, b) in zip(rows[3:], pairs(2), strict=False):
        row -= rows[1 + a] * rows[1 + b] / root
    return rows[None]


@fast_kernel
def _add_moves(log_prices: Floats, oldest_first: Floats, sums: Floats) -> None:
    M = oldest_first.shape[1]
    for start in range(0, M, _BLOCK):
        stop = min(start + _BLOCK, M)
        plain, once = oldest_first[0, start:stop], oldest_first[1, start:stop]
        twice = oldest_first[2, start:stop]
        for day in range(sums.shape[1]):
            window, today = log_prices[day + start : day + stop], log_prices[day + M]
            total = slope = curvature = 0.0
            for i in range(stop - start):
                move = abs(today - window[i])
                total += plain[i] * move
                slope += once[i] * move
                curvature += twice[i] * move
            sums[0, day] += total
            sums[1, day] += slope
            sums[2, day] += curvature
