"""When a trader's stay at a peak is over."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from marketscope.arrays import Floats
from marketscope.fragmentation.flow.potential import straight_action
from marketscope.fragmentation.theory.landscape import Landscape
from marketscope.fragmentation.theory.peaks import differences
from marketscope.jit import inline


class Exits(NamedTuple):
    """A stay begins at a peak. It ends halfway from a saddle to the peak beyond, as measured along
    the line from peak to peak. A trader's `progress` is 0 at the start and 1 at the end."""

    start: Floats  # (markets,), the attractions at the peak
    lines: Floats  # (exits, markets); each sums to 0
    marks: Floats  # the progress along the easiest escape path, rising
    heights: Floats  # the action that it takes to get to each mark


def barrier(land: Landscape, peak: int) -> float:
    """The action of the easiest escape from a peak; NaN if there is none, or one is unresolved."""
    paths = [path for path in land.escape_paths if path.peak == peak]
    resolved = paths and all(path.converged for path in paths)
    return min(path.action for path in paths) if resolved else math.nan


def exits_from(land: Landscape, peak: int) -> Exits:
    start = land.fixed_points[peak].attractions
    paths, ways = [path for path in land.escape_paths if path.peak == peak], []
    for path in paths:
        for other in path.beyond:
            chord = land.fixed_points[other].attractions - start
            chord = (chord - chord.mean()) / (chord.var() * len(chord))
            at_saddle = np.clip(chord @ (path.saddle.attractions - start), 0, 1)
            ways.append(chord * 2 / (1 + at_saddle))
    lines, nodes = np.array(ways), min(paths, key=lambda path: path.action).nodes
    marks = np.maximum.accumulate(progress_at(start, lines, nodes))
    heights = np.cumsum([0, *(straight_action(land, *ends) for ends in pairwise(nodes))])
    return Exits(start, lines, marks, heights)


def progress_at(start: Floats, lines: Floats, x: Floats) -> Floats:
    """`progress` at attraction differences (points, markets − 1)."""
    return ((differences(start) - x) @ lines[:, 1:].T).max(axis=1)


@inline
def progress(start: Floats, lines: Floats, attractions: Floats) -> float:
    furthest = -math.inf
    for way in range(len(lines)):
        along = 0.0
        for market in range(len(attractions)):
            along += lines[way, market] * (attractions[market] - start[market])
        furthest = max(furthest, along)
    return furthest
