"""Worker processes. Unlike the standard library's, loky's need no `__main__` guard in a script."""

import os
import signal
import threading
import time
from contextlib import suppress

from loky import ProcessPoolExecutor

# BLAS threads spin after each call, on the core that another worker or viewer needs.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_ENVIRONMENT = ONE_THREAD | {"ARROW_DEFAULT_MEMORY_POOL": "system"}  # its own keeps what is freed


def process_pool(count: int, background: bool = False) -> ProcessPoolExecutor:
    """Workers in the `background` give way to other processes, and end after a minute's rest."""
    start = {"initializer": _serve, "initargs": (os.getpid(), background), "env": _ENVIRONMENT}
    return ProcessPoolExecutor(count, timeout=60 if background else None, **start)


def hold_back(worker: int, seconds: float) -> None:
    """Stop the background worker with that process id for so long, where there are signals.

    Unlike a sleep of its own, this also halts it within a long call of a library.
    """
    if os.name == "posix":
        with suppress(ProcessLookupError):
            os.kill(worker, signal.SIGSTOP)
            time.sleep(seconds)
            os.kill(worker, signal.SIGCONT)


def _serve(parent: int, background: bool) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        if background:
            os.nice(19)
            os.setpgid(0, 0)  # if its parent dies while it is stopped, the system then ends it
        threading.Thread(target=watch, daemon=True).start()
