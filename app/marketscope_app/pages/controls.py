"""What a page can put in the sidebar. A bare path such as "markets.theta" is its `Setting`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from marketscope_app.plots.cards import Button


@dataclass(frozen=True)
class Mark:
    """A tick on a slider, in the parameter's own units."""

    value: float
    label: str
    color: str = "ink"


@dataclass(frozen=True)
class Setting:
    """The control that a parameter's declaration calls for."""

    path: str
    marks: Sequence[Mark] = ()
    restarts: bool = False  # says that a change starts the run again
    options: Mapping[str, str] | None = None  # offers a menu of these: the value as text, its label
    note: str = ""
    entry: int | None = None  # shows the slider of this market or class alone, from 0


@dataclass(frozen=True)
class Menu:
    """A choice that is not part of the scenario. Sends `Event(action, option)`."""

    label: str
    action: str
    options: Mapping[str, str]
    value: str
    help: str = ""


@dataclass(frozen=True)
class Upload:
    """Sends `Event(action, (file name, bytes))`. A larger file than `limit` is refused."""

    label: str
    action: str
    limit: int
    accept: str = ""
    help: str = ""


Control = str | Setting | Menu | Upload | Button


@dataclass(frozen=True)
class Group:
    title: str
    controls: Sequence[Control]
    folded: bool = False
