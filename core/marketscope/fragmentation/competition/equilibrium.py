"""Where markets end if each in turn plays its best response to the others."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from marketscope.arrays import Floats
from marketscope.fields import Whole
from marketscope.fragmentation.auction.policies import Adaptive, for_each_market
from marketscope.fragmentation.competition.game import TICKS, Game, Search
from marketscope.fragmentation.model import TERM_BOUNDS, TERMS, Model
from marketscope.fragmentation.population.long_memory import LongMemoryState, long_memory_state
from marketscope.frames import DataFrame, from_columns
from marketscope.parameters import Parameters
from marketscope.plurals import counted
from marketscope.steps import Steps, finish, steps_of

Outcome = Literal["equilibrium", "cycle", "unsettled", "unresolved"]

_SAME_TICKS = 5  # two ends of best responses that differ by no more are one
_SAME_SHARES = 0.01


class Patience(Parameters):
    turns = Whole(
        60,
        bounds=(1, 10_000),
        label="Turns",
        doc="The most best responses that each market makes before the search is given up.",
    )


class Move(NamedTuple):
    """A best response that changed something. It is an item of `MarketEquilibrium.path`.

    Attributes
    ----------
    market : int
        Which one moved, from 0.
    theta, profit_fee, trade_fee : float
        Its new terms.
    payoff : float
        In the market's goal, until a rival answers.

    References
    ----------
    The manual, docs/competition.md.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> fr.market_equilibrium(fr.Model(theta=(0.3, 0.5), T=0.4)).path[0].theta
    0.5
    """

    market: int
    theta: float
    profit_fee: float
    trade_fee: float
    payoff: float


@dataclass(frozen=True, eq=False, repr=False)
class MarketEquilibrium:
    """Where best responses lead, from `market_equilibrium`. `str` says it in words.

    Attributes
    ----------
    model : Model
        With the last terms. Unless it is `converged`, that is only where the search was left.
    outcome : str
        "equilibrium", "cycle", "unsettled" or "unresolved".
    path : tuple of Move
        In their order.
    terms : ndarray of shape (moves + 1, 3, markets)
        θ and both fees, at the start and after each move.
    state : LongMemoryState
        Of the traders, in `model`.
    cycle : int
        The number of moves at the end of `path` that repeat for ever.
    unresolved : int
        Of the terms that were tried, those without a known state.
    elsewhere : tuple of MarketEquilibrium
        Different ends, from other first terms.
    other_states : tuple of LongMemoryState
        Those that are stable in `model` too, if traders start loyal.

    References
    ----------
    The manual, docs/competition.md.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> fr.market_equilibrium(fr.Model(theta=(0.3, 0.5), T=0.4)).outcome
    'equilibrium'
    """

    model: Model
    outcome: Outcome
    path: tuple[Move, ...]
    terms: Floats
    state: LongMemoryState
    cycle: int = 0
    unresolved: int = 0
    elsewhere: tuple["MarketEquilibrium", ...] = ()
    other_states: tuple[LongMemoryState, ...] = ()

    @property
    def converged(self) -> bool:
        """Whether no market found terms that pay it more."""
        return self.outcome == "equilibrium"

    @property
    def depends_on_history(self) -> bool:
        """Whether other first terms, or traders with other habits, were seen to end elsewhere."""
        return bool(self.elsewhere or self.other_states)

    @property
    def ends(self) -> Floats:
        """The last of `terms`: all those of the cycle, or else one."""
        return self.terms[-(self.cycle or 1) :]

    def to_frame(self) -> DataFrame:
        """A row for the start and for each move, with every market's terms after it."""
        columns: dict[str, Any] = {"move": np.arange(len(self.terms))}
        columns["market"] = [np.nan, *(move.market + 1 for move in self.path)]
        columns["payoff"] = [np.nan, *(move.payoff for move in self.path)]
        columns |= zip(TERMS, self.terms.swapaxes(0, 1), strict=True)
        return from_columns(columns, "move")

    def __str__(self) -> str:
        moves = counted(len(self.path), "move")
        swing = np.ptp(self.ends, axis=0).max()
        outcome = {
            "equilibrium": f"Best responses come to rest after {moves}.",
            "cycle": f"No equilibrium: best responses go round a cycle of {self.cycle} moves, "
            f"in which terms change by up to {swing:.3g}.",
            "unsettled": f"No equilibrium was found: markets still move after {moves}.",
            "unresolved": f"The traders' state is unknown: {self.state.reason}.",
        }[self.outcome]
        remarks = {
            "From other first terms they end elsewhere.": self.elsewhere,
            "The traders' balance there is unstable.": self.converged and not self.state.stable,
            "Traders with other habits would share out otherwise.": self.other_states,
            f"{self.unresolved} of the terms tried are unresolved.": self.unresolved
            and self.state.converged,
        }
        return " ".join([outcome, *(words for words, holds in remarks.items() if holds)])

    def __repr__(self) -> str:
        theta, profit_fee, trade_fee = self.terms[-1].tolist()
        return f"MarketEquilibrium({theta=}, {profit_fee=}, {trade_fee=}: {self})"


def market_equilibrium(
    model: Model,
    goal: str | Sequence[str] = "share",
    adapt: str | Sequence[str] = "theta",
    *,
    turns: int = 60,
) -> MarketEquilibrium:
    """Let each market in turn pick the terms that pay it best in `long_memory_state`.

    Markets start from the model's terms. The search is then repeated from the lowest and from the
    highest terms, to see whether the end depends on the start.

    Parameters
    ----------
    model : Model
        The markets and the traders.
    goal, adapt : str or sequence of str
        Those of `Adaptive`, for all markets or for each.
    turns : int, default 60
        The most that each market gets.

    Returns
    -------
    MarketEquilibrium
        It is `converged` only at an equilibrium.

    Raises
    ------
    ValueError
        If a goal or a way to adapt is unknown.

    References
    ----------
    The manual, docs/competition.md.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> fr.market_equilibrium(fr.Model(theta=(0.3, 0.7), T=0.4), goal="share").model.theta
    (0.5, 0.5)
    """
    found = finish(market_equilibrium_steps(model, goal, adapt, turns=turns))
    assert found is not None
    return found


@steps_of(market_equilibrium)
def market_equilibrium_steps(
    model: Model,
    goal: str | Sequence[str] = "share",
    adapt: str | Sequence[str] = "theta",
    *,
    turns: int = 60,
) -> Steps[MarketEquilibrium | None]:
    """`market_equilibrium` in short steps. Results before the last have not tried other starts.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> steps = fr.market_equilibrium_steps(fr.Model(theta=(0.3, 0.5), T=0.4))
    >>> *_, (done, result) = steps
    >>> done
    1.0
    """
    goals = for_each_market("goal", goal, model.markets)
    adapts = for_each_market("adapt", adapt, model.markets)
    policies = [Adaptive(goal=g, adapt=a) for g, a in zip(goals, adapts, strict=True)]
    search = _Search(model.replace(), policies, Patience(turns=turns).turns)
    for solved, _ in enumerate(search.run()):
        yield 1 - math.exp(-solved / 1000), search.found
    yield 1.0, search.found


class _Search:
    def __init__(self, model: Model, policies: list[Adaptive], turns: int) -> None:
        self._model, self._policies, self._turns = model, policies, turns
        self._game = Game(model)
        self.found: MarketEquilibrium | None = None

    def run(self) -> Iterator[None]:
        self.found = first = yield from self._follow(self._model.terms())
        if first.outcome == "unresolved":
            return
        ends = [first]
        for start in self._extremes():
            end = yield from self._follow(start)
            known = end.outcome in ("equilibrium", "cycle")
            if known and not any(self._alike(end, other) for other in ends):
                ends.append(end)
        states = [first.state]
        for home in range(self._model.markets if first.converged else 0):
            state = long_memory_state(first.model, homes=[home] * self._model.classes)
            if state.stable and all(
                np.abs(state.shares - other.shares).max() > _SAME_SHARES for other in states
            ):
                states.append(state)
            yield
        self.found = replace(first, elsewhere=tuple(ends[1:]), other_states=tuple(states[1:]))

    def _follow(self, terms: Floats) -> Search[MarketEquilibrium]:
        game, path, visited = self._game, [], [terms]
        seen = {terms.tobytes(): 0}  # at the start of a turn, with the moves made until then
        outcome: Outcome = "unsettled"
        cycle = 0
        for _ in range(self._turns):
            if math.isnan((yield from game.payoff(terms, 0, "share"))):
                outcome = "unresolved"
                break
            for market, policy in enumerate(self._policies):
                terms = yield from game.respond(terms, market, policy)
                if (terms != visited[-1]).any():
                    payoff = yield from game.payoff(terms, market, policy.goal)
                    theta, profit_fee, trade_fee = terms[:, market].tolist()
                    path.append(Move(market, theta, profit_fee, trade_fee, payoff))
                    visited.append(terms)
            if (key := terms.tobytes()) in seen:
                cycle = len(path) - seen[key]
                outcome = "cycle" if cycle else "equilibrium"
                break
            seen[key] = len(path)
        model = self._model.with_terms(terms)
        state = long_memory_state(model)
        return MarketEquilibrium(
            model, outcome, tuple(path), np.array(visited), state, cycle, game.unresolved
        )

    def _extremes(self) -> Iterator[Floats]:
        """The model's terms, with all that can move at their lowest, and at their highest."""
        for end in np.transpose(TERM_BOUNDS):
            terms = self._model.terms()
            for market, policy in enumerate(self._policies):
                terms[policy.rows, market] = end[list(policy.rows)]
            yield terms

    def _alike(self, one: MarketEquilibrium, other: MarketEquilibrium) -> bool:
        """Two cycles count as one end, and so do equilibria in which markets swap places."""
        if not (one.converged and other.converged):
            return one.outcome == other.outcome
        gaps = np.sort(one.terms[-1], axis=1) - np.sort(other.terms[-1], axis=1)
        return bool((np.abs(gaps).max(axis=1) <= _SAME_TICKS * np.array(TICKS)).all())
