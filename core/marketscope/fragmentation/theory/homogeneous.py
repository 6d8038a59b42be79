"""The homogeneous population: each class is one point that moves with its drift, and the markets'
buyer-to-seller ratios follow from the classes' choices at every instant (Eq. 5)."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from marketscope.arrays import Floats, Ints
from marketscope.errors import ConvergenceError
from marketscope.fragmentation.model import Model, ModelArrays
from marketscope.fragmentation.payoffs import moments, order_table
from marketscope.fragmentation.theory.symmetry import orbits
from marketscope.jit import kernel

_AT_REST = 1e-12  # the largest drift of a steady state, relative to the largest score
_MAX_WORK = 1_500_000  # steps times attractions


@kernel
def population_choices(model: ModelArrays, attractions: Floats, p: Floats, ratios: Floats) -> None:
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
def _integrate(
    model: ModelArrays, labels: Ints, state: Floats, rounds: float, p: Floats, ratios: Floats
) -> bool:
    """Move `state` on by `rounds`, or until it rests; False if that takes too many steps.

    The steps are Bogacki and Shampine's. Their error is also kept small beside the distance they
    cover, so that the state comes to rest to rounding, and leaves an unstable one however close it
    passes. Attractions with one label get one drift, or rounding would break their symmetry.
    """
    classes, markets = state.shape
    table, scale = order_table(model), 0.0
    for m in range(markets):
        scale = max(scale, table[m, 1], table[m, 3])
    slopes, trial = np.zeros((4, classes, markets)), state.copy()
    step, stage = 0.0, 3  # a step of length 0 finds the first slope
    for _ in range(3 * _MAX_WORK // state.size):
        population_choices(model, trial, p, ratios)
        fastest = 0.0
        for c in range(classes):
            for m in range(markets):
                if labels[c, m] == c * markets + m:
                    score = moments(table, m, model.p_buy[c], ratios[m])[0]
                    drift = score * p[c, m] - trial[c, m]
                    slopes[stage, c, m], fastest = model.r[c] * drift, max(fastest, abs(drift))
                else:
                    twin_class, twin_market = divmod(labels[c, m], markets)
                    slopes[stage, c, m] = slopes[stage, twin_class, twin_market]
        if stage == 3:
            error = moved = 0.0
            for c in range(classes):
                for m in range(markets):
                    miss = -5 / 72 * slopes[0, c, m] + slopes[1, c, m] / 12
                    miss += slopes[2, c, m] / 9 - slopes[3, c, m] / 8
                    error = max(error, step * abs(miss))
                    moved = max(moved, abs(trial[c, m] - state[c, m]))
            allowed = min(1e-5 * scale, 0.01 * moved) + 1e-15 * scale
            if error <= allowed:
                for c in range(classes):
                    for m in range(markets):
                        state[c, m], slopes[0, c, m] = trial[c, m], slopes[3, c, m]
                rounds -= step
                if rounds <= 0 or fastest <= _AT_REST * scale:
                    return True
            change = min(3.0, max(0.2, 0.8 * (allowed / error) ** (1 / 3)))
            step = min(step * change if step > 0 else 1e-3 / model.r[0], rounds)
        stage = stage % 3 + 1
        for c in range(classes):
            for m in range(markets):
                if stage < 3:
                    slope = 0.25 * (stage + 1) * slopes[stage - 1, c, m]
                else:
                    slope = (2 * slopes[0, c, m] + 3 * slopes[1, c, m] + 4 * slopes[2, c, m]) / 9
                trial[c, m] = state[c, m] + step * slope
    return False


@kernel
def _follow(
    model: ModelArrays, start: Floats, rounds: Floats
) -> tuple[Floats, Floats, Floats, bool]:
    """The last attractions, the choices and ratios after each of `rounds`, and success."""
    classes, markets = start.shape
    state, labels = start.copy(), orbits(model, start)
    p, ratios = np.empty((len(rounds), classes, markets)), np.empty((len(rounds), markets))
    for k in range(len(rounds)):
        wait = rounds[k] - rounds[k - 1] if k else rounds[0]
        if not _integrate(model, labels, state, wait, p[k], ratios[k]):
            return state, p, ratios, False
    return state, p, ratios, True


@kernel
def settle(model: ModelArrays, start: Floats) -> tuple[Floats, Floats, bool]:
    """The attractions and ratios at which the dynamics comes to rest, and whether it did."""
    forever = np.empty(1)
    forever[0] = math.inf
    state, _, ratios, converged = _follow(model, start, forever)
    return state, ratios[0], converged


@dataclass(frozen=True, eq=False, repr=False)
class HomogeneousState:
    """A steady state, or, if not `converged`, where the dynamics stood when it was given up."""

    ratios: Floats  # (markets,), buyers per seller
    attractions: Floats  # (classes, markets)
    probabilities: Floats  # (classes, markets)
    converged: bool

    def __repr__(self) -> str:
        ratios = self.ratios.round(5).tolist()
        return f"HomogeneousState(ratios={ratios}, converged={self.converged})"


@dataclass(frozen=True, eq=False, repr=False)
class HomogeneousDynamics:
    """The homogeneous population over time."""

    rounds: Floats  # (times,)
    ratios: Floats  # (times, markets)
    probabilities: Floats  # (times, classes, markets)

    def __repr__(self) -> str:
        last = self.ratios[-1].round(5).tolist()
        return f"HomogeneousDynamics({len(self.rounds)} times, last ratios={last})"


def homogeneous_state(model: Model, start: ArrayLike | None = None) -> HomogeneousState:
    """The steady state reached from the attractions `start` (classes, markets), by default zero.

    It keeps every symmetry that the model and the start share, even where that state is unstable.
    """
    state, p, ratios, converged = _follow(model.arrays(), _start(model, start), np.array([np.inf]))
    return HomogeneousState(ratios[0], state, p[0], converged)


def homogeneous_dynamics(
    model: Model, rounds: ArrayLike, start: ArrayLike | None = None
) -> HomogeneousDynamics:
    """The ratios and choices after each of `rounds`, from the attractions `start` (Fig. 7).

    The paper's time is t = rounds × r.
    """
    times = np.array(rounds, dtype=float, ndmin=1)
    if times.ndim > 1 or not times.size or not np.isfinite(times).all():
        raise ValueError("rounds must be a list of finite numbers")
    if (np.diff(times, prepend=0) < 0).any():
        raise ValueError("rounds must be in rising order, from 0 on")
    _, p, ratios, followed = _follow(model.arrays(), _start(model, start), times)
    if not followed:
        raise ConvergenceError(
            "the homogeneous dynamics changes too fast to be followed for so many rounds; "
            "ask for fewer, or lower β"
        )
    return HomogeneousDynamics(times, ratios, p)


def _start(model: Model, start: ArrayLike | None) -> Floats:
    shape = (model.classes, model.markets)
    attractions = np.zeros(shape) if start is None else np.array(start, dtype=float, order="C")
    if attractions.shape != shape or not (np.abs(attractions) <= 1e6).all():
        raise ValueError(
            f"start needs an attraction between −1e6 and 1e6 for each of the {shape[0]} classes "
            f"and {shape[1]} markets"
        )
    return attractions
