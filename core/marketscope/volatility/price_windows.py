"""The inner loop of the horizon and leverage models: σ from a sliding window of log prices s."""

from copy import copy
from typing import Any, NamedTuple

import numpy as np

from marketscope.arrays import Array, Floats
from marketscope.jit import fast_kernel

NEAR = 4  # lags summed apart: a vector load of a price that was only just stored would stall
VECTOR = 32  # the other lags are padded with zero weights to whole passes of the vector loop
STRETCH = 256  # days between two slides of the window to the front of its buffer


class LagWeights(NamedTuple):
    """What multiplies each quantity in σ, at lags i = 1..M."""

    moves: Floats  # |s_t − s_t−i|
    further: Floats | None = None  # a row for s_t − s_t−i, and one for |r_t+1−i|


class PriceWindows:
    """The latest log prices of some runs, which advance side by side to hide each other's latency.

    Prices are doubles, measured from where the last slide left them. The far lags read a copy in
    single precision, which fills a vector twice over and moves σ by less than a part in 10⁶.
    """

    def __init__(self, runs: int, past: Floats | None = None) -> None:
        """`past` holds the log prices from which every run goes on."""
        self.prices = np.tile(0.0 if past is None else past - past[-1], (runs, 1))
        self.since_slide, self.width = self.prices.shape[1] - 1, 0

    def set_weights(self, weights: LagWeights) -> None:
        """Use these weights. A longer window takes the price as flat before."""
        M = len(weights.moves)
        far = max(-(-(M - NEAR) // VECTOR), 0) * VECTOR

        def split(rows: Floats) -> tuple[Floats, Array]:
            oldest_first = np.zeros((*rows.shape[:-1], far + NEAR))
            oldest_first[..., -M:] = rows[..., ::-1]
            return oldest_first[..., far:].copy(), oldest_first[..., :far].astype(np.float32)

        further = (None, None) if weights.further is None else split(weights.further)
        self.weights: Any = (*split(weights.moves), *further)
        if self.width != far + NEAR:
            known = self.prices[:, : self.since_slide + self.width + 1]
            self.width, self.since_slide = far + NEAR, 0
            days = np.arange(-self.width, STRETCH + 1) + known.shape[1] - 1
            self.prices = known.take(days, axis=1, mode="clip")
            self.rough = self.prices.astype(np.float32)

    def copy(self) -> "PriceWindows":
        twin = copy(self)
        twin.prices, twin.rough = self.prices.copy(), self.rough.copy()
        return twin

    def advance(self, floor: float, noise_to_returns: Floats, volatility: Floats) -> None:
        """Turn noise of shape (runs, days) into returns, in place. `floor` is A."""
        state: Any = *self.weights, self.prices, self.rough, self.since_slide
        self.since_slide = _advance(floor, noise_to_returns, volatility, *state)


@fast_kernel
def _advance(
    floor: float,
    noise_to_returns: Floats,
    volatility: Floats,
    near: Floats,
    far: Array,
    further_near: Floats | None,
    further_far: Array | None,
    prices: Floats,
    rough: Array,
    oldest: int,
) -> int:
    """Without further weights, numba leaves their lines out."""
    runs, days = volatility.shape
    width = len(far) + NEAR
    for day in range(days):
        # Unsigned indices need no test for wrapping round, so the loops vectorise.
        first, recent = np.uint64(oldest), np.uint64(oldest + len(far))
        today = np.uint64(oldest + width)
        for run in range(runs):
            price = prices[run, today]
            rough_price = rough[run, today] = np.float32(price)
            far_sum = np.float32(0)
            for lag in range(len(far)):
                old = first + np.uint64(lag)
                then = rough[run, old]
                added = far[lag] * abs(rough_price - then)
                if further_far is not None:
                    added += further_far[0, lag] * (rough_price - then)
                    added += further_far[1, lag] * abs(rough[run, old + np.uint64(1)] - then)
                far_sum += added
            near_sum = floor
            for lag in range(NEAR):
                past = prices[run, recent + np.uint64(lag)]
                near_sum += near[lag] * abs(price - past)
                if further_near is not None:
                    size = abs(prices[run, recent + np.uint64(lag + 1)] - past)
                    near_sum += further_near[0, lag] * (price - past) + further_near[1, lag] * size
            sigma = near_sum + far_sum
            r = sigma * noise_to_returns[run, day]
            prices[run, today + np.uint64(1)] = price + r
            noise_to_returns[run, day], volatility[run, day] = r, sigma
        oldest += 1
        if oldest == STRETCH:
            oldest = 0
            for run in range(runs):
                origin = prices[run, STRETCH + width]
                for slot in range(width + 1):
                    prices[run, slot] = rough[run, slot] = prices[run, STRETCH + slot] - origin
    return oldest
