"""The homogeneous dynamics: each class is one point that moves with its drift, and the markets'
buyer-to-seller ratios follow from the classes' choices at every instant (Eq. 5). A fast class is
the point that chooses as it does.

It is stiff at large β and crawls beside a bifurcation, so the steps are linearly implicit: the
Rosenbrock pair of Shampine and Reichelt (1997), SIAM J. Sci. Comput. 18, 1.
"""

import math
from typing import NamedTuple

import numpy as np

from marketscope.arrays import Array, Floats, Ints
from marketscope.fragmentation.loans import borrow, give_back
from marketscope.fragmentation.model import FAST, ModelArrays
from marketscope.fragmentation.theory.fast import reward, reward_table
from marketscope.fragmentation.theory.pivoting import factor_step, solve_step
from marketscope.fragmentation.theory.symmetry import orbits
from marketscope.jit import inline, kernel

_MAX_STEPS = 4000  # from one time that is asked for to the next
_JACOBIAN_STEPS = 3  # the method keeps its order with a stale Jacobian
_GAMMA = 1 / (2 + math.sqrt(2))


class Course(NamedTuple):
    attractions: Floats  # (classes, markets), the last
    probabilities: Floats  # (times, classes, markets)
    ratios: Floats  # (times, markets)
    complete: bool


@kernel
def _ratio_when_empty(model: ModelArrays, attractions: Floats, market: int) -> float:
    """Logarithms keep the ratio of a market right when next to nobody goes there."""
    classes, markets = attractions.shape
    keenest, buyers, sellers = -math.inf, 0.0, 0.0
    for c in range(classes):
        best, total = -math.inf, 0.0
        for m in range(markets):
            best = max(best, attractions[c, m])
        for m in range(markets):
            total += math.exp(model.beta[c] * (attractions[c, m] - best))
        log_choice = model.beta[c] * (attractions[c, market] - best) - math.log(total)
        earlier, keenest = keenest, max(keenest, log_choice)
        kept, visits = math.exp(earlier - keenest), model.shares[c] * math.exp(log_choice - keenest)
        buyers = kept * buyers + visits * model.p_buy[c]
        sellers = kept * sellers + visits * (1 - model.p_buy[c])
    return buyers / sellers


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
        best, total = -math.inf, 0.0
        for m in range(markets):
            attractions[c, m] = state[slots[c, m]]
            best = max(best, attractions[c, m])
        for m in range(markets):
            behind = attractions[c, m] - best
            p[c, m] = math.exp(model.beta[c] * behind) if behind else 1.0
            total += p[c, m]
        for m in range(markets):
            p[c, m] /= total
    for m in range(markets):
        buyers = sellers = 0.0
        for c in range(classes):
            buyers += p[c, m] * model.shares[c] * model.p_buy[c]
            sellers += p[c, m] * model.shares[c] * (1 - model.p_buy[c])
        empty = buyers + sellers < 1e-100
        ratios[m] = _ratio_when_empty(model, attractions, m) if empty else buyers / sellers
    fastest = 0.0
    for c in range(classes):
        for m in range(markets):
            held = 1.0 if model.r[c] == FAST else p[c, m]
            drift = reward(model, table, c, m, ratios[m]) * held - attractions[c, m]
            velocity[slots[c, m]], fastest = model.r[c] * drift, max(fastest, abs(drift))
    return fastest


@kernel
def follow(model: ModelArrays, start: Floats, rounds: Floats) -> Course:
    """The state after each of `rounds`.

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

    times, last = len(rounds), np.empty((classes, markets))
    course = last, np.empty((times, classes, markets)), np.empty((times, markets))
    owned = table, slots, state, np.empty((2, size, size)), np.empty((8, size))
    rows = np.empty(size, np.int64)
    (table, slots, state, squares, work), order = borrow(owned), borrow(rows)
    (attractions, p, ratios), model = borrow(course), borrow(model)
    jacobian, lu, trial, right = squares[0], squares[1], work[0], work[1]
    f0, f1, f2, k1, k2, k3 = work[2], work[3], work[4], work[5], work[6], work[7]
    now, step, age, attempts = 0.0, 0.02 / model.r[0], _JACOBIAN_STEPS, 0
    for stop in range(times):
        if attempts > _MAX_STEPS:
            break
        found, attempts = (attractions, p[stop], ratios[stop]), 0
        speed = _velocity(model, table, slots, state, found, f0)
        # The loop can end only after a step that stood, and so with `found` filled in for `state`.
        while not (speed <= at_rest or now >= rounds[stop]):
            attempts += 1
            if attempts > _MAX_STEPS:
                break
            for j in range(size if age >= _JACOBIAN_STEPS else 0):
                kept, state[j] = state[j], state[j] + nudge
                _velocity(model, table, slots, state, found, f1)
                state[j] = kept
                for i in range(size):
                    jacobian[i, j] = (f1[i] - f0[i]) / nudge
            age = age + 1 if age < _JACOBIAN_STEPS else 1
            h = min(step, rounds[stop] - now)
            if not factor_step(jacobian, _GAMMA * h, lu, order):
                step, age = h / 4, _JACOBIAN_STEPS
                continue
            solve_step(lu, order, f0, k1)
            for i in range(size):
                trial[i] = state[i] + 0.5 * h * k1[i]
            _velocity(model, table, slots, trial, found, f1)
            for i in range(size):
                right[i] = f1[i] - k1[i]
            solve_step(lu, order, right, k2)
            for i in range(size):
                k2[i] += k1[i]
                trial[i] = state[i] + h * k2[i]
            trial_speed = _velocity(model, table, slots, trial, found, f2)
            for i in range(size):
                right[i] = f2[i] - (6 + math.sqrt(2)) * (k2[i] - f1[i]) - 2 * (k1[i] - f0[i])
            solve_step(lu, order, right, k3)
            error = moved = 1e-300
            for i in range(size):
                error = max(error, h / 6 * abs(k1[i] - 2 * k2[i] + k3[i]))
                moved = max(moved, h * abs(k2[i]))
            allowed = min(3e-5 * scale, 0.2 * moved) + 1e-15 * scale
            if error <= allowed:
                now, speed = rounds[stop] if h < step else now + h, trial_speed
                for i in range(size):
                    state[i], f0[i] = trial[i], f2[i]
            else:
                age = _JACOBIAN_STEPS
            step = h * min(4.0, max(0.2, 0.8 * (allowed / error) ** (1 / 3)))
    give_back((owned, rows))
    return Course(last, course[1], course[2], attempts <= _MAX_STEPS)


@inline
def follow_to_rest(model: ModelArrays) -> Course:
    """From zero attractions, for kernels."""
    forever = np.empty(1)
    forever[0] = math.inf
    return follow(model, np.zeros((len(model.r), len(model.theta))), forever)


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


def are_stable(model: ModelArrays, betas: Floats, attractions: Floats) -> Array:
    """For the steady state at each row of `betas`, whether every small disturbance dies out,
    symmetric or not."""
    states = zip(betas, attractions, strict=True)
    jacobians = [_jacobian_at_rest(model._replace(beta=beta), each) for beta, each in states]
    return np.linalg.eigvals(np.nan_to_num(jacobians)).real.max(axis=1) < 1e-6


def is_stable_rest(model: ModelArrays, attractions: Floats) -> bool:
    return bool(are_stable(model, model.beta[None], attractions[None])[0])
