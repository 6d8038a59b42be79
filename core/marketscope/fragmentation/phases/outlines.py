"""From columns to regions and curves, by pairing the bands of neighbouring columns."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import pairwise

import numpy as np

from marketscope.arrays import Floats
from marketscope.fragmentation.phases.column import Column
from marketscope.fragmentation.phases.structure import Change, Structure

Opcode = tuple[str, int, int, int, int]
Point = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Region:
    """An area of one phase, between a lower and an upper curve."""

    structure: Structure  # at its top, where it is tallest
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


def pairings(phases: Sequence[Sequence[Hashable]]) -> list[Sequence[Opcode]]:
    """For each two neighbouring columns, the runs of bands that they share and that they don't."""
    return [SequenceMatcher(None, *pair, autojunk=False).get_opcodes() for pair in pairwise(phases)]


def trace_regions(
    xs: Sequence[float], columns: Sequence[Column], paired: Sequence[Sequence[Opcode]]
) -> list[Region]:
    """Polygons that tile the plane. A band that the next column lacks tapers off toward it."""
    rows: list[list[tuple[float, float, float]]] = []  # for each region: x, low, high
    tallest: list[tuple[float, Structure]] = []
    owners: dict[int, int] = {}  # the region of each band of the column in hand
    for k, (x, column) in enumerate(zip(xs, columns, strict=True)):
        before = _ends(xs, columns, paired, k, k - 1) if k else {}
        after = _ends(xs, columns, paired, k, k + 1) if k + 1 < len(xs) else {}
        for band, (high, low) in enumerate(pairwise(column.edges.tolist())):
            if band not in owners:
                owners[band] = len(rows)
                rows.append([before[band]] if band in before else [])
                tallest.append((high - low, column.structures[band]))
            region = owners[band]
            rows[region] += [(x, low, high), *([after[band]] if band in after else [])]
            if high - low > tallest[region][0]:
                tallest[region] = high - low, column.structures[band]
        owners = {
            j + step: owners[i + step]
            for tag, i, end, j, _ in (paired[k] if k < len(paired) else ())
            if tag == "equal"
            for step in range(end - i)
        }
    return [Region(top[1], *np.array(row).T) for top, row in zip(tallest, rows, strict=True)]


def _ends(
    xs: Sequence[float],
    columns: Sequence[Column],
    paired: Sequence[Sequence[Opcode]],
    own: int,
    other: int,
) -> dict[int, tuple[float, float, float]]:
    """Where each band of one column that its neighbour lacks comes to an end: x, low and high."""
    ends: dict[int, tuple[float, float, float]] = {}
    for tag, *runs in paired[min(own, other)]:
        i, i_end, j, j_end = runs if own < other else (*runs[2:], *runs[:2])
        if tag != "equal" and i < i_end:
            reach = 1.0 if j == j_end else 0.5
            here, there = columns[own].edges[i : i_end + 1], columns[other].edges[[j_end, j]]
            edges = here + reach * (np.interp(here, here[[-1, 0]], there) - here)
            x = xs[own] + reach * (xs[other] - xs[own])
            ends |= {i + n: (x, low, high) for n, (high, low) in enumerate(pairwise(edges))}
    return ends


def trace_boundaries(
    xs: Sequence[float], columns: Sequence[Column], paired: Sequence[Sequence[Opcode]]
) -> list[Boundary]:
    pieces: dict[Change, list[list[Point]]] = defaultdict(list)
    for k, opcodes in enumerate(paired):
        left, right = columns[k], columns[k + 1]
        for change, i, j in _links(left, right, opcodes):
            start, end = (xs[k], left.edges[i]), (xs[k + 1], right.edges[j])
            piece = next((piece for piece in pieces[change] if piece[-1] == start), None)
            if piece:
                piece.append(end)
            else:
                pieces[change].append([start, end])
    return [Boundary(change, list(map(np.array, own))) for change, own in pieces.items()]


def _links(
    left: Column, right: Column, opcodes: Sequence[Opcode]
) -> Iterator[tuple[Change, int, int]]:
    """Each change with the edge of either column that its curve runs through."""
    pairs = set()
    for tag, i, i_end, j, j_end in opcodes:
        if tag == "equal":
            pairs |= {(i + step, j + step) for step in range(i_end - i + 1)}
        elif tag == "replace":
            pairs |= {(i, j), (i_end, j_end)}
        else:
            pairs |= {(a, b) for a in range(i, i_end + 1) for b in range(j, j_end + 1)}
    for change in dict.fromkeys(c for column in (left, right) for at in column.changes for c in at):
        here, there = ([n for n, at in enumerate(c.changes) if change in at] for c in (left, right))
        if len(here) == len(there):  # it carries on, whatever other curves it crosses
            yield from ((change, i, j) for i, j in zip(here, there, strict=True))
        else:
            yield from ((change, i, j) for i, j in sorted(pairs) if i in here or j in there)
