"""What stands beside a price: the day's volume, and its open."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from marketscope.arrays import Floats
from marketscope.plurals import counted
from marketscope.prices.series import Series

from . import columns as choose
from . import words
from .numbers import parse_numbers
from .table import Column, Table

_SCALES = {"k|tsd": 3, "m|mio|mln": 6, "b|bn|mrd": 9}


class Companions:
    """Finds them among a table's columns. A fault in them never costs the prices."""

    def __init__(
        self, table: Table, free: list[Column], prices: list[Column], named: set[Column], mark: str
    ) -> None:
        self._rows, self._mark, self._parsed = table.rows, mark, dict[Column, Floats]()
        self._volumes, self._bars = dict[Column, Column](), dict[Column, tuple[Column, Column]]()
        volumes = named.intersection(free) or {c for c in free if c.volume_rank}
        by_owner: dict[object, list[Column]] = defaultdict(list)
        for column in free:
            by_owner[_owner(column)].append(column)
        for price in prices:
            own = by_owner[_owner(price)]
            # Beside a lone price, a volume of any name is its own.
            traded = volumes.intersection(own) or (volumes if len(prices) == 1 else set())
            if traded := traded - {price}:
                self._volumes[price] = min(traded, key=lambda c: (c.volume_rank, c.position))
            if bar := _bar(own):
                self._bars[price] = bar
        self.used = {*self._volumes.values()}.union(*self._bars.values())

    def beside(self, series: Series, price: Column) -> tuple[Series, dict[str, str]]:
        """The series with its volumes and open-to-close returns, and where they are from."""
        sources = {}
        if (volume := self._volumes.get(price)) and _any(values := self._at(series, volume)):
            gaps = int(np.isnan(values).sum())
            remarks = (f"No volume on {counted(gaps, 'row')}.",) if gaps else ()
            series = replace(series, volumes=values, remarks=series.remarks + remarks)
            sources["Volume"] = volume.label
        if bar := self._bars.get(price):
            opens, closes = (np.log(self._at(series, column)) for column in bar)
            if _any(change := closes - opens):
                series = replace(series, intraday=change)
                sources["Open"] = ", against ".join(column.label for column in bar)
        return series, sources

    def _at(self, series: Series, column: Column) -> Floats:
        if column not in self._parsed:
            # A stacked table needs its few columns again and again, and a wide one each just once.
            self._parsed = dict([*self._parsed.items()][-2:])
            self._parsed[column] = _numbers(column, self._mark)
        return self._parsed[column][np.searchsorted(self._rows, series.rows)]


def _any(values: Floats) -> bool:
    return not np.isnan(values).all()


def _bar(own: list[Column]) -> tuple[Column, Column] | None:
    """An open and its close. An adjusted close is no partner for an open that is not."""
    for adjusted in (False, True):
        alike = [column for column in own if ("adjusted" in column.roles) == adjusted]
        opens = [c for c in alike if "range" in c.roles and words.names_open(c.headings[0])]
        if len(opens) == 1 and len(closes := choose.price_columns(alike)) == 1:
            return opens[0], closes[0]
    return None


def _owner(column: Column) -> object:
    return column.tag, words.own_words(column.headings[0])


def _numbers(column: Column, mark: str) -> Floats:
    """NaN for whatever is not a number above 0. Volumes may be shortened, as in 5.14M."""
    cells = column.cells
    if pc.any(pc.match_substring_regex(cells, rf"(?i)\d ?(?:{'|'.join(_SCALES)})\.?$")).as_py():
        for suffix, power in _SCALES.items():
            cells = pc.replace_substring_regex(cells, rf"(?i) ?(?:{suffix})\.?$", f"e{power}")
        column = replace(column, cells=cells)
    values = parse_numbers(column, mark, "")[0]
    return np.where(values > 0, values, np.nan)
