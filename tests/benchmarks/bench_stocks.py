"""300 stocks of 2,500 days, measured without fits, against a script with pandas and statsmodels."""

import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil

from marketscope import prices
from marketscope import volatility as vo
from marketscope.experiments.stocks import measure_stocks
from tests.benchmarks.bench_commands import MARKETSCOPE, timed
from tests.benchmarks.harness import Row, compare
from tests.browser.driver import Visitor, browsing, serving

STOCKS, DAYS, TARGET = 300, 2500, "target 5 s and 500 MB"
SCRIPT = """
import sys, numpy as np, pandas as pd
from statsmodels.tsa.stattools import acf
table, lags, rows = pd.read_csv(sys.argv[1], parse_dates=["Date"]), np.arange(10, 101), {}
def hill(values):
    top = np.sort(abs(values))[-len(values) // 100 :]
    return 1 / np.log(top[1:] / top[0]).mean()
for name, own in table.groupby("Ticker") if "Ticker" in table else [*table.items()][1:]:
    returns = np.diff(np.log(own["Close"] if "Ticker" in table else own))
    sizes = abs(returns - returns.mean())
    acfs = (abs(acf(sizes**power, nlags=100)[lags]) for power in (1, 2))
    rows[name] = [hill(sizes), *(np.polyfit(np.log(lags), np.log(each), 1)[0] for each in acfs)]
    if "Ticker" in table:
        rows[name] += [hill((own.Volume / own.Volume.rolling(251, 1, center=True).median()).values)]
print(pd.DataFrame(rows).T.to_csv())
"""


def files():
    returns = vo.LeverageModel().ensemble(DAYS + 1, STOCKS, seed=11).T
    dates = pd.bdate_range("2000-01-03", periods=DAYS + 1, name="Date")
    names = pd.Index([f"S{number:03}" for number in range(STOCKS)], name="Ticker")
    closes = pd.DataFrame(1000 * np.exp(returns.cumsum(axis=0)), dates, names)
    yield "closes side by side", closes.to_csv(float_format="%.6g").encode()
    volumes = 1e6 * np.random.default_rng(1).lognormal(30 * np.abs(returns).clip(max=0.1), 0.4)
    columns = {
        "Open": closes * np.exp(-0.7 * returns),
        "Close": closes,
        "Volume": closes * 0 + volumes.round(),
    }
    stacked = pd.DataFrame({name: table.unstack() for name, table in columns.items()})
    yield "stacked, with opens and volumes", stacked.to_csv(float_format="%.8g").encode()


def in_browser(browser, address, server, content):
    """Seconds from dropping the file until every row is measured, and the server's memory."""
    visitor = Visitor(browser, address).open("?page=data&data.view=stocks&v=1")
    visitor.reads("stocks", "Microsoft")
    before = psutil.Process(server.pid).memory_info().rss
    visitor.upload("stocks.csv", content)
    start = time.perf_counter()
    visitor.reads("tails", f"{STOCKS} series").until(lambda: "wedge" in visitor.headline)
    taken, after = time.perf_counter() - start, psutil.Process(server.pid).memory_info().rss
    visitor.context.close()
    return taken, after, before


def measure():
    with TemporaryDirectory() as folder, browsing() as browser:
        for layout, content in files():
            size, path = f"{STOCKS} × {DAYS:,} days, {layout}", Path(folder) / "stocks.csv"
            path.write_bytes(content)
            series = list(prices.read(content).values())
            yield compare("Many stocks", size, partial(measure_stocks, series), note="already read")
            ours = timed(*MARKETSCOPE, "analyse", path, "--csv", "--no-fit")
            theirs = "pandas and statsmodels, no intervals", timed("-c", SCRIPT, path)[0]
            yield Row("Many stocks", size, *ours, *theirs, 2, "command line", TARGET)
            with serving() as (address, server):
                time.sleep(5)
                *found, before = in_browser(browser, address, server, content)
            note = f"{TARGET}; the server had {before / 1e6:.0f} MB before"
            yield Row("Many stocks", size, *found, interface="browser", note=note)
        fitted = partial(measure_stocks, series, model=vo.LeverageModel)
        yield compare(
            "Many stocks with leverage fits", f"{STOCKS} × {DAYS:,} days", fitted, repeats=1
        )
