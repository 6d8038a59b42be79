"""A fitted model, and whether to trust it."""

import math
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from marketscope.arrays import Floats
from marketscope.stats.intervals import Estimate
from marketscope.stats.series import LONG_STANDSTILL, standstill
from marketscope.volatility.fitting.maximum import Errors, Maximum

Model = TypeVar("Model", bound=Any)


@dataclass(frozen=True, repr=False)
class Fit(Generic[Model]):
    """The most likely parameters, for returns of zero mean.

    A and `log_likelihood` are in the units of the returns given: multiplying the returns by k
    multiplies A by k and lowers the log-likelihood by `days` × ln k. The rest stay as they are.
    An error is infinite if the fit has not converged, or says nothing about that parameter.
    """

    model: Model
    standard_errors: dict[str, float]  # from the observed information
    robust_errors: dict[str, float]  # the sandwich form, which also holds for other noise
    intervals: dict[str, Estimate]  # 95%, from the robust errors
    log_likelihood: float
    days: int  # those scored: all but the first M
    converged: bool
    reason: str = ""  # why not
    edges: tuple[str, ...] = ()  # the parameters that lie at an end of their ranges

    def __repr__(self) -> str:
        estimates = ", ".join(
            f"{name}={getattr(self.model, name):.4g} ± {error:.2g}"
            for name, error in self.standard_errors.items()
        )
        state = "converged" if self.converged else f"not converged: {self.reason}"
        return (
            f"Fit of {type(self.model).__name__}({estimates}, M={self.model.M}, "
            f"log-likelihood {self.log_likelihood:.1f} on {self.days:,} days, {state})"
        )


def fit_result(kind: type[Model], top: Maximum, M: int, noise: str, scored: Floats) -> Fit[Model]:
    floor = max(top.values["A"], kind.param["A"].bounds[0])
    model = kind(**top.values | {"A": floor}, M=M, noise=noise)
    reason = _failure(top, kind.form.amplitudes, kind.inner)
    if reason and (still := standstill(scored)) >= LONG_STANDSTILL:
        reason += f"; the price is unchanged for {still:,} days on end"
    errors = top.errors if top.errors and not reason else _unknown(top)
    edges = top.lowest + top.highest
    return Fit(model, *errors, top.log_likelihood, len(scored), not reason, reason, edges)


def _failure(top: Maximum, amplitudes: tuple[str, ...], inner: tuple[str, ...]) -> str:
    if set(amplitudes) <= set(top.lowest):
        zero = " = ".join([*amplitudes, "0"])
        return f"past moves don't raise the volatility here ({zero}), so d is undetermined"
    # Tails as thin as the normal's, or a term that is absent, are findings and not failures.
    edges = [name for name in top.lowest if name in (*inner, "dof")]
    edges += [name for name in top.highest if name in (*inner, *amplitudes)]
    if edges:
        name = edges[0]
        return f"the likelihood is highest at the edge {name} = {round(top.values[name], 4):g}"
    clear = top.reached and top.errors and all(math.isfinite(top.errors.robust[n]) for n in inner)
    return "" if clear else "the likelihood has no clear maximum"


def _unknown(top: Maximum) -> Errors:
    errors = dict.fromkeys(top.values, math.inf)
    intervals = {name: Estimate(value, -math.inf, math.inf) for name, value in top.values.items()}
    return Errors(errors, dict(errors), intervals)
