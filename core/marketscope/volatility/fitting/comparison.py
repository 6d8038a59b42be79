"""The horizon model against GARCH(1,1) and FIGARCH from `arch`, on the same days."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from marketscope.arrays import Floats
from marketscope.steps import Steps, finish
from marketscope.volatility.fitting.fit import (
    FEWEST_DAYS,
    checked_returns,
    fit_horizon,
    history_length,
)
from marketscope.volatility.fitting.likelihood import fill_sums, horizon_weights

MAX_DAYS = 25_000  # a century; arch's fits can't be interrupted
HELD_OUT = 0.3
RIVALS = {"GARCH(1,1)": "GARCH", "FIGARCH": "FIGARCH"}


class Score(NamedTuple):
    """How well one model does. Likelihoods are in the units of the returns given."""

    name: str
    parameters: int
    log_likelihood: float  # higher is better
    bic: float  # lower is better
    loss: float  # minus the mean log-likelihood of the held-out days; lower is better
    converged: bool  # both fits: on all days, and without the held-out ones


@dataclass(frozen=True, repr=False)
class Comparison:
    scores: tuple[Score, ...]
    days: int  # the last days of the series, on which every model is scored
    held_out: int  # the last of those, each forecast one day ahead by a fit that never saw them

    def best(self, measure: str) -> Score:
        """The winner by "log_likelihood", "bic" or "loss"."""
        sign = -1 if measure == "log_likelihood" else 1
        return min(self.scores, key=lambda score: sign * getattr(score, measure))

    def __repr__(self) -> str:
        lines = [f"{'Model':<12}{'Log-likelihood':>16}{'BIC':>12}{'Out-of-sample loss':>20}"]
        lines += [
            f"{score.name:<12}{score.log_likelihood:>16.1f}{score.bic:>12.1f}{score.loss:>20.4f}"
            + ("" if score.converged else "  not converged")
            for score in self.scores
        ]
        return "\n".join([*lines, f"on {self.days:,} days, the last {self.held_out:,} held out"])


class _Fitted(NamedTuple):
    parameters: int
    sigma: Floats  # one day ahead, for every day after the first M
    converged: bool


def compare_models(returns: ArrayLike, M: int | None = None) -> Comparison:
    """Score three models, all with zero mean and normal noise, on the days after the first M.

    Of a longer series, the last 25,000 returns are used.
    """
    return finish(compare_models_steps(returns, M))


def compare_models_steps(returns: ArrayLike, M: int | None = None) -> Steps[Comparison]:
    """`compare_models`, one fit a step: yields progress and the models scored so far."""
    returns = checked_returns(returns)[-MAX_DAYS:]
    M = history_length(len(returns), M)
    days = len(returns) - M
    held_out = round(HELD_OUT * days)
    if days - held_out < FEWEST_DAYS:
        raise ValueError(f"{len(returns):,} returns are too few to hold some out for a comparison")
    scores: list[Score] = []
    names = ["Horizon", *RIVALS]
    for done, name in enumerate(names):
        whole = _fit(name, returns, M, len(returns))
        yield (done + 0.5) / len(names), Comparison(tuple(scores), days, held_out)
        early = _fit(name, returns, M, len(returns) - held_out)
        log_likelihood = float(_log_densities(returns[M:], whole.sigma).sum())
        bic = whole.parameters * math.log(days) - 2 * log_likelihood
        loss = -float(_log_densities(returns[M:], early.sigma)[-held_out:].mean())
        converged = whole.converged and early.converged
        scores.append(Score(name, whole.parameters, log_likelihood, bic, loss, converged))
        yield (done + 1) / len(names), Comparison(tuple(scores), days, held_out)


def _log_densities(returns: Floats, sigma: Floats) -> Floats:
    return -np.log(sigma) - ((returns / sigma) ** 2 + math.log(2 * math.pi)) / 2


def _fit(name: str, returns: Floats, M: int, known: int) -> _Fitted:
    """Fit to the first `known` returns, then run through all of them."""
    if name in RIVALS:
        return _fit_rival(RIVALS[name], returns, M, known)
    fit = fit_horizon(returns[:known], M)
    sums = np.empty((3, len(returns) - M))
    log_prices = np.concatenate([[0.0], np.cumsum(returns)])
    fill_sums(log_prices, horizon_weights(fit.model.d, M), 0, sums.shape[1], sums)
    return _Fitted(3, fit.model.A + fit.model.B * sums[0], fit.converged)


def _fit_rival(process: str, returns: Floats, M: int, known: int) -> _Fitted:
    from arch import arch_model

    unit = math.sqrt(np.mean(returns[:known] ** 2))  # arch's optimiser wants a variance near 1
    model = arch_model(returns / unit, mean="Zero", vol=process, hold_back=M, rescale=False)
    with np.errstate(all="ignore"):
        fit = model.fit(last_obs=known, disp="off", show_warning=False)
        sigma = model.fix(fit.params).conditional_volatility[M:] * unit
    return _Fitted(len(fit.params), sigma, fit.convergence_flag == 0)
