"""From a file to its series."""

import re
from dataclasses import replace

from marketscope.errors import InputError, unknown_name
from marketscope.prices.options import EVERY_SHEET, MAX_ROWS, Ambiguous, ReadOptions, Source, listed
from marketscope.prices.series import Series, unique_names

from .cells import DATE
from .columns import column_choices, named, only_volumes
from .extraction import Known, SetAside, extract
from .grid import HEAD, split
from .sources import Sheet, load
from .table import Table, find_table
from .timeline import side_by_side

_FEW_ROWS = 10  # a sheet of notes may hold a number or two


def read_series(source: Source, options: ReadOptions) -> dict[str, Series]:
    sheets = load(source, options.encoding)
    if sheets and options.decimal == "auto":
        options = options.replace(decimal=sheets[0].decimal)
    tables, sheet_choices = _tables(sheets, options)
    if sum(len(table.rows) for table in tables.values()) > MAX_ROWS:
        raise InputError(f"the file has more than the limit of {MAX_ROWS:,} rows")
    found: list[Series] = []
    problems: list[tuple[str, str]] = []
    known: Known = {}
    for sheet, table in tables.items():
        parts = side_by_side(table)
        choices = {"column": column_choices(table.columns)} if len(parts) > 1 else {}
        choices |= {"sheet": sheet_choices} if sheet_choices else {}
        own = options
        if own.column and own.kind == "auto" and only_volumes(table.columns, own.column):
            own = options.replace(column="", volume=options.column)
            table.notes.append(f"{own.volume!r} holds volumes, so it is read beside the prices.")
        volumes = set(named(table.columns, own.volume) if own.volume else ())
        if own.column:
            wanted = set(named(table.columns, own.column))
            parts = [part for part in parts if wanted.intersection(part.columns)]
        try:
            results = [result for part in parts for result in extract(part, own, volumes, known)]
        except InputError as error:
            raise _in_sheet(error, sheet) from None
        bad = (each for each in results if isinstance(each, SetAside))
        problems += [(each.name, str(_in_sheet(each.error, sheet))) for each in bad]
        usable = [result for result in results if isinstance(result, Series)]
        for series in usable:
            name = series.name
            if len(tables) > 1:
                name = sheet if len(usable) == 1 else f"{sheet} {name}"
            understood = ({"Sheet": sheet} if sheet else {}) | series.understood
            offered = series.choices | choices
            found.append(replace(series, name=name, understood=understood, choices=offered))
    if not found:
        raise InputError(problems[0][1])
    names = unique_names([*(series.name for series in found), *(name for name, _ in problems)])
    aside = dict(zip(names[len(found) :], (cause for _, cause in problems), strict=True))
    skipped = (f"Set aside: {listed(aside.values(), 20)}.",) if aside else ()
    return {
        name: replace(series, name=name, remarks=series.remarks + skipped, set_aside=aside)
        for name, series in zip(names, found, strict=False)
    }


def _in_sheet(error: InputError, sheet: str) -> InputError:
    if not sheet:
        return error
    if isinstance(error, Ambiguous):
        return Ambiguous(f"in {sheet!r}, {error.cause}", error.option, error.choices)
    return InputError(f"in {sheet!r}, {error}")


def _tables(sheets: list[Sheet], options: ReadOptions) -> tuple[dict[str, Table], dict[str, str]]:
    """The tables to read by the name of their sheet, and the choices of sheet if there are any."""
    by_name = dict(zip(unique_names([sheet.name for sheet in sheets]), sheets, strict=True))
    one = options.sheet not in ("", EVERY_SHEET)
    if one and options.sheet not in by_name:
        raise InputError(unknown_name("sheet", options.sheet, by_name))
    tables: dict[str, Table] = {}
    failure = InputError("the file is empty")
    for name, sheet in by_name.items():
        wanted = name == options.sheet if one else not sheet.hidden
        if wanted and not sheet.text.getvalue().isspace():
            try:
                tables[name] = _table(sheet, options)
            except _NoTable as error:
                failure = _in_sheet(error, name)
            except InputError as error:
                raise _in_sheet(error, name) from None
    if not tables:
        raise failure
    longest = max(len(table.rows) for table in tables.values())
    tables = {n: t for n, t in tables.items() if len(t.rows) >= min(_FEW_ROWS, longest / 2)}
    every = {EVERY_SHEET: "All of them"}
    if len(tables) > 1 and not options.sheet:
        choices = {name: name for name in tables} | every
        raise Ambiguous("more than one sheet holds a table", "sheet", choices)
    return tables, {name: name for name in by_name} | every if len(by_name) > 1 else {}


class _NoTable(InputError):
    """A sheet of prose, which matters only if there is no other."""


def _table(sheet: Sheet, options: ReadOptions) -> Table:
    if re.match(rb'(?i)\s*(<!doctype|<html|<\?xml|\{"|\[\{)', sheet.text.getvalue()[:200]):
        raise _NoTable("this is a web page, XML or JSON, not a table; save it as CSV or xlsx")
    with sheet.text as text:
        grid = split(text.getvalue(), sheet.separator or options.separator)
    if not len(grid):
        raise _NoTable("the file is empty")
    across = grid[:10].matching(DATE).sum(axis=1)
    width = len(grid.columns)
    if across.max() >= max(3, width - 10, width / 2) and (across > 2).sum() == 1:
        row = grid.rows[across.argmax()]
        raise _NoTable(f"the dates run along row {row}; transpose the table, so that they run down")
    if (table := find_table(grid)) is None:
        where = f" in the first {HEAD} rows" if len(grid) > HEAD else ""
        raise _NoTable(f"there are no data rows{where}, only text")
    return table
