"""Markets that compete: their terms and takings over a run, and what other terms would pay."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import holoviews as hv
import numpy as np

from marketscope import fragmentation as fr
from marketscope.arrays import Floats
from marketscope.fragmentation.model import TERM_BOUNDS, TERMS
from marketscope.fragmentation.payoffs import Takings
from marketscope_app.plots.cards import Datasets, Elements, Limits, Plot, Table
from marketscope_app.plots.cells import number
from marketscope_app.plots.changes import Changes
from marketscope_app.plots.columns import EMPTY, Columns, Series, band
from marketscope_app.plots.markets import trends
from marketscope_app.plots.palette import MARKETS, MUTED, PAPER

TERM_AXES = (("bias", "Bias θ"), ("profit_fee", "Profit fee φ"), ("trade_fee", "Trade fee c"))
GOAL_AXES = {
    "share": ("percent_of_traders", "Percent of traders"),
    "trades": ("trades_per_100", "Trades per 100 traders"),
    "revenue": ("revenue_per_100", "Revenue per 100 traders"),
}
_ROUND_TOPS = (1, 2, 3, 5, 10, 20, 30, 50, 70, 110, 200, 300)
_TRIALS = "The small steps up and down are a market's trials."


def from_zero(highest: float) -> Limits:
    """Up to a round number with some room above `highest`, so that an axis seldom moves."""
    top = next((top for top in _ROUND_TOPS if top >= 1.1 * highest), 1.1 * highest)
    return -0.02 * top, top


def run_plots(history: fr.History, end: int, marks: Changes) -> list[Plot]:
    """θ, fees, shares and revenue."""
    trend = history.trend(250)
    rounds, (theta, profit_fee, trade_fee) = trend.rounds, trend.terms.transpose(1, 0, 2)
    is_open, dearest = np.isfinite(theta), np.nanmax(trade_fee, initial=0)
    revenue = np.where(is_open, 100 * trend.revenue, np.nan)
    over_time = partial(trends.over_time, rounds, end=end, log=False)
    biases = Plot(
        key="biases",
        title="Market biases",
        help=f"Where each market sets its price: 0.5 is fair. {_TRIALS}",
        y=TERM_AXES[0],
        **over_time(theta, marks=marks, ylim=(-0.02, 1.02)),
    )
    fees = Plot(
        key="fees",
        title="Fees",
        help=f"Solid lines are profit fees φ, and dotted ones trade fees c. {_TRIALS}",
        caption="" if np.nanmax(trend.terms[:, 1:], initial=0) else "No market charges any.",
        y=("fee", "Fee"),
        **over_time(profit_fee, marks=[], ylim=(-0.02, 2.04 if dearest > 1 else 1.02)),
    )
    if dearest:
        fees = fees.plus({"Trade fee c": trends.market_curves("Trade fee", rounds, trade_fee)})
    revenues = Plot(
        key="revenue",
        title="Revenue",
        help="The fees that each market takes in a round, for every 100 traders in the population.",
        y=GOAL_AXES["revenue"],
        **over_time(revenue, marks=[], ylim=from_zero(np.nanmax(revenue, initial=0))),
    )
    shares = trends.shares_plot(rounds, np.where(is_open, trend.shares, np.nan), end, marks)
    every, terms = history.rounds, history.terms

    def all_fees() -> dict[str, Series]:
        per_trade = trends.market_curves("Trade fee", every, terms[:, 2])
        return trends.recorded(every, terms[:, 1], 1)() | {"Trade fee c": per_trade}

    plots = [
        replace(biases, whole=trends.recorded(every, terms[:, 0], 1)),
        replace(fees, whole=all_fees),
        replace(shares, whole=trends.recorded(every, history.shares, 100)),
        replace(revenues, whole=trends.recorded(every, history.revenue, 100)),
    ]
    return [replace(plot, width=4, stretch=1.0) for plot in plots]


def with_prediction(
    plots: Sequence[Plot], found: fr.MarketEquilibrium | None, markets: Sequence[int]
) -> list[Plot]:
    """`run_plots` with an equilibrium of these markets, or with the range of a cycle."""
    plots, x = list(plots), np.array(plots[0].limits("x"))
    if found and found.cycle:
        for n, terms in enumerate([found.ends[:, :1], found.ends[:, 1:]]):
            if (moving := terms[:, np.ptp(terms, axis=0) > 0]).size:
                plots[n] = plots[n].plus({"Cycle": band(x, [moving.min()] * 2, [moving.max()] * 2)})
        return plots
    if not (found and found.converged):
        return [plot.plus({"Equilibrium": []}) for plot in plots]
    theta, profit_fee, trade_fee = found.terms[-1]
    fees = [profit_fee, trade_fee] if trade_fee.any() else [profit_fee]
    revenue = 100 * found.state.revenue
    if (ylim := from_zero(revenue.max()))[1] > plots[3].limits("y")[1]:
        plots[3] = replace(plots[3], ylim=ylim)
    levels = [theta], fees, [100 * found.state.shares], [revenue]
    return [
        plot.plus({"Equilibrium": [line for y in own for line in _level_lines(x, y, markets)]})
        for plot, own in zip(plots, levels, strict=True)
    ]


def _level_lines(x: Floats, levels: Floats, markets: Sequence[int]) -> list[Columns]:
    """Lines that would lie on top of one another are one, in no market's colour."""
    lines = [(levels[0], MUTED, "all markets")]
    if np.ptp(levels) > 1e-6:
        lines = [(y, MARKETS[m], f"market {m + 1}") for m, y in zip(markets, levels, strict=True)]
    return [{"x": x, "y": [y, y], "color": c, "name": f"Equilibrium, {who}"} for y, c, who in lines]


def payoff_plot(curve: fr.PayoffCurve | None, market: int, term: str, goal: str) -> Plot:
    """Without a `curve`, its empty frame."""
    row, data = TERMS.index(term), dict.fromkeys(["Payoff", "Best", "Now"], EMPTY)
    highest, caption = 0.0, "In theory, for long memory."
    if curve:
        (now, payoff), (best, most) = curve.present, curve.best
        data = {"Payoff": (curve.values, 100 * curve.payoffs), "Best": ([best], [100 * most])}
        data["Now"] = [now], [100 * payoff]
        highest = 100 * float(np.nanmax(curve.payoffs, initial=0))
        if unknown := int(np.isnan(curve.payoffs).sum()):
            caption += f" {unknown} points are unresolved."
    low, high = TERM_BOUNDS[row]
    return Plot(
        key="payoff-fee" if row else "payoff-theta",
        title=f"Market {market + 1}: payoff against {'its fee' if row else 'its θ'}",
        help="What this market would get of its goal if it alone changed, once traders with long "
        "memory had settled. While the run plays, the curve is redrawn every two seconds.",
        caption=caption,
        data=data,
        chart=partial(_payoff_chart, MARKETS[market]),
        x=TERM_AXES[row],
        y=GOAL_AXES[goal],
        xlim=(low - 0.03 * high, 1.03 * high),
        ylim=from_zero(highest),
        pins=("Payoff",),
        width=4,
    )


def _payoff_chart(color: str, data: Datasets) -> Elements:
    return [
        hv.Curve(data["Payoff"]).opts(color=color, line_width=3),
        hv.Scatter(data["Best"]).opts(marker="star", size=19, fill_color=PAPER),
        hv.Scatter(data["Now"]).opts(color=color, size=9),
    ]


def responses_plot(found: fr.MarketEquilibrium | None, markets: Sequence[int], row: int) -> Plot:
    """The path of best responses in one term."""
    data: dict[str, Series] = {f"Market {m + 1}": EMPTY for m in markets}
    moves, high = len(found.path) if found else 0, TERM_BOUNDS[row][1]
    if found:
        steps = np.arange(moves + 2).repeat(2)[1:-1]
        values = found.terms[:, row].repeat(2, axis=0).T
        data = {name: (steps, y) for name, y in zip(data, values, strict=True)}
    return Plot(
        key="responses",
        title="Best responses",
        help="The theory's way to the equilibrium. From the sliders' terms, each market in turn "
        "jumps to the terms that pay it best, with traders whose memory is long.",
        caption=str(found or ""),
        data=data,
        chart=trends.trend_chart,
        x=("move", "Move"),
        y=TERM_AXES[row],
        xlim=(0, moves + 1),
        ylim=(-0.02 * high, 1.02 * high),
        pins=("Market",),
        width=5,
    )


def standings_table(
    model: fr.Model, recent: Takings, found: fr.MarketEquilibrium | None, markets: Sequence[int]
) -> Table:
    """The markets' present terms and recent takings, and then the equilibrium of `markets`."""
    share, trades, revenue = recent
    now = np.vstack([model.terms(), share, 100 * trades, 100 * revenue]).T
    rows = [(f"Market {m + 1}", values) for m, values in enumerate(now)]
    if found and found.converged:
        state = found.state
        ends = np.vstack([found.terms[-1], state.shares, 100 * state.trades, 100 * state.revenue])
        rows += [(f"Equilibrium {m + 1}", end) for m, end in zip(markets, ends.T, strict=True)]
    forms = ["{:.3f}"] * 3 + ["{:.1%}", "{:.1f}", "{:.2f}"]
    return Table(
        key="standings",
        title="Standings",
        help="Each market's terms, less any trial, and its means over the last tenth of the run. "
        "Trades and revenue are in a round, for 100 traders. The equilibrium is that for r → 0.",
        columns=["Who", "θ", "φ", "c", "Share", "Trades", "Revenue"],
        cells=[[name, *map(number, values.tolist(), forms)] for name, values in rows],
        width=7,
    )
