"""The returns in view."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from marketscope import prices
from marketscope.experiments.analysis import poolable
from marketscope.plurals import counted
from marketscope.prices.options import listed
from marketscope.steps import Steps
from marketscope_app.compute.jobs import Progress
from marketscope_app.pages.data.uploads import Entry

_MOST_REMARKS = 10


@dataclass(frozen=True, eq=False)
class Overview:
    whole: list[prices.Series]
    within: list[prices.Series]  # those that have returns of the kind and the dates asked for
    used: list[prices.Series]  # those that are measured together, the longest first
    left_out: dict[str, str]  # why each of the others is not
    longest: prices.Series  # the first of those used, on all its days

    @property
    def name(self) -> str:
        return self.used[0].name if len(self.used) == 1 else f"{len(self.used):,} series, pooled"

    @property
    def whose(self) -> str:
        """The start of a caption, for a card that takes only the longest series."""
        return f"{self.used[0].name} alone: " if len(self.used) > 1 else ""

    @property
    def days(self) -> int:
        return sum(map(len, self.used))

    def remarks(self) -> list[str]:
        causes = listed((f"{name}, as {cause}" for name, cause in self.left_out.items()), 3)
        few = f"{counted(len(self.left_out), 'other')} not pooled: {causes}."
        own = dict.fromkeys(remark for series in self.used for remark in series.remarks)
        remarks = list(own)[:_MOST_REMARKS] if len(self.used) > 1 else []
        return [few, *remarks] if self.left_out else remarks


@dataclass(frozen=True)
class Selection:
    """A built-in series is given by its name, so that viewers share the jobs on it."""

    sources: tuple[str | Entry, ...]
    start: str = ""
    end: str = ""
    open_to_close: bool = False
    left_out: tuple[tuple[str, str | int], ...] = ()  # a series' label, and a day

    def whole(self) -> list[prices.Series]:
        return [
            prices.builtin(each) if isinstance(each, str) else replace(each.series, name=each.label)
            for each in self.sources
        ]

    def days_out(self, series: prices.Series) -> list[str | int]:
        return [day for label, day in self.left_out if label == series.name]

    def _all_days(self, series: prices.Series) -> prices.Series:
        return series.open_to_close() if self.open_to_close else series

    def cut(self, series: prices.Series) -> prices.Series:
        series = self._all_days(series).without(self.days_out(series))
        return series if series.dates is None else series.between(self.start, self.end)

    def overview(self) -> Overview:
        whole, within, causes = self.whole(), [], {}
        for series in whole:
            try:
                within.append(self.cut(series))
            except ValueError as error:
                causes[series.name] = str(error)
        if not within:
            raise ValueError(causes[whole[0].name])
        used, unfit = poolable(within) if len(within) > 1 else (within, {})
        longest = next(series for series in whole if series.name == used[0].name)
        return Overview(whole, within, used, causes | unfit, self._all_days(longest))

    def used(self) -> list[prices.Series]:
        return self.overview().used


class Chosen(NamedTuple):
    """A selection and its overview, which is that of an earlier one until `loading` is done."""

    selection: Selection
    overview: Overview
    loading: Progress[Overview]


def overview_steps(selection: Selection) -> Steps[Overview]:
    yield 1.0, selection.overview()
