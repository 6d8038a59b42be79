"""A trader's stay at a peak against 1/r, in which its logarithm rises with the action as slope."""

import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from marketscope.arrays import Array, Floats
from marketscope.errors import ConvergenceError
from marketscope.fields import Whole
from marketscope.fragmentation.flow.exits import Exits, barrier, exits_from
from marketscope.fragmentation.flow.lone_trader import Rules, rules_of
from marketscope.fragmentation.flow.passage import log_passage_time
from marketscope.fragmentation.flow.splitting import log_rate, plain_run
from marketscope.fragmentation.model import Model
from marketscope.fragmentation.theory.landscape import Landscape
from marketscope.frames import DataFrame, from_columns
from marketscope.parameters import Parameters, Seed, seed_field
from marketscope.stats.intervals import Estimate, ensemble_mean, mean_duration
from marketscope.steps import Steps, finish, relay, steps_of

MOST_RATES = 100
MOST_EXPONENT = 50.0  # of action / r; beyond it copies crowd into dead ends, and overstate the stay
_STEEP, _SLOW = 6.0, 0.05  # the least action / r and the largest r at which the slope is measured
_PLAIN_STAYS, _PLAIN_BATCH, _PLAIN_ROUNDS = 200, 20, 30_000  # the last for each stay


class _Effort(Parameters):
    runs = Whole(16, bounds=(3, 10_000), label="Runs", doc="Independent estimates at each r.")
    seed = seed_field()


@dataclass(frozen=True, eq=False, repr=False)
class Arrhenius:
    """The natural logarithm of a trader's mean stay, in t = rounds × r, from `arrhenius`.

    NaN marks what isn't known. Simulated values are (len(r), 3): the estimate, and the ends of its
    95% interval.

    Attributes
    ----------
    r : ndarray
        Falling.
    peak : int
        An index into `Landscape.peaks`.
    gaussian_action, exact_action : float
        Of the easiest escape. They are the slopes that Eq. 4 and the trader's own rules tend to.
    equation_4 : ndarray of shape (len(r),)
        NaN beyond three markets, and where the grid is too coarse.
    plain : ndarray
        By plain simulation, where stays are short enough for that.
    seed : int
        The number that repeats it.

    References
    ----------
    The manual, docs/escapes.md.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> fr.arrhenius(fr.Model(theta=(0.5, 0.5), T=0.25), (1, 1), r=[0.1], runs=3).simulated.shape
    (1, 3)
    """

    r: Floats
    peak: int
    gaussian_action: float
    exact_action: float
    equation_4: Floats
    plain: Floats
    seed: int
    _log_rates: Floats  # (runs, len(r)), per t

    @cached_property
    def simulated(self) -> Floats:
        """By splitting. The upper end is infinite if the runs disagree too much to bound it."""
        found = np.full((len(self.r), 3), np.nan)
        if len(self._log_rates) > 2:
            scale = self._log_rates.max(axis=0)
            for row in np.flatnonzero(np.isfinite(scale)):
                mean, low, high = ensemble_mean(np.exp(self._log_rates[:, row] - scale[row]))
                logs = [math.log(rate) if rate > 0 else -math.inf for rate in (mean, high, low)]
                found[row] = -scale[row] - logs
        return found

    @property
    def fitted(self) -> Array:
        """(len(r),): whether escapes are rare enough, and steps small enough, for `slope`."""
        return (self.exact_action / self.r >= _STEEP) & (self.r <= _SLOW)

    @cached_property
    def slope(self) -> Estimate:
        """Of `simulated` against 1/r, by least squares, with the jackknife's 95% interval."""
        logs, x = self._log_rates[:, self.fitted], 1 / self.r[self.fitted]
        runs = len(logs)
        if runs < 3 or len(x) < 2 or np.isnan(logs).any() or np.isfinite(logs).sum(0).min() < 2:
            return Estimate(math.nan, math.nan, math.nan)
        sums = [np.logaddexp.reduce(np.delete(logs, run, 0)) for run in range(runs)]
        whole, *without = -np.polyfit(x, np.transpose([np.logaddexp.reduce(logs), *sums]), 1)[0]
        mean, low, high = ensemble_mean(runs * whole - (runs - 1) * np.array(without))
        return Estimate(whole, whole + low - mean, whole + high - mean)

    def to_frame(self) -> DataFrame:
        """A row for each r, with the logarithms of the stay."""
        columns = {"r": self.r, "equation_4": self.equation_4, "fitted": self.fitted}
        for name, values in ("simulated", self.simulated), ("plain", self.plain):
            columns |= zip((name, f"{name}_low", f"{name}_high"), values.T, strict=True)
        return from_columns(columns, "r")

    def __repr__(self) -> str:
        return (
            f"Arrhenius(slope={self.slope}, exact action={self.exact_action:.4g}, "
            f"Gaussian action={self.gaussian_action:.4g})"
        )


def arrhenius(
    model: Model,
    ratios: ArrayLike,
    trader_class: int = 0,
    peak: int | None = None,
    *,
    r: Sequence[float] | None = None,
    runs: int = 16,
    seed: Seed = 1,
) -> Arrhenius:
    """Simulate how long one trader stays at a peak, at several r. The model's own r doesn't matter.

    A stay ends halfway from a saddle to the peak beyond it.

    Parameters
    ----------
    model : Model
        The markets and the traders.
    ratios : array_like of shape (markets,)
        The buyers per seller at each market, from 0 to inf.
    trader_class : int, default 0
        Counted from 0.
    peak : int, optional
        An index into `Landscape.peaks`, by default that of the deepest.
    r : sequence of float, optional
        By default r falls until a stay lasts between exp(20) and exp(50), but no lower than 0.001.
    runs : int, default 16
        Independent estimates at each r, 3 at least.
    seed : int, numpy.random.Generator or None, default 1
        A generator or None gives a number, which is recorded as `seed`.

    Returns
    -------
    Arrhenius
        The stays, and their `slope` against 1/r.

    Raises
    ------
    ValueError
        If there is only one peak, or a stay would exceed exp(50).
    ConvergenceError
        If an escape path was not resolved.

    References
    ----------
    The manual, docs/escapes.md.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> stays = fr.arrhenius(fr.Model(theta=(0.5, 0.5), T=0.2), (1, 1), r=[0.1], runs=3)
    >>> round(stays.gaussian_action, 3), round(stays.exact_action, 3)
    (0.143, 0.146)
    """
    return finish(arrhenius_steps(model, ratios, trader_class, peak, r=r, runs=runs, seed=seed))


@steps_of(arrhenius)
def arrhenius_steps(
    model: Model,
    ratios: ArrayLike,
    trader_class: int = 0,
    peak: int | None = None,
    *,
    r: Sequence[float] | None = None,
    runs: int = 16,
    seed: Seed = 1,
) -> Steps[Arrhenius]:
    """`arrhenius` in short steps. The first has the two actions, and the intervals then narrow.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> steps = fr.arrhenius_steps(fr.Model(theta=(0.5, 0.5), T=0.25), (1, 1), r=[0.1], runs=3)
    >>> *_, (done, result) = steps
    >>> done
    1.0
    """
    effort, land = _Effort(runs=runs, seed=seed), Landscape(model, ratios, trader_class)
    exact = Landscape(model, ratios, trader_class, action="exact")
    peak = _checked_peak(land, exact, peak)
    exits, actions = exits_from(exact, peak), (barrier(land, peak), barrier(exact, peak))
    rates = usual_rates(actions[1]) if r is None else _checked_rates(r, actions[1])
    models = [model.replace(r=each).arrays() for each in rates]
    rules = [rules_of(each, trader_class, land.ratios) for each in models]
    blank = np.full((len(rates), 3), np.nan)
    no_runs = np.empty((0, len(rates)))
    found = Arrhenius(rates, peak, *actions, blank[:, 0], blank, effort.seed, no_runs)
    times: list[float] = []
    for each in models:
        yield 0.1 * len(times) / len(rates), found
        times.append(log_passage_time(each, land, exits))
    found, random = replace(found, equation_4=np.array(times)), np.random.default_rng(effort.seed)

    def unchanged(_: None) -> tuple[float, Arrhenius]:
        return 0.1 + 0.8 * len(found._log_rates) / effort.runs, found

    for _ in range(effort.runs):
        logs = []
        for own in rules:
            yield unchanged(None)
            logs.append((yield from relay(log_rate(own, exits, random), unchanged)))
        found = replace(found, _log_rates=np.vstack([found._log_rates, logs - np.log(rates)]))
    plain = blank.copy()
    for row in np.flatnonzero(found.simulated[:, 0] < np.log(_PLAIN_ROUNDS * rates)):
        rounds = yield from relay(_plain_stay(rules[row], exits, random), unchanged)
        plain[row] = np.log(np.multiply(rounds, rates[row]))
    yield 1.0, replace(found, plain=plain)


def _plain_stay(
    rules: Rules, exits: Exits, random: np.random.Generator
) -> Generator[None, None, Estimate]:
    """In rounds."""
    batches = []
    for _ in range(_PLAIN_STAYS // _PLAIN_BATCH):
        ends, rounds = plain_run(rules, exits, 1.0, _PLAIN_BATCH, random)
        batches.append((rounds, len(ends)))
        yield
    return mean_duration(*np.transpose(batches))


def _checked_peak(land: Landscape, exact: Landscape, peak: int | None) -> int:
    if not (land.converged and exact.converged):
        raise ConvergenceError(
            "an escape path was not resolved, so the stays have no slope to meet"
        )
    depths = [each.depth for each in exact.peaks]
    if len(depths) < 2:
        raise ValueError("there is one peak, and so nowhere to escape to; lower 1/β")
    if peak not in (None, *range(len(depths))):
        raise ValueError(f"peak must be from 0 to {len(depths) - 1}, not {peak!r}")
    return int(np.argmin(depths) if peak is None else peak)


def usual_rates(action: float) -> Floats:
    """The default `r` for a peak with this exact action."""
    longest = 100 * np.clip(np.ceil(0.2 / max(action, 1e-6)), 1, 10)
    rates = 100 / (longest * np.array([4, 8, 12, 20, 30, 40, 60, 80, 100]))
    return rates[action / rates <= max(MOST_EXPONENT, action / rates[0])]


def _checked_rates(r: Sequence[float], action: float) -> Floats:
    if np.ndim(r) != 1 or not 1 <= len(r) <= MOST_RATES:
        raise ValueError(f"r must be a list of 1 to {MOST_RATES} rates, not {repr(r)[:80]}")
    rates = np.unique([Model.param.r.clean_number(each) for each in r])[::-1]
    if rates[-1] < (least := action / MOST_EXPONENT):
        raise ValueError(
            f"stays are simulated up to about exp({MOST_EXPONENT:g}), so with an action of "
            f"{action:.4g} r must be at least {least:.4g}, not {rates[-1]:g}"
        )
    return rates
