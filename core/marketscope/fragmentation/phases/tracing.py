"""What a new column of a phase diagram will hold, foretold from the columns around it.

A boundary is then traced, at a cost of a few points, in place of being searched for.
"""

import math
from collections import Counter
from collections.abc import Collection, Hashable, Mapping
from operator import mul

import numpy as np

from marketscope.fragmentation.phases.column import Column, Hints, Ladder
from marketscope.fragmentation.phases.probes import Finding

_ALIKE = 0.01  # the most that a share may differ between two columns, to be interpolated
_STRAIGHT = 0.001  # and the most that the columns beyond them may change the result


def hints_at(x: float, around: Mapping[float, Column], ladder: Ladder) -> Hints:
    """`around` holds up to two columns on either side of x, which is midway between the nearest."""
    before = sorted((at for at in around if at < x), reverse=True)
    after = sorted(at for at in around if at > x)
    curves: dict[Hashable, dict[float, float]] = {}
    for side in before, after:
        edges = [_edges(around[at]) for at in side]
        for name in edges[0]:
            points = {at: own[name] for at, own in zip(side, edges, strict=True) if name in own}
            curves.setdefault(name, {}).update(points)
    last = ladder.grid[-1]
    heights = (sum(map(mul, _weights(points, x), points.values())) for points in curves.values())
    rungs = {math.floor(last * (ladder.top - y) / (ladder.top - ladder.bottom)) for y in heights}
    expected = _on_the_grid(x, around, (before[0], after[0]), ladder.grid)
    return Hints([rung for rung in rungs if 0 <= rung < last], expected)


def _on_the_grid(
    x: float, around: Mapping[float, Column], nearest: tuple[float, float], grid: range
) -> dict[int, Finding]:
    """The findings at those rungs at which the nearest columns are alike."""
    shares = {at: np.array([own.findings[k].shares for k in grid]) for at, own in around.items()}
    left, right = (shares[at] for at in nearest)
    between = np.einsum("c,crm->rm", _weights(shares, x), [*shares.values()])
    smooth = (abs(left - right) < _ALIKE) & (abs(between - (left + right) / 2) < _STRAIGHT)
    known = (smooth | np.isnan(left) & np.isnan(right)).all(axis=1).tolist()
    one, other = (around[at].findings for at in nearest)
    return {
        rung: Finding(one[rung].structure, own)
        for rung, own, sure in zip(grid, between.tolist(), known, strict=True)
        if sure and one[rung].structure == other[rung].structure
    }


def _edges(column: Column) -> dict[Hashable, float]:
    """The inner edges, by what changes there and how often that has happened above."""
    seen, edges = Counter[Hashable](), dict[Hashable, float]()
    for changes, height in zip(column.changes[1:-1], column.edges[1:-1].tolist(), strict=True):
        edges[changes, seen[changes]] = height
        seen[changes] += 1
    return edges


def _weights(xs: Collection[float], x: float) -> list[float]:
    """Lagrange's, of the polynomial through `xs`. SciPy's set-up would outlast a column's work."""
    return [math.prod((x - other) / (at - other) for other in xs if other != at) for at in xs]
