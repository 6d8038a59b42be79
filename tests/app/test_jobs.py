import io
import subprocess
import sys
import threading
import time
import tracemalloc
from collections import Counter
from contextlib import nullcontext
from functools import partial
from itertools import count
from types import SimpleNamespace

import numba
import numpy as np
import psutil
import pytest

from marketscope import fragmentation as fr
from marketscope.steps import finish
from marketscope_app.compute import jobs
from marketscope_app.compute.apart import apart
from marketscope_app.compute.compiler import Compiler
from marketscope_app.compute.jobs import UNEXPECTED, Pace, Scheduler
from marketscope_app.compute.result_cache import LiveResultCache
from marketscope_app.compute.warm_ups import NEEDS, WARM_UPS
from marketscope_app.pages import ALL_PAGES
from tests.experiments.sweeps.rigged import until


class Viewer:
    def __init__(self, scheduler, compiler=None):
        self.woken = threading.Event()
        self.cache = LiveResultCache(scheduler, compiler, self.woken.set)

    def finish(self, *job):
        while (progress := self.cache.job(*job)).state == "running":
            assert self.woken.wait(30)
            self.woken.clear()
        return progress


@pytest.fixture
def scheduler():
    return Scheduler(threads=1, pace=Pace())


@pytest.fixture
def calls():
    return Counter()


@pytest.fixture
def double(calls):
    def steps(value):
        calls["double"] += 1
        yield 1.0, 2 * getattr(value, "beta", value)

    return steps


@pytest.fixture
def endless(calls):
    def steps():
        for calls["endless"] in count():
            yield 0.0, None

    return steps


def test_viewers_share_results_for_equal_parameters(scheduler, double, calls):
    assert [Viewer(scheduler).finish(double, fr.Model(beta=2)).value for _ in range(3)] == [4] * 3
    assert calls["double"] == 1


def test_results_for_a_users_data_are_not_kept_for_others(scheduler, double, calls):
    data = np.ones(3)
    for _ in range(2):
        Viewer(scheduler).finish(double, data)
    assert calls["double"] == 2


def test_an_endless_job_starves_no_one_and_ends_when_nobody_watches(
    scheduler, double, endless, calls
):
    greedy, other = Viewer(scheduler), Viewer(scheduler)
    greedy.cache.job(endless)
    assert other.finish(double, 1).value == 2
    for _ in range(2):
        greedy.cache.tidy()
    other.finish(double, 2)  # the one thread has now left the endless job
    reached = calls["endless"]
    other.finish(double, 3)
    assert calls["endless"] == reached


def test_a_job_waits_for_its_click_and_can_be_stopped(scheduler, endless, calls):
    cache = Viewer(scheduler).cache
    waiting = cache.job(endless, on_click=True)
    assert (waiting.state, calls) == ("idle", {})
    for on, state in ((True, "running"), (False, "idle")):
        cache.switch(waiting.key, on)
        assert cache.job(endless, on_click=True).state == state


@pytest.mark.parametrize(
    ("error", "shown"),
    [(ValueError("B is too large"), "B is too large"), (KeyError("x"), UNEXPECTED)],
)
def test_a_failure_is_reported(scheduler, error, shown):
    def steps():
        yield 0.5, None
        raise error

    assert Viewer(scheduler).finish(steps).error == shown


def test_kernels_that_a_viewer_waits_for_are_compiled_first(scheduler):
    gate, order = threading.Event(), []
    later, wanted = (lambda name=name: order.append(name) for name in ("later", "wanted"))
    compiler = Compiler()
    compiler.run_ahead([gate.wait, later, wanted])
    viewer = Viewer(scheduler, compiler)
    assert not viewer.cache.ready(wanted)
    gate.set()
    assert viewer.woken.wait(30)
    assert viewer.cache.ready(wanted)
    assert order[0] == "wanted"


def stalled(note):
    return apart(partial(exec, STALL.format(note=str(note)), {}))


STALL = (
    "import os, pathlib, time\npathlib.Path({note!r}).write_text(str(os.getpid())); time.sleep(99)"
)


def test_work_apart_takes_no_thread_and_is_killed_when_nobody_waits(scheduler, double, tmp_path):
    readers, notes = [Viewer(scheduler) for _ in range(3)], [tmp_path / name for name in "abc"]
    for reader, note in zip(readers, notes, strict=True):
        reader.cache.job(stalled, str(note))
    until(lambda: all(note.exists() and note.read_text() for note in notes[:2]))
    assert Viewer(scheduler).finish(double, 4).value == 8
    assert not notes[2].exists()  # it waits for one of the two processes

    for reader, note in zip(readers, notes, strict=True):
        until(lambda note=note: note.exists() and note.read_text())
        reader.cache.tidy()
        reader.cache.tidy()
        until(lambda note=note: not psutil.pid_exists(int(note.read_text())))


def test_arrays_from_another_process_arrive_without_a_second_copy():
    parts = "[np.arange(n, n + 50_000).astype(kind) for n in range(40) for kind in ('d', 'M8[D]')]"
    tracemalloc.start()
    try:
        arrays = finish(apart(partial(eval, parts, {"np": np})))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 1.5 * sum(each.nbytes for each in arrays)
    assert all(map(np.array_equal, arrays, eval(parts)))
    assert arrays[0].flags.writeable  # or kernels would be compiled again for it


def test_jobs_with_long_steps_leave_a_thread_to_the_others(double, monkeypatch):
    monkeypatch.setattr(jobs, "_LONG_STEP", 0.01)
    scheduler, release, inside = Scheduler(2, Pace()), threading.Event(), []

    def hog(number):
        time.sleep(0.02)
        yield 0.1, None
        inside.append(number)
        release.wait(60)

    for number in range(3):
        Viewer(scheduler).cache.job(hog, number)
    until(lambda: inside)
    assert Viewer(scheduler).finish(double, 4).value == 8
    assert len(inside) == 1
    release.set()


def test_the_table_of_warm_ups_has_those_of_every_page_after_what_they_need():
    for page in ALL_PAGES.values():
        assert {*page.kernels, *page.later_kernels} <= {*WARM_UPS}
    for place, warm_up in enumerate(WARM_UPS):
        assert {*NEEDS[warm_up]} <= {*WARM_UPS[:place]}


@pytest.mark.parametrize("helper_works", [True, False])
def test_what_a_helper_compiles_is_run_here_too_whether_or_not_it_works(monkeypatch, helper_works):
    sent, taken, ran = [], threading.Event(), []

    def uncached():
        numba.njit(lambda: 1)()
        assert taken.wait(30)

    class Requests:
        def write(self, text):
            sent.append(text)
            taken.set()
            if not helper_works:
                raise BrokenPipeError

        def flush(self):
            pass

    long, later = (partial(ran.append, name) for name in ("long", "later"))
    needs = {uncached: (), long: (), later: (long,)}
    helper = SimpleNamespace(stdin=Requests(), stdout=io.StringIO("\n" * 9), kill=lambda: None)
    table = {"NEEDS": needs, "WARM_UPS": [*needs], "_HELPERS": 1}
    for name, value in (table | {"Popen": lambda *_, **__: nullcontext(helper)}).items():
        monkeypatch.setattr(f"marketscope_app.compute.compiler.{name}", value)
    compiler = Compiler()
    assert list(compiler.run_all()) == [*needs]
    assert (sent[0], ran, compiler.failed) == ("1", ["long", "later"], False)


def test_a_helper_answers_each_request_and_ends_with_them():
    command = [sys.executable, "-m", "marketscope_app.compute.warm_ups"]
    assert subprocess.check_output(command, input="0\n0\n", text=True) == "\n\n"
