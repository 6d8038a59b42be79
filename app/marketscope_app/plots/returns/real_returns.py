"""The cards that only real returns have: the series over time, the fit, and the rival models."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from marketscope import prices, stats
from marketscope.arrays import Array, Floats
from marketscope.prices.series import following
from marketscope.volatility.fitting import Comparison, HorizonFit
from marketscope.volatility.fitting.comparison import MAX_DAYS
from marketscope_app.plots.cards import Button, Plot, Table
from marketscope_app.plots.cells import interval, number
from marketscope_app.plots.columns import Columns, Series
from marketscope_app.plots.returns.daily import trace_chart

SYMBOLS = {"hill": "ξ", "gamma1": "γ₁", "gamma2": "γ₂"}
POINTS = 1200
_YEAR = np.timedelta64(31_556_952, "s")
_TICK_UNITS = ("Y", "M", "D", "h", "m", "s")


def returns_plot(whole: prices.Series, pooled: Sequence[prices.Series], **card: Any) -> Plot:
    """A series in grey, and its part in use, which is the first of those `pooled`, in colour."""
    used = pooled[0]
    data = {"Return": _trace(used, whole)}
    if len(used) < len(whole):
        data["Not used"] = _trace(whole, whole)
    times, percent = _times(used, whole), 100 * used.returns
    if len(odd := [int(used.on(suspect.day).argmax()) for suspect in used.suspects]):
        tips = [str(suspect) for suspect in used.suspects]
        data["Suspicious"] = {"x": times[odd], "y": percent[odd], "tip": tips}
    first, last = sorted(_times(whole, whole)[[0, -1]])
    margin = 0.02 * (last - first) or 0.01
    reach = 1.12 * float(np.abs(percent).max()) or 1.0
    return Plot(
        key="returns",
        title=used.name,
        caption=used.extent,
        help="Each day's log return. Calm and turbulent stretches alternate: that is the memory "
        "that the other plots measure. A long series is thinned without losing its extremes; its "
        "CSV has every day.",
        data=data,
        whole=partial(_every_day, whole, pooled),
        chart=trace_chart,
        x=("row", "Row of the file") if whole.dates is None else (_unit(whole.dates), "Date"),
        y=("log_return_percent", "Log return in %"),
        xlim=(first - margin, last + margin),
        ylim=(-reach, reach),
        xticks=_ticks(whole),
        pins=("Return",),
        **card,
    )


def _every_day(whole: prices.Series, pooled: Sequence[prices.Series]) -> dict[str, Series]:
    def rows(series: prices.Series, which: Array | slice = slice(None)) -> Columns:
        days = series.rows if series.dates is None else series.dates
        return {"x": days[which], "y": 100 * series.returns[which]}

    used = pooled[0]
    odd = np.array([used.on(suspect.day).argmax() for suspect in used.suspects], int)
    names = [each.name for each in pooled] if len(pooled) > 1 else ["Return"]
    return {
        "Return": [rows(each) | {"name": name} for name, each in zip(names, pooled, strict=True)],
        "Not used": rows(whole, ~np.isin(whole.rows, used.rows)),
        "Suspicious": rows(used, odd),
    }


def _trace(series: prices.Series, whole: prices.Series) -> Series:
    kept = stats.thin(series.returns, POINTS)
    return _times(series, whole)[kept], 100 * series.returns[kept]


def _times(series: prices.Series, whole: prices.Series) -> Floats:
    return series.rows.astype(float) if series.dates is None else _along(series.dates, whole)


def _unit(dates: Array) -> str:
    """Years are too coarse for times of day."""
    return "year" if dates.dtype == "datetime64[D]" else "days_from_start"


def _along(moments: Any, series: prices.Series) -> Floats:
    assert series.dates is not None
    moments = moments.astype("datetime64[ms]")
    if _unit(series.dates) == "year":
        return 1970 + (moments - np.datetime64("1970-01-01")) / _YEAR
    return (moments - series.dates[0].astype("datetime64[D]")) / np.timedelta64(1, "D")


def _ticks(series: prices.Series) -> dict[float, str] | None:
    if series.dates is None:
        return None
    for unit in _TICK_UNITS:
        first, last = series.dates[[0, -1]].astype(f"datetime64[{unit}]")
        if (count := int((last - first).astype(int))) >= 2:
            most = 5 if unit == "Y" else 3
            steps = (1, 2, 3, 6, 12) if unit == "M" else (1, 2, 5, 10, 20, 25, 50)
            step = next(step for step in (*steps, count) if count <= most * step)
            moments = np.arange(following(first), following(last))
            moments = moments[moments.astype(int) % step == 0]
            labels = (str(moment).replace("T", " ") for moment in moments)
            return dict(zip(_along(moments, series).tolist(), labels, strict=True))
    return None


def fit_table(fit: HorizonFit | None, whose: str, **card: Any) -> Table:
    cells: list[list[str | float]] = []
    buttons, caption = [], ""
    if fit:
        values = {name: float(f"{getattr(fit.model, name):.4g}") for name in "dBA"}
        for name in values:
            errors = [fit.standard_errors[name], fit.robust_errors[name]]
            shown = [number(error, "± {:#.2g}") for error in errors]
            cells.append([name, getattr(fit.model, name), *shown])
        caption = f"{whose}{fit.days:,} days, after M = {fit.model.M} as history."
        if not fit.converged:
            caption += f" Not converged: {fit.reason}."
        values["M"] = fit.model.M
        effect = "Sets the horizon model here and on the Memory page."
        send = Button("Send to the sliders", "use_fit", values, effect, primary=True)
        buttons = [send] * fit.converged
    return Table(
        key="fit",
        title="The horizon model, fitted",
        caption=caption,
        help="The values under which these returns are most likely, with normal noise. The plain "
        "standard error trusts that noise. The robust one also holds if its tails are fatter, as "
        "they are in real prices.",
        columns=["Name", "Estimate", "Error", "Robust"],
        cells=cells,
        buttons=buttons,
        **card,
    )


def comparison_table(comparison: Comparison | None, whose: str, **card: Any) -> Table:
    cells: list[list[str | float]] = []
    caption, highlight = "", []
    if comparison:
        by_bic, by_loss = comparison.best("bic"), comparison.best("loss")
        cells = [
            [s.name + " *" * (not s.converged), s.log_likelihood, s.bic, s.loss]
            for s in comparison.scores
        ]
        highlight = [comparison.scores.index(by_bic)] if by_bic is by_loss else []
        caption = f"{whose}{by_bic.name} wins on BIC"
        caption += " and" if by_bic is by_loss else f", {by_loss.name}"
        caption += f" on {comparison.held_out:,} days that no fit saw."
        caption += " * Not converged." * any(not score.converged for score in comparison.scores)
    return Table(
        key="comparison",
        title="Against GARCH and FIGARCH",
        caption=caption,
        help=f"All three are scored on the same days, {MAX_DAYS:,} at most, in percent. A higher "
        "log-likelihood is better. BIC charges for parameters, and the loss is minus the "
        "log-likelihood of a day forecast out of sample: for both, lower is better.",
        columns=["Model", "Log-lik.", "BIC", "Loss"],
        cells=cells,
        highlight=highlight,
        **card,
    )


def understood_table(used: Sequence[prices.Series], remarks: Sequence[str], **card: Any) -> Table:
    first = used[0]
    if len(used) == 1:
        cells = [*map(list, first.understood.items()), *(["Note", n] for n in first.remarks)]
    else:
        cells = [[series.name, series.extent] for series in used[:50]]
    return Table(
        key="understood",
        title="What was understood" if len(used) == 1 else "What was pooled",
        help="How the file was read. For your own file, the sidebar can overrule each choice.",
        columns=["What", "As read"] if len(used) == 1 else ["Series", "Extent"],
        cells=[*cells, *(["Note", remark] for remark in remarks)],
        **card,
    )


def exponents_table(
    data: Mapping[str, stats.Estimate], model: Mapping[str, stats.Estimate], **card: Any
) -> Table:
    cells = [
        [symbol, number(data[name].value if name in data else None, "{:.2f}")]
        + [interval(each.get(name), "{1:.2f} to {2:.2f}") for each in (data, model)]
        for name, symbol in SYMBOLS.items()
    ]
    return Table(
        key="exponents",
        title="Does the model match?",
        caption="ξ is the tail's exponent; γ₁ and γ₂ say how fast |r| and r² forget.",
        help="The data's interval is for 95%, by block bootstrap. The model's range holds 95% of "
        "its runs of the same length. Pooled runs are independent, but real series often move "
        "together, which makes that range too narrow.",
        columns=["Name", "Data", "Interval", "Model's range"],
        cells=cells,
        **card,
    )
