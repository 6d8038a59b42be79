"""The points of a sweep, each drawn as what its runs allow: a mean, a bound, or one by one."""

from typing import Any

import holoviews as hv
import numpy as np

from marketscope.arrays import Floats
from marketscope.experiments.sweeps import SweepResults
from marketscope_app.plots.cards import Datasets, Elements
from marketscope_app.plots.columns import KEY, Series, is_empty, strokes
from marketscope_app.plots.figure import QUIET
from marketscope_app.plots.palette import MUTED, PAPER

_KINDS: dict[str, dict[str, Any]] = {
    "unstable": {"fill_color": PAPER},
    "at least": {"marker": "triangle", "fill_color": PAPER, "size": 9},
    "single runs": {"size": 4, "alpha": 0.6},
}


def summary_to_draw(results: SweepResults, quantity: str) -> Any:
    """Where a mean would mislead, there is no `value`, and `each` has the values of the runs.

    `count` says what a point's runs lack.
    """
    summary, replicates = results.summary(quantity), results.sweep.replicates
    runs, endless = summary["runs"], summary["censored"]
    summary["count"] = [_count(*each, replicates) for each in zip(runs, endless, strict=True)]
    if (value := summary["value"]).dtype.kind != "f":
        return summary
    apart = summary["split"] | (np.isinf(value) & (runs > endless))
    values = results.runs(quantity).astype(float).to_numpy().reshape(-1, replicates)
    each = [own[np.isfinite(own) & shown] for own, shown in zip(values, apart, strict=True)]
    return summary.assign(each=each, value=value.where(~apart & np.isfinite(value)))


def _count(runs: int, endless: int, replicates: int) -> str:
    fewer = [f"{runs} of {replicates}"] if runs < replicates > 1 else []
    return ", ".join(fewer + ([f"{endless} ∞"] if endless > 0 else []))


def point_series(title: str, x: Floats, summary: Any) -> dict[str, Series]:
    value, low, high, stable = (summary[k].to_numpy() for k in ("value", "low", "high", "stable"))
    mean, each = np.isfinite(value), summary["each"].tolist()
    bound = ~mean & np.isinf(high)
    kinds: dict[str, Series] = {
        "unstable": (x[mean & ~stable], value[mean & ~stable]),
        "at least": (x[bound], low[bound]),
        "single runs": (np.repeat(x, [*map(len, each)]), np.concatenate(each)),
    }
    bars = mean & np.isfinite(high)
    data = {
        title: (x, np.where(stable, value, np.nan)),
        f"{title}, 95% interval": strokes(x[bars], low[bars], high[bars]),
    }
    keys = {kind.capitalize(): KEY for kind, own in kinds.items() if not is_empty(own)}
    return {**data, **{f"{title}, {kind}": own for kind, own in kinds.items()}, **keys}


def point_chart(data: Datasets, title: str, joined: bool, **look: Any) -> Elements:
    lines = [f"{title}, 95% interval", *([title] if joined else [])]
    return [
        *(
            hv.Curve(data[name]).opts(color=look["color"], line_width=1.3, **QUIET)
            for name in lines
        ),
        hv.Scatter(data[title]).opts(**look),
        *(
            hv.Scatter(data[f"{title}, {k}"]).opts(**look | own, **QUIET)
            for k, own in _KINDS.items()
        ),
    ]


def key_chart(data: Datasets) -> Elements:
    return [hv.Scatter(data[k.capitalize()]).opts(color=MUTED, **own) for k, own in _KINDS.items()]
