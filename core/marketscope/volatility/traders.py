"""How many technical traders there are and how often they trade (Feng et al. 2012)."""

from marketscope.fields import Real, Whole
from marketscope.parameters import Parameters

TRADING_DAYS = 250
MAX_P = 0.5


def n0_field() -> Whole:
    return Whole(
        1024,
        bounds=(1, 10**8),
        softbounds=(16, 2**20),
        log=True,
        label="Traders n₀",
        doc="The number of technical traders. Each trades one share at a time.",
    )


def p_field() -> Real:
    return Real(
        0.0154,
        bounds=(0, MAX_P),
        softbounds=(0.001, MAX_P),
        log=True,
        label="Trading probability p",
        doc="The chance that a group buys on a given day. It sells with the same chance, "
        "and otherwise holds.",
    )


class Velocities(Parameters):
    """How often shares change hands, from which the paper measures the trading probability `p`.

    Raises
    ------
    ValueError
        If technical traders would have to trade less than never, or more than once a day.

    References
    ----------
    Feng, Li, Podobnik, Preis and Stanley, PNAS 109:8388 (2012).

    Examples
    --------
    >>> from marketscope import volatility as vo
    >>> round(vo.Velocities(V=1.64, V_f=0.4).p, 4)
    0.0154
    """

    V = Real(
        1.64,
        bounds=(0, 250),
        softbounds=(0.9, 5),
        step=0.01,
        label="Velocity of all shares V",
        doc="How many times a year the average share changes hands.",
    )
    V_f = Real(
        0.4,
        bounds=(0, 250),
        softbounds=(0, 1),
        step=0.05,
        label="Fundamentalists' velocity V_f",
        doc="How many times a year a share held by an institution changes hands.",
    )
    institutional = Real(
        0.83,
        bounds=(0, 0.999),
        softbounds=(0, 0.95),
        step=0.01,
        label="Institutions' share",
        doc="The part of all shares that institutions hold. They count as fundamentalists.",
    )

    @property
    def V_c(self) -> float:
        """The technical traders' velocity: (V − share · V_f) / (1 − share)."""
        return (self.V - self.institutional * self.V_f) / (1 - self.institutional)

    @property
    def p(self) -> float:
        """The daily chance to buy, and to sell: V_c / (2 · 250)."""
        return self.V_c / (2 * TRADING_DAYS)

    def check(self) -> None:
        if self.V_c < 0:
            raise ValueError(
                f"V = {self.V:g} is less than the institutions alone trade: "
                f"{self.institutional:g} × V_f = {self.institutional * self.V_f:g}"
            )
        if self.V_c > TRADING_DAYS:
            raise ValueError(
                f"these velocities have technical traders trade {self.V_c:,.0f} times a year, "
                "but the model allows one trade a day: lower V or the institutions' share"
            )
