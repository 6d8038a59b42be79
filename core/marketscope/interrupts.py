"""Ctrl-C that arrives while a kernel runs.

Python handles a signal at its next line of code, which is then in a function that numba calls to
build the kernel's result. An exception there becomes a `SystemError`, or crashes the process.
"""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

_CALLED_FROM_C = ("numba.core.serialize", "llvmlite.binding.executionengine", "namedtuple_")


@contextmanager
def interruptible() -> Iterator[None]:
    """Within this, Ctrl-C is a `KeyboardInterrupt` in the kernel's caller. Also a decorator."""
    main = threading.current_thread() is threading.main_thread()
    if not main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, _interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def _interrupt(number: int, frame: FrameType | None) -> None:
    caller = None
    while frame:
        if str(frame.f_globals.get("__name__")).startswith(_CALLED_FROM_C):
            caller = frame.f_back
        frame = frame.f_back
    if caller is None:
        raise KeyboardInterrupt
    caller.f_trace = _raise  # at its next line, after which Python ends the tracing
    sys.settrace(lambda *_: None)


def _raise(*_: Any) -> None:
    raise KeyboardInterrupt
