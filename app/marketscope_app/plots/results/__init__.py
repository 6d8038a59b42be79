"""The plots of any result of the library, which the dashboard's own serve for where they can."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from marketscope import fragmentation as fr
from marketscope.errors import unknown_name
from marketscope.experiments.sweeps import SweepResults
from marketscope_app.plots.cards import Plot
from marketscope_app.plots.phases.maps import share_maps
from marketscope_app.plots.results import markets, returns
from marketscope_app.plots.sweep import sweep_figures

MOST_RESULTS = 24
PLOTTERS: dict[type, Callable[[Any], list[Plot]]] = {
    **markets.PLOTTERS,
    **returns.PLOTTERS,
    SweepResults: sweep_figures,
    Plot: lambda plot: [plot],
}


def plots_of(result: Any, which: str | None = None) -> list[Plot]:
    """Its main plots, or the one with the key `which`. For a sweep, that names a quantity."""
    kind = next((kind for kind in type(result).__mro__ if kind in PLOTTERS), None)
    if kind is None:
        return _of_several(result, which)
    if kind is SweepResults:
        return sweep_figures(result, which)
    plots = PLOTTERS[kind](result)
    if which is not None:
        by_key = {p.key: p for p in plots + (share_maps(result) if kind is fr.PhaseDiagram else [])}
        if which not in by_key:
            raise ValueError(unknown_name("plot", str(which), by_key))
        plots = [by_key[which]]
    # A figure has no caption to say so.
    sound = getattr(result, "converged", True)
    return plots if sound else [replace(p, title=f"{p.title} (not converged)") for p in plots]


def _of_several(results: Any, which: str | None) -> list[Plot]:
    if not isinstance(results, Mapping | list | tuple) or not results:
        raise TypeError(
            f"there is no plot of this {type(results).__name__}: give a result of the library, "
            "such as a simulation, a diagram or a fit, or a list or dictionary of some"
        )
    if len(results) > MOST_RESULTS:
        raise ValueError(f"up to {MOST_RESULTS} results are drawn together, not {len(results):,}")
    named = results.items() if isinstance(results, Mapping) else enumerate(results, 1)
    return [
        replace(plot, title=": ".join(dict.fromkeys([str(name), plot.title])))
        for name, result in named
        for plot in plots_of(result, which)
    ]
