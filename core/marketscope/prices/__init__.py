"""Real prices: users' files as they download or type them, and some built-in series."""

from collections.abc import Iterable

from marketscope.prices.options import MAX_BYTES, MAX_ROWS, Ambiguous, ReadOptions, Source
from marketscope.prices.series import Day, Series, Suspect, check_days
from marketscope.prices.shipped import BUILTIN, INDICES, SHARES, builtin

__all__ = ["BUILTIN", "INDICES", "MAX_BYTES", "MAX_ROWS", "SHARES", "Ambiguous", "ReadOptions"]
__all__ += ["Series", "Suspect", "builtin", "read"]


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
    check_days([*found.values()], days)
    return {name: series.without(days) for name, series in found.items()}
