"""Payoff curves and best responses."""

from functools import partial

import numpy as np
from scipy.optimize import root

from marketscope import fragmentation as fr
from tests.benchmarks.harness import compare
from tests.fragmentation.theory import literal


def with_scipy(model, biases):
    """Market 1's share at each of its θ, if no class fragments; each root starts at the last."""
    arrays, attractions, shares = model.arrays(), np.zeros(model.classes * model.markets), []
    buyers, sellers = arrays.shares * arrays.p_buy, arrays.shares * (1 - arrays.p_buy)

    def choices(flat):
        return literal.softmax(arrays.beta[:, None] * flat.reshape(model.classes, -1))

    def drift(flat, moments):
        p = choices(flat)
        return (moments((buyers @ p) / (sellers @ p))[0] * p).ravel() - flat

    for theta in biases:
        arrays.theta[0] = theta
        attractions = root(drift, attractions, (literal.payoffs(arrays),)).x
        shares.append(arrays.shares @ choices(attractions)[:, 0])
    return shares


def measure():
    for size, model in {
        "3 markets, 1/β = 0.4": fr.Model(beta=1 / 0.4),
        "3 markets, 1/β = 0.3": fr.Model(beta=1 / 0.3),
        "8 markets, 1/β = 0.3": fr.Model(theta=np.linspace(0.15, 0.8, 8), beta=1 / 0.3),
    }.items():
        curve = fr.payoff_curve(model)
        baseline = partial(with_scipy, model, curve.values)
        assert np.allclose(baseline(), curve.payoffs, atol=1e-5)
        ours = partial(fr.payoff_curve, model)
        yield compare("Payoff curve", size, ours, "SciPy, one peak only", baseline, target=2)
    for size, model in {"Fig. 5": fr.Model(), "1/β = 0.1": fr.Model(beta=10)}.items():
        yield compare("Payoff curve", size, partial(fr.payoff_curve, model))
    war = fr.Model(theta=(0.5,) * 3, profit_fee=0.6, beta=1 / 0.15)
    for size, arguments in {
        "θ, 1/β = 0.3": (fr.Model(beta=1 / 0.3),),
        "θ, Fig. 5": (fr.Model(),),
        "a cycle of fees": (war, "revenue", "profit_fee"),
    }.items():
        search = partial(fr.market_equilibrium, *arguments)
        yield compare("Market equilibrium", size, search, repeats=1)
