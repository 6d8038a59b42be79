"""From cells to moments in time, with one date order for the whole column."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from marketscope.arrays import Array, Ints
from marketscope.errors import InputError
from marketscope.prices.options import Ambiguous, described

from .cells import LETTER, SPACE, Cells, matches, mostly, quoted, spread
from .months import in_english

MOMENT = "datetime64[ms]"
DAY = np.timedelta64(1, "D")

# Punctuation has become single spaces by the time these apply.
_ORDERS = {
    "ymd": ("%Y %m %d", "%y %m %d"),
    "dmy": ("%d %m %Y", "%d %m %y"),
    "mdy": ("%m %d %Y", "%m %d %y"),
    "year first": ("%Y %b %d", "%y %b %d"),
    "day first": ("%d %b %Y", "%d %b %y"),
    "month first": ("%b %d %Y", "%b %d %y"),
    "months": ("%Y %m", "%m %Y", "%b %Y", "%Y %b", "%b %y"),
    "years": ("%Y",),
}
_AS_OPTION = {"year first": "ymd", "day first": "dmy", "month first": "mdy"}
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_EASTERN = rf"\({LETTER}+\)$|[年月日년월일]"  # a weekday, and the units
_TIDYING = (
    (r"^ +| +$", ""),
    (r"^(\d{8})\.0$", r"\1"),
    (r"^((?:1[89]|2[01])\d\d)(?: m )?([01]\d)([0-3]\d)?$", r"\1 \2 \3"),
    (r"^(\d\d)(\d\d)(\d\d|\d{4})$", r"\1 \2 \3"),
    (f"(?:[-/.,']|{SPACE})+", " "),
)
_TERSE_TIMES = (
    (r"^(\d{8})[ T]?(\d\d)(\d\d)(\d\d)?Z?$", r"\1 \2:\3:\4"),
    (r"^(.*\d\D+\d+\.?[ T,]+)(\d\d?)[.h](\d\d)(?:\.(\d\d))?$", r"\1\2:\3:\4"),
    (":$", ""),
)
_STAMP = (
    r"^(?P<day>.*?)(?:[ Tt,_]+|^)(?P<clock>\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp][Mm])?)"
    r" ?[A-Za-z]{0,4} ?(?P<zone>[-+]\d\d(?::?\d\d)?)?$"
)
_CLOCK_TIDYING = (
    (r" |^(\d+)\.0$", r"\1"),
    (r"^(\d?\d)[:.]?(\d\d)[:.]?(\d\d)([AaPp][Mm])?$", r"\1:\2:\3\4"),
    (r"^(\d?\d)\.?(\d\d)$", r"\1:\2"),
    (r"[.,](\d{1,3})\d*", r".\1"),
)
_CLOCKS = ("%H:%M:%S", "%H:%M", "%H:%M:%S.%f", "%I:%M:%S%p", "%I:%M%p", "%H")
_CHUNK = 10_000  # pandas holds the GIL while it parses


class Dates(NamedTuple):
    moments: Array  # by the file's own clock; NaT where a cell can't be read
    offsets: Array | None = None  # of that clock from UTC
    order: str = ""  # a value of the option date_order


def parse_text(cells: Cells, rows: Ints, order: str) -> Dates:
    """Dates as people and programs spell them, with or without a time and a zone."""
    if order in ("auto", "ymd") and matches(cells[:1], r"^[12]\d{3}-").all():
        with suppress(pa.ArrowInvalid):  # plain ISO dates, which Arrow reads far faster
            return Dates(np.asarray(pc.cast(cells, pa.timestamp("ms"))), None, "ymd")
    clocks = offsets = None
    terse = matches(spread(cells), "|".join(pattern for pattern, _ in _TERSE_TIMES)).any()
    days = _tidied(cells, _TERSE_TIMES) if terse else cells
    if matches(days, ":").any():
        day, clock, zone = pc.extract_regex(days, _STAMP).flatten()
        days, clocks = pc.coalesce(day, days), parse_clocks(clock.fill_null("0:00"))
        offsets = _offsets(zone.fill_null(""))
    encoded = pc.dictionary_encode(days)
    distinct, which = pc.utf8_lower(encoded.dictionary), np.asarray(encoded.indices)
    distinct = in_english(pc.replace_substring_regex(distinct, _EASTERN, " "))
    readings = _best_readings(_tidied(distinct, _TIDYING), order)
    (name, moments), *rivals = readings.items()
    for _, other in rivals:
        if (differs := ((moments < other) | (moments > other))[which]).any():
            index = differs.argmax()
            one, another = (pd.Timestamp(m[which[index]]) for m in (moments, other))
            cause = (
                f"the day/month order is ambiguous: {quoted(cells, index)} in row {rows[index]:,} "
                f"may be {one.day} {one:%B %Y} or {another.day} {another:%B %Y}"
            )
            choices = described("date_order", [_AS_OPTION.get(name, name) for name in readings])
            raise Ambiguous(cause, "date_order", choices)
    moments = moments[which] if clocks is None else moments[which] + clocks
    name = _AS_OPTION.get(name, name)
    return Dates(moments, offsets, name if name in described("date_order") else "")


def _tidied(cells: Cells, steps: tuple[tuple[str, str], ...]) -> Cells:
    for pattern, replacement in steps:
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    return pc.utf8_trim_whitespace(cells)


def _best_readings(days: Cells, order: str) -> dict[str, Array]:
    """The orders that read most of the days. There are several only if they read them all."""
    sample = spread(days, 60)
    named_months = mostly(sample, _MONTHS)
    parts = set(np.asarray(pc.count_substring(sample, " ")) + 1)
    fitting = {
        name: tuple(f for f in formats if ("%b" in f) == named_months and f.count("%") in parts)
        for name, formats in _ORDERS.items()
    }
    read = {
        name: int((~np.isnat(_parse(sample, formats))).sum())
        for name, formats in fitting.items()
        if order in ("auto", _AS_OPTION.get(name, name)) or name in ("months", "years")
    }
    most = max(read.values())
    likely = [name for name in read if read[name] >= max(most - 1, 1)] or list(read)[:1]
    readings = {name: _parse(days, _ORDERS[name]) for name in likely}
    unread = {name: int(np.isnat(moments).sum()) for name, moments in readings.items()}
    readings = {name: readings[name] for name in readings if unread[name] == min(unread.values())}
    # 30/04/19 beside 01/05/19 is a step of a day, or with the year first a leap of decades.
    travel = {name: np.abs(np.diff(m[~np.isnat(m)])).sum() / DAY for name, m in readings.items()}
    year_first = [name for name in readings if _AS_OPTION.get(name, name) == "ymd"]
    if year_first and len(readings) > 1:
        ours = travel[year_first[0]]
        theirs = min(travel[name] for name in readings if name not in year_first)
        if ours > 10 * theirs or ours == theirs == 0:
            del readings[year_first[0]]
        elif theirs > 10 * ours:
            readings = {year_first[0]: readings[year_first[0]]}
    return readings


def _parse(cells: Cells, formats: tuple[str, ...]) -> Array:
    moments = np.full(len(cells), "NaT", MOMENT)
    if not formats:
        return moments
    for first in range(0, len(cells), _CHUNK):
        texts, part = np.asarray(cells[first : first + _CHUNK]), moments[first : first + _CHUNK]
        for spelling in formats:
            if (unread := np.isnat(part)).any():
                found = pd.to_datetime(texts[unread], format=spelling, errors="coerce")
                future = found.to_numpy() > np.datetime64("today") + DAY
                if "%y" in spelling and future.any():  # a two-digit year is never in the future
                    found = found.where(~future, found - pd.DateOffset(years=100))
                part[unread] = found.to_numpy().astype(MOMENT)
    # pandas reads "now" and "today" under any format, and "23" as a four-digit year.
    moments[(moments < np.datetime64("1000")) | ~matches(cells, r"\d")] = "NaT"
    return moments


def parse_clocks(cells: Cells) -> Array:
    """Times of day, as the time since midnight."""
    encoded = pc.dictionary_encode(cells)
    distinct = _tidied(encoded.dictionary, _CLOCK_TIDYING)
    return (_parse(distinct, _CLOCKS) - np.datetime64("1900"))[np.asarray(encoded.indices)]


def _offsets(zones: Cells) -> Array:
    encoded = pc.dictionary_encode(zones)
    texts = (zone.replace(":", "").ljust(5, "0") for zone in encoded.dictionary.to_pylist())
    minutes = [int(text[0] + str(60 * int(text[1:3]) + int(text[3:]))) for text in texts]
    return np.array(minutes, "timedelta64[m]")[np.asarray(encoded.indices)]


def parse_counts(counts: Array) -> Dates | None:
    """Spreadsheet serial numbers or Unix times, if that is what the numbers can be."""
    middle = np.nanmedian(counts)
    if 3_000 < middle < 80_000:
        origin, milliseconds = np.datetime64("1899-12-30"), np.round(counts * 86_400) * 1000
    elif 1e8 < middle < 4e18:
        ticks_a_second = 1000.0 ** int(np.log10(middle / 4e6) // 3)
        origin, milliseconds = np.datetime64("1970-01-01"), counts / ticks_a_second * 1000
    else:
        return None
    milliseconds[~(np.abs(milliseconds) < 1e13)] = np.nan
    return Dates(origin + np.round(milliseconds).astype("timedelta64[ms]"))


def refuse_unread(dates: Dates, cells: Cells, rows: Ints, needed: Array) -> None:
    """Raise for the first row that has a value but no readable date."""
    if (bad := np.isnat(dates.moments) & needed).any():
        index = bad.argmax()
        if not cells[int(index)].as_py():
            raise InputError(f"row {rows[index]:,} has no date")
        raise InputError(
            f"row {rows[index]:,}: can't read {quoted(cells, index)} as a date"
            + (f" ({described('date_order')[dates.order].lower()})" if dates.order else "")
            + "; write all dates one way, such as 2024-01-31"
        )
