"""The paper's method: the peaks of single traders in the markets of a homogeneous population."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from marketscope.arrays import Floats, Ints
from marketscope.fragmentation.model import Model, ModelArrays
from marketscope.fragmentation.theory.counting import GroupCount, count_groups
from marketscope.fragmentation.theory.dynamics import is_stable_rest
from marketscope.fragmentation.theory.escapes import Escapes, PeakArrays, peaks_at
from marketscope.fragmentation.theory.homogeneous import settle
from marketscope.fragmentation.theory.peaks import Peak, peaks_frame, peaks_from
from marketscope.fragmentation.theory.trader import Action, is_exact
from marketscope.frames import DataFrame
from marketscope.interrupts import interruptible
from marketscope.jit import kernel

Regime = Literal["unfragmented", "weak", "strong"]
NO_PEAK = -1


class Fragmentation:
    """A population whose classes each have a regime."""

    @property
    def class_regimes(self) -> list[Regime]:
        """For each class, "unfragmented", "weak" or "strong"."""
        raise NotImplementedError

    @property
    def regime(self) -> Regime:
        """That of the most fragmented class."""
        return max(self.class_regimes, key=get_args(Regime).index)


@dataclass(frozen=True, eq=False, repr=False)
class Classification(Fragmentation):
    """The peaks of each class at the homogeneous population's ratios, from `classify`.

    A class is strongly fragmented once the peak on which the homogeneous population sits is no
    longer its only large one. The population would then spread and change the ratios, which this
    method ignores: `long_memory_state` gives the true peaks there.

    Attributes
    ----------
    model : Model
        That it was worked out for.
    ratios : ndarray of shape (markets,)
        Buyers per seller.
    peaks : list of list of Peak
        Those of each class.
    occupied : list of int or None
        Each class's peak in the homogeneous state; None if that is unstable.
    converged : bool
        Whether it can be trusted.

    References
    ----------
    Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021), section 5.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> fr.classify(fr.Model(theta=(0.3, 0.47, 0.7), T=0.22)).class_regimes
    ['weak', 'weak']
    """

    model: Model
    ratios: Floats
    peaks: list[list[Peak]]
    occupied: list[int | None]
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

    def to_frame(self) -> DataFrame:
        """A row for each peak of each class."""
        return peaks_frame(self.peaks)

    def __repr__(self) -> str:
        return (
            f"Classification(regime={self.regime!r}, ratios={self.ratios.round(5).tolist()}, "
            f"peaks per class={[len(peaks) for peaks in self.peaks]}, converged={self.converged})"
        )


@kernel
def occupied_peaks(peaks: PeakArrays, attractions: Floats) -> Ints:
    """For each trader, which of their own peaks a homogeneous class with that row of `attractions`
    sits on, or NO_PEAK."""
    occupied, first = np.empty(len(attractions), np.int64), 0
    for owner in range(len(attractions)):
        end, nearest, occupied[owner] = first, 1e-6, NO_PEAK
        while end < len(peaks.owners) and peaks.owners[end] == owner:
            end += 1
        for peak in range(first, end):
            gap = 0.0
            for market in range(attractions.shape[1]):
                gap = max(gap, abs(peaks.attractions[peak, market] - attractions[owner, market]))
            if gap < nearest or end - first == 1:
                occupied[owner], nearest = peak - first, gap
        first = end
    return occupied


@interruptible()
def classify(model: Model, *, action: Action = "gaussian") -> Classification:
    """Say whether, and how, traders with long memory fragment, by the method of the paper.

    A fast class has one peak, which has the class's choice probabilities.

    Parameters
    ----------
    model : Model
        The markets and the traders.
    action : {"gaussian", "exact"}, default "gaussian"
        The paper's action, or that of the trader's own rules. It decides which peaks are large.

    Returns
    -------
    Classification
        Its `regime` is "unfragmented", "weak" or "strong". Check that it has `converged`.

    Raises
    ------
    ValueError
        If `action` is unknown.

    References
    ----------
    Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021), section 5.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> fr.classify(fr.Model(theta=(0.3, 0.35, 0.7), T=0.21)).regime
    'strong'
    """
    arrays, escapes = model.arrays(), Escapes(is_exact(action))
    rest = settle(arrays)
    peaks = peaks_at(arrays, rest.ratios, escapes)
    occupied = occupied_peaks(peaks, rest.attractions).tolist()
    return Classification(
        model,
        rest.ratios,
        peaks_from(peaks),
        [None if peak == NO_PEAK else peak for peak in occupied],
        rest.converged and bool(peaks.converged.all()),
        (arrays, rest.attractions),
    )
