"""One game, round by round: teams decide against the clock, and then the traders answer."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from marketscope import fragmentation as fr
from marketscope.arrays import Floats
from marketscope.errors import InputError
from marketscope.fragmentation.model import TERMS
from marketscope.steps import Steps
from marketscope_app.sections import GameRules

FIRST_TERMS = (0.3, 0.3, 0.0)  # the same for all, and best for nobody

Phase = Literal["waiting", "deciding", "trading", "over"]


@dataclass(frozen=True, eq=False)
class Played:
    round: fr.GameRound
    scores: Floats  # of the goal, for 100 traders


class Match:
    def __init__(self, rules: GameRules, traders: fr.Model, seed: int) -> None:
        self.rules, self.policy = rules, fr.Adaptive(goal=rules.goal, adapt=rules.adapt)
        self.offers = np.repeat(np.array(FIRST_TERMS)[:, None], rules.teams, axis=1)
        model = traders.replace(beta=1 / rules.T, r=rules.r).with_terms(self.offers)
        # Until its trading begins, the round at hand has the last one's terms.
        self.first = self.at_hand = fr.GameRound(model, seed=seed)
        self.simulation = self.at_hand.start()
        self.played: tuple[Played, ...] = ()
        self.phase: Phase = "waiting"
        self._deadline = 0.0

    @property
    def begun(self) -> bool:
        return bool(self.played) or self.phase != "waiting"

    @property
    def under_way(self) -> bool:
        return self.begun and self.phase != "over"

    @property
    def seconds_left(self) -> float:
        return max(self._deadline - time.monotonic(), 0.0)

    @property
    def totals(self) -> Floats:
        return sum((each.scores for each in self.played), np.zeros(self.rules.teams))

    @property
    def terms(self) -> list[str]:
        """Those that teams may set."""
        return [TERMS[row] for row in self.policy.rows]

    def offer(self, market: int, term: str, value: float) -> None:
        """It stays secret until the next trading begins."""
        if self.phase == "over":
            raise InputError("The game is over.")
        if term not in self.terms:
            raise InputError("Teams can't set that in this game.")
        self.offers[TERMS.index(term), market] = fr.Model.param[term].clean_number(value)

    def open_round(self) -> None:
        if self.phase == "waiting":
            self.phase, self._deadline = "deciding", time.monotonic() + self.rules.seconds

    def call_time(self) -> None:
        self._deadline = 0.0

    def begin_trading(self, by_program: Mapping[int, fr.Response]) -> None:
        for market, response in by_program.items():
            self.offers[:, market] = response[: len(TERMS)]
        self.at_hand = self.at_hand.under(self.offers)
        self.simulation, self.phase = self.at_hand.start(), "trading"

    def trade(self, auctions: int) -> None:
        round_, simulation = self.at_hand, self.simulation
        simulation.advance(min(auctions, round_.auctions - simulation.rounds))
        if simulation.rounds == round_.auctions:
            scores = 100 * getattr(round_.takings(), self.rules.goal)
            self.played, self.at_hand = (*self.played, Played(round_, scores)), round_.next()
            self.phase = "over" if len(self.played) == self.rules.rounds else "waiting"

    def finish(self) -> None:
        """End it early, between two rounds."""
        if self.played and self.phase == "waiting":
            self.phase = "over"

    def script(self) -> str:
        goal, adapt, teams = self.rules.goal, self.rules.adapt, self.rules.teams
        lines = [
            "from marketscope import fragmentation as fr\n",
            f"at_hand, rounds = fr.GameRound(fr.{self.first.model!r}, seed={self.first.seed}), []",
        ]
        for each in self.played:
            lines.append(f"rounds.append(at_hand.under({each.round.model.terms().tolist()}))")
            lines.append("at_hand = rounds[-1].next()")
        lines.append(f"scores = [100 * each.takings().{goal} for each in rounds]")
        responses = f"[each.best_response(m, {goal!r}, {adapt!r}) for m in range({teams})]"
        return "\n".join([*lines, f"best = [{responses} for each in rounds]"])


def responses_steps(
    round_: fr.GameRound, markets: tuple[int, ...], policy: fr.Adaptive
) -> Steps[dict[int, fr.Response] | None]:
    found: dict[int, fr.Response] = {}
    for count, market in enumerate(markets):
        for done, response in round_.best_response_steps(market, policy.goal, policy.adapt):
            found |= {market: response} if response else {}
            yield (count + done) / len(markets), None
    yield 1.0, found
