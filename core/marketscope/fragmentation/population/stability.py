"""Whether an r → 0 state outlasts a small disturbance.

Time scales part in this limit. With the weights frozen, the ratios must relax back. Then, with the
ratios keeping up, traders must cross between large peaks so as to undo a change of the weights;
of two such crossings, the one over the lower barrier is infinitely faster.
"""

from itertools import product

import numpy as np

from marketscope.arrays import Array, Floats
from marketscope.fragmentation.model import Model
from marketscope.fragmentation.population.balance import Balance, jacobian_at
from marketscope.fragmentation.population.continuation import Point
from marketscope.fragmentation.population.groups import choice_slopes
from marketscope.fragmentation.theory.fast import reward_table
from marketscope.fragmentation.theory.landscape import Landscape

_ON_KINK = 1e-7  # in log f
_SLOWER = 0.03  # stands for the ratio of the rates of two crossings
_NEUTRAL = 1e-5  # a change of weights that moves no ratio is undone by the crossings alone


def is_stable(model: Model, point: Point) -> bool:
    """A state on a kink of the payoffs counts as stable if it is so on each side."""
    arrays, groups, markets = model.arrays(), point.groups, model.markets
    table, slopes = reward_table(arrays), choice_slopes(arrays, groups)
    problem = Balance(arrays, groups, np.eye(markets + len(point.weights)), point.logs, 0.0)
    large = np.flatnonzero(point.weights > 0)
    crossing, slowest = _crossing_rates(model, point)
    kinked = np.abs(point.logs + np.log(table[0, :, 0])) < _ON_KINK
    for side in product(*[(-2 * _ON_KINK, 2 * _ON_KINK) if on else (0.0,) for on in kinked]):
        z = np.concatenate([point.logs + side, point.weights])
        jacobian = jacobian_at(problem, table, slopes, z)
        fast = jacobian[:markets, :markets]
        if np.linalg.eigvals(fast).real.max() >= 0:
            return False
        ratio_shifts = np.linalg.solve(fast, -jacobian[:markets, markets + large])
        deepening = jacobian[markets + large, :markets] @ ratio_shifts
        if np.linalg.eigvals(crossing @ deepening).real.max() > _NEUTRAL * slowest:
            return False
    return True


def _crossing_rates(model: Model, point: Point) -> tuple[Floats, float]:
    """How the large groups' weights change as they deepen, and the slowest rate in that."""
    classes, large = point.groups.classes, point.weights > 0
    barriers = np.full(len(classes), np.inf)
    for trader_class in range(model.classes):
        members = classes == trader_class
        if large[members].sum() > 1 and large.sum() == model.classes + 1:
            barriers[members] = 0.0  # the only crossing has no other to be faster than
        elif large[members].sum() > 1:
            landscape = Landscape(model, np.exp(point.logs), trader_class, action=point.action)
            barriers[members] = _barriers(landscape, large[members])
    barriers, classes = barriers[large], classes[large]
    lower = barriers[:, None] > barriers * (1 + 1e-3)
    rates = _SLOWER ** np.unique(lower.sum(axis=1), return_inverse=True)[1]
    together = (classes[:, None] == classes) * rates
    exchange = np.diag(rates) - rates[:, None] * together / together.sum(axis=1, keepdims=True)
    return exchange, float(rates.min())


def _barriers(landscape: Landscape, large: Array) -> Floats:
    """From each peak, the height of the lowest pass to another large one."""
    depths = [peak.depth for peak in landscape.peaks]
    passes = np.full((len(depths), len(depths)), np.inf)
    for path in landscape.escape_paths:
        for other in path.beyond:
            passes[path.peak, other] = min(
                passes[path.peak, other], depths[path.peak] + path.action
            )
    for via in range(len(depths)):
        passes = np.minimum(passes, np.maximum(passes[:, via, None], passes[via]))
    np.fill_diagonal(passes, np.inf)
    return passes[:, large].min(axis=1)
