"""The models of returns against plain numba loops, and the estimators against the usual tools."""

from functools import partial

import numba
import numpy as np
from statsmodels.tsa.stattools import acf as statsmodels_acf

from marketscope import stats
from marketscope import volatility as vo
from marketscope.stats.intervals import BLOCKS, REPLICATES
from marketscope.threads import CORES
from marketscope.volatility import stability
from tests.benchmarks.harness import compare
from tests.volatility import literal

per_trader = numba.njit(literal.herding)
lag_by_lag = numba.njit(literal.horizon)


@numba.njit
def day_by_day(stream, gain, days):
    returns, volatility, r = np.empty(days), np.empty(days), gain / 2
    for day in range(days):
        sigma = volatility[day] = np.sqrt(gain * abs(r))
        r = returns[day] = sigma * stream.standard_normal()
    return returns, volatility


def plain_horizon(model, days, runs=1):
    stream = np.random.default_rng(1)
    for _ in range(runs):
        noise = stream.standard_normal(model.burn_in + days)
        lag_by_lag(noise, model.A, model.B, model.d, model.M)


@numba.njit
def with_leverage(noise, A, rises, falls, sizes):
    M = len(sizes)
    prices = np.zeros(M + len(noise) + 1)
    for today in range(M, M + len(noise)):
        sigma = A
        for lag in range(M):
            change, then = prices[today] - prices[today - lag - 1], today - lag
            sigma += max(rises[lag] * change, -falls[lag] * change)
            sigma += sizes[lag] * abs(prices[then] - prices[then - 1])
        prices[today + 1] = prices[today] + sigma * noise[today - M]
    return prices


def plain_leverage(model, days):
    moves, (tilt, sizes) = model.lag_weights()
    noise = np.random.default_rng(1).standard_t(model.dof, model.burn_in + days)
    with_leverage(noise * np.sqrt(1 - 2 / model.dof), model.A, moves + tilt, moves - tilt, sizes)


def limit(model):
    stability._limit.cache_clear()
    return model.stability_limit()


def numpy_hill(values, tail=0.01):
    k = round(tail * len(values))
    top = np.partition(np.abs(values), -k - 1)[-k - 1 :]
    return k / np.log(top[1:] / top[0]).sum()


def numpy_bootstrap(values, replicates):
    length, stream = len(values) // BLOCKS, np.random.default_rng(1)
    circle = np.concatenate([values, values])
    for starts in stream.integers(len(values), size=(replicates, BLOCKS)):
        numpy_hill(np.concatenate([circle[start : start + length] for start in starts]))


def herding_rows():
    stream = np.random.default_rng(1)
    cases = [(1024, 1.0, 10**4), (1024, 1.0, 10**5), (1024, 1.0, 10**6), (1024, 0.8, 10**5)]
    for n0, omega, days in [*cases, (2**14, 1.0, 10**5), (2**20, 1.0, 10**5)]:
        model, few = vo.HerdingModel(n0=n0, omega=omega), min(days, 2 * 10**7 // n0)
        yield compare(
            "Herding model",
            f"n₀ = {n0:,}, ω = {omega:g}, {days:,} days",
            partial(model.simulate, days),
            "per-trader numba loop",
            partial(per_trader, stream, n0, model.p, omega, model.b, few),
            scale=days / few,
            target=8,
        )
    yield compare(
        "One-day model",
        "1,000,000 days",
        partial(vo.OneDayModel().simulate, 10**6),
        "plain numba loop",
        partial(day_by_day, stream, 2 * 0.0154 * 1024, 10**6),
        note="both wait on one square root and one normal draw a day",
    )


def horizon_rows():
    for M, days in [(500, 10**4), (500, 10**5), (500, 10**6), (20, 10**6), (5000, 10**5)]:
        model = vo.HorizonModel(M=M, B=0.03 if M > 500 else 0.05)
        yield compare(
            "Horizon model",
            f"M = {M:,}, {days:,} days",
            partial(model.simulate, days),
            "plain numba loop",
            partial(plain_horizon, model, days),
            target=6,
            note="bound by the normal draws and each day's wait for the last" * (M == 20),
        )
    for M, threads in [(500, 1), (500, CORES), (20, CORES)]:
        model = vo.HorizonModel(M=M)
        yield compare(
            "Horizon ensemble",
            f"M = {M}, 96 runs of 10,000 days, {threads} thread" + "s" * (threads > 1),
            partial(model.ensemble, 10**4, 96, threads=threads),
            "plain numba loop",
            partial(plain_horizon, model, 10**4, 96),
            target=6,
        )
    for M in (20, 500, 5000):
        yield compare("Stability limit B*", f"M = {M:,}", partial(limit, vo.HorizonModel(M=M)))


def leverage_rows():
    model = vo.LeverageModel()
    for days in (10**4, 10**6):
        ours, theirs = partial(model.simulate, days), partial(plain_leverage, model, days)
        yield compare(
            "Leverage model", f"{days:,} days", ours, "plain numba loop", theirs, target=2
        )
    yield compare("Stability limit F*", "M = 500", partial(limit, model))


def estimator_rows():
    whole = vo.HorizonModel().simulate(10**6).returns
    for days in (10**4, 10**5, 10**6):
        returns, size = whole[:days], f"{days:,} days"
        yield compare(
            "Hill exponent with its interval",
            size,
            partial(stats.hill, returns),
            "NumPy block bootstrap",
            partial(numpy_bootstrap, returns, 10),
            scale=REPLICATES / 10,
            repeats=7,
            target=2,
        )
        yield compare(
            "ACF, 500 lags",
            size,
            partial(stats.acf, returns, 500),
            "statsmodels, by FFT",
            partial(statsmodels_acf, returns, nlags=500),
            repeats=7,
            target=2,
        )


def measure():
    yield from herding_rows()
    yield from horizon_rows()
    yield from leverage_rows()
    yield from estimator_rows()
