"""Steady states of a Markov chain with banded rates, by elimination without subtraction.

Each pivot is the sum of a node's outgoing rates, not a difference (Grassmann, Taksar and Heyman
1985, Oper. Res. 33, 1107). Every number then keeps its relative precision and its sign. Ordinary LU
loses the weights of two peaks once crossings between them are rarer than about 1e-16.
"""

import math
from typing import NamedTuple

import numpy as np

from marketscope.arrays import Floats, Ints
from marketscope.jit import fast_kernel, kernel

_LANES = 16  # loops run over whole multiples of this, so that no scalar remainder is left
_UNROLL = 4
_RESCALE = 1e60


class Band(NamedTuple):
    """A chain's rates. Rows are padded with zeros beyond the widest jump."""

    onward: Floats  # (nodes, width): [k, d] is the rate from node k to node k + d
    back: Floats  # (nodes, width): [k, d] is the rate from node k + d to node k
    leak: Floats  # (nodes,): the rate of leaving the chain
    span: Ints  # (nodes,): the greatest d in use
    outflow: Floats  # (nodes,): the pivots, once eliminated


@kernel
def eliminated_band(targets: Ints, rates: Floats, leak: Floats) -> Band:
    """Factorise the chain that jumps from node k to `targets[k, j]` (if ≥ 0) at `rates[k, j]`."""
    nodes = len(leak)
    span = np.zeros(nodes, np.int64)
    for node in range(nodes):
        for jump in range(targets.shape[1]):
            target = targets[node, jump]
            if target >= 0 and rates[node, jump] > 0:
                first = min(node, target)
                span[first] = max(span[first], abs(target - node))
    widest = span[0]
    for node in range(1, nodes):
        span[node] = max(span[node], span[node - 1] - 1)
        widest = max(widest, span[node])
    shape = (nodes, widest + _LANES + _UNROLL)
    band = Band(np.zeros(shape), np.zeros(shape), leak.copy(), span, np.zeros(nodes))
    for node in range(nodes):
        for jump in range(targets.shape[1]):
            target = targets[node, jump]
            if target >= 0 and rates[node, jump] > 0:
                if target > node:
                    band.onward[node, target - node] = rates[node, jump]
                else:
                    band.back[target, node - target] = rates[node, jump]
    _eliminate(band)
    return band


@fast_kernel
def _eliminate(band: Band) -> None:
    """Reroute each node's jumps past the nodes before it. `onward` and `leak` become chances."""
    onward, back, leak, span, outflow = band
    width = onward.shape[1]
    flat_onward, flat_back = onward.ravel(), back.ravel()
    gained_onward, gained_back = np.zeros(width), np.zeros(width)
    first = 0
    for node in range(len(leak)):
        while first + span[first] < node:
            first += 1
        for earlier in range(first, node):
            leak[node] += back[earlier, node - earlier] * leak[earlier]
        earlier = first
        while earlier < node:
            rows = _UNROLL if earlier + _UNROLL <= node else 1
            last = earlier + rows - 1
            length = (last + span[last] - node + _LANES - 1) // _LANES * _LANES
            start = earlier * width + node - earlier
            if rows == 1:
                _add_one(gained_onward, flat_back, flat_onward, start, length)
                _add_one(gained_back, flat_onward, flat_back, start, length)
            else:
                _add_four(gained_onward, flat_back, flat_onward, start, width - 1, length)
                _add_four(gained_back, flat_onward, flat_back, start, width - 1, length)
            earlier += rows
        total = leak[node]
        for ahead in range(span[node]):
            onward[node, ahead + 1] += gained_onward[ahead]
            back[node, ahead + 1] += gained_back[ahead]
            total += onward[node, ahead + 1]
            gained_onward[ahead] = gained_back[ahead] = 0.0
        outflow[node] = max(total, 1e-200)
        leak[node] /= outflow[node]
        for ahead in range(span[node]):
            onward[node, ahead + 1] /= outflow[node]


# Unsigned indices spare numba its test for negative ones, which would stop these vectorising.
@fast_kernel
def _add_one(total: Floats, factors: Floats, rows: Floats, start: int, length: int) -> None:
    factor, first = factors[start], np.uint64(start + 1)
    for index in range(np.uint64(length)):
        total[index] += factor * rows[first + index]


@fast_kernel
def _add_four(
    total: Floats, factors: Floats, rows: Floats, start: int, stride: int, length: int
) -> None:
    a, b = factors[start], factors[start + stride]
    c, d = factors[start + 2 * stride], factors[start + 3 * stride]
    i, j = np.uint64(start + 1), np.uint64(start + stride + 1)
    k, m = np.uint64(start + 2 * stride + 1), np.uint64(start + 3 * stride + 1)
    for n in range(np.uint64(length)):
        total[n] += a * rows[i + n] + b * rows[j + n] + c * rows[k + n] + d * rows[m + n]


@kernel
def _passed_on(band: Band, source: Floats) -> Floats:
    """What enters at each node, straight from the source or by way of the nodes before it."""
    entering = source.copy()
    for node in range(len(source)):
        mass, later, chances = entering[node], entering[node + 1 :], band.onward[node, 1:]
        if mass != 0:
            for ahead in range(band.span[node]):
                later[ahead] += mass * chances[ahead]
    return entering


@fast_kernel
def occupation(band: Band, source: Floats) -> Floats:
    """The steady mass at each node, when `source[k]`, of either sign, enters at node k."""
    masses = _passed_on(band, source)
    for node in range(len(source) - 1, -1, -1):
        inflow, later, rates = masses[node], masses[node + 1 :], band.back[node, 1:]
        for ahead in range(band.span[node]):
            inflow += later[ahead] * rates[ahead]
        masses[node] = inflow / band.outflow[node]
    return masses


@kernel
def log_occupation(band: Band, source: Floats) -> Floats:
    """The log of `occupation`, for a source that is nowhere negative."""
    _, back, _, span, outflow = band
    nodes, entering = len(source), _passed_on(band, source)
    # Masses span more than a float does, so those still needed share a running scale.
    scaled, logs, log_scale = np.zeros(nodes), np.empty(nodes), 0.0
    for node in range(nodes - 1, -1, -1):
        if entering[node] > 0 and math.log(entering[node]) > log_scale + math.log(_RESCALE):
            log_scale = _rescale(scaled, node, span[node], log_scale, math.log(entering[node]))
        inflow = math.exp(math.log(entering[node]) - log_scale) if entering[node] > 0 else 0.0
        largest = 0.0
        for ahead in range(1, span[node] + 1):
            inflow += scaled[node + ahead] * back[node, ahead]
            largest = max(largest, scaled[node + ahead])
        scaled[node] = inflow / outflow[node]
        logs[node] = math.log(scaled[node]) + log_scale if scaled[node] > 0 else -math.inf
        largest = max(largest, scaled[node])
        if largest > _RESCALE or 0 < largest < 1 / _RESCALE:
            log_scale = _rescale(scaled, node, span[node], log_scale, log_scale + math.log(largest))
    return logs


@kernel
def _rescale(scaled: Floats, node: int, span: int, old: float, new: float) -> float:
    for index in range(node, node + span + 1):
        if scaled[index] > 0:
            scaled[index] = math.exp(math.log(scaled[index]) + old - new)
    return new
