"""The homogeneous dynamics: each class is one point that moves with its drift, and the markets'
buyer-to-seller ratios follow from the classes' choices at every instant (Eq. 5). A fast class is
the point that chooses as it does.

It is stiff at large β and crawls beside a bifurcation, so the steps are linearly implicit: the
Rosenbrock pair of Shampine and Reichelt (1997).
"""

import math

import numpy as np

from marketscope.arrays import Floats, Ints
from marketscope.fragmentation.model import FAST, ModelArrays
from marketscope.fragmentation.theory.fast import reward, reward_table
from marketscope.fragmentation.theory.symmetry import orbits
from marketscope.jit import kernel

_MAX_STEPS = 4000  # from one time that is asked for to the next
_JACOBIAN_STEPS = 3  # the method keeps its order with a stale Jacobian
_GAMMA = 1 / (2 + math.sqrt(2))


@kernel
def _choices(model: ModelArrays, attractions: Floats, p: Floats, ratios: Floats) -> None:
    """Fill in the choice probabilities and the ratios.

    Logarithms keep the ratio of a market right when next to nobody goes there.
    """
    classes, markets = attractions.shape
    for c in range(classes):
        best, total = -math.inf, 0.0
        for m in range(markets):
            best = max(best, attractions[c, m])
        for m in range(markets):
            p[c, m] = model.beta[c] * (attractions[c, m] - best)
            total += math.exp(p[c, m])
        log_total = math.log(total)
        for m in range(markets):
            p[c, m] -= log_total
    for m in range(markets):
        keenest, buyers, sellers = -math.inf, 0.0, 0.0
        for c in range(classes):
            keenest = max(keenest, p[c, m])
        scale = math.exp(keenest)
        for c in range(classes):
            relative = math.exp(p[c, m] - keenest) if p[c, m] < keenest else 1.0
            buyers += relative * model.shares[c] * model.p_buy[c]
            sellers += relative * model.shares[c] * (1 - model.p_buy[c])
            p[c, m] = relative * scale
        ratios[m] = buyers / sellers


@kernel
def _velocity(
    model: ModelArrays,
    table: Floats,
    slots: Ints,
    state: Floats,
    found: tuple[Floats, Floats, Floats],
    velocity: Floats,
) -> float:
    """Fill in the change per round, and the attractions, choices and ratios in `found`.

    `state[slots[c, m]]` is an attraction. Returns the largest drift.
    """
    attractions, p, ratios = found
    classes, markets = slots.shape
    for c in range(classes):
        for m in range(markets):
            attractions[c, m] = state[slots[c, m]]
    _choices(model, attractions, p, ratios)
    fastest = 0.0
    for c in range(classes):
        for m in range(markets):
            held = 1.0 if model.r[c] == FAST else p[c, m]
            drift = reward(model, table, c, m, ratios[m]) * held - attractions[c, m]
            velocity[slots[c, m]], fastest = model.r[c] * drift, max(fastest, abs(drift))
    return fastest


@kernel
def _factor(jacobian: Floats, weight: float, lu: Floats, order: Ints) -> bool:
    """LU with row pivoting of 1 − weight × Jacobian. False if its determinant isn't positive: the
    step would then outrun an instability, and could come to rest on an unstable state."""
    size, positive = len(order), True
    for i in range(size):
        order[i] = i
        for j in range(size):
            lu[i, j] = (i == j) - weight * jacobian[i, j]
    for k in range(size):
        for i in range(k + 1, size):
            if abs(lu[order[i], k]) > abs(lu[order[k], k]):
                order[k], order[i], positive = order[i], order[k], not positive
        pivot = order[k]
        positive = positive == (lu[pivot, k] > 0)
        for i in range(k + 1, size):
            row = order[i]
            lu[row, k] /= lu[pivot, k]
            for j in range(k + 1, size):
                lu[row, j] -= lu[row, k] * lu[pivot, j]
    return positive


@kernel
def _solve(lu: Floats, order: Ints, right: Floats, solution: Floats) -> None:
    for i in range(len(order)):
        rest = right[order[i]]
        for j in range(i):
            rest -= lu[order[i], j] * solution[j]
        solution[i] = rest
    for i in range(len(order) - 1, -1, -1):
        rest = solution[i]
        for j in range(i + 1, len(order)):
            rest -= lu[order[i], j] * solution[j]
        solution[i] = rest / lu[order[i], i]


@kernel
def follow(
    model: ModelArrays, start: Floats, rounds: Floats
) -> tuple[Floats, Floats, Floats, bool]:
    """The last attractions, the choices and ratios after each of `rounds`, and success.

    Attractions that a symmetry ties together are one unknown, or rounding would part them. A step's
    error is also kept small beside the distance it covers, so that the state leaves an unstable one
    however close it passes.
    """
    classes, markets = start.shape
    slots, state, size = orbits(model, start), np.empty(start.size), 0
    table, scale, keenest = reward_table(model), 0.1 * model.sigma_bid, 10.0
    for c in range(classes):
        keenest = max(keenest, model.beta[c])
        for m in range(markets):
            scale = max(scale, abs(table[c, m, 1]), abs(table[c, m, 2]))
            tied_class, tied_market = divmod(slots[c, m], markets)
            if tied_class == c and tied_market == m:
                slots[c, m], state[size], size = size, start[c, m], size + 1
            else:
                slots[c, m] = slots[tied_class, tied_market]
    at_rest, nudge = 1e-13 * keenest * scale, 1e-8 * scale

    attractions = np.empty((classes, markets))
    p, ratios = np.empty((len(rounds), classes, markets)), np.empty((len(rounds), markets))
    jacobian, lu, order = np.empty((size, size)), np.empty((size, size)), np.empty(size, np.int64)
    work = np.empty((8, size))
    trial, f0, f1, f2, right = work[0], work[1], work[2], work[3], work[4]
    k1, k2, k3 = work[5], work[6], work[7]
    now, step, age = 0.0, 0.02 / model.r[0], _JACOBIAN_STEPS
    for stop in range(len(rounds)):
        found = (attractions, p[stop], ratios[stop])
        for attempt in range(_MAX_STEPS + 1):
            if _velocity(model, table, slots, state, found, f0) <= at_rest or now >= rounds[stop]:
                break
            if attempt == _MAX_STEPS:
                return attractions, p, ratios, False
            for j in range(size if age >= _JACOBIAN_STEPS else 0):
                kept, state[j] = state[j], state[j] + nudge
                _velocity(model, table, slots, state, found, f1)
                state[j] = kept
                for i in range(size):
                    jacobian[i, j] = (f1[i] - f0[i]) / nudge
            age = age + 1 if age < _JACOBIAN_STEPS else 1
            h = min(step, rounds[stop] - now)
            if not _factor(jacobian, _GAMMA * h, lu, order):
                step, age = h / 4, _JACOBIAN_STEPS
                continue
            _solve(lu, order, f0, k1)
            for i in range(size):
                trial[i] = state[i] + 0.5 * h * k1[i]
            _velocity(model, table, slots, trial, found, f1)
            for i in range(size):
                right[i] = f1[i] - k1[i]
            _solve(lu, order, right, k2)
            for i in range(size):
                k2[i] += k1[i]
                trial[i] = state[i] + h * k2[i]
            _velocity(model, table, slots, trial, found, f2)
            for i in range(size):
                right[i] = f2[i] - (6 + math.sqrt(2)) * (k2[i] - f1[i]) - 2 * (k1[i] - f0[i])
            _solve(lu, order, right, k3)
            error = moved = 1e-300
            for i in range(size):
                error = max(error, h / 6 * abs(k1[i] - 2 * k2[i] + k3[i]))
                moved = max(moved, h * abs(k2[i]))
            allowed = min(3e-5 * scale, 0.2 * moved) + 1e-15 * scale
            if error <= allowed:
                now = rounds[stop] if h < step else now + h
                for i in range(size):
                    state[i] = trial[i]
            else:
                age = _JACOBIAN_STEPS
            step = h * min(4.0, max(0.2, 0.8 * (allowed / error) ** (1 / 3)))
    return attractions, p, ratios, True


@kernel
def _jacobian_at_rest(model: ModelArrays, attractions: Floats) -> Floats:
    """How the change per round answers to each attraction on its own, ties and all."""
    classes, markets = attractions.shape
    size, table = classes * markets, reward_table(model)
    slots, state = np.empty((classes, markets), np.int64), np.empty(size)
    for index in range(size):
        c, m = divmod(index, markets)
        slots[c, m], state[index] = index, attractions[c, m]
    found = np.empty((classes, markets)), np.empty((classes, markets)), np.empty(markets)
    jacobian, below, nudge = np.empty((size, size)), np.empty(size), 1e-7
    for j in range(size):  # to either side, since symmetric states lie on the payoffs' kinks
        state[j] -= nudge
        _velocity(model, table, slots, state, found, below)
        state[j] += 2 * nudge
        _velocity(model, table, slots, state, found, jacobian[j])
        state[j] -= nudge
        for i in range(size):
            jacobian[j, i] = (jacobian[j, i] - below[i]) / (2 * nudge * model.r[0])
    return jacobian


def is_stable_rest(model: ModelArrays, attractions: Floats) -> bool:
    """Whether every small disturbance of a steady state dies out, symmetric or not."""
    jacobian = np.nan_to_num(_jacobian_at_rest(model, attractions))
    return bool(np.linalg.eigvals(jacobian).real.max() < 1e-6)
