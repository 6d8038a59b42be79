"""The path of least action from a peak to a saddle.

Nodes move across the path by damped Newton steps, whose banded systems cost time in proportion to
the number of nodes. That number doubles until the action, extrapolated to infinitely many nodes,
stops changing. The search for an exact action starts from the Gaussian path, if that is near.
"""

import math
from typing import NamedTuple

import numpy as np

from marketscope.arrays import Floats
from marketscope.fragmentation.lanes import load, store
from marketscope.fragmentation.loans import borrow
from marketscope.fragmentation.theory.action import action_terms
from marketscope.fragmentation.theory.batches import BATCH
from marketscope.fragmentation.theory.polyline import distance, normals_of, respace
from marketscope.fragmentation.theory.trader import Trader, gaussian_at
from marketscope.jit import inline, kernel

SEGMENTS = 32
MAX_SEGMENTS = 1024
_MAX_UNSETTLED = 128  # segments, beyond which more won't help a search that has lost its way
FIRST_SEGMENTS = BATCH
_LAST_FALL = 1e-4  # of the action; Newton's method foretells a smaller one to about 1e-6
_TOLERANCE = 2e-3  # the relative change of the action on doubling at which a path is resolved
_NEGLIGIBLE = 1e-12  # an action
_MAX_STEPS = 60
_SHARPEST = 80.0  # the largest βP at which a path is guessed
_LIKE_EXACT = 5.0  # beyond this βP a Gaussian path bends inward, and would mislead the exact search


class Path(NamedTuple):
    nodes: Floats  # in y
    action: float
    slopes: Floats  # (2, markets), of the action in the fills
    converged: bool


@kernel
def _newton_step(gradient: Floats, bands: Floats, damping: float, step: Floats) -> float:
    """Solve for the moves of the inner nodes, and return the fall in action that they promise; −1
    if the damped Hessian is not positive.

    By a banded LDLᵀ: Golub and Van Loan (2013), Matrix Computations, section 4.3.
    """
    size, band = bands.shape[1], bands.shape[2]
    first, last, stride = band // 2, size - band // 2, band + BATCH
    columns, fall = np.zeros((size, stride)), 0.0  # padded, so that a whole batch can be read
    for j in range(first, last):
        step[j] = -gradient[j]
        for below in range(min(band, last - j)):
            columns[j, below] = bands[0, j, below] + damping * bands[1, j, below]
    for j in range(first, last):
        if not columns[j, 0] > 0:
            return -1.0
        inverse, length = 1 / columns[j, 0], min(band - j % first, last - j)
        for below in range(1, length):
            share = columns[j, below] * inverse
            step[j + below] -= share * step[j]
            for start in range(0, length - below, BATCH):
                at, source = (j + below) * stride + start, j * stride + below + start
                store(columns, at, load(columns, at) - load(columns, source) * share)
        fall += 0.5 * step[j] * step[j] * inverse
        columns[j, 0] = inverse
    for j in range(last - 1, first - 1, -1):
        rest = step[j]
        for below in range(min(band, last - j) - 1, 0, -1):
            rest -= columns[j, below] * step[j + below]
        step[j] = rest * columns[j, 0]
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
def _relax(trader: Trader, nodes: Floats) -> Path:
    """Minimise at one resolution."""
    normals = normals_of(nodes)
    action, slopes, gradient, bands = action_terms(trader, nodes, normals)
    step, damping, strained = np.zeros(len(gradient)), 0.0, 0.0
    earlier = math.inf
    for attempt in range(_MAX_STEPS):
        # A path through another fixed point has a kink there, and Newton's test is never met.
        if attempt % 12 == 0:
            if abs(earlier - action) <= 1e-5 * action:
                return Path(nodes, action, slopes, True)
            earlier = action
        fall = _newton_step(gradient, bands, damping, step)
        if fall >= 0:
            trial, strain = _moved(nodes, normals, step)
            small = _LAST_FALL if damping == 0 and strain < 0.1 else _LAST_FALL / 100
            if fall <= small * action + _NEGLIGIBLE**2 and damping < 0.1:
                return Path(trial if strain < 0.1 else nodes, action - fall, slopes, True)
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
    return Path(nodes, action, slopes, False)


@inline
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
def least_action(trader: Trader, peak: Floats, saddle: Floats, segments: int) -> Path:
    """The best path between two sets of attractions, with at least `segments` segments.

    With `FIRST_SEGMENTS` it is left unrefined, and its action is a few percent too high.
    """
    trader, peak, saddle = borrow((trader, peak, saddle))
    beta, highest = trader.beta, 0.0
    for market in range(len(peak)):
        highest = max(highest, peak[market], 2 * saddle[market])
    direct = trader.exact and beta * highest > _LIKE_EXACT
    milder = trader if direct else gaussian_at(trader, min(beta, _SHARPEST / highest))
    nodes = _first_guess(milder, peak, saddle, min(segments, FIRST_SEGMENTS))
    # The corner of a path at large β is too sharp to guess, so it is followed from a milder one.
    while milder.beta < beta:
        nodes = _relax(milder, nodes).nodes
        if len(nodes) > SEGMENTS:
            milder = gaussian_at(trader, min(beta, 1.5 * milder.beta))
        nodes = respace(milder, nodes, min(2 * (len(nodes) - 1), SEGMENTS))
    if trader.exact and not direct:
        nodes = _relax(milder, nodes).nodes
    coarse = _relax(trader, nodes)
    previous = coarse.action
    while segments > FIRST_SEGMENTS:
        count = 2 * (len(coarse.nodes) - 1)
        fine = _relax(trader, respace(trader, coarse.nodes, count))
        # The error falls as 1/segments² (Richardson 1911, Phil. Trans. R. Soc. A 210, 307).
        action = max(fine.action + (fine.action - coarse.action) / 3, 0.0)
        change = max(abs(action - previous), abs(action - fine.action) / 3)
        converged = fine.converged and change <= _TOLERANCE * action + _NEGLIGIBLE
        hopeless = count >= (MAX_SEGMENTS if fine.converged else _MAX_UNSETTLED)
        if (converged or hopeless) and count >= segments:
            slopes = fine.slopes
            for side in range(2):
                for market in range(slopes.shape[1]):
                    slopes[side, market] += (slopes[side, market] - coarse.slopes[side, market]) / 3
            return Path(fine.nodes, action, slopes, converged)
        previous, coarse = action, fine
    return coarse
