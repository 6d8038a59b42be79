"""The Data page as a few lines of Python. Names from files go in as literals only."""

from typing import Any

from marketscope import volatility as vo
from marketscope.experiments.analysis import suit
from marketscope.experiments.estimators import Estimators
from marketscope_app.pages.daily.live import printing
from marketscope_app.pages.data.selection import Selection, runs_for
from marketscope_app.pages.data.uploads import File


def script(selection: Selection, wanted: Estimators, model: vo.ReturnModel[Any], seed: int) -> str:
    used = selection.used()
    lengths = tuple(map(len, used))
    suited = suit(wanted, lengths)
    settings = suited.settings
    sources = dict(zip((each.name for each in selection.whole()), selection.sources, strict=True))
    files: dict[File, str] = {}
    parts = []
    for series in used:
        source = sources[series.name]
        if isinstance(source, str):
            line = f"prices.builtin({source!r})"
        else:
            file = files.setdefault(source.file, f"file{len(files) + 1}")
            line = f"{file}[{source.series.name!r}]"
        if days := selection.days_out(series):
            line += f".without({days!r})"
        if series.dates is not None and (selection.start or selection.end):
            line += f".between({selection.start or None!r}, {selection.end or None!r})"
        parts.append(f"    {line},")
    fit = f"window={settings.window}, log_lags={settings.log_lags}"
    size = f"{lengths if len(lengths) > 1 else lengths[0]}, runs={runs_for(lengths)}, seed={seed}"
    return "\n".join(
        [
            "from contextlib import suppress",
            "from marketscope import prices, stats, volatility as vo",
            "from marketscope.volatility.fitting import compare_models",
            "",
            *(f"{name} = prices.read({_arguments(each)})" for each, name in files.items()),
            *["series = [", *parts, "]"],
            "sample = stats.pool(each.returns for each in series)",
            *printing(
                f"stats.hill(sample, tail={settings.tail})",
                f"stats.memory_exponent(sample, 1, {fit})",
                f"stats.memory_exponent(sample, 2, {fit})",
            ),
            f"model = vo.{model!r}",
            f"runs = vo.ensemble_bands(model, {size}, max_lag={suited.max_lag}, "
            f"tail={settings.tail}, {fit})",
            "fit = vo.HorizonModel.fit(series[0].returns)",
            "comparison = compare_models(100 * series[0].returns)",
            *(f"print({name})" for name in ("runs", "fit", "comparison")),
        ]
    )


def _arguments(file: File) -> str:
    return ", ".join([repr(file.original), *(f"{k}={v!r}" for k, v in file.options.items())])
