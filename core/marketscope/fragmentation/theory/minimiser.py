"""The path of least action from a peak to a saddle.

Nodes move across the path by damped Newton steps, whose banded systems cost time in proportion to
the number of nodes. That number doubles until the action, extrapolated to infinitely many nodes,
stops changing. The search for an exact action starts from the Gaussian path, if that is near.
"""

import math

import numpy as np

from marketscope.arrays import Floats
from marketscope.fragmentation.theory.action import action_terms
from marketscope.fragmentation.theory.polyline import distance, normals_of, respace
from marketscope.fragmentation.theory.trader import Trader, gaussian_at
from marketscope.jit import kernel

SEGMENTS = 32
MAX_SEGMENTS = 1024
_MAX_UNSETTLED = 128  # segments, beyond which more won't help a search that has lost its way
_FIRST_SEGMENTS = 8
_TOLERANCE = 2e-3  # the relative change of the action on doubling at which a path is resolved
_NEGLIGIBLE = 1e-12  # an action
_MAX_STEPS = 60
_SHARPEST = 80.0  # the largest βP at which a path is guessed
_LIKE_EXACT = 5.0  # beyond this βP a Gaussian path bends inward, and would mislead the exact search


@kernel
def _newton_step(gradient: Floats, bands: Floats, damping: float, step: Floats) -> float:
    """Solve for the moves of the inner nodes by banded Cholesky, and return the fall in action
    that they promise; −1 if the damped Hessian is not positive."""
    size, band = bands.shape[1], bands.shape[2]
    first, last = band // 2, size - band // 2
    factor, fall = np.empty((size, band)), 0.0
    for i in range(first, last):
        start, rest_of_step = max(first, i - band + 1), -gradient[i]
        for j in range(start, i + 1):
            rest = bands[0, i, i - j] + damping * bands[1, i, i - j]
            for k in range(start, j):
                rest -= factor[i, i - k] * factor[j, j - k]
            if j < i:
                factor[i, i - j] = rest * factor[j, 0]
                rest_of_step -= factor[i, i - j] * step[j]
            elif rest > 0:
                factor[i, 0] = 1 / math.sqrt(rest)
            else:
                return -1.0
        step[i] = rest_of_step * factor[i, 0]
        fall += 0.5 * step[i] ** 2
    for i in range(last - 1, first - 1, -1):
        for j in range(i + 1, min(last, i + band)):
            step[i] -= factor[j, j - i] * step[j]
        step[i] *= factor[i, 0]
    return fall


@kernel
def _moved(nodes: Floats, normals: Floats, step: Floats) -> tuple[Floats, float]:
    """The nodes after a step, and the most that a segment changes relative to its length.

    A step that could fold the path is shortened.
    """
    count, width, axes = normals.shape
    moved, strain = np.zeros((count, axes)), 0.0
    for node in range(1, count):
        for normal in range(width):
            for i in range(axes):
                moved[node, i] += step[node * width + normal] * normals[node, normal, i]
        strain = max(strain, distance(moved, node, node - 1) / distance(nodes, node, node - 1))
    share = min(1.0, 0.8 / strain)
    for node in range(count):
        for i in range(axes):
            moved[node, i] = nodes[node, i] + share * moved[node, i]
    return moved, share * strain


@kernel
def _relax(trader: Trader, nodes: Floats) -> tuple[Floats, float, Floats, bool]:
    """Minimise at one resolution. Returns nodes, action, its slopes and whether it settled."""
    normals = normals_of(nodes)
    action, slopes, gradient, bands = action_terms(trader, nodes, normals)
    step, damping, strained = np.zeros(len(gradient)), 0.0, 0.0
    earlier = math.inf
    for attempt in range(_MAX_STEPS):
        # A path through another fixed point has a kink there, and Newton's test is never met.
        if attempt % 12 == 0:
            if abs(earlier - action) <= 1e-5 * action:
                return nodes, action, slopes, True
            earlier = action
        fall = _newton_step(gradient, bands, damping, step)
        if 0 <= fall <= 1e-6 * action + _NEGLIGIBLE**2 and damping < 0.1:
            return nodes, action - fall, slopes, True
        if fall >= 0:
            trial, strain = _moved(nodes, normals, step)
            trial_normals = normals_of(trial)
            terms = action_terms(trader, trial, trial_normals)
            if terms[0] < action:
                nodes, normals, strained = trial, trial_normals, strained + strain
                if strained > 0.7 and attempt < _MAX_STEPS // 2:
                    nodes, strained = respace(trader, nodes, len(nodes) - 1), 0.0
                    normals = normals_of(nodes)
                    terms = action_terms(trader, nodes, normals)
                action, slopes, gradient, bands = terms
                damping = damping / 4 if damping > 1e-3 else 0.0
                continue
        damping = max(4 * damping, 0.02)
    return nodes, action, slopes, False


@kernel
def _first_guess(trader: Trader, peak: Floats, saddle: Floats, segments: int) -> Floats:
    """The cheapest of a straight path and some that first let the attractions fade.

    An attraction can only grow while its market is chosen, so at large β a trader must forget the
    old market almost entirely before learning a new one.
    """
    markets, axes = trader.corners.shape
    ceiling, fixed = 0.0, np.zeros((0, 0, 0))
    for market in range(markets):
        ceiling = max(ceiling, min(peak[market], saddle[market]))
    best, least = np.zeros((0, 0)), math.inf
    for guess in range(16):
        nodes = np.zeros((3, axes))
        for market in range(markets):
            knee = min(peak[market], saddle[market], ceiling)
            if guess == 0:
                knee = 0.5 * (peak[market] + saddle[market])
            for i in range(axes):
                nodes[0, i] += peak[market] * trader.corners[market, i]
                nodes[1, i] += knee * trader.corners[market, i]
                nodes[2, i] += saddle[market] * trader.corners[market, i]
        for _ in range(2):
            nodes = respace(trader, nodes, segments)
        action = action_terms(trader, nodes, fixed)[0]
        if guess == 0 or action < least:
            best, least = nodes, action
        if guess > 0:
            ceiling *= 0.5
        if ceiling * trader.beta < 1:
            break
    return best


@kernel
def _start(trader: Trader, peak: Floats, saddle: Floats, segments: int) -> Floats:
    """The nodes from which to search."""
    beta, highest = trader.beta, 0.0
    for market in range(len(peak)):
        highest = max(highest, peak[market], 2 * saddle[market])
    if trader.exact and beta * highest > _LIKE_EXACT:
        return _first_guess(trader, peak, saddle, segments)
    milder = gaussian_at(trader, min(beta, _SHARPEST / highest))
    nodes = _first_guess(milder, peak, saddle, segments)
    # The corner of a path at large β is too sharp to guess, so it is followed from a milder one.
    while milder.beta < beta:
        nodes = _relax(milder, nodes)[0]
        if len(nodes) > SEGMENTS:
            milder = gaussian_at(trader, min(beta, 1.5 * milder.beta))
        nodes = respace(milder, nodes, min(2 * (len(nodes) - 1), SEGMENTS))
    return _relax(milder, nodes)[0] if trader.exact else nodes


@kernel
def least_action(
    trader: Trader, peak: Floats, saddle: Floats, segments: int
) -> tuple[Floats, float, Floats, bool]:
    """The best path between two sets of attractions, with at least `segments` segments.

    Returns its nodes in y, its action, the action's derivatives in the fills, shape (2, markets),
    and whether it converged.
    """
    nodes = _start(trader, peak, saddle, min(segments, _FIRST_SEGMENTS))
    nodes, coarse, coarse_slopes, _ = _relax(trader, nodes)
    previous = coarse
    while True:
        count = 2 * (len(nodes) - 1)
        nodes, fine, slopes, settled = _relax(trader, respace(trader, nodes, count))
        action = max(fine + (fine - coarse) / 3, 0.0)  # the error falls as 1/segments²
        allowed = _TOLERANCE * action + _NEGLIGIBLE
        converged = settled and abs(action - previous) <= allowed >= abs(action - fine) / 3
        hopeless = count >= (MAX_SEGMENTS if settled else _MAX_UNSETTLED)
        if (converged or hopeless) and count >= segments:
            for moment in range(2):
                for market in range(slopes.shape[1]):
                    change = slopes[moment, market] - coarse_slopes[moment, market]
                    slopes[moment, market] += change / 3
            return nodes, action, slopes, converged
        previous, coarse, coarse_slopes = action, fine, slopes
