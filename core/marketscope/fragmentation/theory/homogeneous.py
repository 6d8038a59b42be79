"""The homogeneous population, in which all traders of a class have the same attractions."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from marketscope.arrays import Floats
from marketscope.errors import ConvergenceError
from marketscope.fragmentation.model import Model, ModelArrays
from marketscope.fragmentation.payoffs import takings
from marketscope.fragmentation.theory.dynamics import follow, is_stable_rest
from marketscope.jit import kernel


@kernel
def settle(model: ModelArrays, start: Floats) -> tuple[Floats, Floats, bool]:
    """The attractions and ratios at which the dynamics comes to rest, and whether it did."""
    forever = np.empty(1)
    forever[0] = math.inf
    state, _, ratios, converged = follow(model, start, forever)
    return state, ratios[0], converged


@dataclass(frozen=True, eq=False, repr=False)
class HomogeneousState:
    """A steady state, or, if not `converged`, where the dynamics stood when it was given up."""

    ratios: Floats  # (markets,), buyers per seller
    attractions: Floats  # (classes, markets)
    probabilities: Floats  # (classes, markets)
    shares: Floats  # (markets,), of all traders
    trades: Floats  # (markets,), in a round, for each trader of the whole population
    revenue: Floats  # (markets,), likewise
    converged: bool
    stable: bool  # whether small disturbances die out, symmetric or not

    def __repr__(self) -> str:
        status = f"converged={self.converged}, stable={self.stable}"
        return f"HomogeneousState(ratios={self.ratios.round(5).tolist()}, {status})"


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
    arrays = model.arrays()
    state, p, ratios, converged = follow(arrays, _start(model, start), np.array([np.inf]))
    stable = converged and is_stable_rest(arrays, state)
    taken = takings(arrays, arrays.shares @ p[0], ratios[0])
    return HomogeneousState(ratios[0], state, p[0], *taken, converged, stable)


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
    _, p, ratios, followed = follow(model.arrays(), _start(model, start), times)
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
