"""`python -m tests.benchmarks.study_stress [SECONDS]`: the dashboard and the limits, used roughly.

First every page gets seeded random parameters, out to their bounds, and its figures are saved.
Then each stated limit is tried in a process of its own, under a cap on memory and time.
"""

import logging
import resource
import subprocess
import sys
import time
import warnings
from collections import Counter
from contextlib import suppress
from functools import partial

import numpy as np

from marketscope import InputError
from marketscope.fields import Bounded, Choice, Flag, Reals, Shared, Whole
from marketscope_app.compute.result_cache import LiveResultCache
from marketscope_app.compute.warm_ups import WARM_UPS
from marketscope_app.export import card_file
from marketscope_app.pages import PAGES
from marketscope_app.scenario import Scenario
from marketscope_app.session.limits import LARGEST
from marketscope_app.session.server_state import server_state
from marketscope_app.session.session import Session
from tests.app.viewing import assert_can_be_shown, plots_of

MEMORY_CAP, TIME_CAP = 3 * 10**9, 120
AT_THE_LIMITS = {
    "10⁷ traders, 8 markets, 6 classes": "fr.Simulation(fr.Model(theta=[.5] * 8, p_buy=[.5] * 6), "
    "10**7).advance(20).loyalty()",
    "one trader more": "fr.Simulation(fr.Model(), 10**7 + 1)",
    "10⁷ rounds": "fr.Simulation(fr.Model(), 2).advance(10**7).history.ratios",
    "10⁸ days": "vo.HorizonModel(M=20).simulate(10**8)",
    "one day more": "vo.HorizonModel().simulate(10**8 + 1)",
    "M = 10,000": "vo.HorizonModel(M=10**4, B=.03).simulate(10**6)",
    "a leverage fit to 2 million days": "vo.LeverageModel.fit("
    "vo.LeverageModel().simulate(2 * 10**6).returns)",
    "2 million rows": "prices.read(b'Close\\n' + b'100.5\\n101.5\\n' * 10**6)",
    "more rows": "prices.read(b'Close\\n' + b'100.5\\n101.5\\n' * 1_001_000)",
    "over 50 MB": "prices.read(b'1' * 50_000_001)",
    "over 50 MB once unpacked": "import gzip; prices.read(gzip.compress(b'1\\n' * 10**8, 1))",
    "a diagram of 256 cells a side": "fr.phase_diagram(fr.Model(), 'theta_2', resolution=256)",
    "100² cells, 5 markets, exact": "fr.phase_diagram(fr.Model(theta=(.3, .35, .7, .6, .2)), "
    "'theta_2', resolution=100, action='exact')",
    "ten times the cells, self-consistent": "fr.phase_diagram(fr.Model(), 'theta_2', "
    "resolution=100, method='self-consistent')",
    "shares against r, 40,000 traders": "fr.scan_memory(fr.Model(), 40_000)",
    "8 markets, 6 classes, β = 50, exact": "fr.classify(fr.Model(theta=np.linspace(.1, .9, 8), "
    "p_buy=np.linspace(.1, .9, 6), beta=50), action='exact')",
    "adapting markets, 200,000 traders": "fr.Simulation(fr.Model(profit_fee=.1), 200_000, "
    "policies=fr.Adaptive(goal='revenue', adapt='both')).advance(20_000)",
    "an equilibrium of 8 markets": "fr.market_equilibrium(fr.Model(theta=np.linspace(.1, .9, 8)))",
    "10⁷ traders saved and loaded": "fr.Simulation(fr.Model(), 10**7).advance(2).save(file := "
    "folder.name + '/run'); fr.Simulation.load(file)",
    "a backtest of 50,000 days": "vo.backtest(vo.LeverageModel().simulate(50_000).returns)",
    "a data frame of 10⁶ days": "import pandas as pd; prices.read(pd.Series(np.exp("
    "vo.OneDayModel().simulate(10**6).returns / 1e4), name='Close'))",
    "3,000 stocks of 2,500 days, measured": "import pandas as pd; stats.hill(pd.DataFrame("
    "np.random.default_rng(1).standard_t(3, (2500, 3000))))",
}


def random_value(path, field, chance):
    if isinstance(field, Choice):
        return str(chance.choice(list(field.options)))
    if isinstance(field, Flag):
        return bool(chance.integers(2))
    if not isinstance(field, Bounded):
        return str(chance.choice(["", "2008", "2008-10-13", "soon"]))

    def number():
        low, high = field.bounds[0], min(field.bounds[1], LARGEST.get(path, np.inf))
        value = float(chance.choice([low, high, *chance.uniform(*field.softbounds, 3)]))
        return round(value) if isinstance(field, Whole) else value

    if isinstance(field, Reals) and not isinstance(field, Shared):
        return [number() for _ in range(chance.integers(*field.lengths, endpoint=True))]
    return number()


def live_page(kind):
    return kind(LiveResultCache(server_state().scheduler, server_state().compiler, lambda: None))


def rough_use(seconds):
    faults, frames, slowest = [], Counter(), (0, "")
    handler = logging.Handler()
    handler.emit = lambda record: faults.append((repr(record.exc_info[1]), viewer.scenario.link()))
    logging.getLogger("marketscope").addHandler(handler)
    warnings.simplefilter("error", RuntimeWarning)
    while not server_state().compiler.ready(WARM_UPS, lambda: None):
        time.sleep(0.1)
    chance, end = np.random.default_rng(1), time.monotonic() + seconds
    while time.monotonic() < end:
        page = list(PAGES)[frames.total() // 12 % len(PAGES)]
        viewer = Session({name: partial(live_page, kind) for name, kind in PAGES.items()})
        viewer.open(Scenario(page).link())
        controls = (each for group in viewer.frame(0.01).groups for each in group.controls)
        paths = [path for each in controls if isinstance(path := getattr(each, "path", each), str)]
        for _ in range(12):
            if chance.random() < 0.1:
                viewer.pin()
            for path in chance.choice(paths, 2).tolist() if paths else []:
                with suppress(InputError):
                    viewer.set(path, random_value(path, viewer.scenario.locate(path)[1], chance))
            for _ in range(2):
                start = time.perf_counter()
                view = viewer.frame(0.01).view
                slowest = max(slowest, (time.perf_counter() - start, page))
                assert_can_be_shown(view)
                time.sleep(0.06)
            frames[page] += 1
        if plots := plots_of(view):
            assert card_file(plots[chance.integers(len(plots))], "svg")
        viewer.rest(release=True)
    print(f"{frames.total()} settings; slowest frame {slowest[0]:.2f} s on {slowest[1]}")
    print(f"{len(faults)} faults", *dict(faults).items(), sep="\n")


def limits():
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))

    imports = "from marketscope import fragmentation as fr, prices, stats, volatility as vo\n"
    imports += "import numpy as np, tempfile; folder = tempfile.TemporaryDirectory()\n"
    for name, code in AT_THE_LIMITS.items():
        start, command = time.perf_counter(), [sys.executable, "-c", imports + code]
        try:
            done = subprocess.run(
                command, preexec_fn=cap, timeout=TIME_CAP, capture_output=True, text=True
            )
            outcome = done.stderr.splitlines()[-1] if done.returncode else "done"
        except subprocess.TimeoutExpired:
            outcome = "OUT OF TIME"
        print(f"{name}: {outcome} ({time.perf_counter() - start:.1f} s)", flush=True)


if __name__ == "__main__":
    rough_use(float(sys.argv[1]) if sys.argv[1:] else 120)
    limits()
