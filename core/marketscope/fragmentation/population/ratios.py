"""The markets' buyer-to-seller ratios as the solvers see them: u = log f."""

import math
from collections.abc import Sequence

import numpy as np

from marketscope.arrays import Floats
from marketscope.fragmentation.model import ModelArrays
from marketscope.fragmentation.payoffs import best_scores
from marketscope.fragmentation.theory.homogeneous import settle
from marketscope.fragmentation.theory.symmetry import mirror, twins
from marketscope.jit import kernel

_EMPTY = 1e-100  # below this share, a market's ratio is no longer computed
_ONE_SIDED = 1e-13  # keeps log f finite where nobody buys or nobody sells
_LOPSIDED = 1e10  # a ratio beyond this owes too much to _ONE_SIDED


@kernel
def sides(model: ModelArrays, visits: Floats, market: int) -> tuple[float, float]:
    """A market's buyers and sellers, when class c goes there with chance `visits[c, market]`."""
    buyers = sellers = 0.0
    for c in range(len(visits)):
        present = model.shares[c] * (visits[c, market] + 1e-10 * _EMPTY)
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


def bounded_logs(ratios: Floats) -> Floats:
    return np.log(ratios.clip(_ONE_SIDED, 1 / _ONE_SIDED))


def ratios_of(logs: Floats) -> Floats:
    """f, which is infinite without sellers and 0 without buyers."""
    ratios = np.exp(logs)
    ratios[ratios > _LOPSIDED], ratios[ratios < 1 / _LOPSIDED] = np.inf, 0.0
    return ratios


def why_no_ratios(model: ModelArrays, ratios: Floats, shares: Floats) -> str:
    """What keeps a steady state's ratios from meaning anything, if anything does."""
    if set(model.p_buy.tolist()) in ({0}, {1}):
        return "nobody trades, as all are buyers or all are sellers, so attractions stay at 0"
    if shares.min() < _EMPTY:
        return "a market is too empty for its ratio to be computed"
    if {0, np.inf} & set(ratios.tolist()):
        return "a market has too few buyers or too few sellers for its ratio to be computed"
    return ""


def ratios_at_home(model: ModelArrays, homes: Sequence[int]) -> Floats:
    """The ratios at which a homogeneous population rests if each class starts loyal to its home."""
    markets = len(model.theta)
    if len(homes) != len(model.r) or not set(homes) <= set(range(markets)):
        raise ValueError(f"homes needs a market from 0 to {markets - 1} for each class")
    return settle(model, best_scores(model) * np.eye(markets)[list(homes)]).ratios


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
