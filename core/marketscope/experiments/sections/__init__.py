"""The sections of a scenario. Each module here lists its own in `SECTIONS`, by name."""

import importlib
import pkgutil
from functools import cache

from marketscope.parameters import Parameters


@cache
def section_types() -> dict[str, type[Parameters]]:
    modules = (f"{__name__}.{module.name}" for module in pkgutil.iter_modules(__path__))
    return {
        name: kind
        for module in modules
        for name, kind in importlib.import_module(module).SECTIONS.items()
    }
