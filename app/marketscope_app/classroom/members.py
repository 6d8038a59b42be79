"""The students of a class."""

from collections.abc import Iterable
from dataclasses import dataclass

from marketscope.errors import InputError
from marketscope.plurals import counted

MAX_NICKNAME = 20
_MOST_NAMES = 3  # of a team, on the scoreboard


@dataclass(eq=False)
class Member:
    number: int  # from 1, in the order of joining
    nickname: str = ""
    may_rename: bool = True  # until the lecturer has removed their nickname
    team: int | None = None  # the market, from 0
    exploring: bool = False

    @property
    def name(self) -> str:
        return self.nickname or f"Student {self.number}"

    def rename(self, typed: str) -> None:
        nickname = " ".join(typed.split())
        if not self.may_rename:
            raise InputError("The lecturer has removed your nickname, so you go without one.")
        if len(nickname) > MAX_NICKNAME:
            raise InputError(f"A nickname has at most {MAX_NICKNAME} characters.")
        if not nickname.isprintable():
            raise InputError("A nickname can't hold invisible characters.")
        self.nickname = nickname


def teams_in_words(members: Iterable[Member]) -> dict[int, str]:
    """Who plays for each team that has anybody."""
    teams: dict[int, list[Member]] = {}
    for member in members:
        if member.team is not None:
            teams.setdefault(member.team, []).append(member)
    return {team: _in_words(own) for team, own in teams.items()}


def _in_words(team: list[Member]) -> str:
    names = [member.nickname for member in team if member.nickname][:_MOST_NAMES]
    if not names:
        return counted(len(team), "student")
    return ", ".join(names) + (f" +{len(team) - len(names)}" if len(team) > len(names) else "")
