"""The steady state for r → 0, with peak weights and ratios that fit each other."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from marketscope.arrays import Floats
from marketscope.fragmentation.model import Model, ModelArrays
from marketscope.fragmentation.payoffs import class_moments, takings
from marketscope.fragmentation.population.continuation import MAX_GAIN, Branch, Point
from marketscope.fragmentation.population.ratios import ratios_of, why_no_ratios
from marketscope.fragmentation.population.stability import is_stable
from marketscope.fragmentation.theory.classification import Fragmentation, Regime
from marketscope.fragmentation.theory.counting import GroupCount, count_groups
from marketscope.fragmentation.theory.fast import fast_loyalty
from marketscope.fragmentation.theory.peaks import Peak, peaks_frame, peaks_from
from marketscope.fragmentation.theory.trader import Action
from marketscope.frames import DataFrame
from marketscope.steps import Steps, finish, steps_of


@dataclass(frozen=True, eq=False, repr=False)
class WeightedPeak(Peak):
    """A `Peak` of a `LongMemoryState`. It is `large` if any traders stay in it.

    Attributes
    ----------
    weight : float
        The share of its class that stays in it as r → 0.

    References
    ----------
    The manual, docs/beyond-the-paper.md.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> [round(peak.weight, 2) for peak in fr.long_memory_state(fr.Model()).peaks[0]]
    [0.04, 0.96]
    """

    weight: float

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, weight={self.weight:.4g})"


class LongMemoryState(Fragmentation):
    """A steady state for r → 0, from `long_memory_state`.

    Unless it is `converged`, it is only the solver's last try, and `reason` says what is wrong.

    Attributes
    ----------
    model : Model
        That it was worked out for.

    References
    ----------
    The manual, docs/beyond-the-paper.md.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> state = fr.long_memory_state(fr.Model())
    >>> state.regime, state.stable, state.shares.round(2)
    ('strong', True, array([0.11, 0.81, 0.09]))
    """

    def __init__(self, model: Model, point: Point) -> None:
        self.model, self._point = model, point

    @cached_property
    def _arrays(self) -> ModelArrays:
        return self.model.arrays()

    @cached_property
    def ratios(self) -> Floats:
        """(markets,): buyers per seller."""
        return ratios_of(self._point.logs)

    @property
    def out_of_range(self) -> bool:
        """Whether β is past the solver's limit, so that nothing was tried."""
        return self._point.out_of_range

    @property
    def converged(self) -> bool:
        """Whether it can be trusted."""
        return not self.reason

    @property
    def reason(self) -> str:
        """What is wrong with the state, if anything."""
        return shortcoming(self._arrays, self._point, self.shares)

    @cached_property
    def peaks(self) -> list[list[WeightedPeak]]:
        """Those of each class."""
        weights = iter(self._point.weights.tolist())
        return [
            [
                WeightedPeak(p.position, p.probabilities, p.market, 0.0 if w else p.depth, w > 0, w)
                for p, w in zip(own, weights, strict=False)
            ]
            for own in peaks_from(self._point.peaks)
        ]

    @cached_property
    def loyalty(self) -> Floats:
        """(classes, markets): the share with its highest attraction at each. Ties are shared."""
        return self._class_means(self._favourites())

    @property
    def undecided(self) -> Floats:
        """(classes, markets): the part of `loyalty` that is in undecided peaks."""
        undecided = [[peak.undecided] for peaks in self.peaks for peak in peaks]
        return self._class_means(self._favourites() * undecided)

    @cached_property
    def shares(self) -> Floats:
        """(markets,): the share of all traders who go to each market in a round."""
        return shares_at(self._arrays, self._point)

    @property
    def trades(self) -> Floats:
        """(markets,): the trades in a round, for each trader of the whole population."""
        return takings(self._arrays, self.shares, self.ratios).trades

    @property
    def revenue(self) -> Floats:
        """(markets,): the fees taken in a round, for each trader of the whole population."""
        return takings(self._arrays, self.shares, self.ratios).revenue

    @property
    def scores(self) -> Floats:
        """(classes,): the mean score per round."""
        arrays, ratios = self._arrays, np.exp(self._point.logs)
        means = [class_moments(arrays, c, ratios)[0] for c in range(self.model.classes)]
        return (self._class_means(self._point.groups.choices) * means).sum(axis=1)

    @property
    def concentration(self) -> float:
        """Σ shares², Herfindahl's index: 1/M for equal markets, 1 for a monopoly."""
        return float(self.shares @ self.shares)

    @property
    def class_regimes(self) -> list[Regime]:
        return [
            "strong"
            if sum(peak.large for peak in peaks) > 1
            else ("weak" if len(peaks) > 1 else "unfragmented")
            for peaks in self.peaks
        ]

    @property
    def groups(self) -> GroupCount:
        """The large peaks, counted against the bound M + C."""
        return count_groups(self.model, self.peaks)

    @cached_property
    def stable(self) -> bool:
        """Whether small changes of the weights and ratios die out, symmetric or not."""
        return self.converged and is_stable(self._arrays, self._point)

    def to_frame(self) -> DataFrame:
        """A row for each peak of each class."""
        return peaks_frame(self.peaks, "weight")

    def _favourites(self) -> Floats:
        """(groups, markets): the share of each group whose highest attraction is each market's."""
        groups, ratios = self._point.groups, np.exp(self._point.logs)
        attractions = self._point.peaks.attractions
        best = attractions > attractions.max(axis=1, keepdims=True) - 1e-9
        favourites = best / best.sum(axis=1, keepdims=True)
        for group in np.flatnonzero(self.model.fast[groups.classes]):
            c, choices = groups.classes[group], groups.choices[group]
            favourites[group] = fast_loyalty(self._arrays, c, ratios, choices)
        return favourites

    def _class_means(self, values: Floats) -> Floats:
        members = self._point.groups.classes == np.arange(self.model.classes)[:, None]
        return (members * self._point.weights) @ values

    def __repr__(self) -> str:
        return (
            f"LongMemoryState(regime={self.regime!r}, ratios={self.ratios.round(4).tolist()}, "
            f"loyalty={self.loyalty.round(4).tolist()}, converged={self.converged})"
        )


def shares_at(model: ModelArrays, point: Point) -> Floats:
    """The share of all traders who go to each market."""
    return (model.shares[point.groups.classes] * point.weights) @ point.groups.choices


def shortcoming(model: ModelArrays, point: Point, shares: Floats) -> str:
    """What is wrong with a state that has these shares, if anything."""
    if point.out_of_range:
        return f"β is too large: the limit r → 0 is solved up to β × mean score = {MAX_GAIN:g}"
    if reason := why_no_ratios(model, ratios_of(point.logs), shares):
        return reason
    if not point.settled:
        return "no ratios and peak weights were found that fit each other"
    if not point.peaks.converged.all():
        return "an escape path between two peaks was not resolved"
    return ""


def long_memory_state(
    model: Model, *, homes: Sequence[int] | None = None, action: Action = "gaussian"
) -> LongMemoryState:
    """Find the state for r → 0, with peak weights and ratios that fit each other.

    It is the one that is reached by raising β slowly from 0. It keeps the model's symmetries, even
    where that makes it unstable. If its branch ends on the way, it goes on from the state to which
    the population then relaxes. A fast class keeps its r = 1, and has one peak.

    Parameters
    ----------
    model : Model
        The markets and the traders.
    homes : sequence of int, optional
        A market for each class, to start from a population that is loyal to those.
    action : {"gaussian", "exact"}, default "gaussian"
        The paper's action, or that of the trader's own rules. It decides which peaks are large.

    Returns
    -------
    LongMemoryState
        Check that it has `converged`.

    Raises
    ------
    ValueError
        If `homes` doesn't fit the model.

    References
    ----------
    The manual, docs/beyond-the-paper.md.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> fr.long_memory_state(fr.Model(theta=(0.3, 0.35, 0.7), T=0.21)).loyalty.round(3)
    array([[0.042, 0.958, 0.   ],
           [0.   , 1.   , 0.   ]])
    """
    return finish(long_memory_state_steps(model, homes=homes, action=action))


@steps_of(long_memory_state)
def long_memory_state_steps(
    model: Model, *, homes: Sequence[int] | None = None, action: Action = "gaussian"
) -> Steps[LongMemoryState]:
    """`long_memory_state` in short steps. Results before the last are not `converged`.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> steps = fr.long_memory_state_steps(fr.Model())
    >>> *_, (done, result) = steps
    >>> done
    1.0
    """
    model = model.replace()
    branch = Branch(model.arrays(), action)
    for point in branch.follow(1.0) if homes is None else branch.jump(homes):
        yield 0.95 * branch.scale, LongMemoryState(model, point._replace(settled=False))
    yield 1.0, LongMemoryState(model, point)


def long_memory_column(
    model: Model, betas: Iterable[float], *, action: Action = "gaussian"
) -> Iterator[LongMemoryState]:
    """Find `long_memory_state` at several β, each continued from the one before.

    Parameters
    ----------
    model : Model
        The markets and the traders.
    betas : iterable of float
        In rising order.
    action : {"gaussian", "exact"}, default "gaussian"
        The paper's action, or that of the trader's own rules. It decides which peaks are large.

    Yields
    ------
    LongMemoryState
        One for each β.

    Raises
    ------
    ValueError
        If `betas` fall.

    References
    ----------
    The manual, docs/beyond-the-paper.md.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> [state.regime for state in fr.long_memory_column(fr.Model(), [3, 5])]
    ['unfragmented', 'strong']
    """
    branch = Branch(model.replace(beta=1.0).arrays(), action)
    for beta in betas:
        here = model.replace(beta=beta)
        if beta < branch.scale:
            raise ValueError(f"betas must rise, but {beta:g} comes after {branch.scale:g}")
        yield LongMemoryState(here, deque(branch.follow(float(beta)), maxlen=1)[0])
