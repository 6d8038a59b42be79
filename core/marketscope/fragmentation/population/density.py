"""The stationary solution of Eq. 4 at the model's own r, with self-consistent ratios."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from marketscope.arrays import Floats
from marketscope.fragmentation.auction.loyalty import loyalty_margin
from marketscope.fragmentation.auction.simulation import Run
from marketscope.fragmentation.model import Model, ModelArrays
from marketscope.fragmentation.population import lattice
from marketscope.fragmentation.population.growth import growth
from marketscope.fragmentation.population.problem import Problem
from marketscope.fragmentation.population.ratios import (
    bounded_logs,
    ratios_at_home,
    symmetric_part,
    why_no_ratios,
)
from marketscope.fragmentation.population.relaxation import largest
from marketscope.fragmentation.population.stationary import Growth, StationaryDensity
from marketscope.fragmentation.theory.homogeneous import homogeneous_state
from marketscope.steps import Steps, finish, steps_of

GRID_TOLERANCE = 0.005  # in loyalty and in log f
_GRID_AIM = 0.002
MAX_NODES = 12_000
_CELLS = {2: 48, 3: 12}  # from the centre to the furthest corner, on the coarsest grid
_REFINEMENTS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32)
_LEAST_REFINEMENT = 3
_RIM_TOLERANCE = 1e-3
_CROWD = 200  # traders at a market
_SMALL_CORRECTION = 0.02  # of a ratio


def stationary_density(
    model: Model,
    start: ArrayLike | None = None,
    *,
    homes: Sequence[int] | None = None,
    traders: int | None = None,
) -> StationaryDensity:
    """Solve the Fokker–Planck equation (Eq. 4) together with the ratios that its solution implies.

    Where several steady states exist, this is the one to which the ratios relax from the start. By
    default they start in the homogeneous state and keep the model's symmetries, even if that is not
    `stable`.

    Parameters
    ----------
    model : Model
        With two or three markets.
    start : array_like of shape (markets,), optional
        The ratios to start from.
    homes : sequence of int, optional
        A market for each class, to start from a population that is loyal to those.
    traders : int, optional
        Eq. 4 is for infinitely many. Given a number, scores are corrected for the trades that so
        few lose to chance, as they do in a `Simulation` of that size.

    Returns
    -------
    StationaryDensity
        Check that it has `converged`.

    Raises
    ------
    ValueError
        With more than three markets, or with both `start` and `homes`.

    References
    ----------
    Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021), Eq. 4.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> fr.stationary_density(fr.Model(theta=(0.3, 0.35, 0.7), T=0.21, r=0.01)).loyalty.round(2)
    array([[0.16, 0.84, 0.  ],
           [0.11, 0.88, 0.01]])
    """
    return finish(stationary_density_steps(model, start, homes=homes, traders=traders))


@steps_of(stationary_density)
def stationary_density_steps(
    model: Model,
    start: ArrayLike | None = None,
    *,
    homes: Sequence[int] | None = None,
    traders: int | None = None,
) -> Steps[StationaryDensity]:
    """`stationary_density` in short steps. Results before the last are not `converged`.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> steps = fr.stationary_density_steps(fr.Model(theta=(0.3, 0.6), r=0.05))
    >>> *_, (done, result) = steps
    >>> done
    1.0
    """
    if model.markets > 3:
        raise ValueError(f"Eq. 4 is solved for two or three markets, not for {model.markets}")
    if start is not None and homes is not None:
        raise ValueError("give start or homes, not both")
    arrays = model.arrays()
    start = start if homes is None else ratios_at_home(arrays, homes)
    if start is None:
        ratios = homogeneous_state(model).ratios
        symmetry, alike = symmetric_part(arrays), symmetric_part(arrays, parity=1)
    else:
        ratios, symmetry = np.array(start, dtype=float), (alike := np.eye(model.markets))
        if ratios.shape != (model.markets,) or not (ratios >= 0).all():
            raise ValueError(
                f"start needs a ratio from 0 to inf for each of {model.markets} markets"
            )
    logs = symmetry @ bounded_logs(ratios)
    infinite = _refine(arrays, logs, symmetry, None)
    if traders is None:
        return infinite
    traders = Run(traders=traders).traders
    symmetry = np.block([[symmetry, 0 * alike], [0 * alike, alike]])
    logs = np.r_[logs, np.full(model.markets, math.log1p(traders / model.markets))]
    return _held_against(_refine(arrays, logs, symmetry, traders), infinite, traders)


def _held_against(
    finite: Steps[StationaryDensity], infinite: Steps[StationaryDensity], traders: int
) -> Steps[StationaryDensity]:
    """The correction for size is a small one for a crowd. It can't decide a thin market's fate."""
    for done, density in finite:
        if done < 1:
            yield done, (shown := density)
    thin = np.flatnonzero(traders * density.shares < _CROWD)
    if density.converged and len(thin):
        for _, plain in infinite:  # noqa: B007
            yield 0.99, shown
        for market in thin[~np.isclose(density.ratios, plain.ratios, rtol=_SMALL_CORRECTION)[thin]]:
            reason = f"so few traders come to market {market + 1} that chance decides its fate"
            density = replace(density, reason=reason)
    yield 1.0, density


def _refine(
    model: ModelArrays, logs: Floats, symmetry: Floats, traders: int | None
) -> Steps[StationaryDensity]:
    """Solve on finer and finer grids, until the change between two shows the error to be small."""
    reach, margin = lattice.reaches(model), loyalty_margin(model)
    # The margin is a whole number of cells, so that loyalty begins on a grid line.
    coarsest = max(1, round(_CELLS[len(reach)] * margin / reach.max()))
    margins = [coarsest * factor for factor in _REFINEMENTS]
    margins = margins[:1] + [
        cells for cells in margins[1:] if lattice.size(reach, margin / cells) <= MAX_NODES
    ]

    def on_grid(cells: int) -> Problem:
        grid = lattice.lattice(reach, margin / cells)
        return Problem(model, grid, cells, symmetry, logs, traders)

    problem = on_grid(coarsest)
    deque(problem.evaluate(logs), maxlen=0)
    shown, jacobian, error, before, drift = problem.result(), None, math.inf, logs, 0 * logs
    for level, cells in enumerate(margins):
        progress = 1 - 0.7**level
        if level > 1:  # the ratios' error, too, falls as spacing²
            squares = np.array(margins[level - 2 : level + 1], float) ** -2
            logs = logs + drift * (squares[2] - squares[1]) / (squares[1] - squares[0])
        problem = on_grid(cells)
        for _ in problem.relax(jacobian):
            yield progress, shown
        result, logs, jacobian = problem.result(), problem.logs, problem.jacobian
        drift, before = logs - before, logs
        if not problem.settled:
            yield 1.0, replace(result, reason="no ratios were found that reproduce themselves")
            return
        loyalty = result.loyalty
        if level:
            # Errors fall as spacing², so two grids tell how much is left (Richardson 1911, Phil.
            # Trans. R. Soc. A 210, 307).
            left = 1 / ((cells / margins[level - 1]) ** 2 - 1)
            missing = left * (loyalty - shown.loyalty)
            error = max(np.abs(missing).max(), left * largest(drift[: len(reach)]))
            loyalty = np.maximum(loyalty + missing, loyalty / 2)
        shown = replace(result, grid_error=float(error))
        if error <= _GRID_AIM and cells >= _LEAST_REFINEMENT * coarsest:
            break
    loyalty = loyalty / loyalty.sum(axis=1, keepdims=True)
    disturb = partial(_disturb, model, margin, cells, logs, traders)
    reason = _shortcoming(problem, shown)
    yield 1.0, replace(shown, loyalty=loyalty, reason=reason, _disturb=disturb)


def _disturb(
    model: ModelArrays, margin: float, cells: int, logs: Floats, traders: int | None
) -> Growth:
    grid = lattice.lattice(lattice.reaches(model), margin / cells)
    return growth(Problem(model, grid, cells, np.eye(len(logs)), logs, traders))


def _shortcoming(problem: Problem, density: StationaryDensity) -> str:
    """Why the solution on this grid can't be relied on, if it can't."""
    error = density.grid_error
    if reason := why_no_ratios(problem.model, density.ratios, density.shares):
        return reason
    if (problem.masses @ problem.grid.outermost).max() > _RIM_TOLERANCE or error == math.inf:
        return "attractions spread too widely for the grid; r is too large for Eq. 4"
    if error > GRID_TOLERANCE:
        return (
            f"the finest grid leaves an error of about {error:.2g}; "
            "the peaks are too narrow at this r and β"
        )
    return ""
