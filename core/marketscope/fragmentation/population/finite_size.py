"""The trades that a finite market loses to chance, which Eq. 4 leaves out.

A market makes min(valid bids, valid asks) trades, and the mean of that minimum is below the minimum
of the means. The loss is of order 1/√traders, but falls mostly on balanced markets, and loyalties
can hang on differences in score of under one percent.
"""

import math

import numpy as np

from marketscope.arrays import Floats
from marketscope.fragmentation.model import ModelArrays


def _normal_below(z: float) -> float:
    return 0.5 * math.erfc(-z / math.sqrt(2))


def matching_efficiency(model: ModelArrays, ratios: Floats, crowds: Floats) -> Floats:
    """Trades with `crowds` traders at each market, relative to an infinite market's. (markets,)

    The numbers of valid bids and asks are taken as independent, with Poisson's variance.
    """
    efficiency = np.empty(len(ratios))
    for market, (theta, ratio, crowd) in enumerate(zip(model.theta, ratios, crowds, strict=True)):
        sellers = max(crowd, 1e-6) / (1 + ratio)
        bids = sellers * ratio * _normal_below((1 - theta) * model.delta / model.sigma_bid)
        asks = sellers * _normal_below(theta * model.delta / model.sigma_ask)
        spread = math.sqrt(bids + asks)
        z = abs(bids - asks) / spread
        lost = spread * (math.exp(-z * z / 2) / math.sqrt(2 * math.pi) - z * _normal_below(-z))
        efficiency[market] = 1 / (1 + lost / min(bids, asks))
    return efficiency
