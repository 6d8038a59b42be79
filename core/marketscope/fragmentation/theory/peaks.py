"""A peak of the distribution of attractions."""

from dataclasses import dataclass

from marketscope.arrays import Floats
from marketscope.fragmentation.theory.escapes import PeakArrays
from marketscope.jit import kernel

INDIFFERENT = -1


@dataclass(frozen=True, eq=False, repr=False)
class Peak:
    """A stable fixed point. Its weight is of order exp(−depth/r), so depth 0 makes it `large`."""

    position: Floats  # (markets − 1,), A₁ − A₂, A₁ − A₃, ...
    probabilities: Floats  # (markets,), of choosing each market
    market: int | None  # the one chosen most; None if several tie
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


def peaks_from(arrays: PeakArrays) -> list[Peak]:
    positions, depths = differences(arrays.attractions), arrays.depths.tolist()
    markets = [favourite(p) for p in arrays.probabilities]
    return [
        Peak(x, p, None if market == INDIFFERENT else market, depth, depth == 0)
        for x, p, market, depth in zip(
            positions, arrays.probabilities, markets, depths, strict=True
        )
    ]
