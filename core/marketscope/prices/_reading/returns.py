"""From one column's numbers to log returns in time order, with what is odd about them."""

import math

import numpy as np

from marketscope.arrays import Array, Floats, Ints
from marketscope.errors import InputError
from marketscope.prices.options import counted, listed
from marketscope.prices.series import Series, Suspect

from .dates import DAY, Dates

MAX_SUSPECTS = 20
_SUSPECT_MOVE = math.log(1.3)  # a 4-for-3 split is just above
_SPLITS = {"4-for-3": 4 / 3, "3-for-2": 1.5} | {
    f"{n}-for-1": n for n in (2, 3, 4, 5, 6, 7, 8, 10, 15, 20, 25, 30, 40, 50)
}
_SPACINGS = ((0.5, "intraday"), (3.5, ""), (10, "weekly"), (45, "monthly"), (135, "quarterly"))


class Unusable(InputError):
    """A series with nothing to analyse, which doesn't spoil the others in its file."""


def make_series(name: str, values: Floats, kind: str, rows: Ints, dates: Dates | None) -> Series:
    """`values` are in the file's order, and NaN where missing."""
    remarks: list[str] = []
    warnings: list[str] = []
    noun = "price" if kind == "prices" else "return"
    present = ~np.isnan(values)
    if len(gaps := rows[~present]):
        remarks.append(
            f"{counted(len(gaps), 'row')} with no {noun} left out: row {listed(gaps, 5)}."
        )
    values, rows = values[present], rows[present]
    if len(values) < 1 + (kind == "prices"):
        raise Unusable(f"{name!r} has {counted(len(values), noun)}, too few for a return")
    _check_range(name, values, kind, rows)
    moments, order = None, "as in the file, taken as oldest first"
    if dates is not None:
        moments = _moments(dates, present)
        order = _order(moments, rows, warnings)
        by_time = np.argsort(moments, kind="stable")
        moments, values, rows = moments[by_time], values[by_time], rows[by_time]
        if (repeated := _repeats(moments, values, rows, noun)).any():
            remarks.append(f"Repeated rows left out: row {listed(rows[repeated], 5)}.")
            moments, values, rows = moments[~repeated], values[~repeated], rows[~repeated]
        warnings += _spacing(moments)
    if (values == values[0]).all() and (len(values) > 1 or kind == "prices"):
        raise Unusable(f"{name!r} is a constant series: every {noun} is {values[0]:g}")
    if kind == "prices":
        returns = np.diff(np.log(values))
        moments, rows = None if moments is None else moments[1:], rows[1:]
        warnings += _not_like_prices(returns)
    else:
        returns = values / 100 if "percent" in kind else values
        returns = returns if "log" in kind else np.log1p(returns)
    suspects = _suspects(returns, rows, moments, warnings)
    return Series(
        name, returns, moments, rows, {"Order": order}, tuple(remarks), tuple(warnings), suspects
    )


def _check_range(name: str, values: Floats, kind: str, rows: Ints) -> None:
    if kind == "prices":
        bad, problem = values <= 0, "a zero or negative price"
    elif "log" in kind:
        bad, problem = np.abs(values) > 1e4, "an impossible log return"
    else:
        bad, problem = values <= (-100 if kind == "percent" else -1), "a loss of 100% or more"
    if bad.any():
        index = bad.argmax()
        raise InputError(
            f"row {rows[index]:,}: {name!r} has {problem}, {values[index]:g}; "
            "correct it, or empty the cell to skip that row"
        )


def _moments(dates: Dates, present: Array) -> Array:
    """Days by the file's own clock if none has two times; otherwise exact moments, in UTC."""
    moments = dates.moments[present]
    days, ordered = moments.astype("datetime64[D]"), np.sort(moments)
    same_day = np.diff(ordered.astype("datetime64[D]")) == np.timedelta64(0, "D")
    if not (same_day & (ordered[1:] != ordered[:-1])).any():
        return days
    moments = moments if dates.offsets is None else moments - dates.offsets[present]
    seconds = moments.astype("datetime64[s]")
    return seconds if (seconds == moments).all() else moments


def _order(moments: Array, rows: Ints, warnings: list[str]) -> str:
    rises, falls = moments[1:] > moments[:-1], moments[1:] < moments[:-1]
    if not falls.any():
        return "oldest first"
    if not rises.any():
        return "newest first, now reversed"
    against = np.flatnonzero(falls if falls.sum() <= rises.sum() else rises)
    first = against[0]
    warnings.append(
        f"Dates are out of order in {counted(len(against), 'place')}, first at rows "
        f"{rows[first]:,} and {rows[first + 1]:,} ({moments[first]}, {moments[first + 1]}). "
        "The rows were sorted; check for a mistyped date."
    )
    return "mixed, now sorted by date"


def _repeats(moments: Array, values: Floats, rows: Ints, noun: str) -> Array:
    again = moments[1:] == moments[:-1]
    if (clash := again & (values[1:] != values[:-1])).any():
        i = clash.argmax()
        raise InputError(
            f"rows {rows[i]:,} and {rows[i + 1]:,}: duplicate date {moments[i]} with different "
            f"{noun}s, {values[i]:.10g} and {values[i + 1]:.10g}"
        )
    return np.append(False, again)


def _spacing(moments: Array) -> list[str]:
    if len(moments) < 2:
        return []
    gaps = np.diff(moments) / DAY
    usual = float(np.median(gaps))
    spacing = next((word for most, word in _SPACINGS if usual < most), "about yearly")
    found = []
    if spacing and (len(gaps) > 2 or usual > 5):
        found.append(f"Rows are {spacing}, not daily: lags and horizons count rows.")
    if (long := gaps > max(15, 5 * usual)).any():
        i = gaps.argmax()
        found.append(
            f"Returns span {counted(int(long.sum()), 'long gap')} in the dates, the longest from "
            f"{moments[i]} to {moments[i + 1]}."
        )
    return found


def _not_like_prices(returns: Floats) -> list[str]:
    if len(returns) < 50:
        return []
    if (returns[1:] * returns[:-1]).sum() < -0.4 * (returns**2).sum():
        return ["Most moves are undone on the next row, which is unlike prices. Check the column."]
    if (unchanged := (returns == 0).mean()) > 0.25:
        return [f"The price is unchanged on {unchanged:.0%} of rows. Are closed days filled in?"]
    return []


def _suspects(
    returns: Floats, rows: Ints, moments: Array | None, warnings: list[str]
) -> tuple[Suspect, ...]:
    sizes = np.abs(returns)
    usual = np.median(sizes) if len(sizes) >= 10 else 0
    found = np.flatnonzero(sizes > max(_SUSPECT_MOVE, 10 * usual))
    if len(found) > MAX_SUSPECTS:
        warnings.append(f"{len(found):,} returns are suspiciously large; the largest are listed.")
        found = np.sort(found[np.argsort(sizes[found])[-MAX_SUSPECTS:]])
    return tuple(
        Suspect(
            int(rows[i]) if moments is None else str(moments[i]),
            float(returns[i]),
            _cause(returns[i]),
        )
        for i in found
    )


def _cause(log_return: float) -> str:
    size = abs(log_return)
    for factor in (100, 1000):
        if abs(size - math.log(factor)) < 0.15:
            return f"possibly a change of unit by a factor of {factor}, as between pence and pounds"
    name = min(_SPLITS, key=lambda name: abs(size - math.log(_SPLITS[name])))
    if abs(size - math.log(_SPLITS[name])) < 0.06:
        if log_return > 0:
            name = "-".join(reversed(name.split("-")))
        return f"possibly an unadjusted {name} split"
    return "possibly a wrong price or an unadjusted split"
