"""What a page is made of: plots, tables and notes on a grid twelve columns wide."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from marketscope_app.compute.jobs import Progress
from marketscope_app.plots.columns import Series, named

Limits = tuple[float, float]
Datasets = Mapping[str, Any]  # each series as a HoloViews dataset; an absent one is empty
Elements = list[Any]  # of HoloViews, the lowest first
Chart = Callable[[Datasets], Elements]

PRESS_COMPUTE = "Press Compute to run the scan."


@dataclass(frozen=True)
class Button:
    """Sends `Event(action, value)` to the page."""

    label: str
    action: str
    value: Any = None
    help: str = ""
    primary: bool = False
    enabled: bool = True
    quiet: bool = False  # keeps in the background


@dataclass(frozen=True)
class Prompt:
    """A box to type in, and a button that sends `Event(action, (value, text))`."""

    label: str
    action: str
    submit: str  # the button's label
    value: Any = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Card:
    """All of a card's words are shown as plain text, so they may come from a user's file."""

    key: str  # unique in its page; names its files
    title: str
    help: str = ""  # a sentence on how to read it
    caption: str = ""  # always in view, below the title
    hint: str = ""  # what a click does; follows the caption on screen, but not in print
    width: int = 6
    rows: int = 1  # two rows fill a screen; 0 is as tall as a table or note needs
    stretch: float = 1.0  # makes its row taller or shorter
    buttons: Sequence[Button | Prompt] = ()
    leads_on: bool = False  # is there only for its buttons, and so not for a class's followers
    job: Progress[Any] | None = None  # shows its progress, its error, and Stop or Compute
    basis: Progress[Any] | None = None  # the job whose `latest` it shows

    @property
    def outdated(self) -> bool:
        return bool(self.basis and self.basis.outdated)


def based_on(job: Progress[Any], *cards: Card) -> list[Card]:
    """Every card that is made from `job.latest` has to say so, since that may be outdated."""
    return [replace(card, basis=job) for card in cards]


@dataclass(frozen=True, eq=False, kw_only=True)
class Plot(Card):
    """`chart` makes HoloViews elements of `data`. It runs once; the screen then gets only data.

    `x` and `y` are HoloViews dimensions, as (name, label). The next six are its plot options.
    """

    data: Mapping[str, Series]
    chart: Chart
    x: tuple[str, str]
    y: tuple[str, str]
    xlim: Limits | None = None  # None fits the data
    ylim: Limits | None = None
    logx: bool = False
    logy: bool = False
    xticks: Mapping[float, str] | None = None
    yticks: Mapping[float, str] | None = None
    diagram: bool = False  # square, and without axes
    whole: Callable[[], Mapping[str, Series]] = dict  # for a CSV, in place of what was thinned
    aliases: Mapping[str, str] = field(default_factory=dict)  # fuller words for a series' name
    pins: tuple[str, ...] = ()  # the starts of the names of the series that a pinned run keeps
    drags: Mapping[str, str] = field(default_factory=dict)  # a rule, and the parameter it sets
    listens: Sequence[Literal["tap", "hover", "zoom"]] = ()  # what the page hears of

    def __getitem__(self, name: str) -> Any:
        """The columns of a series."""
        return named(self.data[name])

    def limits(self, along: str) -> Limits:
        if given := getattr(self, f"{along}lim"):
            return float(given[0]), float(given[1])
        log, parts = getattr(self, f"log{along}"), [self[name] for name in self.data]
        values = np.concatenate([[], *(p.get(along, []) for p in parts if isinstance(p, dict))])
        values = np.log10(values[values > 0]) if log else values
        values = values[np.isfinite(values)]
        low, high = (values.min(), values.max()) if values.size else (0.0, 1.0)
        margin = 0.04 * (high - low) or 0.5
        ends = np.array([low - margin, high + margin])
        return tuple((10**ends if log else ends).tolist())

    def plus(self, data: Mapping[str, Series]) -> "Plot":
        return replace(self, data={**self.data, **data})

    def without(self, *names: str) -> "Plot":
        """The plot less the series whose names begin with any of these."""
        kept = (name for name in self.data if not self.aliases.get(name, name).startswith(names))
        return replace(self, data={name: self.data[name] for name in kept})


def diagram_axes(name: str) -> dict[str, Any]:
    """For a plot that is a drawing in the square from −1 to 1."""
    axes = {"x": (f"{name}_x", "x"), "y": (f"{name}_y", "y"), "xlim": (-1, 1), "ylim": (-1, 1)}
    return {"diagram": True, **axes}


@dataclass(frozen=True, eq=False, kw_only=True)
class Table(Card):
    """Cells are text, numbers that are shown to four figures and saved in full, or `Worded`."""

    columns: Sequence[str]
    cells: Sequence[Sequence[str | float]]
    highlight: Sequence[int] = ()  # rows to set in bold
    most_rows: int | None = None  # on screen; a CSV has all

    def __post_init__(self) -> None:
        if len({"", *self.columns}) <= len(self.columns):
            raise KeyError(f"the columns of {self.key} need distinct names")


class Bar(NamedTuple):
    label: str
    share: float = 0.0  # of the whole width
    amount: str = ""  # in words, at the end
    marked: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Note(Card):
    """Paragraphs. Only words that the project or a lecturer wrote may be `markdown`."""

    text: str
    markdown: bool = False
    bars: Sequence[Bar] = ()  # below the text
    tone: Literal["plain", "warn", "good"] = "plain"
