"""From cells to numbers, with one decimal mark for the whole table."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from marketscope.arrays import Array, Floats
from marketscope.prices.options import Ambiguous, described

from .cells import CURRENCY, MARKS, Cells, digits_pattern, matches, quoted
from .table import Column, Table

_CELLS_AT_ONCE = 200_000
_PARTS = (
    r"^(?P<sign>[-+(]?)(?P<before>[^-+\d.,]*)(?P<inner>[-+]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*[\d.,])?(?:[eE][-+]?\d+)?)(?P<after>[^-+\d)]*)\)?$"
)


def _parts(cells: Cells) -> dict[str, Cells]:
    """Sign, digits and units of each cell; the digits are empty if it is no number."""
    if not pc.all(pc.string_is_ascii(cells)).as_py():
        cells = pc.utf8_normalize(cells, "NFKC")
        for typeset, plain in ("−-", "–-", "’'"):
            cells = pc.replace_substring(cells, typeset, plain)
    parts = pc.extract_regex(cells, _PARTS)
    return {f.name: each.fill_null("") for f, each in zip(parts.type, parts.flatten(), strict=True)}


def _votes(pieces: list[Cells]) -> Array:
    """How many cells can be read only with a decimal point, and how many only with a comma."""
    digits = _parts(pa.concat_arrays(pieces))["digits"]
    point, comma = (matches(digits, digits_pattern(mark)) for mark in MARKS)
    return np.array([(point & ~comma).sum(), (comma & ~point).sum()])


def decimal_mark(table: Table, chosen: list[Column]) -> str:
    """The mark that the chosen columns show or, if they leave it open, the other ones."""
    numeric = [column for column in table.columns if column.numeric]
    step = 1 + _CELLS_AT_ONCE // len(table.rows)
    samples = ([column.sample for column in group] for group in (chosen, numeric))
    for pieces in (*samples, [column.cells for column in chosen]):
        batches = (pieces[first : first + step] for first in range(0, len(pieces), step))
        point, comma = sum(map(_votes, batches), np.zeros(2))
        if point or comma:
            return "point" if point >= comma else "comma"
    for column in chosen:
        undecided = matches(_parts(column.cells)["digits"], r"[.,]\d{3}$")
        # If every price is like 1.234, the readings differ by a factor, and the returns not at all.
        harmless = undecided[column.present].all() and not matches(column.cells, "[-−(%]").any()
        if undecided.any() and not harmless:
            index = undecided.argmax()
            cause = (
                f"row {table.rows[index]:,}: the mark in {quoted(column.cells, index)} "
                "may stand for decimals or for thousands"
            )
            raise Ambiguous(cause, "decimal", described("decimal"))
    return "point"


def parse_numbers(column: Column, mark: str, also_missing: str) -> tuple[Floats, Array]:
    """The column's numbers, NaN where it has none; and which of those cells aren't marked so."""
    cells = column.cells
    present = column.present & ~matches(cells, also_missing) if also_missing else column.present
    numbers = np.full(len(cells), np.nan)
    decimal, thousands = MARKS[mark]
    plain = matches(cells, rf"^-?[0-9]+(?:[{decimal}][0-9]+)?$")
    numbers[plain] = _to_float(cells.filter(pa.array(plain)))
    if (dressed := present & ~plain).any():
        parts = _parts(cells.filter(pa.array(dressed)))
        digits = parts["digits"]
        good = matches(digits, digits_pattern(mark)) & matches(digits, r"\d")
        good &= _usual_unit(parts, int(plain.sum()))
        signs = pc.binary_join_element_wise(parts["sign"], parts["inner"], "")
        good &= np.asarray(pc.binary_length(signs)) < 2
        digits = pc.if_else(pa.array(good), digits, "nan")
        bare = pc.replace_substring_regex(digits, f"[{thousands}' ]", "")
        digits = pc.if_else(pa.array(matches(digits, "e")), digits, bare)
        numbers[dressed] = _to_float(digits) * np.where(matches(signs, "[-(]"), -1, 1)
    numbers[bad := present & ~np.isfinite(numbers)] = np.nan
    return numbers, bad


def not_a_number(column: Column, index: int, mark: str) -> str:
    marked = (
        f" with a decimal {mark}" if matches(column.cells[index : index + 1], "[.,]")[0] else ""
    )
    return f"{quoted(column.cells, index)} under {column.label!r} is not a number{marked}"


def _to_float(digits: Cells) -> Floats:
    return np.asarray(pc.cast(pc.replace_substring(digits, ",", "."), pa.float64()))


def _usual_unit(parts: dict[str, Cells], plain_cells: int) -> Array:
    """Which cells have the column's own unit. Only a currency sign may be left off some."""
    units = pc.binary_join_element_wise(parts["before"], parts["after"], "")
    encoded = pc.dictionary_encode(pc.utf8_trim_whitespace(units))
    which, names = np.asarray(encoded.indices), encoded.dictionary
    bare, currency = matches(names, "^$"), matches(names, f"^{CURRENCY}$")
    counts = np.bincount(which) * ~bare
    usual = counts.argmax()
    bare_cells = plain_cells + int(bare[which].sum())
    if currency[usual]:
        return bare[which] | (which == usual)
    return (which == usual) if counts[usual] > bare_cells == 0 else bare[which]
