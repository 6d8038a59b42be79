"""A peak of the distribution of attractions."""

from collections.abc import Sequence
from dataclasses import dataclass

from marketscope.arrays import Floats
from marketscope.fragmentation.theory.escapes import PeakArrays
from marketscope.frames import DataFrame, from_one, from_rows
from marketscope.jit import kernel

INDIFFERENT = -1


@dataclass(frozen=True, eq=False, repr=False)
class Peak:
    """A stable fixed point, around which a group of traders gathers.

    Attributes
    ----------
    position : ndarray of shape (markets − 1,)
        The attraction differences A₁ − A₂, A₁ − A₃, ...
    probabilities : ndarray of shape (markets,)
        Of choosing each market.
    market : int or None
        The one chosen most; None if several tie.
    depth : float
        The group's size is of order exp(−depth/r).
    large : bool
        Whether the depth is 0, so that the group stays as r → 0.

    References
    ----------
    Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021), section 4.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> peaks = fr.classify(fr.Model(theta=(0.3, 0.47, 0.7), T=0.22)).peaks[0]
    >>> [(peak.market, peak.large, round(peak.depth, 3)) for peak in peaks]
    [(0, False, 0.019), (1, True, 0.0)]
    """

    position: Floats
    probabilities: Floats
    market: int | None
    depth: float
    large: bool

    @property
    def undecided(self) -> bool:
        """Whether its traders choose their favourite less than twice as often as the next."""
        return is_undecided(self.probabilities)

    @property
    def home(self) -> int | None:
        """Its market, unless it only leans to that."""
        return None if self.undecided else self.market

    def __repr__(self) -> str:
        return (
            f"Peak(market={self.market}, undecided={self.undecided}, "
            f"large={self.large}, depth={self.depth:.4g}, "
            f"position={self.position.round(5).tolist()})"
        )


@kernel
def favourite(probabilities: Floats) -> int:
    """The market chosen most, or INDIFFERENT if several tie."""
    best, highest = INDIFFERENT, 0.0
    for market in range(len(probabilities)):
        if probabilities[market] > highest - 1e-9:
            best = market if probabilities[market] > highest + 1e-9 else INDIFFERENT
            highest = probabilities[market]
    return best


@kernel
def is_undecided(probabilities: Floats) -> bool:
    highest = second = 0.0
    for probability in probabilities:
        highest, second = max(highest, probability), max(second, min(highest, probability))
    return highest < 2 * second


def differences(attractions: Floats) -> Floats:
    """(A₁ − A₂, A₁ − A₃, ...) along the last axis."""
    return attractions[..., :1] - attractions[..., 1:]


def peaks_from(arrays: PeakArrays) -> list[list[Peak]]:
    """Those of each trader."""
    peaks: list[list[Peak]] = [[] for _ in arrays.converged]
    rows = differences(arrays.attractions), arrays.probabilities, arrays.depths.tolist()
    for owner, x, p, depth in zip(arrays.owners.tolist(), *rows, strict=True):
        market = favourite(p)
        peaks[owner].append(
            Peak(x, p, None if market == INDIFFERENT else market, depth, depth == 0)
        )
    return peaks


def peaks_frame(peaks: Sequence[Sequence[Peak]], *more: str) -> DataFrame:
    """A row for each peak of each class, with any `more` of their attributes."""
    names = "large", "undecided", "depth", *more, "position"
    rows = (
        (c + 1, from_one(peak.market), *(getattr(peak, name) for name in names))
        for c, own in enumerate(peaks)
        for peak in own
    )
    return from_rows(["class", "market", *names], rows)
