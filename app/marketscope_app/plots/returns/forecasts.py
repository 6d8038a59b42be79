"""A fitted model's σ over real returns, its view of the coming days, and its record on risk."""

from typing import Any

import holoviews as hv
import numpy as np

from marketscope import prices, stats
from marketscope import volatility as vo
from marketscope.arrays import Floats
from marketscope.volatility.noise import noise_quantiles
from marketscope_app.plots.cards import Datasets, Elements, Plot, Table
from marketscope_app.plots.cells import Worded, interval, number, p_value
from marketscope_app.plots.columns import EMPTY, Series, band
from marketscope_app.plots.figure import QUIET
from marketscope_app.plots.palette import FAINT, MUTED, SERIES, WARN
from marketscope_app.plots.returns.dates import dated, time_axis, trace

_RETURN = ("log_return_percent", "Log return in %")
_AHEAD = ("days_ahead", "Days after the last")


def volatility_plot(series: prices.Series, found: vo.Forecast, **card: Any) -> Plot:
    returns, sigma = 100 * series.returns, 100 * found.volatility
    sigma[: -len(found.residuals)] = np.nan  # the history of the first forecast
    days, edge = trace(series, 2 * sigma)
    reach = 1.08 * max(np.abs(returns).max(), edge.max())
    more = {"Volatility σ in %": sigma, "Residual": returns / sigma}
    return Plot(
        key="volatility",
        title="Returns and fitted σ",
        caption=f"{series.name}; tomorrow σ = {found.tomorrow:.2%}",
        help="Each day's σ comes from earlier days alone, but with parameters that were fitted to "
        "the whole series. The first M days serve as history. The CSV has every day's residual.",
        data={
            "Return": trace(series, returns),
            "± 2σ": (np.r_[days, np.nan, days], np.r_[edge, np.nan, -edge]),
        },
        whole=lambda: {"Return": dated(series, returns) | {"more": more}, "± 2σ": EMPTY},
        chart=_daily_chart,
        **time_axis(series),
        y=_RETURN,
        ylim=(-reach, reach),
        pins=("± 2σ",),
        **card,
    )


def backtest_plot(series: prices.Series, test: vo.Backtest | None, **card: Any) -> Plot:
    returns, lines = 100 * series.returns, np.full((3, len(series)), np.nan)
    caption = ""
    if test:
        lines[:2, test.start :] = -100 * test.value_at_risk, -100 * test.expected_shortfall
        lines[2, test.start :] = np.where(test.breaches, 100 * test.returns, np.nan)
        expected = f"{test.level * len(test.returns):.1f} expected"
        caption = f"{test.breaches.sum()} breaches in {len(test.returns):,} days, {expected}."
        if test.unconverged:
            caption += f" {test.unconverged} of {test.fits} fits did not converge."
    more = {"Value at risk in %": -lines[0], "Expected shortfall in %": -lines[1]}
    drawn = {"Return": returns, "Value at risk": lines[0], "Breach": lines[2]}
    return Plot(
        key="backtest",
        title="Value at risk, day by day",
        caption=caption,
        help="The model is fitted anew every 250 days, to the last 2,500, and then forecasts one "
        "day ahead. A breach is a day that lost more than its value at risk. Breaches should be "
        "as rare as stated, and not come in bunches.",
        data={name: trace(series, values) for name, values in drawn.items()},
        whole=lambda: {
            "Return": dated(series, returns) | {"more": more},
            "Value at risk": EMPTY,
            "Breach": dated(series, returns, ~np.isnan(lines[2])),
        },
        chart=_daily_chart,
        **time_axis(series),
        y=("tested_return_percent", "Return in %"),
        ylim=(1.08 * np.nanmin([returns, lines[0]]), 1.08 * max(returns.max(), 0)),
        pins=("Value at risk",),
        **card,
    )


def _daily_chart(data: Datasets) -> Elements:
    return [
        hv.Curve(data["Return"]).opts(color=FAINT, line_width=0.8),
        hv.Curve(data["± 2σ"]).opts(color=SERIES[0], line_width=1),
        hv.Curve(data["Value at risk"]).opts(color=SERIES[0], line_width=1),
        hv.Scatter(data["Breach"]).opts(color=WARN, size=5),
    ]


def fan_plots(returns: Floats, found: vo.Forecast) -> list[Plot]:
    days = found.price_fan.shape[1]
    log_prices = np.append(0, returns[-days:].cumsum())
    ends = (number(each, "{:.1%}") for each in found.price_fan[[0, -1], -1])
    price = Plot(
        key="fan",
        title=f"The price, {days} days on",
        caption="95% of paths end from {} to {}".format(*ends),
        help="Where 4,096 simulated paths of the log price lie, from the last day of the series. "
        "The model has no drift, and its fitted parameters are taken as known.",
        y=("price_change_percent", "Log change in %"),
        **_fan(log_prices - log_prices[-1], np.pad(found.price_fan, [(0, 0), (1, 0)]), days),
    )
    volatility = Plot(
        key="volatility-fan",
        title=f"σ, {days} days on",
        caption=f"The median path ends at {found.volatility_fan[2, -1]:.2%}",
        help="The volatility of the same paths. Tomorrow's is known. With long memory it drifts "
        "back to its usual level only slowly.",
        y=("volatility_percent", "σ in %"),
        **_fan(found.volatility[-days:], found.volatility_fan, days),
    )
    return [price, volatility]


def _fan(past: Floats, quantiles: Floats, days: int) -> dict[str, Any]:
    """The arguments of a `Plot` of quantiles that end on that day."""
    ahead = np.arange(-quantiles.shape[1], 0) + days + 1
    lowest, low, median, high, highest = 100 * quantiles
    data: dict[str, Series] = {
        **{"95%": band(ahead, lowest, highest), "50%": band(ahead, low, high)},
        **{"Median": (ahead, median), "So far": (np.arange(1 - len(past), 1), 100 * past)},
    }
    drawn = np.concatenate([lowest, highest, 100 * past])
    margin = 0.04 * np.ptp(drawn) or 0.5
    limits = {"xlim": (-days, days), "ylim": (drawn.min() - margin, drawn.max() + margin)}
    return {"data": data, "chart": _fan_chart, "x": _AHEAD, "pins": ("Median",), **limits}


def _fan_chart(data: Datasets) -> Elements:
    return [
        hv.Curve(data["So far"]).opts(line_width=1.5),
        hv.Polygons(data["95%"]).opts(color=SERIES[0], fill_alpha=0.15),
        hv.Polygons(data["50%"]).opts(color=SERIES[0], fill_alpha=0.45),
        hv.Curve(data["Median"]).opts(color=SERIES[0]),
    ]


def residual_plot(model: vo.PathModel, found: vo.Forecast, **card: Any) -> Plot:
    ordered, count = np.sort(found.residuals), len(found.residuals)
    outer = stats.log_spaced(1, max(count // 2, 1), 80) - 1
    ranks = np.union1d(outer, count - 1 - outer)
    expected = noise_quantiles(model.noise, model.dof, (ranks + 0.5) / count)
    clustering = stats.acf(np.abs(found.residuals), 1)[1]
    return Plot(
        key="residuals",
        title="Residuals r / σ",
        caption=f"SD {ordered.std():.2f}; sizes correlate {clustering:.2f} one day on".replace(
            "-", "−"
        ),
        help="The sorted residuals against what the model's noise would give. If the model is "
        "right they lie on the line, have an SD of 1, and their sizes are uncorrelated. Points "
        "below the line on the left are falls that it did not expect.",
        data={
            "As the model says": (expected[[0, -1]],) * 2,
            "Residuals": (expected, ordered[ranks]),
        },
        chart=_residual_chart,
        x=("noise_quantile", "The model's noise"),
        y=("residual", "Residual"),
        pins=("Residuals",),
        **card,
    )


def _residual_chart(data: Datasets) -> Elements:
    return [
        hv.Curve(data["As the model says"]).opts(color=MUTED, line_dash="dashed"),
        hv.Scatter(data["Residuals"]).opts(color=SERIES[0], size=5, alpha=0.8, **QUIET),
    ]


def risk_table(found: vo.Forecast, test: vo.Backtest | None, **card: Any) -> Table:
    cells = [
        ["Value at risk tomorrow", number(found.value_at_risk, "{:.2%}"), ""],
        ["Shortfall tomorrow", number(found.expected_shortfall, "{:.2%}"), ""],
    ]
    if test:
        share, ratio = test.breaches.mean(), test.shortfall_ratio
        sized = "untested"
        if ratio:
            sized = "✗ too low" if ratio.high < 1 else "✗ too high" if ratio.low > 1 else "✓"
        cells += [
            ["Days with a breach", number(share, "{:.2%}"), ""],
            [
                "Coverage test",
                *_test(test.coverage, "too many" if share > test.level else "too few"),
            ],
            ["Independence test", *_test(test.independence, "in bunches")],
            ["Loss over shortfall", interval(ratio), sized],
        ]
    return Table(
        key="risk",
        title=f"Risk at {100 * found.level:.3g}%",
        help="The value at risk is the loss that tomorrow exceeds with this chance, and the "
        "expected shortfall the mean loss if it does. The backtest's checks are Kupiec's, that "
        "breaches are that rare; Christoffersen's, that one doesn't bring another; and that losses "
        "on those days average their expected shortfall. Each fails at the level of 5%.",
        columns=["What", "Value", "Verdict"],
        cells=cells,
        **card,
    )


def _test(p: float, failure: str) -> tuple[Worded, str]:
    return p_value(p), "untested" if np.isnan(p) else "✓" if p >= 0.05 else f"✗ {failure}"
