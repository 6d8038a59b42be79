"""The distribution of absolute values, as it is drawn on log-log axes."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from marketscope.arrays import Floats
from marketscope.stats.series import Sample, log_spaced, parts_of


class TailDistribution(NamedTuple):
    x: Floats  # distinct, positive and rising
    probability: Floats  # P(|X| ≥ x)


def tail_distribution(values: Sample, points: int | None = None) -> TailDistribution:
    """P(|X| ≥ x) at every value taken. Zeros count in the total, but get no point.

    With `points`, at most that many are kept, evenly spread over log P, the largest among them.
    """
    sizes = _sorted_sizes(values)
    zeros = int(np.searchsorted(sizes, 0.0, side="right"))
    positive = sizes[zeros:]
    if points is not None and points < 2:
        raise ValueError(f"points must be at least 2, not {points}")
    if points is None or len(positive) <= points:
        firsts = zeros + np.flatnonzero(np.diff(positive, prepend=0.0))
    else:
        kept = np.unique(positive[-log_spaced(1, len(positive), points)])
        firsts = np.searchsorted(sizes, kept)
    return TailDistribution(sizes[firsts], (len(sizes) - firsts) / len(sizes))


def tail_probability(values: Sample, x: ArrayLike) -> Floats:
    """P(|X| ≥ x) at the given x."""
    sizes = _sorted_sizes(values)
    return (len(sizes) - np.searchsorted(sizes, np.asarray(x))) / len(sizes)


def gaussian_tail(x: ArrayLike, sd: float = 1.0, mean: float = 0.0) -> Floats:
    """P(|X| ≥ x) for a normal X."""
    from scipy.special import ndtr

    if not 0 < sd < math.inf:
        raise ValueError(f"sd must be a number above 0, not {sd}")
    sizes = np.asarray(x, dtype=np.float64)
    return ndtr((mean - sizes) / sd) + ndtr((-mean - sizes) / sd)


def _sorted_sizes(values: Sample) -> Floats:
    sizes = np.concatenate(parts_of(values))
    np.abs(sizes, out=sizes)
    sizes.sort()
    return sizes
