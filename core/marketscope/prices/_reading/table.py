"""Where in a grid the table is: its header, its rows, and what stands above and below."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

import numpy as np
import pyarrow as pa

from marketscope.arrays import Array, Ints
from marketscope.errors import InputError
from marketscope.plurals import counted
from marketscope.prices.options import listed, plain_name

from . import words
from .cells import DATE, FRACTION, LETTER, MISSING, NUMBER, Cells, matches, mostly, quoted, spread
from .grid import HEAD, Grid

_HEADER_ROWS = 12
_PRICE_ROLES = {"adjusted", "close", "last", "price", "value", "return", "range", "volume"}
_PLAIN = r"^\d{1,7}(?:[.,]\d+)?$"  # compiles far faster than DATE and NUMBER, for each column
_MANY_DIGITS = r"(?:\d\D*){4}"
_BROKEN_NUMBER = rf"{FRACTION}|^[-+]?inf(?:inity)?$|^#[^ ]+[!?]$"
_SUMMARY = r"^(?:grand )?(?:totals?|sum|summe|average|mean|count|min|max)\b"


@dataclass(eq=False)
class Column:
    name: str  # in the header; may be empty
    tag: str  # what tells it from columns of the same name, such as a ticker in a second header row
    position: int  # from 1
    cells: Cells
    headings: tuple[str, ...]  # its name spelt out, and all that stands over it in the header

    @property
    def label(self) -> str:
        return f"{self.name} {self.tag}".strip() or f"column {self.position}"

    @cached_property
    def roles(self) -> set[str]:
        return words.roles(self.headings[0])

    @cached_property
    def exact(self) -> bool:
        return words.only_known_words(self.headings[0])

    @cached_property
    def volume_rank(self) -> int:
        return words.volume_rank(self.headings[0]) if "volume" in self.roles else 0

    @cached_property
    def present(self) -> Array:
        return ~matches(self.cells, MISSING)

    @cached_property
    def sample(self) -> Cells:
        return spread(self.cells.filter(pa.array(self.present)))

    @cached_property
    def numeric(self) -> bool:
        return not self.dated and (mostly(self.sample, _PLAIN) or mostly(self.sample, NUMBER))

    @cached_property
    def dated(self) -> bool:
        return not mostly(self.sample, _PLAIN) and mostly(self.sample, DATE)

    @cached_property
    def clocked(self) -> bool:
        return mostly(self.sample, r"^\d\d?:\d\d")


@dataclass
class Table:
    columns: list[Column]
    rows: Ints  # numbers in the file
    notes: list[str] = field(default_factory=list)


def find_table(grid: Grid) -> Table | None:
    """The table of numbers in a grid, or None if it has none."""
    head = grid[:HEAD]
    dates = head.matching(DATE)
    numbers = head.matching(NUMBER) & ~dates
    beside_number = dates & numbers.any(axis=1, keepdims=True)
    is_date_column = 2 * dates.sum(axis=0) > numbers.sum(axis=0)
    evidence = (2 * beside_number.sum(axis=0) + dates.any(axis=0)) * is_date_column
    # A date or two above a long list of numbers belongs to the title.
    dated = evidence.max() > numbers.sum(axis=0).max() / 4 or not numbers.any()
    if not (dates.any() if dated else numbers.any()):
        return None
    key = int(evidence.argmax() if dated else numbers.sum(axis=0).argmax())
    keyed = matches(grid.columns[key], DATE if dated else NUMBER)
    data = beside_number[:, key] if dated and beside_number[:, key].any() else keyed[:HEAD]
    if not data.any():
        return None
    valued = numbers[data].sum(axis=0) > 0
    start = _first_row(head, key, data, keyed, numbers)
    stop = _end(grid, key, keyed, dated)
    header = _header_rows(head, start, valued)
    body, notes = grid[start:stop], []
    if start > len(header):
        notes.append(f"{counted(start - len(header), 'row')} above the table left out.")
    if stop < len(grid):
        below = counted(len(grid) - stop, "row")
        notes.append(f"{below} below the table left out, from row {grid.rows[stop]:,}.")
    texts = [[plain_name(cell) for cell in head.row(index)] for index in header]
    if len(asides := _asides(body, keyed[start:stop], texts)):
        notes.append(f"Comments or repeated headers left out: row {listed(body.rows[asides])}.")
        body = body[~np.isin(np.arange(len(body)), asides)]
    if len(short := body.rows[(body.widths < np.median(body.widths)) & (body.filled() > 1)]):
        notes.append(f"Fewer cells than other rows, so maybe cut short: row {listed(short, 5)}.")
    if header:
        texts = _aligned(texts, int(head.widths[header].max()), body, key)
    return Table(_columns(texts, body, valued), body.rows, notes)


def _names_fields(row: list[str]) -> bool:
    found = [words.roles(cell) for cell in row[:50] if words.only_known_words(cell)]
    return any(roles & (_PRICE_ROLES | {"date"}) for roles in found)


def _first_row(head: Grid, key: int, data: Array, keyed: Array, numbers: Array) -> int:
    start = int(data.argmax())
    # Details of an export can look like data. A header further down shows that they aren't.
    headers = [
        index
        for index in np.flatnonzero(~keyed[:30] & ~numbers[:30].any(axis=1))
        if data[index + 1 : index + 4].any() and _names_fields(head.row(index))
    ]
    if headers and headers[0] > start and data[: headers[0]].sum() <= 5:
        start = int(headers[0] + data[headers[0] :].argmax())
    # A damaged first row must stay in the table, to be refused, and not pass for a header.
    keys = head.columns[key]
    damaged = (numbers & head.matching(FRACTION)).any(axis=1) | matches(keys, r"^\d.*\d[.,]\d")
    damaged |= matches(keys, _MANY_DIGITS) & numbers.any(axis=1)
    damaged |= matches(keys, _BROKEN_NUMBER) & (len(head.columns) == 1)
    blank = (~head.matching(MISSING)).sum(axis=1) == 0
    while start:
        above = start - 1
        over_it = above > 0 and "date" in words.roles(keys[above - 1].as_py())
        under_header = over_it and numbers[above].any()
        if not (keyed[above] or damaged[above] or blank[above] or under_header):
            break
        if not keyed[above] and "date" in words.roles(keys[above].as_py()):
            break
        start = above
    return start


def _end(grid: Grid, key: int, keyed: Array, dated: bool) -> int:
    """One past the last row. A damaged last row stays in; totals and notices don't."""
    stop = len(keyed) - int(keyed[::-1].argmax())
    while not dated and stop > 1 and matches(pa.array(grid.row(stop - 1)), _SUMMARY).any():
        stop -= 1
    tail = grid[stop : stop + HEAD]
    keys = tail.columns[key]
    if dated:
        damaged = matches(keys, _MANY_DIGITS) & tail.matching(NUMBER).any(axis=1)
        damaged |= matches(keys, r"^\d.*\d[.,]\d")
    else:
        damaged = matches(keys, rf"^.?\d|{_BROKEN_NUMBER}|{MISSING}")
    damaged &= ~tail.matching(_SUMMARY).any(axis=1)
    return stop + int(np.append(damaged, False).argmin())


def _header_rows(head: Grid, start: int, valued: Array) -> list[int]:
    """The rows just above the data that have text over the numbers."""
    header: list[int] = []
    for index in range(start - 1, max(start - 1 - _HEADER_ROWS, -1), -1):
        row = head.row(index)
        named = (np.array(row, dtype=object) != "")[valued | ~valued.any()]
        after_gap = header and head.rows[index + 1] - head.rows[index] > 1
        if after_gap and not (named.all() and (len(named) > 1 or _names_fields(row))):
            break
        if named.any() or _names_fields(row):
            header.insert(0, index)
        elif header:
            break
    return header


def _asides(body: Grid, keyed: Array, header: list[list[str]]) -> Ints:
    """Rows inside the table that are comments, or the header once more."""
    others = np.flatnonzero(~keyed)
    rows = body[~keyed]
    first = rows.columns[0]
    aside = matches(first, r"^(?:# |//|[-=|: ]{3,}$)")
    if len(body.columns) > 1:
        aside |= (rows.filled() == 1) & matches(first, rf"^{LETTER}\D*$")
    for names in header:
        same = np.ones(len(rows), bool)
        for cells, name in zip(rows.columns, names, strict=True):
            same &= matches(cells, rf"^\Q{name.replace(chr(92), '')}\E$")
            if not same.any():
                break
        aside |= same
    return others[aside]


def _aligned(header: list[list[str]], width: int, body: Grid, key: int) -> list[list[str]]:
    """The header over its columns. A row with a number too many has its cells out of place."""
    unnamed_dates = key == 0 and "date" not in words.roles(" ".join(row[0] for row in header))
    if unnamed_dates and (body.widths == width + 1).all() and matches(body.columns[-1], ".").any():
        if len(header[-1]) > 1 and not words.roles(header[-1][0]).isdisjoint(_PRICE_ROLES):
            return [["", *row[:-1]] for row in header]  # R writes no name over row names
        if width == 1:
            return []  # a title
    for cells in body.columns[width:]:
        if (extra := matches(cells, NUMBER)).any():
            index = extra.argmax()
            raise InputError(
                f"row {body.rows[index]:,} has more cells than the header, such as "
                f"{quoted(cells, index)}; a number that holds the separator needs quotes around it"
            )
    return header


def _columns(header: list[list[str]], body: Grid, valued: Array) -> list[Column]:
    """Names come from the header row that says most; the others tell equal names apart."""

    def telling(row: list[str]) -> tuple[int, int, bool]:
        over_numbers = [name for name, wanted in zip(row, valued, strict=True) if wanted and name]
        known = {name for name in over_numbers if words.roles(name) & _PRICE_ROLES}
        return len(known), len(set(over_numbers)), "date" in words.roles(" ".join(row[:2]))

    names = max(reversed(header), key=telling, default=[""] * len(body.columns))
    others = [row for row in header if row is not names]
    # A merged cell is stored in its first column only.
    groups = [[*accumulate(row, lambda left, own: own or left, initial="")][1:] for row in others]
    tags = max(groups, key=lambda row: len(set(zip(names, row, strict=True))), default=None)
    columns = [
        Column(names[at], "", at + 1, body.columns[at], (spelt, *(row[at] for row in header)))
        for at, spelt in enumerate(words.spelt_out(names))
    ]
    namesakes: dict[str, list[Column]] = {}
    for column in columns:
        namesakes.setdefault(column.name, []).append(column)
    for name, same in namesakes.items():
        if name and len(same) > 1:
            found = [tags[column.position - 1] if tags else "" for column in same]
            for column, tag in zip(same, found, strict=True):
                column.tag = tag if len(set(found)) == len(same) else f"column {column.position}"
    return columns
