"""The homogeneous population, in which all traders of a class have the same attractions."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from marketscope.arrays import Floats
from marketscope.errors import ConvergenceError
from marketscope.fragmentation.model import Model, ModelArrays
from marketscope.fragmentation.payoffs import markets_frame, takings
from marketscope.fragmentation.theory.dynamics import follow, is_stable_rest
from marketscope.frames import DataFrame, from_columns


class Rest(NamedTuple):
    attractions: Floats  # (classes, markets)
    probabilities: Floats  # (classes, markets)
    ratios: Floats  # (markets,)
    converged: bool


def settle(model: ModelArrays, start: Floats | None = None) -> Rest:
    """Where the dynamics comes to rest, by default from zero attractions."""
    start = np.zeros((len(model.r), len(model.theta))) if start is None else start
    attractions, p, ratios, converged = follow(model, start, np.array([np.inf]))
    return Rest(attractions, p[0], ratios[0], converged)


@dataclass(frozen=True, eq=False, repr=False)
class HomogeneousState:
    """A steady state in which all traders of a class are alike, from `homogeneous_state`.

    Attributes
    ----------
    ratios : ndarray of shape (markets,)
        Buyers per seller.
    attractions, probabilities : ndarray of shape (classes, markets)
        Each class's attraction to each market, and its chance of going there.
    shares : ndarray of shape (markets,)
        Of all traders, those who go to each market in a round.
    trades, revenue : ndarray of shape (markets,)
        In a round, for each trader of the whole population.
    converged : bool
        If not, the rest is where the dynamics stood when it was given up.
    stable : bool
        Whether small disturbances die out, symmetric or not.

    References
    ----------
    Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021), section 5.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> fr.homogeneous_state(fr.Model(T=0.4)).shares.round(2)
    array([0.33, 0.34, 0.33])
    """

    ratios: Floats
    attractions: Floats
    probabilities: Floats
    shares: Floats
    trades: Floats
    revenue: Floats
    converged: bool
    stable: bool

    def to_frame(self) -> DataFrame:
        """A row for each market, with `choice_c` and `attraction_c` for class c."""
        return markets_frame(self, choice=self.probabilities, attraction=self.attractions)

    def __repr__(self) -> str:
        status = f"converged={self.converged}, stable={self.stable}"
        return f"HomogeneousState(ratios={self.ratios.round(5).tolist()}, {status})"


@dataclass(frozen=True, eq=False, repr=False)
class HomogeneousDynamics:
    """The homogeneous population over time, from `homogeneous_dynamics`.

    Attributes
    ----------
    rounds : ndarray of shape (times,)
        As they were asked for.
    ratios : ndarray of shape (times, markets)
        Buyers per seller.
    probabilities : ndarray of shape (times, classes, markets)
        Of going to each market.

    References
    ----------
    Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021), Fig. 7.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> fr.homogeneous_dynamics(fr.Model(), [0, 100]).probabilities.shape
    (2, 2, 3)
    """

    rounds: Floats
    ratios: Floats
    probabilities: Floats

    def to_frame(self) -> DataFrame:
        """A row for each round, with `ratio_m` and `choice_c_m` for class c and market m."""
        columns = {"round": self.rounds, "ratio": self.ratios, "choice": self.probabilities}
        return from_columns(columns, "round")

    def __repr__(self) -> str:
        last = self.ratios[-1].round(5).tolist()
        return f"HomogeneousDynamics({len(self.rounds)} times, last ratios={last})"


def homogeneous_state(model: Model, start: ArrayLike | None = None) -> HomogeneousState:
    """Find the steady state in which all traders of a class have the same attractions.

    It keeps every symmetry that the model and the start share, even where that state is unstable.

    Parameters
    ----------
    model : Model
        The markets and the traders.
    start : array_like of shape (classes, markets), optional
        The attractions to start from, by default zero.

    Returns
    -------
    HomogeneousState
        Check that it has `converged`.

    Raises
    ------
    ValueError
        If `start` doesn't fit the model.

    References
    ----------
    Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021), section 5.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> fr.homogeneous_state(fr.Model(theta=(0.2, 0.5, 0.8), T=0.3)).ratios.round(4)
    array([1.0749, 1.    , 0.9303])
    """
    arrays = model.arrays()
    state, p, ratios, converged = settle(arrays, _start(model, start))
    stable = converged and is_stable_rest(arrays, state)
    taken = takings(arrays, arrays.shares @ p, ratios)
    return HomogeneousState(ratios, state, p, *taken, converged, stable)


def homogeneous_dynamics(
    model: Model, rounds: ArrayLike, start: ArrayLike | None = None
) -> HomogeneousDynamics:
    """Follow a population in which all traders of a class have the same attractions.

    Parameters
    ----------
    model : Model
        The markets and the traders.
    rounds : array_like
        When to look, in rising order. The paper's time is t = rounds × r.
    start : array_like of shape (classes, markets), optional
        The attractions to start from, by default zero.

    Returns
    -------
    HomogeneousDynamics
        The ratios and choices at those times.

    Raises
    ------
    ValueError
        If `rounds` don't rise, or `start` doesn't fit the model.
    ConvergenceError
        If the population changes too fast to be followed for so long.

    References
    ----------
    Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021), Fig. 7.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> model = fr.Model(theta=(0.2, 0.5, 0.8), T=0.3, r=0.01)
    >>> fr.homogeneous_dynamics(model, [100, 500]).ratios[:, 0].round(3)
    array([1.05 , 1.089])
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
