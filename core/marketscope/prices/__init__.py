"""Real prices: users' files as they download or type them, and some built-in series.

`BUILTIN` has the titles of those by name: the `INDICES` and the `SHARES`. `MAX_BYTES` and
`MAX_ROWS` are the limits of a file.
"""

from collections.abc import Iterable

from marketscope.prices.options import MAX_BYTES, MAX_ROWS, Ambiguous, ReadOptions, Source
from marketscope.prices.series import Day, Series, Suspect, check_days
from marketscope.prices.shipped import BUILTIN, INDICES, SHARES, builtin

__all__ = [
    "BUILTIN",
    "INDICES",
    "MAX_BYTES",
    "MAX_ROWS",
    "SHARES",
    "Ambiguous",
    "ReadOptions",
    "Series",
    "Suspect",
    "builtin",
    "read",
]


def read(
    source: Source,
    *,
    sheet: str | None = None,
    column: str | None = None,
    volume: str | None = None,
    kind: str | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    closed_days: str | None = None,
    leave_out: Iterable[Day | int] = (),
) -> dict[str, Series]:
    r"""Read prices or returns as they were downloaded or typed, and give their log returns.

    Each option settles what the source leaves open, or overrules what was understood.

    Parameters
    ----------
    source : path, bytes, open file, pandas.DataFrame or pandas.Series
        A file may be text, a workbook, Parquet, gzip or zip. Dates may be a frame's index or a
        column.
    sheet : str, optional
        A workbook's sheet or an archive's file; "*" reads all.
    column : str, optional
        The one to read, in place of the close or the price.
    volume : str, optional
        The column of volumes, if its name doesn't say so.
    kind : {"prices", "simple", "percent", "log", "log_percent"}, optional
        Whether these are prices, or which kind of returns.
    date_order : {"dmy", "mdy", "ymd"}, optional
        How to read a date such as 01/02/03.
    decimal : {"point", "comma"}, optional
        How to read a number such as 1.234.
    separator : {"comma", "semicolon", "tab", "bar", "space", "none"}, optional
        What stands between the columns of a text file.
    encoding : str, optional
        Set it if names come out garbled.
    closed_days : {"keep"}, optional
        Keeps the rows of weekends and holidays that repeat the last price.
    leave_out : iterable of dates or int
        Drops the returns that end on these dates or rows.

    Returns
    -------
    dict of str to Series
        By name. Read each one's `notes`.

    Raises
    ------
    Ambiguous
        If the source can be read in two ways. It names the option to set.
    InputError
        If it can't be used, or passes a limit.

    References
    ----------
    The manual, docs/price-files.md.

    Examples
    --------
    >>> from marketscope import prices
    >>> prices.read(b"Date,Close\n2024-01-02,100\n2024-01-03,110")["Close"].returns.round(3)
    array([0.095])
    """
    from marketscope.prices._reading import read_series  # pandas and Arrow are slow to import

    options = {"sheet": sheet, "column": column, "volume": volume, "kind": kind}
    options |= {"date_order": date_order, "decimal": decimal, "separator": separator}
    options |= {"encoding": encoding, "closed_days": closed_days}
    given = {name: value for name, value in options.items() if value is not None}
    found = read_series(source, ReadOptions(**given))
    days = [leave_out] if isinstance(leave_out, Day | int) else list(leave_out)
    check_days([*found.values()], days)
    return {name: series.without(days) for name, series in found.items()}
