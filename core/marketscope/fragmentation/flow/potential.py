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
    """Integrate U(x) = ∫ −2μ/Σ dx for two markets. The density of traders is about exp(−U/r).

    From a peak to the saddle beside it, U rises by the minimal action. If the landscape has the
    exact action, U is the integral of the exact momentum instead.

    Parameters
    ----------
    land : Landscape
        Of two markets.
    x : array_like of shape (points,)
        Values of A₁ − A₂.

    Returns
    -------
    ndarray of shape (points,)
        U, which is 0 at the first point.

    Raises
    ------
    ValueError
        With more than two markets.

    References
    ----------
    Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021), section 4.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> land = fr.Landscape(fr.Model(theta=(0.5, 0.5), T=0.2), ratios=(1, 1))
    >>> fr.potential(land, [land.peaks[0].position[0], 0]).round(3)
    array([0.   , 0.143])
    """
    if len(land.ratios) != 2:
        raise ValueError(f"a potential exists for two markets only, not for {len(land.ratios)}")
    x = np.asarray(x, dtype=float)
    if land.trader.exact:
        steps = pairwise(x[:, None])
        rises = [straight_action(land, a, b) - straight_action(land, b, a) for a, b in steps]
        return np.r_[0.0, np.cumsum(rises)]
    ends = np.interp(np.arange((len(x) - 1) * _PIECES + 1) / _PIECES, np.arange(len(x)), x)
    half = np.diff(ends)[:, None] / 2
    points = (ends[:-1, None] + half * (1 + _NODES))[..., None]
    # Where a trader earns nothing at all, there is no noise, and no way uphill.
    with np.errstate(divide="ignore", invalid="ignore"):
        slope = -2 * land.drift(points)[..., 0] / land.diffusion(points)[..., 0, 0]
        return np.r_[0.0, np.cumsum((half * slope) @ _WEIGHTS)][::_PIECES]


def straight_action(land: Landscape, start: Floats, end: Floats) -> float:
    """That of the straight way between two nearby points (markets − 1,). Downhill it is 0."""
    nodes = np.linspace(start, end, _SEGMENTS + 1) @ -land.trader.corners[1:]
    return action_terms(land.trader, nodes, np.zeros((0, 0, 0)))[0]
