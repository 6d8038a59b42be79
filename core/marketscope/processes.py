"""Worker processes. Unlike the standard library's, loky's need no `__main__` guard in a script."""

import os
import signal
import threading
import time

from loky import ProcessPoolExecutor

# One thread each, because the workers already fill the cores.
_ENVIRONMENT = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def process_pool(count: int, background: bool = False) -> ProcessPoolExecutor:
    """Workers in the `background` give way to other processes, and end after a minute's rest."""
    start = {"initializer": _serve, "initargs": (os.getpid(), background), "env": _ENVIRONMENT}
    return ProcessPoolExecutor(count, timeout=60 if background else None, **start)


def _serve(parent: int, background: bool) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        os.nice(10 * background)
        threading.Thread(target=watch, daemon=True).start()
