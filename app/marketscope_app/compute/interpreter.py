"""Settings for a process that is ours alone: a server, a command or the tests."""

import gc
import os

from threadpoolctl import threadpool_limits

from marketscope.processes import ONE_THREAD


def tune_interpreter() -> None:
    # Imports, pages and compiling make many objects that last, and are searched over and over.
    gc.set_threshold(10_000, 30, 100)
    gc.freeze()
    threadpool_limits(1, "blas")
    os.environ.update(ONE_THREAD | dict(os.environ))  # for libraries that load later
