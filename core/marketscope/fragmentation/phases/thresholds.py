"""The values of 1/β at which a model's peak structure changes, by the paper's method."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import overload

import numpy as np

from marketscope.fragmentation.model import Model
from marketscope.fragmentation.payoffs import best_scores
from marketscope.fragmentation.phases.column import Column, scan_column
from marketscope.fragmentation.phases.plane import INVERSE_BETA, Plane
from marketscope.fragmentation.phases.probes import PaperProbe
from marketscope.fragmentation.phases.structure import Change, Kind, Structure, leanings
from marketscope.fragmentation.theory.trader import Action
from marketscope.steps import Steps, finish, relay

_CELLS = 40
_TOLERANCE = 2e-5  # relative to the top of the range


@dataclass(frozen=True)
class Threshold:
    """What happens to one peak as β rises through `beta`."""

    inverse_beta: float
    kind: Kind
    trader_class: int
    market: int | None
    past_onset: bool  # fragmentation is strong already, so only symmetry can make this exact

    @property
    def beta(self) -> float:
        return 1 / self.inverse_beta

    @property
    def change(self) -> Change:
        return Change(self.kind, self.trader_class, self.market)

    @property
    def name(self) -> str:
        return str(self.change)


@dataclass(frozen=True, repr=False)
class Thresholds(Sequence[Threshold]):
    """The thresholds within `span`, in order of falling 1/β."""

    found: tuple[Threshold, ...]
    span: tuple[float, float]
    strong: tuple[tuple[float, float], ...]  # ranges of 1/β with strong fragmentation
    unresolved: tuple[tuple[float, float], ...]  # ranges that may hide more thresholds

    @property
    def converged(self) -> bool:
        return not self.unresolved

    @property
    def weak_onset(self) -> float | None:
        """The 1/β at which a second peak first appears, if it does."""
        return self.first("appears")

    @property
    def strong_onset(self) -> float | None:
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
            remark = " (past the strong onset)" * each.past_onset
            lines.append(f"  {each.inverse_beta:.5f}  {each.name}{remark}")
        lines += [f"  unresolved from {low:.5f} to {high:.5f}" for low, high in self.unresolved]
        return "\n".join(lines)


def thresholds(
    model: Model, span: tuple[float, float] | None = None, *, action: Action = "gaussian"
) -> Thresholds:
    """Where peaks appear and vanish, and where fragmentation turns strong, as 1/β falls.

    The model's own β doesn't matter, save that classes with a β of their own keep their
    proportions. By default `span` starts where no trader can have a second peak, and ends at a
    tenth of that. The `action`, "gaussian" or "exact", moves only the changes in a peak's size.
    """
    return finish(thresholds_steps(model, span, action=action))


def thresholds_steps(
    model: Model, span: tuple[float, float] | None = None, *, action: Action = "gaussian"
) -> Steps[Thresholds]:
    span = checked_span(model, span)
    grid = np.linspace(*span, _CELLS + 1)[::-1]
    scan = scan_column(PaperProbe(model, action), grid, _TOLERANCE * span[1], _phase)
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
