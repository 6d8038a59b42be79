"""Where the nodes of a path stand, and which ways they may move."""

import math

import numpy as np

from marketscope.arrays import Floats
from marketscope.fragmentation.theory.trader import Trader, choose
from marketscope.jit import kernel


@kernel
def distance(points: Floats, first: int, second: int) -> float:
    """The distance between two rows."""
    total = 0.0
    for axis in range(points.shape[1]):
        total += (points[first, axis] - points[second, axis]) ** 2
    return math.sqrt(total)


@kernel
def respace(trader: Trader, nodes: Floats, segments: int) -> Floats:
    """`segments` + 1 nodes along the same polyline, crowded where the action is hard to sum.

    That is toward both ends, and where the choice probabilities change: at large β they do so
    within 1/β of a corner of the path.
    """
    count, axes = nodes.shape
    roots, y, p = np.empty((count, axes + 1)), np.empty(axes), np.empty(axes + 1)
    for node in range(count):
        for axis in range(axes):
            y[axis] = nodes[node, axis]
        choose(trader.corners, trader.beta, y, p)
        for market in range(axes + 1):
            roots[node, market] = math.sqrt(math.sqrt(p[market]))
    span = distance(nodes, 0, count - 1) + 1e-300
    effort = np.zeros(count)
    for node in range(1, count):
        length, change = distance(nodes, node, node - 1) / span, distance(roots, node, node - 1)
        effort[node] = effort[node - 1] + length + 2 * change + 1e-12

    spaced, node = np.empty((segments + 1, axes)), 1
    for new in range(segments + 1):
        even = new / segments
        wanted = effort[-1] * (0.4 * even + 0.6 * even * even * (3 - 2 * even))
        while node < count - 1 and effort[node] < wanted:
            node += 1
        part = (wanted - effort[node - 1]) / (effort[node] - effort[node - 1])
        for axis in range(axes):
            spaced[new, axis] = (1 - part) * nodes[node - 1, axis] + part * nodes[node, axis]
    return spaced


@kernel
def normals_of(nodes: Floats) -> Floats:
    """Orthonormal directions across the path at each node, (nodes, d − 1, d); 0 at both ends."""
    count, axes = nodes.shape
    normals, tangent = np.zeros((count, axes - 1, axes)), np.empty(axes)
    for node in range(1, count - 1):
        before, after = distance(nodes, node, node - 1), distance(nodes, node + 1, node)
        size = 0.0
        for i in range(axes):
            tangent[i] = (nodes[node, i] - nodes[node - 1, i]) * after
            tangent[i] += (nodes[node + 1, i] - nodes[node, i]) * before
            size += tangent[i] ** 2
        # The reflection (Householder 1958, J. ACM 5, 339) of the tangent to the first axis.
        size = math.copysign(math.sqrt(size), tangent[0])
        tangent[0] += size
        scale = 1 / (size * tangent[0] + 1e-300)
        for normal in range(axes - 1):
            for i in range(axes):
                normals[node, normal, i] = -scale * tangent[normal + 1] * tangent[i]
            normals[node, normal, normal + 1] += 1
    return normals
