"""The Learn page's first screen: two moving pictures, and the lessons to choose from."""

from dataclasses import replace

from marketscope import fragmentation as fr
from marketscope_app.compute.result_cache import ResultCache
from marketscope_app.lessons.reader import LessonCatalog
from marketscope_app.pages.auction import equations
from marketscope_app.pages.base import Page
from marketscope_app.pages.markets.page import MarketsPage
from marketscope_app.plots.cards import Button, Card, Note
from marketscope_app.plots.markets.auction_round import TRADES, round_plot
from marketscope_app.scenario import Scenario
from marketscope_app.session.content import Playback, View

_SHOWN = {
    "markets.theta": (0.5, 0.5, 0.5),
    "markets.T": 0.22,
    "markets.p_buy": (0.5,),
    "run.traders": 5000,
    "watch.speed": 130,
    "watch.flow": False,
    "watch.density": False,
}
_ROUNDS_PER_STAGE, _STAGES, _ROUNDS_PER_RUN = 180, TRADES + 3, 2200

CLAIMS = Button("Check the papers", "learn claims", help="Their claims beside our results.")


class Welcome(Page):
    """A round takes shape and a population splits, over and over."""

    equations = equations.RULES

    def __init__(self, cache: ResultCache) -> None:
        super().__init__(cache)
        self._markets, self._shown, self._rounds = MarketsPage(cache), Scenario().edit(_SHOWN), 0

    def playback(self, scenario: Scenario) -> Playback:
        return replace(self._markets.playback(self._shown), settled=_ROUNDS_PER_RUN // 2)

    def advance(self, scenario: Scenario, steps: int) -> None:
        before, self._rounds = self._rounds, self._rounds + steps
        if before // _ROUNDS_PER_RUN != self._rounds // _ROUNDS_PER_RUN:
            self._markets.restart()
            steps = self._rounds % _ROUNDS_PER_RUN
        if self.cache.ready(*self._markets.kernels):
            self._markets.advance(self._seeded(scenario), steps)

    def restart(self) -> None:
        self._rounds = 0
        self._markets.restart()

    def draw(self, scenario: Scenario) -> View:
        shown, memo = self._seeded(scenario), self.cache.memo
        count, stage = divmod(self._rounds // _ROUNDS_PER_STAGE + TRADES, _STAGES)
        model, seed = shown[fr.Model], (shown[fr.Run].seed + count) % 1_000_000
        round_ = memo(fr.auction_round, model, 0, 30, seed)
        cards: list[Card] = [memo(round_plot, round_, min(stage, TRADES))]
        if self.cache.ready(*self._markets.kernels):
            crowd = self._markets.draw(shown).card("class1")
            caption = "The markets are all alike, and so are the traders."
            cards.append(replace(crowd, title="Loyalty out of nothing", caption=caption))
        return View("", [replace(card, width=12 // len(cards), stretch=1.0) for card in cards])

    def script(self, scenario: Scenario) -> str:
        if not self.cache.ready(*self._markets.kernels):
            raise ValueError("The models are still being compiled; try again in a moment.")
        return self._markets.script(self._seeded(scenario))

    def _seeded(self, scenario: Scenario) -> Scenario:
        if self._shown[fr.Run].seed != (seed := scenario[fr.Run].seed):
            self._shown = self._shown.edit({"run.seed": seed})
        return self._shown


def lesson_cards(catalog: LessonCatalog) -> list[Card]:
    return [
        Note(
            key=f"pick-{number}",
            title=f"{number}. {lesson.title}",
            text=lesson.teaser,
            buttons=[Button(f"Start lesson {number}", "learn lesson", lesson.name, primary=True)],
            leads_on=True,
            width=3,
            rows=0,
        )
        for number, lesson in enumerate(catalog.lessons.values(), 1)
    ]
