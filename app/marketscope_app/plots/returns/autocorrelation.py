"""The ACFs of r, |r| and r², and their power-law fits, for simulated and real returns alike."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import holoviews as hv
import numpy as np

from marketscope import stats
from marketscope import volatility as vo
from marketscope.arrays import Floats
from marketscope.experiments.estimators import Estimators
from marketscope.stats.autocorrelation import sizes
from marketscope_app.plots.cards import Datasets, Elements, Plot
from marketscope_app.plots.columns import EMPTY, KEY, Series, band, label, labels
from marketscope_app.plots.figure import QUIET
from marketscope_app.plots.palette import SERIES, WARN
from marketscope_app.plots.returns.tails import MODEL_RUNS, log_ticks

GAMMAS = {"gamma1": "γ₁", "gamma2": "γ₂"}
FLOOR = 0.003  # of the log axis


@dataclass(frozen=True, eq=False)
class Memory:
    """What the plots show of one series, at lags 0..max_lag."""

    acfs: stats.ReturnAcfs
    shuffled: Floats  # the ACF of |r| with the days in random order
    signed_null: Floats

    def fits(self, window: tuple[int, int], log_lags: bool = False) -> dict[str, stats.DecayFit]:
        """Those of "gamma1" and "gamma2" that exist on this window."""
        fits = {}
        for name, acf in zip(GAMMAS, (self.acfs.absolute, self.acfs.squared), strict=True):
            with suppress(stats.NoExponentError):
                fits[name] = stats.decay(acf, window, log_lags)
        return fits


def measure_memory(returns: stats.Sample, max_lag: int = 500) -> Memory:
    shuffled = stats.acf(sizes(stats.shuffled(returns), 1), max_lag)
    null = stats.robust_null_band(returns, max_lag)
    return Memory(stats.return_acfs(returns, max_lag), shuffled, null)


def pooled_memory(parts: Sequence[Memory]) -> Memory:
    """The `measure_memory` of a pool, from those of its parts."""
    days = np.array([part.acfs.days for part in parts])
    weights, kinds = days / days.sum(), ("signed", "absolute", "squared")
    acfs = (weights @ [getattr(part.acfs, kind) for part in parts] for kind in kinds)
    null = np.sqrt(weights**2 @ np.square([part.signed_null for part in parts]))
    shuffled = weights @ [part.shuffled for part in parts]
    return Memory(
        stats.ReturnAcfs(next(acfs), next(acfs), next(acfs), int(days.sum())), shuffled, null
    )


def acf_plot(memory: Memory, **card: Any) -> Plot:
    """All three ACFs beside their controls, on a linear scale."""
    acfs, lags = memory.acfs, np.arange(1, len(memory.shuffled))
    null, chance = memory.signed_null[1:], stats.null_band(acfs.days)
    data: dict[str, Series] = {
        "Chance": band(lags, -null, null),
        "Chance, for |r| and r²": {"y": [-chance, chance]},
        **{"|r|": (lags, acfs.absolute[1:]), "r²": (lags, acfs.squared[1:])},
        **{"r": (lags, acfs.signed[1:]), "Shuffled": (lags, memory.shuffled[1:])},
    }
    highest = max(acfs.absolute[1:].max(), acfs.squared[1:].max())
    plot = Plot(
        key="acf",
        title="Autocorrelation",
        caption=f"One day on: r {acfs.signed[1]:.2f}, |r| {acfs.absolute[1]:.2f}, "
        f"r² {acfs.squared[1]:.2f}".replace("-0.00", "0.00"),
        help="How much a day tells about a later one. Without any correlation, 95% of lags "
        "would lie within the grey band for r, and within the dotted lines for |r| and r². "
        "Shuffling the days removes the memory. A spike in r² is two bursts that far apart.",
        data=data,
        chart=_acf_chart,
        **_lag_axis(lags[-1]),
        y=("correlation", "Correlation"),
        ylim=(min(-0.1, 1.1 * acfs.signed.min()), next(t for t in (0.5, 0.75, 1) if highest <= t)),
        pins=("|r|", "r"),
    )
    return replace(plot, **card)


def _acf_chart(data: Datasets) -> Elements:
    # Jagged lines are a pixel wide, which a browser without a graphics card paints far faster.
    return [
        hv.Polygons(data["Chance"]),
        hv.HLines(data["Chance, for |r| and r²"]).opts(line_dash="dotted"),
        hv.Curve(data["|r|"]).opts(color=SERIES[0]),
        hv.Curve(data["r²"]).opts(color=SERIES[1], line_width=1),
        hv.Curve(data["r"]).opts(line_width=1, line_dash="dotted"),
        hv.Curve(data["Shuffled"]).opts(color=SERIES[2], line_width=1),
    ]


def decay_plot(memory: Memory, settings: Estimators, runs: vo.EnsembleBands | None) -> Plot:
    """The ACFs of |r| and r² on log-log axes, with γ₁ and γ₂ fitted between two rules."""
    window, lags = np.array(settings.window), np.arange(1, len(memory.shuffled))
    fits = memory.fits(settings.window, settings.log_lags)
    data: dict[str, Series] = {"First lag": {"x": window[:1]}, "Last lag": {"x": window[1:]}}
    bands, captions, symbols = [], [], []
    series = (("|r|", "absolute", 1.15, "bottom"), ("r²", "squared", 0.8, "top"))
    for n, (gamma, symbol) in enumerate(GAMMAS.items()):
        (name, kind, aside, side), fit = series[n], fits.get(gamma)
        acf = getattr(memory.acfs, kind)[1:]
        data[name] = lags, np.where(acf > 0, acf, np.nan)
        data[f"{symbol} fit"] = (window, fit.curve(window)) if fit else EMPTY
        captions.append(f"{symbol} = {fit.exponent:.2f}" if fit else f"no {symbol}")
        if fit:
            at = window.prod() ** 0.5, fit.curve(window).prod() ** 0.5 * aside
            symbols.append(label(symbol, *at, anchor=f"center {side}"))
        if spread := runs and getattr(runs, kind):
            edges = (np.maximum(edge[1:], FLOOR) for edge in (spread.low, spread.high))
            look = {"color": SERIES[n], "name": f"{MODEL_RUNS}, {name}"}
            bands += [shape | look for shape in band(spread.x[1:], *edges)]
    return Plot(
        key="decay",
        title=f"Memory on lags {window[0]} to {window[1]}",
        caption=", ".join(captions),
        help="A correlation that falls as lag^−γ is a straight line here: γ₁ is the slope for "
        "|r| and γ₂ for r². The curves bend, so γ depends on the window. Drag its two lines.",
        width=4,
        data=data | {MODEL_RUNS: bands, "Symbols": labels(*symbols), "Fit": KEY},
        chart=_decay_chart,
        **_lag_axis(lags[-1]),
        y=("positive_correlation", "Correlation"),
        ylim=(FLOOR, 1),
        logy=True,
        yticks=log_ticks(FLOOR, 1),
        pins=("|r|", "r²", "γ"),
        drags={"First lag": "estimators.first_lag", "Last lag": "estimators.last_lag"},
    )


def _decay_chart(data: Datasets) -> Elements:
    return [
        hv.Polygons(data[MODEL_RUNS]).opts(color="color", fill_alpha=0.13),
        hv.Curve(data["|r|"]).opts(color=SERIES[0]),
        hv.Curve(data["r²"]).opts(color=SERIES[1], line_width=1),
        *(hv.Curve(data[f"{each} fit"]).opts(line_width=2.5, **QUIET) for each in GAMMAS.values()),
        hv.Curve(data["Fit"]).opts(line_width=2.5),
        *(hv.VLines(data[name]).opts(color=WARN) for name in ("First lag", "Last lag")),
        hv.Labels(data["Symbols"]),
    ]


def _lag_axis(max_lag: int) -> dict[str, Any]:
    limits = {"xlim": (0.9, 1.1 * max_lag), "logx": True, "xticks": log_ticks(1, max_lag)}
    return {"x": ("lag", "Lag in days"), **limits}
