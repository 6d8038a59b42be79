"""The numbers behind one trader's landscape."""

import math
from collections.abc import Iterable, Sequence
from itertools import count

from marketscope import fragmentation as fr
from marketscope.arrays import Floats
from marketscope_app.plots.cards import Table
from marketscope_app.plots.cells import Worded, numbers
from marketscope_app.plots.markets.plane import difference, peak_at, point_kind


def _listed(values: Floats, names: Iterable[str]) -> Worded:
    comma = ",\N{NO-BREAK SPACE}" if len(values) < 3 else ", "
    return numbers(values, "{:z.3f}", names, comma)


def home_of(peak: fr.Peak) -> str:
    return "undecided" if peak.home is None else f"market {peak.home + 1}"


def fixed_point_table(land: fr.Landscape, peaks: Sequence[fr.Peak]) -> Table:
    cells: list[list[str | float]] = []
    for point in land.fixed_points:
        peak = None if point.unstable_directions else peak_at(point, peaks)
        kind = point_kind(point, peaks)
        if peak:
            kind += f" ({home_of(peak).removeprefix('market ')})"
        position = _listed(point.position, (difference(m)[1] for m in count(1)))
        rates = _listed(point.eigenvalues, map(str, count(1)))
        cells.append([kind, position, rates, peak.depth if peak else ""])
    return Table(
        key="fixed-points",
        title="Fixed points",
        help="Where the drift stops. A point is a peak if all its eigenvalues are negative; a peak "
        "of depth 0 stays large as memory grows, and the others shrink like exp(−depth/r).",
        width=5,
        columns=["Kind (market)", "Position", "Eigenvalues", "Depth"],
        cells=cells,
    )


def _action(path: fr.EscapePath) -> str | float:
    return path.action if path.converged else Worded("unresolved", {"": math.nan})


def escape_table(land: fr.Landscape, exact: fr.Landscape, peaks: Sequence[fr.Peak]) -> Table:
    """From one landscape with the Gaussian action, and the same with the exact one."""
    two_markets = len(land.ratios) == 2
    cells: list[list[str | float]] = []
    for path, exact_path in zip(land.escape_paths, exact.escape_paths, strict=True):
        beyond = " or ".join(home_of(peaks[peak]) for peak in path.beyond)
        row = [home_of(peaks[path.peak]), beyond, _action(path)]
        if two_markets:
            row.append(fr.potential(land, path.nodes[[0, -1], 0])[1])
        cells.append([*row, _action(exact_path)])
    return Table(
        key="escapes",
        title="Escapes",
        help="The least action that carries a trader from a peak to a saddle. The time between "
        "such escapes grows like exp(action/r). The first action is the paper's Gaussian one, and "
        "the exact one is what a simulated trader follows.",
        caption="" if cells else "There is one peak, and so nowhere to escape to.",
        width=5,
        columns=["From", "To", "Action", *(["Closed form"] if two_markets else []), "Exact action"],
        cells=cells,
    )
