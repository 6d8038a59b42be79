"""Two markets: one attraction difference, for which the action has a closed form."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from marketscope.arrays import Floats
from marketscope.fragmentation.theory.action import action_terms
from marketscope.fragmentation.theory.landscape import Landscape

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(8)
_PIECES = 16
_SEGMENTS = 48


def potential(land: Landscape, x: ArrayLike) -> Floats:
    """U(x) = ∫ −2μ/Σ dx from `x[0]` to each of `x` (points,). The density is about exp(−U/r).

    From a peak to the saddle beside it, U rises by the minimal action. If the landscape has the
    exact action, U is the integral of the exact momentum instead.
    """
    if len(land.ratios) != 2:
        raise ValueError(f"a potential exists for two markets only, not for {len(land.ratios)}")
    x = np.asarray(x, dtype=float)
    if land.trader.exact:
        return np.r_[0.0, np.cumsum([_exact_rise(land, *ends) for ends in pairwise(x)])]
    ends = np.interp(np.arange((len(x) - 1) * _PIECES + 1) / _PIECES, np.arange(len(x)), x)
    half = np.diff(ends)[:, None] / 2
    points = (ends[:-1, None] + half * (1 + _NODES))[..., None]
    # Where a trader earns nothing at all, there is no noise, and no way uphill.
    with np.errstate(divide="ignore", invalid="ignore"):
        slope = -2 * land.drift(points)[..., 0] / land.diffusion(points)[..., 0, 0]
        return np.r_[0.0, np.cumsum((half * slope) @ _WEIGHTS)][::_PIECES]


def _exact_rise(land: Landscape, start: float, end: float) -> float:
    """Only the way uphill costs any action."""
    nodes = np.linspace(start, end, _SEGMENTS + 1)[:, None] @ -land.trader.corners[1:]
    there, back = (
        action_terms(land.trader, way, np.zeros((0, 0, 0)))[0]
        for way in (nodes, nodes[::-1].copy())
    )
    return there - back
