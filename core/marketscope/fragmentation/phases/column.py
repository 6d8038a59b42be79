"""One column of a phase diagram: every change of structure as 1/β falls, found by bisection."""

import math
from bisect import bisect_left
from collections.abc import Callable, Generator, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from operator import sub
from typing import NamedTuple

import numpy as np

from marketscope.arrays import Floats
from marketscope.fragmentation.phases.probes import Finding, Probe
from marketscope.fragmentation.phases.structure import (
    UNRESOLVED,
    Change,
    Structure,
    changes_between,
)

Phase = Callable[[Structure], Hashable]

# Where a solver fails now and then, bisection would find ever more edges to chase.
_UNRESOLVED_PARTS = 8  # of a cell
_SWIFT = 0.03  # a change in a market's share across one cell


class Ladder(NamedTuple):
    """The evenly spaced values of 1/β that can be probed. Rungs count from 0 at the top."""

    top: float
    bottom: float
    cells: int
    per_cell: int  # rungs

    @staticmethod
    def over(top: float, bottom: float, cells: int, tolerance: float) -> "Ladder":
        halvings = math.ceil(math.log2((top - bottom) / cells / tolerance))
        return Ladder(top, bottom, cells, 2 ** max(halvings, 0))

    @property
    def grid(self) -> range:
        """The rungs between cells."""
        return range(0, self.cells * self.per_cell + 1, self.per_cell)

    def heights(self, rungs: Sequence[float]) -> list[float]:
        last = self.cells * self.per_cell
        return [self.top * (1 - rung / last) + self.bottom * (rung / last) for rung in rungs]


class Hints(NamedTuple):
    """What the columns on either side lead one to expect."""

    edges: Sequence[int] = ()  # the rung above each
    findings: Mapping[
        int, Finding
    ] = {}  # taken on trust, unless an edge turns out to be next to one


@dataclass(frozen=True, eq=False)
class Column:
    """Bands of one structure each, from the top down, and the findings that they rest on."""

    edges: Floats  # (bands + 1,), falling values of 1/β
    structures: tuple[Structure, ...]  # at the top of each band
    changes: tuple[tuple[Change, ...], ...]  # at each edge
    inverse_betas: Floats  # (findings,), falling
    findings: Mapping[int, Finding]  # by rung, in the same order

    @cached_property
    def shares(self) -> Floats:
        """(findings, markets)"""
        return np.array([finding.shares for finding in self.findings.values()])


def _share_gap(one: Finding, other: Finding) -> float:
    """NaN if the shares of either are unknown."""
    return max(map(abs, map(sub, one.shares, other.shares)))


def scan_column(
    probe: Probe, ladder: Ladder, phase: Phase, hints: Hints | None = None
) -> Generator[float, None, Column]:
    """Probe the ladder's grid, and split each stretch whose ends differ in `phase`.

    A middle that differs from both ends is followed on both sides, so a band is found however
    narrow it is, down to one rung. Stretches in which traders move swiftly are split too: the
    population may pass from one peak to another there, and end with the structure it began with.
    Yields the share of the work done.
    """
    edges, assumed = hints or Hints()
    findings, trusted = dict(assumed), set(assumed)
    wanted = {*ladder.grid} - trusted | {*edges} | {edge + 1 for edge in edges}

    def differ(above: int, below: int) -> bool:
        one, other = findings[above].structure, findings[below].structure
        return one is not other and phase(one) != phase(other)

    rounds, erratic = 0, False
    while wanted:
        new, found = sorted(wanted), list[Finding]()
        for batch in probe(ladder.heights(new)):
            found += batch
            yield 1 - 0.5 ** (rounds + len(found) / len(new))
        findings.update(zip(new, found, strict=True))
        rungs, rounds, trusted, wanted = sorted(findings), rounds + 1, trusted - wanted, set()
        if not erratic and any(each.structure is UNRESOLVED for each in found):
            erratic = sum(differ(*pair) for pair in pairwise(rungs)) > ladder.cells
        places = [bisect_left(rungs, rung) for rung in new] if rounds > 1 else range(len(rungs))
        for place in {*places, *(place + 1 for place in places)} - {0, len(rungs)}:
            above, below = rungs[place - 1], rungs[place]
            ends = findings[above], findings[below]
            if not (differ(above, below) or _share_gap(*ends) > _SWIFT):
                continue
            failing = erratic and any(end.structure is UNRESOLVED for end in ends)
            if below - above > max(1, ladder.per_cell // _UNRESOLVED_PARTS if failing else 1):
                wanted.add(_split(above, below, edges))
            else:
                wanted |= trusted & {above, below}
    borders = [pair for pair in pairwise(rungs) if differ(*pair)]
    sides = [(findings[above].structure, findings[below].structure) for above, below in borders]
    return Column(
        np.array(ladder.heights([0, *(sum(pair) / 2 for pair in borders), rungs[-1]])),
        (findings[0].structure, *(below for _, below in sides)),
        tuple(chain([()], (changes_between(*pair) for pair in sides), [()])),
        np.array(ladder.heights(rungs)),
        {rung: findings[rung] for rung in rungs},
    )


def _split(above: int, below: int, edges: Sequence[int]) -> int:
    """The middle; or, just past an expected edge, twice as far from that as the last try."""
    middle = (above + below) // 2
    tries = [rung for edge in edges if above < (rung := 2 * above - edge) < middle]
    tries += [rung for edge in edges if middle < (rung := 2 * below - edge - 1) < below]
    return min(tries, key=lambda rung: min(rung - above, below - rung), default=middle)
