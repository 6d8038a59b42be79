"""Ready-made scenarios: the files of `assets/presets`, each with a `title`."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from marketscope.errors import InputError, unknown_name
from marketscope_app.resources import ASSETS
from marketscope_app.scenario import Scenario, flatten, read_toml
from marketscope_app.sections import GOES_WITH


@cache
def presets() -> dict[str, dict[str, Any]]:
    """Each preset's document, by the name of its file."""
    paths = sorted((ASSETS / "presets").glob("*.toml"))
    return {path.stem: read_toml(path.read_bytes()) for path in paths}


def apply_preset(scenario: Scenario, name: str) -> Scenario:
    if name not in presets():
        raise InputError(unknown_name("preset", name, presets()))
    document = {key: value for key, value in presets()[name].items() if key not in _ABOUT}
    return start_from(scenario, document)


def start_from(scenario: Scenario, document: Mapping[str, Any]) -> Scenario:
    """The sections that `document` names start from their defaults; the others stay as they are."""
    named = {*document, *(GOES_WITH.get(name) for name in document)}
    fresh = [type(old)() for name, old in scenario.sections.items() if name in named]
    return scenario.with_sections(*fresh).edit(flatten(document))


_ABOUT = ("title", "version")
