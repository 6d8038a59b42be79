"""Many stocks: a row for each, and their memory against the paper's Eq. 12."""

from collections.abc import Mapping, Sequence
from typing import Any

import holoviews as hv
import numpy as np

from marketscope.experiments.stocks import Stock
from marketscope.plurals import counted
from marketscope.volatility import published
from marketscope_app.plots.cards import Datasets, Elements, Plot, Table
from marketscope_app.plots.cells import Worded, figures, interval
from marketscope_app.plots.columns import Series, band, from_rows
from marketscope_app.plots.palette import SERIES, WARN
from marketscope_app.plots.returns.fits import SYMBOLS

MOST_ROWS = 500  # on screen
_EXPONENTS = {"hill": "ξ", "gamma1": "γ₁", "gamma2": "γ₂", "volume_hill": "Volume's ξ"}
_WEDGE = "γ₁ ≤ γ₂ ≤ 2γ₁"


def wedge_count(stocks: Sequence[Stock]) -> tuple[int, int]:
    """How many lie in the wedge, and how many have both exponents."""
    verdicts = [stock.in_wedge for stock in stocks]
    return verdicts.count(True), len(verdicts) - verdicts.count(None)


def wedge_plot(stocks: Sequence[Stock], **card: Any) -> Plot:
    points = [(*both, stock) for stock in stocks if (both := stock.gammas)]
    gammas = np.array([(0, 0), (0.8, 1.2), *(point[:2] for point in points)])
    (left, bottom), (right, top) = 1.1 * gammas.min(axis=0), 1.1 * gammas.max(axis=0)
    across = np.array([0, right])
    data: dict[str, Series] = {_WEDGE: band(across, across, 2 * across)}
    for name, inside in ("Inside", True), ("Outside", False):
        own = [
            (x, y, f"{s.name}: {x:.2f}, {y:.2f}", s.name)
            for x, y, s in points
            if s.in_wedge == inside
        ]
        data[name] = from_rows("x y tip name", own)
    data["Paper's S&P 500"] = [published.DATA_GAMMAS["gamma1"]], [published.DATA_GAMMAS["gamma2"]]
    return Plot(
        key="wedge",
        title="Memory, stock by stock",
        caption="{} of {} lie in Eq. 12's wedge".format(*wedge_count(stocks)),
        help="The paper says that r² forgets faster than |r|, but at most twice as fast: that is "
        "the shaded wedge. Point at a stock for its name. Each is uncertain by the intervals in "
        "the table, so a miss by one stock says little.",
        data=data,
        chart=_wedge_chart,
        x=("gamma1", "γ₁, of |r|"),
        y=("gamma2", "γ₂, of r²"),
        xlim=(left, right),
        ylim=(bottom, top),
        pins=("Inside", "Outside"),
        **card,
    )


def _wedge_chart(data: Datasets) -> Elements:
    return [
        hv.Polygons(data[_WEDGE]).opts(color=SERIES[1], fill_alpha=0.18),
        hv.Scatter(data["Inside"]).opts(color=SERIES[0], size=8, alpha=0.8),
        hv.Scatter(data["Outside"]).opts(color=WARN, size=8, alpha=0.8, marker="diamond"),
        hv.Scatter(data["Paper's S&P 500"]).opts(marker="star", size=13),
    ]


def stocks_table(stocks: Sequence[Stock], parameters: Sequence[str], **card: Any) -> Table:
    """`parameters` are those of the fits, which have columns once there is one."""
    parameters = parameters if any(stock.fit for stock in stocks) else ()

    def row(stock: Stock) -> list[str | float]:
        found: Mapping[str, Any] = stock.measured.exponents if stock.measured else {}
        # A fit's eight columns leave no room for intervals, which the CSV still has.
        form = "{0:.2f}" if len(parameters) > 4 else "{0:.2f} ({1:.2f} to {2:.2f})"
        cells = [interval(found.get(name), form) for name in _EXPONENTS]
        for name in parameters:
            fit = stock.fit
            value, error = (
                (getattr(fit.model, name), fit.robust_errors[name]) if fit else (np.nan,) * 2
            )
            cells.append(Worded(figures(value, 3), {"": value, "error": error}))
        return [
            stock.name,
            stock.measured.returns if stock.measured else np.nan,
            *cells,
            _brief(stock),
        ]

    return Table(
        key="stocks",
        help="ξ is the exponent of the tail, and γ₁ and γ₂ say how fast |r| and r² forget, each "
        "with its 95% interval. The other columns are the fitted model's; the CSV has their robust "
        "errors, and the notes in full. A short or stale series is left out of the pooled tails.",
        columns=[
            "Series",
            "Returns",
            *_EXPONENTS.values(),
            *(SYMBOLS.get(n, n) for n in parameters),
            "Note",
        ],
        cells=[*map(row, stocks)],
        most_rows=MOST_ROWS,
        **card,
    )


def _brief(stock: Stock) -> Worded:
    measured, fit = stock.measured, stock.fit
    lacking = [
        symbol for name, symbol in _EXPONENTS.items() if measured and name in measured.problems
    ]
    edges = fit.edges if fit and fit.converged else ()
    notes = {
        "short": measured and measured.suited.remarks,
        f"no {' or '.join(lacking)}": lacking,
        "not fitted": stock.fit_problem,
        "not converged": fit and not fit.converged,
        f"at a limit: {', '.join(SYMBOLS.get(n, n) for n in edges)}": edges,
        counted(len(stock.warnings), "warning"): stock.warnings,
    }
    words = stock.problem or "; ".join(note for note, holds in notes.items() if holds)
    return Worded(words[:1].upper() + words[1:], {"": stock.note})
