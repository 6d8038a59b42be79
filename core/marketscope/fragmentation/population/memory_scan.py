"""Market shares against the forgetting rate r: simulated, by Eq. 4, and in the limit r → 0."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain, takewhile
from operator import not_

import numpy as np

from marketscope.arrays import Array, Floats
from marketscope.fragmentation.auction.simulation import Simulation
from marketscope.fragmentation.model import Model
from marketscope.fragmentation.population.density import stationary_density_steps
from marketscope.fragmentation.population.long_memory import (
    LongMemoryState,
    long_memory_state_steps,
)
from marketscope.fragmentation.population.settling import FreshRun, confirm, share_played
from marketscope.fragmentation.population.stationary import StationaryDensity
from marketscope.frames import DataFrame, from_columns
from marketscope.parameters import Seed, seed_number
from marketscope.steps import Steps, finish, steps_of
from marketscope.threads import side_by_side

_State = LongMemoryState | StationaryDensity

PREDICTED_R = (
    0.2,
    0.14,
    0.1,
    0.07,
    0.05,
    0.03,
    0.02,
    0.014,
    0.01,
    0.007,
    0.005,
    0.003,
    0.002,
    1e-3,
)
SIMULATED_R = (0.2, 0.1, 0.05, 0.03, 0.02, 0.014, 0.01, 0.007, 0.005)


@dataclass(frozen=True, eq=False)
class Shares:
    """Each market's share of all traders. NaN stands for not yet computed, or not resolved."""

    predicted: Floats  # (len(predicted_r), markets), by Eq. 4; NaN beyond three markets
    simulated: Floats  # (len(simulated_r), markets), from zero attractions
    limit: Floats  # (markets,), for r → 0


@dataclass(frozen=True, eq=False, repr=False)
class MemoryScan:
    """Who goes to each market, and who likes it best, as r falls, from `scan_memory`.

    Attributes
    ----------
    predicted_r, simulated_r : ndarray
        The values of r, falling.
    settled : ndarray of bool
        For each of `simulated_r`, whether the run had forgotten its start.
    stable : ndarray of bool
        For each of `predicted_r`, whether Eq. 4's state outlasts a small disturbance.
    limit_stable : bool
        The same for r → 0.
    orders, loyalty : Shares
        Of those who go to each market in a round, and of those whose highest attraction is each
        market's. Each has arrays `predicted`, `simulated` and `limit`.
    seed : int
        The number that repeats it.

    References
    ----------
    The manual, docs/beyond-the-paper.md.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> scan = fr.scan_memory(fr.Model(theta=(0.3, 0.6)), 200, predicted_r=[0.1], simulated_r=[0.2])
    >>> scan.to_frame()["method"].tolist()
    ['simulated', 'predicted', 'limit']
    """

    predicted_r: Floats
    simulated_r: Floats
    settled: Array
    stable: Array
    limit_stable: bool
    orders: Shares
    loyalty: Shares
    seed: int

    def to_frame(self) -> DataFrame:
        """A row for each method and r. `sound` says that it is stable, or has settled."""
        methods = {
            "simulated": self.simulated_r,
            "predicted": self.predicted_r,
            "limit": np.zeros(1),
        }
        shares = {
            name: np.vstack([getattr(each, method) for method in methods])
            for name, each in (("share", self.orders), ("loyalty", self.loyalty))
        }
        method = [name for name, rates in methods.items() for _ in rates]
        r, sound = (
            np.hstack([*methods.values()]),
            np.r_[self.settled, self.stable, self.limit_stable],
        )
        return from_columns({"method": method, "r": r, "sound": sound, **shares})

    def __repr__(self) -> str:
        return (
            f"MemoryScan({self.settled.sum()} of {len(self.settled)} simulations settled, "
            f"shares for r → 0: {self.orders.limit.round(4).tolist()})"
        )


def scan_memory(
    model: Model,
    traders: int = 4000,
    seed: Seed = 1,
    *,
    predicted_r: Sequence[float] = PREDICTED_R,
    simulated_r: Sequence[float] = SIMULATED_R,
) -> MemoryScan:
    """Find the market shares against r: by simulation, by Eq. 4, and in the limit r → 0.

    Fast classes stay fast, unless all are. A population with long memory can stand still far from
    its steady state. So a simulation counts as `settled` only if it agrees with a second one, which
    comes down from the larger r, and if its traders have had the time to move between markets.

    Parameters
    ----------
    model : Model
        The markets and the traders.
    traders : int, default 4000
        In each simulation.
    seed : int, numpy.random.Generator or None, default 1
        A generator or None gives a number, which is recorded as `seed`.
    predicted_r, simulated_r : sequence of float
        The values of r at which to solve Eq. 4, and at which to simulate.

    Returns
    -------
    MemoryScan
        NaN stands for what was not resolved.

    Raises
    ------
    ValueError
        If an r or `traders` is out of bounds.

    References
    ----------
    The manual, docs/beyond-the-paper.md.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> scan = fr.scan_memory(fr.Model(theta=(0.3, 0.6)), 200, predicted_r=[0.1], simulated_r=[0.2])
    >>> scan.orders.limit.round(2)
    array([0.06, 0.94])
    """
    rates = {"predicted_r": predicted_r, "simulated_r": simulated_r}
    return finish(scan_memory_steps(model, traders, seed, **rates))


@steps_of(scan_memory)
def scan_memory_steps(
    model: Model,
    traders: int = 4000,
    seed: Seed = 1,
    *,
    predicted_r: Sequence[float] = PREDICTED_R,
    simulated_r: Sequence[float] = SIMULATED_R,
) -> Steps[MemoryScan]:
    """`scan_memory` in short steps.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> steps = fr.scan_memory_steps(fr.Model(), 200, predicted_r=[], simulated_r=[0.2])
    >>> *_, (done, result) = steps
    >>> done
    1.0
    """
    seed, model = seed_number(seed), model.reset("r") if model.fast.all() else model
    solved, played = (
        [model.with_slow_r(r) for r in sorted(rates, reverse=True)]
        for rates in (predicted_r, simulated_r)
    )
    theory, cooled = _Theory(model, solved), Simulation(model, traders, seed ^ 1)
    runs = [FreshRun(each, traders, seed) for each in played]

    @lru_cache(1)  # a step without news yields the same object
    def scan(*_news: int) -> MemoryScan:
        simulated = np.reshape([run.shares for run in runs], (-1, 2, model.markets)).swapaxes(0, 1)
        orders, loyalty = (
            Shares(known[:-1], own, known[-1])
            for known, own in zip(theory.shares.copy(), simulated, strict=True)
        )
        solved_r, played_r = (np.array([np.min(m.r) for m in each]) for each in (solved, played))
        settled = np.array([run.settled for run in runs], bool)
        stable, limit_stable = theory.stable[:-1].copy(), bool(theory.stable[-1])
        return MemoryScan(solved_r, played_r, settled, stable, limit_stable, orders, loyalty, seed)

    def so_far() -> MemoryScan:
        return scan(theory.found, *(len(run.stretches) + run.settled for run in runs))

    yield 0.0, so_far()
    # The longest run starts at once, and the short solutions of Eq. 4 fill the gaps.
    comparisons, (limit, *densities) = confirm(runs, cooled), theory.solvers()
    longest, rest = runs[-1:], runs[-2::-1]
    tasks = [limit, takewhile(not_, comparisons), *map(FreshRun.begin, longest), *densities]
    tasks += map(FreshRun.begin, rest)
    for _ in chain(side_by_side(tasks), comparisons):
        yield 0.2 * theory.found / (len(solved) + 1) + 0.75 * share_played(runs), so_far()
    yield 1.0, so_far()


class _Theory:
    """Eq. 4 for each of `solved`, and then in the last row the limit r → 0."""

    def __init__(self, model: Model, solved: list[Model]) -> None:
        self._model, self._solved = model, solved
        self.shares = np.full((2, len(solved) + 1, model.markets), np.nan)  # orders, and loyalty
        self.stable = np.zeros(len(solved) + 1, bool)

    @property
    def found(self) -> int:
        return int(np.isfinite(self.shares[0, :, 0]).sum())

    def solvers(self) -> Iterator[Iterator[object]]:
        """That of the limit comes first. They may run side by side."""
        yield self._fill(-1, partial(long_memory_state_steps, self._model))
        for row, model in enumerate(self._solved if self._model.markets <= 3 else []):
            yield self._fill(row, partial(stationary_density_steps, model))

    def _fill(self, row: int, solver: Callable[[], Steps[_State]]) -> Iterator[None]:
        for _, state in solver():  # noqa: B007
            yield
        if state.converged:
            self.stable[row] = state.stable  # first, as other threads go by the shares
            self.shares[:, row] = state.shares, self._model.arrays().shares @ state.loyalty
