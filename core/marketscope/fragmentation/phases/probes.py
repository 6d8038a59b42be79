"""The peak structure and market shares of one model at many values of 1/β."""

from collections.abc import Callable, Iterator
from copy import copy
from functools import lru_cache
from itertools import product
from typing import NamedTuple, Protocol

import numpy as np

from marketscope.arrays import Array, Floats
from marketscope.fragmentation.model import Model, ModelArrays
from marketscope.fragmentation.phases.plane import with_inverse_beta
from marketscope.fragmentation.phases.structure import UNRESOLVED, PeakKind, Structure, structure_of
from marketscope.fragmentation.population.continuation import Branch
from marketscope.fragmentation.population.long_memory import LongMemoryState
from marketscope.fragmentation.theory.classification import occupied_peak
from marketscope.fragmentation.theory.dynamics import follow, is_stable_rest
from marketscope.fragmentation.theory.escapes import class_peaks
from marketscope.fragmentation.theory.minimiser import SEGMENTS
from marketscope.fragmentation.theory.peaks import favourite, is_undecided
from marketscope.fragmentation.theory.symmetry import orbits
from marketscope.fragmentation.theory.trader import Action, is_exact
from marketscope.jit import kernel

_SORTS = list(product((False, True), repeat=2))  # whether a peak is large, and whether undecided


class Sample(NamedTuple):
    inverse_beta: float
    structure: Structure
    shares: Floats  # (markets,), of all traders; NaN where the method doesn't know them


class Probe(Protocol):
    def __call__(self, inverse_betas: list[float]) -> Iterator[list[Sample]]:
        """The samples at these falling values, in batches that each take a short while."""


@kernel
def _classify_many(
    model: ModelArrays, relative: Floats, inverse_betas: Floats, segments: int, exact: bool
) -> tuple[Array, Floats, Array, Floats]:
    """The paper's method at each β = `relative` / `inverse_betas`, which overwrites `model.beta`.

    Returns tallies (n, classes, markets + 2, 4) of each of `_SORTS` of peak at each market, then
    at none, then a flag for strong fragmentation; shares (n, markets); convergence; attractions.
    """
    count, classes, markets = len(inverse_betas), len(relative), len(model.theta)
    tallies = np.zeros((count, classes, markets + 2, 4), np.uint8)
    rests = np.zeros((count, classes, markets))
    shares, converged = np.zeros((count, markets)), np.zeros(count, np.bool_)
    start, forever = np.zeros((classes, markets)), np.zeros(1)
    forever[0] = np.inf
    for k in range(count):
        for c in range(classes):
            model.beta[c] = relative[c] / inverse_betas[k]
        attractions, p, ratios, converged[k] = follow(model, start, forever)
        for c in range(len(relative)):
            if not converged[k]:
                break
            peaks = class_peaks(model, c, ratios[0], segments, exact)
            occupied = occupied_peak(peaks, attractions[c])
            converged[k], rivals = peaks.converged, 0
            for peak in range(len(peaks.large)):
                rivals += peaks.large[peak] and peak != occupied
            for peak in range(len(peaks.large)):
                # As in the paper's triangles, a class shares itself out with a single rival.
                large = peaks.large[peak] or (peak == occupied and rivals == 1)
                place = favourite(peaks.probabilities[peak]) % (markets + 1)
                tallies[k, c, place, 2 * large + is_undecided(peaks.probabilities[peak])] += 1
            tallies[k, c, markets + 1, 0] = rivals > 0
            for m in range(markets):
                rests[k, c, m] = attractions[c, m]
                shares[k, m] += np.nan if rivals else model.shares[c] * p[0, c, m]
    return tallies, shares, converged, rests


@lru_cache(4096)
def _structure(tally: bytes, markets: int, stable: bool) -> Structure:
    tallies = np.frombuffer(tally, np.uint8).reshape(-1, markets + 2, 4).tolist()
    peaks = [
        [
            PeakKind(market, *sort)
            for market, counts in zip([*range(markets), None], own, strict=False)
            for sort, count in zip(_SORTS, counts, strict=True)
            for _ in range(count)
        ]
        for own in tallies
    ]
    return structure_of(peaks, (bool(own[-1][0]) for own in tallies), stable)


class PaperProbe:
    """The paper's method, as in `classify`."""

    def __init__(self, model: Model, action: Action = "gaussian") -> None:
        self._model, self._exact = with_inverse_beta(model, 1.0).arrays(), is_exact(action)
        self._relative = self._model.beta.copy()
        ties = orbits(self._model, np.zeros((model.classes, model.markets)))
        self._symmetric = len(np.unique(ties)) < ties.size
        self._batch = max(1, 1000 // (model.markets**3 * model.classes))

    def __call__(self, inverse_betas: list[float]) -> Iterator[list[Sample]]:
        for start in range(0, len(inverse_betas), self._batch):
            batch = inverse_betas[start : start + self._batch]
            *found, rests = _classify_many(
                self._model, self._relative, np.array(batch), SEGMENTS, self._exact
            )
            rows = zip(batch, *found, map(self._is_stable, batch, rests), strict=True)
            yield [
                Sample(value, _structure(tally.tobytes(), len(shares), stable), shares)
                if converged
                else Sample(value, UNRESOLVED, shares * np.nan)
                for value, tally, shares, converged, stable in rows
            ]

    def _is_stable(self, inverse_beta: float, attractions: Floats) -> bool:
        """Only a symmetry can hold the dynamics at a state that isn't."""
        if not self._symmetric:
            return True
        model = self._model._replace(beta=self._relative / inverse_beta)
        return is_stable_rest(model, attractions)


class SelfConsistentProbe:
    """`long_memory_state`, each continued from the nearest sample at a smaller β."""

    def __init__(self, model: Model, action: Action) -> None:
        self._model = with_inverse_beta(model, 1.0)
        self._branches = {np.inf: Branch(self._model.arrays(), action)}

    def __call__(self, inverse_betas: list[float]) -> Iterator[list[Sample]]:
        for value in inverse_betas:
            branch = copy(self._branches[min(known for known in self._branches if known > value)])
            for point in branch.follow(1 / value):  # noqa: B007
                yield []
            self._branches[value] = branch
            state = LongMemoryState(with_inverse_beta(self._model, value), point)
            shares = state.shares if state.converged else np.full(self._model.markets, np.nan)
            yield [Sample(value, structure_in(state), shares)]


def structure_in(state: LongMemoryState) -> Structure:
    if not state.converged:
        return UNRESOLVED
    peaks = [[PeakKind(p.market, p.large, p.undecided) for p in own] for own in state.peaks]
    return structure_of(peaks, (each == "strong" for each in state.class_regimes), state.stable)


PROBES: dict[str, Callable[[Model, Action], Probe]] = {
    "paper": PaperProbe,
    "self-consistent": SelfConsistentProbe,
}
