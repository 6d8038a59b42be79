"""The drift over a square of two attraction differences."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from marketscope.arrays import Floats, Ints
from marketscope.fragmentation.flow.streamlines import trace_streamlines
from marketscope.fragmentation.theory.basins import descend
from marketscope.fragmentation.theory.landscape import Landscape
from marketscope.jit import kernel

_GRID = 65
_SETTLING_STEPS = 25


class FlowPlane:
    """A landscape over a square of two attraction differences, with its streamlines and basins.

    With more than three markets, the differences that are not shown are left to settle at each
    point. The fixed points that favour one of the three markets shown then lie in the plane.

    Parameters
    ----------
    land : Landscape
        Of three markets or more.
    axes : (int, int)
        The markets m whose differences A₀ − Aₘ are shown.
    limit : float, default 1.0
        How far the square reaches from 0.

    Raises
    ------
    ValueError
        If `axes` are not two different markets from 1 on.

    References
    ----------
    Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021), Fig. 2.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> fr.FlowPlane(fr.Landscape(fr.Model(), ratios=(1, 1, 1))).field.shape
    (65, 65, 2)
    """

    def __init__(self, land: Landscape, axes: tuple[int, ...] = (1, 2), limit: float = 1.0) -> None:
        markets = len(land.ratios)
        if len(set(axes)) != len(axes) or len(axes) != 2 or not set(axes) <= set(range(1, markets)):
            raise ValueError(f"axes must be two markets from 1 to {markets - 1}, not {axes}")
        self.land, self.limit = land, limit
        self._shown = [market - 1 for market in axes]
        self._hidden = [axis for axis in range(markets - 1) if axis not in self._shown]
        self.grid = np.linspace(-limit, limit, _GRID)

    def project(self, x: ArrayLike) -> Floats:
        """Points (..., markets − 1) as they appear in the plane, (..., 2)."""
        return np.asarray(x)[..., self._shown]

    def lift(self, points: ArrayLike) -> Floats:
        """All differences (..., markets − 1) at points of the plane (..., 2)."""
        points = np.asarray(points, dtype=float)
        x = np.repeat(points.max(axis=-1, initial=0, keepdims=True), len(self._hidden) + 2, -1)
        x[..., self._shown] = points
        for _ in range(_SETTLING_STEPS if self._hidden else 0):
            x[..., self._hidden] += 0.7 * self.land.drift(x)[..., self._hidden]
        return x

    @cached_property
    def field(self) -> Floats:
        """The drift in the plane on `grid`, (rows, columns, 2)."""
        return self.project(
            self.land.drift(self.lift(np.dstack(np.meshgrid(self.grid, self.grid))))
        )

    def streamlines(self, cells: int = 24) -> list[Floats]:
        """Curves (points, 2) in the direction of the drift, about `cells` across the square."""
        return [(2 * curve - 1) * self.limit for curve in trace_streamlines(self.field, cells)]

    def basins(self, doublings: int = 3) -> Ints:
        """The index in `land.peaks` that the drift leads to, or −1 if it rests on none.

        The result is a square grid over the plane, [row, column]. It starts 33 points wide, and at
        each doubling only the points near a border are followed.
        """
        labels = np.full((33, 33), -2)
        for level in range(doublings + 1):
            if level:
                labels = _refined(labels)
            unknown = np.argwhere(labels == -2)
            points = (unknown[:, ::-1] / (len(labels) - 1) * 2 - 1) * self.limit
            labels[tuple(unknown.T)] = self._destinations(points)
        return labels

    def _destinations(self, points: Floats) -> Ints:
        fixed = np.array([point.attractions for point in self.land.fixed_points])
        gaps = np.linalg.norm(fixed[:, None] - fixed, axis=2)
        np.fill_diagonal(gaps, 1.0)
        reach = 0.25 * gaps.min(axis=1)
        # A start on the border between two basins ends on a saddle.
        stable = np.array([not point.unstable_directions for point in self.land.fixed_points])
        reach[~stable] = 1e-9
        starts = np.column_stack([np.zeros(len(points)), -self.lift(points)])
        ends = np.empty(len(points), np.int64)
        _descend_all(self.land.mean_scores, self.land.beta, starts, fixed, reach, ends)
        return np.where(stable[ends], ends, -1)


def _refined(coarse: Ints) -> Ints:
    """Twice as fine, with −2 between points that differ."""
    for _ in range(2):
        fine = np.repeat(coarse, 2, axis=0)[:-1]
        fine[1::2] = np.where(coarse[:-1] == coarse[1:], coarse[1:], -2)
        coarse = fine.T
    return coarse


@kernel
def _descend_all(
    scores: Floats, beta: float, starts: Floats, fixed: Floats, reach: Floats, ends: Ints
) -> None:
    for start in range(len(starts)):
        ends[start] = descend(scores, beta, starts[start], fixed, reach, np.int64(0))  # type: ignore[arg-type]
