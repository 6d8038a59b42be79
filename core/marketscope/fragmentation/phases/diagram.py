"""Phase diagrams, column by column: few at first, then more wherever boundaries bend or meet."""

import time
from bisect import bisect
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from marketscope.arrays import Floats
from marketscope.errors import whole_number
from marketscope.fragmentation.model import Model
from marketscope.fragmentation.phases.column import Column, Ladder, Phase, scan_column
from marketscope.fragmentation.phases.outlines import Boundary, Region, trace
from marketscope.fragmentation.phases.plane import Plane, with_inverse_beta
from marketscope.fragmentation.phases.probes import PROBES, structure_in
from marketscope.fragmentation.phases.structure import UNRESOLVED, Structure, leanings
from marketscope.fragmentation.phases.tracing import hints_at
from marketscope.fragmentation.population.long_memory import long_memory_state
from marketscope.frames import DataFrame, from_one, from_rows
from marketscope.steps import Steps, finish
from marketscope.threads import CORES, MOST_THREADS, side_by_side

TOLERANCE = 1e-4  # in 1/β; less in a plane so low that this would show
_FINEST = {"paper": 512, "self-consistent": 128}  # columns across the plane, where densest
_FIRST_COLUMNS = 5
_FIRST_SECONDS, _PICTURE_SECONDS = 0.015, 0.3  # at least, until the first diagram and between two


@dataclass(frozen=True, eq=False, repr=False)
class PhaseDiagram:
    """The peak structure over a parameter and 1/β, from `phase_diagram`.

    Attributes
    ----------
    model : Model
        That it was worked out for.
    plane : Plane
        The window and the method.
    xs : tuple of float
        The parameter at each column that was solved, rising. With fewer than two there are no
        regions.
    columns : tuple
        What was found in each.

    References
    ----------
    Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021), section 5.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> diagram = fr.phase_diagram(fr.Model(), "theta_2", bottom=0.4, top=0.5, resolution=4)
    >>> round(diagram.area("unfragmented"), 3)
    1.0
    """

    model: Model
    plane: Plane
    xs: tuple[float, ...]
    columns: tuple[Column, ...]

    @property
    def regions(self) -> list[Region]:
        """By the paper's method the strong zone isn't subdivided."""
        return self._outlines[0]

    @property
    def boundaries(self) -> list[Boundary]:
        """Each has a `name`, and `pieces` of shape (points, 2): the parameter, and 1/β."""
        return self._outlines[1]

    @property
    def converged(self) -> bool:
        """Whether no region is unresolved."""
        return bool(self.xs) and not any(UNRESOLVED in each.structures for each in self.columns)

    def region_at(self, x: float, inverse_beta: float) -> Region | None:
        """None outside the diagram."""
        for region in self.regions:
            low, high = (np.interp(x, region.x, edge) for edge in (region.low, region.high))
            if region.x[0] <= x <= region.x[-1] and low <= inverse_beta <= high:
                return region
        return None

    def beyond_method(self, region: Region) -> bool:
        """Whether this is the paper's strong zone, where its method doesn't give the peaks."""
        return self.plane.method == "paper" and any(region.structure.strong)

    def structure_at(self, x: float, inverse_beta: float) -> Structure | None:
        """The structure at a point; None outside the diagram.

        In the paper's strong zone it is the self-consistent one, which is solved for on the spot.
        """
        if not (region := self.region_at(x, inverse_beta)):
            return None
        if self.beyond_method(region):
            model = self.plane.model_at(self.model, x, inverse_beta)
            return structure_in(long_memory_state(model, action=self.plane.action))
        # The nearest sample also tells which peaks are undecided here.
        column = self.columns[int(np.abs(np.subtract(self.xs, x)).argmin())]
        nearest = int(np.abs(column.inverse_betas - inverse_beta).argmin())
        near = [*column.findings.values()][nearest].structure
        phase = _phase_of(self.plane)
        return near if phase(near) == phase(region.structure) else region.structure

    def area(self, regime: str) -> float:
        """The share of the plane that is "unfragmented", "weak", "strong" or "unresolved"."""
        plane = self.plane
        own = [region for region in self.regions if region.structure.regime == regime]
        total = sum(np.trapezoid(region.high - region.low, region.x) for region in own)
        return float(total / (plane.right - plane.left) / (plane.top - plane.bottom))

    def shares(self, rows: int = 128, columns: int = 256) -> Floats:
        """Each market's share of traders at the centres of a grid, (rows, columns, markets).

        Rows run upward. NaN marks what is unresolved, and the strong zone of the paper's method.
        """
        plane = self.plane
        heights = np.linspace(plane.bottom, plane.top, 2 * rows + 1)[1::2]
        known = np.array(
            [
                [np.interp(-heights, -column.inverse_betas, share) for share in column.shares.T]
                for column in self.columns
            ]
        )
        across = np.linspace(plane.left, plane.right, 2 * columns + 1)[1::2]
        places = np.interp(across, self.xs, np.arange(len(self.xs)))
        before = np.minimum(places.astype(int), len(self.xs) - 2)
        part = (places - before)[:, None, None]
        between = (1 - part) * known[before] + part * known[before + 1]
        nearest = known[places.round().astype(int)]
        return np.where(np.isnan(between), nearest, between).transpose(2, 0, 1)

    def concentration(self, rows: int = 128, columns: int = 256) -> Floats:
        """The sum of squared shares (Herfindahl): 1/markets if they are equal, 1 for a monopoly."""
        return (self.shares(rows, columns) ** 2).sum(axis=-1)

    def to_frame(self) -> DataFrame:
        """A row for each point of each boundary. One `curve` is one unbroken line."""
        curves = [(each.change, piece) for each in self.boundaries for piece in each.pieces]
        rows = (
            (number, change.kind, change.trader_class + 1, from_one(change.market), *point)
            for number, (change, piece) in enumerate(curves)
            for point in piece.tolist()
        )
        return from_rows(
            ["curve", "kind", "class", "market", self.plane.along, "inverse_beta"], rows
        )

    @cached_property
    def _outlines(self) -> tuple[list[Region], list[Boundary]]:
        return trace(self.xs, self.columns, _phase_of(self.plane))

    def __repr__(self) -> str:
        return (
            f"PhaseDiagram({self.plane.along} against 1/β, {len(self.regions)} regions, "
            f"{len(self.boundaries)} boundaries, converged={self.converged})"
        )


def phase_diagram(
    model: Model,
    along: str,
    *,
    method: str = Plane.method,
    action: str = Plane.action,
    left: float = Plane.left,
    right: float = Plane.right,
    bottom: float = Plane.bottom,
    top: float = Plane.top,
    resolution: int = Plane.resolution,
    threads: int = CORES,
) -> PhaseDiagram:
    """Map the peak structure over one parameter and 1/β.

    Parameters
    ----------
    model : Model
        The markets and the traders.
    along : str
        The parameter, such as "theta_2", "p_buy_1" or "theta_pair". Entries count from 1, and
        `Plane` lists all names.
    method : {"paper", "self-consistent"}
        That of `classify`, which leaves the strong zone undivided, or of `long_memory_state`.
    action : {"gaussian", "exact"}
        The paper's action, or that of the trader's own rules. It decides which peaks are large.
    left, right : float
        The range of the parameter, by default 0 to 1.
    bottom, top : float
        The range of 1/β, by default 0.15 to 0.3.
    resolution : int
        The cells along each side of the first grid, from 4 to 256. Boundaries are refined far
        beyond it.
    threads : int
        How many to use. The result doesn't depend on it.

    Returns
    -------
    PhaseDiagram
        Its regions and boundaries. Check that it has `converged`.

    Raises
    ------
    ValueError
        If the model has no such parameter, or the window is out of bounds.

    References
    ----------
    Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021), Figs. 3, 4 and 6.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> diagram = fr.phase_diagram(fr.Model(), "theta_2", left=0.3, right=0.35, resolution=4)
    >>> diagram.region_at(0.32, 0.2).structure.regime
    'strong'
    """
    window = {"left": left, "right": right, "bottom": bottom, "top": top}
    plane = Plane(along=along, method=method, action=action, resolution=resolution, **window)
    return finish(phase_diagram_steps(model, plane, threads))


def phase_diagram_steps(model: Model, plane: Plane, threads: int = CORES) -> Steps[PhaseDiagram]:
    """`phase_diagram` in short steps, which give ever sharper diagrams.

    Parameters
    ----------
    model : Model
        The markets and the traders.
    plane : Plane
        The window and the method.
    threads : int
        How many to use. The result doesn't depend on it.

    Yields
    ------
    done : float
        The share of the work done, from 0 to 1.
    diagram : PhaseDiagram
        A step without news yields the same object again.

    Raises
    ------
    ValueError
        If the model has no such parameter.

    References
    ----------
    Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021), Figs. 3, 4 and 6.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> plane = fr.Plane(bottom=0.4, top=0.5, resolution=4)
    >>> *_, (done, diagram) = fr.phase_diagram_steps(fr.Model(), plane)
    >>> done, diagram.converged
    (1.0, True)
    """
    threads = whole_number("threads", threads, 1, MOST_THREADS)
    known: dict[float, Column] = {}
    diagram, unit = PhaseDiagram(model, plane, (), ()), with_inverse_beta(model, 1.0)
    wanted = np.linspace(plane.left, plane.right, _FIRST_COLUMNS).tolist()
    shown, done = time.perf_counter(), 0.0
    while wanted:
        # Each round of refinement tends to need about as many columns as the last.
        expected = max(len(known) + 2 * len(wanted), 3 * plane.resolution)
        xs = sorted(known)
        for _ in side_by_side([_scan(unit, plane, x, xs, known) for x in wanted], threads):
            age, evenly_spaced = time.perf_counter() - shown, len(known) == len(xs) + len(wanted)
            due = age > _PICTURE_SECONDS if diagram.xs else evenly_spaced and age > _FIRST_SECONDS
            if due and len(known) > len(diagram.xs):
                diagram, shown = _assemble(model, plane, known), time.perf_counter()
            done = max(done, len(known) / expected)
            yield done, diagram
        wanted = _next_columns(plane, known)
    yield 1.0, _assemble(model, plane, known)


def _assemble(model: Model, plane: Plane, known: dict[float, Column]) -> PhaseDiagram:
    xs = tuple(sorted(known))
    return PhaseDiagram(model, plane, xs, tuple(known[x] for x in xs))


def _tolerance(plane: Plane) -> float:
    return min(TOLERANCE, (plane.top - plane.bottom) / 1500)


def _phase_of(plane: Plane) -> Phase:
    return _paper_phase if plane.method == "paper" else leanings


def _paper_phase(structure: Structure) -> Hashable:
    return "strong" if any(structure.strong) else leanings(structure)


def _scan(
    model: Model, plane: Plane, x: float, xs: list[float], known: dict[float, Column]
) -> Iterator[float]:
    """Put the column at x into `known`. One that lies between those of the grid is traced from the
    earlier `xs`."""
    ladder = Ladder.over(plane.top, plane.bottom, plane.resolution, _tolerance(plane))
    arrays, hints = model.arrays().with_values(**plane.changes_at(model, x)), None
    if (place := bisect(xs, x)) and not _wider_than_a_cell(plane, xs[place] - xs[place - 1]):
        hints = hints_at(x, {at: known[at] for at in xs[max(place - 2, 0) : place + 2]}, ladder)
    probe = PROBES[plane.method](arrays, plane.action)
    known[x] = yield from scan_column(probe, ladder, _phase_of(plane), hints)


def _wider_than_a_cell(plane: Plane, gap: float) -> bool:
    return plane.right - plane.left < 0.99 * plane.resolution * gap


def _next_columns(plane: Plane, known: dict[float, Column]) -> list[float]:
    """The middle of each gap that is too wide, or in which a boundary ends, or bends too much."""
    xs, phase, tolerance = sorted(known), _phase_of(plane), _tolerance(plane)
    phases = [[*map(phase, known[x].structures)] for x in xs]
    bends = np.zeros(len(xs))  # the largest second derivative among each column's edges
    for k in range(1, len(xs) - 1):
        if phases[k - 1] == phases[k] == phases[k + 1]:
            before, here, after = (known[x].edges for x in xs[k - 1 : k + 2])
            line = before + (after - before) * (xs[k] - xs[k - 1]) / (xs[k + 1] - xs[k - 1])
            # Edges are themselves only known to half the tolerance.
            off = np.abs(here - line).max() - tolerance / 2
            bends[k] = 2 * off / ((xs[k] - xs[k - 1]) * (xs[k + 1] - xs[k]))
    width, finest = plane.right - plane.left, max(_FINEST[plane.method], 4 * plane.resolution)
    wanted = []
    for k, (left, right) in enumerate(pairwise(xs)):
        failing = UNRESOLVED in phases[k] and UNRESOLVED in phases[k + 1]
        sag = bends[k : k + 2].max() * (right - left) ** 2 / 8
        rough = phases[k] != phases[k + 1] or sag > tolerance
        divisible = rough and not failing and width < 0.99 * finest * (right - left)
        if divisible or _wider_than_a_cell(plane, right - left):
            wanted.append((left + right) / 2)
    return wanted
