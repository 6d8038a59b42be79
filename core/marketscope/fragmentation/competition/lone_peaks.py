"""A short way to the state for r → 0, where no class fragments."""

import numpy as np

from marketscope.fragmentation.model import ModelArrays
from marketscope.fragmentation.payoffs import Takings, class_moments, takings
from marketscope.fragmentation.theory.fixed_points import find_fixed_points
from marketscope.fragmentation.theory.homogeneous import settle
from marketscope.jit import kernel

_MOST_GAIN = 2.75  # of β P; beyond it, a lone peak may be another state than `long_memory_state`


@kernel
def lone_peak_takings(model: ModelArrays) -> tuple[Takings, bool]:
    """Those of the homogeneous population, and whether each class has only one peak there."""
    classes, markets = len(model.r), len(model.theta)
    _, ratios, alone = settle(model, np.zeros((classes, markets)))
    shares = np.zeros(markets)
    for c in range(classes if alone else 0):
        scores = class_moments(model, c, ratios)[0]
        # A literal 0 would have numba compile the search a second time.
        choices = find_fixed_points(scores, model.beta[c], min(0, markets))[1]
        alone = alone and len(choices) == 1
        for m in range(markets if alone else 0):
            shares[m] += model.shares[c] * choices[0, m]
            alone = alone and model.beta[c] * scores[m] < _MOST_GAIN and 0 < ratios[m] < np.inf
    return takings(model, shares, ratios), alone
