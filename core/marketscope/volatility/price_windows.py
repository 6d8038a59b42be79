"""The horizon model's inner loop: σ = A + Σ w_i |s_t − s_t−i| over a sliding window of prices."""

import numpy as np

from marketscope.arrays import Array, Floats
from marketscope.jit import fast_kernel

NEAR = 4  # lags summed apart: a vector load of a price that was only just stored would stall
VECTOR = 32  # the other lags are padded with zero weights to whole passes of the vector loop
STRETCH = 256  # days between two slides of the window to the front of its buffer


class PriceWindows:
    """The latest log prices of some runs, which advance side by side to hide each other's latency.

    Prices are doubles, measured from where the last slide left them. The far lags read a copy in
    single precision, which fills a vector twice over and moves σ by less than a part in 10⁶.
    """

    def __init__(self, runs: int) -> None:
        self.prices = np.zeros((runs, 1))
        self.rough = np.zeros((runs, 1), np.float32)
        self.since_slide = self.width = 0

    def set_weights(self, weights: Floats) -> None:
        """Use these weights for lags 1, 2, ... A longer window takes the price as flat before."""
        far = max(-(-(len(weights) - NEAR) // VECTOR), 0) * VECTOR
        oldest_first = np.concatenate([np.zeros(far + NEAR - len(weights)), weights[::-1]])
        self.far, self.near = oldest_first[:far].astype(np.float32), oldest_first[far:]
        if self.width != far + NEAR:
            known = self.prices[:, : self.since_slide + self.width + 1]
            self.width, self.since_slide = far + NEAR, 0
            days = np.arange(-self.width, STRETCH + 1) + known.shape[1] - 1
            self.prices = known.take(days, axis=1, mode="clip")
            self.rough = self.prices.astype(np.float32)

    def advance(self, floor: float, noise_to_returns: Floats, volatility: Floats) -> None:
        """Turn noise of shape (runs, days) into returns, in place. `floor` is A."""
        state = self.prices, self.rough, self.since_slide
        self.since_slide = _advance(
            floor, self.near, self.far, *state, noise_to_returns, volatility
        )


@fast_kernel
def _advance(
    floor: float,
    near: Floats,
    far: Array,
    prices: Floats,
    rough: Array,
    oldest: int,
    noise_to_returns: Floats,
    volatility: Floats,
) -> int:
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
                far_sum += far[lag] * abs(rough_price - rough[run, first + np.uint64(lag)])
            near_sum = floor
            for lag in range(NEAR):
                near_sum += near[lag] * abs(price - prices[run, recent + np.uint64(lag)])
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
