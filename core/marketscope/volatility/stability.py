"""B*, above which the horizon model explodes: where its growth rate at A = 0 passes zero."""

import math
from functools import lru_cache

import numpy as np
from numpy.random import SFC64, Generator

from marketscope.arrays import Array, Floats
from marketscope.jit import fast_kernel
from marketscope.stats.intervals import Estimate, ensemble_mean
from marketscope.volatility.noise import draw_noise

BATCHES = 16
BATCH_DAYS = 2**17
BIN_RATIO = 1.15  # lags that differ by less than this share one term of the sum


@lru_cache(maxsize=4096)
def stability_limit(d: float, M: int, noise: str, dof: float) -> Estimate:
    """B* with its 95% Monte Carlo interval. The noise is fixed, so B* is smooth in d."""
    lags, weights = binned_lags(d, M)
    stream = Generator(SFC64(0))
    eta = np.empty(BATCH_DAYS)
    draw_noise(stream, noise, dof, eta)
    stretch = min(max(M, 8), 256)
    start = np.concatenate([eta[-M - 1 :].cumsum(), np.zeros(stretch)])
    _rescale(start, 0, M + 1)

    def growth(log_b: float, prices: Floats, days: Floats) -> float:
        return _growth_rate(lags, math.exp(log_b) * weights, prices, stretch, days)

    def pilot(log_b: float) -> float:
        return growth(log_b, start.copy(), eta[: max(2**15, 12 * M)])

    # On fixed noise the growth rate is smooth in log B. Secant steps from just above the B at
    # which the mean diverges find the root roughly, and the slope there.
    log_b = 0.3 - math.log(np.abs(eta).mean() * weights @ np.sqrt(lags))
    for _ in range(2):
        below, above = pilot(log_b - 0.05), pilot(log_b + 0.05)
        slope = (above - below) / 0.1
        log_b -= (above + below) / 2 / slope

    # Each batch of fresh noise then gives a Newton step from the mean of the earlier ones.
    growth(log_b, start, eta[: 8 * M])
    roots: list[float] = []
    for _ in range(BATCHES):
        draw_noise(stream, noise, dof, eta)
        roots.append(log_b - growth(log_b, start, eta) / slope)
        log_b = sum(roots) / len(roots)
    return Estimate(*map(math.exp, ensemble_mean(roots)))


def binned_lags(d: float, M: int) -> tuple[Array, Floats]:
    """A few dozen lags and weights whose sum follows Σ i^−d |s_t − s_t−i|, whatever M.

    A bin's lag stands for its neighbours, whose price changes go as √i.
    """
    lags = np.arange(1.0, M + 1)
    bins = np.unique(np.floor(np.log(lags) / math.log(BIN_RATIO)), return_inverse=True)[1]
    shares = lags ** (0.5 - d)
    totals = np.bincount(bins, shares)
    centres = np.round(np.bincount(bins, shares * lags) / totals)
    return centres.astype(np.uint64), totals / np.sqrt(centres)


@fast_kernel
def _growth_rate(lags: Array, weights: Floats, prices: Floats, stretch: int, eta: Floats) -> float:
    """The mean growth per day of the log of the window's size, which is rescaled as it goes."""
    M = len(prices) - stretch - 1
    stretches, growth = len(eta) // stretch, 0.0
    for index in range(stretches):
        for day in range(stretch):
            today = np.uint64(M + day)
            sigma = 0.0
            for term in range(len(lags)):
                sigma += weights[term] * abs(prices[today] - prices[today - lags[term]])
            prices[today + np.uint64(1)] = prices[today] + sigma * eta[index * stretch + day]
        growth += _rescale(prices, stretch, M + 1)
    return growth / (stretches * stretch)


@fast_kernel
def _rescale(prices: Floats, first: int, length: int) -> float:
    """Slide a window to the front, ending at 0 and of mean size 1. Returns the log of its size."""
    window = prices[first : first + length]
    origin, size = window[length - 1], 0.0
    for slot in range(length):
        size += abs(window[slot] - origin)
    size /= length
    for slot in range(length):
        prices[slot] = (window[slot] - origin) / size
    return math.log(size)
