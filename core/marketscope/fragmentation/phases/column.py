"""One column of a phase diagram: every change of structure as 1/β falls, found by bisection."""

from collections.abc import Callable, Generator, Hashable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from marketscope.arrays import Floats
from marketscope.fragmentation.phases.probes import Probe, Sample
from marketscope.fragmentation.phases.structure import (
    UNRESOLVED,
    Change,
    Structure,
    changes_between,
)

# Where a solver fails now and then, bisection would find ever more edges to chase.
_UNRESOLVED_SPLITS = 3
_SWIFT = 0.03  # a change in a market's share across one cell


@dataclass(frozen=True, eq=False)
class Column:
    """Bands of one structure each, from the top down, and the samples that they rest on."""

    edges: Floats  # (bands + 1,), falling values of 1/β
    structures: tuple[Structure, ...]  # at the top of each band
    changes: tuple[tuple[Change, ...], ...]  # at each edge
    inverse_betas: Floats  # (samples,), falling
    sampled: tuple[Structure, ...]  # at each sample
    shares: Floats  # (samples, markets)


def scan_column(
    probe: Probe,
    grid: Floats,
    tolerance: float,
    phase: Callable[[Structure], Hashable] = lambda structure: structure,
) -> Generator[float, None, Column]:
    """Probe a falling `grid` of 1/β, and halve each cell whose ends differ in `phase`.

    A middle that differs from both ends is followed on both sides, so a band is found however
    narrow it is, down to `tolerance`. Cells in which traders move swiftly are halved too: the
    population may pass from one peak to another there, and end with the structure it began with.
    Yields the share of the work done.
    """
    samples: list[Sample] = []
    wanted, cell = grid.tolist(), grid[0] - grid[1]
    rounds = 1 + max(0, int(np.ceil(np.log2(cell / tolerance))))
    for done in range(rounds):
        for batch in probe(wanted):
            samples += batch
            yield (min(1, len(samples) / len(grid)) + done / rounds) / 2
        samples.sort(key=lambda sample: -sample.inverse_beta)
        borders = [
            (above, below)
            for above, below in pairwise(samples)
            if above.structure is not below.structure
            and phase(above.structure) != phase(below.structure)
        ]
        wanted = [
            (above.inverse_beta + below.inverse_beta) / 2
            for above, below in borders
            if done < _UNRESOLVED_SPLITS
            or len(borders) < len(grid)
            or UNRESOLVED not in (above.structure, below.structure)
        ]
        swift = np.abs(np.diff([sample.shares for sample in samples], axis=0)).max(axis=1) > _SWIFT
        wanted += [
            (samples[k].inverse_beta + samples[k + 1].inverse_beta) / 2
            for k in np.flatnonzero(swift)
        ]
        wanted = sorted(set(wanted), reverse=True)
    middles = [(above.inverse_beta + below.inverse_beta) / 2 for above, below in borders]
    return Column(
        np.array([grid[0], *middles, grid[-1]]),
        (samples[0].structure, *(below.structure for _, below in borders)),
        ((), *(changes_between(above.structure, below.structure) for above, below in borders), ()),
        np.array([sample.inverse_beta for sample in samples]),
        tuple(sample.structure for sample in samples),
        np.array([sample.shares for sample in samples]),
    )
