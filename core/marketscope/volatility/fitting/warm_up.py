"""Compile the likelihood's kernels."""

import numpy as np

from marketscope.volatility.fitting.fit import fit_horizon


def warm_up() -> None:
    fit_horizon(np.random.default_rng(0).normal(size=100))
