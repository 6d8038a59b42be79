"""Eq. 4 against plain SciPy of equal accuracy, and the r → 0 state."""

from functools import partial
from unittest import mock

import numpy as np
from scipy.interpolate import RectBivariateSpline

from marketscope import fragmentation as fr
from marketscope.fragmentation.population import density, lattice
from tests.benchmarks.harness import compare
from tests.fragmentation.population.plain import PlainSolver

GRIDS = (31, 41, 61, 81, 121)
THREE_CLASSES = {"theta": (0.25, 0.6, 0.45), "p_buy": (0.9, 0.3, 0.5), "beta": 6, "r": 0.015}
DENSITIES = {
    "Fig. 5, r = 0.02": (fr.Model(r=0.02), 10),
    "Fig. 5, r = 0.01": (fr.Model(), 10),
    "Fig. 5, r = 0.005": (fr.Model(r=0.005), 10),
    "θ = (.4, .55, .8), 1/β = 0.17": (fr.Model(theta=(0.4, 0.55, 0.8), beta=1 / 0.17), None),
    "three classes, one peak each": (fr.Model(**THREE_CLASSES), None),
}


def errors(finest, ratios, loyalty, axes, densities):
    """The largest error in a ratio or loyalty, and the largest share of a class misplaced."""
    misplaced = 0.0
    for best, found in zip(finest.density, densities, strict=True):
        exact = RectBivariateSpline(*finest.axes, best)(*axes)
        misplaced = max(misplaced, np.abs(found - exact).sum() / exact.sum() / 2)
    numbers = max(np.abs(ratios - finest.ratios).max(), np.abs(loyalty - finest.loyalty).max())
    return np.array([numbers, misplaced])


def density_rows(size, model, target):
    """SciPy gets a start near the answer, and the coarsest grid that is as accurate as ours: in
    the density too, and then in ratios and loyalties alone. Failing that it gets the last."""
    with mock.patch.multiple(density, _GRID_AIM=0.0, MAX_NODES=36_000):
        finest = fr.stationary_density(model)
    limit, ours = lattice.reaches(model.arrays()).max(), fr.stationary_density(model)
    allowed = errors(finest, ours.ratios, ours.loyalty, ours.axes, ours.density)

    def plain(points):
        solver = PlainSolver(model, points, limit)
        ratios, loyalty, densities = solver.solve(finest.ratios.round(1))
        return ratios, loyalty, (solver.axis,) * 2, densities

    reached = {points: errors(finest, *plain(points)) for points in GRIDS}
    for feature, count in ("Stationary Eq. 4", 2), ("Eq. 4, ratios and loyalties only", 1):
        enough = [points for points in GRIDS if (reached[points] <= allowed)[:count].all()]
        points = min(enough, default=GRIDS[-1])
        pairs = zip(("numbers", "density")[:count], allowed, reached[points], strict=False)
        yield compare(
            feature,
            size,
            partial(fr.stationary_density, model),
            f"SciPy sparse LU on {points}² points",
            partial(plain, points),
            repeats=1 if points == GRIDS[-1] else 3,
            target=target,
            note="; ".join(f"error in {name} {a:.2g}, SciPy's {b:.2g}" for name, a, b in pairs),
        )


def measure():
    for size, (model, target) in DENSITIES.items():
        yield from density_rows(size, model, target)
    two = fr.Model(theta=(0.3, 0.6))
    yield compare("Stationary Eq. 4", "2 markets", partial(fr.stationary_density, two))
    for size, model in {
        "2 markets": two,
        "Fig. 5": fr.Model(),
        "β = 50": fr.Model(beta=50),
        "5 markets": fr.Model(theta=(0.3, 0.4, 0.45, 0.6, 0.7), beta=8),
        "8 markets": fr.Model(theta=np.linspace(0.15, 0.8, 8), beta=8),
    }.items():
        yield compare("State for r → 0", size, partial(fr.long_memory_state, model))
    betas = 1 / np.linspace(0.3, 0.1, 64)
    yield compare(
        "State for r → 0",
        "a column of 64 β",
        lambda: list(fr.long_memory_column(fr.Model(), betas)),
    )
    yield compare("All states for r → 0", "Fig. 5", partial(fr.long_memory_states, fr.Model()))
