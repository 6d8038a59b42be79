"""A tab that may be in a class: leading it, following it, or exploring on its own."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import parse_qs

from marketscope.errors import InputError
from marketscope_app.classroom.directory import directory
from marketscope_app.classroom.live_class import Attendance, LiveClass
from marketscope_app.classroom.members import Member
from marketscope_app.export import Provenance
from marketscope_app.pages import ALL_PAGES
from marketscope_app.pages.game.page import GamePage
from marketscope_app.plots import guesses
from marketscope_app.plots.cards import Card
from marketscope_app.scenario import CLASS_KEY, GAME, Scenario
from marketscope_app.session.content import Event
from marketscope_app.session.seat import LiveSession, Seat
from marketscope_app.session.server_state import Role
from marketscope_app.session.session import Frame, Session

_FOLLOWING = -1  # the entry of the browser's history, which a follower's Back then leaves


@dataclass(frozen=True)
class Standing:
    """Where a tab stands in its class."""

    code: str
    role: Role  # a student who explores is "alone"
    name: str  # a student's
    attendance: Attendance | None  # for the lecturer
    news: str  # what the class is doing that an explorer would miss
    files_private: bool | None  # None unless the page on show has had files


class ClassSeat(Seat):
    """The class checks what each may do. `browser` is the secret, and `peer` the IP address."""

    def __init__(self, browser: str, peer: str) -> None:
        super().__init__(ALL_PAGES)
        self.browser, self.peer = browser, peer
        self.standing: Standing | None = None  # as of the last frame
        self._class: LiveClass | None = None
        self._member: Member | None = None
        self._role: Role = "alone"
        self._turned_away = ""  # why the class in the tab's first link didn't take it

    @property
    def role(self) -> Role:
        return self._role

    @property
    def live_class(self) -> LiveClass:
        if not self._class:
            raise InputError("You are in no class.")
        return self._class

    def start(self) -> None:
        """The present run goes on as the class's. A browser that has a class goes back to it."""
        self.leave()
        if not (own := directory().led_by(self.browser)):
            own = directory().start(self.browser, self.session)
            self.session = LiveSession(ALL_PAGES, self.wake)
        self._enter(own)

    def join(self, code: str) -> None:
        self._enter(directory().find(code, self.browser, self.peer))
        self.follow()

    def leave(self) -> None:
        """The tab goes on alone, with what it showed."""
        if self._class:
            self._go_alone()
            self._class.leave(self.wake)
            self._class = self._member = None

    def end(self) -> None:
        session = self.live_class.end(self.browser)
        self.session.close()
        self.session, session.wake, self._role = session, self.wake, "alone"
        self.leave()

    def explore(self) -> None:
        if self._role == "following":
            self._go_alone()
            self.live_class.explore(self.browser, True)

    def follow(self) -> None:
        if self._member:
            self.session.rest(release=True)
            self._role = "following"
            self.live_class.explore(self.browser, False)

    def rename(self, nickname: str) -> None:
        self.live_class.rename(self.browser, nickname)

    def nicknames(self) -> dict[int, str]:
        return self.live_class.nicknames(self.browser)

    def remove_nickname(self, number: int) -> None:
        self.live_class.remove_nickname(self.browser, number)

    def answers(self) -> bytes:
        return self.live_class.answers(self.browser)

    def show_files(self, shown: bool) -> None:
        self.live_class.show_files(self.browser, shown)

    def do(self, action: Callable[..., object], *args: Any) -> None:
        """A follower who changes anything breaks away first."""
        if self._role == "leading":
            with self.live_class.steer(self.browser) as session:
                action(session, *args)
        else:
            self.explore()
            super().do(action, *args)

    def ask(self, question: Callable[..., Any], *args: Any) -> Any:
        if self._role == "alone":
            return super().ask(question, *args)
        with self.live_class.look(self.browser) as session:
            return question(session, *args)

    def open(self, link: str) -> None:
        """A link's scenario doesn't overrule a class at arrival, unless its student had left."""
        query = parse_qs(link.partition("?")[2])
        code, has_scenario = query.get(CLASS_KEY, [""])[0], "page" in query
        if self._class:  # the browser's Back or Forward
            return super().open(link) if has_scenario else self.follow()
        if not code:
            return super().open(link)
        try:
            self._enter(directory().find(code, self.browser, self.peer))
        except InputError as error:
            self._turned_away = str(error)
            super().open(link)
            raise
        if self._member and self._member.exploring and has_scenario:
            return super().open(link)
        return self.follow()

    def resume(self, memento: Mapping[str, Any], reconnected: bool) -> None:
        """A class has gone on meanwhile, so there is nothing to take over from it."""
        if self._role == "alone":
            super().resume(memento, reconnected)
            self.notify(self._turned_away or self.session.notice)

    def act(self, event: Event) -> None:
        match event.action.split():
            case ["class", "vote"]:
                self.live_class.vote(self.browser, *event.value)
            case ["class", "reveal"]:
                self.live_class.reveal(self.browser)
            case ["class", "again"]:
                self.live_class.ask_again(self.browser)
            case ["class", "team"]:
                self.live_class.join_team(self.browser, event.value)
            case ["offer", term]:
                self.live_class.offer(self.browser, term, event.value)
            case _:
                super().act(event)

    def to_save(self, key: str) -> tuple[Card, Provenance]:
        if self._role == "alone" or key != guesses.KEY:
            return super().to_save(key)
        frame = self.live_class.frame_for(self.browser, 0.0)
        origin = Provenance(frame.scenario, frame.view.clock, self.ask(Session.script))
        return frame.view.card_to_save(key), origin

    def frame(self, budget: float) -> Frame:
        if self._class and self._class.ended:
            self.leave()
            self.notify("The class has ended. This page is now your own.")
        if not (live := self._class):
            self.standing = None
            if isinstance(self.session.page, GamePage):
                self.session.page.empty_the_seats()
            return super().frame(budget)
        own = self._role == "alone"
        frame = super().frame(budget) if own else live.frame_for(self.browser, budget)
        self.standing = self._standing(live)
        frame = replace(frame, notice=self.session.notice, memento=frame.memento if own else {})
        return replace(frame, entry=_FOLLOWING) if self._role == "following" else frame

    def query(self, frame: Frame) -> str:
        """For the address bar. It names the class for a reload, and holds no secret."""
        if not self.standing:
            return frame.address
        own = "" if self.standing.role == "following" else f"&{frame.address[1:]}"
        return f"?{CLASS_KEY}={self.standing.code}{own}"

    def close(self) -> None:
        if self._class:
            self._class.leave(self.wake)
        super().close()

    def _enter(self, live: LiveClass) -> None:
        if live is not self._class:
            member = live.enter(self.browser, self.wake)
            self.leave()
            self._class, self._member = live, member
            self._role = "alone" if member else "leading"
            self.session.rest(release=True)

    def _go_alone(self) -> None:
        """With the class's parameters, and a run of its own."""
        if self._role != "alone":
            scenario: Scenario = self.live_class.scene.students.scenario
            page = "competition" if scenario.page == GAME else scenario.page
            self.session.begin(scenario.edit({"page": page}))
            self._role = "alone"

    def _standing(self, live: LiveClass) -> Standing:
        scene, leading = live.scene, self._role == "leading"
        news = ""
        if self._role == "alone" and live.open_poll():
            news = "A vote is open"
        elif self._role == "alone" and scene.sliders:
            news = "The game is on"
        return Standing(
            live.code,
            self._role,
            self._member.name if self._member else "",
            live.attendance() if leading else None,
            news,
            scene.private if leading and scene.lecturers.page.files_given else None,
        )
