"""Eq. 4 for class 1 at given ratios, without self-consistency."""

import numpy as np

from marketscope.fragmentation.payoffs import class_moments
from marketscope.fragmentation.population import chain, lattice


def frozen_masses(model, ratios, spacing):
    """The grid and the stationary mass at each of its nodes."""
    arrays = model.arrays()
    grid = lattice.lattice(lattice.reaches(arrays), spacing)
    moments = class_moments(arrays, 0, np.array(ratios, dtype=float))
    rates, _ = chain.jump_rates(grid, *moments, arrays.beta[0], arrays.r[0])
    return grid, chain.stationary_masses(grid.targets, rates)


def depths_by_equation_4(model, ratios, spacing=0.01):
    """The depth of each market's peak, from how fast its mass falls with 1/r. No path is used."""
    logs = [
        np.log(lattice.zone_masses(grid, masses[None])[0])
        for grid, masses in (
            frozen_masses(model.replace(r=r), ratios, spacing) for r in (4e-3, 2e-3)
        )
    ]
    depths = (logs[0] - logs[1]) / (1 / 2e-3 - 1 / 4e-3)
    return depths - depths.min()
