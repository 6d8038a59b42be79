"""Compile, or load from the cache, every kernel of the population's steady states."""

import numpy as np

from marketscope.fragmentation.model import Model
from marketscope.fragmentation.population.continuation import Point, Symmetry, advance_from
from marketscope.fragmentation.population.density import stationary_density
from marketscope.fragmentation.population.groups import groups_of
from marketscope.fragmentation.population.long_memory import long_memory_state
from marketscope.fragmentation.population.stability import is_stable
from marketscope.fragmentation.theory.escapes import PeakArrays

_MODEL = Model(theta=(0.3, 0.6), beta=1.0)


def warm_up_density() -> None:
    bool(stationary_density(_MODEL, start=(1, 1)).stable)


def warm_up_balance() -> None:
    """On made-up peaks, so that it needn't wait until escape paths are compiled."""
    model, logs, weights, even = _MODEL.arrays(), np.zeros(2), np.ones(2), np.full((2, 2), 0.5)
    peaks = PeakArrays(np.arange(2), even, even, np.zeros(2), np.zeros((2, 2, 2)), weights > 0)
    groups = groups_of(model, logs, peaks)
    advance_from(model, Symmetry.none(model), logs, peaks, (groups, weights), 0.1, True)
    is_stable(model, Point(logs, peaks, groups, weights, False))


def warm_up() -> None:
    stationary_density(_MODEL).smoothed()  # loads SciPy's splines
    state = long_memory_state(_MODEL.replace(r=(0.01, 1)))
    bool(state.stable and state.loyalty.any())
