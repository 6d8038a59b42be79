"""How tails and memory are measured, for models and data alike."""

from marketscope.fields import Flag, Real, Whole
from marketscope.parameters import Parameters, seed_field

__all__ = ["Estimators"]

MAX_LAG = 500


class Estimators(Parameters):
    """How tails and memory are measured, for models and data alike.

    Raises
    ------
    ValueError
        If the window of lags is shorter than three.

    References
    ----------
    The manual, docs/estimators.md.

    Examples
    --------
    >>> from marketscope.experiments.estimators import Estimators
    >>> Estimators(last_lag=150).window
    (10, 150)
    """

    tail = Real(
        0.01,
        bounds=(1e-5, 0.5),
        softbounds=(0.001, 0.2),
        log=True,
        label="Tail for Hill's fit",
        doc="The share of the largest values that the power law is fitted to: 0.01 is the top 1%.",
    )
    first_lag = Whole(
        10,
        bounds=(1, MAX_LAG),
        log=True,
        label="First lag of the fit",
        doc="Where the fit of γ starts, in days. You can also drag its line in the plot.",
    )
    last_lag = Whole(
        100,
        bounds=(1, MAX_LAG),
        log=True,
        label="Last lag of the fit",
        doc="Where the fit of γ ends, in days. You can also drag its line in the plot.",
    )
    log_lags = Flag(
        False,
        label="Space the fitted lags evenly in log",
        doc="Fit γ to 30 lags spread evenly along the log axis, rather than to every lag.",
    )

    @property
    def window(self) -> tuple[int, int]:
        return self.first_lag, self.last_lag

    def check(self) -> None:
        if self.last_lag < self.first_lag + 2:
            raise ValueError(
                f"last_lag must be at least 2 above first_lag, {self.first_lag}, "
                f"not {self.last_lag}"
            )


class RunSettings(Parameters):
    """The simulated run that is measured."""

    days = Whole(
        100_000,
        bounds=(2 * MAX_LAG, 10**7),
        softbounds=(2500, 10**6),
        log=True,
        label="Days measured",
        doc="The length of the run whose tails and memory are shown. "
        "Forty years of real prices are 10,000 days.",
    )
    seed = seed_field()
