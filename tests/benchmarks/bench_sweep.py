"""Sweeps: what a second worker gains, what a run costs in overhead, and memory against size."""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from marketscope.experiments.sweeps import Sweep
from tests.benchmarks.harness import Row, seconds
from tests.experiments.sweeps.rigged import cluster


def simulations(points, rounds=4000):
    return Sweep("simulation", {"T": f"0.2:0.3:{points}"}, {"rounds": rounds})


def local_workers(points):
    """Starting the workers counts."""
    simulations(2, 1).run(workers=0, progress=False)
    one, two = (
        seconds(lambda n=n: simulations(points).run(workers=n, progress=False)) for n in (1, 2)
    )
    return Row("Sweep, two workers", f"{points} simulations", two, None, "one worker", one, 1.8)


def dask_workers(points):
    def timed(workers):
        with TemporaryDirectory() as folder, cluster(Path(folder), workers) as (address, _):
            simulations(8, 1).run(scheduler=address, progress=False)
            return seconds(lambda: simulations(points).run(scheduler=address, progress=False))

    one, two = timed(1), timed(2)
    return Row(
        "Sweep, two Dask workers", f"{points} simulations", two, None, "one worker", one, 1.8
    )


def command(points):
    """The peak resident memory of the command's own process and of its largest worker, added."""
    with TemporaryDirectory() as folder:
        script = "from marketscope_app.cli import main; main()"
        options = [
            "classify",
            "--vary",
            "T=0.2:0.3:10",
            "--vary",
            f"theta_2=0.3:0.7:{points // 10}",
        ]
        arguments = [sys.executable, "-c", script, "sweep", *options, "--quiet", "--out", folder]
        start, own, worker = time.perf_counter(), 0, 0
        process = psutil.Popen(arguments, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            try:
                own = max(own, process.memory_info().rss)
                worker = max([worker, *(child.memory_info().rss for child in process.children())])
            except psutil.NoSuchProcess:
                continue
            time.sleep(0.05)
        assert process.returncode == 0
    note = f"{own / 1e6:.0f} MB in the command, {worker / 1e6:.0f} MB in a worker"
    elapsed = time.perf_counter() - start
    size = f"{points:,} points of classify"
    return Row("Sweep", size, elapsed, own + worker, interface="command line", note=note)


def measure():
    for points in 150, 450:
        yield local_workers(points)
    for points in 64, 192:
        yield dask_workers(points)
    for points in 10**3, 10**4:
        yield command(points)
