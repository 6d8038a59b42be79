"""The students' side of the market game."""

from collections.abc import Sequence
from dataclasses import replace

from marketscope.errors import InputError
from marketscope.fields import Choice
from marketscope_app.classroom.members import Member
from marketscope_app.pages.game.match import Match
from marketscope_app.pages.game.page import GamePage
from marketscope_app.plots.cards import Card, Table
from marketscope_app.session.controls import Group, Menu
from marketscope_app.session.session import Frame, Session

_NO_TEAM = -1
_TEAM = Choice(
    "",
    options=[""],
    label="Your team",
    doc="Everybody in a team can move its sliders. Once the game has begun, you stay in yours.",
)


def team_of(member: Member, teams: int) -> int | None:
    """None also if the lecturer has taken theirs out of the game."""
    return member.team if member.team in range(teams) else None


def join(session: Session, member: Member, team: object) -> None:
    match = _match(session)
    if match.under_way and team_of(member, match.rules.teams) not in (None, team):
        raise InputError("You can't change teams during a game.")
    if team not in range(_NO_TEAM, match.rules.teams) or not isinstance(team, int):
        raise InputError("There is no such team.")
    member.team = None if team == _NO_TEAM else team


def offer(session: Session, member: Member, term: str, value: float) -> None:
    """For their own team's market: there is no way to name another."""
    match = _match(session)
    if (market := team_of(member, match.rules.teams)) is None:
        raise InputError("Join a team first.")
    match.offer(market, term, value)


def _match(session: Session) -> Match:
    if not isinstance(session.page, GamePage):
        raise InputError("The game is not on show.")
    return session.page.match(session.scenario)


def with_team(frame: Frame, member: Member, sliders: Sequence[Sequence[Menu]]) -> Frame:
    """Their team's sliders on top, its row in bold, and its review before the others'."""
    team = team_of(member, len(sliders))
    options = {_NO_TEAM: "Choose a team…"} | {m: f"Team {m + 1}" for m in range(len(sliders))}
    menu = Menu(_TEAM, "class team", options, _NO_TEAM if team is None else team)
    if team is None:
        return replace(frame, groups=[Group("", [menu]), *frame.groups])
    cards = [_marked(card, options[team]) for card in frame.view.cards]
    cards.sort(key=lambda card: card.key.startswith("team") and card.key != f"team{team + 1}")
    groups = [Group("", [menu, *sliders[team]]), *frame.groups]
    return replace(frame, groups=groups, view=replace(frame.view, cards=cards))


def _marked(card: Card, team: str) -> Card:
    if not isinstance(card, Table):
        return card
    own = [n for n, row in enumerate(card.cells) if row[0] == team]
    return replace(card, highlight=own)
