"""Market shares against the forgetting rate r: simulated, by Eq. 4, and in the limit r → 0."""

import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from marketscope.arrays import Array, Floats
from marketscope.fragmentation.auction.simulation import Simulation
from marketscope.fragmentation.model import Model
from marketscope.fragmentation.population.density import stationary_density_steps
from marketscope.fragmentation.population.long_memory import long_memory_state_steps
from marketscope.frames import DataFrame, from_columns
from marketscope.parameters import Seed, seed_number
from marketscope.steps import Steps, finish, steps_of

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
_DURATIONS = (50, 100, 200, 400, 800)  # in t = rounds × r; each is tried if the last fell short
_AGREEMENT = 0.01
_NEGLIGIBLE = 0.01  # of a class


@dataclass(frozen=True, eq=False)
class Shares:
    """Each market's share of all traders. NaN stands for not yet computed, or not resolved."""

    predicted: Floats  # (len(predicted_r), markets), by Eq. 4; NaN beyond three markets
    simulated: Floats  # (len(simulated_r), markets), from zero attractions
    limit: Floats  # (markets,), for r → 0

    def with_values(self, name: str, row: int | slice, values: Floats) -> "Shares":
        table = getattr(self, name).copy()
        table[row] = values
        return replace(self, **{name: table})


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
    seed = seed_number(seed)
    model = model.reset("r") if model.fast.all() else model
    solved, played = (
        [model.with_slow_r(r) for r in sorted(rates, reverse=True)]
        for rates in (predicted_r, simulated_r)
    )
    rows = ((len(solved),), (len(played),), ())
    blank = Shares(*(np.full((*count, model.markets), np.nan) for count in rows))
    rates = (np.array([np.min(each.r) for each in models]) for models in (solved, played))
    settled, stable = np.zeros(len(played), bool), np.zeros(len(solved), bool)
    scan = MemoryScan(next(rates), next(rates), settled, stable, False, blank, blank, seed)
    cooled, sizes = Simulation(model, traders, seed ^ 1), model.arrays().shares

    def record(name: str, row: int | slice, orders: Floats, loyalty: Floats) -> MemoryScan:
        return replace(
            scan,
            orders=scan.orders.with_values(name, row, orders),
            loyalty=scan.loyalty.with_values(name, row, sizes @ loyalty),
        )

    for _, state in long_memory_state_steps(model):  # noqa: B007
        yield 0.0, scan
    if state.converged:
        scan = record("limit", slice(None), state.shares, state.loyalty)
        scan = replace(scan, limit_stable=state.stable)
    for row, here in enumerate(solved if model.markets <= 3 else []):
        for _, density in stationary_density_steps(here):  # noqa: B007
            yield 0.2 * row / len(solved), scan
        if density.converged:
            scan = record("predicted", row, density.shares, density.loyalty)
            scan = replace(
                scan, stable=np.where(np.arange(len(solved)) == row, density.stable, scan.stable)
            )
    effort = np.cumsum([0, *scan.simulated_r**-1.0])
    for row, here in enumerate(played):
        cooled.model, fresh = here, Simulation(here, traders, seed)
        for duration in _DURATIONS:
            spent = np.interp(row + duration / _DURATIONS[-1] / 2, range(len(effort)), effort)
            step = float(0.2 + 0.8 * spent / effort[-1]), scan
            stretch = math.ceil(duration / scan.simulated_r[row]) - fresh.rounds
            shares = yield from _mean_shares(fresh, stretch, step)
            others = yield from _mean_shares(cooled, stretch, step)
            agree = np.abs(shares - others).max() < _AGREEMENT + 0.5 / math.sqrt(traders)
            turnover, settled = _turnover(fresh), scan.settled.copy()
            settled[row] = agree and turnover < duration / 2
            scan = replace(record("simulated", row, shares, fresh.loyalty()), settled=settled)
            if settled[row] or (duration > _DURATIONS[1] and turnover > _DURATIONS[-1]):
                break
    yield 1.0, scan


def _mean_shares(
    simulation: Simulation, rounds: int, step: tuple[float, MemoryScan]
) -> Generator[tuple[float, MemoryScan], None, Floats]:
    """Play `rounds`, yielding `step` meanwhile, and return the shares over their second half."""
    simulation.restart_loyalty_times()
    for _ in simulation.advance_steps(rounds):
        yield step
    history = simulation.history
    return history.shares[history.rounds > simulation.rounds - rounds / 2].mean(axis=0)


def _turnover(simulation: Simulation) -> float:
    """The time in which each class's loyalty groups, but for its most lasting one, are renewed."""
    times = simulation.loyalty_times()
    counts = (simulation.loyalty() >= _NEGLIGIBLE) & (times.time_loyal > 0)
    return float(np.sort(np.where(counts, times.mean, 0.0))[:, -2].max())
