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
from marketscope.prices.options import (
    MAX_ROWS,
    Ambiguous,
    check_shape,
    described,
)

from .cells import MARKS, NUMBER, SPACE, Cells, digits_pattern, matches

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
        mask = None if isinstance(which, slice) else pa.array(which)
        columns = [cells[which] if mask is None else cells.filter(mask) for cells in self.columns]
        return type(self)(columns, self.rows[which], self.widths[which])

    def row(self, index: int | np.integer) -> list[str]:
        return [cells[int(index)].as_py() for cells in self.columns]

    def matching(self, pattern: str) -> Array:
        """Which cells match, shape (rows, columns)."""
        found = matches(pa.concat_arrays(self.columns), pattern)
        return found.reshape(len(self.columns), len(self)).T

    def filled(self) -> Ints:
        """How many cells of each row hold something."""
        holding = (np.sign(pc.binary_length(cells)) for cells in self.columns)
        return sum(holding, np.zeros(len(self), np.int64))


def split(data: bytes, separator: str) -> Grid:
    """Cut text into cells, at the separator named or, for "auto", the one it shows."""
    if (lines := data.count(b"\n")) > MAX_ROWS + HEAD + 1:
        raise InputError(f"the file has more than the limit of {MAX_ROWS:,} rows")
    start = data[:_SAMPLE_CHARACTERS].decode(errors="ignore")
    head = [line.strip(" ") for line in start.split("\n", HEAD)[:HEAD]]
    typical = _typical_lines(head)
    if separator == "auto":
        separator = _separator(typical, head)
    mark = SEPARATORS[separator]
    try:
        width = len(next(csv.reader(typical, delimiter=mark, skipinitialspace=True), [])) or 1
        check_shape(lines, width)
        grid = _parse(_without_padding(data, mark), mark, width)
    except (csv.Error, pa.ArrowInvalid):
        cause = "a cell is too long or a quote never ends"
        raise InputError(f"the file isn't a table: {cause}") from None
    if len(grid) < lines:
        _check_quotes(grid, mark)
    keep = pa.array(filled := grid.filled() > 0)
    for i, cells in enumerate(grid.columns):
        grid.columns[i] = cells.filter(keep)  # in place, so that no cell is held twice
    return Grid(grid.columns, grid.rows[filled], grid.widths[filled])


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


def _without_padding(data: bytes, mark: str) -> bytes:
    """Arrow takes every space for a separator, and a quote after a space for text."""
    if mark != " ":
        return data.replace(f'{mark} "'.encode(), f'{mark}"'.encode()) if b'"' in data else data
    return pc.replace_substring_regex(pa.scalar(data), "(?m)^ +| +$|( ) +", r"\1").as_py()


def _parse(data: bytes, mark: str, width: int) -> Grid:
    """Arrow reads the rows of the usual width, and the csv module the few others."""
    odd_lines: dict[int, str] = {}  # by row

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        odd_lines[row.number] = row.text
        return "skip"

    names = [str(index) for index in range(width)]
    columns = arrow_csv.read_csv(
        pa.BufferReader(data),
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
        arrow_csv.ParseOptions(
            delimiter=mark,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        # Each column would build a table of the words for a null, of several kilobytes.
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), null_values=[]),
    ).columns
    rows = np.arange(1, len(columns[0]) + len(odd_lines) + 1)
    widths = np.full(len(rows), width)
    if odd_rows := list(odd_lines):
        odd = [next(csv.reader([line], delimiter=mark), []) for line in odd_lines.values()]
        widths[np.array(odd_rows) - 1] = [len(cells) for cells in odd]
        check_shape(len(rows), widths.max())
        order = np.argsort(np.concatenate([np.delete(rows, np.array(odd_rows) - 1), odd_rows]))
        columns += [pa.chunked_array([pa.repeat("", len(columns[0]))])] * (widths.max() - width)
    for i, cells in enumerate(columns):
        if odd_rows:
            more = pa.array([row[i] if i < len(row) else "" for row in odd])
            cells = pa.chunked_array([*cells.chunks, more]).take(order)
        columns[i] = pc.utf8_trim_whitespace(cells.combine_chunks())
    return Grid(columns, rows, widths)


def _check_quotes(grid: Grid, mark: str) -> None:
    """A quote left open swallows the rows below it, which would then go missing unnoticed."""
    for cells in grid.columns:
        if (found := matches(cells, rf"\n[^\n]*\d\x{{{ord(mark):x}}} *[-$]?\d")).any():
            raise InputError(f"row {grid.rows[found.argmax()]:,} opens a quote that never closes")
