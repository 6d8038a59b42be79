"""The grid of attraction differences on which Eq. 4 is solved."""

import math
from typing import NamedTuple

import numpy as np

from marketscope.arrays import Floats, Ints
from marketscope.fragmentation.model import ModelArrays
from marketscope.fragmentation.payoffs import best_scores, market_moments
from marketscope.jit import kernel

# A score at market 1, 2 or 3 moves x along the first three directions. Jump j + 3 runs between the
# two directions other than j, and jump j + 6 is the reverse of jump j.
_DIRECTIONS = np.array([(1, 1), (-1, 0), (0, -1), (-1, 1), (1, 2), (2, 1)])
JUMPS = np.concatenate([_DIRECTIONS, -_DIRECTIONS])

_TAIL = 3.0  # times √(r Q / 2), some four standard deviations, beyond the furthest peak
_LEAST_REACH = 0.01  # times σ_b; a grid needs some size even where fees leave traders nothing


class Lattice(NamedTuple):
    """Nodes at x = spacing × cells, row by row. With two markets the second coordinate is 0."""

    spacing: float
    cells: Ints  # (nodes, 2)
    targets: Ints  # (nodes, 12): the node that each of JUMPS reaches, or −1 off the grid
    leads: Ints  # (nodes, markets): A_m less the highest other attraction, in cells
    outermost: Floats  # (nodes,): 1 at the rim, else 0


def reaches(model: ModelArrays) -> Floats:
    """How far each attraction gets above the lowest, whatever the ratios. Shape (markets,)."""
    markets, best, dip = len(model.theta), best_scores(model), 0.0
    reach = np.full(markets, _LEAST_REACH * model.sigma_bid)
    for market, trader_class in np.ndindex(markets, len(model.r)):
        # At best every valid order trades, as sellers do at f = ∞ and buyers at f = 0.
        ends = [market_moments(model, market, trader_class, ratio) for ratio in (0.0, math.inf)]
        means, squares = np.transpose(ends)
        mean, square, r = best[trader_class, market], squares.sum(), model.r[trader_class]
        spread = math.sqrt(r * square / 2) * (1 + math.sqrt(r))  # the tails fatten with r
        # The triangle narrows to its corners, so even a sharp peak needs room beyond it.
        reach[market] = max(reach[market], mean + _TAIL * spread, 1.25 * mean)
        # A trade fee takes attractions below 0, but the lowest gets at most 1/M of the visits.
        noise = _TAIL * model.trade_fee[market] * math.sqrt(r / 2 / markets)
        dip = max(dip, noise - means.clip(max=0).sum() / markets)
    return np.maximum(reach, reach.max() / 4) + (markets - 1) * dip


def size(reach: Floats, spacing: float) -> float:
    """About how many nodes `lattice` would have."""
    if len(reach) == 2:
        return float(reach.sum() / spacing)
    return float(reach @ np.roll(reach, 1) / 2 / spacing**2)


def lattice(reach: Floats, spacing: float) -> Lattice:
    """The nodes with Σ (A_m − min A) / reach_m ≤ 1, a triangle for three markets.

    Σ A_m / P_m relaxes to 1 wherever a trader is, so next to nothing lies outside it.
    """
    return _nodes(reach / spacing, spacing)


def zone_masses(grid: Lattice, masses: Floats) -> Floats:
    """How much of each row of `masses` lies where each market leads. Shape (rows, markets)."""
    markets = grid.leads.shape[1]
    attractions = np.pad(-grid.cells[:, : markets - 1], ((0, 0), (1, 0)))
    gaps = (attractions[:, :, None] - attractions[:, None]).clip(-2, 2) + 2
    # The trapezoid rule across each border, and the same with Euler and Maclaurin's correction.
    rules = np.array([[0, 0, 1 / 2, 1, 1], [0, -1 / 24, 1 / 2, 25 / 24, 1]])
    weights = np.prod([rules[:, gaps[..., other]] for other in range(markets)], axis=0)
    plain, corrected = masses @ (weights / weights.sum(axis=2, keepdims=True))
    zones = np.maximum(corrected, plain / 2)  # the correction overshoots in a steep tail
    return zones / zones.sum(axis=1, keepdims=True)


@kernel
def _nodes(reach: Floats, spacing: float) -> Lattice:
    markets = len(reach)
    half = int(reach.max()) + 3
    half_columns = half if markets == 3 else 2
    numbers = np.full((2 * half + 1, 2 * half_columns + 1), -1)
    nodes = 0
    for row in range(-half, half + 1):
        for column in range(-half_columns, half_columns + 1):
            first = max(0, row, column)
            load = first / reach[0] + (first - row) / reach[1]
            if markets == 3:
                load += (first - column) / reach[2]
            if load <= 1 and (markets == 3 or column == 0):
                numbers[row + half, column + half_columns] = nodes
                nodes += 1
    cells, leads = np.empty((nodes, 2), np.int64), np.empty((nodes, markets), np.int64)
    targets, outermost = np.empty((nodes, len(JUMPS)), np.int64), np.zeros(nodes)
    for i in range(numbers.shape[0]):
        for j in range(numbers.shape[1]):
            node, row, column = numbers[i, j], i - half, j - half_columns
            if node < 0:
                continue
            cells[node, 0], cells[node, 1] = row, column
            for jump in range(len(JUMPS)):
                targets[node, jump] = numbers[i + JUMPS[jump, 0], j + JUMPS[jump, 1]]
            if min(targets[node, 1], targets[node, 7]) < 0:
                outermost[node] = 1.0
            leads[node, 0], leads[node, 1] = row, -row
            if markets == 3:
                leads[node, 0], leads[node, 1] = min(row, column), min(0, column) - row
                leads[node, 2] = min(0, row) - column
                if min(targets[node, 2], targets[node, 8]) < 0:
                    outermost[node] = 1.0
    return Lattice(spacing, cells, targets, leads, outermost)
