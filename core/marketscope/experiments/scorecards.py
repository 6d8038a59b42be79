"""Stylised facts of real returns, each against the range of a model's runs of the same length."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from marketscope import prices, stats
from marketscope import volatility as vo
from marketscope.experiments.analysis import measure, suit, volumes_of
from marketscope.experiments.estimators import Estimators
from marketscope.stats.stylised import LEVERAGE_LAGS, MONTH, NEAR_LAGS, stylised_facts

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
    lines: tuple[Line, ...]

    @classmethod
    def of(
        cls, data: Mapping[str, float | None], model: Mapping[str, stats.Estimate]
    ) -> "Scorecard":
        return cls(tuple(Line(key, data.get(key), model.get(key)) for key in FACTS))

    @property
    def tested(self) -> list[str]:
        return [line.key for line in self.lines if line.matches is not None]

    @property
    def missed(self) -> list[str]:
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
    seed: int = 1,
) -> Scorecard:
    """Seven facts of one series, or of several pooled, against the model's 95% ranges."""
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
    return Scorecard.of(data, runs.exponents | runs.facts)


def runs_for(lengths: Sequence[int]) -> int:
    """The range of 39 runs holds a further one 95% of the time; more make smoother bands."""
    return 119 if sum(lengths) <= 20_000 else 39
