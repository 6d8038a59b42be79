"""The plots of the second paper's results, and of the estimators'."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from marketscope import prices, stats
from marketscope import volatility as vo
from marketscope.arrays import Array
from marketscope.volatility.fitting import Comparison
from marketscope_app.plots.cards import Plot
from marketscope_app.plots.results.plain import lines, named_axis, points
from marketscope_app.plots.returns import autocorrelation, real_returns, tails
from marketscope_app.plots.returns.daily import trace_chart
from marketscope_app.plots.returns.fits import gains_plot
from marketscope_app.plots.returns.forecasts import backtest_plot, fan_plots
from marketscope_app.plots.survival import survival_plot

_DAY = ("day", "Day")
_SHORTEST_MEASURED = 100  # days
_LOGS: dict[str, Any] = {"logx": True, "logy": True}
_TAIL: dict[str, Any] = {
    "x": ("size", "Size x"),
    "y": ("probability", "Share that reach x"),
    **_LOGS,
}
_MEMORY: dict[str, Any] = {
    "x": ("lag", "Lag in days"),
    "y": ("correlation", "Correlation"),
    "logx": True,
}
_ACFS = {"r": "signed", "|r|": "absolute", "r²": "squared"}
_SCANNED = {"omega": "Herding exponent ω", "n0": "Traders n₀", "d": "Horizon exponent d"}
_SCANNED["tail"] = "Tail fitted"


def _run(run: vo.Run) -> list[Plot]:
    kept = stats.thin(run.returns, 3000)
    trace: Any = {"data": {"Return": (kept + 1, run.returns[kept])}, "chart": trace_chart}
    return [
        Plot(key="returns", title="Returns", x=_DAY, y=("return", "Return r"), **trace),
        *_measured(run.returns),
    ]


def _measured(returns: Array) -> list[Plot]:
    """Tails and memory, if there is enough to measure."""
    if len(returns) < _SHORTEST_MEASURED or not np.ptp(np.abs(returns)):
        return []
    memory = autocorrelation.measure_memory(returns, min(500, len(returns) // 4))
    tail = tails.measure_tail("Returns", returns, 0.01)
    return [tails.tails_plot([tail]), autocorrelation.acf_plot(memory)]


def _fit(fit: vo.Fit[Any]) -> list[Plot]:
    moves, further = fit.model.lag_weights()
    curves = {"Price changes": moves}
    if further is not None:
        tilt, daily = further
        curves = {"Falls": moves - tilt, "Rises": moves + tilt, "Daily moves": daily}
    lags = np.arange(1, fit.model.M + 1)
    used = {name: (lags, values) for name, values in curves.items() if values.any()}
    axes: Any = {"x": _MEMORY["x"], "y": ("weight", "Weight in σ"), **_LOGS}
    return [lines("weights", f"Fitted {type(fit.model).__name__}", used, **axes)]


def _forecast(found: vo.Forecast) -> list[Plot]:
    return fan_plots(found.residuals * found.volatility[-len(found.residuals) :], found)


def _backtest(test: vo.Backtest) -> list[Plot]:
    days, rows = np.asarray(test.days), test.start + np.arange(len(test.returns))
    dated = days.dtype.kind == "M"
    series = prices.Series("", test.returns, days if dated else None, rows)
    plot = backtest_plot(series, replace(test, start=0))
    return [plot if dated else replace(plot, x=_DAY)]


def _scan(scan: vo.Scan) -> list[Plot]:
    rows, along = defaultdict(list), next(iter(scan.points[0].at))
    for point in scan.points:
        others = "".join(f", {name} = {at:g}" for name, at in point.at.items() if name != along)
        for name, estimate in point.exponents.items():
            rows[autocorrelation.GAMMAS.get(name, name) + others].append(
                (point.at[along], *estimate)
            )
    curves = {name: tuple(np.transpose(own)) for name, own in rows.items()}
    axes: Any = {"x": (along, _SCANNED[along]), "y": ("exponent", "Exponent")}
    title = f"Means of {scan.runs} runs of {scan.days:,} days"
    if along in ("n0", "tail"):
        axes |= {"logx": True, "xticks": {p.at[along]: f"{p.at[along]:,g}" for p in scan.points}}
    return [points("scan", title, curves, join=True, **axes)]


def _spread(band: stats.Band, first: int = 0) -> tuple[Array, ...]:
    return tuple(each[first:] for each in (band.x, band.median, band.low, band.high))


def _bands(bands: vo.EnsembleBands) -> list[Plot]:
    title = f"{bands.runs} runs of {bands.days:,} days"
    seen = bands.tail.high > 0
    tail = {"Median": tuple(each[seen] for each in _spread(bands.tail))}
    acfs = {name: _spread(getattr(bands, kind), 1) for name, kind in _ACFS.items()}
    sizes = {"x": ("scaled_size", "Size x in standard deviations")}
    return [lines("tails", title, tail, **_TAIL | sizes), lines("acf", title, acfs, **_MEMORY)]


def _variance(link: vo.VarianceLink) -> list[Plot]:
    curves = {"Measured": (link.yesterday, link.variance, link.low, link.high)}
    axes: Any = {"x": ("yesterdays_move", "Yesterday's |r|"), "y": ("variance", "Today's variance")}
    return [points("variance", "Variance after a move", curves, **axes, **_LOGS)]


def _estimates(unit: str, estimates: Mapping[str, stats.Estimate]) -> list[Plot]:
    curves = {unit: (np.arange(len(estimates)), *np.transpose([*estimates.values()]))}
    x = named_axis("x", ("interval", "95% interval"), [*estimates])
    return [points("estimate", unit, curves, y=("estimate", unit), **x)]


def _tail_fit(fit: stats.TailFit) -> list[Plot]:
    """Out to where one of the values is expected."""
    x = fit.threshold * np.array([1, fit.count ** (1 / fit.exponent)])
    return [lines("tails", "Tail", {f"ξ = {fit.estimate}": (x, fit.curve(x))}, **_TAIL)]


def _hill_plot(found: stats.HillPlot) -> list[Plot]:
    curves = {"Hill's estimate": (found.tail, found.exponent, found.low, found.high)}
    x = "tail", _SCANNED["tail"]
    return [lines("hill", "Hill plot", curves, x=x, y=tails.EXPONENT, logx=True)]


def _acfs(acfs: stats.ReturnAcfs) -> list[Plot]:
    lags = np.arange(1, len(acfs.signed))
    curves = {name: (lags, getattr(acfs, kind)[1:]) for name, kind in _ACFS.items()}
    return [lines("acf", "Autocorrelation", curves, **_MEMORY)]


def _decay(fit: stats.DecayFit) -> list[Plot]:
    lags = np.geomspace(*fit.window, 30)
    curves = {f"γ = {fit.exponent:.3g}": (lags, fit.curve(lags))}
    return [lines("acf", "Autocorrelation", curves, **_MEMORY)]


PLOTTERS: dict[type, Callable[[Any], list[Plot]]] = {
    vo.Run: _run,
    vo.Fit: _fit,
    vo.Forecast: _forecast,
    vo.Backtest: _backtest,
    vo.Scan: _scan,
    vo.EnsembleBands: _bands,
    vo.VarianceLink: _variance,
    vo.Calibration: lambda it: _estimates("ω", {"The model's": it.omega, "Robust": it.robust}),
    Comparison: lambda it: [gains_plot(it)],
    prices.Series: lambda it: [real_returns.returns_plot(it, [it]), *_measured(it.returns)],
    stats.Estimate: lambda it: _estimates("Estimate", {" ": it}),
    stats.TailDistribution: lambda it: [points("tails", "Tail", {"Values": it}, **_TAIL)],
    stats.TailFit: _tail_fit,
    stats.HillPlot: _hill_plot,
    stats.ReturnAcfs: _acfs,
    stats.DecayFit: _decay,
    stats.Band: lambda it: [
        lines("band", "Runs", {"Median": _spread(it)}, x=("x", "x"), y=("y", "y"))
    ],
    stats.Survival: lambda it: [survival_plot("survival", "Survival", {"Surviving": it})],
}
