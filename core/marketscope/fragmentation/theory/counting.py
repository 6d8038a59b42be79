"""The counting argument of the paper's section 6.

A class with η large peaks has η − 1 free weights, and keeping those peaks equally deep takes η − 1
conditions on the M ratios. So Σ (η − 1) ≤ M over the C classes: there are at most M + C loyalty
groups, unless a symmetry makes some of the conditions one and the same.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from marketscope.fragmentation.model import Model
from marketscope.fragmentation.theory.symmetry import mirror, twins
from marketscope.plurals import counted


class Sized(Protocol):
    @property
    def large(self) -> bool: ...


@dataclass(frozen=True)
class GroupCount:
    """The number of loyalty groups beside its bound, from `count_groups`. `str` gives a sentence.

    Attributes
    ----------
    groups : int
        The large peaks of all classes.
    bound : int
        The number of markets plus that of classes.
    symmetry : str or None
        The model's symmetries, in words.
    lifted : bool
        Whether they allow more groups than the bound.

    References
    ----------
    Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021), section 6.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> print(fr.long_memory_state(fr.Model()).groups)
    3 loyalty groups; the bound is M + C = 5.
    """

    groups: int
    bound: int
    symmetry: str | None
    lifted: bool

    def __str__(self) -> str:
        count = counted(self.groups, "loyalty group")
        if self.lifted:
            return f"{count}; symmetry ({self.symmetry}) lifts the bound M + C = {self.bound}."
        return f"{count}; the bound is M + C = {self.bound}."


def count_groups(model: Model, peaks: Iterable[Iterable[Sized]]) -> GroupCount:
    """Count the loyalty groups, which are the large peaks. A fast class is one group.

    Parameters
    ----------
    model : Model
        The markets and the traders.
    peaks : iterable of iterable of Peak
        Those of each class.

    Returns
    -------
    GroupCount
        The count, and the paper's bound on it.

    References
    ----------
    Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021), section 6.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> model = fr.Model(theta=(0.5, 0.5, 0.5), T=0.2)
    >>> fr.count_groups(model, fr.classify(model).peaks).groups
    6
    """
    arrays = model.with_slow_r().arrays()
    start = np.zeros((model.classes, model.markets))
    market_twin, class_twin = twins(arrays, start)
    market_image, class_image, mirrored = mirror(arrays, start)
    present = {
        "identical markets": len(set(market_twin)) < model.markets,
        "identical classes": len(set(class_twin)) < model.classes,
        "buyers mirror sellers": mirrored,
    }
    # One condition brings in a whole orbit of peaks. Each class has one orbit for free, and each
    # ratio that symmetry leaves open pays for one more.
    orbits: dict[tuple[int, int], int] = {}
    for c in np.flatnonzero(~model.fast):
        for m in range(model.markets):
            own = (class_twin[c], market_twin[m])
            label = min(own, (class_image[c], market_image[m])) if mirrored else own
            orbits[label] = orbits.get(label, 0) + 1
    by_size = sorted(orbits, key=orbits.__getitem__, reverse=True)
    free = {label[0]: label for label in reversed(by_size)}.values()
    open_ratios = sum(not mirrored or market_image[m] > m for m in set(market_twin))
    paid = [label for label in by_size if label not in free][:open_ratios]
    bound = model.markets + model.classes
    return GroupCount(
        sum(peak.large for each in peaks for peak in each),
        bound,
        ", ".join(name for name, found in present.items() if found) or None,
        sum(orbits[label] for label in (*free, *paid)) + int(model.fast.sum()) > bound,
    )
