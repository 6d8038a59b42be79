"""The traders that a viewer has dropped on the Flow page."""

import numpy as np

from marketscope import fragmentation as fr
from marketscope.arrays import Floats, Ints
from marketscope_app.plots.markets.dropped import Track

TRAIL_ROUNDS = 150
_MOST_SAMPLES = 800
MOST_SAVED = 1_000_000  # rounds, about what a spreadsheet holds


class DroppedTrader:
    def __init__(self, start: Floats, seed: int) -> None:
        self.start, self.seed = start, seed
        self.track = Track(start[None], start[None], 1, 0)
        self._trader = fr.LoneTrader(start, seed)

    def advance(self, model: fr.Model, ratios: Floats, trader_class: int, rounds: int) -> None:
        path, old = self._trader.advance(model, ratios, trader_class, rounds), self.track
        stride = old.stride
        past = np.concatenate([old.past, path[stride - 1 - old.rounds % stride :: stride]])
        while len(past) > _MOST_SAMPLES:
            past, stride = past[::2].copy(), 2 * stride
        trail = np.concatenate([old.trail, path[-TRAIL_ROUNDS:]])[-TRAIL_ROUNDS:]
        self.track = Track(trail, past, stride, old.rounds + rounds)

    def replay(
        self, model: fr.Model, ratios: Floats, trader_class: int, rounds: int
    ) -> tuple[Ints, Floats]:
        """The rounds from 0, and the path over them. A long one is given at even intervals."""
        trader, stride = fr.LoneTrader(self.start, self.seed), rounds // MOST_SAVED + 1
        pieces, chunk = [self.start[None]], stride * -(-50_000 // stride)
        for done in range(0, rounds, chunk):
            path = trader.advance(model, ratios, trader_class, min(chunk, rounds - done))
            pieces.append(path[stride - 1 :: stride].copy())
        return np.arange(0, rounds + 1, stride), np.concatenate(pieces)
