import holoviews as hv
import numpy as np
import pytest

from marketscope import InputError
from marketscope import fragmentation as fr
from marketscope.experiments import claims
from marketscope.experiments.claims import fragmentation
from marketscope.experiments.claims.claim import check_steps
from marketscope_app.compute.result_cache import ResultCache
from marketscope_app.export import card_file
from marketscope_app.pages import show
from marketscope_app.plots.cards import Button
from marketscope_app.plots.figure import figure
from marketscope_app.plots.markets.auction_round import ORDERS, VALID, round_plot
from marketscope_app.scenario import Scenario
from marketscope_app.sections import Learn
from marketscope_app.session.content import Event
from marketscope_app.session.player import Player
from tests.app.viewing import session_at


class Student:
    def __init__(self, cache=None):
        self.session = session_at(Scenario("learn"), cache)
        self.page = self.session.page

    @property
    def scenario(self):
        return self.session.scenario

    @property
    def view(self):
        return self.page.draw(self.scenario)

    @property
    def keys(self):
        return [card.key for card in self.view.cards]

    def press(self, *labels):
        for label in labels:
            groups = self.page.controls(self.scenario)
            offered = [button for card in self.view.cards for button in card.buttons]
            offered += [control for group in groups for control in group.controls]
            button = next(each for each in offered if getattr(each, "label", "").startswith(label))
            self.session.act(Event(button.action, button.value))
        return self


def test_the_first_screen_moves_and_offers_every_lesson():
    early, late = (show(Scenario("learn"), steps) for steps in (10, 3500))
    assert [card.key for card in late.cards] == ["round", "class1"] + [
        f"pick-{number}" for number in range(1, 10)
    ]
    assert early.card("round")["Price"]["y"] != late.card("round")["Price"]["y"]
    first, last = (view.card("class1")["% of class"]["value"] for view in (early, late))
    assert first.max() > 5 * last.max()


def test_a_step_asks_before_it_shows():
    student = Student().press("Start lesson 2")
    assert student.keys == ["question"]
    assert student.page.playback(student.scenario) is None
    assert student.scenario[fr.Model].beta == pytest.approx(1 / 0.35)
    assert "As you predicted" in student.press("A").view.card("lesson").text
    assert student.keys == ["lesson", "class1"]
    student.page.advance(student.scenario, 30)
    assert student.view.clock == "Round 30"
    assert "sim.advance(30)" in student.page.script(student.scenario)
    assert student.page.equations

    assert student.press("Next step").keys == ["question"]
    assert "You chose C. In fact: **The crowd splits" in student.press("C").view.card("lesson").text
    assert student.view.clock == "Round 0"
    assert student.press("Next step", "Just show me").view.facts["fixed_points"] == 1
    assert student.press("1/β = 0.25").view.facts["fixed_points"] == 7
    assert "pick-1" in student.press("Finish").keys


def test_a_reload_keeps_the_viewers_changes_and_reset_undoes_them():
    student = Student().press("Start lesson 1", "B", "Next step", "A")
    changed = student.scenario.edit({"markets.theta_1": 0.95})
    reloaded = Student()
    reloaded.session.open(changed.link())
    assert reloaded.view.facts["valid_asks"] > student.view.facts["valid_asks"]
    assert reloaded.press("Reset").scenario == student.scenario


def test_the_sidebar_has_just_the_steps_sliders_and_opens_the_whole_page():
    student = Student().press("Start lesson 4", "B")
    own, _ = student.page.controls(student.scenario)
    theta, beta = (each for each in own.controls if not isinstance(each, Button))
    assert (theta.path, theta.entry) == ("markets.theta", 1)  # θ₂
    assert beta.marks
    before = student.scenario
    assert student.press("Open Markets").scenario == before.edit({"page": "markets"})


def test_a_short_link_to_a_step_gets_that_steps_parameters():
    student, walked = Student(), Student().press("Start lesson 1", "A", "Next step")
    student.session.open("?page=learn&learn.lesson=1-one-round&learn.step=2&v=1")
    assert student.scenario == walked.scenario
    assert student.scenario[fr.Model].key() != fr.Model().key()
    assert student.press("A").view.facts["trades"] == 10
    student.session.open("?page=learn&learn.lesson=1-one-round&learn.step=2&round.orders=9&v=1")
    assert student.scenario == walked.scenario.edit({"round.orders": 9})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"learn.lesson": "2-loyality"}, "learn.lesson: unknown lesson '2-loyality'; did you mean"),
        (
            {"learn.lesson": "2-loyalty", "learn.step": 9},
            "learn.step: that lesson has steps 1 to 3",
        ),
    ],
)
def test_a_link_that_leads_nowhere_says_so(changes, message):
    view = show(Scenario("learn").edit(changes), steps=0)
    assert view.card("problems").text.startswith(message)
    assert view.card("pick-1")


def test_a_finished_round_can_be_fast_forwarded_and_its_market_dragged():
    student, player = Student().press("Start lesson 4", "A", "Next step", "A"), Player()
    page, scenario, player.mode = student.page, student.scenario, "fast"
    player.advance(page, scenario, page.playback(scenario), budget=0.05)
    assert "find a partner" in student.view.card("round").caption
    dragged = student.view.card("payoff").drags["This market"]
    assert scenario.locate(dragged)[1].name == "theta"


def test_bad_events_change_nothing():
    student = Student().press("Start lesson 1", "A")
    for event in (Event("learn step", 7), Event("learn lesson", "none"), Event("learn answer", 9)):
        with pytest.raises(InputError):
            student.page.act(student.scenario, event)
    assert student.page.act(student.scenario, Event("learn try", 5)) is None


def test_the_words_stay_when_the_viewers_parameters_lose_a_card():
    student = Student().press("Start lesson 3", "A")
    student.session.set("markets.p_buy", [0.5])
    assert student.keys == ["lesson", "class1", "class2"]
    assert "no card “class2”" in student.view.card("class2").text


def test_no_kernel_is_called_before_it_is_compiled(monkeypatch):
    class Compiling(ResultCache):
        def ready(self, *warm_ups):
            return not warm_ups

    monkeypatch.setattr(fr, "Simulation", None)
    monkeypatch.setattr(claims, "compare_steps", None)
    student = Student(Compiling())
    student.page.advance(student.scenario, 100)
    assert student.keys[:2] == ["round", "pick-1"]
    assert "compiled" in student.press("Start lesson 2", "A").view.card("class1").text
    assert "compiled" in student.press("All lessons", "Check the papers").view.headline


def test_the_table_shows_the_librarys_rows(monkeypatch):
    papers = {"fragmentation": [c for c in fragmentation.CLAIMS if c.place == "§4.1"][1:]}
    monkeypatch.setattr(claims, "compare_steps", lambda: check_steps(papers))
    student = Student().press("Check the papers")
    assert student.scenario[Learn].claims
    table = student.view.card("claims-fragmentation")
    assert [row[0] for row in table.cells] == ["✓ agrees", "✓ agrees", "✗ differs"]
    assert table.highlight == [2]
    assert b"0.23260" in card_file(table, "csv")


@pytest.mark.parametrize("theta", [0, 0.5, 1])
def test_the_figure_of_a_round_shows_each_order_once_on_its_side_of_the_price(theta):
    model = fr.Model(theta=(theta, 0.5))
    round_ = fr.auction_round(model, traders=60, seed=3)

    def orders(*stage):
        drawn = figure(round_plot(round_, *stage))
        return {each.label: each.dimension_values(1) for each in drawn if type(each) is hv.Scatter}

    shown = orders()
    assert sum(map(len, shown.values())) == 60
    assert len(shown["Bid that trades"]) == len(shown["Ask that trades"]) == round_.trades
    for name, prices in shown.items():
        above = name.startswith(("Bid", "Invalid ask"))
        assert ((prices > round_.price) == above).all()
    assert [each.label for each in figure(round_plot(round_, ORDERS))] == ["Bid", "Ask"]
    assert "trades" not in str(list(orders(VALID)))


@pytest.mark.parametrize("p_buy", [0, 1])
def test_a_round_with_one_side_only(p_buy):
    student = Student().press("Start lesson 4", "A", "Next step", "A")
    student.session.set("markets.p_buy", [p_buy])
    student.page.advance(student.scenario, 5)
    assert "no price" in student.view.card("round").caption
    assert np.isfinite(student.view.card("payoff")["Buyer"]["y"]).all()


def test_a_number_is_guessed_and_a_link_keeps_the_guess():
    student = Student()
    student.session.open("?page=learn&learn.lesson=6-herding&learn.step=4&sample.days=5000&v=1")
    with pytest.raises(InputError, match="from 0 to 10"):
        student.session.act(Event("learn guess", (None, "eleven")))
    student.session.act(Event("learn guess", (None, "3,25")))
    reloaded = Student()
    reloaded.session.open(student.scenario.link())
    view = reloaded.view
    assert "You guessed 3.25" in view.card("lesson").text
    assert view.card("guesses")["Result"]["x"][0] == view.facts["hill_returns"]
