"""The market game: teams run a market each, and the program plays the seats that are empty."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from marketscope import fragmentation as fr
from marketscope.fields import Real
from marketscope.fragmentation.auction.warm_up import warm_up as auction_kernels
from marketscope.fragmentation.model import TERMS
from marketscope.parameters import Parameters
from marketscope_app.compute.jobs import Progress
from marketscope_app.pages.auction import equations
from marketscope_app.pages.base import Page, banner
from marketscope_app.pages.game.match import Match, responses_steps
from marketscope_app.plots.cards import Button, Card
from marketscope_app.plots.markets import game as plots
from marketscope_app.scenario import GAME, Scenario
from marketscope_app.sections import GameRules
from marketscope_app.session.content import Event, Playback, View
from marketscope_app.session.controls import Group, Menu, Readout

_GOALS = {"share": "the most traders", "trades": "the most trades", "revenue": "the most revenue"}
_RULES = ["game.teams", "game.goal", "game.adapt", "game.rounds", "game.seconds"]
_TRADERS = ["game.T", "game.r", "markets.p_buy", "markets.sizes", "run.seed", "game.speed"]
_COMMANDS = {
    "game round": Match.open_round,
    "game trade": Match.call_time,
    "game finish": Match.finish,
}


def _one_market(term: str) -> Real:
    each = fr.Model.param[term]
    return Real(0.0, bounds=each.bounds, step=0.005, label=str(each.label), doc=str(each.doc))


class Offer(Parameters):
    theta, profit_fee, trade_fee = map(_one_market, TERMS)


class GamePage(Page):
    key = GAME
    kernels = (auction_kernels,)
    equations = equations.RULES

    players: Mapping[int, str] = {}  # in words, by market; a class fills them in
    _match: Match | None = None
    _setting: tuple[object, ...] = ()

    def match(self, scenario: Scenario) -> Match:
        """Once it has begun, it keeps its rules and its traders."""
        setting = scenario[GameRules], scenario[fr.Model], scenario[fr.Run].seed
        if not self._match or not (self._match.begun or setting == self._setting):
            self._match, self._setting = Match(*setting), setting
        return self._match

    def empty_the_seats(self) -> None:
        """The class has gone. A game that is over goes on showing who played it."""
        if not (self._match and self._match.phase == "over"):
            self.players = {}

    def controls(self, scenario: Scenario) -> list[Group]:
        match = self.match(scenario)
        next_round = Button(f"Start round {len(match.played) + 1}", "game round", primary=True)
        if not match.begun:
            return [Group("The game", [next_round, *_RULES]), Group("Traders", _TRADERS, True)]
        moves = {
            "waiting": [next_round, Button("End the game", "game finish")],
            "deciding": [Button("Trade now", "game trade")],
            "over": [Button("New game", "game new", help="These results go. The teams stay.")],
        }
        return [Group("The game", [*moves.get(match.phase, []), _rules(match.rules)])]

    def sliders(self, scenario: Scenario) -> list[list[Menu]]:
        """Those of each team. Each sends an event with the action "offer TERM"."""
        match = self.match(scenario)
        fields, terms = Offer.fields(), match.terms if match.phase != "over" else []
        return [
            [Menu(fields[term], f"offer {term}", {}, offer[TERMS.index(term)]) for term in terms]
            for offer in match.offers.T.tolist()
        ]

    def act(self, scenario: Scenario, event: Event) -> Scenario | None:
        match = self.match(scenario)
        if event.action in _COMMANDS:
            _COMMANDS[event.action](match)
        elif event.action == "game new" and match.phase == "over":
            self._match = None
        return None

    def playback(self, scenario: Scenario) -> Playback | None:
        match = self.match(scenario)
        if match.phase not in ("deciding", "trading"):
            return None
        return Playback(match.rules.speed, "run.seed", settled=0, pausable=False)

    def advance(self, scenario: Scenario, steps: int) -> None:
        match = self.match(scenario)
        if match.phase == "trading":
            match.trade(steps)
        elif match.phase == "deciding" and not match.seconds_left:
            program = self._program(match)
            if program.value is not None:
                match.begin_trading(program.value)

    def draw(self, scenario: Scenario) -> View:
        match, memo = self.match(scenario), self.cache.memo
        rules, simulation = match.rules, match.simulation
        everyone = tuple(range(rules.teams))
        rounds = [each.round for each in match.played]
        # Worked out while the game goes on, and kept back until it is over.
        searches = [self.cache.job(responses_steps, r, everyone, match.policy) for r in rounds]
        scores = [each.scores for each in match.played]
        players = [self.players.get(market, "The program") for market in everyone]
        board = memo(plots.scoreboard, simulation.model, match.terms, players, scores, rules.goal)
        facts = {f"total_{m}": total for m, total in enumerate(match.totals.tolist(), 1)}
        if match.phase == "over":
            cards = [replace(board, width=12), *self._reviews(match, searches)]
            return View(_verdict(match), cards, facts)
        crowds = self.cache.snapshot((simulation, simulation.rounds), plots.crowds_plot, simulation)
        cards = [
            crowds,
            board,
            memo(plots.scores_plot, scores, rules.teams, rules.rounds, rules.goal),
        ]
        headline, clock = self._call(match)
        return View(headline, cards, facts, clock)

    def script(self, scenario: Scenario) -> str:
        return self.match(scenario).script()

    def _program(self, match: Match) -> Progress[dict[int, fr.Response] | None]:
        """It knows no more than a team does, and answers the last round's terms."""
        empty = tuple(m for m in range(match.rules.teams) if m not in self.players)
        return self.cache.job(responses_steps, match.at_hand, empty, match.policy, quick=True)

    def _call(self, match: Match) -> tuple[str, str]:
        """The headline and the clock."""
        done, rules = len(match.played), match.rules
        now = f"Round {done + 1} of {rules.rounds}"
        if match.phase == "trading":
            return f"{now}: the traders choose.", f"Auction {match.simulation.rounds}"
        if match.phase == "deciding":
            program = self._program(match)
            if seconds := math.ceil(match.seconds_left):
                return f"{now}: teams, set your terms.", f"{seconds // 60}:{seconds % 60:02}"
            return f"{now}: time is up. {program.error or 'The program is deciding.'}", "0:00"
        if done:
            return f"After round {done} of {rules.rounds}. {_verdict(match)}", ""
        return f"Each team runs a market. Who gets {_GOALS[rules.goal]}?", ""

    def _reviews(
        self, match: Match, searches: Sequence[Progress[dict[int, fr.Response] | None]]
    ) -> list[Card]:
        if job := next((each for each in searches if not each.done), None):
            text = "Each round is played again, with other terms for one team at a time."
            return [banner("searching", "Finding the best responses", text, job=job)]
        found = [each.value or {} for each in searches]
        return self.cache.memo(_review_plots, match, found)


def _review_plots(match: Match, found: Sequence[Mapping[int, fr.Response]]) -> list[Card]:
    made = np.array([each.round.model.terms() for each in match.played])
    width = {2: 6, 3: 4, 4: 3, 5: 4, 6: 4}.get(match.rules.teams, 3)
    return [
        replace(
            plots.review_plot(m, made[:, :, m], [each[m] for each in found], match.terms, total),
            width=width,
        )
        for m, total in enumerate(match.totals.tolist())
    ]


def _rules(rules: GameRules) -> Readout:
    fields = fr.Adaptive.param.goal.options[rules.goal], GameRules.param.adapt.options[rules.adapt]
    return Readout(list(zip(("Goal", "Teams set"), fields, strict=True)))


def _verdict(match: Match) -> str:
    best = [str(m + 1) for m in np.flatnonzero(match.totals == match.totals.max())]
    if len(best) > 1:
        return f"Teams {', '.join(best[:-1])} and {best[-1]} are level."
    return f"Team {best[0]} {'wins' if match.phase == 'over' else 'leads'}."
