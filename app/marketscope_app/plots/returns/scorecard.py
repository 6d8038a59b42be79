"""A model's stylised facts against the data's, and the one that the paper's models lack."""

from typing import Any

import holoviews as hv
import numpy as np

from marketscope import volatility as vo
from marketscope.arrays import Floats
from marketscope.experiments.scorecards import FACTS, Line, Scorecard
from marketscope.stats.stylised import NEAR_LAGS
from marketscope_app.plots.cards import Datasets, Elements, Plot, Table
from marketscope_app.plots.cells import interval, number
from marketscope_app.plots.columns import band
from marketscope_app.plots.palette import SERIES
from marketscope_app.plots.returns.tails import MODEL_RUNS


def scorecard_table(scorecard: Scorecard, judged: bool, whose: str, **card: Any) -> Table:
    """`judged` once the model's runs are done."""

    def row(line: Line) -> list[str]:
        digits = ".2f" if line.key in ("hill", "gamma1") else ".3f"
        spread = interval(line.model, f"{{1:{digits}}} to {{2:{digits}}}")
        lacking = "no volumes" if line.value is None else "model has none"
        verdict = {True: "✓ matched", False: "✗ missed", None: lacking}[line.matches]
        value = number(line.value, f"{{:{digits}}}")
        return [FACTS[line.key][0], value, spread, verdict if judged else ""]

    measures = "; ".join(f"{name.lower()}, the {measure}" for name, measure in FACTS.values())
    return Table(
        key="scorecard",
        title=f"Stylised facts: {whose}",
        caption="The range holds 95% of the model's runs of this length.",
        help=f"Each fact is one number: {measures}. Even the true model misses one fact in twenty.",
        columns=["Fact", "Data", "Model's range", "Verdict"],
        cells=[*map(row, scorecard.lines)],
        highlight=[n for n, line in enumerate(scorecard.lines) if judged and line.matches is False],
        **card,
    )


def leverage_plot(lead: Floats, runs: vo.EnsembleBands | None, **card: Any) -> Plot:
    """`lead` is from `stats.leverage`."""
    lags, spread = np.arange(1, len(lead)), runs.leverage if runs else None
    reach = max(0.15, 1.15 * float(np.abs(lead[1:]).max()))
    near = f"{lead[1 : NEAR_LAGS + 1].mean():.3f}".replace("-", "−")
    return Plot(
        key="leverage",
        title="Leverage",
        caption=f"Mean {near} over the first {min(NEAR_LAGS, len(lags))} days",
        help="The correlation of a day's return with the size of a later one. Below 0, falls "
        "raise the volatility more than rises do. A model that treats both alike stays around 0.",
        data={
            MODEL_RUNS: band(spread.x[1:], spread.low[1:], spread.high[1:]) if spread else [],
            "None": {"y": [0.0]},
            "r with later |r|": (lags, lead[1:]),
        },
        chart=_leverage_chart,
        x=("days_later", "Days later"),
        y=("leverage_correlation", "Correlation of r with |r|"),
        xlim=(0, len(lead)),
        ylim=(-reach, 0.7 * reach if lead[1:].max() < 0.6 * reach else reach),
        pins=("r with",),
        **card,
    )


def _leverage_chart(data: Datasets) -> Elements:
    return [
        hv.Polygons(data[MODEL_RUNS]),
        hv.HLines(data["None"]).opts(line_dash="dotted"),
        hv.Curve(data["r with later |r|"]).opts(color=SERIES[0]),
    ]
