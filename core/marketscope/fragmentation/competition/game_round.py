"""A round of the market game: a spell of trading that can be played again with other terms."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from marketscope.arrays import Floats
from marketscope.fragmentation.auction.policies import Adaptive
from marketscope.fragmentation.auction.simulation import Simulation
from marketscope.fragmentation.competition.game import Responses, Search, in_steps
from marketscope.fragmentation.model import Model, market_index
from marketscope.fragmentation.payoffs import Takings
from marketscope.parameters import MAX_SEED
from marketscope.steps import Steps, finish

_SWEEPS = 2  # over the terms; a third would chase the noise of the run
_TRIES_PER_TERM = 70


class Response(NamedTuple):
    """The best terms that were found for a market, and what they give of its goal."""

    theta: float
    profit_fee: float
    trade_fee: float
    payoff: float


@dataclass(frozen=True, eq=False)
class GameRound:
    """So many `auctions` under the terms of `model`, by traders who start from `attractions`."""

    model: Model
    traders: int = 2000
    auctions: int = 200
    seed: int = 1
    attractions: Floats | None = field(default=None, repr=False)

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
