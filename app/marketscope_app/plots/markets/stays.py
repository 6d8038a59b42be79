"""A trader's stay at a peak against the length of their memory: an Arrhenius plot."""

import holoviews as hv
import numpy as np

from marketscope import fragmentation as fr
from marketscope.arrays import Floats
from marketscope.fragmentation.flow.stays import usual_rates
from marketscope.stats import Estimate
from marketscope_app.plots.cards import Datasets, Elements, Plot, Table
from marketscope_app.plots.cells import Worded, interval, number
from marketscope_app.plots.columns import EMPTY, Series, label, labels, strokes
from marketscope_app.plots.figure import QUIET
from marketscope_app.plots.palette import ACCENT, INK, PAPER, SERIES

_MEASURED = ("Eq. 4", "Plain simulation", "Plain, 95% interval", "Simulated", "95% interval")
_HELP = (
    "The longer the memory, the longer a trader stays at a peak: the logarithm rises in a straight "
    "line whose slope is the action. Stays too long to wait for are simulated by copying the "
    "traders who get part of the way. Both lines start from the same point, so that only their "
    "slopes differ. Where a second escape is nearly as easy, the simulated slope is about 1% "
    "steeper."
)


def stay_plot(place: str, gaussian: float, exact: float, found: fr.Arrhenius | None) -> Plot:
    """For a peak with these actions, which are NaN if it has no escape. `found` adds the rest."""
    x = 1 / (found.r if found else usual_rates(exact if exact > 0 else 1.0))
    data: dict[str, Series] = dict.fromkeys(_MEASURED, EMPTY)
    start, ends, measured = 0.0, np.array([0.0, 1.04 * x[-1]]), labels()
    highest = np.nanmax(
        [3 + np.nan_to_num(exact) * ends[1], *(found.simulated[:, 0] if found else ())]
    )
    top = 5 * np.ceil((highest + 3) / 5)
    if found:
        data |= {"Eq. 4": _known(x, found.equation_4)}
        data |= _with_bars("Plain simulation", "Plain, 95% interval", x, found.plain)
        data |= _with_bars("Simulated", "95% interval", x, found.simulated)
        offsets = found.simulated[:, 0] - exact * x
        start = float(np.nanmedian(offsets)) if np.isfinite(offsets).any() else 0.0
        if np.isfinite(found.slope.value):
            words = interval(found.slope, "Simulated slope {0:.4g}\n95%: {1:.4g} to {2:.4g}")
            measured = labels(label(words, 0.02 * ends[1], 0.98 * top, INK, "left top"))
    data |= {"Gaussian slope": (ends, start + gaussian * ends)}
    data |= {"Exact slope": (ends, start + exact * ends), "Slope": measured}
    slopes = f"Slopes: exact {exact:.4g}, Gaussian {gaussian:.4g}."
    return Plot(
        key="stays",
        title=f"Stay at {place}",
        help=_HELP,
        caption=slopes if exact > 0 else "No escape from it is known.",
        width=7,
        stretch=1.15,
        data=data,
        chart=_chart,
        x=("memory", "Memory 1/r, in rounds"),
        y=("log_stay", "ln (mean stay t)"),
        xlim=(0, ends[1]),
        ylim=(0, top),
        pins=("Simulated", "Exact slope"),
    )


def stay_table(found: fr.Arrhenius | None) -> Table:
    """The plot's numbers, whose intervals are mostly too short to see there."""
    rows = (
        zip(found.r, found.simulated, found.plain, found.equation_4, strict=True) if found else ()
    )
    return Table(
        key="stay-values",
        title="ln of the mean stay",
        help="With 95% intervals. Plain simulation waits for whole stays, and so checks the method "
        "of copies where stays are short. Eq. 4 is solved for two or three markets.",
        caption=_shortcomings(found)
        if found
        else "These come with the plot of stays, once that is computed.",
        width=5,
        columns=["1/r", "Simulated", "Plain", "Eq. 4"],
        cells=[
            [number(1 / r, "{:.0f}"), _range(simulated), _range(plain), number(solved, "{:.1f}")]
            for r, simulated, plain, solved in rows
        ],
    )


def _range(estimate: Floats) -> Worded:
    known = np.isfinite(estimate[0])
    form = "{0:.1f} ({1:.1f}–{2:.1f})" if np.isfinite(estimate[2]) else "{0:.1f} (over {1:.1f})"
    return interval(Estimate(*estimate) if known else None, form)


def _known(x: Floats, y: Floats) -> Series:
    return x[np.isfinite(y)], y[np.isfinite(y)]


def _with_bars(name: str, bars: str, x: Floats, estimates: Floats) -> dict[str, Series]:
    """An interval that has no upper end is drawn as far as the estimate."""
    value, low, high = estimates.T
    return {name: _known(x, value), bars: strokes(x, low, np.where(np.isinf(high), value, high))}


def _shortcomings(found: fr.Arrhenius) -> str:
    remarks = []
    if found.fitted.sum() < 2:
        remarks.append("This range of r is too short for a slope.")
    if unbounded := np.isinf(found.simulated[:, 2]).sum():
        remarks.append(f"The runs disagree widely at {unbounded} of the points.")
    return " ".join(remarks)


def _chart(data: Datasets) -> Elements:
    gaussian = SERIES[1]
    return [
        hv.Curve(data["Gaussian slope"]).opts(color=gaussian, line_dash="dashed", line_width=1.6),
        hv.Curve(data["Exact slope"]).opts(color=ACCENT, line_width=1.6),
        hv.Scatter(data["Eq. 4"]).opts(color=gaussian, marker="square", size=7),
        hv.Scatter(data["Plain simulation"]).opts(line_color=INK, fill_color=PAPER, size=12),
        hv.Curve(data["Plain, 95% interval"]).opts(line_width=1, **QUIET),
        hv.Curve(data["95% interval"]).opts(line_width=1.5, **QUIET),
        hv.Scatter(data["Simulated"]).opts(size=6),
        hv.Labels(data["Slope"]).opts(text_font_style="normal"),
    ]
