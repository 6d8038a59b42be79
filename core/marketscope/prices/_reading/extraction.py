"""From a table to its series."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import product
from typing import NamedTuple

import numpy as np

from marketscope.arrays import Array, Floats
from marketscope.errors import InputError
from marketscope.prices.options import MAX_SERIES, Ambiguous, ReadOptions, described, listed
from marketscope.prices.series import Series

from . import columns as choose
from .companions import Companions
from .dates import refuse_unread
from .numbers import decimal_mark, not_a_number, parse_numbers
from .returns import make_series
from .table import Column, Table
from .timeline import Timeline, counter, find_groups, find_timeline

# Tables of returns mark a missing one with a letter or with an impossible number.
_NO_RETURN = r"^(?:[a-z]|-99[.,]990*|-(?:66|77|88|99|999)(?:[.,]0*)?)$"
_REVERSED = {"Order": "numbered downwards, now reversed"}
Known = dict[object, Array]  # the dates and rows of the series so far
Order = Array | None  # of the rows, by time


class SetAside(NamedTuple):
    name: str
    error: InputError


class _Values(NamedTuple):
    numbers: dict[Column, Floats]
    unread: dict[Column, Array]
    kind: str
    mark: str
    remarks: list[str]


def extract(
    table: Table, options: ReadOptions, volumes: set[Column], known: Known
) -> Iterator[Series | SetAside]:
    """Each series of a table, or why it can't be used. `volumes` are those the user named."""
    timeline = find_timeline(table, options.date_order)
    taken = list(timeline.columns) if timeline else []
    order = np.argsort(timeline.dates.moments, kind="stable") if timeline else None
    backwards = False
    if numbering := counter(table):
        taken.append(numbering[0])
        backwards = not timeline and numbering[1][0] > numbering[1][-1]
    free = [column for column in table.columns if column not in taken]
    prices = [] if options.column else choose.price_columns(free)
    picked = choose.named(free, options.column) if options.column else prices
    owner, groups = find_groups(table, timeline and timeline.dates.moments, taken + picked)
    free = [column for column in free if column is not owner]
    values = _values(table, free, picked, options, order)
    if len(values.numbers) * len(groups) > MAX_SERIES:
        raise InputError(f"the file has more than the limit of {MAX_SERIES:,} series")
    if timeline:
        # A row that holds nothing but an unreadable date may be a row that wasn't split.
        used = timeline.columns[0].present | ~np.isnan(reduce(np.fmax, values.numbers.values()))
        refuse_unread(timeline.dates, timeline.cells, table.rows, used)
    companions = Companions(table, free, list(values.numbers), volumes, values.mark)
    spare = [column for column in free if column.numeric and column not in values.numbers]
    unused = listed(column.label for column in spare if column not in companions.used)
    names = {name: name for name in (column.name or column.label for column in spare)}
    choices = {"column": choose.column_choices(free), "volume": names}
    about = {"Values": described("kind")[values.kind], "Dates": _describe(timeline)}
    further = {"Decimal mark": described("decimal")[values.mark]}
    further |= {"Not used": unused} if unused else {}
    where = table.rows, timeline.dates if timeline else None
    count, last = len(values.numbers), next(reversed(groups))
    for column, (group, rows) in product(values.numbers, groups.items()):
        # Numbers are let go as their returns are made, so that a panel isn't held twice.
        numbers = values.numbers.pop(column) if group == last else values.numbers[column]
        name = _name(column, group, count, len(groups))
        rows = rows[::-1] if backwards else rows
        rows = rows[~np.isnat(timeline.dates.moments[rows])] if timeline else rows
        try:
            for index in rows[values.unread[column][rows]][:1]:
                cause = not_a_number(column, index, values.mark)
                whose = f" of {group}" if owner else ""
                raise InputError(f"row {table.rows[index]:,}{whose}: {cause}")
            adjusted, keep = "adjusted" in column.roles, options.closed_days == "keep"
            series = make_series(name, numbers, rows, *where, values.kind, adjusted, keep)
        except InputError as problem:  # which doesn't spoil the file's other series
            yield SetAside(name, problem.with_traceback(None))
            continue
        source = {"Column": column.label + (f", where {owner.label} is {group}" if owner else "")}
        series, beside = companions.beside(series, column)
        order_was = _REVERSED if backwards else series.understood
        remarks = (*values.remarks, *series.remarks, *table.notes)
        understood = source | beside | about | order_was | further
        dates = None if series.dates is None else _shared(series.dates, known)
        series = replace(series, dates=dates, rows=_shared(series.rows, known))
        yield replace(series, understood=understood, remarks=remarks, choices=choices)


def _shared(own: Array, known: Known) -> Array:
    """The series of a panel mostly have the same dates and rows, and then hold one copy."""
    own.flags.writeable = False
    first = known.setdefault((own.dtype, len(own), own.view(np.int64).sum()), own)
    return first if np.array_equal(first, own) else own


def _name(column: Column, group: str, columns: int, groups: int) -> str:
    own = column.tag or column.name or ("price" if columns == 1 else column.label)
    if columns == 1:
        return group or own
    return f"{group} {own}" if groups > 1 else own


def _describe(timeline: Timeline | None) -> str:
    if not timeline:
        return "none"
    order = described("date_order").get(timeline.dates.order, "").lower()
    return " and ".join(column.label for column in timeline.columns) + (order and f" ({order})")


def _values(
    table: Table, free: list[Column], picked: list[Column], options: ReadOptions, order: Order
) -> _Values:
    """The numbers of the columns picked by name or, failing that, of those that can be series."""
    kind, remarks, unread = options.kind, list[str](), dict[Column, Array]()
    returns = [column for column in free if column.numeric and "return" in column.roles]
    if kind not in ("auto", "prices") and returns and not options.column:
        picked = returns
    chosen = picked or choose.other_series(free)
    choices = choose.column_choices(free)
    if not chosen and choices:
        raise Ambiguous("no column is named like a closing price", "column", choices)
    if not chosen:
        raise _no_numbers(table, free)
    mark = decimal_mark(table, chosen) if options.decimal == "auto" else options.decimal

    def parse(column: Column, as_returns: bool) -> Floats:
        values, unread[column] = parse_numbers(column, mark, _NO_RETURN if as_returns else "")
        return values

    given = kind not in ("auto", "prices")
    numbers = {column: parse(column, given or column in returns) for column in chosen}
    if not picked and len(numbers) > 1:
        numbers = _sifted(numbers, order, choices, remarks)
    elif kind == "auto" and not options.column and returns and (numbers[chosen[0]] < 0).any():
        # Some databases negate a price that is only a quote, and give the true return beside it.
        stated = parse(returns[0], True)
        if choose.agrees_with(stated, numbers[chosen[0]]):
            remarks.append(f"{chosen[0].label!r} has negative prices, so the returns were read.")
            numbers, kind = {returns[0]: stated}, "simple"
    if not options.column and choose.rivals(numbers):
        (first, own), *others = numbers.items()
        if not all(np.array_equal(own, other, equal_nan=True) for _, other in others):
            names = {column.label: column.label for column in numbers}
            raise Ambiguous("more than one column could be the price", "column", names)
        numbers = {first: own}
    if kind == "auto":
        by_name = bool(choose.price_columns(list(numbers)))
        signed = any(map(choose.looks_like_returns, numbers.values()))
        if by_name and signed:
            cause = f"{chosen[0].label!r} is named like prices, but many of its values are negative"
            raise Ambiguous(cause, "kind", described("kind"))
        kind = choose.kind_of_values(numbers, table.rows, dated=order is not None)
        if kind != "prices":
            numbers.update((column, parse(column, True)) for column in list(numbers))
            remarks.append(f"Read as {described('kind')[kind].lower()}, not as prices.")
    emptied = [c.label for c in free if c.roles & {"adjusted", "close"} and not len(c.sample)]
    if emptied:
        remarks.append(f"No values under {listed(emptied)}.")
    return _Values(numbers, unread, kind, mark, remarks)


def _sifted(
    numbers: dict[Column, Floats], order: Order, choices: dict[str, str], remarks: list[str]
) -> dict[Column, Floats]:
    """Several columns, none named as the price: a bar, or a series each."""
    if close := choose.closing_column(numbers, order):
        remarks.append(f"Of an open, a high, a low and a close, {close.label} is the close.")
        return {close: numbers[close]}
    if not any(column.name for column in numbers):
        raise Ambiguous("no header says which column is the price", "column", choices)
    signed = {c: values for c, values in numbers.items() if choose.looks_like_returns(values)}
    largest = max((np.nanmax(np.abs(values)) for values in signed.values()), default=0)
    levels = [c for c, values in numbers.items() if c not in signed and (values > largest).any()]
    if not signed or not levels:
        return numbers
    if len(levels) < len(signed):
        raise Ambiguous("some columns look like prices and others like returns", "column", choices)
    return {column: values for column, values in numbers.items() if column not in signed}


def _no_numbers(table: Table, free: list[Column]) -> InputError:
    for column in free:
        if column.volume_rank:
            return InputError(f"{column.label!r} holds volumes, and no column holds their prices")
        if len(column.sample):
            example = column.sample[0].as_py()[:40]
            return InputError(f"no column holds prices: {column.label!r} has text like {example!r}")
    return InputError(f"no column holds prices, in row {table.rows[0]:,} or below")
