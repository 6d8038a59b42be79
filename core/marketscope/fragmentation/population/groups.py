"""The peaks of all classes at given ratios, with how they respond when the ratios change."""

import math
from typing import NamedTuple

import numpy as np

from marketscope.arrays import Floats, Ints
from marketscope.fragmentation.model import FAST, ModelArrays
from marketscope.fragmentation.theory.escapes import PeakArrays
from marketscope.fragmentation.theory.fast import rewards_at
from marketscope.fragmentation.theory.pivoting import factor_step, solve_step
from marketscope.jit import kernel


class Groups(NamedTuple):
    """One row for each peak of each class, class after class."""

    classes: Ints  # (groups,)
    choices: Floats  # (groups, markets), the choice probabilities
    depths: Floats  # (groups,)
    slopes: Floats  # (groups, 2, markets), of the depths in the fills
    ratios: Floats  # (markets,), at which all this holds
    rewards: Floats  # (classes, markets); P for a slow class
    fills: Floats  # (classes, 2, markets)


@kernel
def groups_of(model: ModelArrays, logs: Floats, peaks: PeakArrays) -> Groups:
    ratios = np.empty(len(logs))
    for m in range(len(logs)):
        ratios[m] = math.exp(logs[m])
    rewards, fills = rewards_at(model, ratios)
    return Groups(
        peaks.owners, peaks.probabilities, peaks.depths, peaks.slopes, ratios, rewards, fills
    )


@kernel
def choice_slopes(model: ModelArrays, groups: Groups) -> Floats:
    """∂ log p_m / ∂ R_n of each group, (groups, m, n), as its peak moves with the rewards R.

    A slow class's peak is A = R p, and a fast one's A = R.
    """
    count, markets = groups.choices.shape
    slopes = np.empty((count, markets, markets))
    feedback, push = np.empty((markets, markets)), np.zeros(markets)
    lu, order, shift = np.empty((markets, markets)), np.empty(markets, np.int64), np.empty(markets)
    for group in range(count):
        p, c = groups.choices[group], groups.classes[group]
        slow = model.r[c] != FAST
        for m in range(markets):
            gain = model.beta[c] * groups.rewards[c, m] if slow else 0.0
            for n in range(markets):
                feedback[m, n] = gain * p[m] * ((m == n) - p[n])
        factor_step(feedback, 1.0, lu, order)
        for n in range(markets):
            push[n] = p[n] if slow else 1.0
            solve_step(lu, order, push, shift)
            push[n] = mean = 0.0
            for m in range(markets):
                mean += p[m] * shift[m]
            for m in range(markets):
                slopes[group, m, n] = model.beta[c] * (shift[m] - mean)
    return slopes


@kernel
def carried_weights(old: Groups, weights: Floats, new: Groups) -> Floats:
    """The weights of `new` if each of the `old` groups joins the nearest of its class."""
    carried = np.zeros(len(new.classes))
    for source in range(len(weights)):
        nearest, least = 0, math.inf
        for group in range(len(carried)):
            gap = 0.0
            for m in range(new.choices.shape[1]):
                gap += (new.choices[group, m] - old.choices[source, m]) ** 2
            if new.classes[group] == old.classes[source] and gap < least:
                nearest, least = group, gap
        carried[nearest] += weights[source]
    return carried


@kernel
def symmetric_projection(groups: Groups, of_ratios: Floats, labels: Ints) -> Floats:
    """`of_ratios` extended to the weights, of which it averages those that are images of one
    another. `labels` (classes, markets) are equal where a symmetry ties two attractions."""
    count, markets = groups.choices.shape
    projection, marks = np.zeros((markets + count, markets + count)), np.zeros((count, 2))
    for m in range(markets):
        for n in range(markets):
            projection[m, n] = of_ratios[m, n]
        for group in range(count):
            mark, p = math.sqrt(2 + labels[groups.classes[group], m]), groups.choices[group, m]
            marks[group, 0] += mark * p**2
            marks[group, 1] += p**3 / mark
    for group in range(count):
        row, images = projection[markets + group], 0
        for other in range(count):
            gap = abs(marks[group, 0] - marks[other, 0]) + abs(marks[group, 1] - marks[other, 1])
            if gap < 1e-9:
                row[markets + other] = 1.0
                images += 1
        for other in range(count):
            row[markets + other] /= images
    return projection
