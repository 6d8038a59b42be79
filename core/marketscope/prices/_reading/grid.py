"""From text to a grid of cells. Arrow holds them, and works on them without the GIL."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from marketscope.arrays import Array, Ints
from marketscope.errors import InputError
from marketscope.prices.options import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, Ambiguous, described

from .cells import MARKS, NUMBER, SPACE, Cells, digits_pattern, matches, to_numpy

HEAD = 500  # rows within which a table must begin
# In order of preference: commas and spaces also stand inside numbers and dates.
SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " ", "none": "\x1f"}
_SAMPLE_CHARACTERS = 500_000


@dataclass(frozen=True)
class Grid:
    """The rows that hold anything, as columns of trimmed text."""

    columns: list[Cells]
    rows: Ints  # their numbers in the file, from 1
    widths: Ints  # how many cells each had in the file

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: slice | Array) -> Self:
        if isinstance(which, slice):
            columns = [cells[which] for cells in self.columns]
        else:
            mask = pa.array(which)
            columns = [cells.filter(mask) for cells in self.columns]
        return type(self)(columns, self.rows[which], self.widths[which])

    def row(self, index: int | np.integer) -> list[str]:
        return [cells[int(index)].as_py() for cells in self.columns]

    def matching(self, pattern: str) -> Array:
        """Which cells match, shape (rows, columns)."""
        found = matches(pa.concat_arrays(self.columns), pattern)
        return found.reshape(len(self.columns), len(self)).T

    def filled(self) -> Ints:
        """How many cells of each row hold something."""
        counts = np.zeros(len(self), np.int64)
        for cells in self.columns:
            counts += to_numpy(pc.binary_length(cells)) > 0
        return counts

    def without_empty_rows(self) -> Self:
        keep = self.filled() > 0
        return self if keep.all() else self[keep]


def split(text: str, separator: str) -> Grid:
    """Cut text into cells, at the separator named or, for "auto", the one it shows."""
    data = text.encode(errors="replace")
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if (lines := data.count(b"\n")) > MAX_ROWS + HEAD:
        raise InputError(f"the file has more than the limit of {MAX_ROWS:,} rows")
    start = data[:_SAMPLE_CHARACTERS].decode(errors="ignore")
    head = [line.strip(" ") for line in start.split("\n", HEAD)[:HEAD]]
    typical = _typical_lines(head)
    if separator == "auto":
        separator = _separator(typical, head)
    mark = SEPARATORS[separator]
    try:
        width = len(next(csv.reader(typical, delimiter=mark, skipinitialspace=True), [])) or 1
        _check_shape(lines + 1, width)
        grid = _parse(_without_padding(data, mark) + b"\n", mark, width)
    except (csv.Error, pa.ArrowInvalid):
        cause = "a cell is too long or a quote never ends"
        raise InputError(f"the file isn't a table: {cause}") from None
    if len(grid) <= lines:
        _check_quotes(grid, mark)
    return grid.without_empty_rows()


def _typical_lines(head: list[str]) -> list[str]:
    """Lines with digits and the commonest punctuation: the table's own, not titles or footers."""
    lines = [line for line in head if re.search(r"\d", line)]
    shapes = [tuple(map(line.count, '\t;|,"')) for line in lines]
    counts = Counter(reversed(shapes))
    usual = max(counts, key=lambda shape: (counts[shape], sum(shape)), default=())
    return [line for line, shape in zip(lines, shapes, strict=True) if shape == usual]


def _separator(typical: list[str], head: list[str]) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS.values())
    line = typical[len(typical) // 2][:2000] if typical else ""
    sample = re.sub(r"\"[^\"]*\"|['\"]", "0", line)  # quoted text says nothing about it
    try:
        mark = sniffer.sniff(sample, "".join(sniffer.preferred)).delimiter
    except csv.Error:
        return "none"
    name = next(name for name, character in SEPARATORS.items() if character == mark)
    if _single_numbers(pa.array([line[:100] for line in typical])):
        return _one_number_or_two(name, typical, head[: head.index(typical[0])])
    return name


def _single_numbers(lines: Cells) -> bool:
    digits = pc.replace_substring_regex(lines, rf"^\D+|\D+$|{SPACE}", "")
    numbers = matches(lines, NUMBER) & ~matches(lines, r"\d +\d\d?\b|\d +\d{4}|[.,]\d+ +\d")
    return any((numbers & matches(digits, digits_pattern(mark))).mean() > 0.9 for mark in MARKS)


def _one_number_or_two(name: str, lines: list[str], above: list[str]) -> str:
    """A line such as 900,25 holds two cells only if a header or a running first part says so."""
    mark = SEPARATORS[name]
    firsts = [int(re.sub(r"\D", "", line.split(mark)[0])[:18] or 0) for line in lines]
    steps = np.diff(firsts)
    running = (steps > 0).all() or (steps < 0).all()
    header = next((line for line in reversed(above) if re.search(r"[^\W\d]", line)), None)
    if header is not None and mark not in header:
        return "none"
    if min(firsts) > 10**7 or (header and (running or mark == ",")):
        return name
    if running:
        cause = f"{lines[0][:40]!r} may be one number or two"
        raise Ambiguous(cause, "separator", described("separator", ["none", name]))
    return "none"


def _check_shape(rows: int, width: int) -> None:
    if width > MAX_COLUMNS:
        raise InputError(f"the file has more than the limit of {MAX_COLUMNS:,} columns")
    if rows * width > MAX_CELLS:
        raise InputError(f"the file has more than the limit of {MAX_CELLS:,} cells")


def _without_padding(data: bytes, mark: str) -> bytes:
    """Arrow takes every space for a separator, and a quote after a space for text."""
    if mark != " ":
        return data.replace(f'{mark} "'.encode(), f'{mark}"'.encode()) if b'"' in data else data
    trimmed = pc.replace_substring_regex(pa.scalar(data), "(?m)^ +| +$", "")
    return pc.replace_substring_regex(trimmed, "  +", " ").as_py()


def _parse(data: bytes, mark: str, width: int) -> Grid:
    """Arrow reads the rows of the usual width, and the csv module the few others."""
    odd_rows: list[int] = []
    odd_lines: list[str] = []

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        odd_rows.append(row.number)
        odd_lines.append(row.text)
        return "skip"

    names = [str(index) for index in range(width)]
    table = arrow_csv.read_csv(
        pa.BufferReader(data),
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
        arrow_csv.ParseOptions(
            delimiter=mark,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    columns = [column.combine_chunks() for column in table.columns]
    rows = np.arange(1, len(table) + len(odd_rows) + 1)
    widths = np.full(len(rows), width)
    if odd_rows:
        odd = [next(csv.reader([line], delimiter=mark), []) for line in odd_lines]
        widths[np.array(odd_rows) - 1] = [len(cells) for cells in odd]
        _check_shape(len(rows), widths.max())
        order = np.argsort(np.concatenate([np.delete(rows, np.array(odd_rows) - 1), odd_rows]))
        no_cells = pa.repeat("", len(table))
        columns += [no_cells] * (widths.max() - width)
        for i, cells in enumerate(columns):
            more = pa.array([row[i] if i < len(row) else "" for row in odd])
            columns[i] = pa.concat_arrays([cells, more]).take(order)
    return Grid([pc.utf8_trim_whitespace(cells) for cells in columns], rows, widths)


def _check_quotes(grid: Grid, mark: str) -> None:
    """A quote left open swallows the rows below it, which would then go missing unnoticed."""
    for cells in grid.columns:
        if (found := matches(cells, rf"\n[^\n]*\d\x{{{ord(mark):x}}} *[-$]?\d")).any():
            raise InputError(f"row {grid.rows[found.argmax()]:,} opens a quote that never closes")
