"""Who runs the markets of a simulation: their terms, whether they are open, and their reviews."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from marketscope.arrays import Floats
from marketscope.fragmentation.auction.experiment import Experiment
from marketscope.fragmentation.auction.history import History
from marketscope.fragmentation.auction.policies import (
    Adaptive,
    Policy,
    Report,
    ask,
    for_each_market,
)
from marketscope.fragmentation.auction.saving import State, fill
from marketscope.fragmentation.auction.state import SHUT
from marketscope.fragmentation.model import TERMS, market_index


class Management:
    """Adaptive markets take turns, so that none takes a rival's trial for the effect of its own."""

    def __init__(self, exchange: Any, history: History, traders: int) -> None:
        self._exchange, self._history, self._traders = exchange, history, traders
        self.markets = int(exchange["markets"])
        self.open = np.ones(self.markets, bool)
        self.policies: tuple[Policy, ...] = (None,) * self.markets
        self._given = np.full((len(TERMS), self.markets), np.nan)  # by the model
        self.standing = self._given.copy()  # as the policies have moved them, without a trial
        self._experiments: list[Experiment] = []  # in the order of their turns
        self._running: Experiment | None = None
        self._reviewed = 0, self._totals()

    def terms_under(self, given: Floats) -> Floats:
        """A term that the model changes takes the place of what a policy had made of it."""
        return np.where(given == self._given, self.standing, given)

    def adopt(self, given: Floats) -> None:
        if (given != self._given).any():
            self.standing, self._given = self.terms_under(given), given
            self._break_off()

    def set_open(self, market: int, is_open: bool) -> None:
        market = market_index(market, self.markets)
        if not (is_open or np.delete(self.open, market).any()):
            raise ValueError("the last open market can't close")
        if self.open[market] != is_open:
            self.open[market] = is_open
            self._break_off()

    def set_policies(self, given: Policy | Sequence[Policy]) -> None:
        each = for_each_market("policies", given, self.markets)
        for policy in each:
            is_function = callable(policy) and not isinstance(policy, type)
            if not (policy is None or isinstance(policy, Adaptive) or is_function):
                raise ValueError(
                    f"a policy is None, an fr.Adaptive or a function, not {repr(policy)[:80]}"
                )
        self.policies = tuple(p.replace() if isinstance(p, Adaptive) else p for p in each)
        self._experiments = [
            Experiment(market, row, policy.goal)
            for row in range(len(TERMS))
            for market, policy in enumerate(self.policies)
            if isinstance(policy, Adaptive) and row in policy.rows
        ]
        self._break_off()

    def review_if_due(self, every: int) -> int:
        """Let the policies decide if it is time, and return the rounds until they next do."""
        now = int(self._exchange["rounds"])
        if now - self._reviewed[0] >= every:
            self._review(now)
        return self._reviewed[0] + every - now

    def state(self) -> State:
        turns, (reviewed, totals) = self._experiments, self._reviewed
        return {
            **self._arrays(),
            "reviewed": reviewed,
            "totals": totals,
            "experiments": [each.state() for each in turns],
            "running": turns.index(self._running) if self._running else None,
        }

    def restore(self, state: State) -> None:
        """Once the policies are set."""
        fill(self._arrays(), state)
        waiting = {(each.market, each.row): each for each in self._experiments}
        self._experiments = [waiting[each["market"], each["row"]] for each in state["experiments"]]
        for experiment, saved in zip(self._experiments, state["experiments"], strict=True):
            experiment.restore(saved)
        self._running = None if state["running"] is None else self._experiments[state["running"]]
        self._reviewed = state["reviewed"], state["totals"]
        self._publish()

    def _arrays(self) -> State:
        return {"open": self.open, "given": self._given, "standing": self.standing}

    def _review(self, now: int) -> None:
        totals, (then, before) = self._totals(), self._reviewed
        buyers, sellers, trades, revenue = (totals - before) / (now - then)
        ratios = buyers / np.where(sellers > 0, sellers, np.nan)
        rows = np.vstack([self.standing, buyers + sellers, trades, revenue, ratios]).T.tolist()
        reports = [Report(market, now, *row) for market, row in enumerate(rows)]
        # Nothing changes until every function has given a sound answer.
        decisions = [
            (market, ask(policy, reports[market]))
            for market, policy in enumerate(self.policies)
            if callable(policy) and self.open[market]
        ]
        for market, terms in decisions:
            self.standing[list(terms), market] = list(terms.values())
        self._take_turns(reports)
        self._reviewed = now, totals
        self._publish()

    def _take_turns(self, reports: list[Report]) -> None:
        if running := self._running:
            at = running.row, running.market
            if (value := running.conclude(reports[running.market], self.standing[at])) is None:
                return
            self.standing[at] = value
        self._running = next((each for each in self._experiments if self.open[each.market]), None)
        if self._running:
            self._experiments.remove(self._running)
            self._experiments.append(self._running)
            self._running.begin()

    def _break_off(self) -> None:
        """After a change from outside, a trial under way would compare unlike things."""
        self._running, self._reviewed = None, (int(self._exchange["rounds"]), self._totals())
        self._publish()

    def _totals(self) -> Floats:
        """Buyers, sellers, trades and revenue so far, for each trader. (4, markets)"""
        exchange = self._exchange
        counts = np.vstack([exchange["orders_ever"].reshape(-1, 2).T, exchange["trades_ever"]])
        return np.vstack([counts / self._traders, exchange["revenue_ever"]])[:, : self.markets]

    def _publish(self) -> None:
        """Hand the terms in force to the kernels and to the history."""
        terms, exchange, markets = self.standing.copy(), self._exchange, self.markets
        if running := self._running:
            terms[running.row, running.market] = running.trial(terms[running.row, running.market])
        for name, values in zip(TERMS, terms, strict=True):
            exchange[name][:markets] = values
        exchange["charging"], exchange["any_closed"] = terms[1:].any(), not self.open.all()
        exchange["handicaps"][:markets] = SHUT * ~self.open
        self._history.note_terms(np.where(self.open, terms, np.nan))
