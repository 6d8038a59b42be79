"""How a verdict follows from what a paper prints and what we find."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, NamedTuple

from marketscope.plurals import counted
from marketscope.stats import Estimate

Verdict = Literal["agrees", "differs", "can't be checked", "unresolved", "answered"]

FORMULA_TOLERANCE = 0.1
RULES = {
    "A number": "agrees if our interval meets the paper's. Where the paper states no error, we "
    "allow one unit of its last digit. Our intervals are 95% intervals for simulations and data, "
    "and the solver's tolerance for theory.",
    "A range": "agrees if our interval reaches into it in every case.",
    "A formula": "agrees if, in every case, our interval comes within "
    f"{FORMULA_TOLERANCE:.0%} of it.",
    "A statement": "agrees if it holds in every case that we try. One exception makes it differ.",
    "A claim about data that we lack": "can't be checked.",
    "A claim that our solver can't settle": "is unresolved. Single cases of that kind are counted "
    "apart, and decide nothing unless they are the majority.",
    "A question that the paper leaves open": "is answered with what we find.",
}


class Finding(NamedTuple):
    ours: str
    verdict: Verdict


@dataclass(frozen=True)
class Printed:
    """A number as the paper prints it, with its stated error if it has one; a count has 0."""

    digits: str
    error: float | None = None

    def __str__(self) -> str:
        number = f"{Decimal(self.digits):,f}"
        return f"{number} ± {self.error:g}" if self.error else number

    def judge(self, ours: Estimate | None) -> Finding:
        if ours is None:
            return Finding("Not found", "unresolved")
        value, last_digit = float(self.digits), int(Decimal(self.digits).as_tuple().exponent)
        error = 10.0**last_digit if self.error is None else self.error
        return Finding(written(ours), _verdict(meets(ours, value - error, value + error)))


@dataclass(frozen=True)
class Within:
    """A range in which all of several values are to lie."""

    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}"

    def judge(self, ours: Mapping[str, Estimate]) -> Finding:
        inside = {case: meets(each, self.low, self.high) for case, each in ours.items()}
        ends = (pick(ours, key=lambda case: ours[case].value) for pick in (min, max))
        span = " to ".join(f"{written(ours[case])} ({case})" for case in ends)
        count = f"Inside in {sum(inside.values())} of {len(inside)} cases"
        return Finding(f"{count}: from {span}.", _verdict(all(inside.values())))


@dataclass(frozen=True)
class Formula:
    """An equation, judged on pairs of its value and ours."""

    text: str

    def __str__(self) -> str:
        return self.text

    def judge(self, pairs: Mapping[str, tuple[float, Estimate]]) -> Finding:
        def miss(case: str) -> float:
            return abs(pairs[case][1].value / pairs[case][0] - 1)

        near = {
            case: meets(ours, value - (slack := FORMULA_TOLERANCE * abs(value)), value + slack)
            for case, (value, ours) in pairs.items()
        }
        worst = max(pairs, key=lambda case: (not near[case], miss(case)))
        value, ours = pairs[worst]
        words = f"{worst}: {written(ours)}, where the formula gives {value:.3g}.".replace("-", "−")
        if len(near) > 1:
            words = f"Close in {sum(near.values())} of {len(near)} cases. Worst at {words}"
        return Finding(words, _verdict(all(near.values())))


class Seen(NamedTuple):
    """Whether a statement holds (None if a solver failed), and the evidence in words."""

    holds: bool | None
    words: str


@dataclass(frozen=True)
class Statement:
    text: str = "Yes"

    def __str__(self) -> str:
        return self.text

    def judge(self, seen: Seen) -> Finding:
        return Finding(seen.words, "unresolved" if seen.holds is None else _verdict(seen.holds))


@dataclass(frozen=True)
class Question:
    def __str__(self) -> str:
        return "Left open"

    def judge(self, answer: str) -> Finding:
        return Finding(answer, "answered")


def everywhere(cases: Mapping[str, bool | None]) -> Seen:
    """Tally named cases; None stands for one that did not converge."""
    failed = [case for case, holds in cases.items() if holds is not None and not holds]
    settled = sum(holds is not None for holds in cases.values())
    words = f"Holds in {settled - len(failed)} of {counted(settled, 'case')}"
    if failed:
        words += f"; not at {' or at '.join(failed[:2])}"
    if len(failed) > 2:
        words += ", among others"
    if settled < len(cases):
        words += f"; {len(cases) - settled} more unresolved"
    undecided = not failed and 2 * settled <= len(cases)
    return Seen(None if undecided else not failed, f"{words}.")


def meets(estimate: Estimate, low: float, high: float) -> bool:
    return bool(estimate.low <= high and low <= estimate.high)


def about(value: float, margin: float = 0.0) -> Estimate:
    return Estimate(value, value - margin, value + margin)


def written(estimate: Estimate) -> str:
    """The value to the first digits of its uncertainty."""
    value, low, high = estimate
    if low == high:
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    margin = (high - low) / 2
    places = min(max(-Decimal(margin / 1.5).adjusted(), 2 if abs(value) < 10 else 0), 6)
    if abs(low + margin - value) > 0.1 * margin:
        return f"{value:.{places}f} ({low:.{places}f} to {high:.{places}f})".replace("-", "−")
    return f"{value:.{places}f} ± {margin:.{places}f}".replace("-", "−")


def _verdict(holds: bool) -> Verdict:
    return "agrees" if holds else "differs"
