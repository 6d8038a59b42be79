import re

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from marketscope import InputError
from marketscope import fragmentation as fr
from marketscope_app.pages import show
from marketscope_app.presets import apply_preset
from marketscope_app.scenario import Scenario
from marketscope_app.sections import Rivalry
from marketscope_app.session.content import Event
from marketscope_app.session.controls import Menu
from tests.app.viewing import assert_can_be_shown, rows_named, session_at

SMALL = {"run.traders": 2000, "markets.T": 0.6, "markets.r": 0.25}
FIXED = SMALL | {"competition.adapt": "fixed", "markets.theta": (0.5, 0.5), "markets.T": 0.36}


def scenario(changes):
    return Scenario("competition").edit(changes)


def test_hotellings_markets_meet_at_the_predicted_bias():
    view = show(apply_preset(Scenario(), "competition-1-hotelling"), 20_000)
    assert [view.facts[f"theta_{m}"] for m in (1, 2, 3)] == pytest.approx([0.5] * 3, abs=0.03)
    assert rows_named(view.card("biases"), "Equilibrium, all markets")[1].tolist() == [0.5, 0.5]
    assert view.headline.startswith("All markets are level, each with 33% of the traders")
    now = view.card("payoff-theta")["Now"]
    assert (now["x"][0], now["y"][0]) == pytest.approx((view.facts["theta_1"], 33.3), abs=1.5)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"markets.trade_fee": (0.1, 0)}, "Market 2 leads .*: it is cheaper than market 1"),
        ({"markets.theta": (0.5, 0.1)}, "Market 1 leads .*: it balances buyers and sellers better"),
        (
            {"markets.profit_fee": (0.1, 0.6), "competition.goal": "revenue"},
            "Market 2 leads with a revenue .* than market 1, which has more traders",
        ),
        ({"competition.goal": "revenue"}, "No market has any revenue"),
        ({"competition.presence": "closed,open"}, "Market 2 is the only one open"),
        (
            {"markets.profit_fee": (0.1, 0), "markets.T": 0.1, "markets.r": 0.02}
            | {"competition.presence": "open,late", "competition.entry": 300},
            "Market 1 leads .* from habit",
        ),
        ({"markets.p_buy": (1,), "competition.goal": "trades"}, "Nobody trades"),
    ],
)
def test_the_headline_says_who_is_winning_and_why(changes, words):
    view = show(scenario(FIXED | changes), 1000)
    assert re.match(words, view.headline)


def test_a_cycle_is_drawn_as_a_range_and_never_as_an_equilibrium():
    war = {"competition.adapt": "profit_fee", "competition.goal": "revenue", "markets.T": 0.15}
    view = show(scenario(FIXED | war), 100)
    assert "no equilibrium" in view.headline
    assert view.card("fees")["Cycle"][0]["y"].max() == 1
    assert not any("Equilibrium" in view.card(key).data for key in ("fees", "shares", "revenue"))
    assert len(view.card("standings").cells) == 2


def test_the_script_replays_sliders_strategies_openings_and_closings():
    session = session_at(scenario(SMALL | {"competition.presence": "open,open,late"}))
    changes = [
        lambda: session.set("competition.entry", 200),
        lambda: session.set("markets.trade_fee", (0, 0.1, 0)),
        lambda: session.act(Event("one adapt", "fees")),
        lambda: session.act(Event("one presence", "closed")),
        lambda: session.set("markets.theta_2", 0.8),
    ]
    for change in changes:
        change()
        session.page.advance(session.scenario, 150)
    _, origin = session.to_save("biases")
    exec(origin.script, names := {"print": lambda *args: None})
    history, view = names["sim"].history, session.frame().view
    assert np.isfinite(history.theta).sum(axis=0).tolist() == [450, 750, 550]
    for key, values in ("biases", history.theta), ("revenue", 100 * history.revenue):
        assert_array_equal(view.card(key).whole()["Market 2"][1][:750], values[:, 1])
    assert names["rivals"].theta == (0.8, 0.7)
    assert [row[0] for row in view.card("standings").cells[3:]] == [
        "Equilibrium 2",
        "Equilibrium 3",
    ]


def test_menus_set_all_markets_or_the_one_in_focus_and_keep_one_open():
    session = session_at(scenario(FIXED | {"competition.market": 2}))
    session.act(Event("one goal", "revenue"))
    groups = session.frame().groups
    menus = {c.action: c.value for g in groups for c in g.controls if isinstance(c, Menu)}
    assert (menus["all goal"], menus["one goal"]) == ("", "revenue")
    assert Scenario.from_link(session.scenario.link())[Rivalry].goal == "share,revenue"
    session.act(Event("all goal", "trades"))
    assert session.scenario[Rivalry].goal == "trades"
    session.act(Event("one presence", "closed"))
    session.set("competition.market", 1)
    with pytest.raises(InputError, match="At least one market must be open"):
        session.act(Event("one presence", "late"))
    assert session.scenario[Rivalry].presence == "open,closed"


def test_markets_come_and_go_with_their_fees_and_strategies():
    own = {"markets.trade_fee": (0.1, 0.2), "competition.adapt": "Fixed, theta", "markets.T": 0.6}
    session = session_at(scenario(FIXED | own | {"competition.market": 5}))
    for change, fees in (1, (0.1, 0.2, 0.2)), (-1, (0.1, 0.2)):
        session.act(Event("resize market", change))
        assert session.scenario[fr.Model].trade_fee == fees
        view = session.frame().view
        assert view.card("payoff-fee").title.startswith(f"Market {len(fees)}:")
        assert_can_be_shown(view)


def test_a_file_may_list_strategies_and_a_wrong_one_is_named():
    listed = Scenario.from_toml(b'[competition]\nadapt = ["fees", "fixed"]')[Rivalry]
    assert listed.each("adapt", 3) == ["fees", "fixed", "theta"]
    with pytest.raises(InputError, match=r"competition: .*goal.*revenu.*revenue"):
        scenario({"competition.goal": "share,revenu"})


def test_the_cards_of_fees_come_last_until_there_are_fees():
    def keys(changes):
        scenario = Scenario("competition").edit({"markets.T": 0.4, "run.traders": 100, **changes})
        return [card.key for card in show(scenario, steps=0).cards]

    assert keys({})[-2:] == ["fees", "revenue"]
    for changes in {"markets.trade_fee": 0.1}, {"competition.adapt": "profit_fee"}:
        assert keys(changes)[1] == "fees"
