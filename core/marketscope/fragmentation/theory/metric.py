"""Lengths in the metric Σ⁻¹ of a trader's noise, by Cholesky's factors: Golub and Van Loan (2013),
Matrix Computations, section 4.2."""

import math

from marketscope.arrays import Floats
from marketscope.jit import inline


@inline
def factorise(matrix: Floats, floor: float) -> None:
    """Add `floor` to the diagonal, and overwrite the lower triangle with the Cholesky factor C,
    its diagonal inverted."""
    for i in range(len(matrix)):
        for j in range(i + 1):
            rest = matrix[i, j] + (floor if i == j else 0.0)
            for k in range(j):
                rest -= matrix[i, k] * matrix[j, k]
            matrix[i, j] = rest * matrix[j, j] if j < i else 1 / math.sqrt(rest)


@inline
def whiten(factor: Floats, vectors: Floats, row: int) -> float:
    """Multiply one row of `vectors` by C⁻¹, which turns the metric Σ⁻¹ into the plain one.

    Returns its squared length, which is never quite 0.
    """
    square = 1e-100
    for i in range(len(factor)):
        rest = vectors[row, i]
        for k in range(i):
            rest -= factor[i, k] * vectors[row, k]
        vectors[row, i] = rest * factor[i, i]
        square += vectors[row, i] * vectors[row, i]
    return square


@inline
def momentum_for(factor: Floats, white: Floats, rate: float, q: Floats) -> float:
    """Fill in q = Σ⁻¹ (rate × v − μ) from the whitened rows v and μ, and return qᵀΣq."""
    square = 0.0
    for i in range(len(q) - 1, -1, -1):
        rest = white[0, i] * rate - white[1, i]
        square += rest * rest
        for k in range(i + 1, len(q)):
            rest -= factor[k, i] * q[k]
        q[i] = rest * factor[i, i]
    return square
