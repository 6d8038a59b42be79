"""Eq. 4 and Eq. 5 solved together on one grid."""

import math
from collections.abc import Generator, Iterator

import numpy as np

from marketscope.arrays import Floats
from marketscope.fragmentation.model import ModelArrays
from marketscope.fragmentation.payoffs import class_moments, takings
from marketscope.fragmentation.population import chain, lattice
from marketscope.fragmentation.population.finite_size import matching_efficiency
from marketscope.fragmentation.population.ratios import log_ratios, ratios_of
from marketscope.fragmentation.population.relaxation import (
    LONGEST,
    SHORTEST,
    implicit_step,
    largest,
    misfit,
    next_duration,
)
from marketscope.fragmentation.population.stationary import StationaryDensity

_SELF_CONSISTENT = 1e-4  # in log f, both for the residual and for the correction it calls for
_SOFTEST = 1e3  # the longest relaxation time that counts in that correction
_MAX_WORK = 1_500_000  # nodes solved, on one grid
_MAX_TRIALS = 400
_NUDGE = 1e-6


class Problem:
    """The unknown `logs` are log f and then, if `traders` is given, log(1 + traders at a market).

    `margin` is the loyalty margin in cells. Generators pause after each linear solve.
    """

    def __init__(
        self,
        model: ModelArrays,
        grid: lattice.Lattice,
        margin: int,
        symmetry: Floats,
        logs: Floats,
        traders: int | None,
    ) -> None:
        self.model, self.grid, self.margin, self.symmetry = model, grid, margin, symmetry
        self.logs, self.traders, self.markets = logs, traders, len(model.theta)
        self.settled = False
        self.jacobian: Floats | None = None
        shape = (len(model.p_buy), len(model.theta))
        self.visits, self.means = np.empty(shape), np.empty(shape)
        self.masses = np.empty((len(model.p_buy), len(grid.cells)))
        self.work = 0

    def rates(self, trader_class: int, logs: Floats) -> tuple[Floats, Floats]:
        mean, square = class_moments(self.model, trader_class, np.exp(logs[: self.markets]))
        efficiency = self._efficiency(logs)
        mean, square = efficiency * mean, efficiency * square
        self.means[trader_class] = mean
        beta, r = self.model.beta[trader_class], self.model.r[trader_class]
        return chain.jump_rates(self.grid, mean, square, beta, r)

    def _efficiency(self, logs: Floats) -> Floats | float:
        if not self.traders:
            return 1.0
        ratios, crowds = np.exp(logs[: self.markets]), np.expm1(logs[self.markets :])
        return matching_efficiency(self.model, ratios, crowds)

    def evaluate(self, logs: Floats) -> Generator[None, None, Floats]:
        """Solve every class at these log ratios, and return how far Eq. 5 would move them."""
        for trader_class, masses in enumerate(self.masses):
            rates, choices = self.rates(trader_class, logs)
            masses[:] = chain.stationary_masses(self.grid.targets, rates)
            self.visits[trader_class] = masses @ choices
            self.work += len(masses)
            yield
        return self.symmetry @ self.implied(self.visits) - logs

    def implied(self, visits: Floats) -> Floats:
        """The `logs` of a population with these mean choice probabilities (Eq. 5)."""
        crowds = [np.log1p(self.traders * self.model.shares @ visits)] if self.traders else []
        return np.concatenate([log_ratios(self.model, visits), *crowds])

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
            if jacobian is None:
                jacobian, fresh = (yield from self.differentiate(residual)), True
            correction = implicit_step(jacobian, residual, _SOFTEST)[0]
            self.settled = max(largest(residual), largest(correction)) < _SELF_CONSISTENT
            if self.settled or duration < SHORTEST or self.work > _MAX_WORK:
                break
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
                surprise = reached - residual - jacobian @ step
                # Broyden (1965), Math. Comp. 19, 577.
                jacobian = jacobian + np.outer(surprise, step) / (step @ step)
                self.logs, residual, fresh = self.logs + step, reached, False
            if error > 0.3 and not fresh:
                jacobian = None
        self.jacobian = jacobian
        if not self.settled:
            yield from self.evaluate(self.logs)

    def result(self) -> StationaryDensity:
        grid, axes = self.grid, self.markets - 1
        times = [
            chain.loyalty_times(grid, self.rates(trader_class, self.logs)[0], masses, self.margin)
            for trader_class, masses in enumerate(self.masses)
        ]
        low, high = grid.cells.min(axis=0)[:axes], grid.cells.max(axis=0)[:axes]
        density = np.zeros((len(self.masses), *(high - low + 1)))
        density[:, *(grid.cells[:, :axes] - low).T] = self.masses / grid.spacing**axes
        ratios = ratios_of(self.logs[: self.markets])
        taken = takings(self.model, self.model.shares @ self.visits, ratios)
        efficiency = self._efficiency(self.logs)
        return StationaryDensity(
            ratios=ratios,
            loyalty=lattice.zone_masses(grid, self.masses),
            shares=taken.share,
            trades=efficiency * taken.trades,
            revenue=efficiency * taken.revenue,
            scores=(self.visits * self.means).sum(axis=1),
            loyalty_times=np.array(times),
            axes=tuple(grid.spacing * np.arange(*ends) for ends in zip(low, high + 1, strict=True)),
            density=density,
            r=float(self.model.r.max()),
            traders=self.traders,
            grid_error=math.inf,
            reason="the grid is still being refined",
        )
