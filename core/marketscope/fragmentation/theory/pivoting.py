"""The small linear systems of implicit steps, by elimination with partial pivoting: Golub and Van
Loan (2013), Matrix Computations, section 3.4. A call of LAPACK would take longer than all of it."""

from marketscope.arrays import Floats, Ints
from marketscope.jit import kernel


@kernel
def factor_step(jacobian: Floats, duration: float, lu: Floats, order: Ints) -> bool:
    """Fill in the factors of 1 − duration × Jacobian, pivots inverted, and its rows' order.

    False if its determinant isn't positive: the step would then outrun an instability, and could
    come to rest on an unstable state.
    """
    size, positive = len(order), True
    for i in range(size):
        order[i] = i
        for j in range(size):
            lu[i, j] = (i == j) - duration * jacobian[i, j]
    for k in range(size):
        pivot = k
        for i in range(k + 1, size):
            if abs(lu[i, k]) > abs(lu[pivot, k]):
                pivot = i
        if pivot != k:
            order[k], order[pivot], positive = order[pivot], order[k], not positive
            for j in range(size):
                lu[k, j], lu[pivot, j] = lu[pivot, j], lu[k, j]
        positive = positive == (lu[k, k] > 0)
        lu[k, k] = inverse = 1 / lu[k, k]
        for i in range(k + 1, size):
            lu[i, k] = share = lu[i, k] * inverse
            for j in range(k + 1, size):
                lu[i, j] -= share * lu[k, j]
    return positive


@kernel
def solve_step(lu: Floats, order: Ints, right: Floats, solution: Floats) -> None:
    for i in range(len(order)):
        rest = right[order[i]]
        for j in range(i):
            rest -= lu[i, j] * solution[j]
        solution[i] = rest
    for i in range(len(order) - 1, -1, -1):
        rest = solution[i]
        for j in range(len(order) - 1, i, -1):
            rest -= lu[i, j] * solution[j]
        solution[i] = rest * lu[i, i]
