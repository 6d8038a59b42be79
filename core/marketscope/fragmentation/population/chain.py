"""Eq. 4 for one class in given markets, as a Markov chain on a lattice.

Σ is split into positive weights along lattice directions, Σ = Σ_e w_e e eᵀ. With v = Σ⁻¹ μ, the
rate of a jump by h e is

    (r / 2h²) w_e B(−2h e·v / r),    B(z) = z / (e^z − 1),

with v averaged over both ends (Scharfetter and Gummel 1969, IEEE Trans. Electron Devices 16, 64).
Rates are positive on any grid, and the exponential rise of the density toward a peak is followed
exactly where v is a gradient.
"""

import math

import numpy as np

from marketscope.arrays import Floats, Ints
from marketscope.fragmentation.population.elimination import eliminated_band, log_occupation
from marketscope.fragmentation.population.lattice import JUMPS, Lattice
from marketscope.fragmentation.theory.trader import increments, logit
from marketscope.jit import kernel

_STEEPEST = 30.0  # a jump against the drift is never made rarer than e^−30


@kernel
def jump_rates(
    grid: Lattice, mean: Floats, square: Floats, beta: float, r: float
) -> tuple[Floats, Floats]:
    """The rate of each of JUMPS, (nodes, 12), and the choice probabilities, (nodes, markets)."""
    nodes, markets = grid.leads.shape
    choices, rates = np.empty((nodes, markets)), np.zeros((nodes, len(JUMPS)))
    weights, slopes = np.zeros((nodes, 6)), np.zeros((nodes, 2))
    axes = markets - 1
    x, drift, diffusion = np.empty(axes), np.empty(axes), np.empty((axes, axes))
    choice = np.empty(markets)
    floor = 1e-4 * grid.spacing**2  # keeps Σ invertible where a market is never chosen
    for node in range(nodes):
        choice[0] = 0.0
        for axis in range(axes):
            x[axis] = grid.spacing * grid.cells[node, axis]
            choice[axis + 1] = -x[axis]
        logit(beta, choice)
        increments(JUMPS, mean, square, x, choice, drift, diffusion)
        for market in range(markets):
            choices[node, market] = choice[market]
        if markets == 2:
            weights[node, 1] = diffusion[0, 0] + floor
            slopes[node, 0] = drift[0] / weights[node, 1]
        else:
            _split(diffusion, floor, weights[node])
            slopes[node, 0], slopes[node, 1] = _solve_split(weights[node], drift)
    for node in range(nodes):
        for jump in range(6):
            target = grid.targets[node, jump]
            if target < 0 or weights[node, jump] + weights[target, jump] == 0:
                continue
            along = 0.0
            for axis in range(2):
                along += JUMPS[jump, axis] * (slopes[node, axis] + slopes[target, axis])
            z = grid.spacing * along / r
            uphill = _bernoulli(min(abs(z), _STEEPEST))
            scale = r / (2 * grid.spacing**2)
            rates[node, jump] = scale * weights[node, jump] * (uphill + max(z, 0.0))
            rates[target, jump + 6] = scale * weights[target, jump] * (uphill + max(-z, 0.0))
    return rates, choices


@kernel
def _bernoulli(z: float) -> float:
    return z / math.expm1(z) if z > 0 else 1.0


@kernel
def _split(diffusion: Floats, floor: float, weights: Floats) -> None:
    """Weights on the three scoring directions; a negative one gives way to a longer jump."""
    weights[0] = diffusion[0, 1]
    weights[1] = diffusion[0, 0] - diffusion[0, 1]
    weights[2] = diffusion[1, 1] - diffusion[0, 1]
    for direction in range(3):
        lacking = -weights[direction]
        if lacking > 0:
            # For e₁ + e₂ + e₃ = 0: −e₃e₃ᵀ = (e₁ − e₂)(e₁ − e₂)ᵀ − 2 e₁e₁ᵀ − 2 e₂e₂ᵀ.
            first, second = (direction + 1) % 3, (direction + 2) % 3
            weights[direction + 3] = lacking
            weights[direction] = 0.0
            weights[first] -= 2 * lacking
            weights[second] -= 2 * lacking
            break
    for direction in range(3):
        weights[direction] = max(weights[direction], 0.0) + floor


@kernel
def _solve_split(weights: Floats, drift: Floats) -> tuple[float, float]:
    """Σ⁻¹ μ for the Σ that the weights stand for, so that the chain's drift is exact."""
    xx = xy = yy = 0.0
    for jump in range(6):
        xx += weights[jump] * JUMPS[jump, 0] ** 2
        xy += weights[jump] * JUMPS[jump, 0] * JUMPS[jump, 1]
        yy += weights[jump] * JUMPS[jump, 1] ** 2
    determinant = xx * yy - xy * xy
    first, second = yy * drift[0] - xy * drift[1], xx * drift[1] - xy * drift[0]
    return first / determinant, second / determinant


@kernel
def stationary_masses(targets: Ints, rates: Floats) -> Floats:
    """The chain's stationary probability of each node."""
    # Mass that leaves at the last node and re-enters there changes nothing, and fixes the scale.
    last = np.zeros(len(rates))
    last[-1] = 1.0
    masses = log_occupation(eliminated_band(targets, rates, last), last)
    highest, total = masses.max(), 0.0
    for node in range(len(masses)):
        masses[node] = math.exp(masses[node] - highest)
        total += masses[node]
    for node in range(len(masses)):
        masses[node] /= total
    return masses


@kernel
def loyalty_times(grid: Lattice, rates: Floats, masses: Floats, margin: int) -> Floats:
    """The mean time from leading by `margin` cells at a market until another market does.

    It is the share of traders loyal to the market over their rate of departure. Those who lead
    nowhere by the margin are told apart by where they last did, one linear solve per market.
    """
    nodes, markets = grid.leads.shape
    loyal_to, numbers, between = np.full(nodes, -1), np.full(nodes, -1), 0
    for node in range(nodes):
        for market in range(markets):
            if grid.leads[node, market] >= margin:
                loyal_to[node] = market
        if loyal_to[node] < 0:
            numbers[node] = between
            between += 1
    targets, inner_rates = np.full((between, len(JUMPS)), -1), np.zeros((between, len(JUMPS)))
    entering, exits = np.zeros((markets, between)), np.zeros((markets, between))
    leak, loyal = np.zeros(between), np.zeros(markets)
    for node in range(nodes):
        if loyal_to[node] >= 0:
            loyal[loyal_to[node]] += masses[node]
        for jump in range(len(JUMPS)):
            target, rate = grid.targets[node, jump], rates[node, jump]
            if target < 0:
                continue
            here, there = numbers[node], numbers[target]
            if here >= 0 and there >= 0:
                targets[here, jump], inner_rates[here, jump] = there, rate
            elif here >= 0:
                exits[loyal_to[target], here] += rate
                leak[here] += rate
            elif there >= 0:
                entering[loyal_to[node], there] += masses[node] * rate
    band, times = eliminated_band(targets, inner_rates, leak), np.empty(markets)
    for market in range(markets):
        logs, departures = log_occupation(band, entering[market]), 0.0
        for node in range(between):
            mass = math.exp(logs[node])
            loyal[market] += mass
            for other in range(markets):
                if other != market:
                    departures += mass * exits[other, node]
        times[market] = loyal[market] / departures if departures > 0 else math.inf
    return times
