"""The Competition page: markets that adapt, beside the equilibrium that the theory predicts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from marketscope import fragmentation as fr
from marketscope.fragmentation.competition.warm_up import warm_up as competition_kernels
from marketscope.fragmentation.model import FEES, TERMS
from marketscope.steps import Steps
from marketscope_app.compute.jobs import at_end
from marketscope_app.pages.auction import equations
from marketscope_app.pages.auction.run import PopulationPage
from marketscope_app.pages.auction.sidebar import resize
from marketscope_app.pages.auction.steady_state import THEORY_KERNELS
from marketscope_app.pages.competition import sidebar
from marketscope_app.pages.competition.run import ContestedRun
from marketscope_app.pages.competition.standings import Standings
from marketscope_app.plots.cards import Card, Plot, based_on
from marketscope_app.plots.markets import competition as plots
from marketscope_app.plots.markets import trends
from marketscope_app.scenario import Scenario
from marketscope_app.sections import Rivalry
from marketscope_app.session.content import Event, Playback, View
from marketscope_app.session.controls import Group

_CURVE_SECONDS = 2
# The cards in order, with their widths. Without fees two are blank, and make way for the others.
_WITH_FEES = {"biases": 4, "fees": 4, "payoff-theta": 4, "shares": 4, "revenue": 4, "payoff-fee": 4}
_WITH_FEES |= {"responses": 5, "standings": 7}
_WITHOUT_FEES = {"biases": 8, "payoff-theta": 4, "shares": 8, "payoff-fee": 4}
_WITHOUT_FEES |= {"responses": 5, "standings": 7, "fees": 6, "revenue": 6}
_WAITING = "The markets are at work. The theory joins them as soon as it is compiled."
_ALONE = "The theory needs two open markets."


@dataclass(frozen=True)
class Rivals:
    """Some of a model's markets, as a model of their own. The theory doesn't depend on r."""

    markets: tuple[int, ...]
    model: fr.Model

    @staticmethod
    def among(model: fr.Model, markets: tuple[int, ...]) -> "Rivals | None":
        if len(markets) < 2:
            return None
        return Rivals(markets, model.with_terms(model.terms()[:, markets]).with_slow_r())

    def own(self, policies: list[fr.Adaptive]) -> tuple[list[str], list[str]]:
        """The goals of these markets, and what each of them moves."""
        own = [policies[market] for market in self.markets]
        return [policy.goal for policy in own], [policy.adapt for policy in own]


class CompetitionPage(PopulationPage[ContestedRun]):
    key = "competition"
    run_type = ContestedRun
    later_kernels = (*THEORY_KERNELS, competition_kernels)
    equations = (*equations.RULES, *equations.COMPETITION)

    @classmethod
    def card_keys(cls, scenario: Scenario) -> list[str]:
        return list(_WITH_FEES)

    def controls(self, scenario: Scenario) -> list[Group]:
        return self.cache.memo(sidebar.groups, scenario[fr.Model], scenario[Rivalry])

    def act(self, scenario: Scenario, event: Event) -> Scenario | None:
        return resize(scenario, event) or sidebar.choose(scenario, event)

    def playback(self, scenario: Scenario) -> Playback:
        return Playback(scenario[Rivalry].speed, "run.seed", settled=100_000, step=100)

    def draw(self, scenario: Scenario) -> View:
        run, cache, rivalry = self._steered(scenario), self.cache, scenario[Rivalry]
        simulation, markets = run.simulation, scenario[fr.Model].markets
        theory, rivals = cache.ready(*self.later_kernels), self._rivals(scenario)
        policies, search = cache.memo(Rivalry.policies, rivalry, markets), None
        if theory and rivals:
            search = cache.job(fr.market_equilibrium_steps, rivals.model, *rivals.own(policies))
        found, among = search.value if search else None, rivals.markets if rivals else ()

        rounds, end = simulation.rounds, trends.horizon(simulation.rounds)
        setting = run, scenario[fr.Model], rivalry
        moment = self._trend_moment(rounds, end), end, setting
        lines = cache.snapshot(moment, plots.run_plots, simulation.history, end, run.changes.marks)
        moment = self._reading_moment(rounds), min(rounds, 1), setting
        standings = cache.snapshot(moment, Standings.of, simulation)

        goal = policies[rivalry.focus(markets)].goal
        first_moved = min((row for policy in policies for row in policy.rows), default=0)
        responses = cache.memo(plots.responses_plot, found, among, first_moved)
        cards: list[Card] = [
            *cache.memo(plots.with_prediction, lines, found, among),
            *self._payoffs(scenario, goal, theory),
            replace(responses, job=search) if rivals else replace(responses, caption=_ALONE),
            cache.memo(plots.standings_table, standings.model, standings.recent, found, among),
        ]
        by_key, widths = {card.key: card for card in cards}, _layout(scenario[fr.Model], policies)
        cards = [cache.memo(_sized, by_key[key], width) for key, width in widths.items()]
        headline = cache.memo(_headline, standings, goal, found) if theory else _WAITING
        facts = cache.memo(_facts, standings, found, among)
        return View(headline, cards, facts, f"Round {rounds:,}")

    def script(self, scenario: Scenario) -> str:
        rivalry, markets = scenario[Rivalry], scenario[fr.Model].markets
        policies, focus = rivalry.policies(markets), rivalry.focus(markets)
        lines = [self._steered(scenario).script(), "print(sim.current_model)  # also sim.history"]
        if rivals := self._rivals(scenario):
            goal, adapt = rivals.own(policies)
            lines.append(f"rivals = fr.{rivals.model!r}")
            lines.append(f"found = fr.market_equilibrium(rivals, {goal=}, {adapt=})")
        if present := self._present(scenario):
            lines.append(f"present = fr.{present.model!r}")
            for name, term in ("by_theta", "theta"), ("by_fee", rivalry.fee):
                arguments = f"{present.markets.index(focus)}, {term!r}, {policies[focus].goal!r}"
                lines.append(f"{name} = fr.payoff_curve(present, {arguments})")
        return "\n".join(lines)

    def _rivals(self, scenario: Scenario) -> Rivals | None:
        """The markets that are open, or will be, as the sliders set them."""
        model = scenario[fr.Model]
        return self.cache.memo(Rivals.among, model, _contenders(scenario))

    def _present(self, scenario: Scenario) -> Rivals | None:
        """Those markets and the one in focus, with the terms that they had a moment ago."""
        run, model = self._steered(scenario), scenario[fr.Model]
        markets = tuple(sorted({*_contenders(scenario), scenario[Rivalry].focus(model.markets)}))
        moment = self._reading_moment(run.simulation.rounds, _CURVE_SECONDS)
        return self.cache.snapshot((moment, run, model, markets), _current, run, markets)

    def _payoffs(self, scenario: Scenario, goal: str, theory: bool) -> list[Card]:
        rivalry, cache, cards = scenario[Rivalry], self.cache, list[Card]()
        focus, present = rivalry.focus(scenario[fr.Model].markets), self._present(scenario)
        for steps, term in (_bias_payoff, "theta"), (_fee_payoff, rivalry.fee):
            empty = cache.memo(plots.payoff_plot, None, focus, term, goal)
            if theory and present:
                job = cache.job(steps, present, focus, term, goal, quick=True)
                hint = "As if it were open." if focus not in _contenders(scenario) else ""
                cards += based_on(job, replace(job.latest or empty, job=job, hint=hint))
            else:
                cards.append(replace(empty, caption="" if present else _ALONE))
        return cards


def _layout(model: fr.Model, policies: Sequence[fr.Adaptive]) -> dict[str, int]:
    adapted = any(TERMS[row] in FEES for policy in policies for row in policy.rows)
    return _WITH_FEES if adapted or model.terms()[1:].any() else _WITHOUT_FEES


def _sized(card: Card, width: int) -> Card:
    return replace(card, width=width)


def _contenders(scenario: Scenario) -> tuple[int, ...]:
    presence = scenario[Rivalry].each("presence", scenario[fr.Model].markets)
    return tuple(m for m, each in enumerate(presence) if each != "closed")


def _current(run: ContestedRun, markets: tuple[int, ...]) -> Rivals | None:
    return Rivals.among(run.simulation.current_model, markets)


def _bias_payoff(rivals: Rivals, market: int, term: str, goal: str) -> Steps[Plot | None]:
    steps = fr.payoff_curve_steps(rivals.model, rivals.markets.index(market), term, goal)
    return at_end(steps, lambda curve: plots.payoff_plot(curve, market, term, goal))


def _fee_payoff(rivals: Rivals, market: int, term: str, goal: str) -> Steps[Plot | None]:
    """A job of its own kind, so that it keeps its own `latest`."""
    return _bias_payoff(rivals, market, term, goal)


def _headline(standings: Standings, goal: str, found: fr.MarketEquilibrium | None) -> str:
    steady = {
        "cycle": " Theory finds no equilibrium, but a cycle.",
        "unsettled": " Theory finds no equilibrium.",
        "unresolved": " The theory is unresolved here.",
    }
    if found and found.converged and found.depends_on_history:
        return f"{standings.sentence(goal)} Where this ends depends on its history."
    return standings.sentence(goal) + steady.get(found.outcome if found else "", "")


def _facts(
    standings: Standings, found: fr.MarketEquilibrium | None, markets: tuple[int, ...]
) -> dict[str, float | str]:
    facts = standings.facts()
    if found:
        facts["outcome"] = found.outcome
    if found and found.converged:
        ends = zip(markets, found.model.theta, found.state.shares, strict=True)
        for m, theta, share in ends:
            facts |= {f"predicted_theta_{m + 1}": theta, f"predicted_share_{m + 1}": share}
    return facts
