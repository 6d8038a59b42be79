"""What a page can put in the sidebar. A bare path such as "markets.theta" is its `Setting`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from marketscope.fields import Field
from marketscope_app.plots.cards import Button
from marketscope_app.scenario import Scenario
from marketscope_app.widgets.slider import Mark


@dataclass(frozen=True)
class Setting:
    """The control that a parameter's declaration calls for."""

    path: str
    marks: Sequence[Mark] = ()
    restarts: bool = False  # says that a change starts the run again
    options: Mapping[Any, str] | None = None  # offers a menu of these values, by their labels
    value: Any = None  # the option in force, where the scenario's own is not on offer
    note: str = ""
    entry: int | None = None  # shows the slider of this market or class alone, from 0

    def shown(self, scenario: Scenario) -> tuple[Field, Any]:
        """Its field, and the value to show."""
        section, field = scenario.locate(self.path)
        return field, getattr(section, str(field.name)) if self.value is None else self.value


@dataclass(frozen=True)
class Menu:
    """A parameter that the page deals with, as a menu or else as its field calls for.

    Sends `Event(action, value)`.
    """

    field: Field
    action: str
    options: Mapping[Any, str]
    value: Any


@dataclass(frozen=True)
class Upload:
    """Sends `Event(action, (file name, bytes))`. A larger file than `limit` is refused."""

    label: str
    action: str
    limit: int
    help: str = ""


@dataclass(frozen=True)
class Readout:
    """Labels and values to look at."""

    rows: Sequence[tuple[str, str]]


Control = str | Setting | Menu | Upload | Button | Readout


@dataclass(frozen=True)
class Group:
    title: str  # without one it can't be folded
    controls: Sequence[Control]
    folded: bool = False
