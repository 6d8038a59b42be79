"""Stylised facts of real returns, each against the range of a model's runs of the same length."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from marketscope import prices, stats
from marketscope import volatility as vo
from marketscope.experiments.analysis import measure, suit, volumes_of
from marketscope.experiments.estimators import Estimators
from marketscope.parameters import Seed
from marketscope.stats.stylised import LEVERAGE_LAGS, MONTH, NEAR_LAGS, stylised_facts

__all__ = ["Scorecard", "scorecard"]

# The name of each fact, and the number that stands for it.
FACTS = {
    "hill": ("Fat tails", "tail exponent ξ"),
    "linear": ("No linear correlation", "correlation of r with the next day's"),
    "clustering": ("Clustering", f"correlation of |r| with the next {NEAR_LAGS} days'"),
    "gamma1": ("Long memory", "exponent γ₁"),
    "leverage": ("Leverage", f"correlation of r with the next {NEAR_LAGS} days' |r|"),
    "gaussian": ("Return to Gaussian", f"rise of mean |r| over SD, from 1 day to {MONTH}"),
    "volume": ("Volume and volatility", "correlation of detrended volume with |r|"),
}


class Line(NamedTuple):
    key: str  # of `FACTS`
    value: float | None  # None if the data have none
    model: stats.Estimate | None  # the median and range of its runs; None if most have none

    @property
    def matches(self) -> bool | None:
        """None if it can't be tested for want of volumes. To lack an exponent is a result."""
        if self.value is not None and self.model:
            return self.model.low <= self.value <= self.model.high
        return None if self.key == "volume" else self.value is None and not self.model


@dataclass(frozen=True, repr=False)
class Scorecard:
    """Seven stylised facts of real returns against a model, from `scorecard`.

    Attributes
    ----------
    lines : tuple
        Each has the fact's `key`, its `value` in the data, the `model`'s range, and whether it
        `matches`.
    seed : int or None
        That of the model's runs.

    References
    ----------
    The manual, docs/stocks.md.

    Examples
    --------
    >>> from marketscope import stats
    >>> from marketscope.experiments.scorecards import Scorecard
    >>> Scorecard.of({"hill": 3.8}, {"hill": stats.Estimate(5, 4, 6)}).missed
    ['hill']
    """

    lines: tuple[Line, ...]
    seed: int | None = None

    @classmethod
    def of(
        cls, data: Mapping[str, float | None], model: Mapping[str, stats.Estimate]
    ) -> "Scorecard":
        return cls(tuple(Line(key, data.get(key), model.get(key)) for key in FACTS))

    @property
    def tested(self) -> list[str]:
        """The keys of the facts that could be tested."""
        return [line.key for line in self.lines if line.matches is not None]

    @property
    def missed(self) -> list[str]:
        """The keys of those that lie outside the model's range."""
        return [line.key for line in self.lines if line.matches is False]

    def __repr__(self) -> str:
        verdicts = {True: "matched", False: "missed", None: "not tested"}
        return "\n".join(
            f"{FACTS[line.key][0]:<23}{'none' if line.value is None else f'{line.value:.3f}':>7}  "
            f"{verdicts[line.matches]:<11} model: {line.model or 'none'}"
            for line in self.lines
        )


def scorecard(
    series: prices.Series | Sequence[prices.Series],
    model: vo.ReturnModel[Any],
    settings: Estimators | None = None,
    seed: Seed = 1,
) -> Scorecard:
    """Set seven facts of real returns against the 95% ranges of a model's runs of the same length.

    Parameters
    ----------
    series : prices.Series or sequence of them
        Several are pooled.
    model : ReturnModel
        The model to simulate.
    settings : Estimators, optional
        The tail and the lags to fit.
    seed : int, numpy.random.Generator or None, default 1
        A generator or None gives a number, which is recorded as `seed`.

    Returns
    -------
    Scorecard
        With the facts that were `missed`.

    Raises
    ------
    ValueError
        If a series is too short to measure.
    ExplosionError
        If a run of the model grows without bound.

    References
    ----------
    The manual, docs/stocks.md.

    Examples
    --------
    >>> from marketscope import prices
    >>> from marketscope import volatility as vo
    >>> from marketscope.experiments.scorecards import scorecard
    >>> "clustering" in scorecard(prices.builtin("ibm"), vo.OneDayModel()).missed
    True
    """
    parts = [series] if isinstance(series, prices.Series) else list(series)
    lengths = tuple(map(len, parts))
    suited = suit(settings or Estimators(), lengths)
    used, sample = suited.settings, stats.pool(part.returns for part in parts)
    lead = stats.leverage(sample, min(suited.max_lag, LEVERAGE_LAGS))
    data = stylised_facts(sample, stats.return_acfs(sample, NEAR_LAGS), lead, volumes_of(parts))
    data |= {name: estimate.value for name, estimate in measure(parts, used).exponents.items()}
    lags = {"max_lag": suited.max_lag, "window": used.window, "log_lags": used.log_lags}
    runs = vo.ensemble_bands(
        model, lengths, runs=runs_for(lengths), seed=seed, tail=used.tail, **lags
    )
    return replace(Scorecard.of(data, runs.exponents | runs.facts), seed=runs.seed)


def runs_for(lengths: Sequence[int]) -> int:
    """The range of 39 runs holds a further one 95% of the time; more make smoother bands."""
    return 119 if sum(lengths) <= 20_000 else 39
