"""How an adaptive market learns: it tries a term a little higher and a little lower, and moves
the way that paid better.

Only the sign of the difference counts, as payoffs have kinks at their peaks, where slopes mislead.
The step grows while the way stays the same, and halves when it turns, as in Rprop.
"""

import numpy as np

from marketscope.fragmentation.auction.policies import Report
from marketscope.fragmentation.auction.saving import State
from marketscope.fragmentation.model import TERM_BOUNDS

_SHORTEST, _FIRST, _LONGEST = 0.004, 0.04, 0.1  # steps
_LEAST_TRIAL = 0.02  # a smaller change would drown in the noise
_GROWTH = 1.3


class Experiment:
    """One market's trials of one term. Each lasts two reviews: traders settle, then it counts."""

    def __init__(self, market: int, row: int, goal: str) -> None:
        self.market, self.row, self.goal = market, row, goal
        self._step, self._way, self._first_side = _FIRST, 0.0, 1
        self._payoffs: list[float] = []

    def begin(self) -> None:
        # What is left of one trial's effect would favour a side that always came first.
        self._payoffs, self._first_side = [], -self._first_side

    def trial(self, standing: float) -> float:
        """The value to offer now."""
        side = self._first_side if len(self._payoffs) < 2 else -self._first_side
        return self._bounded(standing + side * max(self._step, _LEAST_TRIAL))

    def conclude(self, report: Report, standing: float) -> float | None:
        """Take a review's result. After both trials, return the term's new standing value."""
        self._payoffs.append(getattr(report, self.goal))
        if len(self._payoffs) < 4:
            return None
        way = self._first_side * float(np.sign(self._payoffs[1] - self._payoffs[3]))
        if self._way:
            factor = _GROWTH if way == self._way else 0.5
            self._step = min(max(factor * self._step, _SHORTEST), _LONGEST)
        wanted = standing + way * self._step
        reached = self._bounded(wanted)
        self._way = way if reached == wanted else -way  # at a bound, the steps shrink
        return reached

    def state(self) -> State:
        progress = {"step": self._step, "way": self._way, "first_side": self._first_side}
        return {"market": self.market, "row": self.row, "payoffs": self._payoffs, **progress}

    def restore(self, state: State) -> None:
        self._step, self._way, self._first_side = state["step"], state["way"], state["first_side"]
        self._payoffs = state["payoffs"]

    def _bounded(self, value: float) -> float:
        low, high = TERM_BOUNDS[self.row]
        return min(max(value, low), high)
