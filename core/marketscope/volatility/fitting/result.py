"""A fitted model, and whether to trust it."""

import math
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from marketscope.arrays import Floats
from marketscope.frames import DataFrame, from_rows
from marketscope.stats.intervals import Estimate
from marketscope.stats.series import LONG_STANDSTILL, standstill
from marketscope.volatility.fitting.maximum import Errors, Maximum

Model = TypeVar("Model", bound=Any)


@dataclass(frozen=True, repr=False)
class Fit(Generic[Model]):
    """The most likely parameters for returns of zero mean, from a model's `fit`.

    A and `log_likelihood` are in the units of the returns given: multiplying the returns by k
    multiplies A by k and lowers the log-likelihood by `days` × ln k. The rest stay as they are. An
    error is infinite if the fit has not converged, or says nothing about that parameter.

    Attributes
    ----------
    model : PathModel
        With those parameters.
    standard_errors : dict of str to float
        From the observed information.
    robust_errors : dict of str to float
        From the sandwich formula, which also holds for other noise.
    intervals : dict of str to Estimate
        For 95%, from the robust errors.
    log_likelihood : float
        Of the days scored.
    days : int
        Those scored: all but the first M.
    converged : bool
        Whether it can be trusted.
    reason : str
        Why not.
    edges : tuple of str
        The parameters that lie at an end of their ranges.

    References
    ----------
    The manual, docs/fitting.md.

    Examples
    --------
    >>> from marketscope import prices
    >>> from marketscope import volatility as vo
    >>> fit = vo.HorizonModel.fit(prices.builtin("sp500").returns)
    >>> fit.converged, round(fit.model.d, 2), fit.to_frame().index.tolist()
    (True, 1.56, ['A', 'B', 'd'])
    """

    model: Model
    standard_errors: dict[str, float]
    robust_errors: dict[str, float]
    intervals: dict[str, Estimate]
    log_likelihood: float
    days: int
    converged: bool
    reason: str = ""
    edges: tuple[str, ...] = ()

    def to_frame(self) -> DataFrame:
        """A row for each fitted parameter: its value, both errors and its interval."""
        rows = (
            (
                name,
                getattr(self.model, name),
                error,
                self.robust_errors[name],
                *self.intervals[name][1:],
            )
            for name, error in self.standard_errors.items()
        )
        names = ["parameter", "value", "standard_error", "robust_error", "low", "high"]
        return from_rows(names, rows, "parameter").assign(converged=self.converged)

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
