"""The equations for σ that can be fitted: A, plus some terms."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from marketscope.arrays import Floats
from marketscope.fields import Whole
from marketscope.volatility.fitting import terms
from marketscope.volatility.fitting.terms import Term
from marketscope.volatility.noise import DOF_RANGE

AMPLITUDE_RANGE, D_RANGE, E_RANGE, J0_RANGE = (0, 10), (0, 5), (0, 20), (0, 1000)
USUAL_M = 500
_TERMS_AT_ONCE = 30_000_000  # days × lags: a few tens of milliseconds
_DAYS_AT_ONCE = 16_384


def m_field() -> Whole:
    return Whole(
        USUAL_M,
        bounds=(1, 10_000),
        softbounds=(10, 5000),
        log=True,
        label="Longest horizon M",
        doc="How many trading days the most patient traders look back.",
    )


class Unknown(NamedTuple):
    """How a parameter is searched for. With a `shift`, on the scale of ln(value + shift)."""

    low: float
    high: float
    stride: float  # the longest step, on that scale
    shift: float = math.nan


_AMPLITUDE = Unknown(*AMPLITUDE_RANGE, 1.0)
# Large e and j₀ make an exponential, which only their ratio shapes: in logs that ridge is straight.
_EXPONENT, _OFFSET = Unknown(*E_RANGE, 1.0, 1), Unknown(*J0_RANGE, 1.5, 1)
UNKNOWNS = {
    "A": Unknown(1e-9, 1e3, 1.0),  # for returns of mean size 1
    **dict.fromkeys(("B", "B_rise", "B_fall", "C"), _AMPLITUDE),
    "B_trend": Unknown(-10, 10, 1.0),
    "d": Unknown(*D_RANGE, 0.7),
    **{"e": _EXPONENT, "j0": _OFFSET, "e_trend": _EXPONENT, "j0_trend": _OFFSET},
    "dof": Unknown(*DOF_RANGE, 2.0, -2),
}


@dataclass(frozen=True)
class Form:
    terms: tuple[Term, ...]
    shapes: tuple[Mapping[str, float], ...]  # where a search may start, the likeliest first

    @property
    def amplitudes(self) -> tuple[str, ...]:
        return tuple(name for term in self.terms for name in term.amplitudes)

    def names(self, noise: str) -> list[str]:
        own = [name for term in self.terms for name in (*term.amplitudes, *term.shape)]
        return ["A", *own, *(["dof"] if noise == "student" else [])]

    def weights(self, M: int, values: Mapping[str, float]) -> list[Floats]:
        return [term.weights(M, *(values[name] for name in term.shape)) for term in self.terms]

    def volatility(self, returns: Floats, M: int, values: Mapping[str, float]) -> Floats:
        """Each day's σ from the M days before it. Before the first, the price stood still."""
        sigma, weights = np.full(len(returns), values["A"]), self.weights(M, values)
        for days, past in stretches(np.concatenate([np.zeros(M), returns]), M):
            for term, own in zip(self.terms, weights, strict=True):
                for name, sums in zip(term.amplitudes, term.sums(past, own[:1]), strict=True):
                    sigma[days] += values[name] * sums[0]
        return sigma


def stretches(returns: Floats, M: int) -> Iterator[tuple[slice, Floats]]:
    """The days after the first M, a slice at a time, each with the returns that set their σ."""
    stride, days = min(_TERMS_AT_ONCE // M, _DAYS_AT_ONCE), len(returns) - M
    for first in range(0, days, stride):
        last = min(first + stride, days)
        yield slice(first, last), returns[first : last + M - 1]


_MOVES = Term(("B",), ("d",), terms.power_law, terms.moves)
_SIDES = Term(("B_rise", "B_fall"), ("d",), terms.horizon_shares, terms.rises_and_falls)
_SIZES = Term(("C",), ("e", "j0"), terms.fading_shares, terms.sizes)
_TREND = Term(("B_trend",), ("e_trend", "j0_trend"), terms.fading_shares, terms.trend)
_ROOT = Term(("C",), ("e", "j0"), terms.fading_shares, terms.root_mean_square)

_FADING = {"e": 1.5, "j0": 12.0}
_HORIZONS = tuple({"d": d} | _FADING for d in (1.4, 0.5, 3.0))
HORIZON = Form((_MOVES,), _HORIZONS)
LEVERAGE = Form((_SIDES, _SIZES), _HORIZONS)
# Guyon and Lekeufack: σ = A + B_trend Σ u_j r_j + C √(Σ v_j r_j²), with two shifted power laws.
PATH_DEPENDENT = Form((_TREND, _ROOT), (_FADING | {"e_trend": 1.5, "j0_trend": 6.0},))
# The leverage model, less a part.
NO_SIZES = Form((_SIDES,), _HORIZONS)
NO_ASYMMETRY = Form((replace(_MOVES, weights=terms.horizon_shares), _SIZES), _HORIZONS)
NO_HORIZONS = Form((_SIZES,), (_FADING,))
