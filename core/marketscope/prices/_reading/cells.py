"""What a cell looks like. The patterns are RE2's, which run in linear time, and ignore case."""

from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from marketscope.arrays import Array

Cells: TypeAlias = pa.Array  # of strings

# Arrow compiles a pattern at every call, and Unicode's own classes take it milliseconds.
LETTER = r"[a-zÀ-\x{1fff}\x{3040}-\x{d7ff}]"
SPACE = "[ \u00a0\u2009\u202f]"

WORD = rf"{LETTER}+(?:-feira)?"
_WEEKDAY = rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|[a-z]{{2}}|{WORD}[.,])[.,]* +"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_GAP = r"[-/., ]"
_NAMED = rf"(?:de )?{LETTER}{{3,}}{_GAP}*(?:de )?"
_DATES = (
    r"\d{1,4} ?[-/.年년] ?\d{1,2} ?[-/.月월] ?\d{1,4}(?:\D|$)",
    rf"(?:{WORD},? ){{0,2}}\d{{1,4}}{_GAP}*{_NAMED}(?:\d\d|\d{{4}})(?:\D|$)",
    rf"(?:\d\d?(?:st|nd|rd|th|er)|\d{{4}}\.) {WORD}{_GAP}+\d|{WORD}{_GAP}+\d\d?{_GAP}+\d{{4}}$",
    rf"{_MONTH}{_GAP}*\d{{1,4}}(?:\D|$)",
    r"(?:1[89]|2[01])\d\d(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])(?:$|\.0$|[ t]|\d{4}$|\d{6}$)",
    r"(?:\d{4}[-/m]\d\d?|\d\d?/\d{4})$",
)
DATE = rf"^(?:{_WEEKDAY})?(?:{'|'.join(_DATES)})"

CURRENCY = "[a-z]{0,3}[$¢-¥฿₠-⃀]"
_SIGN = r"[-+−–(]?"
_DIGITS = rf"[.,]?[0-9０-９](?:[0-9０-９.,'’]|{SPACE})*(?:e[-+]?\d+)?"
_UNIT = rf"(?:{CURRENCY}|%|(?-i:[A-Z]{{3}})|[^\x00-\x7f]{{1,3}})"
NUMBER = rf"^{_SIGN}(?:{_UNIT}{SPACE}?)?{_SIGN}{_DIGITS}(?:{_UNIT}|{LETTER}{{1,3}}\.?)?\)?$"
MARKS = {"point": (".", ","), "comma": (",", ".")}  # decimal and thousands
FRACTION = r"\d[.,]\d"
MISSING = (
    r"^(?:[-–—.?:]*|#?n[/.]?[ad]\.?|#n/a .*|#nv|<na>|nan|nat|null|none|nil|missing|no data|closed"
    r"|holiday)$"
)


def digits_pattern(mark: str) -> str:
    """Digits as this mark writes them. With an exponent, either mark is a decimal one."""
    decimal, thousands = MARKS[mark]
    gap = f"[{thousands}' ]"
    whole = rf"(?:\d*|[1-9]\d{{0,2}}(?:(?:{gap}\d{{3}})*|(?:{gap}\d\d)+){gap}\d{{3}})"
    return rf"^(?:{whole}(?:[{decimal}]\d*)?|\d*[.,]?\d*e[-+]?\d+)$"


def matches(cells: Cells, pattern: str) -> Array:
    """Which cells hold the pattern."""
    return np.asarray(pc.match_substring_regex(cells, pattern, ignore_case=True))


def spread(cells: Cells, most: int = 300) -> Cells:
    """An even sample, in order."""
    return cells.take(np.linspace(0, len(cells) - 1, min(most, len(cells))).astype(np.int64))


def mostly(cells: Cells, pattern: str) -> bool:
    return len(cells) > 0 and bool(matches(cells, pattern).mean() >= 0.5)


def quoted(cells: Cells, index: int | np.integer) -> str:
    """A cell as messages show it."""
    return repr(cells[int(index)].as_py()[:40])
