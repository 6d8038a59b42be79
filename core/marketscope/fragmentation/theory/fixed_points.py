"""Every zero of a trader's drift, for any number of markets.

At a fixed point A_m = P_m p_m with p_m = exp(βA_m) / Z. With a_m = βA_m that reads
a_m − ln a_m = ln Z − ln βP_m, which for given Z has a root below 1 and a root above 1 (the two
branches of Lambert's W; Corless and others 1996, Adv. Comput. Math. 5, 329).
For each choice of branches, Σ p_m = 1 is then one equation in Z. Its
upper terms rise and are concave in ln Z and its lower terms fall and are convex, so their values at
the ends of an interval bound the sum and its slope inside, and bisection misses no root. Where fees
make P_m negative there is one root, below 0, which counts as a lower one.
"""

import math
from typing import NamedTuple

import numpy as np

from marketscope.arrays import Floats, Ints
from marketscope.fragmentation.loans import borrow, give_back
from marketscope.jit import kernel

# The unknown is t = √(ln Z − its least value), in which the branches are smooth where they meet.
# A pair of roots closer than this is within about 1e-9 of its birth in 1/β, and may go unseen.
_RESOLUTION = 3e-5
_MAX_BISECTIONS = 64
MAX_ROOTS = 5  # for one choice of branches; no more than three have been seen


class FixedPointArrays(NamedTuple):
    attractions: Floats  # (n, markets)
    probabilities: Floats  # (n, markets)
    unstable_directions: Ints  # (n,)


class _Sums(NamedTuple):
    """Σ p over the upper and over the lower markets, then the slopes of both in ln Z."""

    rising: float
    falling: float
    rise: float
    fall: float


@kernel
def _branch(excess: float, upper: bool) -> float:
    """The root of a − 1 − ln a = excess, above or below 1."""
    if excess > 700 and not upper:
        return 0.0
    w = math.sqrt(2 * excess) if upper else -math.sqrt(2 * excess)
    if excess < 2:
        log_a = w * (1 + w * (-1 / 6 + w * (1 / 36 + w * (-1 / 270 + w / 4320))))
    else:
        log_a = math.log(1 + excess + math.log(2 + excess)) if upper else -1 - excess
    a = math.exp(log_a)
    while excess > 1e-4:
        miss = a - 1 - log_a - excess
        step = miss / (a - 1 - 0.5 * miss * a / (a - 1))  # Halley
        if not abs(step) > 1e-5:
            return a * (1 - step * (1 - 0.5 * step))
        log_a -= step
        a = math.exp(log_a)
    return a


@kernel
def _negative_root(excess: float) -> float:
    """The root of a − 1 − ln(−a) = excess, by Newton's method on ln(−a), from above."""
    if excess > 700:
        return 0.0
    log_size, step = math.log(-1 - excess) if excess < -2 else -1 - excess, 1.0
    while step > 1e-9:
        size = math.exp(log_size)
        step = (size + log_size + 1 + excess) / (size + 1)
        log_size -= step
    return -math.exp(log_size)


@kernel
def _choice(gain: float, gap: float, top: float, t: float, upper: bool) -> tuple[float, float]:
    """a and p at a market with βP = `gain`, where ln |βP| is `gap` below `top`."""
    a = _negative_root(t * t + gap) if gain < 0 else _branch(t * t + gap, upper)
    return a, a / gain if abs(a) > 1e-200 else math.exp(-1 - t * t - top)


@kernel
def _sums(gains: Floats, gaps: Floats, top: float, branches: int, t: float) -> _Sums:
    rising = falling = rise = fall = 0.0
    for market in range(len(gains)):
        upper = (branches >> market) & 1 == 1
        a, p = _choice(gains[market], gaps[market], top, t, upper)
        slope = p / max(abs(a - 1), 1e-300)
        if upper:
            rising, rise = rising + p, rise + slope
        else:
            falling, fall = falling + p, fall - slope
    return _Sums(rising, falling, rise, fall)


@kernel
def _polish(
    gains: Floats, gaps: Floats, top: float, branches: int, below: float, above: float
) -> float:
    """The root between `below`, where Σ p ≤ 1, and `above`, by Newton's method in a bracket."""
    t = 0.5 * (below + above)
    for _ in range(100):
        rising, falling, rise, fall = _sums(gains, gaps, top, branches, t)
        miss = rising + falling - 1
        below, above = (below, t) if miss > 0 else (t, above)
        step = miss / (2 * t * (rise + fall))
        if abs(miss) < 1e-15 or abs(above - below) < 1e-15:
            break
        t = t - step if (t - step - below) * (t - step - above) < 0 else 0.5 * (below + above)
    return t


@kernel
def find_fixed_points(mean_scores: Floats, beta: float, most_unstable: int) -> FixedPointArrays:
    """The fixed points with at most `most_unstable` unstable directions.

    Their number is the count of upper branches, less one if Σ p rises through 1.
    """
    markets = len(mean_scores)
    owned = np.empty(markets), np.empty(markets)
    (gains, gaps), highest, lowest = borrow(owned), 0.0, 0.0
    for market in range(markets):
        gains[market] = beta * mean_scores[market]
        highest, lowest = max(highest, gains[market]), min(lowest, gains[market])
    floor = math.log(markets) + lowest / markets - 0.5  # Z ≥ M exp(mean a)
    top = math.log(highest) if highest > 0 else floor - 2
    for market in range(markets):
        gaps[market] = top - math.log(abs(gains[market]))
    least = 1 + top

    room = MAX_ROOTS << markets
    attractions, probabilities = np.empty((room, markets)), np.empty((room, markets))
    unstable = np.empty(room, np.int64)
    pending = np.empty((_MAX_BISECTIONS, 5))  # the right ends of intervals, with their sums
    found = 0
    for branches in range(1 << markets):
        uppers, weakest = 0, math.inf
        for market in range(markets):
            if (branches >> market) & 1:
                uppers, weakest = uppers + 1, min(weakest, gains[market])
        # p ≤ 1 at an upper market bounds ln Z by its gain; with none, Z ≤ e M.
        most = weakest if uppers else 1 + math.log(markets)
        if uppers > most_unstable + 1 or weakest <= 1 or most < least:
            continue
        left = 0.0 if uppers else math.sqrt(max(0.0, floor - least))
        right, waiting = math.sqrt(most + 0.5 - least), 0
        at_left = _sums(gains, gaps, top, branches, left)
        at_right = _sums(gains, gaps, top, branches, right)
        while found < room:
            possible = at_left.rising + at_right.falling <= 1 < at_right.rising + at_left.falling
            monotone = at_right.rise + at_left.fall > 0 or at_left.rise + at_right.fall < 0
            if possible and uppers and not monotone and right - left > _RESOLUTION:
                row = pending[waiting]
                row[0] = right
                row[1], row[2], row[3], row[4] = at_right
                right, waiting = 0.5 * (left + right), waiting + 1
                at_right = _sums(gains, gaps, top, branches, right)
                continue
            rises = at_right.rising + at_right.falling > 1
            if rises != (at_left.rising + at_left.falling > 1) and uppers - rises <= most_unstable:
                below, above = (left, right) if rises else (right, left)
                t = _polish(gains, gaps, top, branches, below, above)
                for market in range(markets):
                    upper = (branches >> market) & 1 == 1
                    p = _choice(gains[market], gaps[market], top, t, upper)[1]
                    probabilities[found, market] = p
                    attractions[found, market] = p * mean_scores[market]
                unstable[found] = uppers - rises
                found += 1
            if waiting == 0:
                break
            waiting -= 1
            row = pending[waiting]
            left, at_left = right, at_right
            right, at_right = row[0], _Sums(row[1], row[2], row[3], row[4])
    give_back(owned)
    return FixedPointArrays(attractions[:found], probabilities[:found], unstable[:found])
