"""Fixed points and peak depths against 1/β, by the paper's method."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from marketscope.arrays import Array, Floats
from marketscope.fragmentation.model import FAST, Model, ModelArrays
from marketscope.fragmentation.payoffs import class_moments
from marketscope.fragmentation.phases.plane import with_inverse_beta
from marketscope.fragmentation.phases.thresholds import Thresholds, thresholds_steps
from marketscope.fragmentation.theory.escapes import Escapes, peaks_at
from marketscope.fragmentation.theory.fixed_points import find_fixed_points
from marketscope.fragmentation.theory.homogeneous import settle
from marketscope.fragmentation.theory.peaks import Peak, differences, peaks_from
from marketscope.fragmentation.theory.trader import Action, is_exact
from marketscope.frames import DataFrame, from_one, from_rows
from marketscope.steps import Steps, finish, steps_of

_CELLS = 80
_MOST_UNSTABLE = 2
_JUMP = 0.2  # a move between neighbouring samples, relative to the largest |P|, that ends a branch


class BranchKind(NamedTuple):
    trader_class: int
    unstable_directions: int
    market: int | None = None  # of a peak
    large: bool = False


@dataclass(frozen=True, eq=False)
class Branch:
    """A fixed point over a range of 1/β in which it keeps its kind."""

    kind: BranchKind
    inverse_betas: Floats = field(repr=False)  # (n,), falling
    positions: Floats = field(repr=False)  # (n, markets − 1)
    depths: Floats = field(repr=False)  # (n,), NaN unless it is a peak
    undecided: Array = field(repr=False)  # (n,), where a peak only leans to its market


@dataclass(frozen=True, eq=False, repr=False)
class Bifurcations:
    """The fixed points with up to two unstable directions against 1/β, from `bifurcations`.

    Attributes
    ----------
    branches : list of Branch
        Each has a `kind`, and its `positions` and `depths` at its `inverse_betas`.
    thresholds : Thresholds
        Those in the same span.
    converged : bool
        If not, the unresolved values of 1/β leave gaps.

    References
    ----------
    Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021), section 5.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> fr.bifurcations(fr.Model(theta=(0.3, 0.7)), span=(0.3, 0.4))
    Bifurcations(2 branches, 0 thresholds, converged=True)
    """

    branches: list[Branch]
    thresholds: Thresholds
    converged: bool

    def to_frame(self) -> DataFrame:
        """A row for each point of each branch."""
        names = ["branch", "class", "unstable_directions", "market", "large"]
        rows = (
            (number, c + 1, unstable, from_one(market), large, *point)
            for number, branch in enumerate(self.branches)
            for c, unstable, market, large in [branch.kind]
            for point in zip(branch.inverse_betas, branch.depths, branch.positions, strict=True)
        )
        return from_rows([*names, "inverse_beta", "depth", "position"], rows)

    def __repr__(self) -> str:
        return (
            f"Bifurcations({len(self.branches)} branches, {len(self.thresholds)} thresholds, "
            f"converged={self.converged})"
        )


def bifurcations(
    model: Model, span: tuple[float, float] | None = None, *, action: Action = "gaussian"
) -> Bifurcations:
    """Follow each class's fixed points over a range of 1/β, by the paper's method.

    Parameters
    ----------
    model : Model
        The markets and the traders.
    span : (float, float), optional
        The lowest and highest 1/β. By default it starts where no trader can have a second peak, and
        ends at a tenth of that.
    action : {"gaussian", "exact"}, default "gaussian"
        The paper's action, or that of the trader's own rules. It decides which peaks are large.

    Returns
    -------
    Bifurcations
        The branches, with the depths of the peaks.

    Raises
    ------
    ValueError
        If `span` is not a rising pair.

    References
    ----------
    Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021), section 5.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> found = fr.bifurcations(fr.Model(theta=(0.3, 0.7)), span=(0.25, 0.3))
    >>> int(found.to_frame()["unstable_directions"].max())
    1
    """
    return finish(bifurcations_steps(model, span, action=action))


@steps_of(bifurcations)
def bifurcations_steps(
    model: Model, span: tuple[float, float] | None = None, *, action: Action = "gaussian"
) -> Steps[Bifurcations]:
    """`bifurcations` in short steps.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> steps = fr.bifurcations_steps(fr.Model(theta=(0.3, 0.7)), span=(0.3, 0.4))
    >>> *_, (done, result) = steps
    >>> done
    1.0
    """
    for done, found in thresholds_steps(model, span, action=action):
        yield 0.4 * done, Bifurcations([], found, False)
    pending = Bifurcations([], found, False)
    unit, grid = with_inverse_beta(model, 1.0).arrays(), _grid(found)
    tracks: list[tuple[BranchKind, list[Floats]]] = []  # rows of 1/β and `_points`
    ends: dict[BranchKind, list[list[Floats]]] = {}
    converged, escapes = found.converged, Escapes(is_exact(action))
    for k, inverse_beta in enumerate(grid):
        arrays = unit._replace(beta=unit.beta / inverse_beta)
        rest = settle(arrays)
        peaks = peaks_at(arrays, rest.ratios, escapes)
        previous, ends = ends, {}
        for c, own in enumerate(peaks_from(peaks)):
            scores = class_moments(arrays, c, rest.ratios)[0]
            resolved = rest.converged and peaks.converged[c]
            points = _points(arrays, c, own, scores) if resolved else {}
            converged = converged and bool(points)
            for kind, rows in points.items():
                earlier = previous.get(kind, [])
                for row, match in zip(
                    rows, _match(earlier, rows, _JUMP * np.abs(scores).max()), strict=True
                ):
                    if match is None:
                        tracks.append((kind, []))
                    track = tracks[-1][1] if match is None else earlier[match]
                    track.append(np.append(inverse_beta, row))
                    ends.setdefault(kind, []).append(track)
        yield 0.4 + 0.6 * k / len(grid), pending
    tables = [(kind, np.array(rows)) for kind, rows in tracks]
    branches = [Branch(kind, at[:, 0], at[:, 3:], at[:, 1], at[:, 2] > 0) for kind, at in tables]
    yield 1.0, Bifurcations(branches, found, converged)


def _grid(found: Thresholds) -> list[float]:
    """Even steps, and closer ones beside thresholds, where fixed points move like a square root."""
    low, high = found.span
    offsets = np.array([0.003, 0.05, 0.2, 0.5]) * (high - low) / _CELLS + 1e-5 * high
    near = [each.inverse_beta + side * offsets for each in found for side in (-1, 1)]
    grid = np.unique(np.concatenate([np.linspace(low, high, _CELLS + 1), *near]))
    return grid[(low <= grid) & (grid <= high)][::-1].tolist()


def _points(
    model: ModelArrays, c: int, peaks: list[Peak], scores: Floats
) -> dict[BranchKind, list[Floats]]:
    """Rows of depth, indecision and position for each kind of fixed point."""
    points: dict[BranchKind, list[Floats]] = {}
    for peak in peaks:
        kind = BranchKind(c, 0, peak.market, peak.large)
        points.setdefault(kind, []).append(np.array([peak.depth, peak.undecided, *peak.position]))
    if model.r[c] != FAST:
        attractions, _, unstable = find_fixed_points(scores, model.beta[c], _MOST_UNSTABLE)
        for position, directions in zip(differences(attractions), unstable.tolist(), strict=True):
            if directions:
                points.setdefault(BranchKind(c, directions), []).append(
                    np.array([np.nan, 0, *position])
                )
    return points


def _match(tracks: list[list[Floats]], rows: list[Floats], jump: float) -> list[int | None]:
    """For each new point the track that it continues: each must be the other's nearest."""
    if not tracks:
        return [None] * len(rows)
    last = np.array([track[-1][3:] for track in tracks])
    gaps = np.abs(np.array(rows)[:, None, 2:] - last).max(axis=-1)
    suitors = gaps.argmin(axis=0)
    return [
        track if suitors[track] == point and gaps[point, track] < jump else None
        for point, track in enumerate(gaps.argmin(axis=1).tolist())
    ]
