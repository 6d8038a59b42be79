"""The rate at which a simulated trader leaves a peak, however rarely that happens.

This is forward flux sampling (Allen, Frenkel and ten Wolde 2006, J. Chem. Phys. 124, 194111). A
plain run gives the rate at which the trader gets to a first level of progress. Copies of the trader
then start from where they got to each level, and the share that gets to the next one before falling
back multiplies the rate.

At large β an escape hangs on a few rounds of great luck at a market that is hardly ever chosen. So
copies are given such a round now and then, with a weight that makes up for it (defensive importance
sampling, Hesterberg 1995, Technometrics 37, 185). The theory only says where to put the levels and
whom to copy most, which bears on the noise and not on the mean.
"""

import math
from collections.abc import Generator

import numpy as np

from marketscope.arrays import Floats
from marketscope.fragmentation.flow.exits import Exits, progress, progress_at
from marketscope.fragmentation.flow.lone_trader import Rules, choose_market, visit
from marketscope.fragmentation.payoffs import normal_pdf
from marketscope.fragmentation.theory.peaks import differences
from marketscope.jit import inline, kernel

# High barriers are crossed by a few lucky jumps, which takes many copies; each is soon done with.
_COPIES, _COPIES_PER_ACTION = (60, 1600), 1600
MOST_ROUNDS = 10**7  # of a plain run
# A copy that has fallen by so many levels goes on with this chance, and then counts for more.
_FALL, _SURVIVAL = 3, 0.25
# The chance of a lucky round, over r. Below that action no escape needs one, and they add noise.
_LUCKY_PER_R, _LUCKY_ACTION = 0.3, 0.4
_MOST_LUCK = 9.0  # standard deviations of an order's price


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
        chosen = choose_market(rules, random.random(), attractions, p)
        draws = random.random(), random.random(), random.standard_normal()
        visit(rules, chosen, draws, attractions)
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
    lucky = _LUCKY_PER_R * rules.r * (exits.heights[-1] > _LUCKY_ACTION)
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
                chosen = choose_market(rules, random.random(), attractions, p)
                for_side, luck = random.random(), random.standard_normal()
                if random.random() < lucky:
                    chosen, luck = int(random.random() * len(p)), random.random() * _MOST_LUCK
                excess = (0 < luck < _MOST_LUCK) / (len(p) * _MOST_LUCK)
                usual = p[chosen] * normal_pdf(luck)
                weights[copy] *= usual / (usual + lucky * (excess - usual))
                normal = luck if for_side < rules.p_buy else -luck
                visit(rules, chosen, (for_side, random.random(), normal), attractions)
    return weights


def log_rate(
    rules: Rules, exits: Exits, random: np.random.Generator
) -> Generator[None, None, float]:
    """The logarithm of one unbiased estimate of the escapes per round. It pauses at each level.

    It is −inf if no copy got through, and NaN if the plain run gave up.
    """
    heights = exits.heights / rules["r"]
    levels = np.r_[np.interp(np.arange(1, heights[-1]), heights, exits.marks), 1.0]
    count = int(np.clip(_COPIES_PER_ACTION * exits.heights[-1], *_COPIES))
    copies, rounds = plain_run(rules, exits, levels[0], count // 2, random)
    if len(copies) < count // 2:
        return math.nan
    logs = np.full(len(copies), -math.log(rounds))  # the escapes per round that each stands for
    for stage in range(2, len(levels) + 1):
        yield
        # A copy that is far ahead is copied more often, and its weight is shared out among those.
        ahead = progress_at(exits.start, exits.lines, differences(copies))
        leads = np.interp(ahead, exits.marks, heights)
        whole = np.logaddexp.reduce(logs + leads)
        evenly = (np.arange(count) + random.random()) / count
        parents = np.searchsorted(np.exp(logs + leads - whole).cumsum()[:-1], evenly, "right")
        copies = copies[parents]
        weights = _climb(rules, exits, levels[:stage], copies, random)
        if not (through := weights > 0).any():
            return -math.inf
        copies = copies[through]
        logs = whole + np.log(weights[through] / count) - leads[parents[through]]
    return float(np.logaddexp.reduce(logs))
