"""One class: who is in it, what each may do, and what each of them sees.

A person is known by their browser's secret, which every method that isn't for all checks.
"""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any

from marketscope.errors import InputError
from marketscope_app.classroom import teams, voting
from marketscope_app.classroom.members import Member, teams_in_words
from marketscope_app.classroom.polls import Poll, Polls
from marketscope_app.classroom.stage import Scene, Stage
from marketscope_app.pages.game.page import GamePage
from marketscope_app.pages.learning.steps import RESULT
from marketscope_app.session.seat import LiveSession
from marketscope_app.session.session import Frame, Session

MAX_MEMBERS = 150
IDLE_SECONDS = 3 * 3600.0  # without a tab of the lecturer's

Wake = Callable[[], None]


@dataclass(frozen=True)
class Attendance:
    following: int
    exploring: int


class LiveClass:
    def __init__(self, code: str, lecturer: str, session: LiveSession, on_end: Wake) -> None:
        self.code, self._lecturer, self.ended, self._on_end = code, lecturer, False, on_end
        self._members: dict[str, Member] = {}
        self._tabs: dict[Wake, Member | None] = {}  # None is the lecturer
        self._polls, self._lock = Polls(), threading.RLock()  # never held while a frame is made
        self._expiry: threading.Timer | None = None
        self._stage = Stage(session, self._seat_teams, self._wake_all)

    def led_by(self, browser: str) -> bool:
        return browser == self._lecturer

    def knows(self, browser: str) -> bool:
        return self.led_by(browser) or browser in self._members

    def enter(self, browser: str, wake: Wake) -> Member | None:
        """One of their tabs arrives. `wake` is called when it has something new to show."""
        with self._lock:
            if not self.knows(browser):
                if len(self._members) >= MAX_MEMBERS:
                    raise InputError(f"That class is full: it takes {MAX_MEMBERS} students.")
                self._members[browser] = Member(len(self._members) + 1)
            member = self._tabs[wake] = self._members.get(browser)
            self._watch_the_clock()
        self._wake_lecturer()
        return member

    def leave(self, wake: Wake) -> None:
        with self._lock:
            del self._tabs[wake]
            self._watch_the_clock()
        if not (self._tabs or self.ended):
            self._stage.rest()
        self._wake_lecturer()

    def attendance(self) -> Attendance:
        present = self._present()
        exploring = sum(member.exploring for member in present)
        return Attendance(len(present) - exploring, exploring)

    @property
    def scene(self) -> Scene:
        return self._stage.scene

    def open_poll(self) -> Poll | None:
        """The one that takes votes now."""
        scene = self.scene
        with self._lock:
            poll = self._polls.at(scene.place) if scene.place and scene.asking else None
        return poll if poll and not poll.revealed else None

    def look(self, browser: str) -> AbstractContextManager[Session]:
        """The session behind what they see, to ask and not to change."""
        return self._stage.looking(as_student=not self.led_by(browser))

    def frame_for(self, browser: str, budget: float) -> Frame:
        member = None if self.led_by(browser) else self._member(browser)
        scene = self._stage.scene_for(member is None, budget)
        frame = scene.students if member else scene.lecturers
        if member and scene.sliders:
            return teams.with_team(frame, member, scene.sliders)
        if not scene.place:
            return frame
        with self._lock:
            poll = self._polls.at(scene.place)
            if not scene.asking:
                result: Any = frame.view.facts.get(RESULT)
                poll.note_run(frame.scenario, result)
                cards = voting.with_answers(frame.view.cards, poll, member, result)
            elif member:
                cards = voting.students_question(poll, member)
            else:
                cards = voting.lecturers_question(poll, len(self._present() | poll.votes.keys()))
        return replace(frame, view=replace(frame.view, cards=cards))

    # For students

    def vote(self, browser: str, number: int, answer: Any) -> None:
        """`number` is the poll's, so that a late tap can't count for the next question."""
        with self._lock:
            member, poll = self._member(browser), self.open_poll()
            if not (poll and poll.number == number):
                raise InputError("That vote has closed.")
            poll.vote(member, answer)
        self._wake(lambda other: other in (None, member))

    def rename(self, browser: str, nickname: str) -> None:
        self._member(browser).rename(nickname)
        self._stage.wake()

    def explore(self, browser: str, exploring: bool) -> None:
        self._member(browser).exploring = exploring
        self._wake_lecturer()

    def join_team(self, browser: str, team: object) -> None:
        with self._stage.changing() as session:
            teams.join(session, self._member(browser), team)

    def offer(self, browser: str, term: str, value: float) -> None:
        with self._stage.changing() as session:
            teams.offer(session, self._member(browser), term, value)

    # For the lecturer

    def steer(self, browser: str) -> AbstractContextManager[Session]:
        self._check_lecturer(browser)
        return self._stage.changing()

    def reveal(self, browser: str) -> None:
        self._check_lecturer(browser)
        with self._lock:
            if poll := self.open_poll():
                poll.revealed = True
        self._wake_all()

    def ask_again(self, browser: str) -> None:
        self._check_lecturer(browser)
        with self._lock:
            if (scene := self.scene).place and scene.asking and not self.open_poll():
                self._polls.ask(scene.place)
        self._wake_all()

    def show_files(self, browser: str, shown: bool) -> None:
        self._check_lecturer(browser)
        self._stage.show_files(shown)

    def nicknames(self, browser: str) -> dict[int, str]:
        """By the students' numbers."""
        self._check_lecturer(browser)
        return {each.number: each.nickname for each in self._everyone() if each.nickname}

    def remove_nickname(self, browser: str, number: int) -> None:
        self._check_lecturer(browser)
        for member in self._everyone():
            if member.number == number:
                member.nickname, member.may_rename = "", False
        self._stage.wake()

    def answers(self, browser: str) -> bytes:
        self._check_lecturer(browser)
        with self._lock:
            return self._polls.save()

    @property
    def unsaved(self) -> bool:
        with self._lock:
            return self._polls.unsaved

    def end(self, browser: str) -> LiveSession:
        """Gives the lecturer their session back."""
        self._check_lecturer(browser)
        session = self._stage.close()
        with self._lock:
            self.ended, self._polls = True, Polls()
            self._watch_the_clock()
        self._on_end()
        self._wake_all()
        return session

    def _check_lecturer(self, browser: str) -> None:
        if not self.led_by(browser):
            raise InputError("Only the lecturer can do that.")

    def _member(self, browser: str) -> Member:
        if browser not in self._members:
            raise InputError("That is for the students of this class.")
        return self._members[browser]

    def _everyone(self) -> list[Member]:
        with self._lock:
            return list(self._members.values())

    def _present(self) -> set[Member]:
        with self._lock:
            return {member for member in self._tabs.values() if member}

    def _seat_teams(self, session: Session) -> None:
        if isinstance(session.page, GamePage):
            session.page.players = teams_in_words(self._everyone())

    def _watch_the_clock(self) -> None:
        idle = not self.ended and None not in self._tabs.values()
        if idle and not self._expiry:
            self._expiry = threading.Timer(IDLE_SECONDS, lambda: self.end(self._lecturer).close())
            self._expiry.daemon = True
            self._expiry.start()
        elif self._expiry and not idle:
            self._expiry.cancel()
            self._expiry = None

    def _wake(self, whom: Callable[[Member | None], bool]) -> None:
        with self._lock:
            tabs = list(self._tabs.items())
        for wake, member in tabs:
            if whom(member):
                wake()

    def _wake_lecturer(self) -> None:
        self._wake(lambda member: member is None)

    def _wake_all(self) -> None:
        self._wake(lambda member: True)
