"""What can be swept. A study is a function from groups of parameters to named results."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, get_type_hints

import numpy as np

from marketscope import fragmentation as fr
from marketscope import stats
from marketscope import volatility as vo
from marketscope.arrays import Floats
from marketscope.experiments.estimators import Estimators, RunSettings
from marketscope.fields import Real, Whole
from marketscope.fragmentation.model import TERMS
from marketscope.fragmentation.phases.thresholds import thresholds
from marketscope.parameters import Parameters

Results = dict[str, Any]


@dataclass(frozen=True)
class Study:
    """What a sweep does in each run. `STUDIES` has them by name, and `study` adds one.

    Attributes
    ----------
    name : str
        Under which it is registered.
    measure : callable
        From groups of parameters to named results.
    groups : tuple of type
        Those of `measure`'s arguments.
    headline : str
        The result that is plotted unless another is asked for. If empty, the first is.

    References
    ----------
    The manual, docs/sweeps.md.

    Examples
    --------
    >>> from marketscope.experiments import sweeps
    >>> sweeps.STUDIES["simulation"].headline
    'share'
    """

    name: str
    measure: Callable[..., Mapping[str, Any]]
    groups: tuple[type[Parameters], ...] = ()
    headline: str = ""

    @property
    def random(self) -> bool:
        return any("seed" in group.fields() for group in self.groups)

    @property
    def built_in(self) -> bool:
        return self.measure.__module__ == __name__


STUDIES: dict[str, Study] = {}


def study(
    name: str, headline: str = ""
) -> Callable[[Callable[..., Results]], Callable[..., Results]]:
    """Register a function as a study. Its arguments must be annotated with `Parameters` classes.

    It returns numbers, words or arrays by name; an array becomes a column for each entry. A field
    called `seed` gets a different value in every run. A mean duration `x` can come with `x_total`,
    the time observed, and `x_ends`, the spells that ended in it; runs are then pooled by those.
    Where a run has one spell, `x_ends` is True or False, and `x` also has survival curves.

    Parameters
    ----------
    name : str
        For `Sweep`.
    headline : str, optional
        The result to plot unless another is asked for; by default the first.

    Returns
    -------
    callable
        A decorator, which leaves the function as it is.

    Raises
    ------
    ValueError
        If an argument lacks such an annotation.

    References
    ----------
    The manual, docs/sweeps.md.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> from marketscope.experiments import sweeps
    >>> @sweeps.study("spread")
    ... def spread(model: fr.Model):
    ...     return {"width": max(model.theta) - min(model.theta)}
    >>> sweep = sweeps.Sweep("spread", {"theta_1": [0, 0.2]})
    >>> sweep.run(workers=0, progress=False).table["width"].round(1).tolist()
    [0.7, 0.5]
    """

    def register(measure: Callable[..., Results]) -> Callable[..., Results]:
        STUDIES[name] = study_of(measure, name, headline)
        return measure

    return register


def study_of(measure: Callable[..., Results], name: str, headline: str) -> Study:
    hints = get_type_hints(measure)
    for argument in (arguments := inspect.signature(measure).parameters):
        if not (isinstance(kind := hints.get(argument), type) and issubclass(kind, Parameters)):
            raise ValueError(
                f"the argument {argument!r} of {name} needs a class of parameters as its "
                "annotation, such as fr.Model or fr.Run"
            )
    return Study(name, measure, tuple(hints[argument] for argument in arguments), headline)


class Duration(Parameters):
    rounds = Whole(20_000, bounds=(1, 10**9), label="Rounds", doc="The length of each run.")
    averaged = Real(
        0.25,
        bounds=(0, 1),
        label="Share averaged",
        doc="The last part of the run, over which means are taken. The rest is left to settle.",
    )


@study("simulation", headline="share")
def _simulation(model: fr.Model, run: fr.Run, duration: Duration) -> Results:
    """The double auction, trader by trader."""
    settling = duration.rounds - max(1, round(duration.averaged * duration.rounds))
    sim = fr.Simulation(model, run.traders, run.seed).advance(settling)
    sim.restart_loyalty_times()
    history = sim.advance(duration.rounds - settling).history
    late = history.rounds > settling
    shares = history.shares[late]
    sellers = np.nansum(shares / (1 + history.ratios[late]), axis=0)
    return {
        "share": shares.mean(axis=0),
        "ratio": shares.sum(axis=0) / np.where(sellers > 0, sellers, np.nan) - 1,
        "price": np.ma.masked_invalid(history.prices[late]).mean(axis=0).filled(np.nan),
        "trades": history.trades[late].mean(axis=0),
        "revenue": history.revenue[late].mean(axis=0),
        "score": history.scores[late].mean(axis=0),
        "loyalty": sim.loyalty(),
        "loyalty_time": (stays := sim.loyalty_times()).mean,
        "loyalty_time_total": stays.time_loyal,
        "loyalty_time_ends": stays.departures,
    }


class Ending(Parameters):
    longest = Real(
        2000.0,
        bounds=(1, 1e8),
        label="Longest watch",
        doc="The time t = rounds × r after which a run is left unfinished.",
    )
    imbalance = Real(
        0.5,
        bounds=(0.01, 1),
        label="Imbalance that ends it",
        doc="0 stands for equal shares of the traders, and 1 for a monopoly.",
    )


@study("lifetime", headline="lifetime")
def _lifetime(model: fr.Model, run: fr.Run, ending: Ending) -> Results:
    """How long the markets share the traders, before one of them takes over."""
    sim, slowest = fr.Simulation(model, run.traders, run.seed), float(np.min(model.r))
    ended = sim.advance_until(
        lambda sim: sim.imbalance >= ending.imbalance, round(ending.longest / slowest)
    )
    return {
        "lifetime": sim.rounds * slowest if ended else np.inf,
        "lifetime_total": sim.rounds * slowest,
        "lifetime_ends": ended,
        "share": sim.history.recent_shares(round(1 / slowest)),
    }


@study("homogeneous-state", headline="ratio")
def _homogeneous_state(model: fr.Model) -> Results:
    """The steady state in which each class is one point."""
    state = fr.homogeneous_state(model)
    found = {"ratio": state.ratios, "choice": state.probabilities, "revenue": state.revenue}
    return found | _status(state)


@study("classify", headline="regime")
def _classify(model: fr.Model) -> Results:
    """Unfragmented, weak or strong, by the paper's method."""
    found = fr.classify(model)
    depths = np.full((model.classes, model.markets), np.nan)
    for trader_class, peaks in enumerate(found.peaks):
        for peak in peaks:
            if peak.market is not None:
                at = trader_class, peak.market
                depths[at] = np.fmin(depths[at], peak.depth)
    return {
        "regime": found.regime,
        "ratio": found.ratios,
        "peaks": [len(peaks) for peaks in found.peaks],
        "depth": depths,
    } | _status(found)


@study("thresholds", headline="onset")
def _thresholds(model: fr.Model) -> Results:
    """The values of 1/β at which peaks appear and fragmentation turns strong."""
    found, markets = thresholds(model), range(model.markets)
    appears = [[found.first("appears", c, m) for m in markets] for c in range(model.classes)]
    return {
        "onset_weak": found.weak_onset,
        "onset_strong": found.strong_onset,
        "appears": appears,
        "converged": found.converged,
    }


@study("stationary-density", headline="share")
def _stationary_density(model: fr.Model) -> Results:
    """The steady state of Eq. 4 at the model's r."""
    density = fr.stationary_density(model)
    return _steady_state(density) | {"loyalty_time": density.loyalty_times}


@study("long-memory-state", headline="share")
def _long_memory_state(model: fr.Model) -> Results:
    """The self-consistent steady state for r → 0."""
    state = fr.long_memory_state(model)
    return _steady_state(state) | {
        "regime": state.regime,
        "undecided": state.undecided,
        "concentration": state.concentration,
    }


@study("market-equilibrium", headline="final_theta")
def _market_equilibrium(model: fr.Model, policy: fr.Adaptive) -> Results:
    """Where the best responses of competing markets end, for r → 0."""
    found = fr.market_equilibrium(model, policy.goal, policy.adapt)
    terms = {f"final_{name}": row for name, row in zip(TERMS, found.terms[-1], strict=True)}
    return {
        **terms,
        **_steady_state(found.state),
        "outcome": found.outcome,
        "depends_on_history": found.depends_on_history,
        "converged": found.converged,
        "note": str(found),
    }


def _steady_state(state: fr.StationaryDensity | fr.LongMemoryState) -> Results:
    return {
        "share": state.shares,
        "ratio": state.ratios,
        "revenue": state.revenue,
        "score": state.scores,
        "loyalty": state.loyalty,
        **_status(state),
        "note": state.reason,
    }


def _status(state: Any) -> Results:
    return {"stable": state.stable, "converged": state.converged}


@study("herding", headline="hill")
def _herding(model: vo.HerdingModel, sample: RunSettings, estimators: Estimators) -> Results:
    """Tails and memory of the herding model."""
    run = model.simulate(sample.days, sample.seed)
    more = {"trades_hill": lambda: stats.hill(run.trades, estimators.tail)}
    return {"trades_mean": run.trades.mean()} | _returns(run.returns, estimators, **more)


@study("one-day", headline="hill")
def _one_day(model: vo.OneDayModel, sample: RunSettings, estimators: Estimators) -> Results:
    """Tails and memory of the one-day model."""
    return _returns(model.simulate(sample.days, sample.seed).returns, estimators)


@study("horizon", headline="gamma")
def _horizon(model: vo.HorizonModel, sample: RunSettings, estimators: Estimators) -> Results:
    """Tails and memory of the horizon model."""
    return _returns(model.simulate(sample.days, sample.seed).returns, estimators)


@study("leverage", headline="gamma")
def _leverage(model: vo.LeverageModel, sample: RunSettings, estimators: Estimators) -> Results:
    """Tails and memory of the leverage model."""
    return _returns(model.simulate(sample.days, sample.seed).returns, estimators)


@study("stability-limit", headline="limit")
def _stability_limit(model: vo.HorizonModel) -> Results:
    """B*, above which the horizon model explodes."""
    return dict(zip(("limit", "lower", "upper"), model.stability_limit(), strict=True))


def _returns(returns: Floats, estimators: Estimators, **more: Callable[[], Any]) -> Results:
    """An exponent that doesn't exist is left empty, and the note says why."""
    acfs = stats.return_acfs(returns, max(100, estimators.last_lag))
    results = {"sd": returns.std(), "mean_size": np.abs(returns).mean()}
    results |= {f"acf_{lag}": acfs.absolute[lag] for lag in (1, 10, 100)}
    fits: dict[str, Callable[[], Any]] = {
        "hill": lambda: stats.hill(returns, estimators.tail),
        "gamma_1": lambda: stats.decay(acfs.absolute, estimators.window, estimators.log_lags),
        "gamma_2": lambda: stats.decay(acfs.squared, estimators.window, estimators.log_lags),
    }
    notes = []
    for name, fit in (fits | more).items():
        try:
            results[name] = fit().exponent
        except stats.NoExponentError as error:
            results[name] = np.nan
            notes.append(f"{name}: {error}")
    return results | {"note": "; ".join(notes)}
