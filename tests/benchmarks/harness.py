"""Timing side by side. Each `bench_*.py` has a `measure()` that yields `Row`s."""

import time
import tracemalloc
from dataclasses import dataclass


@dataclass
class Row:
    feature: str
    size: str
    seconds: float
    peak_bytes: int | None = None
    baseline: str = ""
    baseline_seconds: float | None = None
    target: float | None = None  # the least acceptable baseline_seconds / seconds
    interface: str = "library"  # or "command line" or "browser"
    note: str = ""


def seconds(function):
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def peak_bytes(function):
    """The most that Python and NumPy hold at once during a call, beyond what they held before."""
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def compare(feature, size, ours, baseline="", theirs=None, *, repeats=3, scale=1.0, **row):
    """The best times of `ours` and `theirs`, run in turns so that noise hits both.

    `scale` multiplies the baseline's time, where it is too slow to be given the whole job.
    """
    ours()
    times = [(seconds(ours), theirs and seconds(theirs) * scale) for _ in range(repeats)]
    best_theirs = min(pair[1] for pair in times) if theirs else None
    best_ours = min(pair[0] for pair in times)
    return Row(feature, size, best_ours, peak_bytes(ours), baseline, best_theirs, **row)
