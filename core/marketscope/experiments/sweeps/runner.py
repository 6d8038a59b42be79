"""Hands out the runs that are still to do, and saves what comes back."""

import sys
from collections import deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from marketscope import __version__
from marketscope.experiments.sweeps.plan import Plan
from marketscope.experiments.sweeps.results import SweepResults
from marketscope.experiments.sweeps.store import Store
from marketscope.experiments.sweeps.table import CSV, PARQUET, write_table
from marketscope.experiments.sweeps.work import Outcome, run_batch
from marketscope.experiments.sweeps.workers import (
    MOST_WORKERS,
    SCHEDULER_LOST,
    Workers,
    start_workers,
)
from marketscope.interrupts import interruptible

LARGEST_BATCH = 256


@interruptible()
def run_sweep(
    sweep: Plan,
    folder: str | Path | None,
    workers: int,
    scheduler: str | None,
    overwrite: bool,
    progress: bool,
) -> SweepResults:
    from tqdm import tqdm

    if workers not in range(MOST_WORKERS + 1):
        raise ValueError(f"workers must be from 0 to {MOST_WORKERS:,}, not {workers!r}")
    temporary = TemporaryDirectory(prefix="marketscope-") if folder is None else None
    path = Path(temporary.name if temporary else str(folder)).expanduser().absolute()
    description, afresh = sweep.description(), overwrite and not sweep.study.built_in
    with closing(Store(path, description, overwrite, afresh, (CSV, PARQUET))) as store:
        finished = store.finished(sweep.runs)
        if left := finished.count(0):
            bar = tqdm(
                desc=sweep.study.name,
                total=sweep.runs,
                initial=sweep.runs - left,
                unit="run",
                mininterval=0.2 if sys.stderr.isatty() else 5,  # a log file needs fewer lines
                miniters=0,
                smoothing=0,
                disable=not progress,
            )
            with bar, closing(start_workers(int(workers), scheduler, left)) as pool:
                for outcomes in _outcomes(sweep, finished, pool):
                    store.add(outcomes)
                    bar.set_postfix_str("" if pool.count() else "no workers yet", refresh=False)
                    bar.update(len(outcomes))
        write_table(sweep, store)
    return SweepResults(sweep, path, description, overwrite, temporary)


def _outcomes(sweep: Plan, finished: bytearray, pool: Workers) -> Iterator[list[Outcome]]:
    """Batches as they end, and an empty one now and then if none does.

    Only a few batches are out at a time, so memory doesn't grow with the sweep. They grow while the
    workers finish them in time; what a worker hands back undone goes out again.
    """
    fresh = (run for run, done in enumerate(finished) if not done)
    left, size = finished.count(0), 1
    returned: deque[int] = deque()
    suspects: deque[int] = deque()  # under way when a worker died; each is tried again alone
    out: dict[Future[list[Outcome]], tuple[list[int], bool]] = {}
    start = [group.values() for group in sweep.groups]

    def send(runs: list[int], alone: bool) -> None:
        changes = {run: sweep.changes(run) for run in runs}
        out[pool.submit(partial(run_batch, sweep.study, start, changes, __version__))] = runs, alone

    while left:
        if suspects and not out:
            send([suspects.popleft()], alone=True)
        room = 2 * max(pool.count(), 1)
        while len(out) < room and not suspects and not any(alone for _, alone in out.values()):
            wanted = max(1, min(size, left // room))
            runs = [returned.popleft() for _ in range(min(wanted, len(returned)))]
            if not (runs := runs or list(islice(fresh, wanted))):
                break
            send(runs, alone=False)
        ended = wait(out, timeout=1, return_when=FIRST_COMPLETED).done
        outcomes = []
        for future in ended:
            runs, alone = out.pop(future)
            try:
                batch = future.result()
            except CancelledError:
                raise ConnectionError(SCHEDULER_LOST) from None
            except pool.lost:
                if alone:
                    cause = "its worker died twice, perhaps for lack of memory"
                    outcomes.append(Outcome(runs[0], {}, {}, cause, retry=True))
                else:
                    suspects.extend(runs)
            except Exception as error:  # a run's own errors come back as outcomes
                raise OSError(f"the workers can't run this sweep: {error}") from error
            else:
                outcomes += batch
                returned.extend(runs[len(batch) :])
                size = min(len(batch) * (2 if len(batch) == len(runs) else 1), LARGEST_BATCH)
        left -= len(outcomes)
        yield outcomes
