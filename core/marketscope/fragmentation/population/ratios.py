"""The markets' buyer-to-seller ratios as the solvers see them: u = log f."""

import math

import numpy as np

from marketscope.arrays import Floats
from marketscope.fragmentation.model import ModelArrays
from marketscope.fragmentation.theory.symmetry import mirror, twins
from marketscope.jit import kernel

EMPTY = 1e-100  # below this share, a market's ratio is no longer computed
_ONE_SIDED = 1e-13  # keeps log f finite where nobody buys or nobody sells


@kernel
def sides(model: ModelArrays, visits: Floats, market: int) -> tuple[float, float]:
    """A market's buyers and sellers, when class c goes there with chance `visits[c, market]`."""
    buyers = sellers = 0.0
    for c in range(len(visits)):
        present = model.shares[c] * (visits[c, market] + 1e-10 * EMPTY)
        buyers += present * (model.p_buy[c] + _ONE_SIDED)
        sellers += present * (1 - model.p_buy[c] + _ONE_SIDED)
    return buyers, sellers


@kernel
def log_ratios(model: ModelArrays, visits: Floats) -> Floats:
    """Eq. 5 for the mean choice probabilities (classes, markets)."""
    logs = np.empty(visits.shape[1])
    for market in range(len(logs)):
        buyers, sellers = sides(model, visits, market)
        logs[market] = math.log(buyers / sellers)
    return logs


def symmetric_part(model: ModelArrays, parity: int = -1) -> Floats:
    """The projection of log f onto the states that share the model's symmetries.

    Identical markets have one f, and markets that mirror each other have reciprocal ones. With a
    `parity` of 1 it is for a quantity in which they are equal, such as their size.
    """
    start = np.zeros((len(model.p_buy), len(model.theta)))
    twin = twins(model, start)[0]
    image, _, mirrored = mirror(model, start)
    same = (twin[:, None] == twin) / np.bincount(twin)[twin]
    return (same + parity * same[image]) / 2 if mirrored else same
