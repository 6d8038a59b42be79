"""Simulations that go on until they have settled, or until they plainly won't.

One counts as settled once its traders have had the time to move between markets, and it agrees
with a second run that comes down from larger r and spends as long at each.
"""

import math
import threading
from collections.abc import Generator, Iterator, Sequence

import numpy as np

from marketscope.arrays import Floats
from marketscope.fragmentation.auction.simulation import Simulation
from marketscope.fragmentation.model import Model

_DURATIONS = (50, 100, 200, 400, 800)  # in t = rounds × r; each is tried if the last fell short
_AGREEMENT = 0.01
_NEGLIGIBLE = 0.01  # of a class


class FreshRun:
    """One from zero attractions."""

    def __init__(self, model: Model, traders: int, seed: int) -> None:
        self.simulation, self.r = Simulation(model, traders, seed), float(np.min(model.r))
        self.stretches: list[int] = []  # the rounds played up to each of the durations
        self.shares = np.full((2, model.markets), np.nan)  # of orders, and of loyalty
        self.renewed = self.given_up = self.settled = self.begun = False
        self._claim = threading.Lock()

    def begin(self) -> Iterator[None]:
        """The first `play`, unless another thread has taken it on."""
        if self._claim.acquire(blocking=False):
            yield from self.play()
            self.begun = True

    def play(self) -> Iterator[None]:
        """Go on to the next duration by which the traders have had the time to move, if any."""
        simulation, self.renewed = self.simulation, False
        while not (self.renewed or self.given_up):
            duration = _DURATIONS[len(self.stretches)]
            rounds = math.ceil(duration / self.r) - simulation.rounds
            orders = yield from _mean_shares(simulation, rounds)
            sizes, turnover = simulation.model.arrays().shares, _turnover(simulation)
            self.shares = np.array([orders, sizes @ simulation.loyalty()])
            self.stretches.append(rounds)
            self.renewed = turnover < duration / 2
            hopeless = duration > _DURATIONS[1] and turnover > _DURATIONS[-1]
            self.given_up = hopeless or duration == _DURATIONS[-1]


def share_played(runs: Sequence[FreshRun]) -> float:
    """Of the most rounds that they can take."""
    most = [math.ceil(_DURATIONS[-1] / run.r) for run in runs]
    played = (
        rounds if run.settled or run.given_up else run.simulation.rounds
        for run, rounds in zip(runs, most, strict=True)
    )
    return sum(played) / max(sum(most), 1)


def confirm(runs: Sequence[FreshRun], cooled: Simulation) -> Iterator[bool | None]:
    """Compare `runs`, in order of falling r, with `cooled`, and play on those that disagree.

    `cooled` catches up only when a comparison needs it. Yields True while it has to wait for a
    run that another thread is playing.
    """
    owed: list[tuple[Model, int]] = []
    for run in runs:
        yield from run.begin()
        while not run.begun:
            yield True
        followed = 0
        while not run.settled:
            owed += [(run.simulation.model, rounds) for rounds in run.stretches[followed:]]
            followed = len(run.stretches)
            if not run.renewed:
                break
            yield from _compare(run, cooled, owed)
            owed = []
            if not run.settled:
                yield from run.play()


def _compare(run: FreshRun, cooled: Simulation, owed: list[tuple[Model, int]]) -> Iterator[None]:
    for model, rounds in owed:
        cooled.model = model
        shares = yield from _mean_shares(cooled, rounds)
    gap = np.abs(shares - run.shares[0]).max()
    run.settled = bool(gap < _AGREEMENT + 0.5 / math.sqrt(cooled.traders))


def _mean_shares(simulation: Simulation, rounds: int) -> Generator[None, None, Floats]:
    """Play `rounds`, and return the shares over their second half."""
    simulation.restart_loyalty_times()
    for _ in simulation.advance_steps(rounds):
        yield
    history = simulation.history
    return history.shares[history.rounds > simulation.rounds - rounds / 2].mean(axis=0)


def _turnover(simulation: Simulation) -> float:
    """The time in which each class's loyalty groups, but for its most lasting one, are renewed."""
    times = simulation.loyalty_times()
    counts = (simulation.loyalty() >= _NEGLIGIBLE) & (times.time_loyal > 0)
    return float(np.sort(np.where(counts, times.mean, 0.0))[:, -2].max())
