"""The values of 1/β at which a model's peak structure changes, by the paper's method."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import overload

import numpy as np

from marketscope.fragmentation.model import Model
from marketscope.fragmentation.payoffs import best_scores
from marketscope.fragmentation.phases.column import Column, Ladder, scan_column
from marketscope.fragmentation.phases.plane import INVERSE_BETA, Plane, with_inverse_beta
from marketscope.fragmentation.phases.probes import PaperProbe
from marketscope.fragmentation.phases.structure import Change, Kind, Structure, leanings
from marketscope.fragmentation.theory.trader import Action
from marketscope.frames import DataFrame, from_one, from_rows
from marketscope.steps import Steps, finish, relay, steps_of

_CELLS = 40
_TOLERANCE = 2e-5  # relative to the top of the range


@dataclass(frozen=True)
class Threshold:
    """What happens to one peak as 1/β falls through a value. It is an item of `Thresholds`.

    Attributes
    ----------
    inverse_beta : float
        That value.
    kind : str
        "appears", "vanishes", "turns", "grows", "shrinks", "strong" or "weakens".
    trader_class : int
        Whose peak it is, from 0.
    market : int or None
        That of the peak, from 0; None between the markets.
    past_onset : bool
        Fragmentation is strong already, so only a symmetry can make this value exact.

    References
    ----------
    Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021), section 5.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> fr.thresholds(fr.Model(theta=(0.3, 0.7)), span=(0.25, 0.3))[0].name
    'Class 1: a peak appears at market 2'
    """

    inverse_beta: float
    kind: Kind
    trader_class: int
    market: int | None
    past_onset: bool

    @property
    def beta(self) -> float:
        """One over `inverse_beta`."""
        return 1 / self.inverse_beta

    @property
    def change(self) -> Change:
        return Change(self.kind, self.trader_class, self.market)

    @property
    def name(self) -> str:
        """What happens, in words."""
        return str(self.change)


@dataclass(frozen=True, repr=False)
class Thresholds(Sequence[Threshold]):
    """A sequence of `Threshold`, in order of falling 1/β, from `thresholds`.

    Attributes
    ----------
    found : tuple of Threshold
        Its items.
    span : (float, float)
        The range of 1/β that was searched.
    strong : tuple of (float, float)
        The ranges with strong fragmentation.
    unresolved : tuple of (float, float)
        The ranges that may hide more thresholds.

    References
    ----------
    Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021), section 5.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> fr.thresholds(fr.Model(theta=(0.3, 0.7)), span=(0.25, 0.3)).to_frame()["kind"].tolist()
    ['appears', 'appears', 'strong', 'strong']
    """

    found: tuple[Threshold, ...]
    span: tuple[float, float]
    strong: tuple[tuple[float, float], ...]
    unresolved: tuple[tuple[float, float], ...]

    @property
    def converged(self) -> bool:
        """Whether no range is unresolved."""
        return not self.unresolved

    @property
    def weak_onset(self) -> float | None:
        """The 1/β at which a second peak first appears, if it does."""
        return self.first("appears")

    @property
    def strong_onset(self) -> float | None:
        """The 1/β at which fragmentation first turns strong, if it does."""
        return self.first("strong")

    def first(
        self, kind: Kind, trader_class: int | None = None, market: int | None = None
    ) -> float | None:
        """The highest 1/β of that kind, for any class or market unless one is given."""
        for each in self.found:
            wanted = trader_class in (None, each.trader_class) and market in (None, each.market)
            if wanted and each.kind == kind:
                return each.inverse_beta
        return None

    def to_frame(self) -> DataFrame:
        """A row for each threshold."""
        rows = (
            (t.inverse_beta, t.beta, t.kind, t.trader_class + 1, from_one(t.market), t.past_onset)
            for t in self.found
        )
        return from_rows(["inverse_beta", "beta", "kind", "class", "market", "past_onset"], rows)

    @overload
    def __getitem__(self, index: int) -> Threshold: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Threshold]: ...
    def __getitem__(self, index: int | slice) -> Threshold | Sequence[Threshold]:
        return self.found[index]

    def __len__(self) -> int:
        return len(self.found)

    def __repr__(self) -> str:
        lines = [f"Thresholds for 1/β from {self.span[0]:.4g} to {self.span[1]:.4g}"]
        for each in self.found:
            remark = " (past the strong onset)" if each.past_onset else ""
            lines.append(f"  {each.inverse_beta:.5f}  {each.name}{remark}")
        lines += [f"  unresolved from {low:.5f} to {high:.5f}" for low, high in self.unresolved]
        return "\n".join(lines)


def thresholds(
    model: Model, span: tuple[float, float] | None = None, *, action: Action = "gaussian"
) -> Thresholds:
    """Find where peaks appear and vanish, and where fragmentation turns strong, as 1/β falls.

    The model's own β doesn't matter, save that classes with a β of their own keep their
    proportions.

    Parameters
    ----------
    model : Model
        The markets and the traders.
    span : (float, float), optional
        The lowest and highest 1/β. By default it starts where no trader can have a second peak, and
        ends at a tenth of that.
    action : {"gaussian", "exact"}, default "gaussian"
        The paper's action, or that of the trader's own rules. It decides which peaks are large.

    Returns
    -------
    Thresholds
        With the `weak_onset` and the `strong_onset`.

    Raises
    ------
    ValueError
        If `span` is not a rising pair.

    References
    ----------
    Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021), section 5.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> found = fr.thresholds(fr.Model(theta=(0.5, 0.5, 0.5)), span=(0.24, 0.27))
    >>> round(found.weak_onset, 3), round(found.strong_onset, 3)
    (0.254, 0.252)
    """
    return finish(thresholds_steps(model, span, action=action))


@steps_of(thresholds)
def thresholds_steps(
    model: Model, span: tuple[float, float] | None = None, *, action: Action = "gaussian"
) -> Steps[Thresholds]:
    """`thresholds` in short steps.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> steps = fr.thresholds_steps(fr.Model(theta=(0.3, 0.7)), span=(0.3, 0.4))
    >>> *_, (done, result) = steps
    >>> done
    1.0
    """
    span = checked_span(model, span)
    probe = PaperProbe(with_inverse_beta(model, 1.0).arrays(), action)
    scan = scan_column(probe, Ladder.over(span[1], span[0], _CELLS, _TOLERANCE * span[1]), _phase)
    unknown = Thresholds((), span, (), (span,))
    column = yield from relay(scan, lambda done: (done, unknown))
    yield 1.0, _read(column, span)


def checked_span(model: Model, span: tuple[float, float] | None) -> tuple[float, float]:
    if span is None:
        # A second peak needs βP > 2, and P is at most what a trader earns whose orders all trade.
        highest = max(float(best_scores(model.arrays()).max() / 2), 10 * INVERSE_BETA[0])
        return highest / 10, highest
    if np.shape(span) != (2,):
        raise ValueError(f"span must be the lowest and the highest 1/β, not {repr(span)[:80]}")
    plane = Plane(bottom=span[0], top=span[1])
    return plane.bottom, plane.top


def _phase(structure: Structure) -> Hashable:
    """Past the onset the sizes of peaks mean little, and only their number is followed."""
    return tuple(map(len, structure.peaks)) if any(structure.strong) else leanings(structure).peaks


def _read(column: Column, span: tuple[float, float]) -> Thresholds:
    edges = column.edges.tolist()
    found = [
        Threshold(edge, *change, past_onset=above.regime == "strong")
        for edge, changes, above in zip(
            edges[1:], column.changes[1:], column.structures, strict=True
        )
        for change in changes
        if not any(above.strong) or change.kind in ("appears", "vanishes", "weakens")
    ]
    ranges: dict[str, list[tuple[float, float]]] = defaultdict(list)
    top = 0
    for regime, bands in groupby(structure.regime for structure in column.structures):
        bottom = top + len(list(bands))
        ranges[regime].append((edges[bottom], edges[top]))
        top = bottom
    return Thresholds(tuple(found), span, tuple(ranges["strong"]), tuple(ranges["unresolved"]))
