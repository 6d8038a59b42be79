"""The models as they are stated, a trader and a lag at a time. Benchmarks compile these."""

import numpy as np


def herding(stream, n0, p, omega, b, days):
    returns, trades = np.zeros(days, np.int64), np.zeros(days, np.int64)
    actions = np.zeros(n0, np.int8)
    r = 0
    for day in range(days):
        mean = min(n0, (n0 / max(abs(r), 1)) ** omega)
        groups = min(max(round(stream.normal(mean, (b * mean) ** 0.5)), 1), n0)
        for group in range(groups):
            draw = stream.random()
            actions[group] = 1 if draw < p else -1 if draw < 2 * p else 0
        r = traded = 0
        for _ in range(n0):
            action = int(actions[int(stream.random() * groups)])
            r += action
            traded += abs(action)
        returns[day], trades[day] = r, traded
    return returns, trades


def horizon(noise, A, B, d, M):
    weights = B * np.arange(1.0, M + 1) ** -d
    prices, returns = np.zeros(M + len(noise) + 1), np.zeros(len(noise))
    for day in range(len(noise)):
        today, sigma = M + day, A
        for lag in range(1, M + 1):
            sigma += weights[lag - 1] * abs(prices[today] - prices[today - lag])
        returns[day] = sigma * noise[day]
        prices[today + 1] = prices[today] + returns[day]
    return returns


def leverage_volatility(returns, A, B_rise, B_fall, C, d, e, j0, M, **noise):
    lags = np.arange(1, M + 1)
    w, v = (each / each.sum() for each in (lags ** -float(d), (lags + float(j0)) ** -e))
    r = np.concatenate([np.zeros(M + 1), returns])
    s, yesterday = r.cumsum(), M + np.arange(len(returns))
    sigma = np.full(len(returns), A)
    for i in lags:
        change = s[yesterday] - s[yesterday - i]
        sigma += w[i - 1] * (B_rise * np.maximum(change, 0) + B_fall * np.maximum(-change, 0))
        sigma += C * v[i - 1] * np.abs(r[yesterday + 1 - i])
    return sigma
