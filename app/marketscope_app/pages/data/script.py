"""The Data page as a few lines of Python. Names from files go in as literals only."""

from marketscope_app.pages.data.results import VIEWS
from marketscope_app.pages.data.selection import Selection
from marketscope_app.pages.data.uploads import File
from marketscope_app.scenario import Scenario
from marketscope_app.sections import Data


def script(scenario: Scenario, selection: Selection) -> str:
    overview, view = selection.overview(), scenario[Data].view
    sources = dict(zip((each.name for each in overview.whole), selection.sources, strict=True))
    files: dict[File, str] = {}
    parts = []
    for series in overview.within if view == "stocks" else overview.used:
        source = sources[series.name]
        if isinstance(source, str):
            line = f"prices.builtin({source!r})"
        else:
            file = files.setdefault(source.file, f"file{len(files) + 1}")
            line = f"{file}[{source.series.name!r}]"
        if selection.open_to_close:
            line += ".open_to_close()"
        if days := selection.days_out(series):
            line += f".without({days!r})"
        if series.dates is not None and (selection.start or selection.end):
            line += f".between({selection.start or None!r}, {selection.end or None!r})"
        parts.append(f"    {line},")
    return "\n".join(
        [
            "from contextlib import suppress",
            "from marketscope import prices, stats, volatility as vo",
            "from marketscope.experiments import analysis, estimators, scorecards, stocks",
            "",
            *(f"{name} = prices.read({_arguments(each)})" for each, name in files.items()),
            *["series = [", *parts, "]"],
            *VIEWS[view].script(scenario, overview),
        ]
    )


def _arguments(file: File) -> str:
    return ", ".join([repr(file.original), *(f"{k}={v!r}" for k, v in file.options.items())])
