"""One trader among markets with given buyer-to-seller ratios."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from marketscope.arrays import Floats
from marketscope.errors import whole_number
from marketscope.fragmentation.model import Model
from marketscope.fragmentation.theory.basins import join_peaks
from marketscope.fragmentation.theory.escapes import Escapes, PeakArrays, peaks_at
from marketscope.fragmentation.theory.fixed_points import find_fixed_points
from marketscope.fragmentation.theory.minimiser import MAX_SEGMENTS, SEGMENTS, least_action
from marketscope.fragmentation.theory.peaks import Peak, differences, peaks_from
from marketscope.fragmentation.theory.trader import Action, is_exact, make_trader, motion_at
from marketscope.frames import DataFrame, from_rows


@dataclass(frozen=True, eq=False)
class FixedPoint:
    """A point at which a trader's attractions don't drift, from `Landscape.fixed_points`.

    Attributes
    ----------
    position : ndarray of shape (markets − 1,)
        The attraction differences A₁ − A₂, A₁ − A₃, ...
    unstable_directions : int
        0 for a peak, and 1 for a saddle.
    eigenvalues : ndarray of shape (markets − 1,)
        Of the drift. They are always real, and come largest first.
    attractions, probabilities : ndarray of shape (markets,)
        The attraction to each market there, and the chance of choosing it.

    References
    ----------
    Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021), section 4.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> land = fr.Landscape(fr.Model(theta=(0.5, 0.5), T=0.2), ratios=(1, 1))
    >>> [point.unstable_directions for point in land.fixed_points]
    [0, 0, 1]
    """

    position: Floats
    unstable_directions: int
    eigenvalues: Floats
    attractions: Floats = field(repr=False)
    probabilities: Floats = field(repr=False)


@dataclass(frozen=True, eq=False)
class Saddle:
    """A fixed point with one unstable direction, from `Landscape.saddles`.

    Attributes
    ----------
    point : FixedPoint
        Where it is.
    peaks : tuple of int
        Those to which the drift leads from it, as indices into `Landscape.peaks`.

    References
    ----------
    Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021), section 4.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> fr.Landscape(fr.Model(theta=(0.5, 0.5), T=0.2), ratios=(1, 1)).saddles[0].peaks
    (0, 1)
    """

    point: FixedPoint
    peaks: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class EscapePath:
    """The likeliest way from a peak to a saddle, from `Landscape.escape_paths`.

    Attributes
    ----------
    peak : int
        Where it starts, as an index into `Landscape.peaks`.
    saddle : FixedPoint
        Where it ends.
    nodes : ndarray of shape (segments + 1, markets − 1)
        The attraction differences along it.
    action : float
        The path is taken at a rate of order exp(−action/r).
    converged : bool
        Whether it can be trusted.
    beyond : tuple of int
        The other peaks that the saddle joins.

    References
    ----------
    Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021), section 4.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> land = fr.Landscape(fr.Model(theta=(0.5, 0.5), T=0.2), ratios=(1, 1))
    >>> round(land.escape_paths[0].action, 3)
    0.143
    """

    peak: int
    saddle: FixedPoint = field(repr=False)
    nodes: Floats = field(repr=False)
    action: float
    converged: bool
    beyond: tuple[int, ...] = field(repr=False)


class Landscape:
    """The drift, noise, fixed points and escape paths of one trader, at fixed ratios.

    Points are attraction differences x = (A₁ − A₂, A₁ − A₃, ...). The trader has long memory,
    whatever the class's r. Each result is computed when it is first asked for.

    Parameters
    ----------
    model : Model
        The markets and the traders.
    ratios : array_like of shape (markets,)
        The buyers per seller at each market, from 0 to inf.
    trader_class : int, default 0
        Counted from 0.
    segments : int
        The fewest that a path has. It gets more where it needs them.
    action : {"gaussian", "exact"}, default "gaussian"
        The paper's action, or that of the trader's own rules. It decides which peaks are large.

    Attributes
    ----------
    mean_scores, mean_squares : ndarray of shape (markets,)
        P and Q, the mean of the trader's score at each market and of its square.

    Raises
    ------
    ValueError
        If `ratios` or `trader_class` don't fit the model.

    References
    ----------
    Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021), section 4.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> land = fr.Landscape(fr.Model(theta=(0.5, 0.5, 0.5), T=0.2), ratios=(1, 1, 1))
    >>> land.mean_scores.round(4), len(land.peaks)
    (array([0.6978, 0.6978, 0.6978]), 3)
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
        self.trader_class = whole_number("trader_class", trader_class, 0, model.classes - 1)
        self._segments = whole_number("segments", segments, 16, 4 * MAX_SEGMENTS)
        self.model, self.action = model.replace(), action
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
        return peaks_from(self._peak_arrays)[0]

    @cached_property
    def saddles(self) -> list[Saddle]:
        """Each with the peaks that it joins."""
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
        return bool(self._peak_arrays.converged[0])

    def to_frame(self) -> DataFrame:
        """A row for each fixed point."""
        rows = ((p.unstable_directions, p.position, p.eigenvalues) for p in self.fixed_points)
        return from_rows(["unstable_directions", "position", "eigenvalue"], rows)

    @cached_property
    def _peak_arrays(self) -> PeakArrays:
        model, own = self.model.arrays(), [self.trader_class]
        alone = model._replace(p_buy=model.p_buy[own], beta=model.beta[own], r=np.zeros(1))
        return peaks_at(alone, self.ratios, Escapes(self.trader.exact, segments=self._segments))

    def _escape(self, peak: int, saddle: Saddle) -> EscapePath:
        start, end = self.fixed_points[peak].attractions, saddle.point.attractions
        path = least_action(self.trader, start, end, self._segments)
        beyond = tuple(other for other in saddle.peaks if other != peak)
        nodes = path.nodes @ self._to_x
        return EscapePath(peak, saddle.point, nodes, path.action, path.converged, beyond)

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
