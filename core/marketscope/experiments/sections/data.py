"""The Data page's parameters. Uploads are private, so no scenario holds one."""

from marketscope.fields import Choice, Text
from marketscope.parameters import Parameters
from marketscope.prices import BUILTIN
from marketscope.prices.series import period

BOTH = "both"


class Day(Text):
    """A date, a month or a year; or nothing."""

    __slots__ = ()

    def clean(self, value: object) -> str:
        # A scenario file gives 2008 as a number and 2008-10-13 as a date.
        text = super().clean(str(value)).strip()
        try:
            return text and str(period(text))
        except ValueError:
            raise self.refuse("a date such as 2008, 2008-10 or 2008-10-13", value) from None


class Data(Parameters):
    series = Choice(
        "sp500",
        options=BUILTIN | {BOTH: "Both indices, pooled"},
        label="Series",
        doc="The returns to measure. Pooled series each get zero mean and unit variance first.",
    )
    start = Day(
        "",
        label="From",
        doc="The first year, month or day to use: 2008, 2008-10 or 2008-10-13. Empty means all.",
    )
    end = Day(
        "",
        label="To",
        doc="The last year, month or day to use, itself included. Empty means all.",
    )
    model = Choice(
        "horizon",
        options={"horizon": "Horizon model", "herding": "Herding model"},
        label="Model behind the bands",
        doc="The bands hold 95% of this model's runs of the same length as the data.",
    )


SECTIONS = {"data": Data}
