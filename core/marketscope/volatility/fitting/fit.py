"""Maximum likelihood for the horizon model."""

import math
from collections.abc import Generator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from marketscope.arrays import Floats
from marketscope.errors import ConvergenceError
from marketscope.stats.series import NOT_RETURNS, wanders
from marketscope.steps import Steps, finish
from marketscope.volatility.fitting.likelihood import (
    MAX_SHARE,
    best_levels,
    fill_sums,
    horizon_weights,
    score,
)
from marketscope.volatility.horizon import HorizonModel

FEWEST_DAYS = 50  # to be scored, after the M days of history
USUAL_M = 500
D_RANGE = HorizonModel.param["d"].bounds
_SCAN = (D_RANGE[0], 0.6, 1.1, 1.5, 2.0, 3.0, D_RANGE[1])
_TERMS_PER_STEP = 50_000_000


@dataclass(frozen=True, repr=False)
class HorizonFit:
    """The most likely A, B and d, for normal noise and zero mean.

    A and `log_likelihood` are in the units of the returns given: multiplying the returns by k
    multiplies A by k and lowers the log-likelihood by `days` × ln k. B and d stay as they are.
    """

    model: HorizonModel
    standard_errors: dict[str, float]  # from the observed information; inf if not converged
    robust_errors: dict[str, float]  # the sandwich form, which also holds for fat-tailed noise
    log_likelihood: float
    days: int  # those scored: all but the first M
    converged: bool  # a maximum was found inside the parameters' ranges
    reason: str = ""  # why not

    def __repr__(self) -> str:
        estimates = ", ".join(
            f"{name}={getattr(self.model, name):.4g} ± {error:.2g}"
            for name, error in self.standard_errors.items()
        )
        state = "converged" if self.converged else f"not converged: {self.reason}"
        return (
            f"HorizonFit({estimates}, M={self.model.M}, "
            f"log-likelihood {self.log_likelihood:.1f} on {self.days:,} days, {state})"
        )


class _Point(NamedTuple):
    """The best A and B at one d, for returns of unit mean square."""

    log_likelihood: float
    A: float
    B: float
    d: float
    share: float
    slope: float  # of the log-likelihood by d
    information: Floats
    outer: Floats

    def newton_step(self) -> float:
        """The change of d to the top of the profile's parabola; inf if it has no top."""
        free = slice(int(self.share > MAX_SHARE - 1e-9), 3)
        inverse = _inverse(self.information[free, free])
        return math.inf if inverse is None else self.slope * float(inverse[-1, -1])


def fit_horizon(returns: ArrayLike, M: int | None = None) -> HorizonFit:
    """Fit A, B and d to log returns, oldest first. The first M serve only as history.

    M is 500 unless given, or half the series if that is less.
    """
    fit = finish(fit_horizon_steps(returns, M))
    assert fit is not None
    return fit


def fit_horizon_steps(returns: ArrayLike, M: int | None = None) -> Steps[HorizonFit | None]:
    """`fit_horizon` in short steps: yields progress from 0 to 1, and with the last the fit."""
    returns = checked_returns(returns)
    M = history_length(len(returns), M)
    if not returns[M:].any():
        raise ValueError(f"can't fit: every return after the first {M} is zero")
    largest = float(np.abs(returns).max())
    unit = largest * math.sqrt(np.mean((returns / largest) ** 2))
    if not 1e-7 <= unit <= 1e3:
        raise ValueError(f"can't fit returns of size {unit:.3g}; give fractions or percent")
    log_prices = np.concatenate([[0.0], np.cumsum(returns / unit)])
    squares = (returns[M:] / unit) ** 2
    sums = np.empty((3, len(squares)))
    points: list[_Point] = []

    def visit(d: float) -> Generator[tuple[float, None], None, _Point]:
        weights, stride = horizon_weights(d, M), _TERMS_PER_STEP // M
        for first in range(0, len(squares), stride):
            fill_sums(log_prices, weights, first, min(first + stride, len(squares)), sums)
            yield min(0.95, (len(points) + first / len(squares)) / (len(_SCAN) + 4)), None
        points.append(_best_at(d, squares, sums))
        return points[-1]

    # The profile over d can be flat or have two tops, so a scan picks the bracket.
    for d in _SCAN:
        yield from visit(float(d))
    for _ in range(60):
        best = max(points, key=lambda point: point.log_likelihood)
        uphill = [point.d - best.d for point in points if (point.d - best.d) * best.slope > 0]
        room, step = min(uphill, key=abs, default=0.0), best.newton_step()
        if min(abs(room), abs(step)) < 1e-6:
            break
        yield from visit(best.d + (step if abs(step) < 0.9 * abs(room) else room / 2))
    yield 1.0, _result(best, unit, M, len(squares))


def checked_returns(returns: ArrayLike) -> Floats:
    values = np.array(returns, dtype=np.float64)
    if values.ndim != 1:
        raise ValueError(f"the fit takes one series of returns, not shape {values.shape}")
    if len(bad := np.flatnonzero(~np.isfinite(values))):
        raise ValueError(f"the returns hold NaN or infinity, first at index {bad[0]}")
    if len(values) >= FEWEST_DAYS and (values.min() > 0 or wanders(values)):
        raise ValueError(f"can't fit: {NOT_RETURNS}")
    return values


def history_length(days: int, M: int | None) -> int:
    """The longest horizon, checked against the length of the series."""
    M = min(USUAL_M, max(days // 2, FEWEST_DAYS)) if M is None else HorizonModel(M=M).M
    if days < M + FEWEST_DAYS:
        raise ValueError(
            f"the fit needs at least {M + FEWEST_DAYS:,} returns ({M:,} as history and "
            f"{FEWEST_DAYS} to score), not {days:,}"
        )
    return M


def _best_at(d: float, squares: Floats, sums: Floats) -> _Point:
    A, B, share = best_levels(squares, sums[0])
    gradient, matrices = np.zeros(3), np.zeros((2, 3, 3))
    log_likelihood = score(squares, sums, A, B, gradient, matrices)
    return _Point(log_likelihood, A, B, d, share, float(gradient[2]), *matrices)


def _inverse(matrix: Floats) -> Floats | None:
    """The inverse of a clearly positive definite matrix, else None."""
    if not np.isfinite(matrix).all() or matrix.diagonal().min() <= 0:
        return None
    scales = np.outer(*[np.sqrt(matrix.diagonal())] * 2)
    if np.linalg.eigvalsh(matrix / scales)[0] < 1e-12:
        return None
    return np.linalg.inv(matrix / scales) / scales


def _failure(best: _Point) -> str:
    if best.B == 0:
        return "past moves don't raise the volatility here (B = 0), so d is undetermined"
    if best.share > MAX_SHARE - 1e-9:
        return "the likelihood is highest at the edge A = 0"
    if best.d in D_RANGE:
        return f"the likelihood is highest at the edge d = {best.d:g}"
    if abs(best.newton_step()) > 1e-3:
        return "the likelihood has no clear maximum in d"
    return ""


def _result(best: _Point, unit: float, M: int, days: int) -> HorizonFit:
    reason = _failure(best)
    plain = robust = np.full(3, np.inf)
    if not reason and (covariance := _inverse(best.information)) is not None:
        plain, robust = (
            np.sqrt(np.abs(matrix.diagonal())) * (unit, 1, 1)
            for matrix in (covariance, covariance @ best.outer @ covariance)
        )
    try:
        smallest = HorizonModel.param["A"].bounds[0] if reason else 0
        model = HorizonModel(A=max(best.A * unit, smallest), B=best.B, d=best.d, M=M)
    except ValueError as error:
        raise ConvergenceError(f"the best fit is out of the model's range: {error}") from None
    return HorizonFit(
        model,
        dict(zip("ABd", plain.tolist(), strict=True)),
        dict(zip("ABd", robust.tolist(), strict=True)),
        best.log_likelihood - days * math.log(unit),
        days,
        not reason,
        reason,
    )
