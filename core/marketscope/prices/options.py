"""What a user can say about a file, and the error that asks them to."""

from collections.abc import Iterable, Mapping

from marketscope.errors import InputError
from marketscope.fields import Choice, Text
from marketscope.parameters import Parameters

MAX_BYTES = 50_000_000  # packed or unpacked
MAX_ROWS = 2_000_000
MAX_COLUMNS = 5_000  # and series
MAX_CELLS = 30_000_000
MAX_SHEETS = 100
EVERY_SHEET = "*"

_AUTO = {"auto": "As the file shows"}


class ReadOptions(Parameters):
    """Settles what a file leaves open, or overrules what was understood."""

    sheet = Text(
        "",
        label="Sheet",
        doc="The sheet of a workbook, or the file in a zip archive. * reads them all.",
    )
    column = Text(
        "",
        label="Column",
        doc="The column to read. Otherwise the adjusted close, the close or the price.",
    )
    kind = Choice(
        "auto",
        options=_AUTO
        | {
            "prices": "Prices",
            "simple": "Simple returns (0.01 is 1%)",
            "percent": "Simple returns in percent",
            "log": "Log returns",
            "log_percent": "Log returns in percent",
        },
        label="Prices or returns",
        doc="Whether the numbers are prices or returns, and which kind of returns.",
    )
    date_order = Choice(
        "auto",
        options=_AUTO
        | {"dmy": "Day, month, year", "mdy": "Month, day, year", "ymd": "Year, month, day"},
        label="Date order",
        doc="How to read a date such as 01/02/03.",
    )
    decimal = Choice(
        "auto",
        options=_AUTO | {"point": "Point (1,234.5)", "comma": "Comma (1.234,5)"},
        label="Decimal mark",
        doc="How to read a number such as 1.234.",
    )
    separator = Choice(
        "auto",
        options=_AUTO
        | {
            "comma": "Comma",
            "semicolon": "Semicolon",
            "tab": "Tab",
            "bar": "Bar |",
            "space": "Spaces",
            "none": "None: one value a row",
        },
        label="Separator",
        doc="What stands between the columns of a text file.",
    )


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
