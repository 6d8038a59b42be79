"""The paper's method: the peaks of single traders in the markets of a homogeneous population."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from marketscope.arrays import Floats
from marketscope.fragmentation.model import Model, ModelArrays
from marketscope.fragmentation.theory.counting import GroupCount, count_groups
from marketscope.fragmentation.theory.dynamics import is_stable_rest
from marketscope.fragmentation.theory.escapes import PeakArrays, class_peaks
from marketscope.fragmentation.theory.homogeneous import settle
from marketscope.fragmentation.theory.minimiser import SEGMENTS
from marketscope.fragmentation.theory.peaks import Peak, peaks_from
from marketscope.fragmentation.theory.trader import Action, is_exact
from marketscope.interrupts import interruptible
from marketscope.jit import kernel

Regime = Literal["unfragmented", "weak", "strong"]
NO_PEAK = -1


class Fragmentation:
    """A population whose classes each have a regime."""

    @property
    def class_regimes(self) -> list[Regime]:
        raise NotImplementedError

    @property
    def regime(self) -> Regime:
        """That of the most fragmented class."""
        return max(self.class_regimes, key=get_args(Regime).index)


@dataclass(frozen=True, eq=False, repr=False)
class Classification(Fragmentation):
    """The peaks of each class at the homogeneous population's ratios.

    A class is strongly fragmented once the peak on which the homogeneous population sits is no
    longer its only large one. The population would then spread and change the ratios, which this
    method ignores: `long_memory_state` gives the true peaks there.
    """

    model: Model
    ratios: Floats  # (markets,)
    peaks: list[list[Peak]]  # for each class
    occupied: list[int | None]  # each class's peak in the homogeneous state; None if unstable
    converged: bool
    _at_rest: tuple[ModelArrays, Floats]  # with the attractions

    @property
    def stable(self) -> bool:
        """Whether the homogeneous state outlasts a small disturbance."""
        return self.converged and is_stable_rest(*self._at_rest)

    @property
    def class_regimes(self) -> list[Regime]:
        return [
            "strong"
            if any(peak.large and index != occupied for index, peak in enumerate(peaks))
            else ("weak" if len(peaks) > 1 else "unfragmented")
            for peaks, occupied in zip(self.peaks, self.occupied, strict=True)
        ]

    @property
    def groups(self) -> GroupCount:
        """The large peaks, counted against the bound of section 6."""
        return count_groups(self.model, self.peaks)

    def __repr__(self) -> str:
        return (
            f"Classification(regime={self.regime!r}, ratios={self.ratios.round(5).tolist()}, "
            f"peaks per class={[len(peaks) for peaks in self.peaks]}, converged={self.converged})"
        )


@kernel
def occupied_peak(peaks: PeakArrays, attractions: Floats) -> int:
    """The one on which a homogeneous class with these attractions sits, or NO_PEAK."""
    occupied, nearest = NO_PEAK, 1e-6
    for peak in range(len(peaks.depths)):
        gap = 0.0
        for market in range(len(attractions)):
            gap = max(gap, abs(peaks.attractions[peak, market] - attractions[market]))
        if gap < nearest or len(peaks.depths) == 1:
            occupied, nearest = peak, gap
    return occupied


@interruptible()
def classify(model: Model, *, action: Action = "gaussian") -> Classification:
    """Whether, and how, traders with long memory fragment, by the method of the paper.

    Depths come from the paper's "gaussian" `action`, or from the "exact" one. A fast class has one
    peak, which has the class's choice probabilities.
    """
    arrays, exact = model.arrays(), is_exact(action)
    attractions, ratios, settled = settle(arrays, np.zeros((model.classes, model.markets)))
    found = [class_peaks(arrays, c, ratios, SEGMENTS, exact) for c in range(model.classes)]
    occupied = map(occupied_peak, found, attractions)
    return Classification(
        model,
        ratios,
        [peaks_from(peaks) for peaks in found],
        [None if peak == NO_PEAK else peak for peak in occupied],
        settled and all(peaks.converged for peaks in found),
        (arrays, attractions),
    )
