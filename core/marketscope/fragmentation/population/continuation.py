"""Solving for the r → 0 state from a nearby one, and following it as learning grows stronger."""

import math
from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from marketscope.arrays import Floats, Ints
from marketscope.fragmentation.model import FAST, ModelArrays
from marketscope.fragmentation.population.balance import Balance, balance
from marketscope.fragmentation.population.groups import (
    Groups,
    carried_weights,
    symmetric_projection,
)
from marketscope.fragmentation.population.ratios import (
    bounded_logs,
    log_ratios,
    ratios_at_home,
    symmetric_part,
)
from marketscope.fragmentation.population.relaxation import largest
from marketscope.fragmentation.theory.escapes import PeakArrays, class_peaks
from marketscope.fragmentation.theory.fast import rewards_at
from marketscope.fragmentation.theory.minimiser import SEGMENTS
from marketscope.fragmentation.theory.symmetry import orbits
from marketscope.fragmentation.theory.trader import Action, is_exact
from marketscope.jit import kernel

_TOLERANCE = 1e-7  # in log f
_MESH_NOISE = 1e-4  # how far a change of mesh in the escape paths can move log f
_ON_THE_WAY = 3e-3  # the tolerance at points that only lead to the one asked for
_ROUGH_SEGMENTS = 16
_MAX_SURVEYS = 60
_WIDEST = 0.2  # the most that log f moves before the peaks are found again
_MAX_FAILURES = 3  # of stops on the way, before the branch is given up
MAX_GAIN = 100.0  # of β P; a trader then strays from a peak once in e^100 rounds
WEAK_GAIN = 1.5  # β P below which a trader has one peak, whatever the ratios
CLOSE_STOPS = 1.07  # the ratio of one stop of a `Branch` to the last, where peaks form


class Symmetry(NamedTuple):
    """What a solver is to keep symmetric."""

    of_ratios: Floats  # (markets, markets), a projection of log f
    labels: Ints  # (classes, markets), equal where attractions are tied

    @staticmethod
    def of(model: ModelArrays) -> "Symmetry":
        # A slow class's r has no bearing on the limit.
        model = model._replace(r=np.where(model.r == FAST, FAST, 0.0))
        start = np.zeros((len(model.r), len(model.theta)))
        return Symmetry(symmetric_part(model), orbits(model, start))

    @staticmethod
    def none(model: ModelArrays) -> "Symmetry":
        classes, markets = len(model.r), len(model.theta)
        return Symmetry(np.eye(markets), np.arange(classes * markets).reshape(classes, markets))


class Point(NamedTuple):
    """Ratios, the peaks that traders have there, and the peaks' weights."""

    logs: Floats  # log f
    peaks: list[PeakArrays]  # for each class
    groups: Groups
    weights: Floats  # (groups,), summing to 1 over each class
    action: Action  # by which the depths were found
    settled: bool = False
    out_of_range: bool = False  # β P was above MAX_GAIN, and this is an earlier point


def survey(model: ModelArrays, logs: Floats, segments: int, action: Action) -> Point:
    """The peaks at these ratios, with each class spread evenly over its deepest."""
    ratios, exact = np.exp(logs), is_exact(action)
    peaks = [class_peaks(model, c, ratios, segments, exact) for c in range(len(model.r))]
    groups = Groups(
        np.repeat(np.arange(len(peaks)), [len(each.depths) for each in peaks]),
        np.concatenate([each.probabilities for each in peaks]),
        np.concatenate([each.depths for each in peaks]),
        np.concatenate([each.slopes for each in peaks]),
        *rewards_at(model, ratios),
    )
    weights = np.concatenate([each.large / max(each.large.sum(), 1) for each in peaks])
    return Point(logs, peaks, groups, weights, action)


def placed(model: ModelArrays, logs: Floats, loyalty: Floats, action: Action) -> Point:
    """The peaks at these ratios, weighted as nearly as they can be to give this loyalty."""
    point = survey(model, logs, SEGMENTS, action)
    classes, choices = point.groups.classes, point.groups.choices
    weights = np.zeros(len(classes))
    for (trader_class, market), share in np.ndenumerate(loyalty):
        weights[np.argmax(choices[:, market] + 2 * (classes == trader_class))] += share
    return point._replace(weights=weights)


def at_home(model: ModelArrays, homes: Sequence[int], action: Action) -> Point:
    """Each class loyal to one market."""
    logs = bounded_logs(ratios_at_home(model, homes))
    return placed(model, logs, np.eye(len(model.theta))[list(homes)], action)


@kernel
def _advance(
    problem: Balance, weights: Floats, radius: float, follow_flow: bool
) -> tuple[Floats, Floats, bool]:
    """The change in log f toward a balance, within `radius`; the weights; whether it gets there."""
    model, groups, projection, anchor, tether = problem
    markets = len(anchor)
    start, step = np.empty(markets + len(weights)), np.empty(markets)
    for m in range(markets):
        start[m] = anchor[m]
    for group in range(len(weights)):
        start[markets + group] = weights[group] if weights[group] > 0 else -groups.depths[group]
    for _ in range(12):
        z, found = balance(Balance(model, groups, projection, anchor, tether), start, follow_flow)
        for m in range(markets):
            step[m] = z[m] - anchor[m]
        length = largest(step)
        if (found and length <= radius) or not follow_flow:
            break
        tether = (1 + tether) * min(max(2.0, 1.5 * length / radius), 30.0) - 1
    for m in range(markets):
        step[m] *= min(1.0, radius / length)
    totals, reached = np.zeros(len(model.r)), np.empty(len(weights))
    for group in range(len(weights)):
        reached[group] = max(z[markets + group], 0.0)
        totals[groups.classes[group]] += reached[group]
    for group in range(len(weights)):
        reached[group] /= totals[groups.classes[group]]
    return step, reached, found and tether == 0 and length <= radius


def solve(
    model: ModelArrays,
    symmetry: Symmetry,
    logs: Floats,
    before: Point,
    *,
    rough: bool = False,
    follow_flow: bool = True,
) -> Iterator[Point]:
    """Iterates from the ratios `logs` with the weights and the action of `before`.

    Each finds the peaks, balances their linear response, and moves the ratios there. Peaks come
    and go on the way, so the moves are kept short enough not to swing back and forth. The last
    may be `settled`.
    """
    radius, last_step = _WIDEST, np.zeros(len(logs))
    for _ in range(_MAX_SURVEYS if follow_flow else _MAX_SURVEYS // 5):
        point = survey(model, logs, _ROUGH_SEGMENTS if rough else SEGMENTS, before.action)
        groups = point.groups
        if not (np.isfinite(groups.depths).all() and all(len(p.depths) for p in point.peaks)):
            yield point
            return
        weights = carried_weights(before.groups, before.weights, groups)
        problem = Balance(model, groups, symmetric_projection(groups, *symmetry), logs, 0.0)
        step, reached, whole = _advance(problem, weights, _WIDEST, follow_flow)
        # The depths jump a little where a path's mesh is doubled, and a state may lie in the gap.
        close = _ON_THE_WAY if rough else _MESH_NOISE if radius < 1e-6 else _TOLERANCE
        if whole and largest(step) < close:
            yield point._replace(logs=logs + rough * step, weights=reached, settled=True)
            return
        if largest(step) > radius:
            step, reached, _ = _advance(problem, weights, radius, follow_flow)
        if step @ last_step < 0 and largest(step) > largest(last_step) / 2:
            radius = max(largest(last_step) / 2, radius / 16)
            step, reached, _ = _advance(problem, weights, radius, follow_flow)
        else:
            radius = min(1.5 * radius, _WIDEST)
        if not (np.isfinite(step).all() and np.isfinite(reached).all()):
            yield point
            return
        before = point._replace(weights=reached)
        yield before
        logs, last_step = logs + step, step


class Branch:
    """The state of a model whose β are all scaled by one factor, followed up from weak learning."""

    def __init__(self, model: ModelArrays, action: Action = "gaussian") -> None:
        self._model, self._symmetry = model, Symmetry.of(model)
        logs = log_ratios(model, np.ones((len(model.r), len(model.theta))))
        self._logs = self._symmetry.of_ratios @ logs
        self._point = survey(model._replace(beta=0 * model.beta), self._logs, SEGMENTS, action)
        self._gain = self._point.groups.rewards.max(axis=1) * model.beta * (model.r != FAST)
        self.gain = float(self._gain.max())  # the highest β P of a slow class, at the full β
        self.scale, self._trend = 0.0, np.zeros(len(logs))

    def leap(self, scale: float, logs: Floats) -> None:
        """Go on from ratios at which each class is known to have one peak."""
        self.scale, self._logs = scale, self._symmetry.of_ratios @ logs
        model = self._model._replace(beta=scale * self._model.beta)
        self._point = survey(model, logs, SEGMENTS, self._point.action)

    def follow(self, scale: float) -> Iterator[Point]:
        """Iterates on the way up to `scale`, the last of which is the state there."""
        if scale * self.gain > MAX_GAIN:
            yield self._point._replace(settled=False, out_of_range=True)
            return
        failures = 0
        while (stop := self._next_stop()) < scale / 1.02:
            failures += not (yield from self._move(stop, rough=True))
            if failures == _MAX_FAILURES:
                return
        yield from self._move(scale, rough=False)

    def jump(self, homes: Sequence[int]) -> Iterator[Point]:
        """Iterates at the model's own β, from each class at its home instead."""
        if self.gain > MAX_GAIN:
            return self.follow(1.0)
        start = at_home(self._model, homes, self._point.action)
        return solve(self._model, Symmetry.none(self._model), start.logs, start)

    def _next_stop(self) -> float:
        """Stops are closest where a class's β P is of order one, where its peaks form."""
        gains = self._gain[self._gain > 0]
        if not len(gains):
            return math.inf
        growth = np.where(gains * self.scale < 4.5, CLOSE_STOPS, 1.15)
        growth[gains * self.scale > 15] = 1.6
        return float(np.maximum(self.scale * growth, WEAK_GAIN / gains).min())

    def _move(self, scale: float, rough: bool) -> Generator[Point, None, bool]:
        model = self._model._replace(beta=scale * self._model.beta)
        stride = math.log(scale / self.scale) if self.scale else 0.0
        guess = self._logs + (stride * self._trend).clip(-0.05, 0.05)
        for point in solve(model, self._symmetry, guess, self._point, rough=rough):
            yield point
        if point.settled:
            if stride > 1e-3:
                self._trend = (point.logs - self._logs) / stride
            self._logs, self._point = point.logs, point
        self.scale = scale
        return point.settled
