"""Seeded random models, to the edges of the parameters' bounds."""

import numpy as np

from marketscope import fragmentation as fr


def extreme_models(count, most_markets, seed):
    random = np.random.default_rng(seed)

    def draw(low, high, size=None):
        return random.choice([low, high, *random.uniform(low, high, 5)], size)

    for _ in range(count):
        classes = random.integers(1, 4)
        yield fr.Model(
            theta=draw(0, 1, random.integers(2, most_markets + 1)),
            p_buy=draw(0, 1, classes),
            beta=random.choice([0, 1e4, *10 ** random.uniform(-1, 1.3, 12)], classes),
            r=10 ** draw(-4, 0),
            sizes=10 ** draw(-3, 3, classes),
            delta=draw(0, 5),
            sigma_bid=draw(0.1, 5),
            sigma_ask=draw(0.1, 5),
        )
