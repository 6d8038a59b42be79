"""Paces one viewer's frames on the event loop; the work itself is done on the room's threads."""

import asyncio
import threading
import time
from collections.abc import Callable, Hashable
from functools import partial
from itertools import count

from marketscope_app.compute.jobs import explain
from marketscope_app.live.limits import MAX_VIEWERS, MAX_WAITING_MESSAGES
from marketscope_app.live.room import Room
from marketscope_app.live.viewer import Message, Viewer
from marketscope_app.live.wire import pack

UNANSWERED_FRAMES = 2  # more would only queue up at a slow viewer
RELEASE_AFTER = 120.0  # seconds in a hidden tab


class Connection:
    """The browser answers each frame once it is painted, and numbers its own messages from 2."""

    def __init__(self, room: Room, send: Callable[[bytes], None], link: str) -> None:
        self._room, self._send = room, send
        self._loop = asyncio.get_running_loop()
        self._signal = asyncio.Event()
        self._inbox: dict[Hashable, Message] = {"": {"type": "open", "link": link, "number": 1}}
        self._inbox_lock = threading.Lock()
        self._arrivals = count()
        self._sent = self._answered = 0
        self._stale = False
        self._visible = True
        self._task: asyncio.Task[None] | None = self._loop.create_task(self._serve())

    def receive(self, message: Message) -> None:
        kind = message["type"]
        if kind == "painted":
            self._answered = max(self._answered, message["frame"])
        elif kind == "visible":
            self._visible, self._stale = bool(message["value"]), True
        elif len(self._inbox) < MAX_WAITING_MESSAGES:
            key = _subject(message) or next(self._arrivals)
            with self._inbox_lock:
                self._inbox.pop(key, None)
                self._inbox[key] = message
        self._signal.set()

    def close(self) -> None:
        if self._task:
            self._task.cancel()
            self._task = None  # a cancelled task keeps its frames, and the viewer in them

    def _wake(self) -> None:
        """Ask for a frame, from any thread."""
        if not self._stale:
            self._stale = True
            self._loop.call_soon_threadsafe(self._signal.set)

    async def _serve(self) -> None:
        if len(self._room.present) >= MAX_VIEWERS:
            notice = f"This server is full: it takes {MAX_VIEWERS} viewers. Reload in a minute."
            return self._send(pack({"outbox": [{"notice": notice}]}))
        self._room.present.add(self)
        viewer = Viewer(self._room, self._wake)
        work = self._room.make_frame(bytes)
        try:
            due = 0.0
            while True:
                await self._until_wanted(viewer, due)
                now, interval = time.perf_counter(), self._room.frame_interval()
                due = max(min(due, now) + interval, now + interval / 2)
                self._sent += 1
                work = self._room.make_frame(partial(self._frame, viewer))
                self._send(await asyncio.wrap_future(work))
        finally:
            self._room.present.discard(self)
            self._room.moving.discard(self)
            work.add_done_callback(lambda _: viewer.rest(release=True))

    def _frame(self, viewer: Viewer) -> bytes:
        # Messages are taken only now, so that one which came while the frame queued is in it.
        with self._inbox_lock:
            messages, self._inbox, self._stale = list(self._inbox.values()), {}, False
        seen = max((message.get("number", 0) for message in messages), default=0)
        header = {"frame": self._sent, "seen": seen}
        try:
            return pack(header | viewer.frame(messages, self._room.run_budget()))
        except Exception as error:
            viewer.start_afresh()
            return pack(header | {"outbox": [{"notice": explain(error)}]})

    async def _until_wanted(self, viewer: Viewer, due: float) -> None:
        """Return when a frame should be made: at once for a message, else no sooner than `due`."""
        while True:
            self._signal.clear()
            behind = self._sent - self._answered
            (self._room.moving.add if viewer.moving else self._room.moving.discard)(self)
            if not self._visible:
                await self._stay_hidden(viewer)
            elif self._inbox and behind <= UNANSWERED_FRAMES:
                return
            elif behind >= UNANSWERED_FRAMES or not (viewer.moving or self._stale):
                await self._signal.wait()
            elif (wait := due - time.perf_counter()) > 0.001:
                timer = self._loop.call_later(wait, self._signal.set)
                await self._signal.wait()
                timer.cancel()
            else:
                return

    async def _stay_hidden(self, viewer: Viewer) -> None:
        self._room.moving.discard(self)
        viewer.rest(release=False)
        release = self._loop.call_later(RELEASE_AFTER, viewer.rest, True)
        try:
            while not self._visible:
                self._signal.clear()
                await self._signal.wait()
        finally:
            release.cancel()


def _subject(message: Message) -> str:
    """A newer message on the same subject replaces one that still waits."""
    if message["type"] == "upload":  # a browser sends one piece at a time, so they can't pile up
        return "upload"
    return "hover" if message.get("action") == "hover" else str(message.get("path", ""))
