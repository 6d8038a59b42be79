"""Settings for a process that is ours alone: a server, a command or the tests."""

import atexit
import gc
import os
from functools import cache

from threadpoolctl import threadpool_limits

from marketscope.processes import ONE_THREAD


@cache
def tune_interpreter() -> None:
    # Imports, pages and compiling make many objects that last, and are searched over and over.
    gc.set_threshold(10_000, 30, 100)
    atexit.register(gc.freeze)  # spares the search at the end
    threadpool_limits(1, "blas")
    os.environ.update(ONE_THREAD | dict(os.environ))  # for libraries that load later
