"""Finding a steady state of dz/dτ = R(z) by implicit steps that lengthen into Newton's.

Newton's method alone cycles at the kinks of the payoffs and wanders off at folds. Short implicit
steps follow the flow instead, so they end at a nearby state: the pseudo-transient continuation of
Kelley and Keyes (1998), SIAM J. Numer. Anal. 35, 508.
"""

import math

import numpy as np

from marketscope.arrays import Floats
from marketscope.fragmentation.theory.pivoting import factor_step, solve_step
from marketscope.jit import kernel

LONGEST = 1e7  # a step this long is Newton's, yet still defined where states form a line
SHORTEST = 1e-9


@kernel
def implicit_step(jacobian: Floats, residual: Floats, duration: float) -> tuple[Floats, bool]:
    """The solution of (I / duration − J) step = R, and whether it runs with the flow."""
    size = len(residual)
    lu, order, step = np.empty((size, size)), np.empty(size, np.int64), np.empty(size)
    forward = factor_step(jacobian, duration, lu, order)
    solve_step(lu, order, residual, step)
    for index in range(size):
        step[index] *= duration
    return step, forward


@kernel
def largest(values: Floats) -> float:
    """The greatest absolute value; infinite if any is not a number."""
    greatest = 0.0
    for value in values:
        greatest = math.inf if math.isnan(value) else max(greatest, abs(value))
    return greatest


@kernel
def misfit(jacobian: Floats, step: Floats, reached: Floats, duration: float) -> float:
    """The correction that a step still needs, given the residual it reached, over its length."""
    defect = np.empty(len(step))
    for index in range(len(step)):
        defect[index] = reached[index] - step[index] / duration
    return largest(implicit_step(jacobian, defect, duration)[0]) / max(largest(step), 1e-300)


@kernel
def next_duration(duration: float, error: float, speed: float) -> tuple[float, bool]:
    """The length of the next step, and whether a step with this `misfit` stands.

    `speed` is the step's length over the residual's, which caps the durations that shorten it.
    """
    if error < 0.6:
        return min(duration * (8.0 if error < 0.2 else 2.0), LONGEST), True
    return min(duration, 4 * speed) / 4, False
