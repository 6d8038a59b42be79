"""One trader among markets with given buyer-to-seller ratios."""

from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from marketscope.arrays import Floats
from marketscope.fragmentation.model import Model
from marketscope.fragmentation.theory.basins import join_peaks
from marketscope.fragmentation.theory.escapes import PeakArrays, find_peaks
from marketscope.fragmentation.theory.fixed_points import find_fixed_points
from marketscope.fragmentation.theory.minimiser import MAX_SEGMENTS, SEGMENTS, least_action
from marketscope.fragmentation.theory.peaks import Peak, differences, peaks_from
from marketscope.fragmentation.theory.trader import Action, is_exact, make_trader, motion_at


@dataclass(frozen=True, eq=False)
class FixedPoint:
    """A zero of the drift. Its eigenvalues are always real, and come largest first."""

    position: Floats  # (markets − 1,), A₁ − A₂, A₁ − A₃, ...
    unstable_directions: int
    eigenvalues: Floats  # (markets − 1,)
    attractions: Floats = field(repr=False)  # (markets,)
    probabilities: Floats = field(repr=False)  # (markets,)


@dataclass(frozen=True, eq=False)
class Saddle:
    """A fixed point with one unstable direction, and the peaks that the drift leads to from it."""

    point: FixedPoint
    peaks: tuple[int, ...]  # indices into `Landscape.peaks`


@dataclass(frozen=True, eq=False)
class EscapePath:
    """The likeliest way from a peak to a saddle. It is taken at a rate of order exp(−action/r)."""

    peak: int  # an index into `Landscape.peaks`
    saddle: FixedPoint = field(repr=False)
    nodes: Floats = field(repr=False)  # (segments + 1, markets − 1)
    action: float
    converged: bool
    beyond: tuple[int, ...] = field(repr=False)  # the other peaks that the saddle joins


class Landscape:
    """The drift, noise, fixed points and escape paths of one trader of class `trader_class`.

    `ratios` are the buyers per seller at each market, from 0 to inf. Points are attraction
    differences x = (A₁ − A₂, A₁ − A₃, ...). Paths have at least `segments` segments, and more where
    they need them. They, and the peaks' depths, are for the paper's "gaussian" `action` or for the
    "exact" one. The trader has long memory, whatever the class's r. Each result is computed when
    first asked for.
    """

    def __init__(
        self,
        model: Model,
        ratios: ArrayLike,
        trader_class: int = 0,
        *,
        segments: int = SEGMENTS,
        action: Action = "gaussian",
    ) -> None:
        self.ratios = np.array(ratios, dtype=float)
        if self.ratios.shape != (model.markets,) or not (self.ratios >= 0).all():
            raise ValueError(
                f"ratios needs a number from 0 to inf for each of the {model.markets} markets, "
                f"not {repr(ratios)[:80]}"
            )
        self.trader_class = _whole("trader_class", trader_class, 0, model.classes - 1)
        self._segments = _whole("segments", segments, 16, 4 * MAX_SEGMENTS)
        self.action = action
        self.trader = make_trader(model.arrays(), self.trader_class, self.ratios, is_exact(action))
        self.mean_scores, self.mean_squares, self.beta = self.trader[:3]
        self._to_x = differences(self.trader.corners.T)  # x = y @ this

    def __repr__(self) -> str:
        return (
            f"Landscape(class {self.trader_class}, ratios={self.ratios.round(5).tolist()}, "
            f"{len(self.fixed_points)} fixed points)"
        )

    def probabilities(self, x: ArrayLike) -> Floats:
        """The chance of choosing each market at points (..., markets − 1); shape (..., markets)."""
        return self._motion(x)[0]

    def drift(self, x: ArrayLike) -> Floats:
        """μ at points (..., markets − 1), in the same shape."""
        return self._motion(x)[1] @ self._to_x

    def diffusion(self, x: ArrayLike) -> Floats:
        """Σ at points (..., markets − 1); shape (..., markets − 1, markets − 1)."""
        return self._to_x.T @ self._motion(x)[2] @ self._to_x

    @cached_property
    def fixed_points(self) -> list[FixedPoint]:
        """All of them: first the stable ones, in the order of `peaks`, then by instability."""
        return fixed_points_of(self.mean_scores, self.beta)

    @cached_property
    def peaks(self) -> list[Peak]:
        """The stable fixed points, with their depths by the Freidlin–Wentzell tree rule."""
        return peaks_from(self._peak_arrays)

    @cached_property
    def saddles(self) -> list[Saddle]:
        points = [point for point in self.fixed_points if point.unstable_directions <= 1]
        joins, _ = join_peaks(
            self.mean_scores,
            self.beta,
            np.array([point.attractions for point in points]),
            np.array([point.probabilities for point in points]),
            np.array([point.unstable_directions for point in points]),
        )
        return [
            Saddle(point, tuple(np.flatnonzero(row).tolist()))
            for point, row in zip(points, joins, strict=True)
            if point.unstable_directions
        ]

    @cached_property
    def escape_paths(self) -> list[EscapePath]:
        """The path of least action to each saddle from each peak that it joins."""
        return [self._escape(peak, saddle) for saddle in self.saddles for peak in saddle.peaks]

    @property
    def converged(self) -> bool:
        """Whether every saddle was traced to its peaks and every path was resolved."""
        return self._peak_arrays.converged

    @cached_property
    def _peak_arrays(self) -> PeakArrays:
        return find_peaks(self.trader, self._segments)

    def _escape(self, peak: int, saddle: Saddle) -> EscapePath:
        start, end = self.fixed_points[peak].attractions, saddle.point.attractions
        nodes, action, _, converged = least_action(self.trader, start, end, self._segments)
        beyond = tuple(other for other in saddle.peaks if other != peak)
        return EscapePath(peak, saddle.point, nodes @ self._to_x, action, converged, beyond)

    def _motion(self, x: ArrayLike) -> list[Floats]:
        points, axes = np.array(x, dtype=float, ndmin=1), len(self._to_x)
        if points.shape[-1] != axes or not np.isfinite(points).all():
            raise ValueError(
                f"a point among {axes + 1} markets is {axes} finite attraction differences, "
                f"along the last axis; got shape {points.shape}"
            )
        y = points.reshape(-1, axes) @ -self.trader.corners[1:]
        results = motion_at(self.trader, y)
        return [each.reshape(points.shape[:-1] + each.shape[1:]) for each in results]


def fixed_points_of(mean_scores: Floats, beta: float) -> list[FixedPoint]:
    """Every fixed point for the mean scores P, the most stable first."""
    attractions, p, unstable = find_fixed_points(mean_scores, beta, len(mean_scores))
    # The Jacobian β diag(P) R Rᵀ − 1, with R Rᵀ = diag(p) − p pᵀ, has the eigenvalues of a
    # symmetric matrix. That along √p belongs to a shift of all attractions, which no difference
    # sees; it is moved below the others and dropped.
    gains, root = beta * mean_scores, np.sqrt(p)
    factor = (np.eye(len(gains)) - p[:, :, None]) * root[:, None]
    response = factor.transpose(0, 2, 1) @ (gains[:, None] * factor)
    response -= (1 + np.abs(gains).max()) * root[:, None] * root[:, :, None]
    eigenvalues = np.linalg.eigvalsh(response)[:, :0:-1] - 1
    positions = differences(attractions)
    return [
        FixedPoint(positions[k], int(unstable[k]), eigenvalues[k], attractions[k], p[k])
        for k in np.argsort(unstable, kind="stable")
    ]


def _whole(name: str, value: int, low: int, high: int) -> int:
    if not isinstance(value, Integral) or not low <= value <= high:
        raise ValueError(f"{name} must be a whole number from {low} to {high}, not {value!r}")
    return int(value)
