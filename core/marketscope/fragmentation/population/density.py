"""The stationary solution of Eq. 4 at the model's own r, with self-consistent ratios."""

import math
from collections import deque
from collections.abc import Generator, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from marketscope.arrays import Floats
from marketscope.fragmentation.auction.loyalty import loyalty_margin
from marketscope.fragmentation.model import Model, ModelArrays
from marketscope.fragmentation.payoffs import class_moments
from marketscope.fragmentation.population import chain, lattice
from marketscope.fragmentation.population.ratios import EMPTY, log_ratios, symmetric_part
from marketscope.fragmentation.population.relaxation import (
    LONGEST,
    SHORTEST,
    implicit_step,
    largest,
    misfit,
    next_duration,
)
from marketscope.fragmentation.population.stationary import StationaryDensity
from marketscope.fragmentation.theory.homogeneous import homogeneous_state
from marketscope.steps import Steps, finish

GRID_TOLERANCE = 0.002  # in loyalty and in log f
MAX_NODES = 12_000
_CELLS = {2: 48, 3: 12}  # from the centre to the furthest corner, on the coarsest grid
_REFINEMENTS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32)
_LEAST_REFINEMENT = 3
_SELF_CONSISTENT = 1e-5  # in log f
_MAX_WORK = 1_500_000  # nodes solved, on one grid
_MAX_TRIALS = 400
_RIM_TOLERANCE = 1e-3
_NUDGE = 1e-6


def stationary_density(model: Model, start: ArrayLike | None = None) -> StationaryDensity:
    """Solve Eq. 4 for two or three markets, together with the ratios that its solution implies.

    Where several steady states exist, this is the one to which the ratios relax from `start`
    (markets,). By default they start in the homogeneous state and keep the model's symmetries, as
    a large population that starts from zero attractions does.
    """
    return finish(stationary_density_steps(model, start))


def stationary_density_steps(
    model: Model, start: ArrayLike | None = None
) -> Steps[StationaryDensity]:
    """`stationary_density` in short steps. Results before the last are not `converged`."""
    if model.markets > 3:
        raise ValueError(f"Eq. 4 is solved for two or three markets, not for {model.markets}")
    arrays = model.arrays()
    if start is None:
        ratios, symmetry = homogeneous_state(model).ratios, symmetric_part(arrays)
    else:
        ratios, symmetry = np.array(start, dtype=float), np.eye(model.markets)
        if ratios.shape != (model.markets,) or not (ratios >= 0).all():
            raise ValueError(
                f"start needs a ratio from 0 to inf for each of {model.markets} markets"
            )
    return _refine(arrays, symmetry @ np.log(ratios.clip(1e-13, 1e13)), symmetry)


def _refine(model: ModelArrays, logs: Floats, symmetry: Floats) -> Steps[StationaryDensity]:
    """Solve on finer and finer grids, until the change between two shows the error to be small."""
    reach, margin = lattice.reaches(model), loyalty_margin(model)
    # The margin is a whole number of cells, so that loyalty begins on a grid line.
    coarsest = max(1, round(_CELLS[len(reach)] * margin / reach.max()))
    margins = [coarsest * factor for factor in _REFINEMENTS]
    margins = margins[:2] + [
        cells for cells in margins[2:] if lattice.size(reach, margin / cells) <= MAX_NODES
    ]
    problem = _Problem(model, lattice.lattice(reach, margin / coarsest), coarsest, symmetry, logs)
    deque(problem.evaluate(logs), maxlen=0)
    shown, jacobian, error = problem.result(), None, math.inf
    for level, cells in enumerate(margins):
        progress = 1 - 0.7**level
        problem = _Problem(model, lattice.lattice(reach, margin / cells), cells, symmetry, logs)
        for _ in problem.relax(jacobian):
            yield progress, shown
        result, logs, jacobian = problem.result(), problem.logs, problem.jacobian
        if not problem.settled:
            yield 1.0, replace(result, reason="no ratios were found that reproduce themselves")
            return
        if level:
            change = max(
                np.abs(result.loyalty - shown.loyalty).max(),
                np.abs(np.log(result.ratios / shown.ratios)).max(),
            )
            error = change / ((cells / margins[level - 1]) ** 2 - 1)  # it falls as spacing²
        shown = replace(result, grid_error=float(error))
        if error <= GRID_TOLERANCE and cells >= _LEAST_REFINEMENT * coarsest:
            break
    yield 1.0, replace(shown, reason=problem.shortcoming(error))


class _Problem:
    """The self-consistency problem on one grid. Its generators pause after each linear solve."""

    def __init__(
        self, model: ModelArrays, grid: lattice.Lattice, margin: int, symmetry: Floats, logs: Floats
    ) -> None:
        self.model, self.grid, self.margin, self.symmetry = model, grid, margin, symmetry
        self.logs = logs
        self.settled = False
        self.jacobian: Floats | None = None
        shape = (len(model.p_buy), len(model.theta))
        self.visits, self.means = np.empty(shape), np.empty(shape)
        self.masses = np.empty((len(model.p_buy), len(grid.cells)))
        self.work = 0

    def rates(self, trader_class: int, logs: Floats) -> tuple[Floats, Floats]:
        mean, square = class_moments(self.model, trader_class, np.exp(logs))
        self.means[trader_class] = mean
        beta, r = self.model.beta[trader_class], self.model.r[trader_class]
        return chain.jump_rates(self.grid, mean, square, beta, r)

    def evaluate(self, logs: Floats) -> Generator[None, None, Floats]:
        """Solve every class at these log ratios, and return how far Eq. 5 would move them."""
        for trader_class, masses in enumerate(self.masses):
            rates, choices = self.rates(trader_class, logs)
            masses[:] = chain.stationary_masses(self.grid.targets, rates)
            self.visits[trader_class] = masses @ choices
            self.work += len(masses)
            yield
        return self.symmetry @ log_ratios(self.model, self.visits) - logs

    def differentiate(self, residual: Floats) -> Generator[None, None, Floats]:
        sizes, directions = np.linalg.eigh(self.symmetry)
        jacobian = self.symmetry - np.eye(len(residual))
        for direction in directions.T[sizes > 0.5]:
            nudged = yield from self.evaluate(self.logs + _NUDGE * direction)
            jacobian += np.outer((nudged - residual) / _NUDGE, direction)
        return jacobian

    def relax(self, jacobian: Floats | None) -> Iterator[None]:
        """Move `logs` to a steady state. A Jacobian is reused for as long as it predicts well."""
        residual = yield from self.evaluate(self.logs)
        duration, fresh = LONGEST if jacobian is not None else 0.05, False
        for _ in range(_MAX_TRIALS):
            self.settled = largest(residual) < _SELF_CONSISTENT
            if self.settled or duration < SHORTEST or self.work > _MAX_WORK:
                break
            if jacobian is None:
                jacobian, fresh = (yield from self.differentiate(residual)), True
            step, forward = implicit_step(jacobian, residual, duration)
            error = math.inf
            if forward and largest(step) < 1:
                reached = yield from self.evaluate(self.logs + step)
                error = misfit(jacobian, step, reached, duration)
            speed = largest(step) / largest(residual)
            proposed, stands = next_duration(duration, error, speed)
            if stands or fresh:
                duration = proposed
            if stands:
                self.logs, residual, fresh = self.logs + step, reached, False
            if error > 0.1 and not fresh:
                jacobian = None
        self.jacobian = jacobian
        if not self.settled:
            yield from self.evaluate(self.logs)

    def result(self) -> StationaryDensity:
        grid, axes = self.grid, len(self.logs) - 1
        times = [
            chain.loyalty_times(grid, self.rates(trader_class, self.logs)[0], masses, self.margin)
            for trader_class, masses in enumerate(self.masses)
        ]
        low, high = grid.cells.min(axis=0)[:axes], grid.cells.max(axis=0)[:axes]
        density = np.zeros((len(self.masses), *(high - low + 1)))
        density[:, *(grid.cells[:, :axes] - low).T] = self.masses / grid.spacing**axes
        return StationaryDensity(
            ratios=np.exp(self.logs),
            loyalty=lattice.zone_masses(grid, self.masses),
            shares=self.model.shares @ self.visits,
            scores=(self.visits * self.means).sum(axis=1),
            loyalty_times=np.array(times),
            axes=tuple(grid.spacing * np.arange(*ends) for ends in zip(low, high + 1, strict=True)),
            density=density,
            r=float(self.model.r.max()),
            grid_error=math.inf,
            reason="the grid is still being refined",
        )

    def shortcoming(self, grid_error: float) -> str:
        """Why the solution on this grid can't be relied on, if it can't."""
        if (self.model.p_buy == 0).all() or (self.model.p_buy == 1).all():
            return "nobody trades, as all are buyers or all are sellers, so attractions stay at 0"
        if (self.masses @ self.grid.outermost).max() > _RIM_TOLERANCE:
            return "the density reaches the rim of the grid; r is too large for Eq. 4"
        if grid_error > GRID_TOLERANCE:
            return (
                f"the finest grid leaves an error of about {grid_error:.2g}; "
                "the peaks are too narrow at this r and β"
            )
        if (self.model.shares @ self.visits).min() < EMPTY:
            return "a market is too empty for its ratio to be computed"
        return ""
