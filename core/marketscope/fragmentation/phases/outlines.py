"""From columns to regions and curves, by pairing the bands of neighbouring columns."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from marketscope.arrays import Floats
from marketscope.fragmentation.phases.column import Column, Phase
from marketscope.fragmentation.phases.structure import Change, Structure, changes_between

Point = tuple[float, float]
Cut = tuple[float, float, float]  # across a region: x, low and high


@dataclass(frozen=True, eq=False)
class Region:
    """An area of one phase, between a lower and an upper curve. One that forks is several."""

    structure: Structure  # in the paper's strong zone, one that it has at its onset
    x: Floats = field(repr=False)
    low: Floats = field(repr=False)
    high: Floats = field(repr=False)

    @property
    def outline(self) -> Floats:
        """The corners of its polygon, (points, 2)."""
        return np.column_stack([np.r_[self.x, self.x[::-1]], np.r_[self.low, self.high[::-1]]])


@dataclass(frozen=True, eq=False)
class Boundary:
    """The curves along which one change happens as β rises."""

    change: Change
    pieces: list[Floats] = field(repr=False)  # each (points, 2): the parameter, and 1/β

    @property
    def name(self) -> str:
        return str(self.change)


class _Side(NamedTuple):
    """A column as one side of the strip between it and a neighbour."""

    x: float
    edges: list[float]
    changes: list[tuple[Change, ...]]
    structures: list[Structure]
    phases: list[Hashable]


def trace(
    xs: Sequence[float], columns: Sequence[Column], phase: Phase
) -> tuple[list[Region], list[Boundary]]:
    """Polygons that tile the plane, and the curves between them."""
    sides = [
        _Side(x, c.edges.tolist(), [*c.changes], [*c.structures], [*map(phase, c.structures)])
        for x, c in zip(xs, columns, strict=True)
    ]
    regions: list[tuple[Structure, list[Cut]]] = []
    loose: dict[tuple[Hashable, Cut], list[Cut]] = {}  # each region by its right end
    curves: dict[Change, list[list[Point]]] = defaultdict(list)
    for first, second in pairwise(sides):
        left, right = _forked(first, second), _forked(second, first)
        pairs = _paired(left, right)
        for structure, start, end in _tiles(left, right, pairs):
            cuts = loose.pop((phase(structure), start), None)
            if cuts is None:
                regions.append((structure, cuts := [start]))
            cuts.append(end)
            loose[phase(structure), end] = cuts
        for change, tail, head in (*_links(left, right, pairs), *_jumps(left, right, pairs)):
            piece = next((piece for piece in curves[change] if piece[-1] == tail), None)
            if piece is None:
                curves[change].append(piece := [tail])
            piece.append(head)
    return (
        [Region(structure, *np.array(cuts).T) for structure, cuts in regions],
        [Boundary(change, [*map(np.array, pieces)]) for change, pieces in curves.items()],
    )


def _band_at(side: _Side, inverse_beta: float) -> int:
    return sum(edge > inverse_beta for edge in side.edges[1:-1])


def _forked(own: _Side, other: _Side) -> _Side:
    """`own` with a band cut in two wherever the neighbour has an island inside it."""
    if own.phases == other.phases:
        return own
    own = _Side(own.x, [*own.edges], [*own.changes], [*own.structures], [*own.phases])
    for phase in dict.fromkeys(other.phases):
        bands = [band for band, each in enumerate(other.phases) if each == phase]
        if len(bands) <= own.phases.count(phase):
            continue
        for above, below in pairwise(bands):
            middle = (other.edges[above + 1] + other.edges[below]) / 2
            band = _band_at(own, middle)
            if own.phases[band] == phase:
                own.edges.insert(band + 1, middle)
                own.changes.insert(band + 1, ())
                own.structures.insert(band, own.structures[band])
                own.phases.insert(band, phase)
    return own


def _paired(left: _Side, right: _Side) -> list[tuple[int, int]]:
    """The bands that carry on across the strip: of one phase, in order, and overlapping most."""
    if left.phases == right.phases:
        return [(band, band) for band in range(len(left.phases))]
    chains: list[tuple[float, list[tuple[int, int]]]] = [(0.0, [])]
    for i, j in product(range(len(left.phases)), range(len(right.phases))):
        if left.phases[i] == right.phases[j]:
            overlap = min(left.edges[i], right.edges[j]) - max(
                left.edges[i + 1], right.edges[j + 1]
            )
            total, chain = max(
                c for c in chains if not c[1] or (c[1][-1][0] < i and c[1][-1][1] < j)
            )
            chains.append((total + max(overlap, 0) + 1e-9, [*chain, (i, j)]))
    return max(chains)[1]


def _unpaired(
    left: _Side, right: _Side, pairs: list[tuple[int, int]]
) -> Iterator[tuple[range, range]]:
    """The bands of either side that lie between two pairs."""
    for (i, j), (i_end, j_end) in pairwise(
        [(-1, -1), *pairs, (len(left.phases), len(right.phases))]
    ):
        yield range(i + 1, i_end), range(j + 1, j_end)


def _ends(own: _Side, other: _Side, bands: range, facing: range) -> list[Cut]:
    """Where unpaired bands end: tapered to a point, or halfway if others come to meet them."""
    reach = 0.5 if facing else 1.0
    here, there = own.edges[bands.start : bands.stop + 1], other.edges
    opposite = np.interp(here, [here[-1], here[0]], [there[facing.stop], there[facing.start]])
    edges = ((1 - reach) * np.array(here) + reach * opposite).tolist()
    return [((1 - reach) * own.x + reach * other.x, low, high) for high, low in pairwise(edges)]


def _tiles(
    left: _Side, right: _Side, pairs: list[tuple[int, int]]
) -> Iterator[tuple[Structure, Cut, Cut]]:
    def cut(side: _Side, band: int) -> Cut:
        return side.x, side.edges[band + 1], side.edges[band]

    for i, j in pairs:
        yield left.structures[i], cut(left, i), cut(right, j)
    for here, there in _unpaired(left, right, pairs):
        for i, end in zip(here, _ends(left, right, here, there) if here else (), strict=True):
            yield left.structures[i], cut(left, i), end
        for j, end in zip(there, _ends(right, left, there, here) if there else (), strict=True):
            yield right.structures[j], end, cut(right, j)


def _links(
    left: _Side, right: _Side, pairs: list[tuple[int, int]]
) -> Iterator[tuple[Change, Point, Point]]:
    """The stretch of each change's curve across the strip."""
    joined = {(i + step, j + step) for i, j in pairs for step in (0, 1)}
    for a, b in _unpaired(left, right, pairs):
        if not (a and b):
            joined |= set(product(range(a.start, a.stop + 1), range(b.start, b.stop + 1)))
    for change in dict.fromkeys(c for side in (left, right) for at in side.changes for c in at):
        here, there = ([n for n, at in enumerate(s.changes) if change in at] for s in (left, right))
        if len(here) == len(there):  # it carries on, whatever other curves it crosses
            edges = list(zip(here, there, strict=True))
        else:
            edges = [(i, j) for i, j in sorted(joined) if i in here or j in there]
        for i, j in edges:
            if not (here and there) and change.kind != "strong":
                own, edge, other = (left, i, right) if here else (right, j, left)
                facing = other.structures[_band_at(other, own.edges[edge])]
                if any(facing.strong) and not any(own.structures[edge - 1].strong):
                    continue  # it ends on the border of the strong zone
            yield change, (left.x, left.edges[i]), (right.x, right.edges[j])


def _jumps(
    left: _Side, right: _Side, pairs: list[tuple[int, int]]
) -> Iterator[tuple[Change, Point, Point]]:
    """Upright boundaries, which no column crosses. They are named toward more fragmentation."""
    for here, there in _unpaired(left, right, pairs):
        if not (here and there):
            continue
        ends = zip(here, _ends(left, right, here, there), strict=True)
        facing = zip(there, _ends(right, left, there, here), strict=True)
        for (i, (x, *a)), (j, (_, *b)) in product(ends, facing):
            low, high = max(a[0], b[0]), min(a[1], b[1])
            sides = sorted((left.structures[i], right.structures[j]), key=_fragmentation)
            # Where two curves cross, the bands between them meet in a mere point.
            if high - low > 0.02 * (left.edges[0] - left.edges[-1]):
                yield from ((change, (x, high), (x, low)) for change in changes_between(*sides))


def _fragmentation(structure: Structure) -> tuple[int, int]:
    return sum(structure.strong), sum(map(len, structure.peaks))
