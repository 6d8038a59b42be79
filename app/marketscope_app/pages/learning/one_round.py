"""A page that only lessons show: one auction round, built up stage by stage."""

import numpy as np

from marketscope import fragmentation as fr
from marketscope.fragmentation.payoffs import class_moments
from marketscope.fragmentation.theory.warm_up import warm_up as theory_kernels
from marketscope_app.pages.auction import equations
from marketscope_app.pages.base import Page
from marketscope_app.plots.cards import Card, Plot
from marketscope_app.plots.markets.auction_round import (
    TRADES,
    payoff_plot,
    round_in_words,
    round_plot,
)
from marketscope_app.scenario import Scenario
from marketscope_app.sections import OneRound
from marketscope_app.session.content import Playback, View
from marketscope_app.session.controls import Group


class RoundPage(Page):
    later_kernels = (theory_kernels,)
    equations = equations.RULES

    _stage = 0

    @classmethod
    def card_keys(cls, scenario: Scenario) -> list[str]:
        return ["round", "payoff"]

    def controls(self, scenario: Scenario) -> list[Group]:
        return [Group("Round", ["markets.theta", "markets.p_buy", "round.orders", "run.seed"])]

    def playback(self, scenario: Scenario) -> Playback:
        return Playback(0.7, "run.seed", settled=TRADES)

    def advance(self, scenario: Scenario, steps: int) -> None:
        self._stage = min(self._stage + steps, TRADES)

    def restart(self) -> None:
        self._stage = 0

    def draw(self, scenario: Scenario) -> View:
        model, memo = scenario[fr.Model], self.cache.memo
        round_ = memo(fr.auction_round, model, 0, scenario[OneRound].orders, scenario[fr.Run].seed)
        cards: list[Card] = [memo(round_plot, round_, self._stage)]
        facts: dict[str, float] = {"trades": round_.trades}
        for name, orders in (("bids", round_.bids), ("asks", round_.asks)):
            facts |= {name: len(orders.prices), f"valid_{name}": int(orders.valid.sum())}
        if self.cache.ready(theory_kernels):
            plot, found = memo(_payoffs, model)
            cards, facts = [*cards, plot], facts | found
        return View(round_in_words(round_, self._stage), cards, facts)

    def script(self, scenario: Scenario) -> str:
        size = f"traders={scenario[OneRound].orders}, seed={scenario[fr.Run].seed}"
        return f"""from marketscope import fragmentation as fr

model = fr.{scenario[fr.Model]!r}
print(fr.auction_round(model, market=0, {size}))"""


def _payoffs(model: fr.Model) -> tuple[Plot, dict[str, float]]:
    """What a buyer and a seller earn if all of the model's traders come to its first market."""
    ratio, thetas = model.arrays().overall_ratio(), np.linspace(0, 1, 101)
    arrays = model.replace(p_buy=(1, 0), beta=1, r=1, sizes=1).arrays()
    arrays = arrays.with_terms(np.broadcast_arrays(thetas, *model.terms()[1:, 0]))
    ratios = np.full(len(thetas), ratio)
    scores = np.array([class_moments(arrays, side, ratios)[0] for side in (0, 1)])
    facts = {
        "buyer_score": float(np.interp(model.theta[0], thetas, scores[0])),
        "seller_score": float(np.interp(model.theta[0], thetas, scores[1])),
        "best_theta_for_buyers": float(thetas[scores[0].argmax()]),
    }
    return payoff_plot(thetas, scores, model.theta[0], ratio), facts
