"""How a small disturbance of a steady state of Eq. 4 grows or dies out.

It obeys δρ′ = (L + B C) δρ. L moves the traders among fixed markets, C gives the change of the
ratios that δρ causes (Eq. 5), and B is what that change does to the steady density. Arnoldi's
method (1951, Quart. Appl. Math. 9, 17) on (s − L − B C)⁻¹ finds the rates of growth that lie
nearest to s.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

from marketscope.arrays import Array, Floats
from marketscope.fragmentation.population.elimination import eliminated_band, occupation
from marketscope.fragmentation.population.problem import Problem
from marketscope.fragmentation.population.stationary import FROZEN, Growth

_NUDGE = 1e-5  # to either side, as chance takes a run to either side of a kink in the payoffs
_NEAR_ZERO = 1e-9
_STEPS_PER_CLASS = 10
_RESOLVED, _ROUNDING = 0.01, 1e-6  # errors, relative to a rate and to s


def growth(problem: Problem) -> Growth:
    """At `problem.logs`, for disturbances of any symmetry."""
    deque(problem.evaluate(problem.logs), maxlen=0)
    linear = _Linearised(problem)
    shifts = _NEAR_ZERO, problem.model.r.max() / 2
    rate = float(max(linear.rates_near(shift).real.max(initial=-np.inf) for shift in shifts))
    if abs(rate) > FROZEN:
        return Growth(rate, rate < 0)
    # Steady densities stay exact however rare the crossings, and so does their answer to a change.
    answers = _slopes(lambda logs: _implied(problem, logs), problem.logs)
    return Growth(0.0, bool(np.linalg.eigvals(answers).real.max() < 1))


def _slopes(function: Callable[[Floats], Floats], at: Floats) -> Floats:
    """The derivatives by each entry of `at`, along the first axis."""
    nudges = _NUDGE * np.eye(at.size).reshape(-1, *at.shape)
    return np.array([function(at + nudge) - function(at - nudge) for nudge in nudges]) / 2 / _NUDGE


def _implied(problem: Problem, logs: Floats) -> Floats:
    deque(problem.evaluate(logs), maxlen=0)
    return problem.implied(problem.visits)


class _Linearised:
    """A disturbance is (classes, nodes), in units of √ρ, so that a rare peak counts in full."""

    def __init__(self, problem: Problem) -> None:
        self._targets, self._masses = problem.grid.targets, problem.masses.copy()
        self._unit = np.sqrt(self._masses + 1e-200)

        def per_round(logs: Floats) -> Floats:
            return np.array([r * problem.rates(c, logs)[0] for c, r in enumerate(problem.model.r)])

        self._rates = per_round(problem.logs)
        self._pushes = np.array([*map(self._inflow, _slopes(per_round, problem.logs))])
        visits = np.maximum(problem.visits, 1e-200)
        by_visits = _slopes(lambda logs: problem.implied(np.exp(logs)), np.log(visits))
        choices = np.array([problem.rates(c, problem.logs)[1] for c in range(len(visits))])
        pulls = by_visits.T.reshape(-1, *visits.shape) / visits
        self._pulls = np.einsum("kcm,cnm,cn->kcn", pulls, choices, self._unit)

    def _inflow(self, rates: Floats) -> Floats:
        """What the steady masses gain through jumps at these rates, (classes, nodes, jumps)."""
        flows, ends = rates * self._masses[..., None], self._targets.ravel() + 1
        arriving = [np.bincount(ends, own.ravel(), len(own) + 1)[1:] for own in flows]
        return (arriving - flows.sum(axis=2)) / self._unit

    def rates_near(self, shift: float) -> Array:
        """The complex rates that Arnoldi's method resolves."""
        leak = np.full(len(self._targets), shift)
        bands = [eliminated_band(self._targets, rates, leak) for rates in self._rates]

        def alone(source: Floats) -> Floats:
            masses = np.array([*map(occupation, bands, source * self._unit)])
            return ((masses - masses.sum(axis=1)[:, None] * self._masses) / self._unit).ravel()

        pulls, answers = self._pulls.reshape(len(self._pulls), -1), [*map(alone, self._pushes)]
        feedback = np.linalg.solve(np.eye(len(pulls)) - answers @ pulls.T, answers)
        steps = _STEPS_PER_CLASS * (len(bands) + 1)
        basis, matrix = np.empty((steps + 1, self._unit.size)), np.zeros((steps + 1, steps))
        start = alone(np.random.default_rng(0).standard_normal(self._unit.shape))
        basis[0] = start / np.linalg.norm(start)
        for step in range(steps):
            known, new = basis[: step + 1], alone(basis[step].reshape(self._unit.shape))
            new += (pulls @ new) @ feedback
            for _ in range(2):  # once leaves the vectors far from orthogonal
                matrix[: step + 1, step] += (parts := known @ new)
                new -= parts @ known
            matrix[step + 1, step] = np.linalg.norm(new)
            basis[step + 1] = new / matrix[step + 1, step]
        values, vectors = np.linalg.eig(matrix[:-1])
        rates, errors = shift - 1 / values, np.abs(matrix[-1, -1] * vectors[-1] / values**2)
        return rates[errors + _ROUNDING * shift < np.maximum(_RESOLVED * np.abs(rates), FROZEN)]
