"""One trader's drift and diffusion (Eqs. 7 to 11 of the paper, with the sign of P put right).

Only differences of attractions matter, so kernels work with y = Eᵀ A, where the rows e_m of E are
the corners of a regular simplex. Unlike x = (A₁ − A₂, A₁ − A₃, ...), these coordinates favour no
market, so that relabelling markets changes no result by more than rounding.
"""

import math
from typing import Literal, NamedTuple

import numpy as np

from marketscope.arrays import Array, Floats
from marketscope.fields import Choice
from marketscope.fragmentation.model import ModelArrays
from marketscope.fragmentation.payoffs import class_moments, class_orders
from marketscope.jit import inline, kernel

Action = Literal["gaussian", "exact"]


def action_field() -> Choice:
    """The declaration of which action decides how deep a peak is."""
    return Choice(
        "gaussian",
        options={"gaussian": "Gaussian, as in the paper", "exact": "Exact"},
        label="Action",
        doc="How the cost of an escape is reckoned. The paper's Eq. 4 keeps only the mean and the "
        "variance of a trader's step. The exact action keeps its whole law, which matters at "
        "small 1/β.",
    )


_ACTION = action_field()
_ACTION.name = "action"


def is_exact(action: str) -> bool:
    """A user's name for an action, checked, as kernels take it."""
    return _ACTION.clean(action) == "exact"


class Trader(NamedTuple):
    """All that a trader's motion depends on."""

    mean_scores: Floats  # P, (markets,)
    mean_squares: Floats  # Q, (markets,)
    beta: float
    corners: Floats  # E, (markets, markets − 1), with orthonormal columns that sum to 0
    orders: Array  # (markets, 2), of `payoffs.ORDER`
    exact: bool  # whether actions count the whole law of a score, or only P and Q


@kernel
def at_beta(model: ModelArrays, beta: Floats) -> ModelArrays:
    """`model._replace(beta=beta)`, for kernels."""
    theta, profit_fee, trade_fee, p_buy, _, r, shares, delta, bid, ask = model
    return ModelArrays(theta, profit_fee, trade_fee, p_buy, beta, r, shares, delta, bid, ask)


@kernel
def make_trader(model: ModelArrays, trader_class: int, ratios: Floats, exact: bool) -> Trader:
    markets = len(ratios)
    corners = np.zeros((markets, markets - 1))
    for axis in range(markets - 1):
        unit = 1 / math.sqrt((axis + 1) * (axis + 2))
        for market in range(axis + 1):
            corners[market, axis] = unit
        corners[axis + 1, axis] = -(axis + 1) * unit
    orders = class_orders(model, trader_class, ratios)
    scores, squares = class_moments(model, trader_class, ratios)
    return Trader(scores, squares, model.beta[trader_class], corners, orders, exact)


@kernel
def gaussian_at(trader: Trader, beta: float) -> Trader:
    """The same trader at another β, and with the Gaussian action."""
    scores, squares, _, corners, orders, _ = trader
    return Trader(scores, squares, beta, corners, orders, False)


@inline
def logit(beta: float, values: Floats) -> None:
    """Turn attractions into choice probabilities (Eq. 3), in place."""
    best, total = -math.inf, 0.0
    for market in range(len(values)):
        best = max(best, values[market])
    for market in range(len(values)):
        values[market] = math.exp(beta * (values[market] - best))
        total += values[market]
    for market in range(len(values)):
        values[market] /= total


@inline
def choose(corners: Floats, beta: float, y: Floats, p: Floats) -> None:
    """Fill `p` with the choice probabilities at `y`."""
    for market in range(len(p)):
        attraction = 0.0
        for axis in range(len(y)):
            attraction += corners[market, axis] * y[axis]
        p[market] = attraction
    logit(beta, p)


@inline
def increments(
    corners: Floats,
    scores: Floats,
    squares: Floats,
    y: Floats,
    p: Floats,
    drift: Floats,
    diffusion: Floats,
) -> None:
    """Fill in μ = g − y and Σ = Σ_m p_m Q_m e_m e_mᵀ − g gᵀ + μ μᵀ, where g = Σ_m p_m P_m e_m."""
    for i in range(len(y)):
        gain = 0.0
        for market in range(len(p)):
            gain += p[market] * scores[market] * corners[market, i]
        drift[i] = gain - y[i]
        for j in range(i + 1):
            total = 0.0 - y[i] * drift[j] - y[j] * gain
            for market in range(len(p)):
                total += p[market] * squares[market] * corners[market, i] * corners[market, j]
            diffusion[i, j] = diffusion[j, i] = total


@kernel
def motion_at(trader: Trader, points: Floats) -> tuple[Floats, Floats, Floats]:
    """Choice probabilities (n, markets), μ (n, d) and Σ (n, d, d) at points y (n, d)."""
    scores, squares, beta, corners = trader[:4]
    count, axes = points.shape
    p, drift = np.empty((count, axes + 1)), np.empty((count, axes))
    diffusion = np.empty((count, axes, axes))
    for k in range(count):
        choose(corners, beta, points[k], p[k])
        increments(corners, scores, squares, points[k], p[k], drift[k], diffusion[k])
    return p, drift, diffusion
