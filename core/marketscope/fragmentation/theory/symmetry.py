"""The symmetries of a model: identical markets, identical classes, and the mirror that swaps buyers
with sellers (θ → 1 − θ with p_B → 1 − p_B)."""

import numpy as np

from marketscope.arrays import Floats, Ints
from marketscope.fragmentation.model import ModelArrays
from marketscope.jit import kernel


@kernel
def _close(first: float, second: float) -> bool:
    """Equal but for rounding, as 1 − 0.7 and 0.3 are."""
    return abs(first - second) <= 1e-12 * max(1.0, abs(first))


@kernel
def _learn_alike(model: ModelArrays, first: int, second: int) -> bool:
    return _close(model.beta[first], model.beta[second]) and _close(model.r[first], model.r[second])


@kernel
def _charge_alike(model: ModelArrays, first: int, second: int) -> bool:
    profit, trade = model.profit_fee, model.trade_fee
    return _close(profit[first], profit[second]) and _close(trade[first], trade[second])


@kernel
def twins(model: ModelArrays, start: Floats) -> tuple[Ints, Ints]:
    """For each market, and each class, the first one that is identical to it, in `start` too."""
    classes, markets = start.shape
    market_twin, class_twin = np.empty(markets, np.int64), np.empty(classes, np.int64)
    for m in range(markets):
        for other in range(m, -1, -1):
            same = _close((model.theta[m] - model.theta[other]) * model.delta, 0.0)
            same = same and _charge_alike(model, m, other)
            for c in range(classes):
                same = same and _close(start[c, m], start[c, other])
            if same:
                market_twin[m] = other
    for c in range(classes):
        for other in range(c, -1, -1):
            same = _close(model.p_buy[c], model.p_buy[other]) and _learn_alike(model, c, other)
            for m in range(markets):
                same = same and _close(start[c, m], start[other, m])
            if same:
                class_twin[c] = other
    return market_twin, class_twin


@kernel
def mirror(model: ModelArrays, start: Floats) -> tuple[Ints, Ints, bool]:
    """The mirror image of each market and class, and whether the model and `start` have one."""
    classes, markets = start.shape
    market_twin, class_twin = twins(model, start)
    market_image, class_image = np.empty(markets, np.int64), np.empty(classes, np.int64)
    exists = _close(model.sigma_bid, model.sigma_ask)
    for c in range(classes):
        class_image[c], surplus = -1, 0.0
        for other in range(classes):
            opposite = _close(model.p_buy[c], 1 - model.p_buy[other])
            if class_image[c] < 0 and opposite and _learn_alike(model, c, other):
                class_image[c] = other
            surplus += model.shares[other] * (
                (class_twin[other] == class_twin[c]) - (class_twin[other] == class_image[c])
            )
        exists = exists and _close(surplus, 0.0)
    for m in range(markets):
        market_image[m], surplus = -1, 0.0
        for other in range(markets):
            skew = (model.theta[m] + model.theta[other] - 1) * model.delta
            same = market_image[m] < 0 and _close(skew, 0.0) and _charge_alike(model, m, other)
            for c in range(classes):
                same = same and _close(start[c, m], start[class_image[c], other])
            if same:
                market_image[m] = other
            surplus += (market_twin[other] == market_twin[m]) - (
                market_twin[other] == market_image[m]
            )
        exists = exists and surplus == 0
    return market_image, class_image, exists


@kernel
def orbits(model: ModelArrays, start: Floats) -> Ints:
    """For each attraction (classes, markets), the flat index of the first that is tied to it."""
    classes, markets = start.shape
    market_twin, class_twin = twins(model, start)
    market_image, class_image, mirrored = mirror(model, start)
    labels = np.empty((classes, markets), np.int64)
    for c in range(classes):
        for m in range(markets):
            labels[c, m] = class_twin[c] * markets + market_twin[m]
            if mirrored:
                labels[c, m] = min(labels[c, m], class_image[c] * markets + market_image[m])
    return labels
