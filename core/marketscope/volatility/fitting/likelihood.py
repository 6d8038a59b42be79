"""The log-likelihood of a form, with its exact first and second derivatives."""

import math
from collections.abc import Generator, Mapping
from typing import NamedTuple

import numpy as np

from marketscope.arrays import Floats
from marketscope.volatility.fitting.forms import Form, stretches
from marketscope.volatility.fitting.terms import pairs
from marketscope.volatility.noise import log_densities


class Likelihood(NamedTuple):
    """At one point; the arrays run over the form's `names`."""

    value: float  # −inf where some σ is not above 0
    gradient: Floats
    information: Floats  # minus the second derivatives
    outer: Floats  # the sum of the days' outer products of gradients


def likelihood_steps(
    form: Form, returns: Floats, M: int, noise: str, values: Mapping[str, float]
) -> Generator[None, None, Likelihood]:
    """Of the days after the first M. It pauses after each stretch of them."""
    place = {name: index for index, name in enumerate(form.names(noise))}
    count, weights = len(place), form.weights(M, values)
    total, gradient, (hessian, outer) = 0.0, np.zeros(count), np.zeros((2, count, count))
    for days, past in stretches(returns, M):
        scored = returns[M:][days]
        sigma, by = np.full(len(scored), values["A"]), np.zeros((count, len(scored)))
        by[place["A"]] = 1
        bends: list[tuple[int, int, float, Floats]] = []  # the second derivatives of σ
        for term, own in zip(form.terms, weights, strict=True):
            shape = [place[name] for name in term.shape]
            for name, sums in zip(term.amplitudes, term.sums(past, own), strict=True):
                sigma += values[name] * sums[0]
                by[place[name]] = sums[0]
                for index, row in zip(shape, sums[1:], strict=False):
                    by[index] += values[name] * row
                    bends.append((place[name], index, 1, row))
                for (a, b), row in zip(pairs(len(shape)), sums[1 + len(shape) :], strict=True):
                    bends.append((shape[a], shape[b], values[name], row))
        if not sigma.min() > 0:
            return Likelihood(-math.inf, gradient, hessian, outer)

        dof = values.get("dof", math.inf)
        total += float(log_densities(scored, sigma, noise, dof).sum())
        squares = (scored / sigma) ** 2
        day = _student(squares, dof) if noise == "student" else _Day(squares - 1, 1 - 3 * squares)
        slope = day.slope / sigma
        scores = by * slope
        hessian += (by * (day.curvature / sigma**2)) @ by.T
        for a, b, factor, row in bends:
            bend = factor * (row @ slope)
            hessian[a, b] += bend
            hessian[b, a] += bend * (a != b)
        if day.by_dof:
            scores[-1], mixed, hessian_of_dof = day.by_dof
            across = by @ (mixed / sigma)
            hessian[-1] += across
            hessian[:, -1] += across
            hessian[-1, -1] += hessian_of_dof.sum()
        gradient += scores.sum(axis=1)
        outer += scores @ scores.T
        yield
    return Likelihood(total, gradient, -hessian, outer)


class _Day(NamedTuple):
    """Derivatives of each day's log-density ℓ."""

    slope: Floats  # σ ∂ℓ/∂σ
    curvature: Floats  # σ² ∂²ℓ/∂σ²
    by_dof: tuple[Floats, Floats, Floats] | None = None  # ∂ℓ/∂ν, σ ∂²ℓ/∂σ∂ν and ∂²ℓ/∂ν²


def _student(squares: Floats, dof: float) -> _Day:
    from scipy.special import digamma, zeta

    k, halves = dof - 2, np.array([dof, dof + 1]) / 2
    share = squares / (k + squares)
    pull = (dof + 1) * share
    turn = pull * (1 - share)
    once = np.diff(digamma(halves))[0] / 2 - 1 / (2 * k)
    twice = np.diff(zeta(2, halves))[0] / 4 + 1 / (2 * k**2)
    by_dof = (
        once - np.log1p(squares / k) / 2 + pull / (2 * k),
        share - turn / k,
        twice + share / k - (pull + turn) / (2 * k**2),
    )
    return _Day(pull - 1, 1 - pull - 2 * turn, by_dof)
