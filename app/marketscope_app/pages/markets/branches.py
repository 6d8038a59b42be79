"""Which of the theory's steady states a run is in."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from marketscope import fragmentation as fr
from marketscope.arrays import Floats
from marketscope.steps import Steps
from marketscope_app.compute.jobs import Progress, at_end
from marketscope_app.compute.result_cache import ResultCache
from marketscope_app.pages.auction.steady_state import consistent_steps, steady_state_job

Homes = tuple[int, ...] | None  # a market for each class
_NEARER = 0.8  # than the usual state, so that a run between two doesn't flicker


class Branch(NamedTuple):
    job: Progress[Any]
    homes: Homes = None  # None for the state that the theory gives unasked
    tipped: bool = False  # whether that one is unstable


def nearest_steady_state(cache: ResultCache, model: fr.Model, loyalty: Floats) -> Branch:
    """The state for r → 0 that a run with this loyalty is nearest to."""
    usual, slow = steady_state_job(cache, model), cache.memo(fr.Model.with_slow_r, model)
    return _nearest(usual, loyalty, lambda at: cache.job(consistent_steps, slow, at, quick=True))


def density_for(cache: ResultCache, model: fr.Model, traders: int, loyalty: Floats) -> Branch:
    usual = cache.job(_usual_density, model, traders)
    return _nearest(usual, loyalty, lambda homes: cache.job(_density, model, traders, homes))


def _usual_density(model: fr.Model, traders: int) -> Steps[fr.StationaryDensity | None]:
    """A job of its own kind, so that it keeps its own `latest`."""
    return _density(model, traders, None)


def _density(model: fr.Model, traders: int, homes: Homes) -> Steps[fr.StationaryDensity | None]:
    def tested(density: fr.StationaryDensity) -> fr.StationaryDensity:
        bool(density.stable)  # here, and not in a frame
        return density

    return at_end(fr.stationary_density_steps(model, homes=homes, traders=traders), tested)


def _nearest(
    usual: Progress[Any], loyalty: Floats, solve: Callable[[Homes], Progress[Any]]
) -> Branch:
    def distance(state: Any) -> float:
        comparable = state and state.converged and state.loyalty.shape == loyalty.shape
        return float(np.linalg.norm(state.loyalty - loyalty)) if comparable else np.inf

    homes, first = _homes(loyalty), usual.latest
    if not (homes and first) or (first.stable and _homes(first.loyalty) == homes):
        return Branch(usual)
    other = solve(homes)
    if (state := other.latest) and state.stable and distance(state) < _NEARER * distance(first):
        return Branch(other, homes, first.converged and not first.stable)
    return Branch(usual)


def _homes(loyalty: Floats) -> Homes:
    """The market that clearly leads, among all classes or else within each."""
    overall = loyalty.mean(axis=0)
    if overall.max() > 0.55:
        return (int(overall.argmax()),) * len(loyalty)
    return tuple(loyalty.argmax(axis=1).tolist()) if loyalty.max(axis=1).min() > 0.7 else None
