"""The mean length of a stay by Eq. 4, for two or three markets."""

import math

import numpy as np

from marketscope.fragmentation.flow.exits import Exits, progress_at
from marketscope.fragmentation.model import ModelArrays
from marketscope.fragmentation.population import lattice
from marketscope.fragmentation.population.chain import jump_rates
from marketscope.fragmentation.population.elimination import eliminated_band, log_occupation
from marketscope.fragmentation.theory.landscape import Landscape
from marketscope.fragmentation.theory.peaks import differences

_NODES = {2: 2000, 3: 12_000}  # of the finer grid
_TOLERANCE = 0.25  # in the logarithm


def log_passage_time(model: ModelArrays, land: Landscape, exits: Exits) -> float:
    """In t, extrapolated from two grids. NaN if they differ too much, or for more markets."""
    markets = len(exits.start)
    if markets not in _NODES:
        return math.nan
    reach = lattice.reaches(model)
    spacing = (lattice.size(reach, 1.0) / _NODES[markets]) ** (1 / (markets - 1))
    coarse, fine = (
        _on_grid(lattice.lattice(reach, k * spacing), model, land, exits) for k in (2, 1)
    )
    missing = (fine - coarse) / 3  # the error falls as spacing²
    return fine + missing if abs(missing) < _TOLERANCE else math.nan


def _on_grid(grid: lattice.Lattice, model: ModelArrays, land: Landscape, exits: Exits) -> float:
    """The time spent anywhere by a trader who enters at the peak, and leaves at any exit."""
    r = model.r[land.trader_class]
    x = grid.spacing * grid.cells[:, : len(exits.start) - 1].astype(float)
    rates, _ = jump_rates(grid, land.mean_scores, land.mean_squares, land.beta, r)
    beyond = progress_at(exits.start, exits.lines, x) >= 1
    leaving = (grid.targets >= 0) & beyond[grid.targets]
    # Nobody gets beyond, but each node needs a way out.
    leak = (rates * leaving).sum(axis=1) + beyond
    band = eliminated_band(np.where(leaving, -1, grid.targets), rates, leak)
    source = np.zeros(len(x))
    source[np.abs(x - differences(exits.start)).sum(axis=1).argmin()] = 1.0
    return float(np.logaddexp.reduce(log_occupation(band, source)))
