"""Ratios and peak weights that fit each other, with the peaks' response to the scores linearised.

The unknowns are z = (u, y), where u = log f. A group with y > 0 is large, with a weight in
proportion to y; one with y < 0 is small, and that deep. They relax as

    u′ = log F(u, weights) − u,        y′ = λ − depth(u) − min(y, 0),

where F is Eq. 5 and λ = 1 − Σ max(y, 0) over the class. At rest, all large groups of a class are
equally deep and no small one is deeper: the Freidlin–Wentzell weights in the limit r → 0. The
kinks of P and Q are kept exactly, since steady states sit on or near them.
"""

import math
from typing import NamedTuple

import numpy as np

from marketscope.arrays import Floats
from marketscope.fragmentation.loans import borrow, give_back
from marketscope.fragmentation.model import ModelArrays
from marketscope.fragmentation.payoffs import fills
from marketscope.fragmentation.population.groups import Groups, choice_slopes
from marketscope.fragmentation.population.ratios import sides
from marketscope.fragmentation.population.relaxation import (
    LONGEST,
    SHORTEST,
    implicit_step,
    largest,
    misfit,
    next_duration,
)
from marketscope.fragmentation.theory.fast import reward, reward_table
from marketscope.fragmentation.theory.trader import logit
from marketscope.jit import kernel

_BALANCED = 1e-11
_NUDGE = 1e-8
_MAX_STEPS = 400


class Balance(NamedTuple):
    """The problem. A `tether` above 0 pulls u back toward `anchor`, where the groups were found."""

    model: ModelArrays
    groups: Groups
    projection: Floats  # of z, onto the states that keep the model's symmetries
    anchor: Floats
    tether: float


@kernel
def _respond(problem: Balance, table: Floats, slopes: Floats, z: Floats, rates: Floats) -> Floats:
    """Fill `rates` with z′, and return ∂u′/∂y, (markets, groups), as if every group were large."""
    model, groups = problem.model, problem.groups
    count, markets = groups.choices.shape
    totals = np.zeros(len(model.p_buy))
    shifts = np.empty((len(totals), 3, markets))  # of both fills, and of the reward
    for m in range(markets):
        ratio = math.exp(z[m])
        for c in range(len(totals)):
            buys, sells = fills(model.p_buy[c], ratio * table[c, m, 0])
            shifts[c, 0, m] = buys - groups.fills[c, 0, m]
            shifts[c, 1, m] = sells - groups.fills[c, 1, m]
            shifts[c, 2, m] = reward(model, table, c, m, ratio) - groups.rewards[c, m]
    for group in range(count):
        totals[groups.classes[group]] += max(z[markets + group], 0.0)
    choices, visits = np.empty((count, markets)), np.zeros((len(totals), markets))
    for group in range(count):
        c, y, depth = groups.classes[group], z[markets + group], groups.depths[group]
        for m in range(markets):
            depth += groups.slopes[group, 0, m] * shifts[c, 0, m]
            depth += groups.slopes[group, 1, m] * shifts[c, 1, m]
            choices[group, m] = math.log(groups.choices[group, m] + 1e-300)
            for n in range(markets):
                choices[group, m] += slopes[group, m, n] * shifts[c, 2, n]
        logit(1.0, choices[group])
        for m in range(markets):
            visits[c, m] += max(y, 0.0) / totals[c] * choices[group, m]
        rates[markets + group] = 1 - totals[c] - depth - min(y, 0.0)
    pulls = np.empty((markets, count))
    for m in range(markets):
        buyers, sellers = sides(model, visits, m)
        rates[m] = math.log(buyers / sellers) - z[m] - problem.tether * (z[m] - problem.anchor[m])
        for group in range(count):
            c = groups.classes[group]
            tilt = model.p_buy[c] / buyers - (1 - model.p_buy[c]) / sellers
            pulls[m, group] = (
                model.shares[c] * tilt * (choices[group, m] - visits[c, m]) / totals[c]
            )
    return pulls


@kernel
def project(projection: Floats, vector: Floats) -> Floats:
    projected = np.zeros(len(vector))
    for row in range(len(vector)):
        for column in range(len(vector)):
            projected[row] += projection[row, column] * vector[column]
    return projected


@kernel
def _residual(problem: Balance, table: Floats, slopes: Floats, z: Floats) -> Floats:
    rates = np.empty(len(z))
    _respond(problem, table, slopes, z, rates)
    return project(problem.projection, rates)


@kernel
def jacobian_at(problem: Balance, table: Floats, slopes: Floats, z: Floats) -> Floats:
    """∂z′/∂z among the symmetric states; any other direction simply decays."""
    classes, size, markets = problem.groups.classes, len(z), len(problem.anchor)
    columns, rates, nudged = np.zeros((size, size)), np.empty(size), z.copy()
    pulls = _respond(problem, table, slopes, z, rates)
    for m in range(markets):
        nudged[m] += _NUDGE
        _respond(problem, table, slopes, nudged, columns[m])
        nudged[m] = z[m]
        for row in range(size):
            columns[m, row] = (columns[m, row] - rates[row]) / _NUDGE
    for group in range(len(classes)):
        column = columns[markets + group]
        if z[markets + group] <= 0:
            column[markets + group] = -1.0
            continue
        for m in range(markets):
            column[m] = pulls[m, group]
        for other in range(len(classes)):
            column[markets + other] = -1.0 * (classes[other] == classes[group])
    jacobian = np.zeros((size, size))
    for source in range(size):
        columns[source, source] += 1.0
        projected = project(problem.projection, columns[source])
        for target in range(size):
            if problem.projection[source, target]:
                for row in range(size):
                    jacobian[row, target] += projected[row] * problem.projection[source, target]
        jacobian[source, source] -= 1.0
    return jacobian


@kernel
def balance(problem: Balance, start: Floats, follow_flow: bool) -> tuple[Floats, bool]:
    """A state of rest near `start`, and whether one was found.

    Without `follow_flow` this is Newton's method with a line search, which finds unstable states
    as readily as stable ones, but fails more often.
    """
    owned = reward_table(problem.model), choice_slopes(problem.model, problem.groups)
    table, slopes = borrow(owned)
    z = project(problem.projection, start)
    residual, trial = _residual(problem, table, slopes, z), z.copy()
    jacobian, duration, fraction, stands = np.empty((0, 0)), LONGEST, 1.0, True
    for _ in range(_MAX_STEPS):
        if largest(residual) < _BALANCED * (1 + problem.tether):
            return z, True
        if duration < SHORTEST or fraction < 1e-3:
            break
        if stands:
            jacobian = jacobian_at(problem, table, slopes, z)
        step, forward = implicit_step(jacobian, residual, duration)
        step = project(problem.projection, step)
        for index in range(len(z)):
            trial[index] = z[index] + fraction * step[index]
        reached = _residual(problem, table, slopes, trial)
        if follow_flow:
            error = misfit(jacobian, step, reached, duration) if forward else math.inf
            duration, stands = next_duration(duration, error, largest(step) / largest(residual))
        else:
            stands = largest(reached) < largest(residual)
            fraction = min(1.0, 4 * fraction) if stands else fraction / 2
        if stands:
            z, trial, residual = trial, z, reached
    give_back(owned)
    return z, False
