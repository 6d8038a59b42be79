"""The feedback above which a model explodes: where its growth rate at A = 0 passes zero."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.random import SFC64, Generator

from marketscope.arrays import Array, Floats
from marketscope.jit import fast_kernel
from marketscope.stats.intervals import Estimate, ensemble_mean
from marketscope.volatility.noise import draw_noise
from marketscope.volatility.price_windows import LagWeights

BATCHES = 16
BATCH_DAYS = 2**17
BIN_RATIO = 1.15  # lags that differ by less than this share one term of the sum
REACH = 3.2  # how far up the log of the factor is searched
# Stands for A, in units of the window's size. Without it a model that heeds only falls, or only
# yesterday, would stop for good when σ rounds to 0.
FLOOR = 1e-13

Numbers = tuple[float, ...]


class _Bins(NamedTuple):
    """σ from a few dozen lags: of the log price, and of the distance that it has travelled."""

    lags: Numbers
    moves: Numbers
    signed: Numbers
    distance_lags: Numbers
    distances: Numbers


def stability_limit(weights: LagWeights, noise: str, dof: float) -> Estimate:
    """The factor on the weights at which runs turn unstable, with its 95% Monte Carlo interval.

    The noise is fixed, so the limit is smooth in the parameters. It is infinite if none is found.
    """
    M = len(weights.moves)
    signed, sizes = np.zeros((2, M)) if weights.further is None else weights.further
    lags, moves = binned_lags(weights.moves, 0.5)
    tilt = signed[0] / weights.moves[0] if len(lags) else 0
    # Σ v_j |r_t+1−j| is Σ (v_i − v_i+1) × the distance travelled in the last i days.
    parts = lags, moves, tilt * moves, *binned_lags(-np.diff(sizes, append=0), 1)
    bins = _Bins(*(tuple(float(f"{x:.12g}") for x in part) for part in parts))
    return _limit(bins, M, noise, dof * (noise == "student"))


def binned_lags(weights: Floats, growth: float) -> tuple[Floats, Floats]:
    """A few dozen lags and weights whose sum of changes follows that over all lags, whatever M.

    A bin's lag stands for its neighbours, whose changes go as the lag to the power `growth`.
    """
    lags = np.arange(1.0, len(weights) + 1)
    bins = np.floor(np.log(lags) / math.log(BIN_RATIO)).astype(int)
    shares = weights * lags**growth
    totals, moments = np.bincount(bins, shares), np.bincount(bins, shares * lags)
    used = totals > 0
    centres = np.round(moments[used] / totals[used]).clip(1, len(weights))
    return centres, totals[used] / centres**growth


@lru_cache(maxsize=1024)
def _limit(bins: _Bins, M: int, noise: str, dof: float) -> Estimate:
    lags, moves, signed, distance_lags, distances = map(np.array, bins)
    stream = Generator(SFC64(0))
    eta = np.empty(BATCH_DAYS)
    draw_noise(stream, noise, dof, eta)
    stretch, recent = min(max(M, 8), 256), eta[-M - 1 :]
    start = np.pad([recent.cumsum(), np.abs(recent).cumsum()], [(0, 0), (0, stretch)])
    _rescale(start, 0, M + 1)

    def growth(log_factor: float, paths: Floats, days: Floats) -> float:
        both, tilt, far = (math.exp(log_factor) * each for each in (moves, signed, distances))
        back, further = lags.astype(np.uint64), distance_lags.astype(np.uint64)
        return _growth_rate(back, both, tilt, further, far, paths, stretch, days)

    def pilot(log_factor: float) -> float:
        return growth(log_factor, start.copy(), eta[: max(2**15, 12 * M)])

    # Bisection on fixed noise finds the root roughly. It lies above where the mean diverges, and
    # the growth rate is straight over a part of that gap.
    diverging = -math.log(np.abs(eta).mean() * (moves @ np.sqrt(lags) + distances @ distance_lags))
    log_factor, reach = diverging + REACH / 2 - 0.2, REACH / 2
    if not pilot(log_factor + reach) > 0:
        return Estimate(math.inf, math.inf, math.inf)
    while (reach := reach / 2) > 0.003:
        log_factor -= math.copysign(reach, pilot(log_factor))
    width = max((log_factor - diverging) / 6, 0.008)
    slope = (pilot(log_factor + width) - pilot(log_factor - width)) / (2 * width)

    # Each batch of fresh noise then gives a Newton step from the mean of the earlier ones.
    growth(log_factor, start, eta[: 8 * M])
    roots: list[float] = []
    for _ in range(BATCHES):
        draw_noise(stream, noise, dof, eta)
        roots.append(log_factor - growth(log_factor, start, eta) / slope)
        log_factor = sum(roots) / len(roots)
    return Estimate(*map(math.exp, ensemble_mean(roots)))


@fast_kernel
def _growth_rate(
    lags: Array,
    moves: Floats,
    signed: Floats,
    distance_lags: Array,
    distances: Floats,
    paths: Floats,
    stretch: int,
    eta: Floats,
) -> float:
    """The mean growth per day of the log of the window's size, which is rescaled as it goes."""
    prices, travelled = paths[0], paths[1]
    M = len(prices) - stretch - 1
    stretches, growth = len(eta) // stretch, 0.0
    for index in range(stretches):
        for day in range(stretch):
            today = np.uint64(M + day)
            sigma = FLOOR
            for term in range(len(lags)):
                change = prices[today] - prices[today - lags[term]]
                sigma += moves[term] * abs(change) + signed[term] * change
            for term in range(len(distance_lags)):
                distance = travelled[today] - travelled[today - distance_lags[term]]
                sigma += distances[term] * distance
            r = sigma * eta[index * stretch + day]
            prices[today + np.uint64(1)] = prices[today] + r
            travelled[today + np.uint64(1)] = travelled[today] + abs(r)
        growth += _rescale(paths, stretch, M + 1)
    return growth / (stretches * stretch)


@fast_kernel
def _rescale(paths: Floats, first: int, length: int) -> float:
    """Slide a window to the front, ending at 0 and of mean size 1. Returns the log of its size."""
    window = paths[0, first : first + length]
    size = 0.0
    for slot in range(length):
        size += abs(window[slot] - window[length - 1])
    size /= length
    for path in paths:
        origin = path[first + length - 1]
        for slot in range(length):
            path[slot] = (path[first + slot] - origin) / size
    return math.log(size)
