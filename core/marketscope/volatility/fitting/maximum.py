"""Maximum likelihood: the most likely parameters of a form, and how sure they are."""

import math
from collections.abc import Generator, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from marketscope.arrays import Array, Floats
from marketscope.parameters import Parameters
from marketscope.stats.intervals import NORMAL_QUANTILE, Estimate
from marketscope.stats.labelled import observed
from marketscope.stats.series import NOT_RETURNS, staleness, wanders
from marketscope.steps import Steps
from marketscope.volatility.fitting.forms import UNKNOWNS, USUAL_M, Form, m_field, stretches
from marketscope.volatility.fitting.likelihood import Likelihood, likelihood_steps
from marketscope.volatility.fitting.newton import Top, climb

FEWEST_DAYS = 50  # to be scored, after the M days of history
_USUAL_EVALUATIONS = 8  # for the progress bar
_FIRST_DOF = 6.0


class _History(Parameters):
    M = m_field()


class Errors(NamedTuple):
    standard: dict[str, float]
    robust: dict[str, float]
    intervals: dict[str, Estimate]


@dataclass(frozen=True, eq=False)
class Maximum:
    """Where a search ended. A and the log-likelihood are in the units of the returns."""

    values: dict[str, float]
    log_likelihood: float
    reached: bool  # it is a maximum, perhaps on an edge of the parameters' ranges
    lowest: tuple[str, ...]  # the parameters at the low end of their ranges
    highest: tuple[str, ...]
    errors: Errors | None  # None if the likelihood is not clearly curved there


class _Scale:
    """The coordinates of the search: A in units of the returns' size, and some others as logs."""

    def __init__(self, names: list[str], unit: float) -> None:
        self.names, self.units = names, np.array([unit if name == "A" else 1 for name in names])
        self.least, self.most, self.strides, shifts = np.array([UNKNOWNS[n] for n in names]).T
        self.logged: Array = np.isfinite(shifts)
        self.shifts = np.nan_to_num(shifts)
        self.low, self.high = self.inward(self.least), self.inward(self.most)

    def inward(self, values: Floats) -> Floats:
        return np.log(values + self.shifts, out=values.copy(), where=self.logged)

    def outward(self, x: Floats) -> Floats:
        values = np.exp(x, out=x.copy(), where=self.logged) - self.shifts
        return np.where(x <= self.low, self.least, np.where(x >= self.high, self.most, values))

    def slopes(self, x: Floats) -> Floats:
        return np.exp(x, out=np.ones(len(x)), where=self.logged)

    def named(self, values: Floats) -> dict[str, float]:
        return dict(zip(self.names, values.tolist(), strict=True))

    def rescale(self, at: Likelihood, x: Floats) -> Likelihood:
        slopes = self.slopes(x)
        gradient, both = at.gradient * slopes, np.outer(slopes, slopes)
        information = at.information * both - np.diag(gradient * self.logged)
        return Likelihood(at.value, gradient, information, at.outer * both)


def maximum_steps(
    form: Form, returns: Floats, M: int, noise: str, near: Maximum | None = None
) -> Steps[Maximum | None]:
    """Yields progress, and with the last step the maximum. `near` is one for similar returns."""
    unit = _unit(returns, M)
    scale, sized = _Scale(form.names(noise), unit), returns / unit

    def evaluate(x: Floats) -> Generator[None, None, Likelihood]:
        at = yield from likelihood_steps(form, sized, M, noise, scale.named(scale.outward(x)))
        return scale.rescale(at, x)

    def search() -> Generator[None, None, None]:
        """Where the horizons drop out or d meets an edge, there may be a higher top elsewhere."""
        known = [near.values | {"A": near.values["A"] / unit}] if near else []
        for guess in chain(known, (_guess(form, sized, M, shape) for shape in form.shapes)):
            x = scale.inward(np.array([guess[name] for name in scale.names]))
            x = x.clip(scale.low, scale.high)
            top = yield from climb(evaluate, x, scale.low, scale.high, scale.strides)
            tops.append(top)
            inside = (scale.low < top.x) & (top.x < scale.high) & (top.at.outer.diagonal() > 0)
            if top.reached and dict(zip(scale.names, inside, strict=True)).get("d", True):
                return

    tops: list[Top] = []
    usual = _USUAL_EVALUATIONS * sum(1 for _ in stretches(returns, M))
    for pauses, _ in enumerate(search(), 1):
        yield 0.99 * (1 - math.exp(-pauses / usual)), None
    top = max(tops, key=lambda each: each.at.value + 1e-6 * each.reached)
    ends = (top.x <= scale.low, top.x >= scale.high)
    lowest, highest = (tuple(np.array(scale.names)[end].tolist()) for end in ends)
    values = scale.named(scale.outward(top.x) * scale.units)
    log_likelihood = top.at.value - (len(returns) - M) * math.log(unit)
    yield 1.0, Maximum(values, log_likelihood, top.reached, lowest, highest, _errors(top, scale))


def checked_returns(returns: ArrayLike) -> Floats:
    values = np.array(observed(returns), dtype=np.float64)
    if values.ndim != 1:
        raise ValueError(f"give one series of returns, not shape {values.shape}")
    if len(bad := np.flatnonzero(~np.isfinite(values))):
        raise ValueError(f"the returns hold NaN or infinity, first at index {bad[0]}")
    if len(values) >= FEWEST_DAYS and (values.min() > 0 or wanders(values)):
        raise ValueError(NOT_RETURNS)
    return values


def history_length(days: int, M: int | None) -> int:
    """The longest horizon, checked against the length of the series."""
    M = min(USUAL_M, max(days // 2, FEWEST_DAYS)) if M is None else _History(M=M).M
    if days < M + FEWEST_DAYS:
        raise ValueError(
            f"the fit needs at least {M + FEWEST_DAYS:,} returns ({M:,} as history and "
            f"{FEWEST_DAYS} to score), not {days:,}"
        )
    return M


def _unit(returns: Floats, M: int) -> float:
    """The mean size of the returns, if they can be fitted."""
    if stale := staleness(returns[M:]):  # σ would shrink to nothing, for a boundless likelihood
        raise ValueError(stale)
    unit = float(np.abs(returns / len(returns)).sum())
    if not 1e-7 <= unit <= 1e3:
        raise ValueError(f"can't fit returns of size {unit:.3g}; give fractions or percent")
    return unit


def _guess(form: Form, returns: Floats, M: int, shape: Mapping[str, float]) -> dict[str, float]:
    """Amplitudes that give about the right mean σ, most of it from the last term."""
    past, sigma = returns[-M - 1500 :], math.sqrt(math.pi / 2)
    guess, size = {"A": 0.2 * sigma, "dof": _FIRST_DOF, **shape}, np.abs(past).mean()
    for term, weights in zip(form.terms, form.weights(M, shape), strict=True):
        share = 0.7 if term is form.terms[-1] else 0.1
        level = np.abs(term.sums(past, weights[:1])).sum(axis=0).mean()
        signed = UNKNOWNS[term.amplitudes[0]].low < 0  # starts near 0, to keep σ above 0
        amplitude = share * sigma * size / level if level else 0
        guess |= dict.fromkeys(term.amplitudes, -1e-3 if signed else amplitude)
    return guess


def _errors(top: Top, scale: _Scale) -> Errors | None:
    """Edges get errors too where the likelihood curves down around them, and else none."""
    determined = top.at.outer.diagonal() > 0
    for free in (determined, determined & (scale.low < top.x) & (top.x < scale.high)):
        if (covariance := _inverse(top.at.information[free][:, free])) is not None:
            break
    else:
        return None
    plain, robust = np.full((2, len(free)), np.inf)
    plain[free] = np.sqrt(covariance.diagonal())
    robust[free] = np.sqrt(np.abs(covariance @ top.at.outer[free][:, free] @ covariance).diagonal())
    ends = (top.x + side * NORMAL_QUANTILE * robust for side in (-1, 1))
    points = [scale.outward(x.clip(scale.low, scale.high)) * scale.units for x in (top.x, *ends)]
    intervals = dict(zip(scale.names, map(Estimate, *np.array(points).tolist()), strict=True))
    slopes = scale.slopes(top.x) * scale.units
    return Errors(scale.named(plain * slopes), scale.named(robust * slopes), intervals)


def _inverse(matrix: Floats) -> Floats | None:
    """The inverse of a clearly positive definite matrix, else None."""
    if not matrix.size or not np.isfinite(matrix).all() or matrix.diagonal().min() <= 0:
        return None
    scales = np.outer(*[np.sqrt(matrix.diagonal())] * 2)
    if np.linalg.eigvalsh(matrix / scales)[0] < 1e-12:
        return None
    return np.linalg.inv(matrix / scales) / scales
