"""The run's loyalties beside the theory's."""

import math
from collections.abc import Sequence

import numpy as np

from marketscope import fragmentation as fr
from marketscope.arrays import Floats
from marketscope_app.plots.cards import Table


def _percent(share: float) -> str:
    return f"{share:.1%}" if math.isfinite(share) else "–"


def _rounds(rounds: float) -> str:
    if not math.isfinite(rounds):
        return "–"
    return f"{float(f'{rounds:.3g}'):,.0f}" if rounds < 1e7 else f"{rounds:.1e}"


def loyalty_table(
    simulation: fr.Simulation, density: fr.StationaryDensity | None, limit: Floats | None
) -> Table:
    """`limit` is the loyalty as r → 0. Only a converged `density` is shown."""
    solved = density if density and density.converged else None
    loyalty, r = simulation.loyalty(), simulation.model.arrays().r[:, None]
    unknown = np.full(loyalty.shape, np.nan)
    shares = loyalty, solved.loyalty if solved else unknown, unknown if limit is None else limit
    stays = simulation.loyalty_times().mean / r, solved.loyalty_times / r if solved else unknown
    cells = [
        [f"Class {c + 1}, market {m + 1}"]
        + [_percent(each.item(c, m)) for each in shares]
        + [_rounds(each.item(c, m)) for each in stays]
        for c, m in np.ndindex(loyalty.shape)
    ]
    caption = "Stays are in rounds, measured since the last change."
    if simulation.model.markets > 3:
        caption += " Eq. 4 is solved for two or three markets only."
    elif density and not solved:
        caption += f" Eq. 4 is unresolved: {density.reason}."
    return Table(
        key="loyalty",
        title="Loyalty, simulated and predicted",
        help="The share of a class that likes a market best, and how long a trader stays loyal: "
        "from when that market clearly leads until another one does.",
        caption=caption,
        columns=["", "Share now", "Eq. 4", "r → 0", "Stay", "Eq. 4"],
        cells=cells,
    )


def states_table(states: Sequence[fr.LongMemoryState]) -> Table:
    return Table(
        key="states",
        title="Other steady states with long memory",
        help="Which state a population ends in can depend on where it starts. The search starts "
        "from many places, and can't prove that it has found them all.",
        caption="The pages show the first, which is reached by raising β slowly."
        if states
        else "A population that started elsewhere may settle elsewhere. Compute looks for where.",
        columns=["State", "Market shares", "Buyers per seller"] * bool(states),
        cells=[
            [
                f"{'Stable' if state.stable else 'Unstable'}, {state.regime}",
                ", ".join(f"{share:.1%}" for share in state.shares),
                ", ".join(f"{ratio:.3f}" for ratio in state.ratios),
            ]
            for state in states
        ],
    )
