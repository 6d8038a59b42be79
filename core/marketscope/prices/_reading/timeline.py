"""Which columns say when a row is, and which say whose it is."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from marketscope.arrays import Array, Ints
from marketscope.errors import InputError
from marketscope.prices.options import MAX_SERIES, plain_name
from marketscope.prices.series import unique_names

from . import words
from .cells import Cells, matches, mostly
from .dates import Dates, parse_clocks, parse_counts, parse_text
from .table import Column, Table

_COUNT = r"^-?\d+(?:\.\d+)?(?:e\+?\d+)?$"
_YEAR = r"(?:^|\D)(?:1[89]|20)\d\d(?:\D|$)"


class Timeline(NamedTuple):
    dates: Dates
    cells: Cells  # as written
    columns: list[Column]


def side_by_side(table: Table) -> list[Table]:
    """The table, or its parts if each has a date column of its own."""
    dated = [column for column in table.columns if column.dated]
    if len(dated) < 2 or len({frozenset(column.roles) for column in dated}) > 1:
        return [table]
    edges = [0, *(column.position - 1 for column in dated[1:]), len(table.columns)]
    parts = [table.columns[first:last] for first, last in pairwise(edges)]
    if not all(any(column.numeric for column in part) for part in parts):
        return [table]
    return [Table(part, table.rows, table.notes) for part in parts]


def find_timeline(table: Table, order: str) -> Timeline | None:
    """The moment of every row, or None if the table has no dates."""
    found = _calendar_columns(table) or _date_column(table, order)
    if found is None:
        return None
    dates, cells, used = found
    for column in table.columns:
        digits = column.roles == {"time"} and mostly(column.sample, r"^\d{1,6}$|^\d\d?(?:\.\d\d)+$")
        if column not in used and (column.clocked or digits):
            clocks = parse_clocks(pc.if_else(pa.array(column.present), column.cells, "0:00"))
            cells = pc.utf8_trim_whitespace(pc.binary_join_element_wise(cells, column.cells, " "))
            return Timeline(dates._replace(moments=dates.moments + clocks), cells, [*used, column])
    return found


def _calendar_columns(table: Table) -> Timeline | None:
    """Year, month and day in columns of their own."""
    named = {column.name.casefold(): column for column in table.columns}
    parts = [named[name] for name in ("year", "month", "day") if name in named]
    if len(parts) < 2 or "year" not in named or any(column.dated for column in table.columns):
        return None
    cells = pc.binary_join_element_wise(*(part.cells for part in parts), "-")
    return Timeline(parse_text(cells, table.rows, "ymd"), cells, parts)


def _date_column(table: Table, order: str) -> Timeline | None:
    if dated := [column for column in table.columns if column.dated]:
        dated = [c for c in dated if c.roles != {"time"}] or dated  # 17.30.00 looks like a date
        column = max(dated, key=lambda c: (len(c.sample.unique()), c.roles == {"date"}))
        return Timeline(parse_text(column.cells, table.rows, order), column.cells, [column])
    filled = [column for column in table.columns if len(column.sample)]
    for column in filled if len(filled) > 1 else []:
        named = any(_names_time(name, first=column is filled[0]) for name in column.headings)
        if mostly(column.sample, _COUNT):
            unnamed = column is filled[0] and not column.roles
            dates = _numbered_dates(column, table.rows, order, named) if named or unnamed else None
            if dates:
                return Timeline(dates, column.cells, [column])
        elif (
            mostly(column.sample, r"\d")
            and not column.clocked
            and (named or (not column.numeric and mostly(column.sample, _YEAR)))
        ):
            # Dates that can't be read are an error: the rows may be newest first.
            return Timeline(parse_text(column.cells, table.rows, order), column.cells, [column])
    return None


def _names_time(name: str, first: bool) -> bool:
    roles = words.roles(name)
    # "Data" is a date in several languages, but only in front of the prices.
    return bool(roles) and roles <= {"date", "time"} and (first or name.casefold() != "data")


def _counts(column: Column) -> Array:
    cells = pc.if_else(pa.array(matches(column.cells, _COUNT)), column.cells, "nan")
    counts = np.asarray(pc.cast(cells, pa.float64()))
    return np.where(np.abs(counts) < 1e19, counts, np.nan)


def _numbered_dates(column: Column, rows: Ints, order: str, named: bool) -> Dates | None:
    """Dates written as plain numbers. Without a name to say so, they must run one way."""
    counts = _counts(column)
    known = counts[~np.isnan(counts)]
    steps = np.diff(known)
    running = len(steps) >= 10 and max((steps > 0).mean(), (steps < 0).mean()) > 0.98
    if not len(known) or not (named or (running and (known % 1 == 0).all())):
        return None
    months = mostly(column.sample, r"^(?:1[89]|20)\d\d(?:0[1-9]|1[0-2])$")
    spelt = mostly(column.sample, r"^(?:\d{6}|\d{8}|(?:1[89]|20)\d\d)$") and known.min() > 1000
    if months or (named and spelt):
        return parse_text(column.cells, rows, order)
    if known.min() <= 1 and np.median(known) <= len(known):
        return None  # the rows are merely numbered
    # Unless they rise, numbers that are called dates must be read as such, or refused.
    dates = parse_counts(counts)
    unsorted = named and not dates and (steps < 0).any()
    return parse_text(column.cells, rows, order) if unsorted else dates


def counter(table: Table) -> tuple[Column, Array] | None:
    """A column that merely numbers the rows, up or down, and its numbers."""
    numeric = [column for column in table.columns if column.numeric]
    for column in numeric if len(numeric) > 1 else []:
        if column.roles <= {"date", "time", "name"} and matches(column.sample, r"^\d+$").all():
            counts = _counts(column)
            steps = np.diff(counts)
            telling = len(steps) > 3 or (len(steps) and column.name)
            placed = column.position == 1 or counts.min() <= 1
            if telling and placed and ((steps == 1).all() or (steps == -1).all()):
                return column, counts
    return None


def find_groups(
    table: Table, moments: Array | None, taken: list[Column]
) -> tuple[Column | None, dict[str, Ints]]:
    """The rows of each series, where a column such as a ticker stacks several in one table."""
    free = [c for c in table.columns if c not in taken and len(c.sample) and not c.dated]
    best = next((column for column in free if _names_series(column)), None)
    everything, distinct_days = (None, {"": np.arange(len(table.rows))}), 0
    if moments is not None and free:
        days = _codes(pa.array(moments.astype(np.int64)))
        distinct_days = days.max() + 1
        most = distinct_days if best is None else _pairs(_codes(best.cells), days)
        for column in free if most < 0.9 * len(days) else []:
            codes = _codes(column.cells)
            few = 2 * (codes.max() + 1) <= len(days) and column.present.mean() > 0.99
            if few and not column.roles - {"name"} and (pairs := _pairs(codes, days)) > 1.1 * most:
                best, most = column, pairs
    if best is None:
        return everything
    # A name written once, on the first row of its block, holds until the next.
    written = np.asarray(pc.binary_length(best.cells)) > 0
    names = best.cells.take(np.maximum.accumulate(written * np.arange(len(written))))
    encoded = pc.dictionary_encode(pc.utf8_rtrim(pc.utf8_upper(names), "."))
    if len(encoded.dictionary) > MAX_SERIES:
        raise InputError(f"the file has more than the limit of {MAX_SERIES:,} series")
    codes = np.asarray(encoded.indices)
    blocks = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    if len(blocks) > 1 and min(map(len, blocks)) == 1 and distinct_days == len(codes):
        return everything  # a slip in one row's name doesn't make another series
    labels = unique_names([plain_name(names[int(rows[0])].as_py()) for rows in blocks])
    return best, dict(zip(labels, blocks, strict=True))


def _names_series(column: Column) -> bool:
    repeats = 2 * pc.count_distinct(column.cells).as_py() <= len(column.cells)
    return column.roles == {"name"} and column.exact and repeats


def _codes(values: pa.Array) -> Ints:
    return np.asarray(pc.dictionary_encode(values).indices).astype(np.int64)


def _pairs(codes: Ints, days: Ints) -> int:
    return 1 + int(np.count_nonzero(np.diff(np.sort(codes * len(days) + days))))
