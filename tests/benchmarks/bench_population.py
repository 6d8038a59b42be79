"""Eq. 4 against plain SciPy of equal accuracy, and the r → 0 state."""

from functools import partial
from unittest import mock

import numpy as np

from marketscope import fragmentation as fr
from marketscope.fragmentation.population import density, lattice
from tests.benchmarks.harness import compare
from tests.fragmentation.population.plain import PlainSolver

GRIDS = (31, 41, 51, 61, 81, 101, 121, 161)
THREE_CLASSES = {"theta": (0.25, 0.6, 0.45), "p_buy": (0.9, 0.3, 0.5), "beta": 6, "r": 0.015}
DENSITIES = {
    "Fig. 5, r = 0.02": (fr.Model(r=0.02), 10),
    "Fig. 5, r = 0.01": (fr.Model(), 10),
    "Fig. 5, r = 0.005": (fr.Model(r=0.005), 10),
    "θ = (.4, .55, .8), 1/β = 0.17": (fr.Model(theta=(0.4, 0.55, 0.8), beta=1 / 0.17), None),
    "three classes, one peak each": (fr.Model(**THREE_CLASSES), None),
}


def density_row(size, model, target):
    """SciPy gets the coarsest grid that is as accurate as ours, and a start near the answer."""
    with mock.patch.multiple(density, _GRID_AIM=0.0, MAX_NODES=36_000):
        finest = fr.stationary_density(model)

    def error(ratios, loyalty):
        return max(np.abs(ratios - finest.ratios).max(), np.abs(loyalty - finest.loyalty).max())

    def plain(points):
        limit = lattice.reaches(model.arrays()).max()
        return PlainSolver(model, points, limit).solve(finest.ratios.round(1))

    ours = fr.stationary_density(model)
    allowed = error(ours.ratios, ours.loyalty)
    for points in GRIDS:
        if (reached := error(*plain(points))) <= allowed:
            break
    return compare(
        "Stationary Eq. 4",
        size,
        partial(fr.stationary_density, model),
        f"SciPy sparse LU on {points}² points",
        partial(plain, points),
        repeats=2,
        target=target,
        note=f"error {allowed:.4f}, SciPy's {reached:.4f}",
    )


def measure():
    for size, (model, target) in DENSITIES.items():
        yield density_row(size, model, target)
    two = fr.Model(theta=(0.3, 0.6))
    yield compare("Stationary Eq. 4", "2 markets", partial(fr.stationary_density, two))
    for size, model in {
        "2 markets": two,
        "Fig. 5": fr.Model(),
        "β = 50": fr.Model(beta=50),
        "5 markets": fr.Model(theta=(0.3, 0.4, 0.45, 0.6, 0.7)),
        "8 markets": fr.Model(theta=np.linspace(0.15, 0.8, 8), beta=6),
    }.items():
        yield compare("State for r → 0", size, partial(fr.long_memory_state, model))
    betas = 1 / np.linspace(0.3, 0.1, 64)
    yield compare(
        "State for r → 0",
        "a column of 64 β",
        lambda: list(fr.long_memory_column(fr.Model(), betas)),
    )
    yield compare("All states for r → 0", "Fig. 5", partial(fr.long_memory_states, fr.Model()))
