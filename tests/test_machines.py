"""Other people's machines: code pages, damaged or absent caches, Ctrl-C and quotas."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

PRICES = Path(__file__).parent / "prices" / "files" / "nasdaq.csv"


def python(*arguments, folder=None, **environment):
    command = [sys.executable, "-B", *arguments]
    return subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True)


@pytest.mark.parametrize("arguments", [["--help"], ["sweep", "--list"], ["analyse", PRICES]])
def test_output_redirected_under_a_windows_code_page_is_utf_8(arguments):
    done = python("-m", "marketscope_app", *arguments, PYTHONIOENCODING="cp1252")
    assert (done.returncode, done.stderr) == (0, b"")
    assert set("βγ") & set(done.stdout.decode("utf-8"))


@pytest.fixture
def total(tmp_path):
    """Runs a kernel that calls one in another module, with constants from a third and a fourth."""
    files = {
        "__init__": "",
        "table": "import numpy as np\nJUMPS = np.array([1, 2])",
        "state": "BLOCK = 10",
        "inner": "from own.table import JUMPS\n@kernel\ndef inner():\n return JUMPS.sum()",
        "outer": "from own import state\nfrom own.inner import inner\n"
        "@kernel\ndef outer():\n return inner() + state.BLOCK",
    }
    (tmp_path / "own").mkdir()
    for name, code in files.items():
        (tmp_path / "own" / f"{name}.py").write_text(f"from marketscope.jit import kernel\n{code}")

    def run(**environment):
        code = "from own.outer import outer; print(outer(), len(outer.stats.cache_hits))"
        done = python("-c", code, folder=tmp_path, **{"NUMBA_CACHE_DIR": ""} | environment)
        assert done.returncode == 0, done.stderr
        return *map(int, done.stdout.split()), done.stderr.decode()

    return run


def test_an_edit_to_an_imported_constant_reaches_the_kernels(total, tmp_path):
    assert [total(), total()] == [(13, 0, ""), (13, 1, "")]
    for name, old, new, value in ("table", "2]", "5]", 16), ("state", "10", "20", 26):
        file = tmp_path / "own" / f"{name}.py"
        file.write_text(file.read_text().replace(old, new))
        assert total() == (value, 0, "")


@pytest.mark.parametrize(("kind", "kept"), [("nbi", 0), ("nbc", 0.5)])
def test_a_truncated_cache_heals_by_itself(total, tmp_path, kind, kept):
    total()
    for path in tmp_path.rglob(f"*.{kind}"):
        os.truncate(path, int(kept * path.stat().st_size))
    assert [total(), total()] == [(13, 0, ""), (13, 1, "")]


def test_kernels_run_where_no_cache_can_be_written(total, tmp_path):
    (blocked := tmp_path / "own" / "__pycache__").touch()  # a file stops even root
    value, _, said = total(HOME=str(blocked), XDG_CACHE_HOME=str(blocked))
    assert (value, said.count("UserWarning"), "NUMBA_CACHE_DIR" in said) == (13, 1, True)


INTERRUPTED = """
import os, signal, threading
from marketscope import fragmentation as fr
from marketscope.experiments.sweeps import Sweep, study

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts deaf to it
model = fr.Model(theta=[0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8], beta=8)

@study("busy", headline="y")
def busy(own: fr.Model):
    threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
    while True:
        fr.Landscape(model, [1] * 8).peaks

fr.Landscape(model, [1] * 8).peaks
for _ in range(5):
    try:
        Sweep("busy", {"beta": [1, 2]}).run(workers=0, progress=False)
    except KeyboardInterrupt:
        print("stopped")
"""


def test_ctrl_c_inside_a_kernel_stops_a_sweep():
    done = python("-c", INTERRUPTED)
    assert (done.returncode, done.stdout.split()) == (0, [b"stopped"] * 5), done.stderr


QUOTA = """
import builtins, io, os
file, exists, opened = "/sys/fs/cgroup/cpu.max", os.path.exists, open
os.path.exists = lambda path: path == file or exists(path)
quota = io.StringIO("100000 100000")
builtins.open = lambda path, *a, **k: quota if path == file else opened(path, *a, **k)
from marketscope.threads import CORES
print(CORES)
"""


def test_pools_keep_to_a_containers_quota():
    assert python("-c", QUOTA).stdout.split() == [b"1"]
