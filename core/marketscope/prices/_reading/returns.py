"""From one column's numbers to log returns in time order, with what is odd about them."""

import math

import numpy as np

from marketscope.arrays import Array, Floats, Ints
from marketscope.errors import InputError
from marketscope.plurals import counted
from marketscope.prices.options import listed
from marketscope.prices.series import Series, Suspect

from .dates import DAY, Dates

MAX_SUSPECTS = 20
_SUSPECT_MOVE = math.log(1.3)  # a 4-for-3 split is just above
_WHOLE = (2, 3, 4, 5, 6, 7, 8, 10, 15, 20, 25, 30, 40, 50)
_SPLITS = [(4, 3), (3, 2), *((n, 1) for n in _WHOLE), *((1, n) for n in _WHOLE)]
_NEAR_A_SPLIT = 0.03  # in the log return, for the day's own move
_SPACINGS = ((0.5, "intraday"), (3.5, ""), (10, "weekly"), (45, "monthly"), (135, "quarterly"))


def make_series(
    name: str,
    values: Floats,
    own: Ints,
    rows: Ints,
    dates: Dates | None,
    kind: str,
    adjusted: bool,
    keep: bool,
) -> Series:
    """Of a table's rows, `own` are the series'. NaN is missing. `keep` is for closed days."""
    remarks, warnings = list[str](), list[str]()
    values, rows = values[own], rows[own]
    noun, present = "price" if kind == "prices" else "return", ~np.isnan(values)
    if len(gaps := rows[~present]):
        remarks.append(f"No {noun}, so left out: {counted(len(gaps), 'row')} ({listed(gaps, 5)}).")
    if kind == "prices" and (zeros := values == 0).any():
        priced = present & ~zeros
        unlisted = zeros & ((priced.cumsum() == 0) | (priced[::-1].cumsum()[::-1] == 0))
        remarks.append(f"Not listed, at a price of zero: {counted(unlisted.sum(), 'row')}.")
        present &= ~unlisted
    values, rows = values[present], rows[present]
    if len(values) < 1 + (kind == "prices"):
        raise InputError(f"{name!r} has {counted(len(values), noun)}, too few for a return")
    _check_range(name, values, kind, rows)
    moments, order = None, "as in the file, taken as oldest first"
    if dates is not None:
        moments = _moments(dates, own[present])
        order = _order(moments, rows, warnings)
        by_time = np.argsort(moments, kind="stable")
        moments, values, rows = moments[by_time], values[by_time], rows[by_time]
        if (repeated := _repeats(moments, values, rows, f"{noun}s of {name!r}")).any():
            remarks.append(f"Repeated rows left out: row {listed(rows[repeated], 5)}.")
            moments, values, rows = moments[~repeated], values[~repeated], rows[~repeated]
        warnings += _spacing(moments)
    if (values == values[0]).all() and (len(values) > 1 or kind == "prices"):
        raise InputError(f"{name!r} is a constant series: every {noun} is {values[0]:g}")
    if kind == "prices":
        returns = np.diff(np.log(values))
        moments, rows = None if moments is None else moments[1:], rows[1:]
    else:
        returns = values / 100 if "percent" in kind else values
        returns = returns if "log" in kind else np.log1p(returns)
    if moments is not None and not keep and (closed := _closed(returns, moments)).any():
        days = f"{counted(closed.sum(), 'row')} left out, as the market was evidently closed"
        remarks.append(f"{days}: {listed(moments[closed], 3)}.")
        returns, moments, rows = returns[~closed], moments[~closed], rows[~closed]
    warnings += _not_like_prices(returns) if kind == "prices" else []
    suspects = _suspects(returns, rows, moments, adjusted or kind != "prices", warnings)
    notes = tuple(remarks), tuple(warnings)
    return Series(name, returns, moments, rows, {"Order": order}, *notes, suspects)


def _closed(returns: Floats, moments: Array) -> Array:
    """The unchanged prices of weekdays that never move, and of holidays if those are filled in."""
    still, days = returns == 0, moments.astype("datetime64[D]")
    if not still.any():
        return still
    weekdays = days.astype(np.int64) % 7
    count, stood = (np.bincount(weekdays, weights, 7) for weights in (None, still))
    rest = (stood < 0.9 * count)[weekdays]
    chance = still[rest].mean() if rest.any() else 1.0
    weekend = ~rest & (chance**count < 0.01)[weekdays] & (count > 1)[weekdays]
    # New Year's Day and Christmas; and in a price that often stands still, holidays don't show.
    feasts = rest & np.isin(days - (days + 7).astype("datetime64[Y]"), [0 * DAY, -7 * DAY])
    holidays = chance < 0.08 and feasts.sum() > (not weekend.any()) and still[feasts].all()
    return still & (weekend | holidays)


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


def _moments(dates: Dates, own: Ints) -> Array:
    """Days by the file's own clock if none has two times; otherwise exact moments, in UTC."""
    moments = dates.moments[own]
    days, ordered = moments.astype("datetime64[D]"), np.sort(moments)
    same_day = np.diff(ordered.astype("datetime64[D]")) == np.timedelta64(0, "D")
    if not (same_day & (ordered[1:] != ordered[:-1])).any():
        return days
    moments = moments if dates.offsets is None else moments - dates.offsets[own]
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


def _repeats(moments: Array, values: Floats, rows: Ints, what: str) -> Array:
    again = moments[1:] == moments[:-1]
    if (clash := again & (values[1:] != values[:-1])).any():
        i = clash.argmax()
        raise InputError(
            f"rows {rows[i]:,} and {rows[i + 1]:,}: duplicate date {moments[i]} with different "
            f"{what}, {values[i]:.10g} and {values[i + 1]:.10g}"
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
    returns: Floats, rows: Ints, moments: Array | None, adjusted: bool, warnings: list[str]
) -> tuple[Suspect, ...]:
    """Large moves that look like a fault of the file. The others are the market's, and its tail."""
    sizes, found = np.abs(returns), []
    usual = np.median(sizes) if len(sizes) >= 10 else 0
    large = np.flatnonzero(sizes > max(_SUSPECT_MOVE, 10 * usual))
    for i in np.sort(large[np.argsort(sizes[large])[-10 * MAX_SUSPECTS :]]):
        if cause := _cause(returns[i], returns[max(i - 1, 0) : i + 2], adjusted):
            day = int(rows[i]) if moments is None else str(moments[i])
            found.append(Suspect(day, float(returns[i]), cause))
    if len(found) > MAX_SUSPECTS:
        warnings.append(f"Over {MAX_SUSPECTS} returns are suspicious; only the first are listed.")
    return tuple(found[:MAX_SUSPECTS])


def _cause(move: float, around: Floats, adjusted: bool) -> str:
    for factor in (100, 1000):
        if abs(abs(move) - math.log(factor)) < 0.15:
            return f"possibly a change of unit by a factor of {factor}, as between pence and pounds"
    if (np.abs(around + move) < 0.1 * abs(move)).any():
        return "possibly a wrong price, as the move beside it undoes it"
    for new, old in [] if adjusted else _SPLITS:
        if abs(move + math.log(new / old)) < _NEAR_A_SPLIT:
            return f"possibly an unadjusted {new}-for-{old} split"
    return ""
