"""The parameters of the double-auction model (Nicole, Alorić and Sollich 2021, section 3)."""

from typing import NamedTuple

import numpy as np

from marketscope.arrays import Floats
from marketscope.fields import Real, Shared, Vector
from marketscope.parameters import Parameters

MARKETS = (2, 8)
CLASSES = (1, 6)


class ModelArrays(NamedTuple):
    """A model as kernels take it. The types never vary, so nothing is compiled twice."""

    theta: Floats  # (markets,)
    p_buy: Floats  # (classes,)
    beta: Floats  # (classes,)
    r: Floats  # (classes,)
    shares: Floats  # (classes,), summing to 1
    delta: float
    sigma_bid: float
    sigma_ask: float


class Model(Parameters):
    """Classes of traders who learn which of several double-auction markets to use.

    `theta` has an entry for each market and `p_buy` for each class. `beta`, `r` and `sizes` take
    one number for all classes, or one for each. Prices are measured from the mean ask.
    """

    theta = Vector(
        (0.3, 0.35, 0.7),
        each="market",
        lengths=MARKETS,
        bounds=(0, 1),
        step=0.005,
        label="Market bias θ",
        doc="Where a market sets its price between the mean ask (0) and the mean bid (1). "
        "Below 0.5 it favours buyers, above 0.5 sellers.",
    )
    beta = Shared(
        1 / 0.21,
        each="class",
        lengths=CLASSES,
        reciprocal="T",
        bounds=(0, 10_000),
        softbounds=(2.5, 20),
        label="Intensity of choice β",
        doc="How strongly traders follow their attractions. At β = 0 they choose at random; "
        "the smaller 1/β, the more they stick to what has paid best.",
    )
    r = Shared(
        0.01,
        each="class",
        lengths=CLASSES,
        bounds=(1e-4, 1),
        softbounds=(1e-3, 1),
        log=True,
        label="Forgetting rate r",
        doc="The weight of the latest score in an attraction. Traders remember about 1/r rounds.",
    )
    p_buy = Vector(
        (0.8, 0.2),
        each="class",
        lengths=CLASSES,
        bounds=(0, 1),
        step=0.01,
        label="Buying preference p_B",
        doc="The chance that a trader of this class comes as a buyer rather than as a seller.",
    )
    sizes = Shared(
        1.0,
        each="class",
        lengths=CLASSES,
        bounds=(1e-6, 1e9),
        softbounds=(0.1, 10),
        log=True,
        label="Relative size",
        doc="The size of a class relative to the others.",
    )
    delta = Real(
        1.0,
        bounds=(0, 5),
        softbounds=(0, 2),
        step=0.05,
        label="Mean bid − mean ask δ",
        doc="How much more buyers offer, on average, than sellers ask.",
    )
    sigma_bid = Real(
        1.0,
        bounds=(0.1, 5),
        softbounds=(0.1, 2),
        step=0.05,
        label="Spread of bids σ_b",
        doc="The standard deviation of the prices that buyers offer.",
    )
    sigma_ask = Real(
        1.0,
        bounds=(0.1, 5),
        softbounds=(0.1, 2),
        step=0.05,
        label="Spread of asks σ_a",
        doc="The standard deviation of the prices that sellers ask.",
    )

    @property
    def markets(self) -> int:
        return len(self.theta)

    @property
    def classes(self) -> int:
        return len(self.p_buy)

    def check(self) -> None:
        for name in ("beta", "r", "sizes"):
            value = getattr(self, name)
            if isinstance(value, tuple) and len(value) != self.classes:
                raise ValueError(
                    f"{name} needs one number, or one for each of the {self.classes} classes "
                    f"in p_buy, not {len(value)}"
                )

    def arrays(self) -> ModelArrays:
        """The present values, checked, with one entry for each class."""
        self.check()
        beta, r, sizes = (np.full(self.classes, each) for each in (self.beta, self.r, self.sizes))
        return ModelArrays(
            np.array(self.theta),
            np.array(self.p_buy),
            beta,
            r,
            sizes / sizes.sum(),
            self.delta,
            self.sigma_bid,
            self.sigma_ask,
        )
