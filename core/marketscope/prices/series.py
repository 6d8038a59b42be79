"""A series of log returns, with what the reader has to say about it."""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np

from marketscope.arrays import Array, Floats, Ints
from marketscope.errors import InputError
from marketscope.frames import DataFrame, from_columns
from marketscope.plurals import counted
from marketscope.prices.options import listed

Day = str | datetime.date | np.datetime64
"""A date; as text, year first: "2008", "2008-10" or "2008-10-13"."""


class Suspect(NamedTuple):
    """A return that may be a fault of the file, and not a move of the market.

    Attributes
    ----------
    day : str or int
        Its date or, in a file without dates, its row. `Series.without` takes it.
    log_return : float
        Its value.
    cause : str
        What it looks like.

    References
    ----------
    The manual, docs/price-files.md.

    Examples
    --------
    >>> from marketscope import prices
    >>> print(prices.Suspect("2024-01-03", -0.693, "as after a 2-for-1 split"))
    2024-01-03: -50.0%, as after a 2-for-1 split
    """

    day: str | int
    log_return: float
    cause: str

    def __str__(self) -> str:
        when = f"row {self.day:,}" if isinstance(self.day, int) else self.day
        return f"{when}: {np.expm1(min(self.log_return, 50)):+,.1%}, {self.cause}"


@dataclass(frozen=True, eq=False, repr=False)
class Series:
    """Log returns, with what the reader has to say about them, from `read` or `builtin`.

    Attributes
    ----------
    name : str
        That of its column, ticker or sheet.
    returns : ndarray
        Oldest first.
    dates : ndarray of datetime64, or None
        On which each return ends; in days, unless a day has several rows.
    rows : ndarray of int
        On which each ends in the file, from 1.
    understood : dict of str to str
        The column, the dates, their order and so on.
    remarks, warnings : tuple of str
        What was left out or assumed, and what may make results misleading.
    suspects : tuple of Suspect
        None of them is left out unasked.
    choices : dict
        Other columns and sheets that could be read.
    volumes, intraday : ndarray or None
        For each return, the volume and ln(close / open), if the file has them; NaN where one is
        missing.
    set_aside : dict of str to str
        The file's unusable series, and why.

    References
    ----------
    The manual, docs/price-files.md.

    Examples
    --------
    >>> from marketscope import prices
    >>> prices.builtin("sp500").between("2008", "2008").extent
    '253 returns from 2008-01-02 to 2008-12-31'
    """

    name: str
    returns: Floats
    dates: Array | None
    rows: Ints
    understood: dict[str, str] = field(default_factory=dict)
    remarks: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    suspects: tuple[Suspect, ...] = ()
    choices: dict[str, dict[str, str]] = field(default_factory=dict)
    volumes: Floats | None = None
    intraday: Floats | None = None
    set_aside: dict[str, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.returns)

    def __repr__(self) -> str:
        notes = "".join(f"\n  {note}" for note in self.notes)
        return f"Series({self.name!r}, {self.extent}){notes}"

    @property
    def extent(self) -> str:
        """The number of returns and their first and last date, in words."""
        span = "" if self.dates is None else f" from {self.dates[0]} to {self.dates[-1]}"
        return counted(len(self), "return") + span

    @property
    def notes(self) -> tuple[str, ...]:
        """Everything to point out, the most important first."""
        days = (f"Suspicious return, {suspect}." for suspect in self.suspects)
        return (*self.warnings, *days, *self.remarks)

    def between(self, start: Day | None = None, end: Day | None = None) -> Self:
        """The returns from `start` to `end`, both included: the end "2010" takes in all of 2010."""
        if not start and not end:
            return self
        dates = self._dates()
        keep = np.ones(len(self), bool)
        if start:
            keep &= dates >= period(start)
        if end:
            keep &= dates < following(period(end))
        if not keep.any():
            raise ValueError(
                f"{self.name!r} has no returns from {start or 'its start'} to {end or 'its end'}; "
                f"it has {self.extent}"
            )
        return self._only(keep)

    def arrays(self) -> list[Array]:
        return [value for value in vars(self).values() if isinstance(value, np.ndarray)]

    def open_to_close(self) -> Self:
        """The returns from each day's open to its close, which leave out the news of the night."""
        if self.intraday is None or not (known := ~np.isnan(self.intraday)).any():
            raise ValueError(f"{self.name!r} has no opening prices, so no open-to-close returns")
        if np.median(np.abs(self.intraday[known])) > 5 * np.abs(self.returns).mean():
            raise ValueError(f"{self.name!r} has opens far from its closes; is only one adjusted?")
        remarks, warnings = self.remarks, self.warnings
        if not known.all():
            remarks += (f"No open, so left out: {counted((~known).sum(), 'row')}.",)
        if (same := np.isclose(self.intraday, self.returns, 0, 1e-7)[known].mean()) > 0.25:
            warnings += (
                f"{same:.0%} of opens are the close before, so they keep the night's move.",
            )
        noted = replace(self, remarks=remarks, warnings=warnings, suspects=())
        return replace(noted, returns=self.intraday)._only(known)

    def on(self, day: Day | int) -> Array:
        """Which returns end on a date, or on a row given by its number."""
        if isinstance(day, int | np.integer):
            return self.rows == day
        when, dates = period(day), self._dates()
        return (dates >= when) & (dates < following(when))

    def without(self, days: Iterable[Day | int]) -> Self:
        """The series less the returns that end on these days, such as that of a split."""
        drop = np.zeros(len(self), bool)
        for day in days:
            drop |= self.on(day)
        if not drop.any():
            return self
        if drop.all():
            raise ValueError(f"leaving those days out leaves nothing of {self.name!r}")
        which = self.rows[drop] if self.dates is None else self.dates[drop]
        remark = f"{counted(len(which), 'return')} left out as asked: {listed(which)}."
        return replace(self._only(~drop), remarks=(*self.remarks, remark))

    def to_frame(self) -> DataFrame:
        """A row for each return, by its date if it has one, or else by its row in the file."""
        index = {"row": self.rows} if self.dates is None else {"date": self.dates}
        columns = {"returns": self.returns, "volumes": self.volumes, "intraday": self.intraday}
        known = {name: values for name, values in columns.items() if values is not None}
        return from_columns(index | known, *index)

    def _dates(self) -> Array:
        if self.dates is None:
            raise ValueError(f"{self.name!r} has no dates")
        return self.dates

    def _only(self, keep: Array) -> Self:
        kept: Any = {name: a[keep] for name, a in vars(self).items() if isinstance(a, np.ndarray)}
        suspects = tuple(each for each in self.suspects if keep[self.on(each.day)].any())
        return replace(self, suspects=suspects, **kept)


def check_days(series: Sequence[Series], days: Iterable[Day | int]) -> None:
    """Refuse a day to leave out that none of the series has: it may be mistyped."""
    if series and (absent := [day for day in days if not any(s.on(day).any() for s in series)]):
        raise InputError(f"can't leave out {listed(absent)}: no return ends there")


def unique_names(names: list[str]) -> list[str]:
    seen: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        while name in seen:
            name = f"{name} ({number})"
        seen[name] = None
    return list(seen)


def period(day: Day) -> np.datetime64:
    """The year, month, day or moment that `day` names."""
    try:
        when = np.datetime64(day.strip() if isinstance(day, str) else day)
    except (ValueError, TypeError, OverflowError):
        when = np.datetime64("NaT", "D")
    if np.isnat(when) or not 1000 <= when.astype("datetime64[Y]").astype(int) + 1970 <= 9999:
        raise ValueError(f"write a date as 2008, 2008-10 or 2008-10-13, not {str(day)[:40]!r}")
    return when


def following(moment: np.datetime64) -> np.datetime64:
    """The next year, month or day, whichever `moment` is counted in."""
    unit, _ = np.datetime_data(moment.dtype)
    return moment + np.timedelta64(1, unit)  # type: ignore[call-overload]
