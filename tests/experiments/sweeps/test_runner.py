"""However a sweep is run, stopped or damaged, it ends with the same table."""

import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from pandas.testing import assert_frame_equal

from marketscope import InputError
from marketscope.experiments.sweeps import work, workers
from tests.experiments.sweeps import rigged
from tests.experiments.sweeps.rigged import CUE, stalled_worker, take_log


@pytest.fixture
def expected(tmp_path):
    table = rigged.sweep(tmp_path).run(workers=0).table
    take_log(tmp_path)
    return table


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_stopped_command_carries_on(tmp_path, expected, stop, status):
    folder = tmp_path / "out"
    (tmp_path / "stall").touch()
    script = (
        "import signal, tests.experiments.sweeps.rigged, marketscope_app.cli as cli;"
        "signal.signal(signal.SIGINT, signal.default_int_handler); cli.main()"
    )
    options = [
        "--vary",
        "x=0:19:20",
        "--set",
        f"cues={tmp_path}",
        "--workers",
        "1",
        "--out",
        folder,
    ]
    command = [sys.executable, "-c", script, "sweep", "rigged", *options]
    with subprocess.Popen(command, cwd=rigged.ROOT, stderr=subprocess.PIPE, text=True) as process:
        try:
            worker = stalled_worker(tmp_path)
            with pytest.raises(InputError, match="is running in"):
                rigged.sweep(tmp_path).run(folder, workers=0)
        finally:
            process.send_signal(stop)
        said = process.communicate(timeout=60)[1]
    assert process.returncode == status
    assert "Traceback" not in said
    rigged.until(lambda: gone(worker))
    assert [path.name for path in folder.glob("results.*")] == []
    take_log(tmp_path)
    assert_frame_equal(rigged.sweep(tmp_path).run(folder, workers=0).table, expected)
    redone = take_log(tmp_path)
    assert CUE in redone
    assert 0 not in redone


def test_dask_gives_the_same_table_though_a_worker_is_lost(tmp_path, expected):
    (tmp_path / "stall").touch()
    with ThreadPoolExecutor(1) as thread, rigged.cluster(tmp_path, 2) as (address, _):
        running = thread.submit(rigged.sweep(tmp_path).run, scheduler=address)
        os.kill(stalled_worker(tmp_path), signal.SIGKILL)
        assert_frame_equal(running.result(timeout=120).table, expected)
    assert take_log(tmp_path).count(CUE) == 2


def test_a_run_that_kills_its_worker_fails_alone_and_is_tried_next_time(tmp_path, expected):
    (tmp_path / "die").touch()
    table = rigged.sweep(tmp_path).run(tmp_path / "out", workers=2).table
    assert "worker died" in table.error[CUE]
    assert table.y.drop(CUE).tolist() == expected.y.drop(CUE).tolist()
    (tmp_path / "die").unlink()
    assert_frame_equal(rigged.sweep(tmp_path).run(tmp_path / "out", workers=0).table, expected)


@pytest.mark.parametrize(
    ("cue", "cause", "redone"),
    [("refuse", "not this one", []), ("break", "MemoryError: no room", [CUE])],
)
def test_a_failure_is_recorded_and_the_rest_go_on(tmp_path, expected, cue, cause, redone):
    (tmp_path / cue).touch()
    results = rigged.sweep(tmp_path).run(tmp_path / "out", workers=0)
    assert results.errors[["x", "error"]].to_numpy().tolist() == [[CUE, cause]]
    assert results.table.y.dropna().tolist() == expected.y.drop(CUE).tolist()
    take_log(tmp_path)
    rigged.sweep(tmp_path).run(tmp_path / "out", workers=0)
    assert take_log(tmp_path) == redone


def test_what_a_worker_has_no_time_for_goes_out_again(tmp_path, expected, monkeypatch):
    monkeypatch.setattr(work, "SECONDS_PER_BATCH", -1)
    assert_frame_equal(rigged.sweep(tmp_path).run(workers=0).table, expected)
    assert sorted(take_log(tmp_path)) == list(range(20))


def test_the_progress_bar_has_the_time_left(tmp_path, capsys):
    rigged.sweep(tmp_path).run(workers=0)
    assert "20/20 [00:0" in (bar := capsys.readouterr().err)
    assert "<00:00" in bar


def test_a_scheduler_that_does_not_answer_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(ConnectionError, match=address):
            rigged.sweep(tmp_path).run(scheduler=address)


def test_a_worker_of_another_version_is_refused():
    with pytest.raises(ValueError, match="this sweep needs 0"):
        work.run_batch(None, [], {}, "0")
