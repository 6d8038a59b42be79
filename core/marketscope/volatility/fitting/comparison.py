"""The horizon and leverage models against six rivals, with the same noise on the same days."""

import math
from collections.abc import Generator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from marketscope.arrays import Floats
from marketscope.errors import unknown_name
from marketscope.frames import DataFrame, from_rows
from marketscope.stats.intervals import NORMAL_QUANTILE, Estimate
from marketscope.stats.labelled import by_column
from marketscope.steps import Steps, finish, steps_of
from marketscope.volatility.fitting.contenders import (
    BASELINE,
    CONTENDERS,
    OURS,
    PARTS,
    Fitted,
    fitted_steps,
)
from marketscope.volatility.fitting.maximum import checked_returns, history_length
from marketscope.volatility.noise import NOISES, checked_noise, log_densities

MAX_DAYS = 25_000  # a century; arch's fits can't be interrupted
HELD_OUT = 0.3
FEWEST_KNOWN = 75  # arch takes its first σ from this many days, which must not be held out


class Score(NamedTuple):
    """How well one model does.

    It is an item of `Comparison.scores`, in the units of the returns given.

    Attributes
    ----------
    name : str
        The model's.
    parameters : int
        How many were fitted.
    log_likelihood, bic : float
        On all days. A higher likelihood and a lower BIC are better.
    loss : float
        Minus the mean log-likelihood of the held-out days; lower is better.
    converged : bool
        Both fits did, with and without the held-out days, and neither blew up.
    problem : str
        "not converged", "blew up", or empty.

    References
    ----------
    The manual, docs/fitting.md.

    Examples
    --------
    >>> from marketscope import volatility as vo
    >>> vo.fitting.Score("GARCH(1,1)", 3, -6119.3, 12263.9, 1.1, converged=True).problem
    ''
    """

    name: str
    parameters: int
    log_likelihood: float
    bic: float
    loss: float
    converged: bool
    problem: str = ""


class Difference(NamedTuple):
    """One model's lead over another, from `Comparison.difference`.

    Attributes
    ----------
    lead : Estimate
        In log-likelihood, for each held-out day.
    p_value : float
        Of Diebold and Mariano's two-sided test.

    References
    ----------
    The manual, docs/fitting.md.

    Examples
    --------
    >>> from marketscope import stats
    >>> from marketscope import volatility as vo
    >>> vo.fitting.Difference(stats.Estimate(0.01, -0.01, 0.03), p_value=0.33).verdict
    'undecided'
    """

    lead: Estimate
    p_value: float

    @property
    def verdict(self) -> str:
        """At the level of 5%."""
        return "better" if self.lead.low > 0 else "worse" if self.lead.high < 0 else "undecided"


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """The scores of eight models on one series, from `compare_models`.

    Attributes
    ----------
    days : int
        The last days of the series, on which every model is scored.
    held_out : int
        The last of those, each forecast one day ahead by a fit that never saw them.
    noise : str
        The kind that all models have.
    scores : tuple of Score
        One for each model.
    daily : mapping of str to ndarray
        The log-likelihood of each held-out day, for the models that have no `problem`.
    parts : mapping of str to Difference or None
        What the leverage model gains from each of its parts; None if a fit had a problem.

    References
    ----------
    The manual, docs/fitting.md.

    Examples
    --------
    >>> from marketscope import prices
    >>> from marketscope import volatility as vo
    >>> found = vo.fitting.compare_models(prices.builtin("sp500").returns[-300:], M=20)
    >>> found.days, found.held_out
    (280, 84)
    """

    days: int
    held_out: int
    noise: str
    scores: tuple[Score, ...] = ()
    daily: Mapping[str, Floats] = field(default_factory=dict)
    parts: Mapping[str, Difference | None] = field(default_factory=dict)

    def best(self, measure: str) -> Score | None:
        """The winner by "log_likelihood", "bic" or "loss", of the models without a problem."""
        sign = -1 if measure == "log_likelihood" else 1
        sound = [score for score in self.scores if score.converged]
        return min(sound, key=lambda score: sign * getattr(score, measure), default=None)

    def difference(self, name: str, rival: str) -> Difference | None:
        """How far `name` leads `rival` on the held-out days. None if either had a problem."""
        for each in {name, rival} - CONTENDERS.keys():
            raise ValueError(unknown_name("model", each, CONTENDERS))
        return _difference(self.daily.get(name), self.daily.get(rival))

    def to_frame(self) -> DataFrame:
        """A row for each model, with its `gain` over GARCH on a held-out day and its interval."""
        unknown = (math.nan,) * 3
        gains = (self.difference(score.name, BASELINE) for score in self.scores)
        rows = (
            (*score, *(gain.lead if gain else unknown))
            for score, gain in zip(self.scores, gains, strict=True)
        )
        return from_rows([*Score._fields, "gain", "gain_low", "gain_high"], rows, "name")

    def __repr__(self) -> str:
        heads = f"{'Log-likelihood':>15}{'BIC':>11}{'Loss':>9}{'Gain':>8}"
        lines = [f"{'Model':<16}{heads}  {OURS} is"]
        for score in self.scores:
            gain, ours = self.difference(score.name, BASELINE), self.difference(OURS, score.name)
            tested = ours and score.name != OURS and f"{ours.verdict}, p = {ours.p_value:.2g}"
            verdict = score.problem or tested or ""
            lines.append(
                f"{score.name:<16}{score.log_likelihood:>15.1f}{score.bic:>11.1f}{score.loss:>9.4f}"
                f"{1000 * gain.lead.value if gain else math.nan:>8.1f}  {verdict}"
            )
        days = f"{self.days:,} days, the last {self.held_out:,} held out"
        units = f"Loss and gain are for a held-out day, the gain over {BASELINE} in thousandths."
        return "\n".join([*map(str.rstrip, lines), f"{NOISES[self.noise]} noise; {days}.", units])


@by_column
def compare_models(returns: ArrayLike, M: int | None = None, noise: str = "student") -> Comparison:
    """Score the horizon and leverage models and six rivals, all with zero mean and the same noise.

    Parameters
    ----------
    returns : array_like or pandas.DataFrame
        Log returns, oldest first. A data frame gives a result for each column. Of a longer series,
        the last 25,000 are used.
    M : int, optional
        The longest horizon. The first M days serve only as history. By default 500, or half the
        series if that is less.
    noise : {"student", "normal"}, default "student"
        For all models.

    Returns
    -------
    Comparison
        In sample, and on the last 30% of the days.

    Raises
    ------
    ValueError
        If the series is too short, stale, not finite, or looks like prices.

    References
    ----------
    The manual, docs/fitting.md.

    Examples
    --------
    >>> from marketscope import prices
    >>> from marketscope import volatility as vo
    >>> found = vo.fitting.compare_models(prices.builtin("sp500").returns[-300:], M=20)
    >>> [score.name for score in found.scores][:3]
    ['Horizon', 'GARCH(1,1)', 'FIGARCH']
    """
    return finish(compare_models_steps(returns, M, noise))


@steps_of(compare_models)
def compare_models_steps(
    returns: ArrayLike, M: int | None = None, noise: str = "student"
) -> Steps[Comparison]:
    """`compare_models` in short steps.

    Examples
    --------
    >>> from marketscope import prices
    >>> from marketscope import volatility as vo
    >>> steps = vo.fitting.compare_models_steps(prices.builtin("sp500").returns[-300:], M=20)
    >>> *_, (done, result) = steps
    >>> done
    1.0
    """
    returns, noise = checked_returns(returns)[-MAX_DAYS:], checked_noise(noise)
    M = history_length(len(returns), M)
    days = len(returns) - M
    held_out = round(HELD_OUT * days)
    if days - held_out < FEWEST_KNOWN:
        raise ValueError(f"{len(returns):,} returns are too few to hold some out for a comparison")
    found, known = Comparison(days, held_out, noise), len(returns) - held_out

    def densities(fit: Fitted) -> Floats:
        with np.errstate(all="ignore"):  # a fit that blew up is marked
            return log_densities(returns[M:], fit.sigma, noise, fit.dof)

    def work() -> Generator[None, None, None]:
        nonlocal found
        for name, model in CONTENDERS.items():
            early = yield from fitted_steps(model, returns, M, noise, known)
            whole = yield from fitted_steps(model, returns, M, noise, len(returns), early)
            total, unseen = float(densities(whole).sum()), densities(early)[-held_out:]
            count, problem = whole.parameters, early.problem or whole.problem
            bic, loss = count * math.log(days) - 2 * total, -float(unseen.mean())
            score = Score(name, count, total, bic, loss, not problem, problem)
            daily = {**found.daily} | ({} if problem else {name: unseen})
            found = replace(found, scores=(*found.scores, score), daily=daily)
        for name, form in PARTS.items():
            rest = yield from fitted_steps(form, returns, M, noise, known)
            without = None if rest.problem else densities(rest)[-held_out:]
            gain = _difference(found.daily.get(OURS), without)
            found = replace(found, parts={**found.parts, name: gain})

    for _ in work():
        yield (len(found.scores) + len(found.parts)) / (len(CONTENDERS) + len(PARTS)), found
    yield 1.0, found


def _difference(own: Floats | None, other: Floats | None) -> Difference | None:
    """The mean daily lead, with a variance that allows for dependent days (Newey and West 1987,
    Econometrica 55, 703)."""
    if own is None or other is None:
        return None
    from arch.covariance.kernel import Bartlett

    leads = own - other
    lead = float(leads.mean())
    if np.abs(leads).max() < 1e-4:  # one model twice, as far as the fits' tolerance can tell
        return Difference(Estimate(0.0, 0.0, 0.0), 1.0)
    error = math.sqrt(Bartlett(leads).cov.long_run.item() / len(leads))
    margin, p_value = NORMAL_QUANTILE * error, math.erfc(abs(lead) / error / math.sqrt(2))
    return Difference(Estimate(lead, lead - margin, lead + margin), p_value)
