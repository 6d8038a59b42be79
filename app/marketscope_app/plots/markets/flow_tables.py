"""The numbers behind one trader's landscape."""

from collections.abc import Sequence

from marketscope import fragmentation as fr
from marketscope.arrays import Floats
from marketscope_app.plots.cards import Table
from marketscope_app.plots.markets.plane import peak_at, point_kind


def _listed(numbers: Floats) -> str:
    comma = ",\N{NO-BREAK SPACE}" if len(numbers) < 3 else ", "
    return comma.join(f"{number + 0.0:.3f}" for number in numbers.round(3)).replace("-", "−")


def _home(peak: fr.Peak) -> str:
    return "centre" if peak.market is None else f"market {peak.market + 1}"


def fixed_point_table(land: fr.Landscape, peaks: Sequence[fr.Peak]) -> Table:
    cells: list[list[str | float]] = []
    for point in land.fixed_points:
        peak = None if point.unstable_directions else peak_at(point, peaks)
        kind = point_kind(point, peaks)
        if peak and peak.market is not None:
            kind += f"\N{NO-BREAK SPACE}({peak.market + 1})"
        numbers = _listed(point.position), _listed(point.eigenvalues)
        cells.append([kind, *numbers, peak.depth if peak else ""])
    return Table(
        key="fixed-points",
        title="Fixed points",
        help="Where the drift stops. A point is a peak if all its eigenvalues are negative; a peak "
        "of depth 0 stays large as memory grows, and the others shrink like exp(−depth/r).",
        width=5,
        columns=["Kind (market)", "Position", "Eigenvalues", "Depth"],
        cells=cells,
    )


def escape_table(land: fr.Landscape) -> Table:
    two_markets = len(land.ratios) == 2
    saddles = {id(saddle.point): saddle for saddle in land.saddles}
    cells: list[list[str | float]] = []
    for path in land.escape_paths:
        beyond = [land.peaks[peak] for peak in saddles[id(path.saddle)].peaks if peak != path.peak]
        row: list[str | float] = [_home(land.peaks[path.peak]), " or ".join(map(_home, beyond))]
        row.append(path.action if path.converged else f"{path.action:.4g} (unresolved)")
        if two_markets:
            row.append(fr.potential(land, path.nodes[[0, -1], 0])[1])
        cells.append(row)
    return Table(
        key="escapes",
        title="Escapes",
        help="The least action that carries a trader from a peak to a saddle. The time between "
        "such escapes grows like exp(action/r).",
        caption="" if cells else "There is one peak, and so nowhere to escape to.",
        width=5,
        columns=["From", "To", "Action", *["Closed form"] * two_markets],
        cells=cells,
    )
