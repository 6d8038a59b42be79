"""The classes of one server, by their codes."""

import re
import secrets
import threading
import time
from collections import deque
from functools import cache, partial

from marketscope.errors import InputError
from marketscope_app.classroom.live_class import LiveClass
from marketscope_app.session.seat import LiveSession

MAX_CLASSES = 20
LETTERS, CODE_LENGTH = "23456789ABCDEFGHJKMNPQRSTUVWXYZ", 6  # no 0, O, 1, I or L
# Wrong codes in a minute. A whole room may stand behind one address.
MISSES_BY_ADDRESS, MISSES_IN_ALL, MINUTE = 40, 200, 60.0


class Directory:
    def __init__(self) -> None:
        self._classes: dict[str, LiveClass] = {}
        self._misses: deque[tuple[float, str]] = deque()  # when, and from which address
        self._lock = threading.Lock()

    def start(self, lecturer: str, session: LiveSession) -> LiveClass:
        with self._lock:
            if len(self._classes) >= MAX_CLASSES:
                raise InputError(f"This server has {MAX_CLASSES} classes, and takes no more.")
            code = ""
            while not code or code in self._classes:
                code = "".join(secrets.choice(LETTERS) for _ in range(CODE_LENGTH))
            forget = partial(self._classes.__delitem__, code)
            started = self._classes[code] = LiveClass(code, lecturer, session, forget)
        return started

    def led_by(self, browser: str) -> LiveClass | None:
        return next((each for each in self._running() if each.led_by(browser)), None)

    def knows(self, browser: str) -> bool:
        return any(each.knows(browser) for each in self._running())

    def find(self, typed: str, browser: str, address: str) -> LiveClass:
        """After too many wrong codes a right one is refused too, or guessing could go on."""
        code, now = re.sub(r"[\W_]", "", typed).upper(), time.monotonic()
        with self._lock:
            found = self._classes.get(code)
            if found and found.knows(browser):
                return found
            while self._misses and now - self._misses[0][0] > MINUTE:
                self._misses.popleft()
            own = sum(source == address for _, source in self._misses)
            if own >= MISSES_BY_ADDRESS or len(self._misses) >= MISSES_IN_ALL:
                raise InputError("Too many wrong codes have been tried. Wait a minute.")
            if not found:
                self._misses.append((now, address))
                raise InputError(f"No class has the code {code[:12]!r}. Has it ended?")
        return found

    def _running(self) -> list[LiveClass]:
        return list(self._classes.values())


@cache
def directory() -> Directory:
    """The server's one directory."""
    return Directory()
