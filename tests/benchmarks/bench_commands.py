"""Whole commands, from start to exit, against the scripts that a user would write instead."""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil

from marketscope import volatility as vo
from tests.benchmarks.harness import Row

MARKETSCOPE = ["-m", "marketscope_app"]
SIMULATE = """
import sys, numpy as np, matplotlib.figure
from marketscope import fragmentation as fr
from tests.benchmarks.auction_baselines import WithNumpy
run = WithNumpy(fr.Model(), int(sys.argv[1]))
run.advance(int(sys.argv[2]))
for number, own in enumerate(np.split(run.attractions, 2, axis=1)):
    sheet = matplotlib.figure.Figure()
    sheet.add_subplot().hist2d(own[0] - own[1], own[0] - own[2], 80)
    sheet.savefig(f"{sys.argv[3]}/{number}.png", dpi=300)
"""
ANALYSE = """
import sys, numpy as np, pandas as pd
from arch import arch_model
from statsmodels.tsa.stattools import acf
returns = np.diff(np.log(pd.read_csv(sys.argv[1], parse_dates=["Date"])["Close"]))
top, lags = np.sort(abs(returns))[-len(returns) // 100 :], np.arange(10, 101)
print(1 / np.log(top[1:] / top[0]).mean())
for power in 1, 2:
    print(np.polyfit(np.log(lags), np.log(abs(acf(abs(returns) ** power, nlags=100)[lags])), 1))
print(arch_model(100 * returns, mean="Zero", vol="FIGARCH").fit(disp="off").params)
"""


def timed(*arguments):
    """Seconds, and peak resident bytes."""
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process, peak = psutil.Popen([sys.executable, *map(str, arguments)], **quiet), 0
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.01)
    assert process.returncode == 0, arguments
    return time.perf_counter() - start, peak


def measure():
    with TemporaryDirectory() as name:
        folder = Path(name)
        for traders, rounds in ((2_000, 20_000), (20_000, 20_000), (200_000, 20_000)):
            link = f"?run.traders={traders}&v=1"
            ours = timed(*MARKETSCOPE, "run", link, "--out", folder / str(traders))
            # The script's rounds all cost the same, so a part of them gives the whole.
            part = min(rounds, 10**8 // traders)
            empty, some = (timed("-c", SIMULATE, traders, n, folder)[0] for n in (0, part))
            theirs = empty + (some - empty) * rounds / part
            size, note = f"{traders:,} traders, {rounds:,} rounds", "ours adds theory and 5 figures"
            yield Row("run", size, *ours, "NumPy script", theirs, 2, "command line", note)
        for days in (1_000, 10_000, 100_000):
            closes = 100 * np.exp(vo.HorizonModel().simulate(days).returns.cumsum())
            dates = pd.date_range(end="2020", periods=days, unit="s")
            pd.DataFrame({"Date": dates, "Close": closes}).to_csv(folder / "p.csv", index=False)
            ours = timed(*MARKETSCOPE, "analyse", folder / "p.csv")
            theirs = timed("-c", ANALYSE, folder / "p.csv")[0]
            baseline = "pandas, statsmodels and arch"
            yield Row("analyse", f"{days:,} days", *ours, baseline, theirs, 2, "command line")
        ours = timed(*MARKETSCOPE, "reproduce", "--out", folder / "report.html")
        yield Row("reproduce", "both papers", *ours, interface="command line", note="target 180 s")
