"""The longest waits, on all cores, beside the released commit, which the clone must hold."""

import io
import json
import os
import subprocess
import sys
import tarfile
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.harness import Row, seconds

ROOT, RELEASE = Path(__file__).parents[2], "520cbf1"
TURNS = 3
FIVE = "fr.Model(theta=(.3, .35, .7, .6, .2))"


def diagram(model="fr.Model()", along="theta_2", options=""):
    return f"fr.phase_diagram({model}, {along!r}, {options})"


# The feature, the size, the call in words that both versions know, and the target.
CALLS = [
    ("Phase diagram, 32 × 32", "Fig. 4's plane", diagram(), 3),
    ("Phase diagram, 32 × 32", "5 markets", diagram(FIVE), 3),
    ("Phase diagram, 32 × 32", "Fig. 3's plane", diagram("fair", "theta_pair"), 3),
    ("Phase diagram, 32 × 32", "2 markets", diagram("fr.Model(theta=(.3, .7))", "theta_1"), 3),
    ("Phase diagram, 32 × 32", "4 markets, p_B", diagram("drawn(4, 1)[0]", "p_buy_1"), 3),
    ("Phase diagram, 32 × 32", "1/β from 0.05", diagram(along="theta_3", options="bottom=.05"), 3),
    ("Self-consistent diagram", "Fig. 4's plane", diagram(options="method='self-consistent'"), 3),
    (
        "Self-consistent diagram",
        "Fig. 6's plane",
        diagram("fair", "theta_3", "method='self-consistent'"),
        3,
    ),
    ("Shares against r", "Fig. 5", "fr.scan_memory(fr.Model())", 2),
    ("Shares against r", "2 markets", "fr.scan_memory(fr.Model(theta=(.4, .6), beta=5))", 2),
    ("Shares against r", "no fragmentation", "fr.scan_memory(fair.replace(beta=3.8))", 2),
    ("classify", "40 models of 8 markets", "[*map(fr.classify, drawn(8, 40))]", 4),
]
TIMER = """
import json, sys, time
import numpy as np
from marketscope import fragmentation as fr

def drawn(markets, count):
    random = np.random.default_rng(19).random
    return [
        fr.Model(theta=random(markets), p_buy=random(2), beta=1 / (0.08 + 0.12 * random()))
        for _ in range(count)
    ]

fair, times = fr.Model(theta=(0.3, 0.5, 0.7)), []
fr.phase_diagram(fair, "theta_2", resolution=4, right=0.01)
fr.scan_memory(fair, 200, predicted_r=[0.1], simulated_r=[0.2])
for call in json.loads(sys.argv[1]):
    start = time.perf_counter()
    eval(call)
    times.append(time.perf_counter() - start)
print(json.dumps(times))
"""


def python_in(tree, cache, *arguments):
    paths = os.pathsep.join(str(tree / part) for part in ("core", "app"))
    environment = os.environ | {"PYTHONPATH": paths, "NUMBA_CACHE_DIR": str(cache)}
    return subprocess.check_output([sys.executable, *arguments], cwd=tree, env=environment)


def measure():
    with TemporaryDirectory() as name:
        folder, baseline = Path(name), "the released commit"
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder / "tree", filter="data")
        both = [
            partial(python_in, ROOT, folder / "ours"),
            partial(python_in, folder / "tree", folder / "theirs"),
        ]
        ours, theirs = (seconds(partial(run, "-m", "marketscope_app", "compile")) for run in both)
        yield Row("compile", "every kernel", ours, None, baseline, theirs, 1.7, "command line")
        calls = json.dumps([call for _, _, call, _ in CALLS])
        turns = [[json.loads(run("-c", TIMER, calls)) for run in both] for _ in range(TURNS)]
        for number, (feature, size, _, target) in enumerate(CALLS):
            ours, theirs = (min(turn[side][number] for turn in turns) for side in (0, 1))
            yield Row(feature, size, ours, None, baseline, theirs, target)
