"""A study that stalls, fails or dies on cue, and a Dask cluster on loopback to run it on."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from marketscope.experiments.sweeps import Sweep, study
from marketscope.fields import Text, Whole
from marketscope.parameters import Parameters, seed_field

ROOT = Path(__file__).parents[3]
CUE = 12


class Rig(Parameters):
    x = Whole(0, bounds=(0, 1000), label="x", doc="The point.")
    cues = Text("", label="Cues", doc="A folder whose files say what happens at the cue.")
    seed = seed_field()


@study("rigged", headline="y")
def rigged(rig: Rig):
    """A noisy square."""
    cues = Path(rig.cues)
    with (cues / "log").open("a") as log:
        print(rig.x, file=log)
    if rig.x == CUE:
        if (cues / "stall").exists():
            (cues / "pid").write_text(str(os.getpid()))
            (cues / "stall").rename(cues / "stalled")
            time.sleep(120)
        if (cues / "die").exists():
            os._exit(1)
        if (cues / "refuse").exists():
            raise ValueError("not this one")
        if (cues / "break").exists():
            raise MemoryError("no room")
    return {"y": rig.x**2 + np.random.default_rng(rig.seed).normal()}


def sweep(cues, **options):
    return Sweep("rigged", {"x": range(20)}, {"cues": str(cues)}, **options)


def take_log(cues):
    """The points that were started since the last call."""
    started = [int(line) for line in (cues / "log").read_text().split()]
    (cues / "log").write_text("")
    return started


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def stalled_worker(cues):
    until((cues / "stalled").exists)
    return int((cues / "pid").read_text())


@contextmanager
def cluster(folder, workers):
    """`dask scheduler` and `dask worker`, as processes. Yields the address and the scheduler."""
    file, started = folder / "scheduler.json", []
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *local, "--scheduler-file", file]
        environment = os.environ | {"PYTHONPATH": str(ROOT)}
        started.append(subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        for _ in range(workers):
            start("worker", "--no-nanny", "--nthreads", "1", "--local-directory", folder)
        until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]

        from distributed import Client

        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=120)
        yield address, started[0]
    finally:
        for process in started:
            process.kill()
            process.wait()
