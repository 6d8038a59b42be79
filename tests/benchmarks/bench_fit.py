"""Fits, forecasts and backtests against those of `arch`'s FIGARCH, with the same noise and days."""

import warnings
from functools import partial

import numpy as np
from arch import arch_model

from marketscope import prices
from marketscope import volatility as vo
from marketscope.volatility.forecasts import FAN
from tests.benchmarks.harness import compare


def figarch(returns, M, dist="normal", **options):
    model = arch_model(returns / returns.std(), mean="Zero", vol="FIGARCH", dist=dist, hold_back=M)
    return model.fit(disp="off", **options)


def figarch_backtest(returns):
    last = None
    for first in range(1000, len(returns), 250):
        days = returns[max(first - 3000, 0) : first + 250]
        known = min(first, 3000)
        last = figarch(days, 500, "t", last_obs=known, starting_values=last and last.params)
        last.model.fix(last.params)


def figarch_fan(fit):
    paths = fit.forecast(horizon=60, method="simulation", simulations=4096).simulations
    return np.quantile([paths.values[0].cumsum(axis=1), paths.variances[0]], FAN, axis=1)


def measure():
    warnings.filterwarnings("ignore", "Starting values")
    sp500 = prices.builtin("sp500").returns
    student = vo.HorizonModel(d=1.4, B=0.1, noise="student")
    cases = [
        ("S&P 500, 1,000 days", sp500[-1000:], 500),
        ("S&P 500, 5,030 days", sp500, 500),
        ("NASDAQ, 5,030 days", prices.builtin("nasdaq").returns, 500),
        ("S&P 500, M = 20", sp500, 20),
        ("simulated, 50,000 days", vo.HorizonModel().simulate(50_000, seed=3).returns, 500),
        ("Student-t, 20,000 days, M = 5,000", student.simulate(20_000, seed=3).returns, 5000),
    ]
    for size, returns, M in cases:
        ours, theirs = partial(vo.HorizonModel.fit, returns, M=M), partial(figarch, returns, M)
        yield compare("Horizon fit", size, ours, "arch FIGARCH", theirs, target=2)
    for size, returns, M in [
        cases[0],
        cases[1],
        ("IBM, 3,269 days", prices.builtin("ibm").returns, 500),
        *(
            (f"simulated, {days:,} days", vo.LeverageModel().simulate(days, seed=7).returns, 500)
            for days in (5000, 50_000)
        ),
    ]:
        ours = partial(vo.LeverageModel.fit, returns, M=M)
        theirs = partial(figarch, returns, M, "t")
        yield compare("Leverage fit", size, ours, "arch FIGARCH-t", theirs, target=2)
    size = "S&P 500, 5,030 days"
    ours = partial(vo.HorizonModel.fit, sp500, noise="student")
    theirs = partial(figarch, sp500, 500, "t")
    yield compare("Horizon fit, Student-t", size, ours, "arch FIGARCH-t", theirs, target=2)
    ours = partial(vo.forecast, vo.LeverageModel.fit(sp500).model, sp500)
    theirs = partial(figarch_fan, figarch(sp500, 500, "t"))
    yield compare("Forecast", "4,096 paths of 60 days", ours, "arch FIGARCH-t", theirs, target=2)
    ours, theirs = partial(vo.backtest, sp500), partial(figarch_backtest, sp500)
    yield compare("Backtest", f"{size}, 17 fits", ours, "arch FIGARCH-t", theirs, target=2)
    yield compare("Comparison of eight models", size, partial(vo.fitting.compare_models, sp500))
