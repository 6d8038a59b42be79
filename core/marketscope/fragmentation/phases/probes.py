"""The peak structure and market shares of one model at many values of 1/β."""

import math
from collections.abc import Callable, Iterator
from copy import copy
from functools import lru_cache
from typing import NamedTuple, Protocol

import numpy as np

from marketscope.arrays import Array, Floats, Ints
from marketscope.fragmentation.loans import borrow
from marketscope.fragmentation.model import ModelArrays
from marketscope.fragmentation.phases.structure import UNRESOLVED, PeakKind, Structure, structure_of
from marketscope.fragmentation.population.continuation import ROUGH_DEPTHS, Branch
from marketscope.fragmentation.population.long_memory import (
    LongMemoryState,
    shares_at,
    shortcoming,
)
from marketscope.fragmentation.population.stability import is_stable
from marketscope.fragmentation.theory.classification import occupied_peaks
from marketscope.fragmentation.theory.dynamics import are_stable, follow_to_rest
from marketscope.fragmentation.theory.escapes import NO_CLASS, Escapes, PeakArrays, find_peaks
from marketscope.fragmentation.theory.peaks import INDIFFERENT, favourite, is_undecided
from marketscope.fragmentation.theory.symmetry import orbits
from marketscope.fragmentation.theory.trader import Action, at_beta, is_exact
from marketscope.jit import kernel

_BATCH_WORK = 4000  # points × classes × markets³ that take a few milliseconds


class Finding(NamedTuple):
    structure: Structure
    shares: list[float]  # of all traders at each market; NaN where the method doesn't know them


class Probe(Protocol):
    def __call__(self, inverse_betas: list[float]) -> Iterator[list[Finding]]:
        """The findings at these falling values, in batches that each take a short while."""


class _Rests(NamedTuple):
    attractions: Floats  # (n, classes, markets)
    ratios: Floats  # (n, markets)
    shares: Floats  # (n, markets)
    converged: Array  # (n,)


@kernel
def _settle_each(model: ModelArrays, betas: Floats) -> _Rests:
    (count, classes), markets = betas.shape, len(model.theta)
    attractions, ratios = np.empty((count, classes, markets)), np.empty((count, markets))
    shares, converged = np.zeros((count, markets)), np.empty(count, np.bool_)
    for row in range(count):
        course = follow_to_rest(at_beta(borrow(model), betas[row]))
        converged[row] = course.complete
        for m in range(markets):
            ratios[row, m] = course.ratios[0, m]
            for c in range(classes):
                attractions[row, c, m] = course.attractions[c, m]
                shares[row, m] += model.shares[c] * course.probabilities[0, c, m]
    return _Rests(attractions, ratios, shares, converged)


@kernel
def _paper_sizes(peaks: PeakArrays, attractions: Floats) -> tuple[Array, Array]:
    """Which peaks are large, and which traders have a large one beside that where they sit."""
    occupied, first = occupied_peaks(peaks, attractions), 0
    large, strong = np.empty(len(peaks.owners), np.bool_), np.zeros(len(occupied), np.bool_)
    for owner in range(len(occupied)):
        end, rivals = first, 0
        while end < len(large) and peaks.owners[end] == owner:
            large[end] = peaks.depths[end] == 0
            rivals, end = rivals + (large[end] and end - first != occupied[owner]), end + 1
        # As in the paper's triangles, a class shares itself out with a single rival.
        if rivals == 1 and occupied[owner] >= 0:
            large[first + occupied[owner]] = True
        strong[owner], first = rivals > 0, end
    return large, strong


@kernel
def _describe(peaks: PeakArrays, large: Array, classes: int) -> tuple[Ints, Ints]:
    """For each peak its class and `PeakKind`, (peaks, 4); and where those of each point end."""
    kinds = np.empty((len(large), 4), np.int64)
    ends = np.zeros(len(peaks.converged) // classes + 1, np.int64)
    for peak in range(len(large)):
        point, kinds[peak, 0] = divmod(peaks.owners[peak], classes)
        kinds[peak, 1], kinds[peak, 2] = favourite(peaks.probabilities[peak]), large[peak]
        kinds[peak, 3] = is_undecided(peaks.probabilities[peak])
        ends[point + 1] += 1
    for point in range(1, len(ends)):
        ends[point] += ends[point - 1]
    return kinds, ends


@lru_cache(4096)
def _structure(kinds: bytes, strong: tuple[bool, ...], stable: bool) -> Structure:
    peaks: list[list[PeakKind]] = [[] for _ in strong]
    for c, market, large, undecided in np.frombuffer(kinds, np.int64).reshape(-1, 4).tolist():
        place = None if market == INDIFFERENT else market
        peaks[c].append(PeakKind(place, bool(large), bool(undecided)))
    return structure_of(peaks, strong, stable)


class PaperProbe:
    """The paper's method, as in `classify`. `model` has its β for 1/β = 1."""

    def __init__(self, model: ModelArrays, action: Action = "gaussian") -> None:
        self._model, self._escapes = model, Escapes(is_exact(action), NO_CLASS)
        classes, markets = len(model.r), len(model.theta)
        ties = orbits(model, np.zeros((classes, markets)))
        self._symmetric = len(set(ties.flat)) < ties.size
        self._batch = max(1, _BATCH_WORK // (classes * markets**3))
        self._unknown = [math.nan] * markets

    def __call__(self, inverse_betas: list[float]) -> Iterator[list[Finding]]:
        for start in range(0, len(inverse_betas), self._batch):
            batch = np.array(inverse_betas[start : start + self._batch])
            yield list(self._findings(self._model.beta / batch[:, None]))

    def _findings(self, betas: Floats) -> Iterator[Finding]:
        rests, classes = _settle_each(self._model, betas), betas.shape[1]
        peaks = find_peaks(self._model, betas, rests.ratios, self._escapes)
        large, strong = _paper_sizes(peaks, rests.attractions.reshape(betas.size, -1))
        kinds, ends = _describe(peaks, large, classes)
        converged = rests.converged & peaks.converged.reshape(-1, classes).all(axis=1)
        stable = converged
        if self._symmetric:  # nothing else can hold the dynamics at a state that isn't stable
            stable = are_stable(self._model, betas, rests.attractions)
        rows = converged.tolist(), strong.reshape(-1, classes).tolist(), rests.shares.tolist()
        for row, (resolved, split, shares) in enumerate(zip(*rows, strict=True)):
            if not resolved:
                yield Finding(UNRESOLVED, self._unknown)
                continue
            own = kinds[ends[row] : ends[row + 1]].tobytes()
            structure = _structure(own, (*split,), bool(stable[row]))
            yield Finding(structure, self._unknown if any(split) else shares)


class SelfConsistentProbe:
    """`long_memory_state`, each continued from the nearest one that is known at a smaller β."""

    def __init__(self, model: ModelArrays, action: Action) -> None:
        self._model, self._branches = model, {np.inf: Branch(model, action, ROUGH_DEPTHS)}

    def __call__(self, inverse_betas: list[float]) -> Iterator[list[Finding]]:
        for value in inverse_betas:
            branch = copy(self._branches[min(known for known in self._branches if known > value)])
            for point in branch.follow(1 / value):  # noqa: B007
                yield []
            self._branches[value] = branch
            model = self._model._replace(beta=self._model.beta / value)
            shares, classes = shares_at(model, point), len(model.r)
            if shortcoming(model, point, shares):
                yield [Finding(UNRESOLVED, [math.nan] * len(shares))]
                continue
            large = point.weights > 0
            strong = (np.bincount(point.groups.classes, large) > 1).tolist()
            kinds = _describe(point.peaks, large, classes)[0].tobytes()
            yield [Finding(_structure(kinds, (*strong,), is_stable(model, point)), shares.tolist())]


def structure_in(state: LongMemoryState) -> Structure:
    if not state.converged:
        return UNRESOLVED
    peaks = [[PeakKind(p.market, p.large, p.undecided) for p in own] for own in state.peaks]
    return structure_of(peaks, (each == "strong" for each in state.class_regimes), state.stable)


PROBES: dict[str, Callable[[ModelArrays, Action], Probe]] = {
    "paper": PaperProbe,
    "self-consistent": SelfConsistentProbe,
}
