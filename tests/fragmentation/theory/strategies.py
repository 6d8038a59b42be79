"""Random models for property tests. Those of odd seeds have fees, some above the mean surplus."""

import numpy as np
from hypothesis import strategies as st

from marketscope import fragmentation as fr


def random_model(seed, most_markets=4, most_classes=3):
    rng = np.random.default_rng(seed)
    classes = rng.integers(1, most_classes + 1)
    model = fr.Model(
        theta=rng.random(rng.integers(2, most_markets + 1)),
        beta=1 / rng.uniform(0.06, 0.3, classes),
        r=rng.uniform(0.005, 0.03, classes),
        p_buy=rng.uniform(0.05, 0.95, classes),
        sizes=rng.uniform(0.5, 2, classes),
        delta=rng.uniform(0.5, 1.5),
        sigma_bid=rng.uniform(0.7, 1.3),
        sigma_ask=rng.uniform(0.7, 1.3),
    )
    profit_fee, trade_fee = seed % 2 * rng.random((2, model.markets)) ** 4
    return model.replace(profit_fee=profit_fee, trade_fee=2 * trade_fee)


def models(**most):
    return st.integers(0, 2**32).map(lambda seed: random_model(seed, **most))
