"""When a trader's stay at a peak is over."""

import math
from typing import NamedTuple

import numpy as np

from marketscope.arrays import Floats
from marketscope.fragmentation.theory.landscape import Landscape
from marketscope.jit import inline


class Exits(NamedTuple):
    """A stay begins at a peak. It ends halfway from a saddle to the peak beyond, as measured along
    the line from peak to peak. A trader's `progress` is 0 at the start and 1 at the end."""

    start: Floats  # (markets,), the attractions at the peak
    lines: Floats  # (exits, markets); each sums to 0
    at_saddle: float  # the progress at the easiest saddle
    action: float  # of the escape to that saddle


def exits_from(land: Landscape, peak: int) -> Exits:
    start, saddles = land.fixed_points[peak].attractions, {s.point: s for s in land.saddles}
    lines, ways = [], []
    for path in (path for path in land.escape_paths if path.peak == peak):
        for other in sorted(set(saddles[path.saddle].peaks) - {peak}):
            chord = land.fixed_points[other].attractions - start
            chord = (chord - chord.mean()) / (chord.var() * len(chord))
            part = float(np.clip(chord @ (path.saddle.attractions - start), 0.01, 1))
            lines.append(chord * 2 / (1 + part))
            ways.append((path.action, part * 2 / (1 + part)))
    action, at_saddle = min(ways)
    return Exits(start, np.array(lines), at_saddle, action)


@inline
def progress(start: Floats, lines: Floats, attractions: Floats) -> float:
    furthest = -math.inf
    for way in range(len(lines)):
        along = 0.0
        for market in range(len(attractions)):
            along += lines[way, market] * (attractions[market] - start[market])
        furthest = max(furthest, along)
    return furthest
