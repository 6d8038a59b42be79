"""What a user can say about a file, and the error that asks them to."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from marketscope.errors import InputError, unknown_name
from marketscope.fields import Choice, Text
from marketscope.parameters import Parameters

if TYPE_CHECKING:
    import pandas

Source: TypeAlias = "str | os.PathLike[str] | bytes | IO[Any] | pandas.DataFrame | pandas.Series"
MAX_BYTES = 50_000_000  # packed or unpacked
MAX_ROWS = 2_000_000
MAX_SERIES = 5_000
MAX_COLUMNS = MAX_SERIES + 100  # with dates, times and the like
MAX_CELLS = 30_000_000
MAX_SHEETS = 100
EVERY_SHEET = "*"
_AUTO = {"auto": "As the file shows"}
_KINDS = {"prices": "Prices", "simple": "Simple returns (0.01 is 1%)"}
_KINDS |= {"percent": "Simple returns in percent", "log": "Log returns"}
_KINDS |= {"log_percent": "Log returns in percent"}
_ORDERS = {"dmy": "Day, month, year", "mdy": "Month, day, year", "ymd": "Year, month, day"}
_MARKS = {"point": "Point (1,234.5)", "comma": "Comma (1.234,5)"}
_SEPARATORS = {"comma": "Comma", "semicolon": "Semicolon", "tab": "Tab", "bar": "Bar |"}
_SEPARATORS |= {"space": "Spaces", "none": "None: one value a row"}
_ENCODINGS = {"utf-8": "Unicode", "cp1252": "Western European", "cp1250": "Central European"}
_ENCODINGS |= {"cp1251": "Cyrillic", "cp1253": "Greek", "cp1254": "Turkish", "cp932": "Japanese"}
_ENCODINGS |= {"gb18030": "Chinese, simplified", "cp950": "Chinese, traditional", "cp949": "Korean"}


class Encoding(Text):
    """A menu has the usual ones, but any that Python knows will do."""

    options = _AUTO | _ENCODINGS

    def clean(self, value: Any) -> str:
        with suppress(LookupError):
            "".encode("utf-8" if value == "auto" else super().clean(value))
            return str(value)
        raise ValueError(unknown_name("encoding", value, self.options))


def _menu(label: str, doc: str, options: dict[str, str]) -> Choice:
    return Choice("auto", options=_AUTO | options, label=label, doc=doc)


class ReadOptions(Parameters):
    """The options of `read`, as fields from which widgets can be made.

    Raises
    ------
    ValueError
        If a value is not among those listed.

    References
    ----------
    The manual, docs/price-files.md.

    Examples
    --------
    >>> from marketscope import prices
    >>> list(prices.ReadOptions.param.date_order.options)
    ['auto', 'dmy', 'mdy', 'ymd']
    """

    sheet = Text("", label="Sheet", doc="A workbook's sheet or an archive's file. * reads all.")
    column = Text("", label="Column", doc="The column to read, in place of the close or the price.")
    volume = Text("", label="Volume", doc="The column of volumes, if its name doesn't say so.")
    kind = _menu("Prices or returns", "Whether these are prices, or which kind of returns.", _KINDS)
    date_order = _menu("Date order", "How to read a date such as 01/02/03.", _ORDERS)
    decimal = _menu("Decimal mark", "How to read a number such as 1.234.", _MARKS)
    separator = _menu("Separator", "What stands between the columns of a text file.", _SEPARATORS)
    encoding = Encoding("auto", label="Encoding", doc="Set it if names come out garbled.")
    closed_days = _menu("Closed days", "Days that repeat the last price.", {"keep": "Keep them"})


def described(option: str, names: Iterable[str] | None = None) -> dict[str, str]:
    """The words shown for some values of an option, or for all that a user would choose."""
    words = ReadOptions.param[option].options
    return {name: words[name] for name in names or words if name != "auto"}


class Ambiguous(InputError):
    r"""A file that can be read in more than one way. It is an `InputError`.

    Parameters
    ----------
    cause : str
        The message without its advice.
    option : str
        Reading again with this option set to a key of `choices` settles it.
    choices : mapping of str to str
        With words to show for each.

    References
    ----------
    The manual, docs/price-files.md.

    Examples
    --------
    >>> from marketscope import prices
    >>> try:
    ...     prices.read(b"02/01/2023,100\n01/02/2023,110")
    ... except prices.Ambiguous as question:
    ...     print(question.option, list(question.choices))
    date_order ['dmy', 'mdy']
    """

    def __init__(self, cause: str, option: str, choices: Mapping[str, str]) -> None:
        super().__init__(cause, option, choices)
        self.cause, self.option, self.choices = cause, option, dict(choices)

    def __str__(self) -> str:
        return self.advice(self.option)

    def advice(self, spelt: str) -> str:
        """The whole message, with the option spelt as its reader would give it."""
        return f"{self.cause}. Set {spelt} to one of: {listed(self.choices)}"


def check_size(size: int, verb: str) -> None:
    if size > MAX_BYTES:
        raise InputError(f"the file {verb} more than the limit of {MAX_BYTES / 1e6:g} MB")


def check_shape(rows: int, width: int) -> None:
    if width > MAX_COLUMNS:
        raise InputError(f"the file has more than the limit of {MAX_COLUMNS:,} columns")
    if rows * width > MAX_CELLS:
        raise InputError(f"the file has more than the limit of {MAX_CELLS:,} cells")


def listed(items: Iterable[object], most: int = 8) -> str:
    """The first few items, for a message."""
    items = list(items)
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + more


def plain_name(text: str) -> str:
    """A name from a file, as one short printable line."""
    return " ".join("".join(c if c.isprintable() else " " for c in text[:200]).split())[:80].strip()
