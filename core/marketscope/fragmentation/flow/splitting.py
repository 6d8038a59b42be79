"""The rate at which a simulated trader leaves a peak, however rarely that happens.

This is forward flux sampling (Allen, Frenkel and ten Wolde 2006). A plain run gives the rate at
which the trader gets to a first level of progress. Copies of the trader then start from where they
got to each level, and the share that gets to the next one before falling back multiplies the rate.
The theory only says where to put the levels, which bears on the noise and not on the mean.
"""

import math
from collections.abc import Generator

import numpy as np

from marketscope.arrays import Floats
from marketscope.fragmentation.flow.exits import Exits, progress
from marketscope.fragmentation.flow.lone_trader import Rules, play_round
from marketscope.jit import inline, kernel

# High barriers are crossed by a few lucky jumps, which takes many copies; each is soon done with.
_COPIES, _COPIES_PER_ACTION = (60, 1600), 1600
MOST_ROUNDS = 10**7  # of a plain run
# A copy that has fallen by so many levels goes on with this chance, and then counts for more.
_FALL, _SURVIVAL = 3, 0.25


@inline
def _draws(random: np.random.Generator) -> tuple[float, float, float, float]:
    return random.random(), random.random(), random.random(), random.standard_normal()


@kernel
def plain_run(
    rules: Rules, exits: Exits, level: float, count: int, random: np.random.Generator
) -> tuple[Floats, int]:
    """The attractions at the first `count` times that a trader gets from near the peak to `level`,
    and the rounds that took. Each stay is followed by another. It gives up at MOST_ROUNDS."""
    start, lines = exits.start, exits.lines
    attractions, p = start.copy(), start.copy()
    reached, found, rounds, from_peak = np.empty((count, len(p))), 0, 0, True
    while found < count and rounds < MOST_ROUNDS:
        play_round(rules, _draws(random), attractions, p)
        rounds, now = rounds + 1, progress(start, lines, attractions)
        if from_peak and now >= level:
            for market in range(len(p)):
                reached[found, market] = attractions[market]
            found, from_peak = found + 1, False
        for market in range(len(p) if now >= 1 else 0):
            attractions[market] = start[market]
        from_peak = from_peak or now >= 1 or now <= _near_peak(level)
    return reached[:found], rounds


@inline
def _near_peak(first_level: float) -> float:
    return first_level / 2


@kernel
def _climb(
    rules: Rules, exits: Exits, levels: Floats, copies: Floats, random: np.random.Generator
) -> Floats:
    """Play each of `copies` on to the last of `levels`. Returns its weight, 0 if it fell back."""
    start, lines = exits.start, exits.lines
    weights, p, back = np.ones(len(copies)), start.copy(), _near_peak(levels[0])
    for copy in range(len(copies)):
        attractions, mark = copies[copy], len(levels) - 2 - _FALL
        while weights[copy] > 0:
            now = progress(start, lines, attractions)
            if now >= levels[-1]:
                break
            if now <= back:
                weights[copy] = 0.0
            elif mark >= 0 and now < levels[mark]:
                weights[copy] *= (random.random() < _SURVIVAL) / _SURVIVAL
                mark -= _FALL
            else:
                play_round(rules, _draws(random), attractions, p)
    return weights


def log_rate(
    rules: Rules, exits: Exits, random: np.random.Generator
) -> Generator[None, None, float]:
    """The logarithm of one unbiased estimate of the escapes per round. It pauses at each level.

    It is −inf if no copy got through, and NaN if the plain run gave up.
    """
    levels = _levels(exits, rules["r"])
    count = int(np.clip(_COPIES_PER_ACTION * exits.action, *_COPIES))
    copies, rounds = plain_run(rules, exits, levels[0], count // 2, random)
    if len(copies) < count // 2:
        return math.nan
    log, totals = math.log(len(copies) / rounds), np.arange(1.0, len(copies) + 1)
    for stage in range(2, len(levels) + 1):
        yield
        evenly = (np.arange(count) + random.random()) * totals[-1] / count
        copies = copies[np.searchsorted(totals[:-1], evenly, "right")]
        totals = _climb(rules, exits, levels[:stage], copies, random).cumsum()
        if not totals[-1]:
            return -math.inf
        log += math.log(totals[-1] / count)
    return log


def _levels(exits: Exits, r: float) -> Floats:
    """About a factor of e apart in chance, if the action rises like 3u² − 2u³ toward the saddle."""
    count = int(exits.action / r)
    heights = np.arange(1, count + 1) / max(count, 1)
    return np.r_[exits.at_saddle * (0.5 - np.sin(np.arcsin(1 - 2 * heights) / 3)), 1.0]
