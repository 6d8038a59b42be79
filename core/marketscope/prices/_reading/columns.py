"""Which columns hold the series, and whether as prices or as returns."""

from itertools import permutations

import numpy as np

from marketscope.arrays import Array, Floats
from marketscope.errors import InputError, unknown_name
from marketscope.prices.options import Ambiguous, described

from . import words
from .cells import mostly
from .table import Column

_BEST_FIRST = ("adjusted", "close", "last", "price", "value")
_NO_PRICE = {"range", "volume", "holding", "cost", "other", "date", "time", "return", "percent"}
_NO_PRICE |= {"log"}
_MOST_IN_A_BAR = 8  # columns searched for an open, a high, a low and a close


def column_choices(columns: list[Column]) -> dict[str, str]:
    """What the option `column` may be. A name shared by several columns stands for them all."""
    numeric = [column for column in columns if column.numeric and not column.volume_rank]
    names = [column.name for column in numeric if column.tag]
    return {name: name for name in [*names, *(column.label for column in numeric)]}


def named(columns: list[Column], name: str) -> list[Column]:
    wanted = name.strip().casefold()
    alike = [c for c in columns if wanted in map(str.casefold, (c.label, c.name, c.tag))]
    found = [c for c in columns if name == c.label] or alike
    if not found:
        raise InputError(unknown_name("column", name, list(column_choices(columns))[:50]))
    return found


def only_volumes(columns: list[Column], name: str) -> bool:
    """Whether a name that was given as the price's is that of volumes."""
    return all(column.volume_rank for column in named(columns, name))


def price_columns(columns: list[Column]) -> list[Column]:
    """The columns whose names say best that they hold the closing price."""
    usable = [c for c in columns if len(c.sample) and not c.roles & _NO_PRICE and not c.dated]
    usable = _less_worth(usable, columns)
    for role in _BEST_FIRST:
        found = [column for column in usable if role in column.roles]
        found = [c for c in found if "quote" not in c.roles] or (found if role == "close" else [])
        if exact := [column for column in found if column.exact]:
            fewest = min(len(column.roles) for column in exact)
            return [column for column in exact if len(column.roles) == fewest]
        found = [column for column in found if column.numeric]
        if found and role in ("adjusted", "close"):
            return found
    return []


def _less_worth(some: list[Column], columns: list[Column]) -> list[Column]:
    """Beside a price or a number of units, a value is that of a holding."""
    held = any(column.numeric and column.roles & {"price", "holding"} for column in columns)
    return [c for c in some if not (held and c.roles & {*_BEST_FIRST} == {"value"})]


def rivals(numbers: dict[Column, Floats]) -> bool:
    """Whether these are prices of one thing, such as its bid and its ask, and not of several."""
    if len(numbers) < 2 or any(column.tag for column in numbers):
        return False
    return all(c.exact and c.roles & {*_BEST_FIRST} for c in numbers) or _alike(numbers) >= 4


def _alike(numbers: dict[Column, Floats]) -> int:
    """The most columns that keep within a day or two's move of one of them."""
    if len(numbers) > 2 * _MOST_IN_A_BAR:
        return 1
    table = np.array([values[:2000] for values in numbers.values()])
    table = table[:, ((table > 0) & (table < 1e100)).all(axis=0)]
    if table.shape[1] < 10:
        return 1
    apart, moves = np.abs(table[:, None] - table), np.abs(np.diff(table))[:, None]
    near = np.median(apart, axis=2) < 2 * np.median(moves, axis=2)
    return int((near & near.T).sum(axis=1).max())


def other_series(columns: list[Column]) -> list[Column]:
    """Where no name says "price", every column of numbers that isn't known as something else."""
    # Alone among other names, LOW or OPEN is a ticker.
    ranges = sum(column.exact and "range" in column.roles for column in columns)
    barred = {"other", "quote", "date", "time", "name"} | ({"range"} if ranges > 1 else set())
    return [
        column
        for column in _less_worth(columns, columns)
        if column.numeric
        and not (column.roles & {"volume", "holding"} or column.roles >= {"cost", "price"})
        and not (column.exact and (column.roles & barred or column.roles == {"percent"}))
    ]


def closing_column(numbers: dict[Column, Floats], order: Array | None) -> Column | None:
    """Among columns of unknown names, the close of an open-high-low-close bar, if they form one.

    The open and the close lie between the other two, and an open is near the close before it.
    """
    if order is None or not 4 <= len(numbers) <= _MOST_IN_A_BAR or _alike(numbers) > 5:
        return None
    bars = np.stack([values[order[:2000]] for values in numbers.values()])
    bars = bars[:, (np.abs(bars) < 1e100).all(axis=0)]
    for low, high in permutations(range(len(bars)), 2):
        inside = (bars >= bars[low]) & (bars <= bars[high])
        if bars.shape[1] < 10 or np.median(bars[high] - 1.2 * bars[low]) > 0:
            continue
        between = set(np.flatnonzero(inside.mean(axis=1) > 0.98)) - {low, high}
        if len(between) != 2:
            continue
        for first, last in permutations(between):
            overnight = np.abs(bars[first, 1:] - bars[last, :-1]).mean()
            if overnight < 0.7 * np.abs(bars[last, 1:] - bars[first, :-1]).mean():
                return list(numbers)[last]
    return None


def looks_like_returns(values: Floats) -> bool:
    """Returns often change sign; prices, yields and spreads wander."""
    values = values[~np.isnan(values)]
    negative = values < 0
    if len(values) < 10:
        return bool(negative.any() and np.abs(values).max() < 1)
    return bool((negative[1:] != negative[:-1]).mean() > 0.2)


def kind_of_values(numbers: dict[Column, Floats], rows: Array, dated: bool) -> str:
    """A value of the option `kind`, one for all the columns."""
    signed = [column for column, values in numbers.items() if looks_like_returns(values)]
    if not signed:
        for column, values in numbers.items():
            if "return" in column.roles and not (values > 2).any():
                cause = f"{column.label!r} is named like returns but doesn't look like them"
                raise Ambiguous(cause, "kind", described("kind"))
        return "prices"
    column = signed[0]
    roles = words.roles(" ".join(column.headings))
    largest = max(np.nanmax(np.abs(numbers[each])) for each in signed)
    # No simple return is below −100%, and few series move by over 10% on a usual day.
    fell_past_one = any((numbers[each] <= -1).mean() > 0.01 for each in signed)
    in_percent = mostly(column.sample, "%") or "percent" in roles or fell_past_one
    small = np.nanmedian(np.abs(numbers[column])) < 0.05 and largest < 10
    says_so = "return" in roles or mostly(column.sample, "%")
    if in_percent and (says_so or (dated and column.name and largest < 100)):
        if not (small and "percent" in roles and not mostly(column.sample, "%")):
            return "log_percent" if "log" in roles else "percent"
    elif says_so and small:
        return "log" if "log" in roles else "simple"
    index = (numbers[column] < 0).argmax()
    cause = (
        f"{column.label!r} looks like returns, not prices (row {rows[index]:,} is negative: "
        f"{numbers[column][index]:g}), and the file doesn't say which kind"
    )
    raise Ambiguous(cause, "kind", described("kind", list(described("kind"))[1:]))


def agrees_with(returns: Floats, prices: Floats) -> bool:
    """Whether simple returns follow the sizes of these prices, from row to row or in reverse."""
    sizes = np.abs(prices)
    with np.errstate(all="ignore"):
        forward = np.abs(sizes[1:] / sizes[:-1] - 1 - returns[1:]) < 1e-3
        backward = np.abs(sizes[:-1] / sizes[1:] - 1 - returns[:-1]) < 1e-3
    return len(sizes) > 1 and bool(max(forward.mean(), backward.mean()) > 0.8)
