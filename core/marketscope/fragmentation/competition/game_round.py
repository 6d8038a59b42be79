"""A round of the market game: a spell of trading that can be played again with other terms."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np

from marketscope.arrays import Floats
from marketscope.fragmentation.auction.policies import Adaptive
from marketscope.fragmentation.auction.simulation import Simulation
from marketscope.fragmentation.competition.game import Responses, Search, in_steps
from marketscope.fragmentation.model import Model, market_index
from marketscope.fragmentation.payoffs import Takings
from marketscope.parameters import MAX_SEED, seed_number
from marketscope.steps import Steps, finish

_SWEEPS = 2  # over the terms; a third would chase the noise of the run
_TRIES_PER_TERM = 70


class Response(NamedTuple):
    """The best terms that were found for a market, from `GameRound.best_response`.

    Attributes
    ----------
    theta, profit_fee, trade_fee : float
        Those terms.
    payoff : float
        What they give of its goal.

    References
    ----------
    The manual, docs/live-class.md.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> fr.GameRound(fr.Model(), traders=100, auctions=10).best_response(0).profit_fee
    0.0
    """

    theta: float
    profit_fee: float
    trade_fee: float
    payoff: float


@dataclass(frozen=True, eq=False)
class GameRound:
    """A round of the market game: a spell of trading that can be played again with other terms.

    Parameters
    ----------
    model : Model
        The markets and the traders.
    traders, auctions : int
        How many take part, and how often they trade.
    seed : int, numpy.random.Generator or None
        A generator or None gives a number, which is recorded as `seed`.
    attractions : array_like, optional
        Those at the start, as for a `Simulation`.

    References
    ----------
    The manual, docs/live-class.md.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> played = fr.GameRound(fr.Model(), traders=100, auctions=10)
    >>> played.takings().share.shape, played.next().seed
    ((3,), 2)
    """

    model: Model
    traders: int = 2000
    auctions: int = 200
    seed: Any = 1
    attractions: Floats | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "seed", seed_number(self.seed))  # replays need the same one

    def start(self) -> Simulation:
        """The traders, before the first auction."""
        return Simulation(self.model, self.traders, self.seed, attractions=self.attractions)

    def takings(self) -> Takings:
        """What each market gets in an auction for each trader, as a mean over the round."""
        history = self.start().advance(self.auctions).history
        taken = history.shares, history.trades / self.traders, history.revenue
        return Takings(*(values.mean(axis=0) for values in taken))

    def under(self, terms: Floats) -> Self:
        """The same round with other `Model.terms`."""
        return replace(self, model=self.model.with_terms(terms))

    def next(self) -> Self:
        """The round that follows, with the same terms, and traders who remember this one."""
        learnt = self.start().advance(self.auctions).attractions
        return replace(self, seed=(self.seed + 1) % MAX_SEED, attractions=learnt)

    def best_response(self, market: int, goal: str = "share", adapt: str = "theta") -> Response:
        """What `market` should have offered in this round, had it known its rivals' terms.

        Each offer is tried by playing the round again. `goal` and `adapt` are those of `Adaptive`.
        """
        response = finish(self.best_response_steps(market, goal, adapt))
        assert response is not None
        return response

    def best_response_steps(
        self, market: int, goal: str = "share", adapt: str = "theta"
    ) -> Steps[Response | None]:
        """`best_response` in short steps. Only the last has a result."""
        market, policy = market_index(market, self.model.markets), Adaptive(goal=goal, adapt=adapt)
        search = _Replays(self).best(market, policy)
        return in_steps(search, _TRIES_PER_TERM * max(len(policy.rows), 1))


class _Replays(Responses):
    def __init__(self, played: GameRound) -> None:
        self._played = played
        self._known: dict[bytes, Takings] = {}

    def payoff(self, terms: Floats, market: int, goal: str) -> Search[float]:
        if (key := terms.tobytes()) not in self._known:
            self._known[key] = self._played.under(terms).takings()
            yield
        return float(getattr(self._known[key], goal)[market])

    def best(self, market: int, policy: Adaptive) -> Search[Response]:
        terms = self._played.model.terms()
        for _ in range(min(_SWEEPS, len(policy.rows))):
            terms = yield from self.respond(terms, market, policy)
        payoff = yield from self.payoff(terms, market, policy.goal)
        return Response(*np.append(terms[:, market], payoff).tolist())
