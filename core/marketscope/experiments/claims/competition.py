"""The first paper's closing guess and questions (section 7): markets that adapt and charge fees."""

from collections.abc import Callable, Sequence

import numpy as np

from marketscope import fragmentation as fr
from marketscope.experiments.claims.claim import Claim, Study
from marketscope.experiments.claims.rules import Question, Seen, Statement, everywhere
from marketscope.steps import Steps

TRADERS, ROUNDS = 4000, 10_000
_FAIR = 0.005  # the furthest from θ = 0.5
_HALVINGS = 7


def first_end(model: fr.Model, goal: str, adapt: str) -> Steps[fr.MarketEquilibrium | None]:
    """`market_equilibrium_steps` up to the end of the model's own best responses."""
    for done, found in fr.market_equilibrium_steps(model, goal, adapt):
        yield done, found
        if found:
            return


def lasting_fee(inverse_beta: float) -> float:
    """The highest profit fee at which loyalty to one of two fair markets is a steady state."""

    def lasts(model: fr.Model) -> bool:
        return fr.homogeneous_state(model, [_loyal(model)] * model.classes).shares[0] > 0.5 + 1e-6

    return _highest_fee(lasts, inverse_beta, 0.01)


def fee_kept_in_a_run(inverse_beta: float, r: float, traders: int = TRADERS) -> float:
    """The highest at which most of a loyal population still comes after `ROUNDS` rounds."""

    def lasts(model: fr.Model) -> bool:
        history = fr.Simulation(model, traders, attractions=_loyal(model)).advance(ROUNDS).history
        return bool(history.shares[-ROUNDS // 20 :, 0].mean() > 0.5)

    return _highest_fee(lasts, inverse_beta, r)


def _loyal(model: fr.Model) -> list[float]:
    return [float(fr.Landscape(model, (1, 1)).mean_scores[0]), 0.0]


def _highest_fee(lasts: Callable[[fr.Model], bool], inverse_beta: float, r: float) -> float:
    """Against a rival that charges nothing."""
    low, high = 0.0, 1.0
    for _ in range(_HALVINGS):
        fee = (low + high) / 2
        model = fr.Model(theta=(0.5, 0.5), profit_fee=(fee, 0), beta=1 / inverse_beta, r=r)
        low, high = (fee, high) if lasts(model) else (low, fee)
    return low


def rounds_to_win(
    inverse_beta: float, r: float, traders: int = TRADERS, seed: int = 1
) -> int | None:
    """Until a fair, free entrant has most traders; None if that takes over `ROUNDS` rounds.

    The incumbent has θ = 0.35 and a profit fee of 10%, and was alone for ten times 1/r rounds.
    """
    model = fr.Model(theta=(0.35, 0.5), profit_fee=(0.1, 0), beta=1 / inverse_beta, r=r)
    run = fr.Simulation(model, traders, seed, closed=[1]).advance(alone := round(10 / r))
    run.open_market(1)
    ahead = run.advance(ROUNDS).history.rounds[run.history.shares[:, 1] > 0.5]
    return int(ahead[0]) - alone if len(ahead) else None


def _ends(goal: str, adapt: str, *cases: str) -> Study:
    """Each case is its changes to the default model, such as "T=0.3 sizes=0.6,0.4"."""
    return Study(_find_ends, (goal, adapt, cases), 0.5 * len(cases))


def _find_ends(goal: str, adapt: str, cases: Sequence[str]) -> Steps[list]:
    ends: list[fr.MarketEquilibrium | None] = []
    for count, case in enumerate(cases):
        model = fr.Model().edit(dict(change.split("=") for change in case.split()))
        for done, found in first_end(model, goal, adapt):  # noqa: B007
            yield (count + done) / len(cases), ends
        ends.append(found)
    yield 1.0, ends


def _at_each(measure: Callable[..., float | None], *cases: tuple[float, ...]) -> Study:
    return Study(_measure_each, (measure, cases), 0.2 * len(cases))


def _measure_each(measure: Callable[..., float | None], cases: Sequence[tuple]) -> Steps[dict]:
    found = {}
    for count, case in enumerate(cases, 1):
        found[case] = measure(*case)
        yield count / len(cases), found


def _at(end: fr.MarketEquilibrium) -> str:
    return f"1/β = {1 / end.model.beta:g}"


def _all_fair(ends: Sequence[fr.MarketEquilibrium]) -> Seen:
    def fair(end: fr.MarketEquilibrium) -> bool | None:
        near = bool(np.abs(end.terms[-1, 0] - 0.5).max() <= _FAIR)
        return None if end.outcome == "unresolved" else end.converged and near

    return everywhere({_at(end): fair(end) for end in ends})


def _where(end: fr.MarketEquilibrium, row: int) -> str:
    symbol, values = "θφc"[row], end.ends[:, row]
    span = " to ".join(dict.fromkeys(f"{x:.3g}" for x in (values.min(), values.max())))
    if end.converged:
        return f"all end at {symbol} = {span}"
    return f"no equilibrium, but a cycle over {symbol} = {span}" if end.cycle else end.outcome


def _biases(ends: Sequence[fr.MarketEquilibrium]) -> str:
    buyers = [end.model.arrays().shares @ end.model.p_buy for end in ends]
    said = (f"With {b:.0%} buyers {_where(end, 0)}." for b, end in zip(buyers, ends, strict=True))
    return " ".join(said)


def _fees(ends: Sequence[fr.MarketEquilibrium]) -> str:
    return " ".join(f"At {_at(end)} {_where(end, 1)}." for end in ends)


def _loyalty_fees(steady: dict, in_runs: dict) -> str:
    heights = ", ".join(f"{height:g}" for (height,) in steady)
    fees = (", ".join(f"{fee:.0%}" for fee in each.values()) for each in (steady, in_runs))
    return "At 1/β = {}: loyalty exists up to fees of {}, and outlasts a run up to {}.".format(
        heights, *fees
    )


def _entries(waits: dict) -> str:
    return " ".join(
        f"At 1/β = {height:g} and r = {r:g}, "
        + (f"after {wait:,} rounds." if wait else f"not within {ROUNDS:,} rounds.")
        for (height, r), wait in waits.items()
    )


_RESPONSES = "Best responses in the state for r → 0, from θ = (0.3, 0.35, 0.7)."
_TWO_FAIR = "theta=0.5,0.5 profit_fee=0.3"
_HEIGHTS = (0.25, 0.15, 0.1)

# fmt: off
CLAIMS = [
    Claim("§7", "Markets that adapt their θ to win traders all become fair (a guess).",
          Statement(), _all_fair, [_ends("share", "theta", "T=0.3", "T=0.21")],
          f"{_RESPONSES} With the paper's equal numbers of buyers and sellers."),
    Claim("§7", "Do they become fair where buyers outnumber sellers?", Question(), _biases,
          [_ends("share", "theta", "T=0.32 sizes=0.6,0.4", "T=0.4 sizes=0.7,0.3")],
          f"{_RESPONSES} At 1/β = 0.32 and 0.4."),
    Claim("§7", "Where do markets end that seek trades?", Question(), _biases,
          [_ends("trades", "theta", "T=0.3")], f"{_RESPONSES} At 1/β = 0.3."),
    Claim("§7", "And those that set a profit fee for revenue?", Question(), _fees,
          [_ends("revenue", "profit_fee", *(f"{_TWO_FAIR} T={each}" for each in (0.3, 0.15, 0.1)))],
          "Best responses of two fair markets for r → 0, from φ = 0.3, in steps of 0.01."),
    Claim("§7", "How high a profit fee can loyalty sustain?", Question(), _loyalty_fees,
          [_at_each(lasting_fee, *((each,) for each in _HEIGHTS)),
           _at_each(fee_kept_in_a_run, *((each, 0.02) for each in _HEIGHTS))],
          f"Against an equally fair, free rival. A run is {TRADERS:,} loyal traders at r = 0.02, "
          f"of whom most must still come after {ROUNDS:,} rounds."),
    Claim("§7", "Can a fair, free entrant win most traders?", Question(), _entries,
          [_at_each(rounds_to_win, (0.3, 0.02), (0.15, 0.05), (0.15, 0.02))],
          f"From an incumbent with θ = 0.35 and φ = 0.1. One run of {TRADERS:,} traders each."),
]
# fmt: on
