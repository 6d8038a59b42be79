"""Solving for the r → 0 state from a nearby one, and following it as learning grows stronger."""

import math
from collections.abc import Generator, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from marketscope.arrays import Floats, Ints
from marketscope.fragmentation.loans import borrow, give_back
from marketscope.fragmentation.model import FAST, ModelArrays
from marketscope.fragmentation.population.balance import Balance, balance
from marketscope.fragmentation.population.groups import (
    Groups,
    carried_weights,
    groups_of,
    symmetric_projection,
)
from marketscope.fragmentation.population.ratios import (
    bounded_logs,
    log_ratios,
    ratios_at_home,
    symmetric_part,
)
from marketscope.fragmentation.population.relaxation import largest
from marketscope.fragmentation.theory.escapes import (
    EVERY_CLASS,
    NO_CLASS,
    Escapes,
    PeakArrays,
    peaks_at,
)
from marketscope.fragmentation.theory.symmetry import orbits
from marketscope.fragmentation.theory.trader import Action, is_exact
from marketscope.jit import kernel

_MESH_NOISE = 1e-4  # how far a change of mesh in the escape paths can move log f
_MAX_SURVEYS = 60
_WIDEST = 0.2  # the most that log f moves before the peaks are found again
_MAX_FAILURES = 3  # of stops on the way, before the branch is given up
MAX_GAIN = 100.0  # of β P; a trader then strays from a peak once in e^100 rounds
WEAK_GAIN = 1.5  # β P below which a trader has one peak, whatever the ratios
CLOSE_STOPS = 1.07  # the ratio of one stop of a `Branch` to the last, where peaks form


class Care(NamedTuple):
    """How closely a state is solved for."""

    tolerance: float  # in log f
    all_depths: int  # see `Escapes`


IN_FULL = Care(1e-7, EVERY_CLASS)
ROUGH_DEPTHS = Care(1e-7, NO_CLASS)  # the same peaks, weights and ratios
_ON_THE_WAY = Care(3e-3, NO_CLASS)  # at points that only lead to the one asked for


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
    peaks: PeakArrays  # of each class
    groups: Groups
    weights: Floats  # (groups,), summing to 1 over each class
    exact: bool  # whether the depths are by the exact action
    settled: bool = False
    out_of_range: bool = False  # β P was above MAX_GAIN, and this is an earlier point


def survey(model: ModelArrays, logs: Floats, escapes: Escapes) -> Point:
    """The peaks at these ratios, with each class spread evenly over its deepest."""
    peaks = peaks_at(model, np.exp(logs), escapes)
    classes, large = peaks.owners, peaks.depths == 0
    weights = large / np.maximum(np.bincount(classes, large), 1)[classes]
    return Point(logs, peaks, groups_of(model, logs, peaks), weights, escapes.exact)


def placed(model: ModelArrays, logs: Floats, loyalty: Floats, exact: bool) -> Point:
    """The peaks at these ratios, weighted as nearly as they can be to give this loyalty."""
    point = survey(model, logs, Escapes(exact, NO_CLASS))
    classes, choices = point.groups.classes, point.groups.choices
    weights = np.zeros(len(classes))
    for (trader_class, market), share in np.ndenumerate(loyalty):
        weights[np.argmax(choices[:, market] + 2 * (classes == trader_class))] += share
    return point._replace(weights=weights)


def at_home(model: ModelArrays, homes: Sequence[int], exact: bool) -> Point:
    """Each class loyal to one market."""
    logs = bounded_logs(ratios_at_home(model, homes))
    return placed(model, logs, np.eye(len(model.theta))[list(homes)], exact)


class Advance(NamedTuple):
    groups: Groups
    step: Floats  # in log f
    length: float  # its largest entry; inf if anything is not a number
    weights: Floats
    whole: bool  # whether it gets to the balance


@kernel
def advance_from(
    model: ModelArrays,
    symmetry: Symmetry,
    logs: Floats,
    peaks: PeakArrays,
    before: tuple[Groups, Floats],
    radius: float,
    follow_flow: bool,
) -> Advance:
    """A step of at most `radius` toward a balance of the peaks at `logs`, from earlier weights."""
    groups = groups_of(model, logs, peaks)
    weights = carried_weights(before[0], before[1], groups)
    owned = model, groups, symmetric_projection(groups, symmetry.of_ratios, symmetry.labels), logs
    lent, tether, markets = borrow(owned), 0.0, len(logs)
    start, step = np.empty(markets + len(weights)), np.empty(markets)
    for m in range(markets):
        start[m] = logs[m]
    for group in range(len(weights)):
        start[markets + group] = weights[group] if weights[group] > 0 else -groups.depths[group]
    for _ in range(12):
        z, found = balance(Balance(lent[0], lent[1], lent[2], lent[3], tether), start, follow_flow)
        for m in range(markets):
            step[m] = z[m] - logs[m]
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
    give_back(owned)
    taken = largest(step) if largest(reached) < math.inf else math.inf
    return Advance(groups, step, taken, reached, found and tether == 0 and length <= radius)


def solve(
    model: ModelArrays,
    symmetry: Symmetry,
    logs: Floats,
    before: Point,
    *,
    care: Care = IN_FULL,
    follow_flow: bool = True,
) -> Iterator[Point]:
    """Iterates from the ratios `logs` with the weights and the action of `before`.

    Each finds the peaks, balances their linear response, and moves the ratios there. Peaks come
    and go on the way, so the moves are kept short enough not to swing back and forth. The last
    may be `settled`.
    """
    large = before.groups.classes[before.weights > 0].tolist()
    split = sum(1 << c for c in {*large} if large.count(c) > 1)  # rough depths won't do for those
    radius, escapes, last = _WIDEST, Escapes(before.exact, care.all_depths | split), None
    for _ in range(_MAX_SURVEYS if follow_flow else _MAX_SURVEYS // 5):
        peaks = peaks_at(model, np.exp(logs), escapes)
        if math.inf in peaks.depths.tolist() or len({*peaks.owners.tolist()}) < len(model.r):
            break
        advance = partial(
            advance_from, model, symmetry, logs, peaks, (before.groups, before.weights)
        )
        move = advance(_WIDEST, follow_flow)
        # The depths jump a little where a path's mesh is doubled, and a state may lie in the gap.
        close = max(care.tolerance, _MESH_NOISE) if radius < 1e-6 else care.tolerance
        if move.whole and move.length < close:
            yield Point(
                logs + move.step, peaks, move.groups, move.weights, before.exact, settled=True
            )
            return
        if move.length > radius:
            move = advance(radius, follow_flow)
        if last and move.step @ last.step < 0 and move.length > last.length / 2:
            radius = max(last.length / 2, radius / 16)
            move = advance(radius, follow_flow)
        else:
            radius = min(1.5 * radius, _WIDEST)
        if move.length == math.inf:
            break
        yield (before := Point(logs, peaks, move.groups, move.weights, before.exact))
        logs, last = logs + move.step, move
    else:
        return
    yield survey(model, logs, escapes)


class Branch:
    """The state of a model whose β are all scaled by one factor, followed up from weak learning."""

    def __init__(
        self, model: ModelArrays, action: Action = "gaussian", care: Care = IN_FULL
    ) -> None:
        self._model, self._symmetry, self._care = model, Symmetry.of(model), care
        self._escapes = Escapes(is_exact(action), NO_CLASS)
        logs = log_ratios(model, np.ones((len(model.r), len(model.theta))))
        self._logs = self._symmetry.of_ratios @ logs
        self._point = survey(model._replace(beta=0 * model.beta), self._logs, self._escapes)
        gains = self._point.groups.rewards.max(axis=1) * model.beta
        self._gains = gains[(model.r != FAST) & (gains > 0)].tolist()
        self.gain = max(self._gains, default=0.0)  # the highest β P of a slow class, at the full β
        self.scale, self._trend = 0.0, np.zeros(len(logs))

    def leap(self, scale: float, logs: Floats) -> None:
        """Go on from ratios at which each class is known to have one peak."""
        self.scale, self._logs = scale, self._symmetry.of_ratios @ logs
        model = self._model._replace(beta=scale * self._model.beta)
        self._point = survey(model, logs, self._escapes)

    def follow(self, scale: float) -> Iterator[Point]:
        """Iterates on the way up to `scale`, the last of which is the state there."""
        if scale * self.gain > MAX_GAIN:
            yield self._point._replace(settled=False, out_of_range=True)
            return
        failures = 0
        while (stop := self._next_stop()) < scale / 1.02:
            failures += not (yield from self._move(stop, _ON_THE_WAY))
            if failures == _MAX_FAILURES:
                return
        yield from self._move(scale, self._care)

    def jump(self, homes: Sequence[int]) -> Iterator[Point]:
        """Iterates at the model's own β, from each class at its home instead."""
        if self.gain > MAX_GAIN:
            return self.follow(1.0)
        start = at_home(self._model, homes, self._point.exact)
        return solve(self._model, Symmetry.none(self._model), start.logs, start)

    def _next_stop(self) -> float:
        """Stops are closest where a class's β P is of order one, where its peaks form."""
        stop = math.inf
        for gain in self._gains:
            growth = CLOSE_STOPS if gain * self.scale < 4.5 else 1.15
            growth = 1.6 if gain * self.scale > 15 else growth
            stop = min(stop, max(self.scale * growth, WEAK_GAIN / gain))
        return stop

    def _move(self, scale: float, care: Care) -> Generator[Point, None, bool]:
        model = self._model._replace(beta=scale * self._model.beta)
        stride = math.log(scale / self.scale) if self.scale else 0.0
        guess = self._logs + (stride * self._trend).clip(-0.05, 0.05)
        for point in solve(model, self._symmetry, guess, self._point, care=care):
            yield point
        if point.settled:
            if stride > 1e-3:
                self._trend = (point.logs - self._logs) / stride
            self._logs, self._point = point.logs, point
        self.scale = scale
        return point.settled
