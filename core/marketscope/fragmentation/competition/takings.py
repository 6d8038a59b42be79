"""What markets get in the state for r → 0, by short ways, as a search needs thousands."""

from collections import deque

import numpy as np

from marketscope.arrays import Floats
from marketscope.fragmentation.model import FAST, ModelArrays
from marketscope.fragmentation.payoffs import Takings, class_moments, takings
from marketscope.fragmentation.population.continuation import (
    CLOSE_STOPS,
    ROUGH_DEPTHS,
    WEAK_GAIN,
    Branch,
)
from marketscope.fragmentation.population.long_memory import shares_at, shortcoming
from marketscope.fragmentation.population.ratios import ratios_of
from marketscope.fragmentation.theory.dynamics import follow_to_rest
from marketscope.fragmentation.theory.fixed_points import find_fixed_points
from marketscope.jit import kernel

_MOST_GAIN = 2.75  # of β P; beyond it, a lone peak may be another state than `long_memory_state`
_LEAP = WEAK_GAIN * CLOSE_STOPS**8  # a little less, and a stop that a `Branch` would make anyway


def takings_under(terms: Floats, model: ModelArrays) -> Takings | None:
    """In the state of `model.with_terms(terms)`, if it converges."""
    arrays = model.with_terms(terms)
    shares, ratios, unfragmented = lone_peak_state(arrays)
    if not unfragmented:
        branch = Branch(arrays, care=ROUGH_DEPTHS)
        if (scale := _LEAP / max(branch.gain, _LEAP)) < 0.98:
            _, ratios, unfragmented = lone_peak_state(arrays._replace(beta=scale * arrays.beta))
        if unfragmented:
            branch.leap(scale, np.log(ratios))
        point = deque(branch.follow(1.0), maxlen=1)[0]
        shares, ratios = shares_at(arrays, point), ratios_of(point.logs)
        if shortcoming(arrays, point, shares):
            return None
    return takings(arrays, shares, ratios)


@kernel
def lone_peak_state(model: ModelArrays) -> tuple[Floats, Floats, bool]:
    """The homogeneous shares and ratios, and whether each class is slow and has one peak."""
    classes, markets = len(model.r), len(model.theta)
    course = follow_to_rest(model)
    shares, ratios, alone = np.zeros(markets), course.ratios[0], course.complete
    for c in range(classes if alone else 0):
        scores = class_moments(model, c, ratios)[0]
        # A literal 0 would have numba compile the search a second time.
        choices = find_fixed_points(scores, model.beta[c], min(0, markets)).probabilities
        alone = alone and len(choices) == 1 and model.r[c] != FAST
        for m in range(markets if alone else 0):
            shares[m] += model.shares[c] * choices[0, m]
            alone = alone and model.beta[c] * scores[m] < _MOST_GAIN and 0 < ratios[m] < np.inf
    return shares, ratios, alone
