"""The ACFs of r, |r| and r², and their power-law fits, for simulated and real returns alike."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from marketscope import stats
from marketscope import volatility as vo
from marketscope.arrays import Floats
from marketscope.stats.autocorrelation import sizes
from marketscope_app.plots.cards import Axis, Figure
from marketscope_app.plots.layers import Area, Layer, Line, Rule, Text, band
from marketscope_app.plots.tails import log_ticks

GAMMAS = {"gamma1": "γ₁", "gamma2": "γ₂"}
FLOOR = 0.003  # of the log axis


@dataclass(frozen=True, eq=False)
class Memory:
    """What the figures show of one series, at lags 0..max_lag."""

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


def acf_figure(memory: Memory, **card: Any) -> Figure:
    """All three ACFs beside their controls, on a linear scale."""
    acfs, lags = memory.acfs, np.arange(1, len(memory.shuffled))
    null, chance = memory.signed_null[1:], stats.null_band(acfs.days)
    # Jagged lines are a pixel wide, which a browser without a graphics card paints far faster.
    layers = [
        band("Chance", lags, -null, null, color="muted", pin=False),
        Rule(
            "Chance, for |r| and r²", [-chance, chance], vertical=False, dash="dotted", legend=False
        ),
        Line("|r|", lags, acfs.absolute[1:], color="series1"),
        Line("r²", lags, acfs.squared[1:], color="series2", width=1),
        Line("r", lags, acfs.signed[1:], color="ink", width=1, dash="dotted"),
        Line("Shuffled", lags, memory.shuffled[1:], color="series3", width=1, pin=False),
    ]
    top = next(
        end for end in (0.5, 0.75, 1) if max(acfs.absolute[1:].max(), acfs.squared[1:].max()) <= end
    )
    defaults: dict[str, Any] = {
        "key": "acf",
        "title": "Autocorrelation",
        "caption": f"One day on: r {acfs.signed[1]:.2f}, |r| {acfs.absolute[1]:.2f}, "
        f"r² {acfs.squared[1]:.2f}".replace("-0.00", "0.00"),
        "help": "How much a day tells about a later one. Without any correlation, 95% of lags "
        "would lie within the grey band for r, and within the dotted lines for |r| and r². "
        "Shuffling the days removes the memory. A spike in r² is two bursts that far apart.",
    }
    return Figure(
        x=_lag_axis(lags[-1]),
        y=Axis("Correlation", (min(-0.1, 1.1 * acfs.signed.min()), top)),
        layers=layers,
        **defaults | card,
    )


def decay_figure(
    memory: Memory,
    window: tuple[int, int],
    log_lags: bool = False,
    *,
    drags: tuple[str, str] = ("", ""),
    intervals: Mapping[str, stats.Estimate] | None = None,
    ensemble: vo.EnsembleBands | None = None,
    ensemble_name: str = "95% of model runs",
    **card: Any,
) -> Figure:
    """The ACFs of |r| and r² on log-log axes, with γ₁ and γ₂ fitted between two rules.

    `drags` are the paths that the rules set. `intervals` go into the caption, by name.
    """
    fits, lags = memory.fits(window, log_lags), np.arange(1, len(memory.shuffled))
    layers: list[Layer] = []
    captions = []
    series = (("|r|", "absolute", "series1"), ("r²", "squared", "series2"))
    fitted: list[Layer] = []
    for (gamma, symbol), (name, kind, color) in zip(GAMMAS.items(), series, strict=True):
        acf = getattr(memory.acfs, kind)[1:]
        width = 2 if kind == "absolute" else 1
        layers.append(Line(name, lags, np.where(acf > 0, acf, np.nan), color=color, width=width))
        if ensemble:
            runs = getattr(ensemble, kind)
            low, high = (np.maximum(edge[1:], FLOOR) for edge in (runs.low, runs.high))
            look: dict[str, Any] = {"color": color, "alpha": 0.13, "pin": False, "legend": False}
            layers.append(band(f"{ensemble_name}, {name}", runs.x[1:], low, high, **look))
        if fit := fits.get(gamma):
            ends = np.array(window)
            line = fit.curve(ends)
            side: Any = "bottom" if gamma == "gamma1" else "top"
            label = [ends.prod() ** 0.5], [line.prod() ** 0.5 * (1.15 if side == "bottom" else 0.8)]
            fitted += [
                Line(f"{symbol} fit", ends, line, width=2.5, legend=False),
                Text(symbol, *label, baseline=side, bold=True),
            ]
            interval = (intervals or {}).get(gamma)
            spread = f" ({interval.low:.2f} to {interval.high:.2f})" if interval else ""
            captions.append(f"{symbol} = {fit.exponent:.2f}{spread}")
        else:
            captions.append(f"no {symbol}")
    layers += [*fitted, Line("Fit", [], [], width=2.5, pin=False)]
    if ensemble:
        layers.append(Area(ensemble_name, [], [], color="muted", pin=False))
    for name, lag, path in zip(("First lag", "Last lag"), window, drags, strict=True):
        layers.append(Rule(name, [lag], color="warn", drags=path, legend=False))
    defaults: dict[str, Any] = {
        "key": "decay",
        "title": f"Memory on lags {window[0]} to {window[1]}",
        "caption": ", ".join(captions),
        "help": "A correlation that falls as lag^−γ is a straight line here: γ₁ is the slope for "
        "|r| and γ₂ for r². The curves bend, so γ depends on the window. Drag its two lines.",
    }
    return Figure(
        x=_lag_axis(lags[-1]),
        y=Axis("Correlation", (FLOOR, 1), log=True, ticks=log_ticks(FLOOR, 1)),
        layers=layers,
        **defaults | card,
    )


def _lag_axis(max_lag: int) -> Axis:
    return Axis("Lag in days", (0.9, 1.1 * max_lag), log=True, ticks=log_ticks(1, max_lag))
