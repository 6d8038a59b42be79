"""Worker processes. Unlike the standard library's, loky's need no `__main__` guard in a script."""

import os
import signal
import threading
import time
from contextlib import suppress

from loky import ProcessPoolExecutor

PAUSE = 0.1  # seconds

# One thread each, because the workers already fill the cores.
_ENVIRONMENT = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_ENVIRONMENT["ARROW_DEFAULT_MEMORY_POOL"] = "system"  # Arrow's own keeps what is freed


def process_pool(count: int, background: bool = False) -> ProcessPoolExecutor:
    """Workers in the `background` give way to other processes, and end after a minute's rest."""
    start = {"initializer": _serve, "initargs": (os.getpid(), background), "env": _ENVIRONMENT}
    return ProcessPoolExecutor(count, timeout=60 if background else None, **start)


def hold_back(worker: int) -> None:
    """Make the worker with that process id sleep for a `PAUSE`, where there are signals."""
    if os.name == "posix":
        with suppress(ProcessLookupError):
            os.kill(worker, signal.SIGUSR1)


def _serve(parent: int, background: bool) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        os.nice(19 * background)
        signal.signal(signal.SIGUSR1, lambda *_: time.sleep(PAUSE))
        threading.Thread(target=watch, daemon=True).start()
