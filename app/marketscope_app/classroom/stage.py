"""The lecturer's session, from which all of a class get their frames.

It has no loop of its own. Whoever asks when a frame is due makes it for all, so a run goes on while
the lecturer's browser is away, and stops when nobody looks.
"""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from marketscope.errors import InputError
from marketscope_app.classroom.watching import watched
from marketscope_app.pages import ALL_PAGES
from marketscope_app.pages.game.page import GamePage
from marketscope_app.pages.learning.page import LearnPage
from marketscope_app.pages.learning.steps import Place
from marketscope_app.sections import UNANSWERED, Learn
from marketscope_app.session.controls import Menu
from marketscope_app.session.seat import LiveSession
from marketscope_app.session.session import Frame, Session

_PATIENCE = 0.1  # seconds for which followers wait for the lecturer to ask for a run's next frame


@dataclass(frozen=True, eq=False)
class Scene:
    lecturers: Frame
    students: Frame
    made: float
    private: bool  # whether the lecturer's frame may hold files that students must not see
    place: Place | None  # in a lesson
    sliders: Sequence[Sequence[Menu]]  # of each team, on the game's page

    @property
    def asking(self) -> bool:
        """Whether a lesson's question is on show."""
        return bool(self.place and self.lecturers.scenario[Learn].answer == UNANSWERED)


class Stage:
    """`prepare` is called before each frame, and `announce` after each that is news."""

    def __init__(
        self, session: LiveSession, prepare: Callable[[Session], None], announce: Callable[[], None]
    ) -> None:
        self.session, session.wake = session, self.wake
        self._prepare, self._announce = prepare, announce
        self._lock, self._stale = threading.RLock(), True
        self._files_shown, self._closed = 0, False
        # Students get a page with private files from a session that has never seen one.
        self._stand_in: LiveSession | None = None
        self.scene = self._next_scene(0.0)

    def wake(self) -> None:
        self._stale = True
        self._announce()

    @contextmanager
    def changing(self) -> Iterator[Session]:
        with self._held():
            self._stale = True
            yield self.session

    @contextmanager
    def looking(self, as_student: bool) -> Iterator[Session]:
        with self._held():
            yield self._public() if as_student else self.session

    def show_files(self, shown: bool) -> None:
        with self.changing() as session:
            self._files_shown = session.page.files_given if shown else 0

    def scene_for(self, leading: bool, budget: float) -> Scene:
        """A follower doesn't wait for a frame that another is making, but is told of it."""
        if self._lock.acquire(blocking=leading):
            try:
                if not self._closed and self._due(leading):
                    before, self.scene = self.scene.lecturers, self._next_scene(budget)
                    now = self.scene.lecturers
                    if not (before.moving and now.moving and before.page is now.page):
                        self._announce()
            finally:
                self._lock.release()
        return self.scene

    def rest(self) -> None:
        with self._lock:
            self.session.rest(release=False)
            self._stale = True
            self._dismiss_stand_in()

    def close(self) -> LiveSession:
        """Hands over the session. The last scene stays, for those who are just asking for it."""
        with self._held():
            self._closed = True
            self._dismiss_stand_in()
            return self.session

    @contextmanager
    def _held(self) -> Iterator[None]:
        with self._lock:
            if self._closed:
                raise InputError("The class has ended.")
            yield

    def _due(self, leading: bool) -> bool:
        age = time.monotonic() - self.scene.made
        return self._stale or (self.scene.lecturers.moving and (leading or age > _PATIENCE))

    def _next_scene(self, budget: float) -> Scene:
        self._stale = False
        self._prepare(self.session)
        frame, public = self.session.frame(budget), self._public()
        if not (private := public is not self.session):
            self._dismiss_stand_in()
        shown = watched(public.frame() if private else frame, private)
        page, scenario = frame.page, frame.scenario
        place = page.place(scenario) if isinstance(page, LearnPage) else None
        sliders = page.sliders(scenario) if isinstance(page, GamePage) and frame.groups else []
        return Scene(frame, shown, time.monotonic(), private, place, sliders)

    def _public(self) -> Session:
        if self.session.page.files_given <= self._files_shown:
            return self.session
        self._stand_in = self._stand_in or LiveSession(ALL_PAGES, self.wake)
        if self._stand_in.scenario is not self.session.scenario:
            self._stand_in.begin(self.session.scenario)
        return self._stand_in

    def _dismiss_stand_in(self) -> None:
        if self._stand_in:
            self._stand_in.close()
            self._stand_in = None
