"""Newton's method within bounds and a trust region: Nocedal and Wright (2006), Numerical
Optimization, chapter 4.

SciPy's optimisers would do, but they can't pause for progress or Stop.
"""

from collections.abc import Callable, Generator
from typing import NamedTuple

import numpy as np

from marketscope.arrays import Array, Floats
from marketscope.volatility.fitting.likelihood import Likelihood

MOST_STEPS = 150


class Top(NamedTuple):
    x: Floats
    at: Likelihood
    reached: bool  # no step within the bounds gains any more


def climb(
    evaluate: Callable[[Floats], Generator[None, None, Likelihood]],
    x: Floats,
    low: Floats,
    high: Floats,
    strides: Floats,
) -> Generator[None, None, Top]:
    """From `x` to a maximum of the likelihood. It pauses wherever `evaluate` does."""
    here, reach = (yield from evaluate(x)), 1.0
    for _ in range(MOST_STEPS):
        gradient = here.gradient
        held = ((x <= low) & (gradient <= 0)) | ((x >= high) & (gradient >= 0))
        free = ~held & (here.outer.diagonal() > 0)  # the shape of an absent term has no say
        bowl = _positive(here.information[free][:, free])
        if gradient[free] @ np.linalg.solve(bowl, gradient[free]) < 1e-8 + 1e-13 * abs(here.value):
            return Top(x, here, bool(np.isfinite(here.value)))
        least, most = np.maximum(low, x - reach * strides), np.minimum(high, x + reach * strides)
        trial = x.copy()
        trial[free] = _best_in_box(bowl, gradient[free], x[free], least[free], most[free])
        there, length = (yield from evaluate(trial)), np.abs((trial - x) / strides).max()
        if there.value > here.value:
            x, here, reach = trial, there, min(max(reach, 2.5 * length), 1.0)
        elif (reach := length / 3) < 1e-12:
            break
    return Top(x, here, False)


def _positive(matrix: Floats) -> Floats:
    """The matrix with its eigenvalues made positive, so that every step leads uphill."""
    scales = np.sqrt(np.abs(matrix.diagonal()) + 1e-100)
    values, vectors = np.linalg.eigh(matrix / scales / scales[:, None])
    vectors *= scales[:, None]
    return (vectors * np.maximum(np.abs(values), 1e-10)) @ vectors.T


def _best_in_box(bowl: Floats, gradient: Floats, x: Floats, least: Floats, most: Floats) -> Floats:
    """Head for the top of the parabola. Whatever meets a wall stays there, and the rest go on."""
    point = x.copy()
    moving: Array = np.arange(len(x))
    while len(moving):
        slope = gradient - bowl @ (point - x)
        step = np.linalg.solve(bowl[moving][:, moving], slope[moving])
        walls = np.where(step > 0, most[moving], least[moving])
        room = np.divide(walls - point[moving], step, out=np.ones_like(step), where=step != 0)
        first = room.argmin()
        point[moving] += min(room[first], 1) * step
        if room[first] >= 1:
            break
        point[moving[first]] = walls[first]
        moving = np.delete(moving, first)
    return point.clip(least, most)
