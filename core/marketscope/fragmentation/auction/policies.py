"""How a market may decide on its terms: by trial and error, or by a function of the user's."""

import reprlib
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from marketscope.errors import unknown_name
from marketscope.fields import Choice
from marketscope.fragmentation.model import FEES, TERMS, Model
from marketscope.parameters import Parameters

_MOVED = {"fixed": (), **{term: (term,) for term in TERMS}, "fees": FEES, "both": TERMS}
_MOVED["theta_profit_fee"] = TERMS[:2]


class Adaptive(Parameters):
    """A market that changes some of its terms to get more of one thing."""

    goal = Choice(
        "share",
        options={"share": "Share of traders", "trades": "Trades", "revenue": "Revenue"},
        label="Goal",
        doc="What the market wants as much of as it can get.",
    )
    adapt = Choice(
        "theta",
        options={
            "fixed": "Nothing",
            "theta": "Its bias θ",
            "profit_fee": "Its profit fee φ",
            "trade_fee": "Its trade fee c",
            "fees": "Both fees",
            "theta_profit_fee": "θ and its profit fee",
            "both": "θ and both fees",
        },
        label="Moves",
        doc="What the market may change.",
    )

    @property
    def rows(self) -> tuple[int, ...]:
        """Those of `Model.terms` that it moves."""
        return tuple(map(TERMS.index, _MOVED[self.adapt]))


class Report(NamedTuple):
    """What a market knows at a review: its terms, and its own results since the last one."""

    market: int
    round: int
    theta: float
    profit_fee: float
    trade_fee: float
    share: float  # of all traders
    trades: float  # in a round, for each trader of the whole population
    revenue: float  # likewise
    ratio: float  # buyers per seller; NaN without a seller


Rule = Callable[[Report], Mapping[str, float] | None]
Policy = Adaptive | Rule | None


class PolicyError(ValueError):
    """A market's function failed. The run stands as it did before that review."""


def ask(rule: Rule, report: Report) -> dict[int, float]:
    """What a user's function decides, checked, by row of `Model.terms`."""
    where = f"the policy of market {report.market}, after round {report.round:,},"
    try:
        answer = rule(report)
    except Exception as error:
        raise PolicyError(f"{where} raised {type(error).__name__}: {error}") from error
    try:
        return _checked({} if answer is None else answer)
    except ValueError as error:
        raise PolicyError(f"{where} returned {reprlib.repr(answer)}: {error}") from None


def _checked(answer: Any) -> dict[int, float]:
    if not isinstance(answer, Mapping):
        raise ValueError('it must return None, or new terms such as {"theta": 0.5}')
    for name in answer.keys() - TERMS:
        raise ValueError(unknown_name("term", str(name), TERMS))
    fields: Any = Model.fields()
    return {TERMS.index(name): fields[name].clean_number(value) for name, value in answer.items()}


def for_each_market(name: str, given: Any, markets: int) -> list[Any]:
    """One thing for all markets, or a list with one for each, as the latter."""
    each = list(given) if isinstance(given, list | tuple) else [given] * markets
    if len(each) != markets:
        raise ValueError(
            f"{name} needs one value, or one for each of the {markets} markets, not {len(each)}"
        )
    return each
