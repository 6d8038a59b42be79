"""`marketscope analyse`."""

import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from marketscope import __version__, prices
from marketscope.experiments.analysis import measure, poolable
from marketscope.experiments.estimators import Estimators
from marketscope.experiments.stocks import Stock, set_aside
from marketscope.prices.series import check_days, unique_names
from marketscope.volatility.noise import NOISES
from marketscope_app.cli._analysis import Analysis, Work, analysed
from marketscope_app.cli._analysis_text import text
from marketscope_app.cli._options import field_options
from marketscope_app.export.rows import rows_csv
from marketscope_app.sections import FITTED, POOLS, Data

FORMAT_VERSION = 1
POOLED = "All series, pooled"


@click.command(epilog="Example: marketscope analyse spx.csv --start 1971 --end 2010 --json")
@click.argument("files", nargs=-1, type=click.Path(allow_dash=True, path_type=Path))
@click.option(
    "--builtin",
    multiple=True,
    type=click.Choice([*prices.BUILTIN, *POOLS], case_sensitive=False),
    help="Built-in series, beside any files. May be repeated.",
)
@click.option("--json", "form", flag_value="json", help="Print JSON, for scripts.")
@click.option(
    "--csv", "form", flag_value="csv", help="Print one table, with a row for each series."
)
@field_options(Data, "start", "end", "open_to_close")
@click.option(
    "--leave-out",
    multiple=True,
    metavar="DAY",
    help="Drop the return of a date, or of a row in a file without dates. May be repeated.",
)
@click.option("--pool", is_flag=True, help="Also measure all the series as one sample.")
@click.option(
    "--model",
    type=click.Choice(list(FITTED), case_sensitive=False),
    default="horizon",
    show_default=True,
    help="The model to fit: the paper's, or ours.",
)
@click.option(
    "--noise",
    type=click.Choice(list(NOISES), case_sensitive=False),
    help="Student's unless given, but normal for the fit of the horizon model.",
)
@click.option("--fit/--no-fit", default=True, help="Fit the model, or only measure.")
@click.option("--compare", is_flag=True, help="Also score both models against six rivals.")
@click.option("--backtest", is_flag=True, help="Also test the model's value at risk at 1%.")
@click.option("--omega", is_flag=True, help="Also calibrate the herding model's ω.")
@field_options(Estimators)
@field_options(prices.ReadOptions)
def command(
    files: Sequence[Path],
    builtin: Sequence[str],
    form: str | None,
    leave_out: Sequence[str],
    pool: bool,
    **given: Any,
) -> None:
    """Print the tail exponents, γ₁, γ₂ and a model's fit for each series in some price files.

    A file is CSV, text, a workbook or Parquet; - is standard input. Intervals are for 95%.
    """
    if not files and not builtin:
        raise click.UsageError("name a price file, or a series with --builtin")
    data = Data().edit({name: given[name] for name in ("start", "end", "open_to_close")})
    settings = Estimators().edit({name: given[name] for name in Estimators.fields()})
    options = prices.ReadOptions().edit({name: given[name] for name in prices.ReadOptions.fields()})
    flags = {name: given[name] for name in ("noise", "fit", "compare", "backtest", "omega")}
    work = Work(settings, FITTED[given["model"]], **flags)

    shipped = dict.fromkeys(name for each in builtin for name in POOLS.get(each, [each]))
    found = [*map(prices.builtin, shipped), *_read(files, options)]
    series = [each for each in found if isinstance(each, prices.Series)]
    days = [int(day) if day.isdecimal() else day for day in leave_out]
    check_days(series, days)
    results, usable = [], []
    for each in tqdm(found, unit=" series", delay=1, leave=False, disable=None):
        if isinstance(part := _cut(each, data, days), Stock):
            results.append(Analysis(part))
        else:
            usable.append(part)
            results.append(analysed(part, work))
    if not any(result.stock.measured for result in results):
        raise ValueError(results[0].stock.problem)
    pooled = _pooled(usable, work) if pool else None
    click.echo(_written(form, results, [*set_aside(series)], pooled))


def _cut(series: prices.Series | Stock, data: Data, days: list[str | int]) -> prices.Series | Stock:
    if isinstance(series, Stock):
        return series
    try:
        part = series.open_to_close() if data.open_to_close else series
        return part.without(days).between(data.start, data.end)
    except ValueError as error:
        return Stock(series.name, str(error))


def _written(
    form: str | None, results: list[Analysis], aside: list[Stock], pooled: Analysis | None
) -> str:
    blocks = [*results, *map(Analysis, aside), *filter(None, [pooled])]
    named = dict(zip(unique_names([each.stock.name for each in blocks]), blocks, strict=True))
    if form == "csv":
        rows = [each.row() | {"series": name} for name, each in named.items()]
        return rows_csv(rows).rstrip("\n")
    if form != "json":
        return "\n\n".join(text(name, each.report()) for name, each in named.items())
    reports = {name: each.report() for name, each in zip(named, results, strict=False)}
    document = {"format": FORMAT_VERSION, "marketscope": __version__, "series": reports}
    document["set_aside"] = {stock.name: stock.problem for stock in aside}
    document |= {"pooled": pooled.report()} if pooled else {}
    return json.dumps(document, indent=2, allow_nan=False)


def _read(files: Sequence[Path], options: prices.ReadOptions) -> Iterator[prices.Series | Stock]:
    """Among several files a series takes its file's name, and one that is refused gets a row."""
    for file in files:
        source = sys.stdin.buffer.read(prices.MAX_BYTES + 1) if str(file) == "-" else file
        try:
            found = prices.read(source, **options.values())
        except prices.Ambiguous as error:
            yield Stock(file.name, error.advice(f"--{error.option.replace('_', '-')}"))
        except ValueError as error:
            yield Stock(file.name, str(error))
        else:
            for name, series in found.items():
                label = f"{name} in {file.name}" if len(found) > 1 else file.name
                yield replace(series, name=label) if len(files) > 1 else series


def _pooled(series: Sequence[prices.Series], work: Work) -> Analysis:
    parts, left_out = poolable(series)
    notes = tuple(f"{name} is not pooled: {cause}." for name, cause in left_out.items())
    stock = Stock(POOLED, measured=measure(parts, work.settings), warnings=notes)
    return Analysis(stock, {"notes": notes}).with_omega(work)
