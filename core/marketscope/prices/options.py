"""What a user can say about a file, and the error that asks them to."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, BinaryIO

from marketscope.errors import InputError, unknown_name
from marketscope.fields import Choice, Text
from marketscope.parameters import Parameters

Source = str | os.PathLike[str] | bytes | BinaryIO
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
    """Settles what a file leaves open, or overrules what was understood."""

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
    """A file that can be read in more than one way.

    Reading again with `option` set to a key of `choices` settles it. The values of `choices` are
    words to show, and `cause` is the message without that advice.
    """

    def __init__(self, cause: str, option: str, choices: Mapping[str, str]) -> None:
        super().__init__(cause, option, choices)
        self.cause, self.option, self.choices = cause, option, dict(choices)

    def __str__(self) -> str:
        return self.advice(self.option)

    def advice(self, spelt: str) -> str:
        """The whole message, with the option spelt as its reader would give it."""
        return f"{self.cause}. Set {spelt} to one of: {listed(self.choices)}"


def listed(items: Iterable[object], most: int = 8) -> str:
    """The first few items, for a message."""
    items = list(items)
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def plain_name(text: str) -> str:
    """A name from a file, as one short printable line."""
    return " ".join("".join(c if c.isprintable() else " " for c in text[:200]).split())[:80].strip()
