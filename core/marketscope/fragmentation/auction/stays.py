"""How long traders stay loyal, measured after a run has left its start behind."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from marketscope.arrays import Floats, Ints
from marketscope.fragmentation.auction.saving import State
from marketscope.frames import DataFrame, from_columns
from marketscope.stats.intervals import mean_duration

_SHORTEST_STRETCH = 128  # rounds
_SHARE_DRIFT, _RATE_DRIFT = 0.01, 0.2  # differences that matter, beyond those of chance


@dataclass(frozen=True, repr=False, eq=False)
class LoyaltyTimes:
    """How long traders stay loyal, in units of t = rounds × r, from `Simulation.loyalty_times`.

    Arrays are (classes, markets). A trader is loyal to a market from when its attraction leads all
    others by a margin, until another market's does.

    Attributes
    ----------
    since : int
        The round after which stays were counted.

    References
    ----------
    The manual, docs/simulation.md.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> sim = fr.Simulation(fr.Model(r=0.1), traders=500).advance(1000)
    >>> sim.loyalty_times().mean.shape
    (2, 3)
    """

    since: int
    _times: Floats  # (stretches, classes, markets)
    _departures: Floats
    _elapsed: Floats
    _sizes: Ints  # of the classes

    @property
    def time_loyal(self) -> Floats:
        """Summed over traders."""
        return self._times.sum(axis=0)

    @property
    def departures(self) -> Ints:
        """The number of stays that ended."""
        return self._departures.sum(axis=0).astype(np.int64)

    @property
    def mean(self) -> Floats:
        """The mean length of a stay; infinite while nobody has left."""
        endless = np.full(self.departures.shape, np.inf)
        return np.divide(self.time_loyal, self.departures, out=endless, where=self.departures > 0)

    @cached_property
    def interval(self) -> tuple[Floats, Floats]:
        """The low and the high ends of a 95% interval for `mean`."""
        ends = np.empty((2, *self.departures.shape))
        for c, m in np.ndindex(self.departures.shape):
            ends[:, c, m] = mean_duration(self._times[:, c, m], self._departures[:, c, m])[1:]
        return ends[0], ends[1]

    @property
    def settled(self) -> bool:
        """Whether both halves of the count saw as many loyal traders, who left at the same rate."""
        if not (half := len(self._times) // 2):
            return False
        times, departures, elapsed = (
            np.add.reduceat(each, [0, half])
            for each in (self._times, self._departures, self._elapsed)
        )
        early, late = times / np.maximum(elapsed, 1e-300) / self._sizes[:, None]
        steady = np.abs(late - early) < _SHARE_DRIFT + self._sizes[:, None] ** -0.5
        expected = times[0] / np.maximum(self.time_loyal, 1e-300)
        excess = np.abs(departures[0] - expected * self.departures)
        variance = self.departures * expected * (1 - expected)
        return bool(steady.all() and (excess <= _RATE_DRIFT * variance + 3 * variance**0.5).all())

    def to_frame(self) -> DataFrame:
        """A row for each class and market."""
        (classes, markets), (low, high) = 1 + np.indices(self.mean.shape), self.interval
        columns: dict[str, Any] = {
            "class": classes,
            "market": markets,
            "mean": self.mean,
            "low": low,
            "high": high,
        }
        columns |= {"time_loyal": self.time_loyal, "departures": self.departures}
        return from_columns({name: np.ravel(values) for name, values in columns.items()})

    def __repr__(self) -> str:
        low, high = (end.round(2).tolist() for end in self.interval)
        return (
            f"LoyaltyTimes(mean={self.mean.round(2).tolist()}, 95%: {low} to {high}, "
            f"since={self.since}, settled={self.settled})"
        )


class StayLog:
    """The running totals (time loyal, departures, time) at marks that thin out as a run grows.

    The marks depend on the rounds alone, so the result is the same however a run is split up.
    """

    def __init__(self, start: int, totals: Floats, transient: bool) -> None:
        self._start, self._transient = start, transient
        self._marks = {0: totals}

    def until_mark(self, now: int) -> int:
        stretch = _stretch(now - self._start)
        return stretch - (now - self._start) % stretch

    def mark(self, now: int, totals: Floats) -> None:
        age = now - self._start
        self._marks = {at: kept for at, kept in self._marks.items() if at % _stretch(age) == 0}
        self._marks[age] = totals

    def times(self, now: int, totals: Floats, sizes: Ints) -> LoyaltyTimes:
        """A transient is taken to last for the first half."""
        age = now - self._start
        marks = [at for at in self._marks if at < age] or [0]
        first = min(marks, key=lambda at: abs(2 * at - age)) if self._transient else 0
        counts = np.diff([*(self._marks[at] for at in marks if at >= first), totals], axis=0)
        return LoyaltyTimes(self._start + first, counts[:, 0], counts[:, 1], counts[:, 2], sizes)

    def state(self) -> State:
        marks = {"ages": [*self._marks], "totals": np.array([*self._marks.values()])}
        return {"start": self._start, "transient": self._transient, **marks}

    def restore(self, state: State) -> None:
        self._start, self._transient = state["start"], state["transient"]
        self._marks = dict(zip(state["ages"], state["totals"], strict=True))


def _stretch(age: int) -> int:
    """A power of two, of which 16 to 32 make up the age."""
    return max(_SHORTEST_STRETCH, 1 << max(age.bit_length() - 5, 0))
