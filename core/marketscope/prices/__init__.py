"""Real prices: users' files as they download or type them, and two built-in indices."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from marketscope.errors import InputError, unknown_name
from marketscope.prices.options import MAX_BYTES, MAX_ROWS, Ambiguous, ReadOptions, Source, listed
from marketscope.prices.series import Day, Series, Suspect

__all__ = ["BUILTIN", "MAX_BYTES", "MAX_ROWS", "Ambiguous", "ReadOptions", "Series", "Suspect"]
__all__ += ["builtin", "read"]
BUILTIN = {"sp500": "S&P 500", "nasdaq": "NASDAQ Composite"}
CREDIT = "Yahoo! Finance, as shipped with Kevin Sheppard's arch package"


def read(
    source: Source, *, leave_out: Iterable[Day | int] = (), **options: str | None
) -> dict[str, Series]:
    """The series in a CSV, text or spreadsheet file, given as a path, bytes or an open file.

    `options` are those of `ReadOptions`. `leave_out` drops the returns that end on some dates or
    rows. A file that can't be used raises `InputError`; one that needs an option, `Ambiguous`.
    """
    from marketscope.prices._reading import read_series  # pandas and Arrow are slow to import

    given = {name: value for name, value in options.items() if value is not None}
    found = read_series(source, ReadOptions(**given))
    days = [leave_out] if isinstance(leave_out, Day | int) else list(leave_out)
    if absent := [day for day in days if not any(each.on(day).any() for each in found.values())]:
        raise InputError(f"can't leave out {listed(absent)}: no return ends there")
    return {name: series.without(days) for name, series in found.items()}


@cache
def builtin(name: str) -> Series:
    """Daily returns of "sp500" or "nasdaq" from 1999 to 2018. The arrays are read-only."""
    if name not in BUILTIN:
        raise ValueError(unknown_name("series", name, BUILTIN))
    arch = find_spec("arch")  # finds its folder without the second or two that importing it takes
    assert arch is not None
    (series,) = read(Path(str(arch.origin)).parent / "data" / name / f"{name}.csv.gz").values()
    series.returns.flags.writeable = False
    understood = {"Source": CREDIT, "Column": series.understood["Column"]}
    return replace(series, name=BUILTIN[name], understood=understood, choices={})
