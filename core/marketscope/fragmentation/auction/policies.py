"""How a market may decide on its terms: by trial and error, or by a function of the user's."""

import reprlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from marketscope.errors import InputError, unknown_name
from marketscope.fields import Choice
from marketscope.fragmentation.auction.saving import State
from marketscope.fragmentation.model import FEES, TERMS, Model
from marketscope.parameters import Parameters

_MOVED = {"fixed": (), **{term: (term,) for term in TERMS}, "fees": FEES, "both": TERMS}
_MOVED["theta_profit_fee"] = TERMS[:2]


class Adaptive(Parameters):
    """A market that changes some of its terms, by trial and error, to get more of one thing.

    Raises
    ------
    ValueError
        If a name is not among those listed.

    References
    ----------
    The manual, docs/competition.md.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> sim = fr.Simulation(fr.Model(r=0.2), 500, policies=fr.Adaptive(goal="share")).advance(500)
    >>> sim.current_model == sim.model
    False
    """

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
    """What a market's function is told at a review: its terms, and its results since the last.

    Attributes
    ----------
    market, round : int
        Whose it is, and after which round.
    theta, profit_fee, trade_fee : float
        Its terms.
    share : float
        Of all traders.
    trades, revenue : float
        In a round, for each trader of the whole population.
    ratio : float
        Buyers per seller; NaN without a seller.

    References
    ----------
    The manual, docs/competition.md.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> def become_fair(report):
    ...     return {"theta": (report.theta + 0.5) / 2}
    >>> sim = fr.Simulation(fr.Model(theta=(0, 1)), 100, policies=become_fair, review_every=10)
    >>> sim.advance(15).current_model.theta
    (0.25, 0.75)
    """

    market: int
    round: int
    theta: float
    profit_fee: float
    trade_fee: float
    share: float
    trades: float
    revenue: float
    ratio: float


Rule = Callable[[Report], Mapping[str, float] | None]
Policy = Adaptive | Rule | None


class PolicyError(ValueError):
    """A market's function failed.

    It is a `ValueError`, and the run stands as it did before that review.

    References
    ----------
    The manual, docs/competition.md.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> sim = fr.Simulation(fr.Model(), 100, policies=lambda report: 1 / 0, review_every=10)
    >>> try:
    ...     sim.advance(50)
    ... except fr.PolicyError:
    ...     print(sim.rounds)
    10
    """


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


def policy_state(policy: Policy) -> State | str | None:
    """A function is code, and only its name is saved."""
    if isinstance(policy, Adaptive):
        return policy.values()
    return policy and getattr(policy, "__name__", "a function")


def saved_policies(saved: list[Any], given: Policy | Sequence[Policy]) -> list[Policy]:
    """Those of `policy_state`, with the functions taken from `given`."""
    policies: list[Policy] = []
    for market, own in enumerate(for_each_market("policies", given, len(saved))):
        if isinstance(state := saved[market], str) and not callable(own):
            raise InputError(
                f"the function {state} decided for market {market}, and a file holds no code: "
                "give it again as policies"
            )
        policies.append(own if isinstance(state, str) else state and Adaptive(**state))
    return policies
