"""Evenly spaced streamlines of a field that is given on a square grid."""

import math

import numpy as np

from marketscope.arrays import Floats
from marketscope.jit import kernel

_STEPS_PER_CELL = 3
_SHORTEST = 2 * _STEPS_PER_CELL


def trace_streamlines(field: Floats, cells: int) -> list[Floats]:
    """Curves (points, 2) in the unit square, along `field` (rows, columns, 2).

    The square is cut into `cells` by `cells` parts, and a curve ends where another has been.
    """
    starts = (np.indices((cells, cells)).reshape(2, -1).T + 0.5) / cells
    outermost_first = np.argsort(-np.abs(starts - 0.5).max(axis=1), kind="stable")
    visitors = np.full((cells, cells), -1)
    points = np.empty((8 * _STEPS_PER_CELL * cells, 2))
    curves = np.empty((len(starts), *points.shape))
    spans = np.zeros((len(starts), 2), np.int64)
    _trace_all(np.ascontiguousarray(field), starts[outermost_first].copy(), visitors, curves, spans)
    long_enough = np.flatnonzero(spans[:, 1] - spans[:, 0] > _SHORTEST)
    return [curves[n, spans[n, 0] : spans[n, 1]].copy() for n in long_enough]


@kernel
def _heading(field: Floats, x: float, y: float) -> tuple[float, float]:
    last = len(field) - 1
    across, up = min(max(x, 0.0), 1.0) * last, min(max(y, 0.0), 1.0) * last
    column, row = min(int(across), last - 1), min(int(up), last - 1)
    u = v = 0.0
    for corner in range(4):
        i, j = row + corner // 2, column + corner % 2
        weight = (1 - abs(up - i)) * (1 - abs(across - j))
        u += weight * field[i, j, 0]
        v += weight * field[i, j, 1]
    speed = math.hypot(u, v) + 1e-300
    return u / speed, v / speed


@kernel
def _trace_all(
    field: Floats, starts: Floats, visitors: np.ndarray, curves: Floats, spans: np.ndarray
) -> None:
    cells, middle = len(visitors), curves.shape[1] // 2
    for curve in range(len(starts)):
        for side in range(2):
            sign = 2 * side - 1
            x, y, place = starts[curve, 0], starts[curve, 1], middle
            step, last_u, last_v = sign / (_STEPS_PER_CELL * cells), 0.0, 0.0
            while 0 < place < curves.shape[1] and 0 <= x < 1 and 0 <= y < 1:
                row, column = int(y * cells), int(x * cells)
                if visitors[row, column] >= 0 and visitors[row, column] != curve:
                    break
                visitors[row, column] = curve
                curves[curve, place, 0], curves[curve, place, 1] = x, y
                place += sign
                u, v = _heading(field, x, y)
                u, v = _heading(field, x + 0.5 * step * u, y + 0.5 * step * v)
                if u * last_u + v * last_v < 0 or u == v == 0:  # it has come to a fixed point
                    break
                x, y, last_u, last_v = x + step * u, y + step * v, u, v
            spans[curve, side] = place + 1 - side
