"""What a market gets for its terms in the state for r → 0, and which terms pay it best.

Payoffs have kinks and cliffs, mostly beside a rival's terms, so no derivative is used. Terms move
in ticks, or else a market could undercut another by ever less.
"""

import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from itertools import count, product
from typing import TypeVar

import numpy as np

from marketscope.arrays import Floats
from marketscope.errors import unknown_name
from marketscope.fragmentation.auction.policies import Adaptive
from marketscope.fragmentation.competition.takings import takings_under
from marketscope.fragmentation.model import TERM_BOUNDS, TERMS, Model, market_index
from marketscope.fragmentation.payoffs import Takings
from marketscope.frames import DataFrame, from_columns
from marketscope.steps import Steps, finish, relay, steps_of

TICKS = (0.001, 0.01, 0.01)  # of each of TERMS
_GRID, _JOINT_GRID = 21, 4  # values of one term, and of each of several
_CLIFF, _SHEER = 0.25, 0.008  # a fall, as a share of the highest payoff, and a width
_GAIN = 1e-7  # the least that is worth a move; the state is solved no more closely

Result = TypeVar("Result")
Search = Generator[None, None, Result]
"""Pauses after each state that it solves."""


@dataclass(frozen=True, eq=False, repr=False)
class PayoffCurve:
    """One market's payoff against one of its terms, with all else held, from `payoff_curve`.

    Attributes
    ----------
    values : ndarray
        Of the term, rising. They lie closer at cliffs, at the peak and beside the rivals' values.
    payoffs : ndarray
        NaN where unresolved.
    present, best : (float, float)
        A value and its payoff. The best is the present one, unless another pays more.
    market, term, goal
        As they were asked for.

    References
    ----------
    The manual, docs/competition.md.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> fr.payoff_curve(fr.Model(theta=(0.5, 0.5), T=0.4)).present
    (0.5, 0.5)
    """

    values: Floats
    payoffs: Floats
    present: tuple[float, float]
    best: tuple[float, float]
    market: int
    term: str
    goal: str

    def to_frame(self) -> DataFrame:
        """A row for each value of the term."""
        return from_columns({self.term: self.values, self.goal: self.payoffs}, self.term)

    def __repr__(self) -> str:
        present, best = (f"{y:.4g} at {x:.4g}" for x, y in (self.present, self.best))
        return f"PayoffCurve({len(self.values)} points, present {present}, best {best})"


class Responses:
    """Finds a market's best terms, whatever gives its `payoff`. `terms` are `Model.terms`."""

    def payoff(self, terms: Floats, market: int, goal: str) -> Search[float]:
        raise NotImplementedError

    def curve(self, terms: Floats, market: int, row: int, goal: str) -> Search[PayoffCurve]:
        """A grid over the whole range and the values beside each rival's, refined at cliffs
        and at the best."""
        (low, high), tick, trial = TERM_BOUNDS[row], TICKS[row], terms.copy()
        best = present = float(terms[row, market])
        payoffs = {present: (yield from self.payoff(terms, market, goal))}

        def try_out(values: Floats | Sequence[float]) -> Search[None]:
            nonlocal best
            for value in _in_ticks(np.clip(values, low, high), tick).tolist():
                trial[row, market] = value
                payoffs[value] = payoff = yield from self.payoff(trial, market, goal)
                best = value if _beats(payoff, payoffs[best]) else best

        rivals = np.delete(terms[row], market)[:, None] + [-tick, 0, tick]
        yield from try_out(np.r_[np.linspace(low, high, _GRID), rivals.ravel()])
        while len(middles := _at_cliffs(payoffs, tick)):
            yield from try_out(middles)
        reach = round((high - low) / (_GRID - 1) / tick)
        while reach > 1:
            reach = (reach + 1) // 2
            yield from try_out([best - reach * tick, best + reach * tick])
        values, found = np.transpose(sorted(payoffs.items()))
        points = (present, payoffs[present]), (best, payoffs[best])
        return PayoffCurve(values, found, *points, market, TERMS[row], goal)

    def respond(self, terms: Floats, market: int, policy: Adaptive) -> Search[Floats]:
        """The terms after a market's best response. It searches one term at a time, and tries a
        coarse grid of joint changes once none of those pays."""
        best = terms.copy()
        for row in policy.rows:
            best[row, market] = (yield from self.curve(best, market, row, policy.goal)).best[0]
        if len(policy.rows) < 2 or (best != terms).any():
            return best
        highest = yield from self.payoff(terms, market, policy.goal)
        grids = (
            _in_ticks(np.linspace(*TERM_BOUNDS[r], _JOINT_GRID), TICKS[r]) for r in policy.rows
        )
        for values in product(*grids):
            trial = terms.copy()
            trial[policy.rows, market] = values
            if _beats(payoff := (yield from self.payoff(trial, market, policy.goal)), highest):
                best, highest = trial, payoff
        return best


class Game(Responses):
    """The markets of one population with long memory."""

    def __init__(self, model: Model) -> None:
        self._arrays = model.with_slow_r().arrays()
        self._known: dict[bytes, Takings | None] = {}

    @property
    def unresolved(self) -> int:
        """How many of the terms tried have no known state."""
        return sum(found is None for found in self._known.values())

    def payoff(self, terms: Floats, market: int, goal: str) -> Search[float]:
        order = np.lexsort(terms)  # markets differ only in their terms, so one order serves all
        terms, market = terms[:, order], order.tolist().index(market)
        if (key := terms.tobytes()) not in self._known:
            self._known[key] = takings_under(terms, self._arrays)
            yield
        return float(getattr(known, goal)[market]) if (known := self._known[key]) else math.nan


def _at_cliffs(payoffs: dict[float, float], tick: float) -> Floats:
    """The values halfway between neighbours whose payoffs are far apart."""
    values, found = np.transpose(sorted(payoffs.items()))
    steep = np.abs(np.diff(found)) > _CLIFF * np.nanmax(found, initial=0)
    return (values[:-1] + values[1:])[steep & (np.diff(values) > max(1.6 * tick, _SHEER))] / 2


def _in_ticks(values: Floats, tick: float) -> Floats:
    return np.round(np.rint(values / tick) * tick, 12)


def _beats(payoff: float, other: float) -> bool:
    return math.isfinite(payoff) and not payoff <= other + _GAIN


def payoff_curve(
    model: Model, market: int = 0, term: str = "theta", goal: str = "share"
) -> PayoffCurve:
    """Find what one market would get at each value of one of its terms, in `long_memory_state`.

    Parameters
    ----------
    model : Model
        The markets and the traders.
    market : int, default 0
        Counted from 0.
    term : {"theta", "profit_fee", "trade_fee"}, default "theta"
        What it varies.
    goal : {"share", "trades", "revenue"}, default "share"
        What counts as its payoff.

    Returns
    -------
    PayoffCurve
        With the `best` value.

    Raises
    ------
    ValueError
        If the market, the term or the goal is unknown.

    References
    ----------
    The manual, docs/competition.md.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> fr.payoff_curve(fr.Model(theta=(0.3, 0.5), T=0.4), market=0).best[0]
    0.5
    """
    curve = finish(payoff_curve_steps(model, market, term, goal))
    assert curve is not None
    return curve


@steps_of(payoff_curve)
def payoff_curve_steps(
    model: Model, market: int = 0, term: str = "theta", goal: str = "share"
) -> Steps[PayoffCurve | None]:
    """`payoff_curve` in short steps.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> steps = fr.payoff_curve_steps(fr.Model(theta=(0.3, 0.5), T=0.4))
    >>> *_, (done, result) = steps
    >>> done
    1.0
    """
    market = market_index(market, model.markets)
    if term not in TERMS:
        raise ValueError(unknown_name("term", str(term), TERMS))
    search = Game(model).curve(model.terms(), market, TERMS.index(term), Adaptive(goal=goal).goal)
    return in_steps(search, 2 * _GRID)


def in_steps(search: Search[Result], expected: int) -> Steps[Result | None]:
    """A search that tries about so many terms."""
    tried = count()
    found = yield from relay(search, lambda _: (min(next(tried) / expected, 0.99), None))
    yield 1.0, found
