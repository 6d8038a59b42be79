import io

import numpy as np
import pandas as pd
import pytest

from marketscope import InputError
from marketscope import fragmentation as fr
from marketscope_app.export import card_file
from marketscope_app.pages.game.match import Match
from marketscope_app.plots.markets.game import DOTS, crowds_plot
from marketscope_app.plots.markets.triangle import corners
from marketscope_app.sections import GameRules
from marketscope_app.session.content import Event
from marketscope_app.session.session import Session
from tests.app.viewing import assert_can_be_shown

GAME = "?page=game&game.teams=3&game.rounds=2&game.seconds=600&game.speed=1e5&v=1"


def player(lecturer, team):
    student = lecturer.student()
    student.seat.act(Event("class team", team))
    return student


def column(person, heading):
    board = person.card("scoreboard")
    return {row[0]: row[board.columns.index(heading)] for row in board.cells}


def play_round(lecturer):
    lecturer.press("Trade now").look(lambda frame: not frame.moving)


def test_a_whole_game_is_what_its_python_gives(lecturer):
    lecturer.seat.open(GAME)
    first, mate, second = (player(lecturer, team) for team in (0, 0, 1))
    lecturer.press("Start round 1")
    first.seat.act(Event("offer theta", 0.48))
    second.seat.act(Event("offer profit_fee", 0.9))
    assert mate.look().groups[0].controls[1].value == 0.48
    assert set(column(second, "θ").values()) == {"0.300"}  # still secret
    for command in "restart", "fast", "play":
        lecturer.seat.do(Session.transport, command)
    lecturer.seat.do(Session.set, "game.teams", 8)
    assert lecturer.look().view.clock in ("10:00", "9:59", "9:58")
    play_round(lecturer)
    assert column(mate, "θ")["Team 1"] == "0.480"
    assert column(mate, "Players") == {
        "Team 1": "2 students",
        "Team 2": "1 student",
        "Team 3": "The program",
    }
    assert_can_be_shown(lecturer.look().view)
    play_round(lecturer.press("Start round 2"))
    view = lecturer.look(lambda frame: len(frame.view.cards) == 4).view
    assert_can_be_shown(view)
    assert [card.key for card in second.look().view.cards][:2] == ["scoreboard", "team2"]

    card, origin = lecturer.seat.to_save("team2")
    exec(origin.script, names := {})
    totals, best = np.sum(names["scores"], axis=0), np.array(names["best"])
    assert [view.facts[f"total_{m}"] for m in (1, 2, 3)] == totals.tolist()
    assert view.headline == f"Team {totals.argmax() + 1} wins."
    table = pd.read_csv(io.BytesIO(card_file(card, "csv", origin)), comment="#")
    assert table.query("series == 'φ'")["Terms"].tolist() == [0.9, 0.9]
    assert table.query("series == 'Best φ'")["Terms"].tolist() == best[:, 1, 1].tolist()
    assert (100 * best[..., -1] >= names["scores"]).all()
    # The program answers the terms of the round before.
    planned = names["rounds"][0].next().best_response(2, "revenue", "theta_profit_fee")
    assert names["rounds"][1].model.terms()[:, 2].tolist() == list(planned[:3])

    with pytest.raises(InputError, match="is over"):
        first.seat.act(Event("offer theta", 0.5))
    assert len(column(lecturer.press("New game"), "Total")) == 8


def test_only_a_team_moves_its_market(lecturer):
    lecturer.seat.open(GAME)
    student, onlooker = player(lecturer, 2), lecturer.student()
    student.seat.act(Event("class team", 0))  # it has not begun
    lecturer.press("Start round 1")
    for person, event, words in (
        (onlooker, Event("offer theta", 0.9), "Join a team first"),
        (lecturer, Event("offer theta", 0.9), "for the students"),
        (student, Event("class team", 1), "can't change teams"),
        (student, Event("class team", -1), "can't change teams"),
        (student, Event("offer trade_fee", 1), "can't set that"),
        (student, Event("offer theta", 1.5), "from 0 to 1"),
        (onlooker, Event("class team", 3), "no such team"),
    ):
        with pytest.raises(ValueError, match=words):
            person.seat.act(event)
    onlooker.seat.act(Event("game trade"))
    assert "set your terms" in lecturer.look().view.headline
    assert student.reloaded().look().groups[0].controls[0].value == 0


@pytest.mark.parametrize("teams", [2, 5, 8])
def test_the_dots_at_a_market_are_its_share_of_the_traders(teams):
    match = Match(GameRules(teams=teams), fr.Model(), seed=1)
    match.offer(0, "theta", 0.5)
    match.begin_trading({})
    match.trade(150)
    plot, shares = crowds_plot(match.simulation), match.simulation.history.shares[-10:].mean(axis=0)
    dots = np.hstack([plot.data["Class 1"], plot.data["Class 2"]]).T
    nearest = (dots @ corners(teams).T).argmax(axis=1)
    assert np.bincount(nearest, minlength=teams) / DOTS == pytest.approx(shares, abs=0.05)
    assert shares[0] > 1.1 / teams
    assert np.abs(dots).max() < 1
