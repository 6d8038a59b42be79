"""Paces one viewer's frames on the event loop; the work is done on the server's threads."""

import asyncio
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any

import panel as pn

from marketscope_app.compute.jobs import explain, log
from marketscope_app.session.content import Event
from marketscope_app.session.limits import MAX_WAITING_REQUESTS
from marketscope_app.session.seat import Seat
from marketscope_app.session.server_state import server_state
from marketscope_app.session.session import Frame

UNANSWERED_FRAMES = 3  # every second one is answered; more would queue up at a slow viewer
SILENT_AFTER = 1.0  # seconds without an answer from the browser
RELEASE_AFTER = 120.0  # seconds in a hidden tab
HOVER = "hover"  # the subject of requests that leave a notice standing


class Feed:
    """Takes requests to a `Seat`, and hands its frames to `views`."""

    def __init__(self, seat: Seat, link: str) -> None:
        self._server, self.seat, seat.on_wake = server_state(), seat, self.wake
        self.views: dict[str, Callable[[Frame], None]] = {}
        self.frame: Frame | None = None
        self.sent = self._answered = self._awaited = 0
        self.prompted = False  # whether the latest frame answers a request
        self.complete = False  # whether the screen has every plot that is in view
        self.dark, self.type_scale, self.touch = False, 1.0, False
        self.phone = False  # a guess, until the browser says which cards are in view
        self._requests: dict[Hashable, Callable[[], object]] = {}
        self._lock, self._signal = threading.Lock(), asyncio.Event()
        self._stale, self._visible = False, True
        self._document: Any = None
        self._loop: asyncio.AbstractEventLoop | None = None
        self._task: asyncio.Task[None] | None = None
        self.queue(seat.open, link)

    def start(self) -> None:
        if self._loop is None:
            self._loop = asyncio.get_running_loop()
            self._task = self._loop.create_task(self._serve())
            if getattr(document := pn.state.curdoc, "session_context", None):
                self._document = document
                self._document.on_session_destroyed(lambda context: self.close())

    def close(self) -> None:
        if self._task:
            self._task.cancel()
            self._task = None  # a cancelled task keeps its frames, and the session in them

    def queue(self, work: Callable[..., object], *args: Any, subject: Hashable = None) -> None:
        """Call `work(*args)` before the next frame, in place of any on that subject."""
        with self._lock:
            self._requests.pop(subject, None)
            if len(self._requests) < MAX_WAITING_REQUESTS:
                self._requests[subject or object()] = partial(work, *args)
        self._signal.set()

    async def call(self, work: Callable[..., Any], *args: Any) -> Any:
        """`queue`, for work whose result is wanted."""
        answer: Future[Any] = Future()

        def reply() -> None:
            try:
                answer.set_result(work(*args))
            except Exception as error:
                answer.set_exception(error)

        self.queue(reply)
        return await asyncio.wrap_future(answer)

    def request(self, action: Callable[..., object], *args: Any, subject: Hashable = None) -> None:
        """Queue `action(session, *args)`."""
        self.queue(self.seat.do, action, *args, subject=subject)

    async def ask(self, question: Callable[..., Any], *args: Any) -> Any:
        """What `question(session, *args)` gives."""
        return await self.call(self.seat.ask, question, *args)

    def act(self, event: Event, subject: Hashable = None) -> None:
        self.queue(self.seat.act, event, subject=subject)

    def notify(self, words: str) -> None:
        self.queue(self.seat.notify, words)

    def awaits(self, subject: Hashable) -> bool:
        return subject in self._requests

    def await_paint(self) -> None:
        """A browser that is still building a layout would miss a change to it."""
        self._awaited = self.sent

    def painted(self, frame: int) -> None:
        self._answered = max(self._answered, frame)
        self._signal.set()

    def set_visible(self, visible: bool) -> None:
        if visible != self._visible:
            self._visible, self._stale = visible, True
            self._signal.set()

    def wake(self) -> None:
        """Ask for a frame, from any thread."""
        if self._loop and not self._stale:
            self._stale = True
            with suppress(RuntimeError):  # a closed loop must not end a thread that serves all
                self._loop.call_soon_threadsafe(self._signal.set)

    async def _serve(self) -> None:
        self._server.present.add(self)
        work, due = self._server.make_frame(bytes), 0.0
        try:
            while True:
                await self._until_wanted(due)
                now, interval = time.perf_counter(), self._server.frame_interval(self.seat.role)
                due = max(min(due, now) + interval, now + interval / 2)
                async with self._server.turn(self.seat.role):
                    work = self._server.make_frame(self._make_frame)
                    self.frame = await asyncio.wrap_future(work)
                    await self._send()
                self._server.note_frame(time.perf_counter() - now)
        finally:
            self._server.present.discard(self)
            self._server.note_busy(self, None)
            self.views.clear()
            work.add_done_callback(lambda _: self.seat.close())

    async def _send(self) -> None:
        shown = asyncio.Event()
        if self._document:  # which may only be changed under its lock
            # Bokeh keeps a spent callback until a full collection, so it gets no frame.
            self._document.add_next_tick_callback(partial(self._show, shown))
            await shown.wait()
        else:
            self._show(shown)

    def _make_frame(self) -> Frame:
        # Requests are taken only now, so that one which came while the frame queued is in it.
        with self._lock:
            requests, self._requests, self._stale = self._requests, {}, False
        self.prompted = bool(requests)
        if requests.keys() - {HOVER} and self.sent:
            self.seat.notify("")
        for request in requests.values():
            try:
                request()
            except Exception as error:
                self.seat.notify(explain(error))
        return self.seat.frame(self._server.run_budget())

    def _show(self, shown: asyncio.Event) -> None:
        frame = self.frame
        assert frame is not None
        try:
            self.sent += 1
            # Bokeh fails to paint if one message changes both a plot's data and the layout.
            for message in ("plots",), ("layout", "header"):
                with pn.io.hold():
                    for name in filter(self.views.get, message):
                        self.views[name](frame)
        except Exception:
            log.exception("a frame could not be shown")
        finally:
            shown.set()

    async def _until_wanted(self, due: float) -> None:
        """Return when a frame should be made. A request goes ahead of `due`, if others can wait."""
        while True:
            self._signal.clear()
            asked, moving = bool(self._requests), bool(self.frame and self.frame.moving)
            role = self.seat.role
            busy = moving or (self._stale and role == "following")
            self._server.note_busy(self, role if busy else None)
            behind = self.sent - self._answered >= UNANSWERED_FRAMES + asked
            if not self._visible:
                await self._stay_hidden()
            elif behind or self._answered < self._awaited:
                await self._await_browser()
            elif not (asked or moving or self._stale):
                await self._signal.wait()
            elif (wait := due - asked * self._server.head_start() - time.perf_counter()) > 0.001:
                timer = asyncio.get_running_loop().call_later(wait, self._signal.set)
                await self._signal.wait()
                timer.cancel()
            else:
                return

    async def _await_browser(self) -> None:
        """A closed tab's session lingers. Once it is silent, the others get its share."""
        loop = asyncio.get_running_loop()
        silent = loop.call_later(SILENT_AFTER, self._server.note_busy, self, None)
        try:
            await self._signal.wait()
        finally:
            silent.cancel()

    async def _stay_hidden(self) -> None:
        self._server.note_busy(self, None)
        rest = self.seat.session.rest
        rest(release=False)
        release = asyncio.get_running_loop().call_later(RELEASE_AFTER, rest, True)
        try:
            while not self._visible:
                self._signal.clear()
                await self._signal.wait()
        finally:
            release.cancel()
