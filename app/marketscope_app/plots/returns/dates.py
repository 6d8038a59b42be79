"""The time axis of a real series, and values along it."""

from typing import Any

import numpy as np

from marketscope import prices, stats
from marketscope.arrays import Array, Floats
from marketscope.prices.series import following
from marketscope_app.plots.columns import Columns

POINTS = 1200
_YEAR = np.timedelta64(31_556_952, "s")
_TICK_UNITS = ("Y", "M", "D", "h", "m", "s")


def time_axis(series: prices.Series) -> dict[str, Any]:
    """The arguments of a `Plot` that spans the series."""
    first, last = sorted(times(series, series)[[0, -1]])
    margin = 0.02 * (last - first) or 0.01
    x = ("row", "Row of the file") if series.dates is None else (_unit(series.dates), "Date")
    return {"x": x, "xlim": (first - margin, last + margin), "xticks": _ticks(series)}


def times(series: prices.Series, whole: prices.Series) -> Floats:
    """Where the days of a part lie on the axis of the whole."""
    return series.rows.astype(float) if series.dates is None else _along(series.dates, whole)


def trace(
    series: prices.Series, values: Floats, whole: prices.Series | None = None
) -> tuple[Floats, Floats]:
    """A value for each day, less any NaN, thinned without losing the extremes."""
    if not len(known := np.flatnonzero(~np.isnan(values))):
        return values[:0], values[:0]
    kept = known[stats.thin(values[known], POINTS)]
    return times(series, whole or series)[kept], values[kept]


def dated(series: prices.Series, values: Floats, which: Array | slice = slice(None)) -> Columns:
    """The same for a CSV: every day, by its date."""
    days = series.rows if series.dates is None else series.dates
    return {"x": days[which], "y": values[which]}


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
