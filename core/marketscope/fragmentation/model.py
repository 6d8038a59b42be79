"""The parameters of the double-auction model (Nicole, Alorić and Sollich 2021, section 3)."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from marketscope.arrays import Array, Floats
from marketscope.fields import Real, Shared, Vector
from marketscope.parameters import Parameters

MARKETS = (2, 8)
CLASSES = (1, 6)
BY_CLASS = ("beta", "r", "sizes")
FEES = ("profit_fee", "trade_fee")
TERMS = ("theta", *FEES)  # what a market decides
FAST = 1.0  # the r of traders who remember one round, and whom the theory takes to no limit


def market_index(market: Any, markets: int) -> int:
    """A user's number for one of `markets`, checked."""
    if market not in range(markets):
        raise ValueError(f"market must be from 0 to {markets - 1}, not {market!r}")
    return int(market)


class ModelArrays(NamedTuple):
    """A model as kernels take it. The types never vary, so nothing is compiled twice."""

    theta: Floats  # (markets,)
    profit_fee: Floats  # (markets,)
    trade_fee: Floats  # (markets,)
    p_buy: Floats  # (classes,)
    beta: Floats  # (classes,)
    r: Floats  # (classes,)
    shares: Floats  # (classes,), summing to 1
    delta: float
    sigma_bid: float
    sigma_ask: float

    def with_terms(self, terms: ArrayLike) -> "ModelArrays":
        """With a row of θ, one of profit fees and one of trade fees."""
        theta, profit_fee, trade_fee = np.array(terms, float, order="C")
        return self._replace(theta=theta, profit_fee=profit_fee, trade_fee=trade_fee)

    def with_values(self, sizes: Floats | None = None, **values: Floats) -> "ModelArrays":
        """As `Model.replace`, but unchecked, and with an entry for each market or class."""
        shares = self.shares if sizes is None else sizes / sizes.sum()
        return self._replace(shares=shares, **values)  # type: ignore[arg-type]

    def overall_ratio(self) -> float:
        """The whole population's buyers per seller."""
        buyers = float(self.shares @ self.p_buy)
        return buyers / (1 - buyers) if buyers < 1 else np.inf


class Model(Parameters):
    """Classes of traders who learn which of several double-auction markets to use.

    Prices are measured from the mean ask. A trader who trades with a surplus S scores (1 −
    profit_fee) S − trade_fee. As in links and sweeps, `theta_2=0.4` sets one entry, counted from 1.

    Raises
    ------
    ValueError
        If a value is out of bounds, or has the wrong number of entries for the markets or classes.
        To change their number along with such values, use `replace`.

    References
    ----------
    Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021), section 3.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> model = fr.Model(theta=(0.3, 0.7), T=0.25)
    >>> model.beta, model.markets, model.classes
    (4.0, 2, 2)
    >>> model.replace(theta_2=0.6).theta
    (0.3, 0.6)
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
        doc="The weight of the latest score in an attraction. Traders remember about 1/r rounds. "
        "A class with r = 1 is fast, and stays so in the theory of long memory.",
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
    profit_fee = Shared(
        0.0,
        each="market",
        lengths=MARKETS,
        bounds=(0, 1),
        step=0.005,
        label="Profit fee φ",
        doc="The share of a trader's surplus that the market keeps.",
    )
    trade_fee = Shared(
        0.0,
        each="market",
        lengths=MARKETS,
        bounds=(0, 2),
        softbounds=(0, 1),
        step=0.005,
        label="Trade fee c",
        doc="What the buyer and the seller each pay for a trade. It can make a score negative.",
    )

    @property
    def T(self) -> float | tuple[float, ...]:
        """1/β, which the paper's figures have on their axes. It can be assigned to."""
        with np.errstate(divide="ignore"):
            inverse = np.divide(1, self.beta)
        return tuple(inverse.tolist()) if inverse.ndim else float(inverse)

    @T.setter
    def T(self, value: ArrayLike) -> None:
        self.beta = self.replace(T=value).beta

    @property
    def markets(self) -> int:
        """How many there are."""
        return len(self.theta)

    @property
    def classes(self) -> int:
        """How many there are."""
        return len(self.p_buy)

    @property
    def fast(self) -> Array:
        """(classes,): whether each has r = 1."""
        return np.full(self.classes, self.r) == FAST

    def with_slow_r(self, r: float = 0.01) -> Self:
        """A copy in which all but the fast classes have this r, on which no limit r → 0 depends."""
        return self.replace(r=np.where(np.equal(self.r, FAST), FAST, r) if self.fast.any() else r)

    def check(self) -> None:
        for names, count, where in (
            (BY_CLASS, self.classes, "classes in p_buy"),
            (FEES, self.markets, "markets in theta"),
        ):
            for name in names:
                if isinstance(value := getattr(self, name), tuple) and len(value) != count:
                    raise ValueError(
                        f"{name} needs one number, or one for each of the {count} {where}, "
                        f"not {len(value)}"
                    )

    def terms(self) -> Floats:
        """What each market offers, (3, markets): a row for each of `TERMS`."""
        return np.array([np.full(self.markets, getattr(self, name)) for name in TERMS])

    def with_terms(self, terms: Floats) -> Self:
        """A copy with these `terms`, which may be those of more markets or fewer."""
        return self.replace(**dict(zip(TERMS, terms, strict=True)))

    def arrays(self) -> ModelArrays:
        """The present values, with one entry for each market or class."""
        theta, profit_fee, trade_fee = self.terms()
        beta, r, sizes = (np.full(self.classes, each) for each in (self.beta, self.r, self.sizes))
        return ModelArrays(
            theta,
            profit_fee,
            trade_fee,
            np.array(self.p_buy),
            beta,
            r,
            sizes / sizes.sum(),
            self.delta,
            self.sigma_bid,
            self.sigma_ask,
        )


TERM_BOUNDS: list[tuple[float, float]] = [Model.param[name].bounds for name in TERMS]
