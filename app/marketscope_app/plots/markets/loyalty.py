"""The run's loyalties beside the theory's."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from marketscope import fragmentation as fr
from marketscope.arrays import Floats
from marketscope_app.plots.cards import Table
from marketscope_app.plots.cells import BLANK, Worded, number, numbers
from marketscope_app.plots.palette import MARKETS

_PERCENT, _UNSEEN = "{:.1%}", 0.0005
MARKET_NAMES = [f"market {m}" for m, _ in enumerate(MARKETS, 1)]


def _rounds(rounds: float) -> str:
    if not math.isfinite(rounds):
        return BLANK
    return f"{float(f'{rounds:.3g}'):,.0f}" if rounds < 1e7 else f"{rounds:.1e}"


def _stay(mean: float, low: float, high: float) -> Worded:
    words = f"over {_rounds(low)}" if low > 0 else BLANK
    if high < 1.5 * mean:
        words = f"{_rounds(mean)} ± {(high - low) / 2 / mean:.0%}"
    elif math.isfinite(high):
        words = f"{_rounds(low)} to {_rounds(high)}"
    return Worded(words, {"": mean, "low": low, "high": high})


def _limit(share: float, undecided: float) -> Worded:
    words = str(number(share, _PERCENT))
    if undecided > _UNSEEN:
        words += f" ({undecided:.1%} undecided)" if share - undecided > _UNSEEN else " (undecided)"
    return Worded(words, {"": share, "undecided": undecided})


def loyalty_table(
    simulation: fr.Simulation,
    density: fr.StationaryDensity | None,
    limit: tuple[Floats, Floats] | None,
) -> Table:
    """`limit` is the loyalty as r → 0, and its undecided part."""
    solved = density if density and density.converged else None
    loyalty, r = simulation.loyalty(), simulation.model.arrays().r[:, None]
    times, unknown = simulation.loyalty_times(), np.full(loyalty.shape, np.nan)
    stays = np.array([times.mean, *times.interval]) / r if times.settled else [unknown] * 3
    shares, waits = (solved.loyalty, solved.loyalty_times / r) if solved else (unknown, unknown)
    columns: dict[str, Iterable[str]] = {
        "Who": (f"Class {c + 1}, market {m + 1}" for c, m in np.ndindex(loyalty.shape)),
        "Share now": (number(share, _PERCENT) for share in loyalty.flat),
        "Eq. 4 share": (number(share, _PERCENT) for share in shares.flat),
        "r → 0": map(_limit, *(each.flat for each in limit or (unknown, unknown))),
        "Stay": map(_stay, *(each.flat for each in stays)),
        "Eq. 4 stay": (Worded(_rounds(wait), {"": wait}) for wait in waits.flat),
    }
    caption = "Stays come once the run has settled."
    if times.settled:
        caption = f"Stays are in rounds, counted from round {times.since:,} on, with 95% intervals."
    if simulation.model.markets > 3:
        del columns["Eq. 4 share"], columns["Eq. 4 stay"]
    elif density and not density.attainable:
        caption += f" {density.label}." if solved else f" {density.label}: {density.reason}."
    return Table(
        key="loyalty",
        title="Loyalty, simulated and predicted",
        help="The share of a class whose highest attraction is a market's, and how long a trader "
        "stays: from when that market clearly leads until another one does. Undecided traders "
        "choose it less than twice as often as the next. Eq. 4 is for two or three markets.",
        caption=caption,
        width=8,
        columns=list(columns),
        cells=[*map(list, zip(*columns.values(), strict=True))],
    )


def states_table(states: Sequence[fr.LongMemoryState]) -> Table:
    return Table(
        key="states",
        title="Other steady states",
        help="With long memory, the state that a population ends in can depend on its start. The "
        "search starts from many places, and can't prove that it has found them all.",
        caption="The first is reached by raising β slowly."
        if states
        else "A population that started elsewhere may settle elsewhere. Compute looks for where.",
        width=4,
        columns=["State", "Market shares", "Buyers per seller"] if states else [],
        cells=[
            [
                f"{'Stable' if state.stable else 'Unstable'}, {state.regime}",
                numbers(state.shares, _PERCENT, MARKET_NAMES),
                numbers(state.ratios, "{:.3f}", MARKET_NAMES),
            ]
            for state in states
        ],
    )
